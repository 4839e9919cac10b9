import { randomUUID } from 'node:crypto';
import { pipeline } from 'node:stream/promises';
import type { OpsError } from '../../model';
import {
  containerAccessError,
  isMissingProgram,
  startProcess,
  type ContainerAccess,
  type ProcessOptions,
  type RemoteProcess,
} from './process';

const KEPT_STDERR = 64 * 1024;
const QUOTED_STDERR = 2000;

/** Exit codes by which a script says what is wrong. No common tool uses them. */
export const EXIT = { noProgram: 90, notFound: 91, conflict: 92, sizeless: 93 } as const;

export interface Script {
  /** What it does, to follow "could not": `read /etc/hosts`. */
  readonly purpose: string;
  /** Fixed text. Whatever varies comes in `args`, where the shell does not interpret it. */
  readonly source: string;
  readonly args: readonly string[];
  /** The program that it cannot do without. */
  readonly needs: string;
  /** Whether an exit code other than 0 is a success all the same. */
  readonly tolerates?: (code: number, stderr: string) => boolean;
}

/** Runs a shell script while `converse` feeds and reads it, and fails unless both succeed. */
async function runScript<T>(
  entry: ContainerAccess,
  script: Script & Pick<ProcessOptions, 'stdin'>,
  signal: AbortSignal,
  converse: (process: RemoteProcess) => Promise<T>,
): Promise<T> {
  const source = `command -v ${script.needs} >/dev/null || exit ${EXIT.noProgram}\n${script.source}`;
  const process = await startProcess(
    entry,
    {
      command: ['/bin/sh', '-c', source, 'sh', ...script.args],
      stdin: script.stdin,
    },
    signal,
  );
  let stderr = '';
  process.stderr.setEncoding('utf8').on('data', (text: string) => {
    if (stderr.length < KEPT_STDERR) stderr += text;
  });
  const succeeded = process.exitCode.then(
    (code) => {
      const isWhole = stderr.length < KEPT_STDERR;
      if (code === 0 || (isWhole && script.tolerates?.(code, stderr.trim()))) return;
      throw scriptError(entry, script, code, stderr.slice(0, QUOTED_STDERR).trim());
    },
    (error: unknown) => {
      throw isMissingProgram(error)
        ? lacks(entry, script, `no shell to run ${script.needs} with`)
        : error;
    },
  );
  const conversation = converse(process);
  try {
    // When the script fails, the conversation breaks too, and the script's reason is the real one.
    await Promise.race([succeeded, conversation]).catch(async (error: unknown) => {
      if (process.stdout.readableEnded) await succeeded;
      throw error;
    });
    // A short script can end before its output is read, so only what is left over is discarded.
    const result = await conversation;
    process.stdout.resume();
    await succeeded;
    return result;
  } finally {
    process.close();
    process.stdin.destroy();
    await conversation.catch(() => undefined);
  }
}

/**
 * Runs a script whose output `read` takes. When a process ends while its reader is behind,
 * Kubernetes can drop the rest and report a success. So the script ends its output with a mark, and
 * stays until it hears that the mark has arrived. When the reader has gone, the runtime can leave the
 * output open and full for good, so the end of the input stops the script's own process group. The
 * shell outlives its children, as a container's first process may not reap them.
 */
export function readScript<T>(
  entry: ContainerAccess,
  script: Script,
  signal: AbortSignal,
  read: (output: AsyncIterable<Buffer>) => Promise<T>,
): Promise<T> {
  const mark = Buffer.from(randomUUID());
  const source = `trap 'wait; exit 1' TERM; exec 3<&0
(read -r heard || kill -TERM -$$) <&3 >/dev/null 2>&1 &
(${script.source}
) </dev/null
code=$?; (printf ${mark.toString()}); wait; exit $code`;
  async function* upToMark({ stdin, stdout }: RemoteProcess): AsyncGenerator<Buffer> {
    let last: Buffer = Buffer.alloc(0);
    for await (const chunk of stdout as AsyncIterable<Buffer>) {
      const bytes = Buffer.concat([last, chunk]);
      last = bytes.subarray(-mark.length);
      if (last.equals(mark)) stdin.write('\n');
      if (bytes.length > mark.length) yield bytes.subarray(0, -mark.length);
    }
    if (!last.equals(mark))
      throw containerAccessError(
        entry,
        'Failed',
        `could not ${script.purpose}: its output was cut short.`,
      );
  }
  return runScript(entry, { ...script, source, stdin: 'interactive' }, signal, (process) =>
    read(upToMark(process)),
  );
}

/**
 * Runs a script on `input`. When a process ends with input unread, the runtime hangs or loses its
 * exit code. So the script writes one byte when it is ready and a second if it fails, upon which the
 * input stops, and it reads what is still on its way. Its subshell lives to clean up even where the
 * runtime kills the process that it started.
 */
export function feedScript(
  entry: ContainerAccess,
  script: Script,
  input: Iterable<Uint8Array> | AsyncIterable<Uint8Array>,
  signal: AbortSignal,
): Promise<void> {
  const source = `printf .
(trap '' PIPE; set -e; ${script.source}
) >&2
code=$?; [ $code = 0 ] || { printf .; cat >/dev/null; }; exit $code`;
  return runScript(
    entry,
    { ...script, source, stdin: 'finite' },
    signal,
    async ({ stdin, stdout }) => {
      let signs = 0;
      await new Promise<void>((resolve) => {
        stdout.on('end', resolve).on('data', ({ length }: Buffer) => {
          signs += length;
          resolve();
        });
      });
      await pipeline(async function* () {
        for await (const chunk of input) {
          if (signs !== 1) return;
          yield chunk;
        }
      }, stdin);
    },
  );
}

function scriptError(
  entry: ContainerAccess,
  script: Script,
  code: number,
  stderr: string,
): OpsError {
  const failure = (kind: OpsError['code'], cause: string) =>
    containerAccessError(entry, kind, `could not ${script.purpose}: ${cause}`);
  if (code === EXIT.noProgram) return lacks(entry, script, `no ${script.needs}`);
  if (code === EXIT.notFound) return failure('NotFound', 'there is no such file or folder.');
  if (code === EXIT.conflict) return failure('Conflict', `${stderr} Nothing was copied.`);
  const denied = /permission denied|read-only file system/i.test(stderr);
  return failure(denied ? 'Forbidden' : 'Failed', stderr || `exit code ${code}.`);
}

function lacks(entry: ContainerAccess, { purpose }: Script, what: string): OpsError {
  return containerAccessError(
    entry,
    'Failed',
    `could not ${purpose}: it has ${what}.`,
    'Use "Debug with Ephemeral Container" to add a container with tools. There, these files are under /proc/1/root.',
  );
}

/** A relative path starts with `./`, so that no program takes it for an option. */
export function asOperand(path: string): string {
  return path.startsWith('/') ? path : `./${path}`;
}
