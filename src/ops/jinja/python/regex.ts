import { PATTERN_SECONDS, withinSeconds } from '../../model';
import { fail } from '../error';
import { piecesOfText, refuseIfTooLong, spend } from '../limits';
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
  spend(body.length);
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

/** What lets a pattern try exponentially many ways. */
const REPEATED_GROUP = /\)[*+{]/;

/** The first `most` matches, where 0 stands for all. */
export function matchesIn(text: string, regex: RegExp, most = 0): RegExpExecArray[] {
  const late = () =>
    fail(`The regular expression takes more than the limit of ${PATTERN_SECONDS} s.`);
  const find = () => {
    const matches = [];
    for (const match of text.matchAll(regex)) {
      spend(match.length);
      if (matches.push(match) === most) break;
    }
    return matches;
  };
  // A limit of its own costs a thread for each call, so the others keep that of the whole render.
  return REPEATED_GROUP.test(regex.source) ? withinSeconds(PATTERN_SECONDS, find, late) : find();
}

export function firstMatch(text: string, regex: RegExp): RegExpExecArray | undefined {
  return matchesIn(text, regex, 1)[0];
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
  const piece = piecesOfText();
  let [result, copied] = ['', 0];
  for (const match of matchesIn(text, regex, count)) {
    result += text.slice(copied, match.index);
    result += replacement.replace(
      /\\(?:g<(\w+)>|(\d\d?)|(.))/gs,
      (whole, ...parts: (string | undefined)[]) => {
        const [name, number, letter = ''] = parts;
        const group = name ?? number;
        return piece(group ? (matchGroup(match, group) ?? '') : (escapes[letter] ?? whole));
      },
    );
    copied = match.index + match[0].length;
    refuseIfTooLong(result.length, 'text');
  }
  return result + text.slice(copied);
}
