import type { History, Revision } from '../../around';
import { listObjects, type Cluster } from '../../cluster';
import { healthOf } from '../../health';
import { controllerOf, isFinished, isServing, POD, podSelectorOf, type Pod } from '../../model';
import { ifReadable } from '../optional';

export type RevisionFailure = 'its pods are failing' | 'never rolled out' | 'was rolled back';

/** The revisions that nobody should be led back to, by number, as far as the cluster still shows. */
export async function readFailedRevisions(
  cluster: Cluster,
  history: History,
  signal: AbortSignal,
): Promise<Map<number, RevisionFailure>> {
  const { namespace } = history.ref;
  const selection = { type: POD, namespace, labelSelector: podSelectorOf(history.workload) };
  return failedRevisions(
    history,
    (await ifReadable(listObjects(cluster, selection, signal))) ?? [],
  );
}

function failedRevisions(history: History, pods: readonly Pod[]): Map<number, RevisionFailure> {
  const living = pods.filter((pod) => !isFinished(pod) && !pod.metadata.deletionTimestamp);
  const failures = new Map<number, RevisionFailure>();
  let hasServingOlderRevision = false;
  for (const each of history.revisions) {
    const own = living.filter((pod) => isOf(each, pod, history));
    if (own.some(isServing)) hasServingOlderRevision = true;
    else if (own.some((pod) => healthOf(pod).state === 'failed'))
      failures.set(each.revision, 'its pods are failing');
    else if (wasRolledBack(each, history)) failures.set(each.revision, 'was rolled back');
    else if (hasServingOlderRevision && !each.current)
      failures.set(each.revision, 'never rolled out');
  }
  return failures;
}

/** A StatefulSet labels its pods with the revision's name, and a DaemonSet with the end of it. */
function isOf({ name }: Revision, { metadata }: Pod, { ref }: History): boolean {
  const hash = metadata.labels?.['controller-revision-hash'] ?? '';
  return [controllerOf(metadata)?.name, hash, `${ref.name}-${hash}`].includes(name);
}

/** A revision that comes back takes the next number, and keeps its age. */
function wasRolledBack({ revision, created = '' }: Revision, { revisions }: History): boolean {
  return revisions.some((other) => {
    const formerly = other.annotations['deployment.kubernetes.io/revision-history']?.split(',');
    const restoredAs = formerly
      ? [...formerly.slice(1).map(Number), other.revision]
      : [other.revision].filter(() => (other.created ?? created) < created);
    return restoredAs.includes(revision + 1);
  });
}
