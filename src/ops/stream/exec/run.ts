import { OpsError, withDeadline } from '../../model';
import { readBounded } from '../bounded';
import { startProcess, type Entry } from './process';

const MOST_OUTPUT_BYTES = 64 * 1024 * 1024;

export interface ExecOptions {
  /** A string is run by `/bin/sh -c`. */
  readonly command: string | readonly string[];
  readonly stdin?: string;
  readonly tty?: boolean;
  readonly timeout: number;
}

export interface ExecResult {
  readonly stdout: string;
  readonly stderr: string;
  /** -1 after a time-out. */
  readonly exitCode: number;
  readonly timedOut: boolean;
}

export function argvOf(command: ExecOptions['command']): readonly string[] {
  return typeof command === 'string' ? ['/bin/sh', '-c', command] : command;
}

/** Runs a command to its end. After a time-out it may well go on in the container. */
export function exec(entry: Entry, options: ExecOptions, signal: AbortSignal): Promise<ExecResult> {
  const { stdin, tty, timeout } = options;
  const command = argvOf(options.command);
  const late = new OpsError('Timeout', `The command did not start within ${timeout} s.`);
  const tooMuch = () =>
    new OpsError('Failed', 'The command wrote more than 64 MiB.', {
      hint: 'Redirect its output to a file, and copy that.',
    });

  return withDeadline(
    timeout,
    () => late,
    signal,
    async (signal) => {
      const process = await startProcess(
        entry,
        { command, tty, stdin: stdin === undefined ? undefined : 'finite' },
        signal,
      );
      try {
        // Closing a terminal's input would hang up on its output too.
        if (stdin !== undefined && tty) process.stdin.write(withEndOfFile(stdin));
        else if (stdin !== undefined) process.stdin.end(stdin);
        const [stdout, stderr] = await Promise.all([
          readBounded(process.stdout, MOST_OUTPUT_BYTES, tooMuch),
          readBounded(process.stderr, MOST_OUTPUT_BYTES, tooMuch),
        ]);
        const exitCode = await process.exitCode.catch((error: unknown) => {
          if (error !== late) throw error;
        });
        return {
          stdout: stdout.toString(),
          stderr: stderr.toString(),
          exitCode: exitCode ?? -1,
          timedOut: exitCode === undefined,
        };
      } finally {
        process.close();
      }
    },
  );
}

/** A terminal's input ends with Ctrl-D at the start of a line. Elsewhere that key only flushes. */
function withEndOfFile(input: string): string {
  return input + (input === '' || input.endsWith('\n') ? '\x04' : '\x04\x04');
}
