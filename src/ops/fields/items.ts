import { isDeepStrictEqual } from 'node:util';
import { isRecord, parseJson, stringifyJson, valueAt } from '../model';

// The one rule for what identifies an item of a list: the list's keys, and where these are not
// known, its name. A list in which that does not tell all items apart is one value.

export interface ListShape {
  /** The fields that identify an item. A set has none: its items are their own keys. */
  readonly keys?: readonly string[];
  /** The server replaces the list whole. */
  readonly isAtomic?: boolean;
}

/** A map's fields or a list's items, in their order, by the step to each. */
export type Children = ReadonlyMap<string, unknown>;

export function fieldsOf(map: unknown): Children {
  const [record, fields] = [(map ?? {}) as Record<string, unknown>, new Map<string, unknown>()];
  // `Object.entries` takes several times as long on a map of thousands of keys.
  for (const key of Object.keys(record)) fields.set(`f:${key}`, record[key]);
  return fields;
}

/** Undefined for what the server takes as one value. An absent value has no members. */
export function childrenByStep(value: unknown, shape: ListShape): Children | undefined {
  if (value === undefined || isRecord(value)) return fieldsOf(value);
  return shape.isAtomic ? undefined : itemsOf(value, shape.keys);
}

export function unionOf(first: Children, second: Children): string[] {
  return [...new Set([...first.keys(), ...second.keys()])];
}

/** Undefined if `list` is no list, or is one value. */
export function itemsOf(list: unknown, keys?: readonly string[]): Children | undefined {
  if (!Array.isArray(list)) return undefined;
  if (!keys && !list.every((item) => typeof keyValue(item, 'name') === 'string')) return undefined;
  const items = new Map(list.map((item: unknown) => [stepTo(item, keys), item]));
  return items.size === list.length ? items : undefined;
}

export function stepTo(item: unknown, keys: readonly string[] = ['name']): string {
  if (keys.length === 0) return `v:${stringifyJson(item)}`;
  return `k:${stringifyJson(Object.fromEntries(keys.map((key) => [key, keyValue(item, key)])))}`;
}

/** The index of the item that `step` leads to. In a manifest, that may leave keys to their defaults. */
export function indexOfItem(list: readonly unknown[], step: string): number | undefined {
  const wanted = parseJson(step.slice(2));
  const keys = step.startsWith('k:') && isRecord(wanted) ? Object.entries(wanted) : undefined;
  const matches = (item: unknown) =>
    keys?.every(([key, value]) => keyValue(item, key) === value) ?? isDeepStrictEqual(item, wanted);
  const mayMatch = (item: unknown) =>
    keys?.some(([key, value]) => valueAt(item, [key]) === value) &&
    keys.every(([key, value]) => (keyValue(item, key) ?? value) === value);
  const exact = list.findIndex(matches);
  const index = exact < 0 ? list.findIndex(mayMatch) : exact;
  return index < 0 ? undefined : index;
}

/** One port is often listed for two protocols, so that default has to be known. */
function keyValue(item: unknown, key: string): unknown {
  return valueAt(item, [key]) ?? (key === 'protocol' ? 'TCP' : undefined);
}
