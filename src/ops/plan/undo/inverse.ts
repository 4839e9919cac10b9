import { isDeepStrictEqual } from 'node:util';
import {
  describeSteps,
  differences,
  isStatus,
  ownersOf,
  valueIn,
  type Difference,
} from '../../fields';
import {
  controllerOf,
  describeRef,
  isSecret,
  isSecretMask,
  listSome,
  OpsError,
  POD,
  sameKind,
  maskSecret,
  timeSlicer,
  valueAt,
  withValueAt,
  type KubeObject,
  type Ref,
} from '../../model';
import { bundledShape } from '../../schema';
import type { DeleteChange, RestoreChange } from '../change';
import { patchBetween } from '../json-patch';
import { EVICTIONS_ARE_FINAL } from '../nodes';
import { recreationNotice } from '../recreate';
import { lostSecretValues, madeBy, type PastChange } from './past';
import { describeLoss, isUserSet, recreatable } from './recreate';
import { overwritten, revert } from './revert';

/** How an object differs from what a change left behind. Secret values are masked. */
export interface UndoConflict {
  readonly ref: Ref;
  /** Completes "The object …". */
  readonly reason: string;
  readonly left: KubeObject | null;
  readonly live: KubeObject | null;
}

export interface Inverse {
  readonly change?: RestoreChange | DeleteChange;
  readonly conflict?: UndoConflict;
  /** What this does not bring back. */
  readonly warning?: string;
  /** Something of the change stays, and nobody else will put that right. */
  readonly isPartial?: boolean;
}

interface Present {
  readonly live: KubeObject | null;
  /** Whether `live` is the object of the change, or what an undo has created in its place. */
  readonly isSame: boolean;
  /** An undo may have created `live` in its place, and did not learn the outcome. */
  readonly mayBeSame: boolean;
  /** An undo has set out to create the former object again. */
  readonly wasUndoBegun?: boolean;
  /** The kind has a `status` subresource, so its status is its controller's. */
  readonly statusIsApart: boolean;
  /** The UIDs of all that the commit deleted. */
  readonly deleted: ReadonlySet<string | undefined>;
}

const REPLICAS = ['spec', 'replicas'];
const RECREATED = 'has been created again by someone else';

export async function invert(past: PastChange, present: Present): Promise<Inverse> {
  const { ref, type, action, before, after, subresource } = past;
  const final = (why: string) => ({
    warning: `The change to ${describeRef(ref)} cannot be undone: ${why}.`,
    isPartial: true,
  });
  if (type === 'evict') return { warning: EVICTIONS_ARE_FINAL };
  if (action === 'unknown') return final('it is not known whether it was made');
  if (subresource) return final(`it was made through the subresource ${subresource}`);
  if (action === 'deleted' && before) return recreate(past, before, present);
  if (action === 'created' && after) return remove(past, after, present);
  if (before === undefined || !after) return final('it was too large for the journal to keep');
  if (type === 'recreate' && before) return recreateFormer(past, before, after, present);
  if (!before || before.metadata.uid !== after.metadata.uid)
    return final('someone else had just created the object, and what it held then is not known');
  return restoreFields(past, before, after, present);
}

function recreate(
  past: PastChange,
  before: KubeObject,
  { live, isSame, mayBeSame, deleted }: Present,
): Inverse {
  const { ref } = past;
  const lost = lostSecretValues(past);
  if (lost) return { warning: lost, isPartial: true };
  const owner = sameKind(ref, POD) && controllerOf(before.metadata);
  if (owner)
    return {
      warning: `${describeRef(ref)} is not recreated: that is left to its ${owner.kind} ${owner.name}.`,
    };
  if (live?.metadata.deletionTimestamp) return conflict(past, live, 'is still being deleted');
  if (live && !isSame && !mayBeSame) return conflict(past, live, RECREATED);
  // An earlier, interrupted undo has already brought it back.
  if (live) return { change: { type: 'restore', ref, before: live, object: live } };

  const object = recreatable(before, deleted);
  if (isSecret(ref)) object.metadata.annotations &&= withoutMasked(object.metadata.annotations);
  return {
    warning: describeLoss(ref, before),
    change: {
      type: 'restore',
      ref,
      before: null,
      summary: 'create again',
      object,
      formerUid: before.metadata.uid,
      owners: { before, fieldManager: past.fieldManager },
    },
  };
}

/** The field that was immutable on the way there is so on the way back. */
function recreateFormer(
  past: PastChange,
  before: KubeObject,
  after: KubeObject,
  present: Present,
): Inverse {
  const { ref, fieldManager } = past;
  const { live, isSame, deleted, wasUndoBegun } = present;
  if (!live && !wasUndoBegun) return conflict(past, live, 'has been deleted');
  if (!live) return recreate(past, before, present);
  if (live.metadata.deletionTimestamp) return conflict(past, live, 'is still being deleted');
  if (!isSame) return conflict(past, live, RECREATED);
  const edits = userEditsSince(after, live);
  if (edits.length > 0) return conflict(past, live, describeEdits(edits, live));

  const former = recreatable(before, deleted);
  // A count that the change did not set stays as an autoscaler has it now.
  const isCountKept = valueAt(before, REPLICAS) === valueAt(after, REPLICAS);
  const object = isCountKept
    ? (withValueAt(former, REPLICAS, valueAt(live, REPLICAS)) as KubeObject)
    : former;
  return {
    change: {
      type: 'restore',
      ref,
      before: live,
      recreates: true,
      object,
      formerUid: before.metadata.uid,
      owners: { before, fieldManager },
      notices: [recreationNotice(ref, 'it cannot be changed back in place', live, object)],
    },
  };
}

