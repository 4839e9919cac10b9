import { confirmAbsent, getObject, objectPath } from '../cluster';
import {
  delay,
  hasCode,
  hasHttpStatus,
  OpsError,
  PDB,
  qualifiedName,
  throwIfAborted,
  toOpsError,
  withDeadline,
  type Pod,
  type PodDisruptionBudget,
} from '../model';
import { pdbsCovering, podsOn, type EvictChange } from '../plan';
import { write, type Execution, type Result } from './write';

/** A try is made this often even if no PDB changes, as a change to the pod can free it too. */
const RETRY_SECONDS = 5;
const RECHECK_MS = 1000;

export async function executeEvict(change: EvictChange, execution: Execution): Promise<Result> {
  const { before, disableEviction } = change;
  const result = execution.dryRun
    ? await tryOnce(change, execution)
    : await keepTrying(change, execution);
  if (result instanceof OpsError)
    return { action: 'deleted', object: before, warnings: [result.message] };
  if (execution.dryRun || result.action === 'absent') return result;

  execution.report('terminating');
  try {
    await untilGone(change, execution);
  } catch (thrown) {
    const done = disableEviction ? 'deleted' : 'evicted';
    const error = toOpsError(thrown);
    throw error.with({}, `${error.message} It was ${done}, and is still terminating.`);
  }
  return result;
}

async function keepTrying(change: EvictChange, execution: Execution): Promise<Result> {
  let triedAt: string | undefined;
  for (;;) {
    const answer = await tryOnce(change, execution);
    if (!(answer instanceof OpsError)) return answer;
    const pdb = pdbNamedIn(answer);
    const obstacle = pdb ? `PodDisruptionBudget ${pdb}` : `the server (${answer.message})`;
    execution.report(`waiting for ${obstacle}`, obstacle);
    try {
      if (pdb) triedAt = (await untilRoom(change, execution, triedAt)) ?? triedAt;
      else await delay(RECHECK_MS, execution.signal);
    } catch (thrown) {
      const error = toOpsError(thrown);
      const { answerLost } = answer;
      throw error.with({ answerLost }, `${error.message} It was waiting for ${obstacle}.`);
    }
  }
}

/** Returns, and does not throw, a refusal that may pass. */
async function tryOnce(change: EvictChange, execution: Execution): Promise<Result | OpsError> {
  const absent: Result = { action: 'absent', object: null, warnings: [] };
  try {
    const { warnings } = await send(change, execution);
    return { action: 'deleted', object: change.before, warnings };
  } catch (error) {
    if (hasHttpStatus(error, 404)) {
      await confirmAbsent(execution.cluster.discovery, change.ref, error, execution.signal);
      return absent;
    }
    if (hasHttpStatus(error, 429)) return error;
    // The UID makes a repeat safe: it can only concern this pod, which uses its PDB once.
    if (hasCode(error, 'Unreachable') && !execution.dryRun) return error;
    // Either another pod has taken its name, or evictions raced for one PDB.
    if (hasHttpStatus(error, 409)) return (await isGone(change, execution)) ? absent : error;
    // A namespace that is being deleted refuses evictions, and removes its pods by itself.
    if (causeOf(error, 'NamespaceTerminating')) {
      return { action: 'deleted', object: change.before, warnings: [] };
    }
    throw error;
  }
}

async function send(change: EvictChange, execution: Execution) {
  const { ref, before, gracePeriodSeconds, disableEviction } = change;
  const { cluster, signal, dryRun } = execution;
  const deleteOptions = {
    gracePeriodSeconds,
    preconditions: { uid: before.metadata.uid },
    dryRun: dryRun ? ['All'] : undefined,
  };
  if (disableEviction) {
    const path = await objectPath(cluster, ref, signal);
    return write(execution, { method: 'DELETE', path, body: deleteOptions });
  }
  const metadata = { name: ref.name, namespace: ref.namespace };
  return write(execution, {
    method: 'POST',
    path: await objectPath(cluster, ref, signal, 'eviction'),
    body: { apiVersion: 'policy/v1', kind: 'Eviction', metadata, deleteOptions },
  });
}

function causeOf(error: unknown, reason: string) {
  return toOpsError(error).status?.details?.causes?.find((cause) => cause.reason === reason);
}

/** The server gives the name only in words: "The disruption budget web needs 2 healthy pods". */
function pdbNamedIn(refusal: OpsError): string | undefined {
  return /disruption budget (\S+)/.exec(causeOf(refusal, 'DisruptionBudget')?.message ?? '')?.[1];
}

/**
 * Waits until the pod's PDB has room, in a version other than the one already tried, and gives
 * that version. It gives nothing once it is time for another try anyway.
 */
async function untilRoom(
  { before: pod }: EvictChange,
  { cluster, signal }: Execution,
  triedAt: string | undefined,
): Promise<string | undefined> {
  const check = (items: ReadonlyMap<string, PodDisruptionBudget>) => {
    const pdbs = pdbsCovering(pod, items.values());
    const version = pdbs.map(({ metadata }) => metadata.resourceVersion).join();
    return version !== triedAt && pdbs.every(hasRoom) ? version : undefined;
  };
  const selection = { type: PDB, namespace: pod.metadata.namespace };
  const due = () => new OpsError('Timeout', 'It is time for another try.');
  return withDeadline(RETRY_SECONDS, due, signal, async (waiting) => {
    try {
      return await cluster.store.until(selection, check, waiting);
    } catch {
      // A user who may not read PDBs still gets the pause between tries.
      await delay(RETRY_SECONDS * 1000, waiting).catch(() => throwIfAborted(signal));
      return undefined;
    }
  });
}

function hasRoom({ metadata, status }: PodDisruptionBudget): boolean {
  const { disruptionsAllowed = 0, observedGeneration } = status ?? {};
  return disruptionsAllowed > 0 && observedGeneration === metadata.generation;
}

/** All evictions from a node share one watch. It may not have seen a new pod yet, so a read confirms. */
async function untilGone(change: EvictChange, execution: Execution): Promise<void> {
  const { metadata, spec } = change.before;
  const { cluster, signal } = execution;
  const lacksIt = (pods: ReadonlyMap<string, Pod>) =>
    pods.get(qualifiedName(metadata))?.metadata.uid !== metadata.uid || undefined;
  for (;;) {
    try {
      await cluster.store.until(podsOn(spec?.nodeName ?? ''), lacksIt, signal);
      if (await isGone(change, execution)) return;
    } catch (error) {
      if (!hasCode(error, 'Unreachable')) throw error;
    }
    await delay(RECHECK_MS, signal);
  }
}

async function isGone({ ref, before }: EvictChange, { cluster, signal }: Execution) {
  return (await getObject(cluster, ref, signal))?.metadata.uid !== before.metadata.uid;
}
