import { matchResource, type Resource } from '../cluster';
import { groupKind } from '../model';

/** The kinds that are listed first, in this order. */
const EVERYDAY = [
  'Deployment.apps',
  'StatefulSet.apps',
  'DaemonSet.apps',
  'Pod',
  'Job.batch',
  'CronJob.batch',
  'Service',
  'Ingress.networking.k8s.io',
  'ConfigMap',
  'Secret',
  'PersistentVolumeClaim',
  'Node',
  'Namespace',
  'PersistentVolume',
  'StorageClass.storage.k8s.io',
  'CustomResourceDefinition.apiextensions.k8s.io',
];

/** Short names that k9s has, and the server has not. */
const K9S_NAMES = new Map([
  ['dp', 'deployments'],
  ['np', 'networkpolicies'],
  ['cr', 'clusterroles'],
  ['crb', 'clusterrolebindings'],
  ['rb', 'rolebindings'],
]);

/** The kind that `word` names, then those with a name that starts with it, and then the rest that have it. */
export function findKinds(resources: readonly Resource[], word: string): Resource[] {
  const text = word.trim().toLowerCase();
  const named =
    matchResource(resources, text) ?? matchResource(resources, K9S_NAMES.get(text) ?? text);
  const those = (test: (name: string) => boolean) =>
    resources.filter(({ kind, plural, group, shortNames }) =>
      [kind.toLowerCase(), `${plural}.${group}`, ...shortNames].some(test),
    );
  const starting = those((name) => name.startsWith(text));
  const containing = those((name) => name.includes(text));
  return [...new Set([...(named && text ? [named] : []), ...starting, ...containing])];
}

export function isEveryday(resource: Resource): boolean {
  return EVERYDAY.includes(groupKind(resource));
}

/** The everyday kinds, then the rest by name. */
export function sortKinds(resources: readonly Resource[]): Resource[] {
  const rank = (resource: Resource) =>
    isEveryday(resource) ? EVERYDAY.indexOf(groupKind(resource)) : EVERYDAY.length;
  return resources.toSorted((a, b) => rank(a) - rank(b) || a.kind.localeCompare(b.kind));
}

/** The plural with the capitals of the kind: `NetworkPolicies`. */
export function pluralTitle({ kind, plural }: Pick<Resource, 'kind' | 'plural'>): string {
  let shared = 0;
  while (shared < plural.length && kind[shared]?.toLowerCase() === plural[shared]) shared++;
  // The plural of PodMetrics is `pods`.
  return shared >= kind.length - 2 && shared > 0
    ? kind.slice(0, shared) + plural.slice(shared)
    : kind;
}
