import { isRecord, valueAt, type FieldPath } from '../../model';
import type { FieldSet } from '../fields/owners';
import { keyOf } from '../fields/steps';

/** In a field set `{}` owns the field itself, which beside children is written as the key `.`. */
const isLeaf = (set: FieldSet) => Object.keys(set).length === 0;

export function uniteFieldSets(a: FieldSet, b: FieldSet): FieldSet {
  if (isLeaf(a) || isLeaf(b)) return isLeaf(a) && isLeaf(b) ? {} : { '.': {}, ...a, ...b };
  const united = { ...a };
  for (const [key, child] of Object.entries(b)) {
    const known = united[key];
    united[key] = isRecord(known) && isRecord(child) ? uniteFieldSets(known, child) : child;
  }
  return united;
}

/** The parts of `set` by the key or index in `parent` that each is about. */
function partsOf(set: FieldSet | undefined, parent: unknown): Map<string, FieldSet> {
  return new Map(
    Object.entries(set ?? {}).flatMap(([step, part]) => {
      const key = step === '.' ? undefined : keyOf(parent, step);
      return key === undefined ? [] : [[String(key), part as FieldSet]];
    }),
  );
}

/** Whether `set` owns the field of `object` at `path` as one value. */
export function ownsWhole(set: FieldSet | undefined, object: unknown, path: FieldPath): boolean {
  const [step, ...rest] = path;
  if (!set || step === undefined) return set !== undefined && isLeaf(set);
  return ownsWhole(partsOf(set, object).get(String(step)), valueAt(object, [step]), rest);
}

/** `value` without the fields that `given` owns and `kept` does not, as the server would leave it. */
export function withoutFields(
  value: unknown,
  given: FieldSet,
  kept: FieldSet | undefined,
): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const [givenParts, keptParts] = [partsOf(given, value), partsOf(kept, value)];
  const entries = Object.entries(value).flatMap(([step, child]: [string, unknown]) => {
    const [dropping, keeping] = [givenParts.get(step), keptParts.get(step)];
    if (!dropping) return [[step, child] as const];
    const owned = isLeaf(dropping) || '.' in dropping;
    // A map stays while any of its fields is owned. A list's item must be owned itself.
    const held = keeping && (!Array.isArray(value) || isLeaf(keeping) || '.' in keeping);
    return owned && !held ? [] : [[step, withoutFields(child, dropping, keeping)] as const];
  });
  return Array.isArray(value) ? entries.map(([, child]) => child) : Object.fromEntries(entries);
}
