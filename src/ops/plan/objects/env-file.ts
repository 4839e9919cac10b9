import { OpsError } from '../../model';

const ASSIGNMENT = /(?:export[ \t]+)?([-.\w]+)[ \t]*=[ \t]*/y;
const NOTHING = /[^\S\n]*(?:#[^\n]*)?(?:\n|$)/y;
const UP_TO_UNDECODED = /[^\ufffd]*\ufffd/y;
const INDENT = /[^\S\n]*/y;
const QUOTED: Record<string, RegExp | undefined> = {
  '"': /"([^"\\]*(?:\\.[^"\\]*)*)"/sy,
  "'": /'([^']*)'/y,
};
const REST_OF_LINE = /[^\n]*/y;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', '"': '"', '\\': '\\', $: '$' };

/**
 * Reads an .env file as Docker Compose does, but expands no variable. Node's `parseEnv` would skip a
 * broken line and cut a password at its `#`. An error never quotes the text, which may be secret.
 */
export function parseEnvFile(source: string, file: string): Map<string, string> {
  const text = source.replace(/\r\n?/g, '\n');
  const values = new Map<string, string>();
  let at = 0;
  const take = (pattern: RegExp) => {
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    if (match) at = pattern.lastIndex;
    return match;
  };
  const refuse = (problem: string) => {
    const line = text.slice(0, at).split('\n').length;
    return new OpsError('InvalidArgument', `${file}, line ${line}: ${problem}.`, {
      location: { file, line, column: 1 },
    });
  };

  // The decoder puts this character for bytes that it cannot read, which would change a password.
  if (take(UP_TO_UNDECODED)) throw refuse('the file is not UTF-8');

  while (at < text.length) {
    if (take(NOTHING)) continue;
    take(INDENT);
    const key = take(ASSIGNMENT)?.[1];
    if (key === undefined)
      throw refuse('expected KEY=value, with a key of letters, digits, "_", "-" and "."');
    if (values.has(key)) throw refuse(`${key} is set a second time`);
    const quote = text.charAt(at);
    const quoted = QUOTED[quote];
    if (!quoted) {
      const before = text.charAt(at - 1);
      values.set(
        key,
        withoutComment(before + (take(REST_OF_LINE)?.[0] ?? ''))
          .slice(1)
          .trim(),
      );
      continue;
    }
    const value = take(quoted)?.[1];
    if (value === undefined)
      throw refuse(`the quote that opens the value of ${key} is never closed`);
    if (!take(NOTHING)) throw refuse(`there is text after the closing quote of ${key}`);
    values.set(
      key,
      quote === '"'
        ? value.replace(/\\(.)/g, (whole, letter: string) => ESCAPES[letter] ?? whole)
        : value,
    );
  }
  return values;
}

/** Only a `#` after a space starts a comment. */
function withoutComment(text: string): string {
  const start = text.search(/[ \t]#/);
  return start < 0 ? text : text.slice(0, start);
}
