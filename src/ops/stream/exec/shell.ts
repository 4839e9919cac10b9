import { entryError, isMissingProgram, type Entry } from './process';
import { exec } from './run';

const PROBE_SECONDS = 30;

/** Without a UTF-8 locale, a shell's line editor garbles all but ASCII. */
const BASH_OR_SH =
  'export LANG="${LANG:-C.UTF-8}"; command -v bash >/dev/null && exec bash; exec /bin/sh';

const SHELLS = [
  { probe: ['/bin/sh', '-c', 'exit'], command: ['/bin/sh', '-c', BASH_OR_SH] },
  { probe: ['bash', '-c', 'exit'], command: ['bash'] },
  { probe: ['cmd.exe', '/c', 'exit'], command: ['cmd.exe'] },
];

/** The command that starts the container's best shell, or undefined if it has none. */
export async function findShell(entry: Entry, signal: AbortSignal): Promise<string[] | undefined> {
  for (const { probe, command } of SHELLS) {
    try {
      const result = await exec(entry, { command: probe, timeout: PROBE_SECONDS }, signal);
      if (result.timedOut) throw entryError(entry, 'Timeout', 'did not start a shell in time.');
      // Some runtimes report a missing program as an exit code.
      if (result.exitCode === 0) return command;
    } catch (error) {
      if (!isMissingProgram(error)) throw error;
    }
  }
  return undefined;
}

export function noShell(entry: Entry) {
  return entryError(
    entry,
    'Failed',
    'has no shell.',
    'Debug adds a container with one to the pod.',
  );
}
