// Credentials that the name before them gives away, in a file, a command or a log. What lies around
// a name is read only so far, and no value is read twice, so the cost is linear.
import { directiveSpan } from './directives';
import {
  HARMLESS_VALUE,
  isCredentialName,
  isHarmlessValue,
  isPasswordName,
  isReferenceName,
} from './names';
import { LINE_PREFIX, matchAt, nextIndex, type SecretSpan } from './spans';

const sticky = (source: string, flags = '') => new RegExp(source, `y${flags}`);

/** JSON within JSON has backslashes before its quotes. */
const QUOTE = String.raw`\\{0,7}["']`;
/** Loggers colour the names of their fields. */
const COLOUR = String.raw`\x1b\[[\d;]{0,20}m`;
const COLOURS = `(?:${COLOUR}){0,3}`;
const NAME = new RegExp(
  String.raw`${COLOUR}|(?:(?<![\w.-])|(?<=${COLOUR}))[\w.-]{2,100}(?![\w.-])`,
  'g',
);
const MAY_BE_CREDENTIAL = /pass|pw|psk|secret|token|key|cred|auth|cookie|jwt/i;

const SIGN = sticky(
  String.raw`(?:${QUOTE})?\]?${COLOURS}[ \t]{0,40}(?:=>|:=|=(?!=)|:(?!\/\/))${COLOURS}[ \t]{0,40}${COLOURS}`,
);
const THEN_VALUE = sticky(
  String.raw`(?:${QUOTE})?(?:[\s,]|\\n){1,200}${LINE_PREFIX}[\s+-]{0,200}(?:${QUOTE})?value(?:${QUOTE})? ?[:=] {0,40}`,
  'i',
);
const AFTER_FLAG = sticky(
  String.raw`(?:${QUOTE},\s{0,200}|(?:${QUOTE})?\r?\n(?: {0,200}- )?| {1,40})(?!(?:${QUOTE})?-|[\s|&;<>])`,
);
/** As in `define('NAME', 'value')`. */
const NEXT_ARGUMENT = sticky(
  String.raw`(?<=\w ?\( ?${QUOTE}[\w.-]{2,100})${QUOTE} ?, {0,40}(?=${QUOTE})`,
);
const IN_TAG = /(?<=<[\w.-]{2,100})>/y;
const FIRST_IN_LINE = sticky(
  String.raw`(?<=(?:^|\n)${LINE_PREFIX}[ \t#-]{0,200}(?:export )?["']?(?:[\w.-]{1,100}\/)?)`,
);

