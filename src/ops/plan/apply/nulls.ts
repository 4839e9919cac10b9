// In a manifest a null stands for no value, unless the kind's schema calls its field nullable.
import type { Cluster } from '../../cluster';
import { defines, type ResolvedManifest } from '../../manifest';
import { isBuiltIn, typeKey, withoutNulls, type FieldPath, type KubeObject } from '../../model';
import { kindsDefinedBy, schemaAt, schemaOf } from '../../schema';
import type { ApplyChange } from '../change';
import { keepIgnored } from './ignored';

/** The fields whose null is a value. It asks for a schema only if a custom resource has a null. */
export async function nullableIn(
  cluster: Cluster,
  object: KubeObject,
  definitions: readonly ResolvedManifest[],
  signal: AbortSignal,
): Promise<string[][]> {
  const nulls = isBuiltIn(object) ? [] : nullsIn(object, []).filter(([key]) => key !== 'metadata');
  if (nulls.length === 0) return [];
  // A definition in the same batch is written first, and so is the one that counts.
  const defined = definitions
    .filter((each) => defines(each.object, object))
    .flatMap((each) => kindsDefinedBy(each.object))
    .find((kind) => typeKey(kind) === typeKey(object));
  const schema = defined?.schema ?? (await schemaOf(cluster, object, signal));
  return nulls
    .filter((path) => schemaAt(schema, path)?.isNullable)
    .map((path) => path.filter((key) => typeof key === 'string'));
}

/** What an apply sends to the server. */
export function sentObject(change: ApplyChange, live: KubeObject | null): KubeObject {
  return withoutNulls(live ? keepIgnored(change, live) : change.object, change.nullable);
}

function nullsIn(value: unknown, at: FieldPath): FieldPath[] {
  if (value === null) return typeof at.at(-1) === 'string' ? [at] : [];
  if (typeof value !== 'object') return [];
  return Object.entries(value).flatMap(([key, child]) =>
    nullsIn(child, [...at, Array.isArray(value) ? Number(key) : key]),
  );
}
