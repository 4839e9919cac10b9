import {
  lookUpOnce,
  objectView,
  type Cluster,
  type Item,
  type Lookup,
  type Named,
} from '../cluster';
import { usageByObject } from '../metrics';
import {
  formatSelector,
  PDB,
  POD,
  qualifiedName,
  RESOURCE_QUOTA,
  type PodDisruptionBudget,
  type ResourceQuota,
  type Usage,
} from '../model';
import { refuseIfAbsent, type Unchecked } from '../problems';
import { dataSource, TLS_SECRETS, type DataSummary } from './data';
import {
  listIn,
  listMetrics,
  type KindSource,
  type ListedKind,
  type OverviewScope,
} from './listing';
import { PODS, type PodSummary } from './pods';
import { certificateRisk, INGRESSES, missingCertificateRisk } from './risks/certificates';
import { memoryRisks, restartRisks } from './risks/containers';
import { disruptionBudgetRisk, overlapRisks, quotaRisk } from './risks/policies';
import { soonestFirst, type Risk } from './risks/risk';
import { staleConfigRisks, type FindData } from './risks/stale-config';

/** The risks of a cluster or a namespace, with what was read to find them. */
export interface RiskSurvey {
  readonly risks: readonly Risk[];
  readonly unchecked: readonly Unchecked[];
  readonly pods: readonly PodSummary[];
  /** By the pod's `namespace/name`. */
  readonly usage: ReadonlyMap<string, Usage>;
  readonly quotas: readonly ResourceQuota[];
}

export function surveyOf(lookup: Lookup, scope: OverviewScope, now: number): RiskSurvey {
  const gaps = new Map<string, string>();
  const noting = <T>(kind: string, listing: ListedKind<T>) => {
    if (listing.gap) gaps.set(kind, listing.gap.reason);
    return listing;
  };
  const list = <T extends Item>(source: KindSource<T>) =>
    noting(source.type.kind, listIn(lookup, scope, source));
  const all = <T extends Item>(source: KindSource<T>) => [...list(source).items.values()];

  const podsByName = list(PODS).items;
  const pods = [...podsByName.values()];
  const samples = noting('PodMetrics', listMetrics(lookup, 'pods', scope)).items;
  const usage = usageByObject(POD, samples, podsByName);
  const quotas = all({ type: RESOURCE_QUOTA, view: objectView<ResourceQuota>() });
  const tls = list(TLS_SECRETS).items;
  const budgets = all({ type: PDB, view: objectView<PodDisruptionBudget>() });
  const overlaps = overlapRisks(budgets, pods);
  const findData = dataFinder(list);
  // Some controllers take a certificate from a Secret of another type.
  const isMissing = (secret: Named) => !tls.has(qualifiedName(secret)) && findData(secret) === null;

  const risks = [
    ...[...tls.values()].map((secret) => certificateRisk(secret, now)),
    ...all(INGRESSES).map((ingress) => missingCertificateRisk(ingress, isMissing)),
    ...memoryRisks(pods, usage),
    ...quotas.map(quotaRisk),
    ...restartRisks(pods, now),
    ...overlaps.values(),
    ...budgets
      .filter((pdb) => !overlaps.has(pdb) && !holdsOnlyFinishedPods(pdb, lookup))
      .map(disruptionBudgetRisk),
    ...staleConfigRisks(pods, findData),
  ]
    .filter((risk) => risk !== undefined)
    .map((risk) => ({ ...risk, ref: { cluster: lookup.cluster.alias, ...risk.ref } }))
    .sort(soonestFirst);
  const unchecked = [...gaps].map(([kind, reason]) => ({ kind, reason }));
  return { risks, unchecked, pods, usage, quotas };
}

/** A budget counts finished pods as unhealthy, but never stands in the way of their eviction. */
function holdsOnlyFinishedPods(
  { metadata, spec, status }: PodDisruptionBudget,
  lookup: Lookup,
): boolean {
  if (!status?.expectedPods || status.currentHealthy || !spec?.selector) return false;
  const { state, items } = lookup.feedAs(PODS.view, POD, {
    namespace: metadata.namespace,
    labelSelector: formatSelector(spec.selector),
    fieldSelector: PODS.fieldSelector,
  });
  return state === 'live' && items.size === 0;
}

/** It lists a kind only once something names an object of it. */
function dataFinder(list: (source: KindSource<DataSummary>) => ListedKind<DataSummary>): FindData {
  const listings = new Map<string, ListedKind<DataSummary>>();
  return (named) => {
    const listing = listings.get(named.kind) ?? list(dataSource(named));
    listings.set(named.kind, listing);
    return listing.covers(named.namespace)
      ? (listing.items.get(qualifiedName(named)) ?? null)
      : undefined;
  };
}

/** Checks once. */
export async function findRisks(
  cluster: Cluster,
  scope: OverviewScope,
  signal: AbortSignal,
): Promise<Pick<RiskSurvey, 'risks' | 'unchecked'>> {
  await cluster.discovery.refresh(signal);
  const { found } = await lookUpOnce(cluster, signal, (lookup) =>
    surveyOf(lookup, scope, Date.now()),
  );
  const { risks, unchecked } = found;
  if (risks.length === 0 && scope.namespace !== undefined)
    await refuseIfAbsent(cluster, scope.namespace, signal);
  return { risks, unchecked };
}
