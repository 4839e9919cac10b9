import type { Health } from '../health';
import { containerStatus, isStarting, type ContainerStatus, type Pod } from '../model';

export interface ContainerSummary {
  readonly name: string;
  readonly image?: string;
  /** Absent for an ordinary container. */
  readonly role?: 'init' | 'sidecar' | 'ephemeral';
  readonly health: Health;
  readonly message?: string;
  readonly running: boolean;
  readonly restarts: number;
}

/** All of a pod's containers, in the order in which they start. */
export function containersOf(pod: Pod): ContainerSummary[] {
  const { spec } = pod;
  const summary = (
    { name, image }: { name: string; image?: string },
    role?: ContainerSummary['role'],
  ) => {
    const own = containerStatus(pod, name);
    const { waiting, terminated, running } = own?.state ?? {};
    const message = (waiting ?? terminated)?.message;
    return {
      name,
      image,
      role,
      health: healthOfContainer(own, role),
      message,
      running: !!running,
      restarts: own?.restartCount ?? 0,
    };
  };
  return [
    ...(spec?.initContainers ?? []).map((each) =>
      summary(each, each.restartPolicy === 'Always' ? 'sidecar' : 'init'),
    ),
    ...(spec?.containers ?? []).map((each) => summary(each)),
    ...(spec?.ephemeralContainers ?? []).map((each) => summary(each, 'ephemeral')),
  ];
}

function healthOfContainer(
  status: ContainerStatus | undefined,
  role: ContainerSummary['role'],
): Health {
  const { waiting, running, terminated } = status?.state ?? {};
  if (running) {
    // An ephemeral container has no probes, and is never marked ready.
    const ready = status?.ready || role === 'ephemeral';
    return ready
      ? { state: 'ready', reason: 'Running' }
      : { state: 'progressing', reason: 'Running, not ready' };
  }
  if (terminated) {
    const { exitCode, reason = 'Terminated' } = terminated;
    return exitCode === 0
      ? { state: 'ready', reason }
      : { state: 'failed', reason: `${reason}, exit code ${exitCode}` };
  }
  const reason = waiting?.reason;
  return {
    state: !reason || isStarting(reason) ? 'progressing' : 'failed',
    reason: reason ?? 'Waiting',
  };
}
