import { namedAs, type Named } from '../../cluster';
import {
  count,
  exceeds,
  isNearlyFull,
  listSome,
  parseQuantity,
  type PodDisruptionBudget,
  type ResourceQuota,
} from '../../model';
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
  const {
    disruptionsAllowed,
    expectedPods = 0,
    currentHealthy = 0,
    desiredHealthy = 0,
  } = pdb.status ?? {};
  if (disruptionsAllowed !== 0 || expectedPods === 0) return undefined;
  const needs = `It needs ${count(desiredHealthy, 'healthy pod')} and has ${currentHealthy}.`;
  const reason = `It allows no eviction. ${needs}`;
  return { ref: namedAs(pdb), cause: 'disruptionBudget', reason };
}
