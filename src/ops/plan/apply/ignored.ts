import {
  isApplyBy,
  isItemStep,
  isLeaf,
  keysIn,
  partAt,
  pathIn,
  shapeOf,
  stepsAlong,
  valueIn,
  type Steps,
} from '../../fields';
import {
  isRecord,
  valueAt,
  type FieldPath,
  type KubeObject,
  type ManagedFieldsEntry,
} from '../../model';
import type { ApplyChange } from '../change';
import { adoptableEntries } from './adoption';

const BY_NUMBER = new Intl.Collator('en', { numeric: true });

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
    const steps = liveSteps(object, path, live);
    const value = steps && !isLeftTo(others, steps) ? valueIn(live, steps) : undefined;
    return withValue(sent, path, value) as KubeObject;
  }, object);
}

/** The fields of `live` that the change leaves as they are. */
export function ignoredIn({ object, ignored = [] }: ApplyChange, live: KubeObject): Steps[] {
  return ignored
    .map((path) => liveSteps(object, path, live))
    .filter((steps) => steps !== undefined);
}

/** The same field in the live object, in whose lists others may have inserted items. */
function liveSteps(object: KubeObject, path: FieldPath, live: KubeObject): Steps | undefined {
  const found = pathIn(live, stepsAlong(object, path));
  return found.length === path.length ? stepsAlong(live, found, shapeOf(live)) : undefined;
}

/** An item cannot be sent without its keys, whoever owns them. */
function isLeftTo(owners: readonly ManagedFieldsEntry[], steps: Steps): boolean {
  const [item = '', field = ''] = steps.slice(-2);
  if (isItemStep(item) && keysIn(item).includes(field.slice(2))) return false;
  return owners.some(({ fieldsV1 = {} }) => {
    const part = partAt(fieldsV1, steps);
    return part !== undefined && isLeaf(part);
  });
}

/** Leaving out an item moves those after it, so they must have had their turn. */
function lastItemsFirst(paths: readonly FieldPath[]): FieldPath[] {
  return [...new Map(paths.map((path) => [path.join('\n'), path]))]
    .sort(([a], [b]) => BY_NUMBER.compare(b, a))
    .map(([, path]) => path);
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
