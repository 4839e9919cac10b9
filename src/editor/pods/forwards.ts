import * as vscode from 'vscode';
import {
  backoffMs,
  delay,
  describeRefOn,
  Emitter,
  hasCode,
  messageWithHint,
  OpsError,
  PortForward,
  toOpsError,
  type Permit,
  type Protection,
} from '../../ops';
import { notify } from '../ui/notify';
import type { Services } from '../window/services';
import { OpenSessions } from './open-sessions';
import { storedForwards, storeForward, type StoredForward } from './stored-forwards';

const TLS_PORTS = [443, 8443];
/** After a reload, the window before this one can hold its ports for a moment. */
const TRIES_FOR_A_PORT = 6;
const LONGEST_PAUSE_MS = 5000;

interface Running {
  readonly forward: PortForward;
  readonly protection: Protection;
  readonly listed: vscode.Disposable;
}

/** A stored forward whose cluster does not answer yet. */
export interface AwaitedForward extends StoredForward {
  readonly reason: string;
}

/** The window's port-forwards, by local port. They are kept for its workspace until they are stopped. */
export class Forwards implements vscode.Disposable {
  readonly #byPort = new Map<number, Running>();
  readonly #awaited = new Map<number, AwaitedForward>();
  /** Aborts the tries to start a stored forward again. */
  readonly #restoring = new Map<number, AbortController>();
  readonly #disposed = new AbortController();
  readonly #changed = new Emitter();
  readonly onDidChange = this.#changed.event;

  constructor(private readonly services: Services) {}

  get all(): PortForward[] {
    return [...this.#byPort.values()].map(({ forward }) => forward);
  }

  get awaited(): AwaitedForward[] {
    return [...this.#awaited.values()];
  }

  protectionOf({ localPort }: PortForward): Protection | undefined {
    return this.#byPort.get(localPort)?.protection;
  }

  async add(forward: PortForward): Promise<void> {
    const { localPort, askedPort: port } = forward;
    const { cluster, ref } = forward.permit;
    const protection = await cluster.connection.protection();
    this.#endRestoring(localPort);
    const close = () => this.stop(localPort);
    const listed = this.services.use(OpenSessions).add({ kind: 'port-forward', cluster, close });
    this.#byPort.set(localPort, { forward, protection, listed });
    // A connection that was given in a call ends with the window.
    if (cluster.key === cluster.alias) {
      const { server } = cluster.connection;
      storeForward(this.services.context, localPort, { ref, server, port, localPort });
    }
    forward.onDidChange(() => this.#changed.fire());
    this.#changed.fire();
  }

  /** One at a time, as a protected cluster asks about each. */
  async restore(forwards = storedForwards(this.services.context)): Promise<void> {
    for (const stored of forwards) {
      const giveUp = (error: unknown) => this.#giveUp(stored, error);
      await this.#permitFor(stored).then(
        (permit) => void this.#reopen(stored, permit).catch(giveUp),
        giveUp,
      );
    }
  }

  require(localPort: number): PortForward {
    const forward = this.#byPort.get(localPort)?.forward;
    if (!forward) throw new OpsError('NotFound', `Local port ${localPort} is not being forwarded.`);
    return forward;
  }

  stop(localPort: number): void {
    this.#endRestoring(localPort);
    const running = this.#byPort.get(localPort);
    running?.forward.dispose();
    running?.listed.dispose();
    this.#byPort.delete(localPort);
    storeForward(this.services.context, localPort);
    this.#changed.fire();
  }

  dispose(): void {
    this.#disposed.abort();
    for (const forward of this.all) forward.dispose();
  }

  async #permitFor({ ref, server }: StoredForward): Promise<Permit> {
    const cluster = await this.services.clusters.open(ref.cluster);
    if (cluster.connection.server !== server)
      throw new OpsError(
        'InvalidConfig',
        `That alias pointed to ${server}, and now points to a different server.`,
      );
    return this.services.policy.permit(cluster, 'portForward', ref, this.#disposed.signal);
  }

  /** It tries for as long as the cluster cannot be reached, or the user is not logged in. */
  async #reopen(stored: StoredForward, permit: Permit): Promise<void> {
    const { port, localPort } = stored;
    const restoring = new AbortController();
    const signal = AbortSignal.any([restoring.signal, this.#disposed.signal]);
    this.#restoring.set(localPort, restoring);
    for (let tries = 0, conflicts = 0; ; tries++) {
      try {
        if (tries > 0) await delay(backoffMs(tries, undefined, LONGEST_PAUSE_MS), signal);
        await this.add(await PortForward.open(permit, port, localPort, signal));
        return;
      } catch (thrown) {
        if (signal.aborted) return;
        if (permit.cluster.connection.closed.aborted) return this.restore([stored]);
        const mayPass = hasCode(thrown, 'Conflict')
          ? ++conflicts < TRIES_FOR_A_PORT
          : hasCode(thrown, 'Unreachable', 'Timeout', 'Unauthorized', 'Failed');
        if (!mayPass) throw thrown;
        this.#awaited.set(localPort, { ...stored, reason: toOpsError(thrown).message });
        this.#changed.fire();
      }
    }
  }

  #giveUp(stored: StoredForward, thrown: unknown): void {
    if (this.#disposed.signal.aborted || this.#byPort.has(stored.localPort)) return;
    this.stop(stored.localPort);
    const error = toOpsError(thrown);
    if (error.code === 'Cancelled') return;
    const what = `Port ${stored.localPort} no longer leads to ${describeRefOn(stored.ref)}.`;
    notify('warning', `${what} ${messageWithHint(error)}`, {
      'Try Again': () => this.restore([stored]),
    });
  }

  #endRestoring(localPort: number): void {
    this.#restoring.get(localPort)?.abort();
    this.#restoring.delete(localPort);
    this.#awaited.delete(localPort);
  }
}

function localUri({ port, localPort }: PortForward): vscode.Uri {
  return vscode.Uri.parse(
    `${TLS_PORTS.includes(port) ? 'https' : 'http'}://127.0.0.1:${localPort}`,
  );
}

/** In a remote window the port is on the remote machine, and the editor says how to reach it. */
export async function externalAddress(forward: PortForward): Promise<string> {
  return (await vscode.env.asExternalUri(localUri(forward))).toString(true);
}

/** `openExternal` applies `asExternalUri` itself. */
export async function openInBrowser(forward: PortForward): Promise<void> {
  await vscode.env.openExternal(localUri(forward));
}
