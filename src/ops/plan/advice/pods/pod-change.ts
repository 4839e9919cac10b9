// How many pods a workload's controller will start and stop for a change, and in which order.
import {
  CRON_JOB,
  DAEMON_SET,
  DEPLOYMENT,
  isAmong,
  isKind,
  JOB,
  POD,
  sameKind,
  valueAt,
  WORKLOAD_KINDS,
  type KubeObject,
} from '../../../model';
import { partitionOf, replacesPods } from '../../workloads';
import type { Effect } from './effects';
import { differInPodFields } from './relevance';

export interface PodChange extends Effect {
  readonly namespace: string;
  readonly starts: number;
  readonly stops: number;
  /** Of `stops`, those that need not wait for the first new pod. */
  readonly stopsFirst: number;
  /** Of `stops`, those that wait for the last new pod. */
  readonly stopsLast: number;
}

/** A pod change that starts pods. */
export interface PodStart extends PodChange {
  readonly after: KubeObject;
}

export const isPodStart = (podChange: PodChange): podChange is PodStart => podChange.starts > 0;

/** Undefined if no pod starts or stops. */
export function podChangeOf(effect: Effect): PodChange | undefined {
  const counts = countsOf(effect);
  if (!counts || counts.starts + counts.stops === 0) return undefined;
  return { ...effect, namespace: effect.ref.namespace ?? '', ...counts };
}

const ONE_MORE = { starts: 1, stops: 0, stopsFirst: 0, stopsLast: 0 };

function countsOf({ ref, before, after }: Effect) {
  if (sameKind(ref, POD)) return before ? undefined : after && ONE_MORE;
  if (!isAmong(ref, [...WORKLOAD_KINDS, CRON_JOB])) return undefined;
  if (before && after && !differInPodFields(before, after)) return undefined;
  // A Job gets done one pod at a time, if it must.
  if (isAmong(ref, [JOB, CRON_JOB])) return after && !isHeld(after) ? ONE_MORE : undefined;
  if (after && isHeld(after)) return undefined;

  const has = before ? presentPods(before) : 0;
  const wants = after ? wantedPods(after) : 0;
  const replaced =
    after && replacesPods(before, after)
      ? Math.max(0, Math.min(has, wants) - partitionOf(after))
      : 0;
  const stops = replaced + Math.max(0, has - wants);
  const unavailable = after && replaced > 0 ? maxUnavailable(after, wants) : 0;
  return {
    starts: replaced + Math.max(0, wants - has),
    stops,
    stopsFirst: Math.min(stops, Math.max(0, has - wants + unavailable)),
    stopsLast: replaced > 0 && unavailable === 0 ? 1 : 0,
  };
}

function isHeld({ spec }: KubeObject): boolean {
  return valueAt(spec, ['paused']) === true || valueAt(spec, ['suspend']) === true;
}

function presentPods(workload: KubeObject): number {
  if (isKind(workload, DAEMON_SET)) return workload.status?.currentNumberScheduled ?? 0;
  return Number(valueAt(workload, ['status', 'replicas']) ?? 0);
}

export function wantedPods(workload: KubeObject): number {
  // Until its controller has counted the nodes, all that is sure is that it wants a pod.
  if (isKind(workload, DAEMON_SET)) return workload.status?.desiredNumberScheduled || 1;
  return Number(valueAt(workload, ['spec', 'replicas']) ?? 1);
}

/** How many pods a rollout may stop before their replacements are ready. */
function maxUnavailable(workload: KubeObject, wants: number): number {
  if (isKind(workload, DEPLOYMENT)) {
    const { type, rollingUpdate = {} } = workload.spec?.strategy ?? {};
    if (type === 'Recreate') return wants;
    const { maxSurge = '25%', maxUnavailable = '25%' } = rollingUpdate;
    const least = share(maxSurge, wants) > 0 ? 0 : 1;
    return Math.max(least, Math.floor(share(maxUnavailable, wants)));
  }
  const given = valueAt(workload, ['spec', 'updateStrategy', 'rollingUpdate', 'maxUnavailable']);
  return Math.ceil(share(given ?? 1, wants));
}

/** A number, or a percentage of `total`. */
function share(given: unknown, total: number): number {
  return typeof given === 'string' ? (parseInt(given) * total) / 100 : Number(given);
}
