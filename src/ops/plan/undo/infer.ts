import { differences, isStatus, ownersOf, type Difference } from '../../fields';
import { isSecret, type Action, type KubeObject, type ManagedFieldsEntry } from '../../model';
import { madeBy, type PastChange } from './past';
import { revert } from './revert';

/** How far the server's clock may be ahead of this machine's. */
const CLOCK_SKEW_MS = 300_000;

type Author = 'us' | 'others' | 'both' | 'nobody';

/**
 * Works out whether a change with an unknown outcome was made, from how its object was `seen` later
 * (masked, as in the journal). No write of the commit is later than `until`. In any doubt, the
 * outcome stays unknown.
 */
export function inferOutcome(past: PastChange, seen: KubeObject | null, until: number): PastChange {
  const { type, before } = past;
  const as = (action: Action) => ({ ...past, action });
  if (before === undefined) return past;
  const isSame = seen !== null && seen.metadata.uid === before?.metadata.uid;
  if (type === 'delete' || type === 'evict') {
    if (!before) return as('absent');
    const stays = isSame && seen.metadata.deletionTimestamp === before.metadata.deletionTimestamp;
    return stays ? as('skipped') : { ...as('deleted'), after: null };
  }
  if (type === 'recreate') return inferRecreation(past, seen, until);
  // Whatever the change may have done has gone with its object.
  if (!seen || (before && !isSame)) return as('skipped');
  if (seen.metadata.resourceVersion === before?.metadata.resourceVersion) return as('skipped');

  const writes = writesSince(before, seen).filter(({ manager = '' }) => madeBy(past)(manager));
  const times = [...writes.map(({ time }) => time), seen.metadata.creationTimestamp];
  if (times.some((time = '') => Date.parse(time) > until + CLOCK_SKEW_MS)) return past;
  return before
    ? inferUpdate(past, before, seen, writes.length > 0)
    : inferCreation(past, seen, writes.length > 0);
}

/** It is a deletion and then a creation, and may have ended before or after either. */
function inferRecreation(past: PastChange, seen: KubeObject | null, until: number): PastChange {
  const deletion = { ...inferOutcome({ ...past, type: 'delete' }, seen, until), type: past.type };
  if (!seen || seen.metadata.uid === past.before?.metadata.uid) return deletion;
  const { action, after } = inferOutcome({ ...past, type: 'create', before: null }, seen, until);
  return action === 'created' ? { ...past, action: 'configured', after } : deletion;
}

/** What others have set is left out of `after`, so that an undo finds it changed since. */
function inferCreation(past: PastChange, seen: KubeObject, isSigned: boolean): PastChange {
  const { apiVersion, kind, metadata } = seen;
  const empty = { apiVersion, kind, metadata: { name: metadata.name } };
  const foreign = differences(empty, seen).filter((edit) =>
    ['others', 'both'].includes(authorOf(past, seen, edit)),
  );
  if (foreign.length > 0 && !isSigned) return past;
  return { ...past, action: 'created', after: revert(foreign, empty, seen) };
}

function inferUpdate(
  past: PastChange,
  before: KubeObject,
  seen: KubeObject,
  isSigned: boolean,
): PastChange {
  // Masks hide what changed in a Secret, and an undo gives its fields to their former owners.
  if (isSecret(past.ref) || past.type === 'restore') return past;
  const edits = differences(before, seen).filter((edit) => !isStatus(edit));
  const authors = edits.map((edit): Author => {
    // An apply removes only what its manager had set.
    const isOthersRemoval =
      past.type === 'apply' &&
      edit.to === undefined &&
      ownersOf(before, edit.steps).some((owner) => !madeBy(past)(owner));
    return isOthersRemoval ? 'others' : authorOf(past, seen, edit);
  });
  if (authors.every((author) => author === 'others')) return { ...past, action: 'skipped' };
  if (authors.includes('both') || !(isSigned || authors.includes('us'))) return past;
  const foreign = edits.filter((_, index) => authors[index] === 'others');
  return { ...past, action: 'configured', after: revert(foreign, before, seen) };
}

/** Nobody owns a default, or a field that was removed. */
function authorOf(past: PastChange, seen: KubeObject, { steps, to }: Difference): Author {
  const owners = to === undefined ? [] : ownersOf(seen, steps);
  if (owners.length === 0) return 'nobody';
  if (owners.every(madeBy(past))) return 'us';
  return owners.some(madeBy(past)) ? 'both' : 'others';
}

/** The server stamps a manager's entry whenever that manager changes the object. */
function writesSince(before: KubeObject | null, seen: KubeObject): ManagedFieldsEntry[] {
  const stamp = ({ manager, operation, subresource, time }: ManagedFieldsEntry) =>
    JSON.stringify([manager, operation, subresource, time]);
  const known = new Set(before?.metadata.managedFields?.map(stamp));
  return (seen.metadata.managedFields ?? []).filter((entry) => !known.has(stamp(entry)));
}
