import {
  isRecord,
  maskCredentials,
  maskSecretsIn,
  valueAt,
  type FieldPath,
  type Located,
} from '../../model';
import type { ApplyChange, Change, PatchChange } from '../../plan';

/** A change whose content its author gives. The others take theirs from the cluster or the journal. */
export type Authored = ApplyChange | PatchChange;

export function isAuthored(change: Change): change is Authored {
  return change.type === 'apply' || change.type === 'patch';
}

export function bodyOf(change: Authored): unknown {
  return change.type === 'apply' ? change.object : change.patch;
}

/** A value as someone sees it who may see no credential. */
export function seenOf<T>(value: T): T {
  return maskCredentials(maskSecretsIn(value));
}

export function leavesAt(value: unknown, path: FieldPath = []): Located[] {
  if (Array.isArray(value)) return value.flatMap((item, at) => leavesAt(item, [...path, at]));
  if (!isRecord(value)) return [{ value, path }];
  return Object.entries(value).flatMap(([key, each]) => leavesAt(each, [...path, key]));
}

/** The fields that are masked, whole or in part. */
export function maskedPaths(object: unknown): FieldPath[] {
  const seen = seenOf(object);
  return leavesAt(object)
    .filter(({ value, path }) => valueAt(seen, path) !== value)
    .map(({ path }) => path);
}

/** `spec.containers[main].env[DB_PASSWORD].value`. An item with no name is `[]`, as it may move. */
export function fieldAt(root: unknown, path: FieldPath): string {
  let value = root;
  const steps = path.map((step) => {
    const isItem = Array.isArray(value);
    value = valueAt(value, [step]);
    const name = valueAt(value, ['name']);
    return isItem ? `[${typeof name === 'string' ? name : ''}]` : `.${step}`;
  });
  return steps.join('');
}
