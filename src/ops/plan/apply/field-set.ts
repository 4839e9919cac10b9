import { isDeepStrictEqual } from 'node:util';
import { isRecord, parseJson, valueAt, type FieldPath } from '../../model';

/**
 * The fields that a manager owns, as in `managedFields[].fieldsV1`. A key is `f:name` for a map's
 * field, and `k:{keys}`, `v:value` or `i:index` for a list's item. `{}` or `.` owns the field itself.
 */
export type FieldSet = Record<string, unknown>;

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

/** The part of `set` that is about one field or item of `parent`. */
function below(set: FieldSet | undefined, parent: unknown, step: string | number) {
  const key = Array.isArray(parent)
    ? Object.keys(set ?? {}).find((each) => namesItem(each, parent[Number(step)], Number(step)))
    : `f:${step}`;
  return key === undefined ? undefined : (set?.[key] as FieldSet | undefined);
}

function namesItem(key: string, item: unknown, index: number): boolean {
  if (key === '.' || key.startsWith('f:')) return false;
  const wanted = parseJson(key.slice(2));
  if (key.startsWith('i:')) return wanted === index;
  if (key.startsWith('v:') || !isRecord(wanted)) return isDeepStrictEqual(wanted, item);
  return Object.entries(wanted).every(([name, value]) => valueAt(item, [name]) === value);
}

/** Whether `set` owns the field of `object` at `path` as one value. */
export function ownsWhole(set: FieldSet | undefined, object: unknown, path: FieldPath): boolean {
  const [step, ...rest] = path;
  if (!set || step === undefined) return set !== undefined && isLeaf(set);
  return ownsWhole(below(set, object, step), valueAt(object, [step]), rest);
}

/** `value` without the fields that `given` owns and `kept` does not, as the server would leave it. */
export function withoutFields(
  value: unknown,
  given: FieldSet,
  kept: FieldSet | undefined,
): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).flatMap(([step, child]: [string, unknown]) => {
    const [dropping, keeping] = [below(given, value, step), below(kept, value, step)];
    if (!dropping) return [[step, child] as const];
    const owned = isLeaf(dropping) || '.' in dropping;
    // A map stays while any of its fields is owned. A list's item must be owned itself.
    const held = keeping && (!Array.isArray(value) || isLeaf(keeping) || '.' in keeping);
    return owned && !held ? [] : [[step, withoutFields(child, dropping, keeping)] as const];
  });
  return Array.isArray(value) ? entries.map(([, child]) => child) : Object.fromEntries(entries);
}
