// From a container to the programs in it that a debugger could attach to.
import { requirePod } from '../../cluster';
import { delay, listSome, type Container, type Pod } from '../../model';
import { accessContainer, containerAccessError, type ContainerAccess } from '../../stream';
import { containerIn } from '../env/subject';
import { debuggeesIn, surveyOfSpec, type Debuggee } from './debuggees';
import { RUNTIMES, type Runtime } from './runtimes';
import { surveyContainer, type ContainerSurvey } from './survey';

const POLL_MS = 300;

/** A program, and where it runs. */
export interface DebugTarget extends Debuggee {
  readonly access: ContainerAccess;
  readonly pod: Pod;
  readonly container: Container;
  readonly survey: ContainerSurvey;
}

/** The likeliest comes first. Rejects with `NotFound` if there is none. */
export async function findDebugTargets(
  access: ContainerAccess,
  runtime: Runtime | undefined,
  signal: AbortSignal,
): Promise<[DebugTarget, ...DebugTarget[]]> {
  const { survey, targets } = await look(access, runtime, signal);
  const [first, ...others] = targets;
  if (first) return [first, ...others];
  if (!survey.listeners)
    throw containerAccessError(
      access,
      'NotFound',
      'has no shell, and its spec does not say which runtime it has.',
      'Name it with the argument "runtime".',
    );
  const names = survey.processes.flatMap(
    ({ argv }) => argv[0]?.split(' ')[0]?.split('/').at(-1) || [],
  );
  const sought = runtime ? RUNTIMES[runtime].title : 'Node, Python, Go or Java';
  const running = names.length > 0 ? ` It runs ${listSome([...new Set(names)])}.` : '';
  throw containerAccessError(access, 'NotFound', `runs no ${sought} process.${running}`);
}

/** Looks again and again until a program passes `isReady`, the container ends or `signal` aborts. */
export async function awaitDebugTarget(
  access: ContainerAccess,
  runtime: Runtime,
  isReady: (target: DebugTarget) => boolean,
  signal: AbortSignal,
): Promise<DebugTarget> {
  for (;;) {
    const { targets } = await look(access, runtime, signal).catch(async (error: unknown) => {
      // That the container has ended says more than the failure of a command in it.
      await accessContainer(access.permit, access.container, signal);
      throw error;
    });
    const ready = targets.find(isReady);
    if (ready) return ready;
    await delay(POLL_MS, signal);
  }
}

async function look(access: ContainerAccess, runtime: Runtime | undefined, signal: AbortSignal) {
  const { cluster, ref } = access.permit;
  const [pod, seen] = await Promise.all([
    requirePod(cluster, ref, signal),
    surveyContainer(access, signal),
  ]);
  const container = containerIn(pod, access.container) ?? { name: access.container };
  const survey = seen ?? surveyOfSpec(container, runtime);
  const targets = debuggeesIn(survey, runtime).map((debuggee): DebugTarget => ({
    ...debuggee,
    ...{ access, pod, container, survey },
  }));
  return { survey, targets };
}

/**
 * The shortest pause after which the kubelet may restart the container: from a probe that starts with
 * the pause, to the end of the last one that is allowed to fail. The kernel answers a TCP probe for a
 * paused process.
 */
export function secondsUntilRestart({ livenessProbe }: Container): number | undefined {
  if (!livenessProbe || livenessProbe.tcpSocket) return undefined;
  const { periodSeconds = 10, timeoutSeconds = 1, failureThreshold = 3 } = livenessProbe;
  return (failureThreshold - 1) * Math.max(periodSeconds, timeoutSeconds) + timeoutSeconds;
}
