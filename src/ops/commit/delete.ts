import { confirmAbsent, getObject, objectPath } from '../cluster';
import { hasHttpStatus, OpsError, type KubeObject, type Notice } from '../model';
import { reasonToSpare, stayingNotice, type DeleteChange } from '../plan';
import { write, type Execution, type Result } from './write';

const MOST_REREADS = 10;
const OWN_FINALIZER = /^(orphan|foregroundDeletion)$|(^|\.)(kubernetes|k8s)\.io(\/|$)/;
const ABSENT: Result = { action: 'absent', object: null, warnings: [] };
const REPLACED = 'Another object has taken its name since, and that one was not deleted.';

export async function executeDelete(change: DeleteChange, execution: Execution): Promise<Result> {
  const { ref, before, lastCheck } = change;
  const { cluster, signal } = execution;
  let live = before;
  for (let rereads = 0; live; rereads++) {
    const reason = lastCheck && (await reasonToSpare(live, lastCheck, execution));
    if (reason) {
      const notices = [stayingNotice(ref, reason)];
      return { action: 'skipped', object: live, before: live, warnings: [], notices };
    }
    try {
      return await deleteVersion(change, live, execution);
    } catch (error) {
      if (!hasHttpStatus(error, 409)) {
        await confirmAbsent(cluster.discovery, ref, error, signal);
        return ABSENT;
      }
      if (error.status?.message?.includes('UID')) throw error.with({}, REPLACED);
      if (!lastCheck || rereads === MOST_REREADS) throw error;
    }
    live = await getObject(cluster, ref, signal);
    if (live && live.metadata.uid !== before?.metadata.uid)
      throw new OpsError('Conflict', REPLACED);
  }
  return ABSENT;
}

async function deleteVersion(
  { ref, propagationPolicy, gracePeriodSeconds, lastCheck }: DeleteChange,
  live: KubeObject,
  execution: Execution,
): Promise<Result> {
  const { uid, resourceVersion } = live.metadata;
  const { object, warnings } = await write(execution, {
    method: 'DELETE',
    path: await objectPath(execution.cluster, ref, execution.signal),
    body: {
      propagationPolicy,
      gracePeriodSeconds,
      preconditions: lastCheck ? { uid, resourceVersion } : { uid },
      // The server ignores the query's options when a DELETE has a body.
      dryRun: execution.dryRun ? ['All'] : undefined,
    },
  });
  return { action: 'deleted', object: live, before: live, warnings, notices: heldBy(object, live) };
}

/** Kubernetes' own finalizers come and go with most deletions, so they are news only when they linger. */
function heldBy(answer: KubeObject, before: KubeObject): Notice[] {
  const finalizers = answer.kind === 'Status' ? [] : (answer.metadata.finalizers ?? []);
  const routine =
    !before.metadata.deletionTimestamp && finalizers.every((name) => OWN_FINALIZER.test(name));
  if (routine || finalizers.length === 0) return [];
  const message = `${before.kind} ${before.metadata.name} stays until its finalizers are done: ${finalizers.join(', ')}.`;
  return [{ code: 'HeldByFinalizers', message }];
}