const OPENING = sticky(QUOTE);
const HARMLESS = sticky(
  String.raw`(?:${HARMLESS_VALUE})(?=$|[\s"'\\<]|[,;&)}\]](?:$|[\s"'\\,)}\]]|\w{1,40}=))`,
  'i',
);
const VARIABLE = /\$[A-Z]{1,40}_[A-Z_]{1,60}(?=$|[\s"'\\])/y;
/** A YAML value on a line of its own, or an item of a list. A line with a colon starts a map. */
const LINE_BELOW =
  /\r?\n(?: {0,200}- | {1,200})(?=[^\s#-](?:[^\r\n:]|:(?=\S)){0,2000}(?:[\r\n]|$))/y;
const VALUE_ABOVE = /(?<=- value: ([^\r\n]{1,500})\r?\n {1,200}name: ["']?)/dy;
const STRUCTURE = /[{[](?:[\s"'\\{}\]]|\w{1,40}:|$)|[&*]?\w{1,40}(?:\.\w{1,60})?\{/y;
const SCHEME = /(?:Bearer|Basic|Token|Negotiate) /iy;
const PROSE = /[A-Za-z][a-z]{0,30}:? /y;
/** Any words could be a passphrase, so only the fixed phrases of errors and of hints are let by. */
const MESSAGE =
  /(?:open|read|stat) \.?\/[^\s:]{1,200}: |kubectl (?:get|exec|-n|--namespace)[ =]|(?:(?:variable|parameter) (?:is |null or )?not set|unbound variable|(?:access |permission )?denied for user \S{1,100})(?=[\r\n]|$)/y;
const BLOCK = /[|>][+\d-]{0,2}[ \t]{0,40}\r?\n/y;
const INDENT = sticky(String.raw`${LINE_PREFIX}[ \t]*`);

const END_OF_LINE = /[\r\n]/g;
const END_OF_SETTING = /[\r\n]| (?:--?[a-z]|[\w.]{1,40}=|&&)/g;
const END_OF_WORD = /\s|\\{0,7}["'](?:[\s,:}\])]|$)|[,;)}\]](?:\s|$)/g;
const END_OF_PARAMETER = /[\s&"'#]|\\"/g;
const END_OF_PART = /[\r\n;]|\\{0,7}["'](?:[\s,}\]]|$)/g;
const END_OF_TAG = /[<\r\n]/g;

interface Assignment {
  readonly start: number;
  /** What ends the value, unless it is in quotes. */
  readonly until: RegExp;
}

export function* assignedSpans(text: string): Generator<SecretSpan> {
  let readUpTo = 0;
  for (const { 0: name, index } of text.matchAll(NAME)) {
    if (!MAY_BE_CREDENTIAL.test(name) || !isCredentialName(name)) continue;
    if (
      text[index - 1] === '/' &&
      isReferenceName(text.slice(Math.max(0, index - 30), index) + name)
    )
      continue;
    VALUE_ABOVE.lastIndex = index;
    const above = VALUE_ABOVE.exec(text)?.indices?.[1];
    if (above) yield* valueSpans(text, { start: above[0], until: END_OF_LINE }, index);
    const assignment = assignmentTo(name, text, index);
    const directive = assignment || index < readUpTo ? undefined : directiveSpan(name, text, index);
    if (directive) {
      readUpTo = directive[1];
      yield directive;
    }
    if (!assignment || assignment.start < readUpTo) continue;
    for (const span of valueSpans(text, assignment, index)) {
      readUpTo = span[1];
      yield span;
    }
  }
}

function assignmentTo(name: string, text: string, index: number): Assignment | undefined {
  const end = index + name.length;
  const paired = matchAt(THEN_VALUE, text, end);
  if (paired)
    return { start: end + paired.length, until: paired.includes('\n') ? END_OF_LINE : END_OF_WORD };
  if (matchAt(IN_TAG, text, end)) return { start: end + 1, until: END_OF_TAG };
  const comma = matchAt(NEXT_ARGUMENT, text, end);
  if (comma) return { start: end + comma.length, until: END_OF_WORD };

  const sign = matchAt(SIGN, text, end);
  if (!sign) {
    const gap = name.startsWith('-') ? matchAt(AFTER_FLAG, text, end) : undefined;
    if (!gap) return undefined;
    return { start: end + gap.length, until: gap.includes('\n') ? END_OF_LINE : END_OF_WORD };
  }
  const start = end + sign.length;
  if (sign === ': ' && matchAt(MESSAGE, text, start)) return undefined;
  const previous = text.charAt(index - 1);
  if (sign === '=' && /[?&]/.test(previous)) return { start, until: END_OF_PARAMETER };
  if (sign === '=' && previous === ';') return { start, until: END_OF_PART };
  // An image's tag, a host's port and the parts of an ARN also follow a colon.
  const mayBeAddress = /[/:]/.test(previous) || (/\w[.-]/.test(name) && !isPasswordName(name));
  if (sign === ':' && mayBeAddress && matchAt(/[^\s"'\\]/y, text, start)) return undefined;
  if (matchAt(FIRST_IN_LINE, text, index) !== undefined)
    return { start, until: sign === '=' ? END_OF_SETTING : END_OF_LINE };
  // As in "failed to get token: connection refused".
  const mayBeProse = sign.endsWith(': ') && (!isPasswordName(name) || previous === '/');
  if (mayBeProse && matchAt(PROSE, text, start) && !matchAt(SCHEME, text, start)) return undefined;
  return { start, until: /cookie/i.test(name) ? END_OF_LINE : END_OF_WORD };
}

function valueSpans(
  text: string,
  { start, until }: Assignment,
  nameAt: number,
): Iterable<SecretSpan> {
  const block = matchAt(BLOCK, text, start);
  if (block) return blockSpans(text, start + block.length, nameAt);
  if (until === END_OF_LINE && matchAt(LINE_BELOW, text, start)) return spansBelow(text, start);
  const opening = matchAt(OPENING, text, start) ?? '';
  const inside = start + opening.length;
  const from = inside + (matchAt(SCHEME, text, inside)?.length ?? 0);
  const harmless = matchAt(HARMLESS, text, from) ?? matchAt(VARIABLE, text, from);
  // The words of a passphrase may start with "no".
  const goesOn =
    (opening || until === END_OF_LINE) && matchAt(/ \w/y, text, from + (harmless?.length ?? 0));
  if ((harmless && !goesOn) || (!opening && matchAt(STRUCTURE, text, from))) return [];
  return [[from, opening ? closingOf(opening, text, from) : nextIndex(until, text, from)]];
}

function* spansBelow(text: string, from: number): Generator<SecretSpan> {
  let at = from;
  for (let lead = matchAt(LINE_BELOW, text, at); lead; lead = matchAt(LINE_BELOW, text, at)) {
    const start = at + lead.length;
    at = nextIndex(END_OF_LINE, text, start);
    yield [isHarmlessValue(text.slice(start, at)) ? at : start, at];
  }
}

/** A quote that is never closed, as in a line that was cut, ends with its line. */
function closingOf(opening: string, text: string, from: number): number {
  const [quote, depth] = [opening.at(-1), opening.length - 1];
  let backslashes = 0;
  for (let at = from; at < text.length; at++) {
    const character = text[at];
    if (character === '\n') return at;
    if (character === "'" && quote === "'" && text[at + 1] === "'") at++;
    else if (character === quote && backslashes % (2 * depth + 2) === depth) return at - depth;
    backslashes = character === '\\' ? backslashes + 1 : 0;
  }
  return text.length;
}

/** The lines of a YAML block: those that are indented further than the line of its name. */
function* blockSpans(text: string, from: number, nameAt: number): Generator<SecretSpan> {
  const lead = text.slice(Math.max(0, nameAt - 300), nameAt);
  const line = lead.slice(lead.lastIndexOf('\n') + 1);
  const outer = (matchAt(INDENT, line, 0) ?? '').length;
  let inner: number | undefined;
  for (let at = from; at < text.length;) {
    const indent = (matchAt(INDENT, text, at) ?? '').length;
    if (!/[\r\n]/.test(text.charAt(at + indent))) {
      inner ??= Math.max(indent, outer + 1);
      if (indent < inner) return;
    }
    const end = nextIndex(END_OF_LINE, text, at + indent);
    yield [at + indent, end];
    at = end + 1;
  }
}
