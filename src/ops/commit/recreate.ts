import { PatchStrategy } from '@kubernetes/client-node/dist/patch.js';
import { getObject, objectPath } from '../cluster';
import { fieldsIn, isApplyBy, isWithin, shapeOf, stepsAlong, toFieldSet } from '../fields';
import {
  backoffMs,
  delay,
  hasHttpStatus,
  messageOf,
  OpsError,
  parseJson,
  stringifyJson,
  toOpsError,
  valueAt,
  withValueAt,
  type FieldPath,
  type KubeObject,
} from '../model';
import { keepsDependents, stillAllocated, successorOf, type Recreation } from '../plan';
import { executeCreate } from './basic';
import { executeDelete } from './delete';
import { patcherAs, settingOwners } from './owners';
import { executeRestore } from './restore';
import { isSameContent } from './review/latest';
import { resultOf, write, type Execution, type Result } from './write';

/** Deletes the object once the server has agreed to its successor, waits until it is gone, and creates that. */
export async function executeRecreate(change: Recreation, execution: Execution): Promise<Result> {
  const { ref, before } = change;
  const { object, inherited } = successorOf(change);
  const warnings = await checkCreation(change, object, execution);
  if (!execution.dryRun) await refuseIfChanged(change, execution);
  const propagationPolicy = keepsDependents(ref) ? 'Orphan' : 'Background';
  await executeDelete({ type: 'delete', ref, before, propagationPolicy }, execution);
  const recreated = { action: 'configured', recreated: true, before } as const;
  if (execution.dryRun)
    return { ...recreated, warnings, object: await previewCreation(change, object, execution) };

  try {
    await awaitGone(change, execution);
    const created = await (change.type === 'restore'
      ? executeRestore({ ...change, before: null, object }, execution)
      : applyAnew(change, object, inherited, execution));
    return { ...created, ...recreated };
  } catch (thrown) {
    const error = toOpsError(thrown);
    throw error.with(
      {
        isHalfDone: true,
        hint: 'Once it is gone, apply it again, or undo to get the old one back.',
      },
      `Its deletion was accepted, but it has not been created again: ${error.message}`,
    );
  }
}

/** The server validates and admits a new object before it finds that the name is taken. */
async function checkCreation(change: Recreation, object: KubeObject, execution: Execution) {
  try {
    return (await tryCreation(change, object, execution)).warnings;
  } catch (error) {
    if (!hasHttpStatus(error, 400, 403, 409, 422)) throw error;
    if (error.status?.reason === 'AlreadyExists') return [];
    throw error.with({}, `It was not deleted, as the new one would be refused: ${error.message}`);
  }
}

function tryCreation({ ref, before }: Recreation, object: KubeObject, execution: Execution) {
  const sent = stillAllocated(object, before).reduce(
    (rest, path) => withValueAt(rest, path, undefined) as KubeObject,
    object,
  );
  const creation = { type: 'create', ref, before: null, object: sent } as const;
  return executeCreate(creation, { ...execution, dryRun: true });
}

/** Only under a free name does the server answer with the object and its defaults. */
async function previewCreation(change: Recreation, object: KubeObject, execution: Execution) {
  const { name } = object.metadata;
  const freeName = `preview-${change.before.metadata.uid?.slice(-12) ?? ''}`;
  const renamed = { ...object, metadata: { ...object.metadata, name: freeName } };
  const tried = await tryCreation(change, renamed, execution).catch((error: unknown) => {
    // Some kinds and policies have rules for names.
    if (!hasHttpStatus(error, 400, 403, 409, 422)) throw error;
  });
  if (!tried?.object) return object;
  const defaulted = parseJson(stringifyJson(tried.object).replaceAll(freeName, name));
  return stillAllocated(object, change.before).reduce(
    (whole, path) =>
      withValueAt(whole, path, valueAt(object, path) ?? valueAt(change.before, path)),
    defaulted,
  ) as KubeObject;
}

/** The journal could not bring back what someone has written since the plan was made. */
async function refuseIfChanged({ ref, before }: Recreation, { cluster, signal }: Execution) {
  const live = await getObject(cluster, ref, signal);
  if (!live || isSameContent(before, live)) return;
  throw new OpsError('Conflict', 'Someone changed it meanwhile, so it was not deleted.', {
    hint: 'Run the command again.',
  });
}

async function awaitGone({ ref, before }: Recreation, { cluster, signal, report }: Execution) {
  let finalizers: readonly string[] = [];
  report('waiting until it is deleted');
  try {
    for (let attempt = 0; ; attempt++) {
      const live = await getObject(cluster, ref, signal);
      if (!live) return;
      if (live.metadata.uid !== before.metadata.uid)
        throw new OpsError('Conflict', 'Someone else has created another of this name.');
      finalizers = live.metadata.finalizers ?? [];
      if (finalizers.length > 0) report(`waiting for its finalizers: ${finalizers.join(', ')}`);
      await delay(backoffMs(attempt, 25, 1000), signal);
    }
  } catch (thrown) {
    if (!signal.aborted || finalizers.length === 0) throw thrown;
    const error = toOpsError(thrown);
    throw error.with({}, `${error.message} It waits for its finalizers: ${finalizers.join(', ')}.`);
  }
}

async function applyAnew(
  { ref, fieldManager }: Recreation & { readonly type: 'apply' },
  object: KubeObject,
  inherited: readonly FieldPath[],
  execution: Execution,
): Promise<Result> {
  const written = await write(execution, {
    method: 'PATCH',
    path: await objectPath(execution.cluster, ref, execution.signal),
    query: { fieldManager },
    headers: { 'content-type': PatchStrategy.ServerSideApply },
    // No object has this version, so one that someone has just created is not written over.
    body: { ...object, metadata: { ...object.metadata, resourceVersion: '1' } },
  });
  const created = resultOf(null, written);
  if (inherited.length === 0) return created;
  try {
    const patch = patcherAs(fieldManager, ref, execution);
    const disowning = settingOwners((live) => ownersWithout(live, fieldManager, inherited));
    return { ...created, object: (await patch(written.object, disowning)).object };
  } catch (error) {
    const fields = inherited.map((path) => path.join('.')).join(', ');
    const message = `The next apply may reset ${fields}, which ${fieldManager} could not give up: ${messageOf(error)}`;
    return { ...created, notices: [{ code: 'OwnersNotRestored', message }] };
  }
}

/** The next apply would remove a field that its manager owns and the source does not have. */
function ownersWithout(live: KubeObject, fieldManager: string, paths: readonly FieldPath[]) {
  const given = paths.map((path) => stepsAlong(live, path, shapeOf(live)));
  return (live.metadata.managedFields ?? []).map((entry) => {
    if (!isApplyBy(fieldManager, entry)) return entry;
    const kept = fieldsIn(entry.fieldsV1 ?? {}).filter(
      (steps) => !given.some((each) => isWithin(steps, each)),
    );
    return { ...entry, fieldsV1: toFieldSet(kept) };
  });
}
