// Credentials that their shape gives away. Each pattern starts at a fixed text or at the start of a
// word, and none can match the same characters in two ways, so the cost is linear.
import { isHarmlessValue } from './names';
import { LINE_PREFIX, matchAt, type SecretSpan } from './spans';

const TOKEN_PREFIXES = [
  'gh[pousr]_|github_pat_|gl(?:pat|rt|dt|ptt)-|glsa_|xox[abeprs]-|xapp-|[sr]k_(?:live|test)_|whsec_',
  String.raw`sk-(?:ant|proj)-|AIza|ya29\.|hv[sbr]\.|dckr_pat_|dop_v1_|pypi-AgE|SG\.|AGE-SECRET-KEY-`,
].join('|');

/** The credential is the first group, and ends where the match does. */
const SHAPES = [
  new RegExp(String.raw`(?:(?<![\w-])|(?<=\\n))((?:${TOKEN_PREFIXES})[\w.-]{16}[\w.-]*)`, 'g'),
  /(?<![\w-])((?:npm_|hf_|sk-)[A-Za-z\d]{32}[A-Za-z\d]*|A[KS]IA[A-Z\d]{16}\b)/g,
  /(?:(?<![\w-])|(?<=\\n))(eyJ[\w-]{8}[\w-]*\.[\w.-]+)/g,
  // A PEM private key in base64, as a kubeconfig has it.
  /(LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJ|FQyBQUklW|PUEVOU1NI|FTkNSWVBU)[\w+/=]*)/g,
  /\b(?:Bearer|Basic) (?![A-Za-z][a-z]{0,30}\b)([\w.~+/=-]{8}[\w.~+/=-]*)/g,
  // A password may have an at sign, so it ends at the last one before the host.
  /:\/\/[^\s:/"'<>]{0,200}:(?!\d{1,5}[/,?])((?:[^\s/"<>]|\/(?!\/)){1,2000}?)(?=@[^\s@/"']{0,255}(?:[\s/"']|$))/g,
  // With a slash after its at sign, the rest of a password looks like a host and a path.
  /:\/\/[^\s:/"'<>]{0,200}:(?!\d{1,5}[/,?])((?:[^\s/"'<>?,]|\/(?!\/)){1,300})(?<!\/)(?=@(?!sha\d)[\w[])/g,
  /:\/\/([\w.~%+=-]{20,200}|(?=[a-z_-]{0,19}\d)[\w-]{12,19})(?=@)/gi,
  /\b(?:jdbc:oracle:\w{1,10}:|sqlplus )[\w$#]{1,100}\/([^\s/]{1,200})(?=@)/g,
  /\bauth[ \t]{1,40}[\w.@-]{1,100}:(?!\/\/|\d{1,5}\b)([^\s"']+)/g,
  /\bsentinel[ \t]{1,40}auth-pass[ \t]{1,40}\S{1,100}[ \t]{1,40}["']?([^\s"']+)/gi,
  /:([^\s:]{1,200})(?=@tcp\()/g,
  /[?&](?:sig|signature|x-amz-signature|x-goog-signature|key|auth)=([^\s&"'\\]+)/gi,
  /hooks\.slack\.com\/services\/([\w/]+)/g,
  /["_]auth\\{0,7}"? ?[:=] ?\\{0,7}"?([\w+/]{12}[\w+/=]*)/g,
  /\bcurl\s[^|;&]{0,200}?(?<=\s)(?:-u|--user)[\s=]["']?[^\s:]{1,100}:([^\s"']+)/g,
  /\b(?:mysql|mariadb)[a-z-]{0,10}\s[^|;&]{0,200}?(?<=\s)-p["']?([^\s"']+)/g,
  /\bredis-cli\s[^|;&]{0,200}?(?<=\s)-a\s["']?([^\s"']+)/g,
  /\b(?:requirepass|masterauth) ["']?([^\s"']+)/g,
  /\b(?:password|identified by) '([^'\n]+)/gi,
];

export function* shapedSpans(text: string): Generator<SecretSpan> {
  for (const shape of SHAPES) {
    for (const { 0: whole, 1: value = '', index } of text.matchAll(shape)) {
      const end = index + whole.length;
      if (!isHarmlessValue(value)) yield [end - value.length, end];
    }
  }
  yield* privateKeySpans(text);
}

const PEM_EDGE = /-----(BEGIN|END) ([A-Z\d ]{1,40})-----/g;
const HEADERS = /^(?:\s|\\[rn]){0,8}(?:Proc-Type|Version|Comment)/;
const BODY = new RegExp(
  String.raw`(?:[\s"',]|\\{1,4}[rn]){0,200}${LINE_PREFIX}[ \t]{0,200}[\w+/=]+`,
  'y',
);
const FULL_LINE = new RegExp(
  String.raw`^${LINE_PREFIX}[ \t]{0,200}([A-Za-z\d+/]{64}|[A-Za-z\d+/]{70})\r?$`,
  'gm',
);
/** The largest keys in use are about this long, with a time before each line. */
const LONGEST_KEY = 16_384;

/** A log that was cut may have only the start of a key, only its end, or only lines from between. */
function* privateKeySpans(text: string): Generator<SecretSpan> {
  let from = 0;
  let open: string | undefined;
  for (const { 0: edge, 1: side, 2: label = '', index } of text.matchAll(PEM_EDGE)) {
    yield* between(text, [from, index], open, side === 'END' ? label : undefined);
    from = index + edge.length;
    open = side === 'BEGIN' ? label : undefined;
  }
  yield* between(text, [from, text.length], open, undefined);
}

function* between(
  text: string,
  [from, to]: SecretSpan,
  begun?: string,
  ended?: string,
): Generator<SecretSpan> {
  const label = begun ?? ended;
  const part = text.slice(from, to);
  const isPrivate = label?.includes('PRIVATE KEY');
  if (begun && ended && part.length <= LONGEST_KEY) {
    if (isPrivate)
      yield [from + part.length - part.trimStart().length, from + part.trimEnd().length];
    return;
  }
  if (isPrivate && begun) {
    const length = HEADERS.test(part) ? Math.min(part.length, LONGEST_KEY) : bodyLength(part);
    yield [from + (part.startsWith('\n') ? 1 : 0), from + length];
  } else if (isPrivate) {
    const end = part.slice(-200);
    const last = new RegExp(String.raw`([\w+/=]+)\r?(?:\n|\\n)${LINE_PREFIX}[ \t]*$`).exec(end);
    const start = to - end.length + (last?.index ?? 0);
    if (last?.[1]) yield [start, start + last[1].length];
  }
  for (const { 0: line, 1: body = '', index } of part.matchAll(FULL_LINE)) {
    const end = from + index + line.trimEnd().length;
    // A digest has one case only.
    if (/[a-z]/.test(body) && /[A-Z]/.test(body)) yield [end - body.length, end];
  }
}

/** Up to the first word that is shorter than a line, which is the last of the key. */
function bodyLength(part: string): number {
  let length = 0;
  for (let line = matchAt(BODY, part, 0); line; line = matchAt(BODY, part, length)) {
    length += line.length;
    if (line.length < 60) break;
  }
  return length;
}
