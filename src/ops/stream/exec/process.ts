import { Readable, Writable } from 'node:stream';
import { resolveContainer, requirePod, whyNotRunning, type Permit } from '../../cluster';
import { describeRef, OpsError, qualifiedName, toOpsError, type Status } from '../../model';
import type { Channels } from '../wire/channels';
import { openChannels } from '../wire/open';
import type { SpdyStream } from '../wire/spdy-channels';
import { V4, V5 } from '../wire/websocket-channels';

const CHANNEL = { stdin: 0, stdout: 1, stderr: 2, error: 3, resize: 4 } as const;
const BUFFERED_BYTES = 1024 * 1024;
const MISSING_PROGRAM = /executable file .*not found|no such file or directory/i;

/** A running container that the policy allows access to. */
export interface ContainerAccess {
  readonly permit: Permit;
  readonly container: string;
}

export interface ProcessOptions {
  /** Without one, this attaches to the container's own process. */
  readonly command?: readonly string[];
  /** `finite` input is ended by the caller, which a WebSocket can pass on only from Kubernetes 1.30. */
  readonly stdin?: 'finite' | 'interactive';
  readonly tty?: boolean;
  readonly isHangUp?: boolean;
}

export async function accessContainer(
  permit: Permit,
  asked: string | undefined,
  signal: AbortSignal,
): Promise<ContainerAccess> {
  const pod = await requirePod(permit.cluster, permit.ref, signal);
  const entry = { permit, container: resolveContainer(permit.cluster, pod, asked) };
  const reason = whyNotRunning(pod, entry.container);
  if (reason) throw containerAccessError(entry, 'Failed', `is not running: ${reason}.`);
  return entry;
}

/** An error whose message starts with the container's name and goes on with `predicate`. */
export function containerAccessError(
  { permit: { ref }, container }: ContainerAccess,
  code: OpsError['code'],
  predicate: string,
  hint?: string,
): OpsError {
  const message = `Container ${container} of ${qualifiedName(ref)} ${predicate}`;
  return new OpsError(code, message, { cluster: ref.cluster, ref, hint });
}

export function isMissingProgram(error: unknown): error is OpsError {
  return error instanceof OpsError && MISSING_PROGRAM.test(error.status?.message ?? '');
}

export async function startProcess(
  entry: ContainerAccess,
  { command, stdin, tty = false, isHangUp }: ProcessOptions,
  signal: AbortSignal,
): Promise<RemoteProcess> {
  const { permit, container } = entry;
  const wanted = { stdin: stdin !== undefined, stdout: true, stderr: !tty };
  const request = {
    pod: permit.ref.name,
    subresource: command ? 'exec' : 'attach',
    query: { container, command, ...wanted, tty },
    protocols: stdin === 'finite' ? [V5] : [V5, V4],
    spdy: { protocol: V4, streams: streamsFor({ ...wanted, error: true, resize: tty }) },
    isHangUp,
  } as const;
  return new RemoteProcess(await openChannels(permit, request, signal), entry, signal);
}

/** The server starts the process once it has exactly the streams that the query implies. */
function streamsFor(wanted: Record<keyof typeof CHANNEL, boolean>): SpdyStream[] {
  const names = Object.keys(CHANNEL) as (keyof typeof CHANNEL)[];
  return names.filter((name) => wanted[name]).map((name) => [CHANNEL[name], { streamtype: name }]);
}

/** A process in a container. Both outputs must be read, or it stalls as it would on a full pipe. */
export class RemoteProcess {
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Rejects if the process could not start, or the connection ended before it did. */
  readonly exitCode: Promise<number>;

  constructor(
    private readonly channels: Channels,
    entry: ContainerAccess,
    signal: AbortSignal,
  ) {
    const { socket } = channels;
    const output = () =>
      new Readable({ highWaterMark: BUFFERED_BYTES, read: () => socket.resume() });
    this.stdout = output();
    this.stderr = output();
    this.stdin = new Writable({
      highWaterMark: BUFFERED_BYTES,
      write: (chunk: Buffer, _encoding, done) => channels.send(CHANNEL.stdin, chunk, done),
      final: (done) => channels.end(CHANNEL.stdin, done),
    });
    this.exitCode = this.#receive().then((status) => {
      if (status) return exitCodeOf(JSON.parse(status) as Status, entry);
      throw signal.aborted ? toOpsError(signal.reason) : connectionLost(entry);
    });
    // Callers read the output first, and a failure must wait for them.
    this.exitCode.catch(() => undefined);
    socket.resume();
  }

  resize(columns: number, rows: number): void {
    const size = JSON.stringify({ Width: columns, Height: rows });
    this.channels.send(CHANNEL.resize, Buffer.from(size));
  }

  close(): void {
    this.channels.socket.terminate();
  }

  /** Resolves, once the socket has closed, with the server's last word on the process. */
  #receive(): Promise<string> {
    const { socket } = this.channels;
    let status = '';
    this.channels.onFrame((channel, data) => {
      if (channel === CHANNEL.error) status += data.toString();
      if (channel !== CHANNEL.stdout && channel !== CHANNEL.stderr) return;
      const output = channel === CHANNEL.stdout ? this.stdout : this.stderr;
      if (!output.destroyed && !output.push(data)) socket.pause();
    });
    return new Promise((resolve) => {
      socket.once('close', () => {
        this.stdout.push(null);
        this.stderr.push(null);
        resolve(status);
      });
    });
  }
}

function exitCodeOf(status: Status, entry: ContainerAccess): number {
  if (status.status === 'Success') return 0;
  const code = status.details?.causes?.find(({ reason }) => reason === 'ExitCode')?.message;
  if (code !== undefined) return Number(code);
  const words = status.message ?? 'no reason given';
  // The runtime wraps its one useful clause in several layers of ids.
  const cause = /exec: ".*/.exec(words)?.[0].replace(/: unknown$/, '') ?? words;
  throw containerAccessError(entry, 'Failed', `could not run the command: ${cause}`).with({
    status,
  });
}

function connectionLost({ permit: { ref } }: ContainerAccess): OpsError {
  return new OpsError('Unreachable', `The connection to ${describeRef(ref)} was lost.`, {
    cluster: ref.cluster,
    ref,
    answerLost: true,
  });
}
