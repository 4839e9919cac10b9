import { isDeepStrictEqual } from 'node:util';
import { parsePointer } from '../../fields';
import {
  describeRef,
  groupKind,
  isRecord,
  OpsError,
  valueAt,
  type FieldPath,
  type KubeObject,
} from '../../model';
import { keepIgnored } from '../../plan';
import { bodyOf, fieldAt, leavesAt, maskedPaths, seenOf, type Authored } from './fields';
import { patched, staysClearOf } from './harmless-patch';

const EVENTS = ['Event', 'Event.events.k8s.io'];
const CONTAINER_STATUSES = [
  'containerStatuses',
  'initContainerStatuses',
  'ephemeralContainerStatuses',
];

/** Refuses a change that would test a masked value, or put it where nothing gives it away. */
export function refuseUnmasking(change: Authored): void {
  const { ref, before } = change;
  const body = bodyOf(change);
  if (Array.isArray(body) && ['Secret', 'ConfigMap'].includes(ref.kind))
    throw new OpsError(
      'InvalidArgument',
      `An agent can change a ${ref.kind} only by a merge patch.`,
    );
  if (!before) return;
  if (reachesPodOutput(change))
    throw new OpsError(
      'InvalidArgument',
      `This change to ${describeRef(ref)} could reveal a Secret's value that a pod has printed.`,
      { ref, hint: "An agent cannot change an Event, or the statuses of a pod's containers." },
    );
  const field = Array.isArray(body) ? reachedBy(body, before) : uncoveredBy(change, before);
  if (field === undefined) return;
  throw new OpsError(
    'InvalidArgument',
    `This change could reveal the masked value in ${field.slice(1)} of ${describeRef(ref)}.`,
    { ref, hint: 'Use a strategic or a merge patch, and leave that value under its name.' },
  );
}

/**
 * A pod's output is masked by the fields around it, so those are guarded too. What they hold now
 * does not count, as the kubelet may write to them before the change arrives.
 */
function reachesPodOutput(change: Authored): boolean {
  const kind = groupKind(change.ref);
  if (kind !== 'Pod' || change.type === 'apply') return EVENTS.includes(kind);
  const { patch, subresource } = change;
  if (!Array.isArray(patch))
    return (
      subresource === 'status' &&
      CONTAINER_STATUSES.some((list) => valueAt(patch, ['status', list]) !== undefined)
    );
  return pointersIn(patch).some(
    ([first = 'status', list]) =>
      first === 'status' && (list === undefined || CONTAINER_STATUSES.includes(list)),
  );
}

function pointersIn(operations: readonly unknown[]): string[][] {
  return operations
    .flatMap((operation) => [valueAt(operation, ['path']), valueAt(operation, ['from'])])
    .filter((pointer) => typeof pointer === 'string')
    .map((pointer) => (pointer ? parsePointer(pointer) : []));
}

/** Unless the patch is shown to be harmless, any index counts as that of the credential. */
function reachedBy(operations: readonly unknown[], before: KubeObject): string | undefined {
  const pointers = pointersIn(operations);
  const overlaps = (path: FieldPath, keys: readonly string[]) =>
    path.slice(0, keys.length).every((step, at) => typeof step === 'number' || step === keys[at]);
  const reached = maskedPaths(before).find((path) =>
    withItsNames(path, before).some((each) => pointers.some((keys) => overlaps(each, keys))),
  );
  return reached && !isHarmless(operations, before) ? fieldAt(before, reached) : undefined;
}

/** The name of an argument is in the items around it, so only the result shows that it is kept. */
function isHarmless(operations: readonly unknown[], before: KubeObject): boolean {
  const guarded = maskedPaths(before).flatMap((path) => withItsNames(path, before));
  if (!staysClearOf(guarded, before, operations)) return false;
  const [real, expected] = [before, seenOf(before)].map((live) =>
    seenOf(patched(live, operations)),
  );
  return isDeepStrictEqual(real, expected);
}

/** A masked field, and those by which it is known: the name beside it, and the kind around it. */
function withItsNames(path: FieldPath, object: KubeObject): FieldPath[] {
  const last = path.findLastIndex((step) => typeof step === 'string');
  const isKnownByNeighbour = /^(value|plain|secretKey$|key$)/.test(String(path[last]));
  const around = path
    .map((_step, length) => path.slice(0, length))
    .filter((outer) => outer.length > 0 && valueAt(object, [...outer, 'kind']) === 'Secret');
  return [path, ...(isKnownByNeighbour ? [path.slice(0, last)] : []), ...around];
}

/** The result must look the same whether the change is made to the object or to its masked form. */
function uncoveredBy(change: Authored, before: KubeObject): string | undefined {
  const [real, expected] = [before, seenOf(before)].map((live) =>
    seenOf(mergedInto(live, change.type === 'apply' ? keepIgnored(change, live) : change.patch)),
  );
  const uncovered = leavesAt(real).find(
    ({ value, path }) => !isDeepStrictEqual(value, valueAt(expected, path)),
  );
  return uncovered && fieldAt(real, uncovered.path);
}

/** As a merge patch does it. Where the server merges a list, it keeps each value under its name. */
function mergedInto(live: unknown, patch: unknown): unknown {
  if (!isRecord(patch)) return patch;
  const changed = Object.entries(patch).map(
    ([key, value]) => [key, mergedInto(valueAt(live, [key]), value)] as const,
  );
  const all = { ...(isRecord(live) && live), ...Object.fromEntries(changed) };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== null));
}
