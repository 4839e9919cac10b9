import { setMaxListeners } from 'node:events';
import { Emitter, OpsError, toOpsError, type Disposable } from '../model';
import type { Authenticator } from './authenticator';
import { Catalog, DEFAULT_ALIAS } from './catalog';
import type { AliasInfo, Connection, ConnectionSource, Protection } from './connection';
import { strictest } from './fields';
import type { ConnectionHost } from './host';
import { KubeconfigFiles } from './kubeconfig-files';
import { Logins } from './logins';
import { fingerprint, type Profile } from './profile';
import { verifySslOf } from './resolve';
import { readAuthority } from './tls-material';
import { HttpTransport } from './transport';

interface Opened {
  readonly connection: Connection;
  readonly overlay: unknown;
  readonly fingerprint: string;
  readonly authenticator: Authenticator;
  readonly controller: AbortController;
}

/** Turns aliases into connections, and closes those whose meaning has changed. */
export class Connections implements ConnectionSource, Disposable {
  readonly #changed = new Emitter();
  readonly #files = new KubeconfigFiles(() => void this.#refresh());
  readonly #opened = new Map<string, Opened>();
  /** Lets a protected alias go on protecting its server while its kubeconfig is broken. */
  readonly #lastServers = new Map<string, string>();
  readonly #logins: Logins;
  readonly #listening: Disposable;
  #disposed = false;

  readonly onDidChange = this.#changed.event;

  constructor(private readonly host: ConnectionHost) {
    this.#logins = new Logins(host);
    this.#listening = host.onDidChange(() => void this.#refresh());
  }

  async aliases(): Promise<readonly AliasInfo[]> {
    const catalog = this.#catalog();
    const [names, levels] = await Promise.all([catalog.names(), this.#protectedServers()]);
    return Promise.all(
      [...names].map(async ([alias, origin]) => {
        const found = await describe(catalog, alias);
        const protection = strictest(catalog.level(alias), levels.get(found.server ?? ''));
        return { alias, origin, ...found, protection };
      }),
    );
  }

  async open(alias: string, overlay?: unknown): Promise<Connection> {
    try {
      const { profile, level } = await this.#catalog().resolve(alias, overlay);
      if (this.#disposed) throw new OpsError('Cancelled', 'Kube Ops has stopped.');
      const key = JSON.stringify([alias, overlay ?? {}]);
      if (this.#opened.get(key)?.fingerprint !== fingerprint(profile)) this.#close(key);
      const known = this.#opened.get(key);
      const opened = known ?? this.#connect(profile, overlay, level);
      this.#opened.set(key, opened);
      await opened.authenticator.stored();
      if (!known && profile.verifySsl?.value !== false) await readAuthority(profile.ca);
      return opened.connection;
    } catch (error) {
      throw toOpsError(error).with({ cluster: alias });
    }
  }

  allowLogin(alias: string): void {
    for (const { connection, authenticator } of this.#opened.values()) {
      if (connection.alias === alias) authenticator.allowLogin();
    }
  }

  dispose(): void {
    this.#disposed = true;
    this.#listening.dispose();
    this.#files.dispose();
    this.#logins.dispose();
    for (const { controller } of this.#opened.values()) controller.abort();
    this.#opened.clear();
  }

  #catalog(settings = this.host.settings()): Catalog {
    return new Catalog(this.host, this.#files, settings);
  }

  #connect(profile: Profile, overlay: unknown, callLevel: Protection | undefined): Opened {
    const { alias } = profile;
    const server = profile.server.value;
    const controller = new AbortController();
    setMaxListeners(0, controller.signal);
    const authenticator = this.#logins.authenticator(profile);
    const connection: Connection = {
      alias,
      server,
      namespace: profile.namespace?.value,
      namespaces: profile.namespaces?.value ?? [],
      transport: new HttpTransport(profile, authenticator, controller.signal, (line) =>
        this.host.log(line),
      ),
      closed: controller.signal,
      protection: async () =>
        strictest(
          callLevel,
          this.#catalog().level(alias),
          (await this.#protectedServers()).get(server),
        ),
    };
    return { connection, overlay, fingerprint: fingerprint(profile), authenticator, controller };
  }

  /** User settings are also read alone, or a workspace could free a server by pointing its alias away. */
  async #protectedServers(): Promise<Map<string, Protection>> {
    const { user, workspace } = this.host.settings();
    const views = {
      user: this.#catalog({ user }),
      ...(workspace && { merged: this.#catalog({ user, workspace }) }),
    };
    const levels = new Map<string, Protection>();
    for (const [view, catalog] of Object.entries(views)) {
      for (const alias of [DEFAULT_ALIAS, ...catalog.configuredNames()]) {
        const level = catalog.level(alias);
        if (level === 'none') continue;
        const key = `${view} ${alias}`;
        const server = await catalog.target(alias).then(
          ({ server }) => server.value,
          () => this.#lastServers.get(key),
        );
        if (server === undefined) continue;
        this.#lastServers.set(key, server);
        levels.set(server, strictest(level, levels.get(server)));
      }
    }
    return levels;
  }

  async #refresh(): Promise<void> {
    const catalog = this.#catalog();
    await Promise.all(
      [...this.#opened].map(async ([key, opened]) => {
        const now = await catalog
          .resolve(opened.connection.alias, opened.overlay)
          .catch(() => undefined);
        const changed = !now || fingerprint(now.profile) !== opened.fingerprint;
        if (changed && this.#opened.get(key) === opened) this.#close(key);
      }),
    );
    this.#changed.fire();
  }

  #close(key: string): void {
    const opened = this.#opened.get(key);
    this.#opened.delete(key);
    opened?.controller.abort(
      new OpsError('Cancelled', `The connection settings of "${opened.connection.alias}" changed.`),
    );
  }
}

async function describe(
  catalog: Catalog,
  alias: string,
): Promise<Pick<AliasInfo, 'server' | 'context' | 'verifySsl'>> {
  try {
    const target = await catalog.target(alias);
    return {
      server: target.server.value,
      context: target.context?.value,
      verifySsl: verifySslOf(target)?.value ?? true,
    };
  } catch {
    // Opening the alias says what is wrong with it.
    return { verifySsl: true };
  }
}
