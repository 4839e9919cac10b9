import type { TableRow } from '../../cluster';
import { controllerOf, count, isStarting, type ContainerStatus, type Pod } from '../../model';
import {
  complete,
  conditionOf,
  reasonIn,
  failed,
  failing,
  isTrue,
  progressing,
  ready,
  terminating,
  unknown,
  type Health,
} from '../health';

const UNDER_WAY = /^(Pending|Running|NotReady|SchedulingGated|Init:\d+\/\d+)$/;
const KEEPS_PODS_RUNNING = new Set([
  'ReplicaSet',
  'ReplicationController',
  'StatefulSet',
  'DaemonSet',
]);

export function podHealth(pod: Pod): Health {
  const { phase, containerStatuses = [], initContainerStatuses = [] } = pod.status ?? {};
  if (phase === 'Succeeded') return complete('Completed');
  if (phase === 'Unknown') return unknown('Its node is not reporting its status');
  const trouble = [
    ...initContainerStatuses.map((status) => troubleOf(status, false)),
    ...containerStatuses.map((status) => troubleOf(status, pod.spec?.restartPolicy === 'Always')),
  ].find(Boolean);
  if (phase === 'Failed') return failed(reasonIn(pod.status ?? {}, trouble ?? 'Failed'));
  if (trouble) return failing(trouble);
  if (isTrue(conditionOf(pod, 'Ready'))) return ready('Running');

  if (!pod.spec?.nodeName) {
    return progressing(reasonIn(conditionOf(pod, 'PodScheduled') ?? {}, 'Not scheduled yet'));
  }
  if (containerStatuses.length === 0) return progressing('Starting');
  if (!isTrue(conditionOf(pod, 'Initialized'))) return progressing('Running its init containers');
  const readyCount = containerStatuses.filter((status) => status.ready).length;
  return progressing(
    readyCount < containerStatuses.length
      ? `${readyCount} of ${count(containerStatuses.length, 'container')} ready`
      : reasonIn(conditionOf(pod, 'Ready') ?? {}, 'Not marked ready'),
  );
}

function troubleOf({ name, state }: ContainerStatus, mustKeepRunning: boolean): string | undefined {
  const { waiting, terminated } = state ?? {};
  if (waiting?.reason && !isStarting(waiting.reason))
    return `${waiting.reason} in container ${name}`;
  if (!terminated || (terminated.exitCode === 0 && !mustKeepRunning)) return undefined;
  return `${terminated.reason ?? 'Error'} in container ${name}, with exit code ${terminated.exitCode}`;
}

/** The state that `podHealth` gives, from a line of `kubectl get pods` and the pod's metadata. */
export function podHealthFromRow({ columns, cells, conditions, object }: TableRow): Health {
  const cell = (name: string) => {
    const value = cells[columns.findIndex((column) => column.name === name)];
    return typeof value === 'string' ? value : '';
  };
  if (object.metadata.deletionTimestamp) return terminating(object);
  const status = cell('Status');
  if (status === '' || status === 'Unknown') return unknown('Its state is not reported');
  if (status === 'Completed' || status === 'Succeeded') {
    const restarts = KEEPS_PODS_RUNNING.has(controllerOf(object.metadata)?.kind ?? '');
    if (conditions?.some(({ reason }) => reason === 'Succeeded')) return complete('Completed');
    // The cell says so as soon as a container has ended, and the row's condition only with the phase.
    return restarts ? failing('Its container has exited') : progressing('Finishing');
  }
  if (!UNDER_WAY.test(status) && !isStarting(status.replace(/^Init:/, ''))) return failed(status);
  if (status !== 'Running') return progressing(status);
  if (isShort(cell('Ready'))) return progressing(`${cell('Ready')} containers ready`);
  if (isShort(cell('Readiness Gates')))
    return progressing(`${cell('Readiness Gates')} readiness gates passed`);
  return ready('Running');
}

/** `1/2`, but neither `2/2` nor `<none>` */
function isShort(fraction: string): boolean {
  const [some, all] = fraction.split('/');
  return Number(some) < Number(all);
}
