import {
  isFinished,
  isServing,
  matchesSelector,
  type Pod,
  type PodDisruptionBudget,
} from '../../model';

/** An empty selector covers the whole namespace, and an absent one covers nothing. */
export function budgetsCovering(
  { metadata }: Pod,
  budgets: Iterable<PodDisruptionBudget>,
): PodDisruptionBudget[] {
  return [...budgets].filter(
    ({ metadata: { namespace }, spec }) =>
      namespace === metadata.namespace &&
      spec?.selector !== undefined &&
      matchesSelector(spec.selector, metadata.labels),
  );
}

/** The budgets that the server consults before it evicts this pod. */
export function budgetsGuarding(
  pod: Pod,
  budgets: readonly PodDisruptionBudget[],
): PodDisruptionBudget[] {
  if (isFinished(pod) || pod.status?.phase === 'Pending' || pod.metadata.deletionTimestamp)
    return [];
  const covering = budgetsCovering(pod, budgets);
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
