import { fail } from '../error';
import { joined, made, refuseIfTooLong, spend } from '../limits';
import { follow, methodOf, or } from '../python/methods';
import { operate, sliceOf } from '../python/operators';
import { takes, unary, type Table } from '../python/signature';
import { reprOf, strOf } from '../python/text';
import {
  isEqual,
  isTruthy,
  iterate,
  lengthOf,
  mappingOf,
  pairsOf,
  sortedBy,
  stringOf,
  tuple,
  Undefined,
  wholeOf,
  type Callable,
  type PythonValue,
} from '../python/values';

/** How a filter such as `map` finds another by its name. */
export interface Library {
  readonly filter: (name: string) => Callable;
  readonly test: (name: string) => Callable;
}

/** Reads an attribute such as `metadata.name` or 0. None stands for the item itself. */
function getter(
  attribute: PythonValue,
  fallback: PythonValue = null,
): (item: PythonValue) => PythonValue {
  const steps = attribute === null ? [] : strOf(attribute).split('.');
  return (item) => {
    const value = steps.reduce(follow, item);
    return value instanceof Undefined ? (fallback ?? value) : value;
  };
}

function keyGetter(attribute: PythonValue, caseSensitive: PythonValue, fallback?: PythonValue) {
  const get = getter(attribute, fallback);
  return (item: PythonValue) => {
    spend(1 / 4);
    const key = get(item);
    return typeof key === 'string' && !isTruthy(caseSensitive) ? made(key.toLowerCase()) : key;
  };
}

/** The first of each that are alike. */
export function distinct(
  items: readonly PythonValue[],
  keyOf = (item: PythonValue) => item,
): PythonValue[] {
  const seen = new Set<string>();
  return items.filter((item) => seen.size < seen.add(reprOf(keyOf(item))).size);
}

const orUndefined = (item: PythonValue | undefined, name: string) =>
  or(item, new Undefined(`the ${name} item of an empty list`));

function extreme(name: string, largest: boolean): Callable {
  return takes('value case_sensitive? attribute?', (value, sensitive = false, attribute = null) =>
    orUndefined(sortedBy(iterate(value), keyGetter(attribute, sensitive), largest)[0], name),
  );
}

function countOf(value: PythonValue): number {
  refuseIfTooLong(wholeOf(value), 'list');
  return wholeOf(value) > 0 ? wholeOf(value) : fail('The count must be at least 1.');
}

const padded = (items: PythonValue[], length: number, fill: PythonValue) =>
  fill === null ? items : items.concat(Array<PythonValue>(length - items.length).fill(fill));

const withDefault = takes('value default_value? boolean?', (value, fallback = '', falsy = false) =>
  value instanceof Undefined || (isTruthy(falsy) && !isTruthy(value)) ? fallback : value,
);
const length = unary((value) => BigInt(lengthOf(value)));

export const LIST_FILTERS: Table = {
  attr: takes('obj name', (value, name) => methodOf(value, stringOf(name)) ?? getter(name)(value)),
  batch: takes('value linecount fill_with?', (value, count, fill = null) => {
    const [items, size] = [iterate(value), countOf(count)];
    return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
      padded(items.slice(index * size, (index + 1) * size), size, fill),
    );
  }),
  count: length,
  d: withDefault,
  default: withDefault,
  dictsort: takes(
    'value case_sensitive? by? reverse?',
    (value, sensitive = false, by = 'key', reverse = false) => {
      if (by !== 'key' && by !== 'value') fail('"by" must be "key" or "value".');
      const keyOf = keyGetter(by === 'key' ? 0n : 1n, sensitive);
      return sortedBy(pairsOf(mappingOf(value)), keyOf, isTruthy(reverse));
    },
  ),
  first: unary((value) => orUndefined(iterate(value)[0], 'first')),
  groupby: takes(
    'value attribute default? case_sensitive?',
    (value, attribute, fallback = null, sensitive = false) => {
      const keyOf = keyGetter(attribute, sensitive, fallback);
      const groups: [PythonValue, ...PythonValue[]][] = [];
      for (const item of sortedBy(iterate(value), keyOf)) {
        const last = groups.at(-1);
        if (last && isEqual(keyOf(last[0]), keyOf(item))) last.push(item);
        else groups.push([item]);
      }
      return groups.map((group) => tuple([getter(attribute, fallback)(group[0]), group]));
    },
  ),
  items: unary((value) => (value instanceof Undefined ? [] : pairsOf(mappingOf(value)))),
  join: takes('value d? attribute?', (value, joint = '', attribute = null) =>
    joined(iterate(value).map(getter(attribute)).map(strOf), strOf(joint)),
  ),
  last: unary((value) => orUndefined(iterate(value).at(-1), 'last')),
  length,
  list: unary((value) => [...iterate(value)]),
  max: extreme('largest', true),
  min: extreme('smallest', false),
  reverse: unary((value) =>
    typeof value === 'string' ? sliceOf(value, [null, null, -1n]) : iterate(value).toReversed(),
  ),
  slice: takes('value slices fill_with?', (value, count, fill = null) => {
    const [items, slices] = [iterate(value), countOf(count)];
    const size = Math.floor(items.length / slices);
    const start = (index: number) => index * size + Math.min(index, items.length % slices);
    return Array.from({ length: slices }, (_, index) =>
      padded(items.slice(start(index), start(index + 1)), size + 1, fill),
    );
  }),
  sort: takes(
    'value reverse? case_sensitive? attribute?',
    (value, reverse = false, sensitive = false, attribute = null) => {
      const attributes = typeof attribute === 'string' ? attribute.split(',') : [attribute];
      const getters = attributes.map((each) => keyGetter(each, sensitive));
      return sortedBy(iterate(value), (item) => getters.map((get) => get(item)), isTruthy(reverse));
    },
  ),
  sum: takes('iterable attribute? start?', (value, attribute = null, start = 0n) =>
    iterate(value)
      .map(getter(attribute))
      .reduce((sum, item) => made(operate('+', sum, item)), start),
  ),
  unique: takes('value case_sensitive? attribute?', (value, sensitive = false, attribute = null) =>
    distinct(iterate(value), keyGetter(attribute, sensitive)),
  ),
};

/** The filters that apply a filter or a test to each item. */
export function higherFilters({ filter, test }: Library): Table {
  const itemsIfAny = (value: PythonValue) => (isTruthy(value) ? iterate(value) : []);
  const apply = (find: Library['filter'], name: PythonValue, ...call: Parameters<Callable>) => {
    spend(1);
    return made(find(stringOf(name))(...call));
  };
  const choosing =
    (wanted: boolean, byAttribute: boolean): Callable =>
    ([value = null, ...args], keywords) => {
      const get = getter(byAttribute ? (args.shift() ?? fail('The attribute is missing.')) : null);
      const [name, ...rest] = args;
      const passes = (item: PythonValue) =>
        isTruthy(name === undefined ? item : apply(test, name, [item, ...rest], keywords));
      return itemsIfAny(value).filter((item) => passes(get(item)) === wanted);
    };
  const pluck = takes('value attribute default?', (value, attribute, fallback = null) =>
    itemsIfAny(value).map(getter(attribute, fallback)),
  );
  return {
    map: ([value = null, name, ...rest], keywords) =>
      name === undefined
        ? pluck([value], keywords)
        : itemsIfAny(value).map((item) => apply(filter, name, [item, ...rest], keywords)),
    reject: choosing(false, false),
    rejectattr: choosing(false, true),
    select: choosing(true, false),
    selectattr: choosing(true, true),
  };
}
