import { namedAs, type Named } from '../../cluster';
import { conditionsOf, sentence } from '../../health';
import {
  count,
  exceeds,
  groupBy,
  isNearlyFull,
  listSome,
  matchesSelector,
  parseQuantity,
  type PodDisruptionBudget,
  type ResourceQuota,
} from '../../model';
import type { PodSummary } from '../pods';
import type { Risk } from './risk';

export interface QuotaShare {
  readonly resource: string;
  /** `900m of 1` */
  readonly text: string;
  readonly share: number;
}

/** By the server's own sums, fullest first. A limit of zero forbids a thing on purpose, and is left out. */
export function quotaShares({ status }: ResourceQuota): QuotaShare[] {
  return Object.entries(status?.hard ?? {})
    .filter(([, hard]) => parseQuantity(hard) > 0)
    .map(([resource, hard]) => {
      const used = status?.used?.[resource] ?? '0';
      const share = parseQuantity(used) / parseQuantity(hard);
      return { resource, text: `${used} of ${hard}`, share };
    })
    .sort((a, b) => b.share - a.share);
}

export function quotaRisk(quota: ResourceQuota): Risk<Named> | undefined {
  const full = quotaShares(quota).filter(({ share }) => isNearlyFull(share));
  if (!full[0]) return undefined;
  const amounts = listSome(full.map(({ resource, text }) => `${resource} is at ${text}`));
  const state = exceeds(1, full[0].share) ? 'nearly used up' : 'used up';
  return { ref: namedAs(quota), cause: 'quota', reason: `The quota is ${state}: ${amounts}.` };
}

export function disruptionBudgetRisk(pdb: PodDisruptionBudget): Risk<Named> | undefined {
  const why = pdb.status?.disruptionsAllowed === 0 && whyNoEviction(pdb);
  if (!why) return undefined;
  return { ref: namedAs(pdb), cause: 'disruptionBudget', reason: `It allows no eviction. ${why}` };
}

/** The server evicts no running pod that two budgets select, whatever each of them allows. */
export function overlapRisks(
  budgets: readonly PodDisruptionBudget[],
  pods: readonly PodSummary[],
): Map<PodDisruptionBudget, Risk<Named>> {
  const byNamespace = groupBy(budgets, ({ metadata }) => metadata.namespace);
  const risks = new Map<PodDisruptionBudget, Risk<Named>>();
  const seen = new Set<string>();
  for (const { metadata, labels, isRunning } of pods) {
    const near = byNamespace.get(metadata.namespace) ?? [];
    if (!isRunning || near.length < 2) continue;
    // A workload's pods have the same labels, so one of them stands for all.
    const key = JSON.stringify([metadata.namespace, labels]);
    if (seen.has(key)) continue;
    seen.add(key);
    const own = near.filter(({ spec }) => spec?.selector && matchesSelector(spec.selector, labels));
    for (const pdb of own) {
      const other = own.find((each) => each !== pdb);
      if (!other || risks.has(pdb)) continue;
      const reason = `Pod ${metadata.name} cannot be evicted, because PodDisruptionBudget ${other.metadata.name} also selects it.`;
      risks.set(pdb, { ref: namedAs(pdb), cause: 'disruptionBudget', reason });
    }
  }
  return risks;
}

/** Undefined if it has no pods. One that cannot tell how many there should be expects none, and holds them all. */
function whyNoEviction(pdb: PodDisruptionBudget): string | undefined {
  const { expectedPods = 0, currentHealthy = 0, desiredHealthy = 0 } = pdb.status ?? {};
  const failure = conditionsOf(pdb).find(({ reason }) => reason === 'SyncFailed');
  if (failure)
    return sentence(`Its pods cannot be counted: ${failure.message ?? 'no reason is given'}`);
  if (expectedPods > 0)
    return `It needs ${count(desiredHealthy, 'healthy pod')} and has ${currentHealthy}.`;
  return currentHealthy > 0
    ? 'No workload says how many pods there should be, so only a number in minAvailable works.'
    : undefined;
}
