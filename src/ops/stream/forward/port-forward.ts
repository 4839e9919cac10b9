import type { Socket } from 'node:net';
import { requireObject, type Permit } from '../../cluster';
import {
  abortable,
  backoffMs,
  delay,
  Emitter,
  hasCode,
  messageOf,
  onAbort,
  OpsError,
  withDeadline,
  type Disposable,
  type KubeObject,
} from '../../model';
import type { Channels } from '../wire/channels';
import { ForwardBackend, type BackendState } from './backend';
import { freePortNear, listen, type PortListener } from './listen';
import { routeTo, type Port, type ForwardRoute } from './route';
import { openTunnel, reset, splice } from './tunnel';

/** A client that comes while there is no pod is kept waiting this long. */
const PATIENCE_SECONDS = 15;
const LONGEST_PAUSE_MS = 1000;

/** A local port that leads to a ready pod, whichever that is at the time. */
export class PortForward implements Disposable {
  readonly #changed = new Emitter();
  readonly onDidChange = this.#changed.event;
  readonly #clients = new Set<Socket>();
  readonly #backend: ForwardBackend;
  readonly #closing: Disposable;
  #listener?: PortListener;
  /** Why the latest client was not served, and by which pod. */
  #failure?: { readonly pod: string; readonly reason: string };
  /** The remote port's number. */
  readonly port: number;

  /** Without a `localPort`, it takes the remote port's number, or a free one near that. */
  static async open(
    permit: Permit,
    port: Port,
    localPort: number | undefined,
    signal: AbortSignal,
  ): Promise<PortForward> {
    const target = await requireObject(permit.cluster, permit.ref, signal);
    const route = await routeTo(permit.cluster, target, port, signal);
    const forward = new PortForward(permit, target, port, route);
    try {
      await forward.#settle(signal);
      forward.#listener = await listen(
        localPort ?? (await freePortNear(route.port)),
        (client) => void forward.#serve(client),
      );
      return forward;
    } catch (error) {
      forward.dispose();
      throw error;
    }
  }

  private constructor(
    readonly permit: Permit,
    target: KubeObject,
    /** As the user gave it, which may be a name. */
    readonly askedPort: Port,
    route: ForwardRoute,
  ) {
    this.port = route.port;
    this.#backend = new ForwardBackend(permit.cluster, target, askedPort, route, () =>
      this.#changed.fire(),
    );
    this.#closing = onAbort(permit.cluster.connection.closed, () => this.#changed.fire());
  }

  get localPort(): number {
    return this.#listener?.port ?? 0;
  }

  get connections(): number {
    return this.#clients.size;
  }

  get state(): BackendState {
    const { alias, connection } = this.permit.cluster;
    if (connection.closed.aborted)
      return {
        type: 'failed',
        code: 'InvalidConfig',
        reason: `The settings of ${alias} have changed. Start it again.`,
      };
    return this.#backend.state;
  }

  /** Why the latest connection failed although there is a pod. */
  get problem(): string | undefined {
    const { state } = this;
    return state.type === 'active' && state.pod === this.#failure?.pod
      ? this.#failure.reason
      : undefined;
  }

  dispose(): void {
    this.#listener?.dispose();
    this.#backend.dispose();
    this.#closing.dispose();
    for (const client of this.#clients) client.destroy();
  }

  async #settle(signal: AbortSignal): Promise<void> {
    let listening: Disposable | undefined;
    await abortable(
      new Promise<void>((resolve) => (listening = this.onDidChange(resolve))),
      signal,
    ).finally(() => listening?.dispose());
    const { state } = this;
    if (state.type === 'failed')
      throw new OpsError(state.code, state.reason, { ref: this.permit.ref });
  }

  async #serve(client: Socket): Promise<void> {
    const gone = new AbortController();
    this.#clients.add(client);
    // An error is followed by `close`, and concerns only this client.
    client.on('error', () => undefined);
    client.once('close', () => {
      gone.abort();
      this.#clients.delete(client);
      this.#changed.fire();
    });
    this.#changed.fire();
    try {
      const { pod, port, tunnel } = await this.#connect(gone.signal);
      this.#note(undefined);
      onAbort(gone.signal, () => tunnel.socket.terminate());
      const complaint = await splice(client, tunnel);
      if (complaint)
        this.#note({
          pod,
          reason: /connection refused/.test(complaint)
            ? `Nothing listens on port ${port} of the pod`
            : complaint,
        });
    } catch (error) {
      const { state } = this;
      if (!gone.signal.aborted && state.type === 'active')
        this.#note({ pod: state.pod, reason: messageOf(error) });
      reset(client);
    }
  }

  /** Nothing has been sent yet, so trying again is safe. */
  #connect(signal: AbortSignal): Promise<{ pod: string; port: number; tunnel: Channels }> {
    let failure: Error = new OpsError('Timeout', `No answer within ${PATIENCE_SECONDS} s.`);
    return withDeadline(
      PATIENCE_SECONDS,
      () => failure,
      signal,
      async (signal) => {
        for (let attempt = 0; ; attempt++) {
          const { state } = this;
          if (state.type === 'failed') throw new OpsError(state.code, state.reason);
          try {
            if (state.type === 'active')
              return {
                ...state,
                tunnel: await openTunnel(this.permit, state.pod, state.port, signal),
              };
          } catch (error) {
            if (!hasCode(error, 'Unreachable', 'NotFound', 'Failed')) throw error;
            failure = error;
          }
          await delay(backoffMs(attempt, 100, LONGEST_PAUSE_MS), signal);
        }
      },
    );
  }

  #note(failure: { pod: string; reason: string } | undefined): void {
    this.#failure = failure;
    this.#changed.fire();
  }
}
