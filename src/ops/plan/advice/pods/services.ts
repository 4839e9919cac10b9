// Whether a Service that has pods now is left with none.
import { isDeepStrictEqual } from 'node:util';
import {
  controllerOf,
  describeRef,
  formatSelector,
  matchesSelector,
  refOf,
  SERVICE,
  type KubeObject,
  type Notice,
  type Service,
} from '../../../model';
import { podLabelsOf, selectorOf, selects } from '../../../relations';
import { partitionOf, replacesPods } from '../../workloads';
import type { Planned } from './effects';
import { wantedPods, type PodChange } from './pod-change';

type Labels = Record<string, string>;

/** Those of one namespace, as they are now. `pods` has all with any of the `labelsAtRisk`. */
export interface Routing {
  readonly services: readonly Service[];
  readonly pods: readonly KubeObject[];
}

/** The labels, as `key=value`, of the pods that decide whether a Service keeps any. */
export function labelsAtRisk(
  namespace: string,
  podChanges: readonly PodChange[],
  planned: Planned,
): string[] {
  const reselected = planned.affecting(namespace, [SERVICE]).flatMap(({ before, after }) => {
    const [was, is] = [before, after].map(
      (each) => (each && selectorOf(each)?.value.matchLabels) ?? {},
    );
    return before && !isDeepStrictEqual(was, is)
      ? [was, is].flatMap((each) => Object.entries(each ?? {}))
      : [];
  });
  const labels = [...podChanges.flatMap(labelsLostBy), ...reselected];
  return [...new Set(labels.map(([key, value]) => `${key}=${value}`))];
}

/** Those that none of the workload's pods will have any more. */
function labelsLostBy({ before, after, stops }: PodChange): [string, string][] {
  if (!before || stops === 0) return [];
  const kept = after && wantedPods(after) > 0 ? labelsOf(after) : undefined;
  if (kept && after && (partitionOf(after) > 0 || !replacesPods(before, after))) return [];
  return Object.entries(labelsOf(before)).filter(([key, value]) => kept?.[key] !== value);
}

const labelsOf = (workload: KubeObject): Labels => podLabelsOf(workload)?.value ?? {};

export function serviceNotices(
  cluster: string,
  namespace: string,
  podChanges: readonly PodChange[],
  { services, pods }: Routing,
  planned: Planned,
): Notice[] {
  const atRisk = new Set(labelsAtRisk(namespace, podChanges, planned));
  const losing = podChanges.filter((podChange) => labelsLostBy(podChange).length > 0);
  const later = pods.map((pod) => labelsLater(pod, losing)).filter((each) => each !== undefined);
  const written = planned.effects.flatMap(({ after }) =>
    after && wantedPods(after) > 0 ? after : [],
  );
  return services.flatMap((live): Notice[] => {
    const ref = refOf(cluster, live);
    const service = planned.after(ref) === undefined ? live : planned.after(ref);
    const [was, is] = [selectorOf(live)?.value, service && selectorOf(service)?.value];
    if (!service || !was || !is) return [];
    const isLeftEmpty =
      Object.entries(is.matchLabels ?? {}).some(([key, value]) => atRisk.has(`${key}=${value}`)) &&
      pods.some(({ metadata }) => matchesSelector(was, metadata.labels)) &&
      !later.some((labels) => matchesSelector(is, labels)) &&
      !written.some((workload) => selects(service, workload, namespace));
    const message = `${describeRef(ref)} will have no pods: none will match ${formatSelector(is)}.`;
    return isLeftEmpty ? [{ code: 'ServiceLosesPods', ref, message }] : [];
  });
}

/** Those of a pod or of its replacement. Undefined if it goes for good. */
function labelsLater({ metadata }: KubeObject, losing: readonly PodChange[]): Labels | undefined {
  const { labels = {} } = metadata;
  const owner = controllerOf(metadata)?.name;
  const podChange = losing.find(
    // A Deployment's pods belong to a ReplicaSet that is named after it and their hash.
    ({ ref }) => owner === ref.name || owner === `${ref.name}-${labels['pod-template-hash'] ?? ''}`,
  );
  if (!podChange) return labels;
  if (!podChange.after || wantedPods(podChange.after) === 0) return undefined;
  const lost = new Map(labelsLostBy(podChange));
  const kept = Object.entries(labels).filter(([key]) => !lost.has(key));
  return { ...Object.fromEntries(kept), ...labelsOf(podChange.after) };
}
