import {
  groupBy,
  isRecord,
  type FieldPath,
  type KubeObject,
  type ManagedFieldsEntry,
} from '../model';
import { isLeaf, partsOf, type FieldSet } from './field-set';

export interface Blame {
  /** To a scalar, or to an empty map or list. */
  readonly path: FieldPath;
  /** The latest first. A time is that of the manager's last write to any of its fields. */
  readonly managers: readonly { readonly name: string; readonly time?: string }[];
}

interface FieldOwnership {
  readonly entry: ManagedFieldsEntry;
  readonly set: FieldSet;
}

/** Who manages each leaf of an object. Those that nobody manages are left out. */
export function blameOf(object: KubeObject): Blame[] {
  const entries = (object.metadata.managedFields ?? []).toSorted((a, b) =>
    (b.time ?? '').localeCompare(a.time ?? ''),
  );
  const claims = entries.map((entry) => ({ entry, set: entry.fieldsV1 ?? {} }));
  return blameWithin(
    object,
    [],
    claims.filter(({ set }) => !isLeaf(set)),
  );
}

function blameWithin(value: unknown, path: FieldPath, claims: readonly FieldOwnership[]): Blame[] {
  if (claims.length === 0) return [];
  const children: [string | number, unknown][] = Array.isArray(value)
    ? [...value.entries()]
    : Object.entries(isRecord(value) ? value : {});
  if (children.length === 0) {
    const byName = groupBy(claims, ({ entry }) => entry.manager ?? 'unknown');
    return [
      { path, managers: [...byName].map(([name, [{ entry }]]) => ({ name, time: entry.time })) },
    ];
  }
  // Where nobody names its parts, a value is atomic, and whoever has it has all of it.
  const isAtomic = claims.every(({ set }) => isLeaf(set));
  const parts = claims.map(({ entry, set }) => ({ entry, byKey: partsOf(set, value) }));
  return children.flatMap(([key, child]) => {
    const own = parts.flatMap(({ entry, byKey }) => {
      const set = byKey.get(String(key));
      return set ? { entry, set } : [];
    });
    return blameWithin(child, [...path, key], isAtomic ? claims : own);
  });
}
