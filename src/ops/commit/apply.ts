import { isDeepStrictEqual } from 'node:util';
import { PatchStrategy } from '@kubernetes/client-node/dist/patch.js';
import { getObject, objectPath } from '../cluster';
import { overlay, resolveField, shapeOf } from '../fields';
import {
  fieldConflictsIn,
  hasHttpStatus,
  listSome,
  OpsError,
  valueAt,
  withValueAt,
  type KubeObject,
  type ManagedFieldsEntry,
} from '../model';
import {
  conflictsOf,
  describeConflict,
  handoverFor,
  isOwnEdit,
  keepIgnored,
  patchBetween,
  pruned,
  sentObject,
  type ApplyChange,
  type ConflictCause,
  type FieldConflict,
  type Handover,
} from '../plan';
import { settingOwners } from './owners';
import { explainRefusal } from './refusals';
import {
  resultOf,
  write,
  writesStatus,
  type Execution,
  type Result,
  type WriteResponse,
} from './write';

const MOST_REREADS = 10;
const MOST_CONFLICTS_LISTED = 50;
const CONFLICT_HINT =
  'Take them over with "forceConflicts", or leave them to their owners with "ignoreFields".';

/** An apply, over the version of the object that was last read. */
interface Applying {
  readonly change: ApplyChange;
  readonly execution: Execution;
  readonly path: string;
  readonly live: KubeObject | null;
}

export async function executeApply(change: ApplyChange, execution: Execution): Promise<Result> {
  const { cluster, signal } = execution;
  const path = await objectPath(cluster, change.ref, signal);
  const withStatus = await writesStatus(change, execution);
  let live = change.before;
  for (let rereads = 0; ; rereads++) {
    try {
      const applying = { change, execution, path, live };
      const written = await (change.force ? apply(applying, true) : applyIfUncontested(applying));
      return resultOf(live, written, withStatus);
    } catch (error) {
      if (!isStale(error) || rereads === MOST_REREADS)
        throw explainRefusal(error, change, change.object);
      live = await getObject(cluster, change.ref, signal);
    }
  }
}

function isStale(error: unknown): boolean {
  return hasHttpStatus(error, 409) && fieldConflictsIn(error).length === 0;
}

/** Applies unless that would change a value that someone else owns, and that no review has taken over. */
async function applyIfUncontested(applying: Applying): Promise<WriteResponse> {
  const { change, live } = applying;
  const handover = live && handoverFor(change, live);
  let reported: ConflictCause[] = [];
  try {
    // Before a handover this only asks for conflicts: what is yet to go may make it invalid.
    const written = await send(handover ? asDryRun(applying) : applying, false);
    if (!handover) return written;
  } catch (error) {
    reported = fieldConflictsIn(error);
    if (reported.length === 0 && !(handover && hasHttpStatus(error, 400, 403, 422))) throw error;
  }
  const isForeign = (conflict: FieldConflict) =>
    !isOwnEdit(conflict, change.fieldManager) &&
    !change.taken?.some((reviewed) => isDeepStrictEqual(reviewed, conflict)) &&
    !(conflict.byUpdate && handover?.adopted.includes(conflict.owner));
  const foreign = [...reported, ...(handover?.conflicts ?? [])].filter((cause) =>
    conflictsOf({ causes: [cause] }).some(isForeign),
  );
  if (foreign.length === 0) return apply(applying, reported.length > 0);

  const { object, contested } = await withoutFalseConflicts(applying, foreign);
  if (contested.length > 0) throw conflictError(contested, CONFLICT_HINT);
  return apply({ ...applying, change: { ...change, object } }, true);
}

/**
 * The server compares values as they are written, so `1000m` conflicts with `1`, and a list with
 * itself once defaults are filled in. Such a field is sent as it is live, and then has both owners.
 */
async function withoutFalseConflicts(applying: Applying, causes: readonly ConflictCause[]) {
  const forced = await apply(asDryRun(applying), true).catch((error: unknown) => {
    if (hasHttpStatus(error, 400, 403, 422)) return undefined;
    throw error;
  });
  let { object } = applying.change;
  const contested = causes.filter(({ field = '' }) => {
    const [written, live, result] = [object, applying.live, forced?.object].map((version) => {
      const { path, exact } = resolveField(version, field);
      return exact ? { path, value: valueAt(version, path) } : undefined;
    });
    if (!written || !live || !result || !isDeepStrictEqual(live.value, result.value)) return true;
    const agreed = written.value === null ? undefined : live.value;
    object = withValueAt(object, written.path, agreed) as KubeObject;
    return false;
  });
  return { object, contested };
}

export function conflictError(causes: ConflictCause[], hint: string): OpsError {
  const conflicts = conflictsOf({ causes }).map(describeConflict);
  return new OpsError('Conflict', `Conflict: ${listSome(conflicts, MOST_CONFLICTS_LISTED)}.`, {
    status: { code: 409, reason: 'Conflict', details: { causes } },
    hint,
  });
}

async function apply(applying: Applying, force: boolean): Promise<WriteResponse> {
  const { change, execution, live } = applying;
  const handover = live && handoverFor(change, live);
  if (!handover) return send(applying, force);
  if (execution.dryRun) return previewHandover(applying, live, handover);

  const owned = await setOwners(applying, live, [handover.own, ...handover.others]);
  try {
    return await send({ ...applying, live: owned }, force);
  } catch (error) {
    // A refused apply must not leave the owners changed. The refusal is what matters, though.
    await setOwners(applying, owned, live.metadata.managedFields ?? [{}]).catch(() => undefined);
    throw error;
  }
}

function send({ change, execution, path, live }: Applying, force: boolean): Promise<WriteResponse> {
  // What was decided from one version, to force or to copy a value, must not be done to another.
  const pinned = force !== change.force || (live && keepIgnored(change, live) !== change.object);
  const resourceVersion = pinned ? (live?.metadata.resourceVersion ?? '1') : undefined;
  const object = sentObject(change, live);
  return write(execution, {
    method: 'PATCH',
    path,
    query: { fieldManager: change.fieldManager, force },
    headers: { 'content-type': PatchStrategy.ServerSideApply },
    body: { ...object, metadata: { ...object.metadata, resourceVersion } },
  });
}

/**
 * A dry run cannot change owners first, so what the handover removes is worked out here. A second
 * dry run then lets the server put back the defaults among it.
 */
async function previewHandover(
  applying: Applying,
  live: KubeObject,
  handover: Handover,
): Promise<WriteResponse> {
  const sent = sentObject(applying.change, live);
  const applied = await send(applying, true).catch((error: unknown) => {
    // What is yet to go can be what the server objects to, such as `rollingUpdate` beside `Recreate`.
    if (hasHttpStatus(error, 422)) return undefined;
    throw error;
  });
  const merged = applied?.object ?? overlay(live, sent, shapeOf(live));
  const previewed = await patch(applying, patchBetween(live, pruned(merged, sent, handover)));
  return { ...previewed, warnings: (applied ?? previewed).warnings };
}

function asDryRun(applying: Applying): Applying {
  return { ...applying, execution: { ...applying.execution, dryRun: true } };
}

async function setOwners(
  applying: Applying,
  live: KubeObject,
  entries: readonly ManagedFieldsEntry[],
) {
  const { object } = await patch(applying, settingOwners(() => entries)(live));
  return object;
}

function patch({ change, execution, path }: Applying, operations: unknown) {
  return write(execution, {
    method: 'PATCH',
    path,
    query: { fieldManager: change.fieldManager },
    headers: { 'content-type': PatchStrategy.JsonPatch },
    body: operations,
  });
}
