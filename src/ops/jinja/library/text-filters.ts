import { fail } from '../error';
import { joined, made, spend, visiting } from '../limits';
import { centred, formatPercent } from '../python/format';
import { dumpJson, escapeUnit, type JsonLayout } from '../python/json';
import { replaced, TEXT_METHODS } from '../python/methods';
import { operate } from '../python/operators';
import { takes, unary, type Table } from '../python/signature';
import { capitalized, reprOf, splitlines, strOf } from '../python/text';
import {
  dictItemsOf,
  isDict,
  isTruthy,
  mappingOf,
  sortedBy,
  stringOf,
  tuple,
  Undefined,
  wholeOf,
  type Callable,
  type PythonValue,
} from '../python/values';

const ENTITIES = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&#34;', "'": '&#39;' };

/** A filter of the text that any value is printed as. */
export const textual = (body: (text: string) => PythonValue) =>
  unary((value) => body(strOf(value)));

/** A method of text as a filter. */
export function fromMethod(method: Callable): Callable {
  return ([value = null, ...args], keywords) => method([strOf(value), ...args], keywords);
}

export function indentOf(width: PythonValue): string {
  return typeof width === 'string' ? width : stringOf(operate('*', ' ', BigInt(wholeOf(width))));
}

/** JSON that is safe in a page. */
export function escapedJson(sortKeys: boolean): Callable {
  return takes('value indent?', (value, indent = null) => {
    const layout: JsonLayout = {
      sortKeys,
      asciiOnly: true,
      indent: indent === null ? undefined : indentOf(indent),
    };
    return dumpJson(value, layout).replace(/[<>&']/g, escapeUnit);
  });
}

const escapeHtml = (text: string) =>
  text.replace(/[&<>"']/g, (character) => ENTITIES[character as keyof typeof ENTITIES]);

const escapeUrl = (value: PythonValue) =>
  encodeURIComponent(strOf(value)).replace(
    /[!'()*]/g,
    (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`,
  );

function withSortedKeys(value: PythonValue): PythonValue {
  if (!isDict(value)) return value;
  visiting();
  return new Map(sortedBy(value, ([key]) => key).map(([key, item]) => [key, withSortedKeys(item)]));
}

/** Python's `textwrap.wrap`. */
function wrap(line: string, width: number, breakWords: boolean, breakAtHyphens: boolean): string[] {
  if (width < 1) fail('The width must be at least 1.');
  const gaps = breakAtHyphens ? /(\s+)|(?<=\p{L}\p{L}-)(?=\p{L}-?\p{L})/u : /(\s+)/;
  const chunks = line.split(gaps).filter(Boolean).reverse();
  const lines: string[] = [];
  while (chunks.length > 0) {
    spend(1);
    if (lines.length > 0 && !chunks.at(-1)?.trim()) chunks.pop();
    let filled = '';
    let next = chunks.pop();
    for (; next && filled.length + next.length <= width; next = chunks.pop()) filled += next;
    if (next && next.length > width && (breakWords || !filled)) {
      const cut = breakWords ? width - filled.length : next.length;
      filled += next.slice(0, cut);
      next = next.slice(cut);
    }
    if (next) chunks.push(next);
    if (filled.trim()) lines.push(filled.trimEnd());
  }
  return lines;
}

export const TEXT_FILTERS: Table = {
  capitalize: textual(capitalized),
  center: takes('value width?', (value, width = 80n) => centred(strOf(value), wholeOf(width))),
  e: textual(escapeHtml),
  escape: textual(escapeHtml),
  forceescape: textual(escapeHtml),
  format: ([format = null, ...args], keywords) =>
    formatPercent(strOf(format), keywords.size > 0 ? new Map(keywords) : tuple(args)),
  indent: takes('s width? first? blank?', (text, width = 4n, first = false, blank = false) => {
    const indented = (line: string, index: number) =>
      index === 0 ? isTruthy(first) : line !== '' || isTruthy(blank);
    const margin = indentOf(width);
    const lines = splitlines(`${stringOf(text)}\n`);
    return joined(
      lines.map((line, index) => (indented(line, index) ? margin + line : line)),
      '\n',
    );
  }),
  lower: fromMethod(TEXT_METHODS.lower),
  pprint: unary((value) => reprOf(withSortedKeys(value))),
  replace: takes('s old new count?', (text, old, added, count = null) =>
    replaced(strOf(text), strOf(old), strOf(added), wholeOf(count ?? -1n)),
  ),
  safe: textual((text) => text),
  string: textual((text) => text),
  striptags: textual((text) =>
    Object.entries(ENTITIES).reduceRight(
      (plain, [character, entity]) => plain.replaceAll(entity, character),
      text
        .replace(/<!--.*?-->|<[^>]*>/gs, '')
        .replace(/\s+/g, ' ')
        .replaceAll('&quot;', '"')
        .trim(),
    ),
  ),
  title: textual((text) => text.replace(/[^-\s({[<]+/g, capitalized)),
  tojson: escapedJson(true),
  trim: fromMethod(TEXT_METHODS.strip),
  truncate: takes(
    's length? killwords? end? leeway?',
    (text, length = 255n, killWords = false, end = '...', leeway = null) => {
      const characters = Array.from(stringOf(text));
      if (characters.length <= wholeOf(length) + wholeOf(leeway ?? 5n)) return text;
      const kept = characters.slice(0, wholeOf(length) - stringOf(end).length).join('');
      return (isTruthy(killWords) ? kept : kept.replace(/ [^ ]*$/, '')) + stringOf(end);
    },
  ),
  upper: fromMethod(TEXT_METHODS.upper),
  urlencode: unary((value) =>
    isDict(value) || Array.isArray(value)
      ? joined(
          dictItemsOf(value).map((pair) =>
            made(pair.map(escapeUrl).join('=').replaceAll('%20', '+')),
          ),
          '&',
        )
      : escapeUrl(value).replaceAll('%2F', '/'),
  ),
  wordcount: textual((text) => BigInt(text.match(/[\p{L}\p{N}_]+/gu)?.length ?? 0)),
  wordwrap: takes(
    's width? break_long_words? wrapstring? break_on_hyphens?',
    (text, width = 79n, breakWords = true, joint = null, atHyphens = true) =>
      joined(
        splitlines(stringOf(text))
          .map((line) => wrap(line, wholeOf(width), isTruthy(breakWords), isTruthy(atHyphens)))
          .flatMap((lines) => (lines.length > 0 ? lines : [''])),
        stringOf(joint ?? '\n'),
      ),
  ),
  xmlattr: takes('d autospace?', (dict, autospace = true) => {
    const attributes = [...mappingOf(dict)]
      .filter(([, value]) => value !== null && !(value instanceof Undefined))
      .map(([key, value]) => ` ${escapeHtml(strOf(key))}="${escapeHtml(strOf(value))}"`);
    return joined(attributes, '').slice(isTruthy(autospace) ? 0 : 1);
  }),
};
