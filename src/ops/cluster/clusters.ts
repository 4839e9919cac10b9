import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import type { Connection, ConnectionProvider } from '../connection';
import { Emitter, OpsError } from '../model';
import { Discovery } from './discovery';
import { DEFAULT_TIMING, Store } from './store';

export interface Cluster {
  /** New each time the alias comes to mean something else. */
  readonly id: string;
  readonly alias: string;
  /**
   * What a URI or a panel keeps in order to `reopen` this cluster: the alias, with a suffix if the
   * call brought a `connection` of its own.
   */
  readonly key: string;
  readonly connection: Connection;
  readonly discovery: Discovery;
  readonly store: Store;
  /** For what is worth keeping between windows, but can be read again. */
  readonly cacheFolder?: string;
}

const OVERLAY_SUFFIX = /~call-[0-9a-f]{8}$/;

/** Gives each connection one discovery and one store. There is no current cluster. */
export class Clusters {
  readonly #byConnection = new WeakMap<Connection, Cluster>();
  readonly #overlays = new Map<string, { alias: string; overlay: unknown }>();
  readonly #connected = new Emitter();

  /** Fires when `connected` has come to give a cluster, or that cluster's kinds have changed. */
  readonly onDidConnect = this.#connected.event;

  constructor(
    readonly connections: ConnectionProvider,
    private readonly timing = DEFAULT_TIMING,
    private readonly cacheFolder?: string,
  ) {}

  async open(alias: string, overlay?: unknown): Promise<Cluster> {
    const connection = await this.connections.open(alias, overlay);
    const known = this.#byConnection.get(connection);
    if (known) return known;

    const id = randomUUID().slice(0, 8);
    const key = overlay === undefined ? alias : `${alias}~call-${id}`;
    if (overlay !== undefined) this.#overlays.set(key, { alias, overlay });
    setMaxListeners(0, connection.closed);
    const discovery = new Discovery(connection);
    discovery.onDidChange(() => this.#connected.fire());
    const cluster = {
      id,
      alias,
      key,
      connection,
      discovery,
      store: new Store(connection, discovery, this.timing),
      cacheFolder: this.cacheFolder,
    };
    this.#byConnection.set(connection, cluster);
    return cluster;
  }

  async reopen(key: string): Promise<Cluster> {
    const call = this.#overlays.get(key);
    if (call) return this.open(call.alias, call.overlay);
    if (!OVERLAY_SUFFIX.test(key)) return this.open(key);
    throw new OpsError('InvalidConfig', 'The connection that this was opened with is gone.', {
      hint: 'A connection given in a call lasts until the window closes. Run that call again.',
    });
  }

  /** The cluster of an alias, only if the user has already used it in this window. */
  connected(alias: string): Promise<Cluster | undefined> {
    return this.connectedOrFail(alias).catch(() => undefined);
  }

  /** The same, but it rejects if the alias is unknown or its settings cannot work. */
  async connectedOrFail(alias: string): Promise<Cluster | undefined> {
    const cluster = this.#byConnection.get(await this.connections.open(alias));
    return cluster?.discovery.known.length ? cluster : undefined;
  }
}
