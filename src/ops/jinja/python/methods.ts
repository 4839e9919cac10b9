import { fail } from '../error';
import { joined, made, refuseIfTooLong, spend } from '../limits';
import { aligned, centred, formatBraces } from './format';
import { sliceOf } from './operators';
import { entryOf, takes, unary, type Table } from './signature';
import { capitalized, splitlines } from './text';
import {
  dictItemsOf,
  Instance,
  isDict,
  isEqual,
  isTruthy,
  isTuple,
  iterate,
  lengthOf,
  mappingOf,
  pairsOf,
  refuse,
  sortedBy,
  stringOf,
  tuple,
  Undefined,
  wholeOf,
  type Callable,
  type PythonValue,
} from './values';

/** A method of text, which is its first argument. */
const ofText = (parameters: string, body: (text: string, ...args: PythonValue[]) => PythonValue) =>
  takes(`self ${parameters}`, (self, ...args) => body(stringOf(self), ...args));
const matching = (pattern: RegExp) => ofText('', (text) => pattern.test(text));
const padding = (align: string) =>
  ofText('width fillchar?', (text, width, fill = ' ') =>
    aligned(text, wholeOf(width), stringOf(fill), align),
  );

function stripping(start: boolean, end: boolean): Callable {
  return ofText('chars?', (text, chars = null) => {
    const goes = (each: string) => (chars === null ? !each.trim() : stringOf(chars).includes(each));
    const characters = Array.from(text);
    const first = characters.findIndex((each) => !goes(each));
    const last = characters.findLastIndex((each) => !goes(each));
    return first < 0
      ? ''
      : characters.slice(start ? first : 0, end ? last + 1 : undefined).join('');
  });
}

function affixed(has: (text: string, affix: string) => boolean): Callable {
  return ofText('affix start? end?', (text, affix, ...bounds) =>
    (Array.isArray(affix) ? affix : [affix]).some((each) =>
      has(stringOf(sliceOf(text, bounds)), stringOf(each)),
    ),
  );
}

function finding(method: 'indexOf' | 'lastIndexOf', required = false): Callable {
  return ofText('sub start? end?', (text, sub, start = null, end = null) => {
    const part = stringOf(sliceOf(text, [start, end]));
    const index = part[method](stringOf(sub));
    if (index < 0) return required ? fail('The text does not contain that value.') : -1n;
    const skipped = lengthOf(text) - lengthOf(sliceOf(text, [start]));
    return BigInt(skipped + lengthOf(part.slice(0, index)));
  });
}

function splitting(fromEnd: boolean): Callable {
  const turned = (text: string) => (fromEnd ? Array.from(text).reverse().join('') : text);
  return ofText('sep? maxsplit?', (text, sep = null, maxsplit = -1n) => {
    const separator = sep === null ? undefined : turned(stringOf(sep) || fail('"sep" is empty.'));
    const parts: string[] = [];
    let rest = separator ? turned(text) : turned(text).trimStart();
    while (parts.length !== wholeOf(maxsplit)) {
      const index = separator ? rest.indexOf(separator) : rest.search(/\s/);
      if (index < 0) break;
      parts.push(rest.slice(0, index));
      rest = separator ? rest.slice(index + separator.length) : rest.slice(index).trimStart();
    }
    if (separator ?? rest) parts.push(rest);
    return fromEnd ? parts.map(turned).reverse() : parts;
  });
}

function parting(fromEnd: boolean): Callable {
  return ofText('sep', (text, sep) => {
    const separator = stringOf(sep);
    const index = fromEnd ? text.lastIndexOf(separator) : text.indexOf(separator);
    if (index < 0) return tuple(fromEnd ? ['', '', text] : [text, '', '']);
    return tuple([text.slice(0, index), separator, text.slice(index + separator.length)]);
  });
}

