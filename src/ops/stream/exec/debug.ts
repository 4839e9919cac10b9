import { selectionOf } from '../../cluster';
import { qualifiedName, withDeadline, type ContainerStatus, type Pod } from '../../model';
import { containerStatus, whyNotRunning } from '../../plan';
import { entryError, startProcess, type Entry, type RemoteProcess } from './process';

const HOPELESS = /^(ErrImage|ImagePullBackOff|InvalidImageName|CreateContainer|RunContainerError)/;
const EXIT_REPORT_SECONDS = 15;

type State = NonNullable<ContainerStatus['state']>;

export async function awaitRunning(
  entry: Entry,
  seconds: number,
  report: (message: string) => void,
  signal: AbortSignal,
): Promise<void> {
  await awaitState(entry, seconds, 'start', signal, ({ running, waiting, terminated }, pod) => {
    if (terminated || HOPELESS.test(waiting?.reason ?? '')) {
      const cause = terminated?.message ?? whyNotRunning(pod, entry.container) ?? '';
      throw entryError(
        entry,
        'Failed',
        `did not start: ${cause}.`,
        'Its image is the setting kubeops.debug.image.',
      );
    }
    if (waiting?.reason) report(waiting.reason);
    return running;
  });
}

export async function attachShell(entry: Entry, signal: AbortSignal): Promise<RemoteProcess> {
  const process = await startProcess(entry, { stdin: 'interactive', tty: true }, signal);
  // The shell printed its first prompt before anyone was attached.
  process.stdin.write('\r');
  return process;
}

/** An attached stream ends with success whatever the process did. The pod's status knows better. */
export function awaitExit(entry: Entry, signal: AbortSignal): Promise<number> {
  return awaitState(
    entry,
    EXIT_REPORT_SECONDS,
    'report its end',
    signal,
    ({ terminated }) => terminated?.exitCode,
  );
}

function awaitState<T>(
  entry: Entry,
  seconds: number,
  expected: string,
  signal: AbortSignal,
  check: (state: State, pod: Pod) => T | undefined,
): Promise<T> {
  const { cluster, ref } = entry.permit;
  const late = () => entryError(entry, 'Timeout', `did not ${expected} within ${seconds} s.`);
  const checkPod = (pods: ReadonlyMap<string, Pod>) => {
    const pod = pods.get(qualifiedName(ref));
    if (!pod) throw entryError(entry, 'NotFound', 'is gone with its pod.');
    return check(containerStatus(pod, entry.container)?.state ?? {}, pod);
  };
  return withDeadline(seconds, late, signal, (signal) =>
    cluster.store.until(selectionOf<Pod>(ref), checkPod, signal),
  );
}
