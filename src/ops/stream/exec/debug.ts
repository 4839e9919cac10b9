import { selectionOf, whyNotRunning } from '../../cluster';
import { healthOf } from '../../health';
import { containerStatus, isFinished, qualifiedName, withDeadline, type Pod } from '../../model';
import {
  containerAccessError,
  startProcess,
  type ContainerAccess,
  type RemoteProcess,
} from './process';
import { SH, startShell } from './shell';

const FATAL_REASONS =
  /^(ErrImage|ImagePullBackOff|InvalidImageName|CreateContainer|RunContainerError)/;

/** `hint` is for a container that cannot start. */
export async function awaitRunning(
  entry: ContainerAccess,
  seconds: number,
  report: (message: string) => void,
  signal: AbortSignal,
  hint?: string,
): Promise<void> {
  const { cluster, ref } = entry.permit;
  let obstacle = 'its pod could not be read';
  const check = (pods: ReadonlyMap<string, Pod>) => {
    const pod = pods.get(qualifiedName(ref));
    if (!pod) throw containerAccessError(entry, 'NotFound', 'is gone with its pod.');
    const { running, waiting, terminated } = containerStatus(pod, entry.container)?.state ?? {};
    if (terminated || FATAL_REASONS.test(waiting?.reason ?? '')) {
      const cause = terminated?.message ?? whyNotRunning(pod, entry.container) ?? '';
      throw containerAccessError(entry, 'Failed', `did not start: ${cause}.`, hint);
    }
    if (running) return running;
    obstacle = healthOf(pod).reason;
    if (isFinished(pod)) throw containerAccessError(entry, 'Failed', `did not start: ${obstacle}.`);
    report(waiting?.reason ?? obstacle);
    return undefined;
  };
  const late = () =>
    containerAccessError(entry, 'Timeout', `did not start within ${seconds} s: ${obstacle}.`);
  await withDeadline(seconds, late, signal, (signal) =>
    cluster.store.until(selectionOf<Pod>(ref), check, signal),
  );
}

/** Keeps the input of a container open that ends with it. Closing it, or the window, ends the container. */
export function holdContainer(entry: ContainerAccess, signal: AbortSignal): Promise<RemoteProcess> {
  return startProcess(entry, { stdin: 'interactive' }, signal);
}

/**
 * A shell in a debug container, whose own process only waits for the end of its input. That input
 * is held open beside the shell, so the container ends with the shell, its terminal or the window.
 */
export async function startDebugShell(
  entry: ContainerAccess,
  signal: AbortSignal,
  command: readonly string[] = SH,
): Promise<RemoteProcess> {
  const lifeline = await holdContainer(entry, signal);
  const release = () => lifeline.close();
  try {
    const shell = await startShell(entry, command, signal);
    shell.exitCode.then(release, release);
    return shell;
  } catch (error) {
    release();
    throw error;
  }
}
