import { isDeepStrictEqual } from 'node:util';
import {
  DAEMON_SET,
  DEPLOYMENT,
  isKind,
  STATEFUL_SET,
  valueAt,
  type KubeObject,
} from '../../model';

/**
 * Whether a workload's controller will replace pods that it has, once it goes from one version to
 * the other. Both are as the server gives them. A ReplicaSet, a Job and a CronJob keep their pods,
 * and use a new template only for later ones.
 */
export function replacesPods(before: KubeObject | null, after: KubeObject | null): boolean {
  if (!before || !after || !updatesPods(after)) return false;
  const [had, keeps] = [podCountOf(before), podCountOf(after)];
  if (Math.min(had, keeps) <= partitionOf(after)) return false;
  if (!hasSameTemplate(before, after)) return true;
  const isReleased = !updatesPods(before) || partitionOf(after) < partitionOf(before);
  return isReleased && hasOutdatedPods(before);
}

function hasSameTemplate(a: KubeObject, b: KubeObject): boolean {
  return isDeepStrictEqual(valueAt(a, ['spec', 'template']), valueAt(b, ['spec', 'template']));
}

/** The pods of a StatefulSet below this ordinal keep their revision. */
export function partitionOf(workload: KubeObject): number {
  if (!isKind(workload, STATEFUL_SET)) return 0;
  return workload.spec?.updateStrategy?.rollingUpdate?.partition ?? 0;
}

function updatesPods(workload: KubeObject): boolean {
  if (isKind(workload, DEPLOYMENT)) return !workload.spec?.paused;
  if (isKind(workload, STATEFUL_SET) || isKind(workload, DAEMON_SET))
    return workload.spec?.updateStrategy?.type !== 'OnDelete';
  return false;
}

function podCountOf(workload: KubeObject): number {
  return isKind(workload, DAEMON_SET)
    ? (workload.status?.currentNumberScheduled ?? 1)
    : Number(valueAt(workload, ['spec', 'replicas']) ?? 1);
}

export function hasOutdatedPods(workload: KubeObject): boolean {
  const [all, updated] = isKind(workload, DAEMON_SET)
    ? ['currentNumberScheduled', 'updatedNumberScheduled']
    : ['replicas', 'updatedReplicas'];
  const counted = (field: string) => Number(valueAt(workload, ['status', field]) ?? 0);
  return counted(updated) < counted(all);
}