export function replaced(text: string, old: string, added: string, count: number): string {
  const parts = old ? text.split(old) : ['', ...Array.from(text), ''];
  refuseIfTooLong(parts.length * (added.length - old.length), 'text');
  if (count < 0 || count >= parts.length - 1) return parts.join(added);
  return parts.slice(0, count + 1).join(added) + old + parts.slice(count + 1).join(old);
}

export const TEXT_METHODS = {
  capitalize: ofText('', capitalized),
  casefold: ofText('', (text) => text.toUpperCase().toLowerCase()),
  center: ofText('width fillchar?', (text, width, fill = ' ') =>
    centred(text, wholeOf(width), stringOf(fill)),
  ),
  count: ofText('sub', (text, sub) => BigInt(text.split(stringOf(sub)).length - 1)),
  // There are no bytes here, and the filters that would want them take text.
  decode: ofText('encoding?', (text) => text),
  encode: ofText('encoding?', (text) => text),
  endswith: affixed((text, affix) => text.endsWith(affix)),
  find: finding('indexOf'),
  format: ([self = null, ...args], keywords) =>
    formatBraces(stringOf(self), args, keywords, follow),
  index: finding('indexOf', true),
  isalnum: matching(/^[\p{L}\p{N}]+$/u),
  isalpha: matching(/^\p{L}+$/u),
  isascii: matching(/^\p{ASCII}*$/u),
  isdecimal: matching(/^\p{Nd}+$/u),
  isdigit: matching(/^\p{Nd}+$/u),
  islower: matching(/^(?=.*\p{Ll})\P{Lu}*$/su),
  isnumeric: matching(/^\p{N}+$/u),
  isspace: matching(/^\s+$/),
  isupper: matching(/^(?=.*\p{Lu})\P{Ll}*$/su),
  join: ofText('iterable', (text, items) => joined(iterate(items).map(stringOf), text)),
  ljust: padding('<'),
  lower: ofText('', (text) => text.toLowerCase()),
  lstrip: stripping(true, false),
  partition: parting(false),
  removeprefix: ofText('prefix', (text, prefix) =>
    text.startsWith(stringOf(prefix)) ? text.slice(stringOf(prefix).length) : text,
  ),
  removesuffix: ofText('suffix', (text, suffix) =>
    text.endsWith(stringOf(suffix)) ? text.slice(0, text.length - stringOf(suffix).length) : text,
  ),
  replace: ofText('old new count?', (text, old, added, count = -1n) =>
    replaced(text, stringOf(old), stringOf(added), wholeOf(count)),
  ),
  rfind: finding('lastIndexOf'),
  rindex: finding('lastIndexOf', true),
  rjust: padding('>'),
  rpartition: parting(true),
  rsplit: splitting(true),
  rstrip: stripping(false, true),
  split: splitting(false),
  splitlines: ofText('keepends?', (text, keep = false) => splitlines(text, isTruthy(keep))),
  startswith: affixed((text, affix) => text.startsWith(affix)),
  strip: stripping(true, true),
  swapcase: ofText('', (text) =>
    text.replace(
      /(\p{Lu})|\p{Ll}/gu,
      (each, upper?: string) => upper?.toLowerCase() ?? each.toUpperCase(),
    ),
  ),
  title: ofText('', (text) => text.replace(/\p{L}+/gu, capitalized)),
  upper: ofText('', (text) => text.toUpperCase()),
  zfill: ofText('width', (text, width) => {
    const sign = /^[-+]?/.exec(text)?.[0] ?? '';
    return sign + aligned(text.slice(sign.length), wholeOf(width) - sign.length, '0', '>');
  }),
} satisfies Table;

function changeable(value: PythonValue): PythonValue[] {
  return Array.isArray(value) && !isTuple(value) ? value : refuse(value, 'a list');
}

/** A method that changes a list, and gives None. */
const changing = (
  parameters: string,
  body: (list: PythonValue[], ...args: PythonValue[]) => unknown,
) =>
  takes(`self ${parameters}`, (self, ...args) => {
    body(changeable(self), ...args);
    refuseIfTooLong(lengthOf(self), 'list');
    return null;
  });

