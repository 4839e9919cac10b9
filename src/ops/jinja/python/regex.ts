import { fail } from '../error';
import { strOf } from './text';
import { isTruthy, tuple, type PythonValue } from './values';

const WORD = String.raw`\p{L}\p{N}_`;
const BOUNDARY = `(?:(?<=[${WORD}])(?![${WORD}])|(?<![${WORD}])(?=[${WORD}]))`;
const PIECE =
  /\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?P<|\(\?P=\w+\)|\(\?#[^)]*\)|\{(?:\d+,?\d*|,\d+)\}|./gsu;
const OUTSIDE_CLASSES: Partial<Record<string, string>> = {
  '\\A': '(?<![^])',
  '\\Z': '(?![^])',
  '\\w': `[${WORD}]`,
  '\\W': `[^${WORD}]`,
  '\\b': BOUNDARY,
  '\\B': `(?!${BOUNDARY})`,
  '(?P<': '(?<',
  '{': '\\{',
  '}': '\\}',
  ']': '\\]',
};

/** A pattern of Python's `re`, as a global one of JavaScript. */
export function regexOf(
  pattern: PythonValue,
  ignoreCase: PythonValue,
  multiline: PythonValue,
): RegExp {
  const [, flags = '', body = ''] = /^(?:\(\?([imsu]+)\))?(.*)$/s.exec(strOf(pattern)) ?? [];
  const byLine = isTruthy(multiline) || flags.includes('m');
  const meanings: typeof OUTSIDE_CLASSES = {
    ...OUTSIDE_CLASSES,
    '.': flags.includes('s') ? '[^]' : '[^\\n]',
    '^': byLine ? '(?<![^\\n])' : '^',
    $: byLine ? '(?![^\\n])' : '(?=\\n?$)',
  };
  const source = body.replace(PIECE, (piece) => meanings[piece] ?? translated(piece));
  try {
    return new RegExp(source, isTruthy(ignoreCase) || flags.includes('i') ? 'giu' : 'gu');
  } catch {
    return fail('The regular expression is not valid, or uses a feature that is not available.');
  }
}

function translated(piece: string): string {
  if (piece.startsWith('(?#')) return '';
  if (piece.startsWith('(?P=')) return `\\k<${piece.slice(4, -1)}>`;
  // JavaScript refuses a backslash before most punctuation, and a dash beside a class.
  return piece
    .replace(/^\{,/, '{0,')
    .replace(/^(\[\^?)\]/, '$1\\]')
    .replace(
      /\\([^a-zA-Z\d])|\\([wds])(-?)/gu,
      (_, mark?: string, letter?: string, dash?: string) =>
        mark
          ? `\\u{${(mark.codePointAt(0) ?? 0).toString(16)}}`
          : (letter === 'w' ? WORD : `\\${letter}`) + (dash ? '\\-' : ''),
    );
}

/** A group by its number or its name. One that took no part is None. */
export function matchGroup(match: RegExpMatchArray, name: string): string | null {
  const numbered = /^\d+$/.test(name);
  const exists = numbered ? Number(name) < match.length : name in (match.groups ?? {});
  if (!exists) fail('The regular expression has no such group.');
  return (numbered ? match[Number(name)] : match.groups?.[name]) ?? null;
}

export function matchGroups(match: RegExpMatchArray): PythonValue[] {
  return tuple(match.slice(1).map((group: string | undefined) => group ?? null));
}

/** `re.sub`, where a count of 0 stands for all. */
export function substitute(text: string, regex: RegExp, replacement: string, count = 0): string {
  const escapes: Partial<Record<string, string>> = { n: '\n', r: '\r', t: '\t', '\\': '\\' };
  let [result, copied, done] = ['', 0, 0];
  for (const match of text.matchAll(regex)) {
    result += text.slice(copied, match.index);
    result += replacement.replace(
      /\\(?:g<(\w+)>|(\d\d?)|(.))/gs,
      (whole, ...parts: (string | undefined)[]) => {
        const [name, number, letter = ''] = parts;
        const group = name ?? number;
        return group ? (matchGroup(match, group) ?? '') : (escapes[letter] ?? whole);
      },
    );
    copied = match.index + match[0].length;
    if (++done === count) break;
  }
  return result + text.slice(copied);
}
