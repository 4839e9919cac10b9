import { containerStatus, isFinished, type ContainerStatus, type Pod } from '../../model';

type Termination = NonNullable<NonNullable<ContainerStatus['state']>['terminated']>;

/** One life of a container, from a start to an exit. */
export interface ContainerRun {
  readonly id: string;
  /** How many runs came before it. */
  readonly restarts: number;
  readonly startedAt?: string;
  readonly ended?: Termination;
}

/** The runs that the kubelet serves without and with `previous`. Between restarts they are one. */
export function containerRunsOf(
  pod: Pod,
  container: string,
): { latest?: ContainerRun; previous?: ContainerRun } {
  const { state, lastState, containerID, restartCount = 0 } = containerStatus(pod, container) ?? {};
  const previous = endedRun(lastState?.terminated, restartCount - (state?.waiting ? 0 : 1));
  const running =
    state?.running && containerID
      ? { id: containerID, restarts: restartCount, startedAt: state.running.startedAt }
      : undefined;
  return { latest: running ?? endedRun(state?.terminated, restartCount) ?? previous, previous };
}

function endedRun(ended: Termination | undefined, restarts: number): ContainerRun | undefined {
  return ended?.containerID
    ? { id: ended.containerID, restarts, startedAt: ended.startedAt, ended }
    : undefined;
}

export function mayRunAgain(pod: Pod, container: string): boolean {
  if (isFinished(pod)) return false;
  const ended = containerStatus(pod, container)?.state?.terminated;
  if (!ended) return true;
  const { initContainers, ephemeralContainers, restartPolicy } = pod.spec ?? {};
  if (ephemeralContainers?.some(({ name }) => name === container)) return false;
  const init = initContainers?.find(({ name }) => name === container);
  if (init?.restartPolicy === 'Always') return true;
  if (restartPolicy === 'Never') return false;
  return ended.exitCode !== 0 || (!init && restartPolicy !== 'OnFailure');
}

export function describeEnd({ exitCode, reason }: Termination): string {
  const saysMore = reason && reason !== 'Completed' && reason !== 'Error';
  return `Exited with code ${exitCode}${saysMore ? ` (${reason})` : ''}`;
}
