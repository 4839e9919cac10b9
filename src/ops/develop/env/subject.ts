// Which pod stands for a workload. A pod has what webhooks added, and a template is what comes next.
import { isDeepStrictEqual } from 'node:util';
import type { Lookup } from '../../cluster';
import {
  controllerOf,
  DAEMON_SET,
  DEPLOYMENT,
  isFinished,
  isKind,
  POD,
  podSelectorOf,
  podSpecPath,
  REPLICA_SET,
  sameKind,
  STATEFUL_SET,
  valueAt,
  type Container,
  type KubeObject,
  type Pod,
  type PodTemplateSpec,
} from '../../model';
import { deploymentNameOf, isOwnedBy } from '../../relations';

export interface PodSubject {
  /**
   * What a new container is made from. If that is a template, this has the workload's kind and
   * name, and its `status` is that of `pod`.
   */
  readonly declared: Pod;
  /** The one that is compared with. A workload may have none. */
  readonly pod?: Pod;
  /** `pod` was made from an earlier template. */
  readonly isOutdated: boolean;
}

/** `object` is a pod, a workload or a CronJob. */
export function podSubjectOf(object: KubeObject, lookup: Lookup): PodSubject {
  if (isKind(object, POD)) return { declared: object, pod: object, isOutdated: false };
  const template = valueAt(object, podSpecPath(object).slice(0, -1)) as PodTemplateSpec;
  const pods = podsOf(object, lookup);
  const isCurrent = currentTest(object, template, lookup);
  // A controller's record of its revisions can lag behind its template.
  const current = pods.find(
    (pod) => isCurrent(pod) && containersOf(template).every(({ name }) => containerIn(pod, name)),
  );
  if (current) return { declared: current, pod: current, isOutdated: false };
  const [pod] = pods;
  const { apiVersion, kind, metadata } = object;
  const { labels, annotations } = template.metadata ?? {};
  const declared = {
    apiVersion,
    kind,
    metadata: {
      name: metadata.name,
      namespace: metadata.namespace,
      labels: { ...pod?.metadata.labels, ...labels },
      annotations: { ...pod?.metadata.annotations, ...annotations },
    },
    spec: template.spec,
  };
  return { declared, pod, isOutdated: pod !== undefined };
}

export function containerIn(pod: Pod, name: string): Container | undefined {
  return containersOf(pod).find((container) => container.name === name);
}

function containersOf({ spec }: Pick<Pod, 'spec'>): Container[] {
  return [spec?.initContainers, spec?.containers, spec?.ephemeralContainers].flatMap(
    (containers): Container[] => containers ?? [],
  );
}

/** Running ones first, and of those the oldest, which is the likeliest to hold old values. */
function podsOf(workload: KubeObject, lookup: Lookup): Pod[] {
  const { namespace, name } = workload.metadata;
  const labelSelector = podSelectorOf(workload);
  if (!labelSelector) return [];
  const isOwn = (pod: Pod) =>
    sameKind(workload, DEPLOYMENT)
      ? deploymentNameOf(pod.metadata, controllerOf(pod.metadata)) === name
      : isOwnedBy(pod, workload);
  const order = ({ metadata, status }: Pod) =>
    `${status?.phase === 'Running' ? 0 : 1}${metadata.creationTimestamp ?? ''}${metadata.name}`;
  return [...lookup.watch({ type: POD, namespace, labelSelector }).items.values()]
    .filter((pod) => isOwn(pod) && !isFinished(pod) && !pod.metadata.deletionTimestamp)
    .sort((a, b) => (order(a) < order(b) ? -1 : 1));
}

/** Tells the pods that were made from the workload's present template. */
function currentTest(
  workload: KubeObject,
  template: PodTemplateSpec,
  lookup: Lookup,
): (pod: Pod) => boolean {
  const { namespace, annotations } = workload.metadata;
  const labelled = (key: string, value: unknown) => (pod: Pod) =>
    pod.metadata.labels?.[key] === value;
  if (isKind(workload, STATEFUL_SET))
    return labelled('controller-revision-hash', workload.status?.updateRevision);
  if (sameKind(workload, DAEMON_SET)) {
    const generation = annotations?.['deprecated.daemonset.template.generation'];
    return labelled('pod-template-generation', generation);
  }
  const labelSelector = podSelectorOf(workload);
  const sets =
    sameKind(workload, DEPLOYMENT) && lookup.watch({ type: REPLICA_SET, namespace, labelSelector });
  if (!sets || sets.state === 'failed') return (pod) => hasVariablesOf(template, pod);
  const current = [...sets.items.values()].filter(({ spec }) =>
    isDeepStrictEqual(spec?.template?.spec, template.spec),
  );
  return (pod) => current.some((set) => isOwnedBy(pod, set));
}

/** Where nothing records a pod's template, what it has besides is taken to be a webhook's. */
function hasVariablesOf(template: PodTemplateSpec, pod: Pod): boolean {
  const entriesOf = (container?: Container) => [
    ...(container?.env ?? []),
    ...(container?.envFrom ?? []),
  ];
  return containersOf(template).every((container) => {
    const held = entriesOf(containerIn(pod, container.name));
    return entriesOf(container).every((entry) =>
      held.some((each) => isDeepStrictEqual(each, entry)),
    );
  });
}
