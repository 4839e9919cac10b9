import type { Services } from '../../editor/window/services';
import {
  backoffMs,
  delay,
  hasCode,
  toOpsError,
  type Cluster,
  type Disposable,
  type OpsError,
  type Protection,
} from '../../ops';

/** Keeps a page joined to its cluster, whatever becomes of the alias or the network. */
export class PageCluster<Held extends Disposable> implements Disposable {
  held?: Held;
  /** Why nothing is held. */
  error?: OpsError;
  protection: Protection = 'readOnly';
  #attempt = new AbortController();
  #joined?: string;
  readonly #listening: Disposable;

  /** `join` gets a cluster whose kinds are known. */
  constructor(
    private readonly services: Services,
    private readonly key: string,
    private readonly join: (cluster: Cluster, signal: AbortSignal) => Held | Promise<Held>,
    private readonly changed: () => void,
  ) {
    this.#listening = services.onDidChangeClusters(() => this.#start());
  }

  /** Lets go of what is held, and joins anew. */
  rejoin(): void {
    this.#joined = undefined;
    this.#start();
  }

  #start(): void {
    this.#attempt.abort();
    this.#attempt = new AbortController();
    void this.#keepTrying(this.#attempt.signal);
  }

  async #keepTrying(signal: AbortSignal): Promise<void> {
    for (let failures = 0; !signal.aborted; failures++) {
      const error = await this.#try(signal).catch(toOpsError);
      if (!error || signal !== this.#attempt.signal) return;
      this.#hold(undefined, undefined, error);
      if (!hasCode(error, 'Unreachable', 'Timeout', 'Failed')) return;
      await delay(backoffMs(failures, 1000, 15_000), signal).catch(() => undefined);
    }
  }

  async #try(signal: AbortSignal): Promise<undefined> {
    const cluster = await this.services.clusters.reopen(this.key);
    this.protection = await cluster.connection.protection();
    const joined = `${cluster.id} ${cluster.connection.revision}`;
    if (joined === this.#joined) return;
    await cluster.discovery.resources(signal);
    const held = await this.join(cluster, signal);
    if (signal.aborted) held.dispose();
    else this.#hold(held, joined);
  }

  #hold(held: Held | undefined, joined: string | undefined, error?: OpsError): void {
    this.held?.dispose();
    [this.held, this.#joined, this.error] = [held, joined, error];
    this.changed();
  }

  dispose(): void {
    this.#attempt.abort();
    this.#listening.dispose();
    this.held?.dispose();
  }
}
