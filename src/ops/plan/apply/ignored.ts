import { isRecord, valueAt, type FieldPath, type KubeObject } from '../../model';
import { adoptableEntries, isApplyBy } from './adoption';
import type { ApplyChange } from './change';
import { ownsWhole } from './field-set';

/**
 * The object to send so that each ignored field stays as it is in `live`. Leaving a field out
 * would delete it unless someone else owns it, so any other is sent with its live value.
 */
export function keepIgnored(
  { object, ignored = [], fieldManager, adopt }: ApplyChange,
  live: KubeObject,
): KubeObject {
  const adopted = adopt ? adoptableEntries(live) : [];
  const others = (live.metadata.managedFields ?? []).filter(
    (each) => !isApplyBy(fieldManager, each) && !adopted.includes(each),
  );
  return lastItemsFirst(ignored).reduce((sent, path) => {
    const livePath = counterpart(object, live, path);
    const theirs = livePath && others.some(({ fieldsV1 }) => ownsWhole(fieldsV1, live, livePath));
    const value = livePath && !theirs ? valueAt(live, livePath) : undefined;
    return withValue(sent, path, value) as KubeObject;
  }, object);
}

/** Leaving out an item moves those after it, so they must have had their turn. */
function lastItemsFirst(paths: readonly FieldPath[]): FieldPath[] {
  return [...new Map(paths.map((path) => [path.join('\n'), path]))]
    .sort(([a], [b]) => b.localeCompare(a, 'en', { numeric: true }))
    .map(([, path]) => path);
}

/** The same field in the live object, in whose lists others may have inserted items. */
function counterpart(
  written: unknown,
  live: unknown,
  [step, ...rest]: FieldPath,
): FieldPath | undefined {
  if (step === undefined) return [];
  const name = valueAt(written, [step, 'name']);
  const liveStep =
    Array.isArray(live) && name !== undefined
      ? live.findIndex((item) => valueAt(item, ['name']) === name)
      : step;
  const child = valueAt(live, [liveStep]);
  const tail = child === undefined ? undefined : counterpart(valueAt(written, [step]), child, rest);
  return tail && [liveStep, ...tail];
}

/** A copy with a field set, or with `undefined` removed. What the manifest does not name stays out. */
function withValue(root: unknown, [step, ...rest]: FieldPath, value: unknown): unknown {
  if (step === undefined) return value;
  const child = valueAt(root, [step]);
  if (child === undefined && value === undefined) return root;
  const changed = withValue(child, rest, value);
  if (Array.isArray(root)) {
    if (child === undefined) return root;
    return root.toSpliced(Number(step), 1, ...(changed === undefined ? [] : [changed]));
  }
  if (!isRecord(root) && /^\d+$/.test(String(step))) return root;
  const entries = Object.entries({ ...(isRecord(root) && root), [step]: changed });
  const kept = entries.filter(([, item]) => item !== undefined);
  return kept.length > 0 || root !== undefined ? Object.fromEntries(kept) : undefined;
}
