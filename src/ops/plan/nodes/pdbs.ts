import {
  isFinished,
  isServing,
  matchesSelector,
  type Pod,
  type PodDisruptionBudget,
} from '../../model';

/** An empty selector covers the whole namespace, and an absent one covers nothing. */
export function pdbsCovering(
  { metadata }: Pod,
  pdbs: Iterable<PodDisruptionBudget>,
): PodDisruptionBudget[] {
  return [...pdbs].filter(
    ({ metadata: { namespace }, spec }) =>
      namespace === metadata.namespace &&
      spec?.selector !== undefined &&
      matchesSelector(spec.selector, metadata.labels),
  );
}

/** The PDBs that the server consults before it evicts this pod. */
export function pdbsGuarding(
  pod: Pod,
  pdbs: readonly PodDisruptionBudget[],
): PodDisruptionBudget[] {
  if (isFinished(pod) || pod.status?.phase === 'Pending' || pod.metadata.deletionTimestamp)
    return [];
  const covering = pdbsCovering(pod, pdbs);
  return covering.length === 1 && !isServing(pod) && covering.every(releasesUnready)
    ? []
    : covering;
}

function releasesUnready({ spec, status }: PodDisruptionBudget): boolean {
  const { currentHealthy = 0, desiredHealthy = 0 } = status ?? {};
  return (
    spec?.unhealthyPodEvictionPolicy === 'AlwaysAllow' ||
    (desiredHealthy > 0 && currentHealthy >= desiredHealthy)
  );
}
