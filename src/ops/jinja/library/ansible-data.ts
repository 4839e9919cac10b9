import { fail } from '../error';
import { made, refuseIfTooLong, spend, visiting } from '../limits';
import { follow, itemOf, or } from '../python/methods';
import { takes, unary, type Table } from '../python/signature';
import { reprOf, strOf } from '../python/text';
import {
  isDict,
  isEqual,
  isTruthy,
  iterate,
  mappingOf,
  numberOf,
  tuple,
  pythonTypeName,
  Undefined,
  wholeOf,
  type Dict,
  type PythonValue,
} from '../python/values';
import { distinct } from './list-filters';

/** The items of `list` that `other` holds, or those that it lacks. */
function among(list: PythonValue, other: PythonValue, held: boolean): PythonValue[] {
  const others = new Set(iterate(other).map(reprOf));
  return iterate(list).filter((item) => others.has(reprOf(item)) === held);
}

const LIST_MERGES: Partial<
  Record<string, (old: PythonValue[], added: PythonValue[]) => PythonValue[]>
> = {
  replace: (_, added) => added,
  keep: (old) => old,
  append: (old, added) => [...old, ...added],
  prepend: (old, added) => [...added, ...old],
  append_rp: (old, added) => [...among(old, added, false), ...added],
  prepend_rp: (old, added) => [...added, ...among(old, added, false)],
};

function combine(
  dicts: readonly PythonValue[],
  recursive: PythonValue = false,
  lists: PythonValue = 'replace',
) {
  const mergeLists = LIST_MERGES[strOf(lists)] ?? fail('There is no such "list_merge".');
  const merge = (base: Dict, overlay: PythonValue): Dict => {
    spend(1 + (base.size + mappingOf(overlay).size) / 16);
    const merged = new Map(base);
    for (const [key, added] of mappingOf(overlay)) {
      const old = base.get(key);
      if (isDict(old) && isDict(added) && isTruthy(recursive)) merged.set(key, merge(old, added));
      else if (Array.isArray(old) && Array.isArray(added))
        merged.set(key, made(mergeLists(old, added)));
      else merged.set(key, added);
    }
    return merged;
  };
  return flatten([...dicts], 1, true).reduce(merge, new Map());
}

function flatten(list: PythonValue, levels: number, skipNulls: boolean): PythonValue[] {
  return iterate(list).flatMap((item) => {
    visiting();
    if (skipNulls && (item === null || item === 'None' || item === 'null')) return [];
    return Array.isArray(item) && levels > 0 ? flatten(item, levels - 1, skipNulls) : [item];
  });
}

function row(items: PythonValue[]): PythonValue[] {
  visiting();
  return made(tuple(items));
}

function zip(
  lists: readonly PythonValue[],
  lengthOf: (...lengths: number[]) => number,
  fill: PythonValue = null,
) {
  const columns = lists.map(iterate);
  return Array.from({ length: lengthOf(...columns.map(({ length }) => length)) }, (_, index) =>
    row(columns.map((column) => or(column[index], fill))),
  );
}

const required = (value: PythonValue, key: PythonValue) =>
  or(itemOf(value, key), new Undefined(`the key ${typeof key === 'string' ? key : 'of an item'}`));

/** Ansible's filters of lists, mappings and numbers. */
export const ANSIBLE_DATA_FILTERS: Table = {
  bool: unary((value) => {
    if (typeof value === 'string') return /^(?:yes|on|1|true)$/i.test(value);
    return value === null ? value : isEqual(value, 1n);
  }),
  chain: (lists) => lists.flatMap((list) => made(iterate(list))),
  combine: (dicts, keywords) =>
    takes('recursive? list_merge?', (...options) => combine(dicts, ...options))([], keywords),
  dict2items: takes('mydict key_name? value_name?', (dict, key = 'key', value = 'value') =>
    [...mappingOf(dict)].map(([name, item]) =>
      new Map<PythonValue, PythonValue>().set(key, name).set(value, item),
    ),
  ),
  difference: takes('a b', (a, b) => distinct(among(a, b, false))),
  extract: takes('item container morekeys?', (key, container, more = []) =>
    [key, ...(Array.isArray(more) ? more : [more])].reduce<PythonValue>(
      (value, step) => or(itemOf(value, step), new Undefined('the extracted item')),
      container,
    ),
  ),
  flatten: takes('mylist levels? skip_nulls?', (list, levels = null, skipNulls = true) =>
    flatten(list, levels === null ? Infinity : wholeOf(levels), isTruthy(skipNulls)),
  ),
  intersect: takes('a b', (a, b) => distinct(among(a, b, true))),
  items2dict: takes(
    'mylist key_name? value_name?',
    (list, key = 'key', value = 'value') =>
      new Map(iterate(list).map((item) => [required(item, key), required(item, value)])),
  ),
  log: takes('x base?', (value, base = Math.E) => {
    const [x, radix] = [Number(numberOf(value)), Number(numberOf(base))];
    return radix === 10 ? Math.log10(x) : Math.log(x) / Math.log(radix);
  }),
  mandatory: takes('a msg?', (value, message = null) => {
    if (!(value instanceof Undefined)) return value;
    return message === null ? value.fail() : fail(strOf(message), value.at);
  }),
  pow: takes('x y', (x, y) => Number(numberOf(x)) ** Number(numberOf(y))),
  product: (lists) => {
    const columns = lists.map(iterate);
    refuseIfTooLong(
      columns.reduce((rows, { length }) => rows * length, 1),
      'list',
    );
    return columns.reduce<PythonValue[][]>(
      (rows, column) => rows.flatMap((start) => column.map((item) => row([...start, item]))),
      [[]],
    );
  },
  rekey_on_member: takes('data key', (data, key) => {
    const items = isDict(data) ? [...data.values()] : iterate(data);
    const dict = new Map(items.map((item) => [required(item, key), item]));
    return dict.size === items.length ? dict : fail('Two items have the same key.');
  }),
  root: takes('x base?', (x, base = 2n) => Number(numberOf(x)) ** (1 / Number(numberOf(base)))),
  subelements: takes('obj subelements skip_missing?', (data, path, skipMissing = false) =>
    (isDict(data) ? [...data.values()] : iterate(data)).flatMap((item) => {
      const children = strOf(path).split('.').reduce(follow, item);
      if (children instanceof Undefined && isTruthy(skipMissing)) return [];
      return iterate(children).map((child) => row([item, child]));
    }),
  ),
  symmetric_difference: takes('a b', (a, b) =>
    distinct([...among(a, b, false), ...among(b, a, false)]),
  ),
  ternary: takes('value true_val false_val none_val?', (value, yes, no, neither = null) => {
    if (value === null && neither !== null) return neither;
    return isTruthy(value) ? yes : no;
  }),
  type_debug: unary(pythonTypeName),
  union: takes('a b', (a, b) => distinct([...iterate(a), ...iterate(b)])),
  zip: (lists) => zip(lists, Math.min),
  zip_longest: (lists, keywords) => zip(lists, Math.max, keywords.get('fillvalue')),
};