function indexIn(list: PythonValue, item: PythonValue): number {
  const index = iterate(list).findIndex((each) => isEqual(each, item));
  return index < 0 ? fail('The list does not contain that value.') : index;
}

const LIST_METHODS: Table = {
  append: changing('item', (list, item) => list.push(item)),
  clear: changing('', (list) => list.splice(0)),
  copy: unary((self) => [...iterate(self)]),
  count: takes('self item', (self, item) =>
    BigInt(iterate(self).filter((each) => isEqual(each, item)).length),
  ),
  extend: changing('items', (list, items) =>
    made(iterate(items)).forEach((item) => list.push(item)),
  ),
  index: takes('self item', (self, item) => BigInt(indexIn(self, item))),
  insert: changing('index item', (list, index, item) => list.splice(wholeOf(index), 0, item)),
  pop: takes('self index?', (self, index = -1n) => {
    if (itemOf(self, index) === undefined) fail('The list has no such item.');
    return changeable(self).splice(wholeOf(index), 1)[0] ?? null;
  }),
  remove: changing('item', (list, item) => list.splice(indexIn(list, item), 1)),
  reverse: changing('', (list) => list.reverse()),
  sort: changing('reverse?', (list, reverse = false) =>
    Object.assign(
      list,
      sortedBy(list, (item) => item, isTruthy(reverse)),
    ),
  ),
};

const DICT_METHODS: Table = {
  clear: unary((self) => (mappingOf(self).clear(), null)),
  copy: unary((self) => new Map(mappingOf(self))),
  get: takes('self key default?', (self, key, fallback = null) => or(itemOf(self, key), fallback)),
  items: unary((self) => pairsOf(mappingOf(self))),
  keys: unary((self) => [...mappingOf(self).keys()]),
  pop: takes('self key default?', (self, key, fallback?: PythonValue) => {
    const value = or(itemOf(self, key), fallback);
    mappingOf(self).delete(key);
    return value === undefined ? fail('The mapping has no such key.') : value;
  }),
  setdefault: takes('self key default?', (self, key, fallback = null) => {
    const value = or(itemOf(self, key), fallback);
    mappingOf(self).set(key, value);
    return value;
  }),
  update: ([self = null, other = []], keywords) => {
    for (const [key, value] of [...dictItemsOf(other), ...keywords])
      mappingOf(self).set(key, value);
    return null;
  },
  values: unary((self) => [...mappingOf(self).values()]),
};

/** Unlike `??`, this takes None for a value. */
export function or<T>(value: PythonValue | undefined, fallback: T): PythonValue | T {
  if (value !== undefined) return value;
  return fallback;
}

export function methodOf(self: PythonValue, name: string): Callable | undefined {
  const methods: Table =
    typeof self === 'string'
      ? TEXT_METHODS
      : Array.isArray(self)
        ? LIST_METHODS
        : isDict(self)
          ? DICT_METHODS
          : {};
  const method = entryOf(methods, name);
  return method && ((args, keywords) => method([self, ...args], keywords));
}

/** `value[key]`, if there is one. Below what is undefined, all is undefined. */
export function itemOf(value: PythonValue, key: PythonValue): PythonValue | undefined {
  if (value instanceof Undefined) return value;
  if (key instanceof Undefined) key.fail();
  if (isDict(value)) return value.get(key);
  if (value instanceof Instance) return value.attributes.get(key);
  if (typeof value !== 'string' && !Array.isArray(value)) return undefined;
  if (typeof key === 'bigint') return iterate(value).at(Number(key));
  // The pairs that `groupby` gives have names.
  return isTuple(value) ? value[['grouper', 'list'].findIndex((name) => name === key)] : undefined;
}

/** One step of a path such as `ports.0.name`. */
export function follow(value: PythonValue, step: string): PythonValue {
  spend(1 / 4);
  return or(itemOf(value, /^\d+$/.test(step) ? BigInt(step) : step), new Undefined(step));
}
