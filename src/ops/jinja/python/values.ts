import { fail } from '../error';
import { handling, spend, visiting } from '../limits';

/**
 * Python's values. An `int` is a bigint and a `float` a number, so that 2 and 2.0 stay apart.
 * A `tuple` is a frozen array, and a `dict` a Map, which keeps the order of any keys.
 */
export type PythonValue =
  | null
  | boolean
  | bigint
  | number
  | string
  | PythonValue[]
  | Dict
  | Callable
  | Instance
  | Undefined;
export type Dict = Map<PythonValue, PythonValue>;
export type Keywords = ReadonlyMap<string, PythonValue>;
export type Callable = (args: readonly PythonValue[], keywords: Keywords) => PythonValue;

/** Something with attributes and no items, such as `loop` or a namespace. */
export class Instance {
  constructor(
    readonly type: string,
    readonly attributes: Dict,
    readonly call?: Callable,
  ) {}
}

/** What is not there. It can be passed on, tested and given a default, and any other use fails. */
export class Undefined {
  constructor(
    readonly name: string,
    readonly at?: number,
  ) {}

  fail(): never {
    const hint = "Add it to the template's variables, or give it a fallback with |default(...).";
    return fail(`"${this.name}" is undefined.`, this.at, hint);
  }
}

/** What `a if b` gives without an `else`: undefined, but false and empty. */
export const NOTHING = new Undefined('else');

export const tuple = (items: PythonValue[]) => Object.freeze(items) as PythonValue[];
export const isTuple = (value: PythonValue) => Array.isArray(value) && Object.isFrozen(value);
export const isDict = (value: PythonValue | undefined): value is Dict => value instanceof Map;
export const dictOf = (fields: Record<string, PythonValue>): Dict =>
  new Map(Object.entries(fields));
export const pairsOf = (dict: Dict) => [...dict].map(tuple);

export function isNumeric(value: PythonValue): value is boolean | bigint | number {
  return typeof value === 'boolean' || typeof value === 'bigint' || typeof value === 'number';
}

/** A boolean counts as an `int`. */
export const numberOf = (value: PythonValue): bigint | number =>
  typeof value === 'boolean' ? BigInt(value) : isNumeric(value) ? value : refuse(value, 'a number');

export function pythonTypeName(value: PythonValue): string {
  if (value === null) return 'NoneType';
  if (value instanceof Undefined) return value.fail();
  if (value instanceof Instance) return value.type;
  if (Array.isArray(value)) return isTuple(value) ? 'tuple' : 'list';
  const names = { boolean: 'bool', bigint: 'int', number: 'float', string: 'str', object: 'dict' };
  return (names as Partial<Record<string, string>>)[typeof value] ?? 'function';
}

export function refuse(value: PythonValue, expected: string): never {
  return fail(`Expected ${expected}, but the value's type is ${pythonTypeName(value)}.`);
}

export function wholeOf(value: PythonValue): number {
  const whole = typeof value === 'bigint' || typeof value === 'boolean';
  return whole ? Number(value) : refuse(value, 'a whole number');
}

export const stringOf = (value: PythonValue) =>
  typeof value === 'string' ? (handling(value.length), value) : refuse(value, 'text');
export const mappingOf = (value: PythonValue) =>
  isDict(value) ? (handling(value.size * 64), value) : refuse(value, 'a mapping');

export function isTruthy(value: PythonValue): boolean {
  if (value instanceof Undefined) return value === NOTHING ? false : value.fail();
  if (Array.isArray(value)) return value.length > 0;
  return isDict(value) ? value.size > 0 : Boolean(value) || Number.isNaN(value);
}

/** What a loop goes over. The result may be the value itself, so it is not to be changed. */
export function iterate(value: PythonValue): readonly PythonValue[] {
  if (Array.isArray(value)) return (handling(value.length * 8), value);
  if (isDict(value)) return [...mappingOf(value).keys()];
  if (typeof value === 'string') return (handling(value.length * 8), Array.from(value));
  return value === NOTHING ? [] : refuse(value, 'a list, a mapping or text');
}

export function lengthOf(value: PythonValue): number {
  return isDict(value) ? value.size : iterate(value).length;
}

/** As `dict()` reads its argument: a mapping, or pairs. */
export function dictItemsOf(value: PythonValue): [PythonValue, PythonValue][] {
  if (isDict(value)) return [...mappingOf(value)];
  return iterate(value).map((pair) => unpackSequence(pair, 2) as [PythonValue, PythonValue]);
}

export function unpackSequence(value: PythonValue, count: number): readonly PythonValue[] {
  const items = iterate(value);
  return items.length === count ? items : fail(`Expected ${count} values, not ${items.length}.`);
}

const STEPS_OF_A_COMPARISON = 1 / 16;

export function isEqual(a: PythonValue, b: PythonValue): boolean {
  spend(STEPS_OF_A_COMPARISON);
  for (const side of [a, b]) if (side instanceof Undefined && side !== NOTHING) side.fail();
  if (isNumeric(a) && isNumeric(b)) return a >= b && a <= b;
  if (Array.isArray(a) && Array.isArray(b)) {
    const alike = a.length === b.length && isTuple(a) === isTuple(b);
    return alike && a.every((item, index) => isEqual(item, b[index] ?? null));
  }
  if (!isDict(a) || !isDict(b)) return a === b;
  return (
    a.size === b.size &&
    [...a].every(([key, item]) => b.has(key) && isEqual(item, b.get(key) ?? null))
  );
}

/** Below, at or above zero, as for sorting. */
export function compare(a: PythonValue, b: PythonValue): number {
  spend(STEPS_OF_A_COMPARISON);
  if ((isNumeric(a) && isNumeric(b)) || (typeof a === 'string' && typeof b === 'string')) {
    return a < b ? -1 : Number(a > b);
  }
  if (!Array.isArray(a) || !Array.isArray(b)) {
    fail(
      `A value of type ${pythonTypeName(a)} cannot be compared with one of type ${pythonTypeName(b)}.`,
    );
  }
  const index = a.findIndex((item, at) => at < b.length && !isEqual(item, b[at] ?? null));
  return index < 0 ? a.length - b.length : compare(a[index] ?? null, b[index] ?? null);
}

export function sortedBy<T>(
  items: Iterable<T>,
  keyOf: (item: T) => PythonValue,
  reverse = false,
): T[] {
  return Array.from(items, (item) => (visiting(), { item, key: keyOf(item) }))
    .sort((a, b) => (reverse ? compare(b.key, a.key) : compare(a.key, b.key)))
    .map(({ item }) => item);
}