function withoutMasked(annotations: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(annotations).filter(([, value]) => !isSecretMask(value)),
  );
}

function remove(past: PastChange, after: KubeObject, { live, isSame }: Present): Inverse {
  if (live && !isSame) return conflict(past, live, RECREATED);
  const edits = live ? userEditsSince(after, live) : [];
  if (live && edits.length > 0) return conflict(past, live, describeEdits(edits, live));
  return {
    change: { type: 'delete', ref: past.ref, before: live, propagationPolicy: 'Background' },
  };
}

/** What people have done to an object since it was created, which its deletion would destroy. */
function userEditsSince(created: KubeObject, live: KubeObject): Difference[] {
  return differences(created, live, bundledShape(created, live)).filter((edit) => {
    const { steps, from, to } = edit;
    if (isStatus(edit) || /^f:metadata f:(finalizers|ownerReferences)/.test(steps.join(' ')))
      return false;
    const owners = to === undefined ? [] : ownersOf(live, steps);
    // A Secret's values are not kept, but a new value has a new owner.
    if (isSecret(created) && isSecretMask(from) && to !== undefined)
      return owners.length > 0 && !ownersOf(created, steps).some((owner) => owners.includes(owner));
    // Nobody owns a field that was removed, or a count that was scaled to 0.
    return isUserSet(owners.length > 0 ? live : created, steps);
  });
}

async function restoreFields(
  past: PastChange,
  before: KubeObject,
  after: KubeObject,
  present: Present,
): Promise<Inverse> {
  const { ref } = past;
  const { live, isSame, statusIsApart } = present;
  // Each step walks the whole object, which may have thousands of fields.
  const pause = timeSlicer();
  const all = differences(before, after, bundledShape(before, after));
  await pause();
  const made = all.filter(
    (edit) => !(statusIsApart && isStatus(edit)) && isOwnEdit(past, after, edit),
  );
  const edits = isSecret(ref) ? made.flatMap((edit) => unmasked(past, edit, live)) : made;
  const remainder = edits.length < made.length && {
    warning: `The values of ${describeRef(ref)} stay as they are: the journal keeps no Secret values.`,
    isPartial: true,
  };
  if (edits.length === 0) return { ...remainder };
  if (!live) return conflict(past, live, 'has been deleted');
  if (!isSame) return conflict(past, live, RECREATED);
  const clashes = overwritten(edits, live);
  if (clashes.length > 0) return conflict(past, live, describeEdits(clashes, live));

  await pause();
  const object = revert(edits, before, live);
  return {
    ...remainder,
    change: {
      type: 'restore',
      ref,
      before: live,
      summary: isDeepStrictEqual(object, live)
        ? undefined
        : `restore ${listSome(
            edits.map(({ steps }) => describeSteps(steps)),
            3,
          )}`,
      object,
      reverts: { edits, to: before },
      owners: { before, after, fieldManager: past.fieldManager },
    },
  };
}

/** The JSON patch for one version of the object. It throws if the fields have changed since. */
export function restorePatch(latest: KubeObject, { before, reverts }: RestoreChange): unknown {
  if (!reverts) return [];
  const late = overwritten(reverts.edits, latest);
  const isReplaced = latest.metadata.uid !== before?.metadata.uid;
  if (isReplaced || late.length > 0)
    throw new OpsError('Conflict', `It ${isReplaced ? RECREATED : describeEdits(late, latest)}.`);
  return patchBetween(latest, revert(reverts.edits, reverts.to, latest));
}

/** An edit of a Secret, if it can be undone without knowing a value. Its `data` is never written. */
function unmasked(past: PastChange, edit: Difference, live: KubeObject | null): Difference[] {
  const { steps, from, to } = edit;
  if (steps[0] === 'f:data' || isSecretMask(from)) return [];
  const isStillOurs = live && isSecretMask(to) && ownersOf(live, steps).every(madeBy(past));
  return [isStillOurs ? { ...edit, to: valueIn(live, steps) } : edit];
}

/** Someone else may have written between the read and the write. What they set, they own. */
function isOwnEdit(past: PastChange, after: KubeObject, { steps, to }: Difference): boolean {
  const owners = to === undefined || past.type === 'restore' ? [] : ownersOf(after, steps);
  return owners.length === 0 || owners.some(madeBy(past));
}

function describeEdits(edits: readonly Difference[], live: KubeObject): string {
  const fields = edits.map(({ steps }) => {
    const [owner] = ownersOf(live, steps);
    return `${describeSteps(steps)}${owner ? ` (by ${owner})` : ''}`;
  });
  return `has changed since in ${listSome(fields)}`;
}

function conflict(
  { ref, action, after }: PastChange,
  live: KubeObject | null,
  reason: string,
): Inverse {
  const left = action === 'deleted' ? null : (after ?? null);
  return {
    conflict: {
      ref,
      reason,
      left: left && maskSecret(left),
      live: live && maskSecret(live),
    },
  };
}
