import {
  isRecord,
  matchesSelector,
  NETWORK_POLICY,
  PDB,
  podSpecOf,
  podSpecPath,
  sameKind,
  SERVICE,
  valueAt,
  type FieldPath,
  type LabelSelector,
  type Located,
  type TypeRef,
} from '../model';
import { namespaceOf } from './references';

/** Where each kind has its choice of pods that it does not own. */
const SELECTORS = [
  { from: SERVICE, path: ['spec', 'selector'] },
  { from: PDB, path: ['spec', 'selector'] },
  { from: NETWORK_POLICY, path: ['spec', 'podSelector'] },
];

export const KINDS_WITH_SELECTORS: readonly TypeRef[] = SELECTORS.map(({ from }) => from);

/** The selector of a Service, a disruption budget or a NetworkPolicy, unless it selects nothing. */
export function selectorOf(object: TypeRef): Located<LabelSelector> | undefined {
  const { path } = SELECTORS.find(({ from }) => sameKind(from, object)) ?? {};
  if (!path) return undefined;
  const written = valueAt(object, path);
  if (sameKind(object, NETWORK_POLICY)) return labelSelectorAt(written ?? {}, path);
  if (!sameKind(object, SERVICE)) return labelSelectorAt(written, path);
  const isIgnored = valueAt(object, ['spec', 'type']) === 'ExternalName';
  return isRecord(written) && Object.keys(written).length > 0 && !isIgnored
    ? labelSelectorAt({ matchLabels: written }, path)
    : undefined;
}

/** Undefined for what is no selector, as a manifest may hold anything. */
export function labelSelectorAt(
  written: unknown,
  path: FieldPath,
): Located<LabelSelector> | undefined {
  if (!isRecord(written)) return undefined;
  const matchLabels = written.matchLabels ?? {};
  const matchExpressions = written.matchExpressions ?? [];
  const isSound =
    isRecord(matchLabels) &&
    Array.isArray(matchExpressions) &&
    matchExpressions.every(
      (each) => isRecord(each) && (each.values === undefined || Array.isArray(each.values)),
    );
  return isSound ? { value: { matchLabels, matchExpressions } as LabelSelector, path } : undefined;
}

/** The labels of a pod, or those that a workload gives its pods. Undefined for other objects. */
export function podLabelsOf(object: TypeRef): Located<Record<string, string>> | undefined {
  if (!podSpecOf(object)) return undefined;
  const path = [...podSpecPath(object).slice(0, -1), 'metadata', 'labels'];
  const labels = valueAt(object, path);
  return { value: isRecord(labels) ? (labels as Record<string, string>) : {}, path };
}

const OF_JOBS = /^(?:batch\.kubernetes\.io\/)?(?:job-name|controller-uid|job-completion-index)$/;
/** The keys of the labels that each kind's controller adds to those of the template. */
const ADDED_LABELS = new Map([
  ['Deployment', /^pod-template-hash$/],
  ['Rollout', /^rollouts-pod-template-hash$/],
  ['DaemonSet', /^(?:controller-revision-hash|pod-template-generation)$/],
  ['StatefulSet', /^(?:controller-revision-hash|apps\.kubernetes\.io\/pod-index)$/],
  ['Job', OF_JOBS],
  ['CronJob', OF_JOBS],
]);
const POD_NAME = 'statefulset.kubernetes.io/pod-name';

/** Kustomize may put something around a name that it does not put into a selector. */
const isPodOf = (set: string, pod: unknown) => typeof pod === 'string' && pod.includes(`${set}-`);

/** Whether a selector can match some pod of a workload whose template has these labels. */
export function maySelectPodOf(
  selector: LabelSelector,
  { kind, name, labels }: { kind: string; name: string; labels?: Record<string, string> },
): boolean {
  const added = Object.entries(selector.matchLabels ?? {}).filter(([key, value]) =>
    key === POD_NAME
      ? kind === 'StatefulSet' && isPodOf(name, value)
      : ADDED_LABELS.get(kind)?.test(key),
  );
  return matchesSelector(selector, { ...labels, ...Object.fromEntries(added) });
}

/** The labels of a selector that a workload's template must have itself. */
export function templateLabelsIn({ matchLabels = {} }: LabelSelector): Record<string, string> {
  const isAdded = (key: string) =>
    key === POD_NAME || [...ADDED_LABELS.values()].some((keys) => keys.test(key));
  return Object.fromEntries(Object.entries(matchLabels).filter(([key]) => !isAdded(key)));
}

/** Whether an object selects a pod, or a workload's pods. `namespace` is for those that name none. */
export function selects(object: TypeRef, pods: TypeRef, namespace?: string): boolean {
  if ((namespaceOf(object) ?? namespace) !== (namespaceOf(pods) ?? namespace)) return false;
  const [selector, labels] = [selectorOf(object), podLabelsOf(pods)];
  return !!selector && !!labels && matchesSelector(selector.value, labels.value);
}
