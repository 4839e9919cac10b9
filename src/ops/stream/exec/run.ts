import { OpsError, readBounded, withDeadline } from '../../model';
import {
  isMissingProgram,
  startProcess,
  type ContainerAccess,
  type RemoteProcess,
} from './process';

const MOST_OUTPUT_BYTES = 64 * 1024 * 1024;

interface ExecOptions {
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
export function exec(
  entry: ContainerAccess,
  options: ExecOptions,
  signal: AbortSignal,
): Promise<ExecResult> {
  const { stdin, tty, timeout } = options;
  const command = argvOf(options.command);
  const late = new OpsError('Timeout', `The command did not end within ${timeout} s.`);
  const run = async (signal: AbortSignal): Promise<ExecResult> => {
    let process: RemoteProcess | undefined;
    let output = { stdout: '', stderr: '' };
    try {
      const input = stdin === undefined ? undefined : 'finite';
      process = await startProcess(entry, { command, tty, stdin: input }, signal);
      // Closing a terminal's input would hang up on its output too.
      if (stdin !== undefined && tty) process.stdin.write(withEndOfFile(stdin));
      else if (stdin !== undefined) process.stdin.end(stdin);
      output = await outputOf(process);
      return { ...output, exitCode: await process.exitCode, timedOut: false };
    } catch (error) {
      if (signal.reason !== late) throw error;
      return { ...output, exitCode: -1, timedOut: true };
    } finally {
      process?.close();
    }
  };
  return withDeadline(timeout, () => late, signal, run);
}

/** Where the container's commands start, which is where its code usually is. */
export async function workingFolderOf(
  entry: ContainerAccess,
  signal: AbortSignal,
): Promise<string> {
  const asked = await exec(entry, { command: 'pwd', timeout: 10 }, signal).catch(
    (error: unknown) => {
      // What is done in that folder next will say that the container has no shell.
      if (!isMissingProgram(error)) throw error;
    },
  );
  return asked?.stdout.trim() || '/';
}

async function outputOf(process: RemoteProcess): Promise<{ stdout: string; stderr: string }> {
  const tooMuch = () =>
    new OpsError('Failed', 'The command wrote more than 64 MiB.', {
      hint: 'Redirect its output to a file, and copy that.',
    });
  const [stdout, stderr] = await Promise.all([
    readBounded(process.stdout, MOST_OUTPUT_BYTES, tooMuch),
    readBounded(process.stderr, MOST_OUTPUT_BYTES, tooMuch),
  ]);
  return { stdout: stdout.toString(), stderr: stderr.toString() };
}

/** A terminal's input ends with Ctrl-D at the start of a line. Elsewhere that key only flushes. */
function withEndOfFile(input: string): string {
  return input + (input === '' || input.endsWith('\n') ? '\x04' : '\x04\x04');
}
