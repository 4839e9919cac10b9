import type { OpsError } from '../../model';
import {
  containerAccessError,
  isMissingProgram,
  startProcess,
  type ContainerAccess,
  type RemoteProcess,
} from './process';
import { argvOf, exec } from './run';

const PROBE_SECONDS = 30;
const PID_ANNOUNCEMENT = /\]7447;(\d+)/;

/**
 * Announces its process id in a sequence that terminals ignore, and becomes bash or else sh.
 * Without a UTF-8 locale, a shell's line editor garbles all but ASCII.
 */
export const SH = [
  '/bin/sh',
  '-c',
  `printf '\\033]7447;%s\\007' $$; export LANG="\${LANG:-C.UTF-8}"; command -v bash >/dev/null && exec bash; exec /bin/sh`,
];

/** The node's own shell, for a container that has the node's root at `/host`. Some nodes have none. */
export const NODE_SHELL = [
  '/bin/sh',
  '-c',
  `chroot /host /bin/sh -c exit 2>/dev/null && exec chroot /host "$@"; echo "The node's own shell cannot be started. Its files are in /host."; cd /host; exec "$@"`,
  'sh',
  ...SH,
];

const SHELLS = [
  { probe: ['/bin/sh', '-c', 'exit'], command: SH },
  { probe: ['bash', '-c', 'exit'], command: ['bash'] },
  { probe: ['cmd.exe', '/c', 'exit'], command: ['cmd.exe'] },
];

/** The command that starts the container's best shell, or undefined if it has none. */
export async function findShell(
  entry: ContainerAccess,
  signal: AbortSignal,
): Promise<string[] | undefined> {
  for (const { probe, command } of SHELLS) {
    try {
      const result = await exec(entry, { command: probe, timeout: PROBE_SECONDS }, signal);
      if (result.timedOut)
        throw containerAccessError(entry, 'Timeout', 'did not start a shell in time.');
      // Some runtimes report a missing program as an exit code.
      if (result.exitCode === 0) return command;
    } catch (error) {
      if (!isMissingProgram(error)) throw error;
    }
  }
  return undefined;
}

export function noShell(entry: ContainerAccess): OpsError {
  return containerAccessError(
    entry,
    'Failed',
    'has no shell.',
    'Use "Debug with Ephemeral Container" to add a container that has a shell.',
  );
}

/**
 * Starts `command` on a terminal, with its output paused. Kubernetes leaves a process running when
 * its client goes, so when `signal` aborts, a shell that has announced itself is hung up on.
 */
export async function startShell(
  entry: ContainerAccess,
  command: readonly string[],
  signal: AbortSignal,
): Promise<RemoteProcess> {
  const shell = await startProcess(entry, { command, stdin: 'interactive', tty: true }, signal);
  if (command !== SH && command !== NODE_SHELL) return shell;
  let pid: string | undefined;
  shell.stdout.pause().on('data', (output: Buffer | string) => {
    pid ??= PID_ANNOUNCEMENT.exec(output.toString())?.[1];
  });
  const hangUp = async () => {
    if (!pid || !signal.aborted) return;
    const { closed } = entry.permit.cluster.connection;
    const limit = AbortSignal.any([closed, AbortSignal.timeout(PROBE_SECONDS * 1000)]);
    await startProcess(entry, { command: argvOf(`kill -HUP ${pid}`), isHangUp: true }, limit);
  };
  // Its terminal is gone, so there is nobody to tell of a failure.
  shell.exitCode.catch(hangUp).catch(() => undefined);
  return shell;
}
