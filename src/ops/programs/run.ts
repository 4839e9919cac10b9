// The one way to run a program of the user's: helm, kustomize, a credential plugin.
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { setImmediate as afterPendingInput } from 'node:timers/promises';
// Node's own `spawn` will not start a .cmd file, which is what many programs are on Windows.
import { spawn } from 'cross-spawn';
import { abortable, throwIfAborted, type Variables } from '../model';
import { refuseIfMisread } from './batch-files';
import { locateProgram } from './locate';
import { HAS_PROCESS_GROUPS, stopProgram } from './stop';

const KEPT_STDERR = 2 ** 20;
const LAST_OUTPUT_MS = 1000;

export interface ProgramRun {
  /** Stops the program and all that it has started. */
  readonly signal: AbortSignal;
  /** The working folder. A version manager such as asdf or mise chooses the program by it. */
  readonly folder?: string;
  /** The whole environment, best made by `mergeVariables`. It is the editor's if left out. */
  readonly env?: Variables;
  readonly stdin?: string;
  /** A program that prints more is stopped, and the run fails with `error()`. */
  readonly limit?: { readonly bytes: number; readonly error: () => Error };
  readonly onStart?: (pid: number | undefined) => void;
  readonly onStderr?: (text: string) => void;
}

export interface ProgramExit {
  /** Null if something else killed it. */
  readonly code: number | null;
  readonly stdout: Buffer;
  /** Its end, if it is very long. */
  readonly stderr: string;
}

/**
 * Runs `program`, a path or a name on the PATH, with no shell in between, and gives undefined if
 * there is no such program. By the time that it fails, the program has ended.
 */
export async function runProgram(
  program: string,
  args: readonly string[],
  run: ProgramRun,
): Promise<ProgramExit | undefined> {
  const { signal, folder, env = process.env, stdin } = run;
  const path = await locateProgram(program, env, folder);
  throwIfAborted(signal);
  if (path === undefined) return undefined;
  refuseIfMisread(path, args);
  const child = spawn(path, args, {
    cwd: folder,
    env,
    stdio: [stdin === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
    detached: HAS_PROCESS_GROUPS,
    windowsHide: true,
  });
  const exit = once(child, 'exit');
  try {
    run.onStart?.(child.pid);
    child.stdin?.on('error', () => undefined).end(stdin);
    return await outputOf(child, exit, run);
  } catch (error) {
    await stop(child, exit);
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  } finally {
    for (const stream of child.stdio) stream?.destroy();
  }
}

/** The end of a sentence that starts with the program. */
export function describeExit({ code }: ProgramExit): string {
  return code === null ? 'was killed' : `exited with ${code}`;
}

async function outputOf(
  child: ChildProcess,
  exit: Promise<unknown>,
  { signal, limit, onStderr }: ProgramRun,
): Promise<ProgramExit> {
  const overflow = new AbortController();
  const chunks: Buffer[] = [];
  let bytes = 0;
  let stderr = '';
  child.stdout?.on('data', (chunk: Buffer) => {
    bytes += chunk.length;
    if (limit && bytes > limit.bytes) overflow.abort(limit.error());
    else chunks.push(chunk);
  });
  child.stderr?.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-KEPT_STDERR);
    onStderr?.(text);
  });
  const ended = exit.then(() => lastOutput(child));
  await abortable(abortable(ended, overflow.signal), signal);
  return { code: child.exitCode, stdout: Buffer.concat(chunks), stderr };
}

/** What a program leaves running, such as a browser, may keep its streams open long after it is done. */
async function lastOutput(child: ChildProcess): Promise<void> {
  if (child.stdout?.closed && child.stderr?.closed) return;
  const signal = AbortSignal.timeout(LAST_OUTPUT_MS);
  await once(child, 'close', { signal }).catch(() => afterPendingInput());
}

async function stop(child: ChildProcess, exit: Promise<unknown>): Promise<void> {
  // Once it has ended, its id may be another's.
  if (child.exitCode !== null || child.signalCode !== null) return;
  await stopProgram(child.pid);
  if (child.kill('SIGKILL')) await exit.catch(() => undefined);
}
