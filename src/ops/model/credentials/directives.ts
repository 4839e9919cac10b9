// Credentials in a line of configuration that has only a space between a name and its value. Prose
// has the same form, so the value must end the statement, and the words around it must be few.
import { isHarmlessValue, isPasswordName } from './names';
import { LINE_PREFIX, matchAt, type SecretSpan } from './spans';

const VALUE =
  /["']?[ \t]{1,40}(?:(["'])(?:Bearer |Basic )?((?:(?!\1)[^\r\n]){1,2000})\1|(?![-=:|&<>{}()["'\\])([^\s;]{1,2000}))(?:(?: always)? ?(;)|[ \t]{0,40}(?=[\r\n]|$)|[ \t]{1,40}#)/dy;
const LEAD = new RegExp(
  String.raw`(?<=(?:^|\n|[;{] )${LINE_PREFIX}[ \t#]{0,80}((?:[\w.@-]{1,60}[ \t]{1,40}){0,5})["'$]?)`,
  'y',
);
/** No word of a sentence: `SetEnv`, `fastcgi_param`, `ENV`. */
const IDENTIFIER = /^\S+[_.A-Z-]/;
const WORD = /^[A-Za-z][a-z]*[.!?]*$/;
const STATE =
  /^(?:[a-z]{3,}ed|missing|invalid|incorrect|wrong|mismatch|empty|(?:un|re)?set|found|ok|error|failure)[.!]*$/i;
/** These pass a request on to an address. */
const UPSTREAM = /^(?:proxy|\w{0,10}[cs]gi|grpc|memcached)_pass$|^ProxyPass$/;

export function directiveSpan(name: string, text: string, index: number): SecretSpan | undefined {
  VALUE.lastIndex = index + name.length;
  const match = VALUE.exec(text);
  const span = match?.indices?.[2] ?? match?.indices?.[3];
  if (!match || !span || UPSTREAM.test(name)) return undefined;
  LEAD.lastIndex = index;
  const lead = LEAD.exec(text)?.[1];
  const value = text.slice(...span);
  if (lead === undefined || isHarmlessValue(value)) return undefined;
  if (match[4]) return /^\$[a-z_]+$/.test(value) ? undefined : span;
  return isProse(lead, name, value, match[1] !== undefined) ? undefined : span;
}

function isProse(lead: string, name: string, value: string, isQuoted: boolean): boolean {
  const isWord = !isQuoted && WORD.test(value);
  if (isWord && STATE.test(value)) return true;
  // What follows the word is the name of a Secret.
  if (/^secret$/i.test(name)) return true;
  if (IDENTIFIER.test(name)) return isWord && lead !== '' && !IDENTIFIER.test(lead);
  if (isPasswordName(name)) return isWord && lead !== '';
  return isWord || (lead !== '' && !(isQuoted && IDENTIFIER.test(lead)));
}

const ACCESS_RULE = /\b(?:set)?user \S{1,100} (?=(?:on|off|reset) |>)[^\r\n]*/gi;

/** Redis gives a user any number of passwords, each after a `>`. */
export function* accessRuleSpans(text: string): Generator<SecretSpan> {
  for (const { 0: rule, index } of text.matchAll(ACCESS_RULE)) {
    for (const { 1: value = '', index: at } of rule.matchAll(/ ["']?>([^\s"']+)/g)) {
      const start = index + at + (matchAt(/ ["']?>/y, rule, at)?.length ?? 0);
      if (!isHarmlessValue(value)) yield [start, start + value.length];
    }
  }
}
