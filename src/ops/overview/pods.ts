import { isReadOnce, isUseOfData } from '../around';
import type { Named } from '../cluster';
import { statusesOf } from '../health';
import { boundedPod, viewKeeping, type Bounded } from '../metrics';
import { POD, podAmount, valueAt, type Gauged, type Pod } from '../model';
import { referencesOf, type Reference } from '../relations';
import type { KindSource } from './listing';

/** All that the overview keeps of a pod, so that one list serves every question. */
export interface PodSummary extends Bounded {
  /** Its workload, or else the pod itself. */
  readonly workload: Named;
  readonly labels?: Record<string, string>;
  readonly node?: string;
  readonly isRunning: boolean;
  /** As the scheduler counts them. */
  readonly requests: Readonly<Record<Gauged, number>>;
  readonly restarts: readonly Restart[];
  readonly config: readonly ConfigUse[];
}

/** A container's latest restart. The kubelet keeps no time for those before. */
export interface Restart {
  readonly container: string;
  readonly total: number;
  readonly time: string;
  readonly reason?: string;
}

/** A ConfigMap or a Secret that a running pod takes values from. */
export interface ConfigUse {
  readonly to: Named;
  readonly optional: boolean;
  /** With none, it takes them all. */
  readonly keys: readonly string[];
  /** Absent if the kubelet keeps the values up to date. */
  readonly readAt?: string;
}

/** A pod that has finished holds no room, and is at no risk. */
export const PODS: KindSource<PodSummary> = {
  type: POD,
  view: viewKeeping('pod summaries', summarisePod),
  fieldSelector: 'status.phase!=Succeeded,status.phase!=Failed',
};

export function summarisePod(pod: Pod): PodSummary {
  const isRunning = pod.status?.phase === 'Running' && !pod.metadata.deletionTimestamp;
  const { metadata, whole, containers, workloads } = boundedPod(pod);
  const { apiVersion, kind, name } = workloads?.at(-1) ?? { ...POD, name: metadata.name };
  return {
    metadata,
    whole,
    containers,
    workload: { apiVersion, kind, namespace: metadata.namespace, name },
    labels: pod.metadata.labels,
    node: pod.spec?.nodeName,
    isRunning,
    requests: {
      cpu: podAmount(pod, 'requests', 'cpu'),
      memory: podAmount(pod, 'requests', 'memory'),
    },
    restarts: restartsOf(pod),
    config: isRunning ? configOf(pod) : [],
  };
}

function restartsOf(pod: Pod): Restart[] {
  return statusesOf(pod).flatMap(({ name, restartCount, state, lastState }) => {
    const { finishedAt, reason } = lastState?.terminated ?? {};
    const time = finishedAt ?? state?.running?.startedAt;
    return restartCount > 0 && time ? { container: name, total: restartCount, time, reason } : [];
  });
}

function configOf(pod: Pod): ConfigUse[] {
  return referencesOf(pod)
    .filter(isUseOfData)
    .map((reference) => ({
      to: reference.to,
      optional: reference.optional,
      keys: reference.keys.map(({ value }) => value),
      readAt: isReadOnce({ ...reference, holder: pod }) ? startOfReader(pod, reference) : undefined,
    }));
}

/** A container reads its environment anew at each start. A volume is as old as the oldest container. */
function startOfReader(pod: Pod, { via, path }: Reference): string | undefined {
  const container = valueAt(pod, [...path.slice(0, 3), 'name']);
  return statusesOf(pod)
    .filter(({ name }) => via !== 'env' || name === container)
    .flatMap(({ state }) => state?.running?.startedAt ?? [])
    .sort()[0];
}
