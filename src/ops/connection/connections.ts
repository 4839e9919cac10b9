import { setMaxListeners } from 'node:events';
import { Emitter, OpsError, toOpsError, type Disposable } from '../model';
import { Authenticator } from './credentials/authenticator';
import { Catalog } from './settings/catalog';
import { checkSteps, failedStep, validateFiles, type ConnectionParts } from './check/check';
import type {
  AliasInfo,
  CheckOptions,
  Connection,
  ConnectionProvider,
  Protection,
} from './connection';
import { strictest } from './settings/fields';
import { haveOneHolder } from './credentials/holder';
import type { ConnectionHost } from './host';
import { KubeconfigFiles } from './kubeconfig/files';
import { Logins } from './credentials/logins';
import { fingerprint, type Profile } from './profile';
import { ProtectedServers } from './settings/protection';
import { describeFields, type ConnectionReport } from './check/report';
import { withCredential } from './static-profile';
import { HttpTransport } from './transport/transport';

interface Opened extends ConnectionParts {
  /** The latest that the alias resolved to. */
  profile: Profile;
  revision: number;
  readonly connection: Connection;
  readonly overlay: unknown;
  readonly controller: AbortController;
}

/** Turns aliases into connections, and closes those whose meaning has changed. */
export class Connections implements ConnectionProvider, Disposable {
  readonly #changed = new Emitter();
  readonly #files = new KubeconfigFiles(() => void this.#refresh());
  readonly #opened = new Map<string, Opened>();
  readonly #protected = new ProtectedServers();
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
    const [names, levels] = await Promise.all([catalog.names(), this.#protected.levels(catalog)]);
    const repeats = await catalog.repeats([...names.keys()]);
    return Promise.all(
      [...names].map(async ([alias, origin]) => {
        const found = await catalog.describe(alias);
        const protection = strictest(catalog.level(alias), levels.get(found.server ?? ''));
        return { alias, origin, ...found, protection, sameAs: repeats.get(alias) };
      }),
    );
  }

  async open(alias: string, overlay?: unknown): Promise<Connection> {
    try {
      const { profile, level } = await this.#catalog().resolve(alias, overlay);
      if (this.#disposed) throw new OpsError('Cancelled', 'Kube Ops has stopped.');
      const key = JSON.stringify([alias, overlay ?? {}]);
      this.#updateOrClose(key, profile);
      const opened = this.#opened.get(key) ?? this.#connect(profile, overlay, level);
      this.#opened.set(key, opened);
      await validateFiles(opened);
      return opened.connection;
    } catch (error) {
      throw toOpsError(error).with({ cluster: alias });
    }
  }

  async check(
    alias: string,
    { overlay, draft, signal, onProgress }: CheckOptions,
  ): Promise<ConnectionReport> {
    let report: ConnectionReport = { cluster: alias, fields: [], steps: [] };
    let opened: Opened | undefined;
    try {
      const catalog = draft ? this.#catalog().withDraft(alias, draft) : this.#catalog();
      const { profile, level } = await catalog.resolve(alias, overlay);
      report = { ...report, server: profile.server.value, fields: describeFields(profile) };
      // A connection of its own, so that no pooled socket hides a fault.
      opened = this.#connect(profile, overlay, level);
      opened.authenticator.allowLogin();
      this.allowLogin(alias);
      for await (const step of checkSteps(opened, await opened.connection.protection(), signal)) {
        report = { ...report, steps: [...report.steps, step] };
        onProgress?.(report);
      }
    } catch (error) {
      report = { ...report, steps: [failedStep('Settings', error, signal)] };
    } finally {
      opened?.controller.abort();
    }
    const ok = report.steps.every((step) => step.ok);
    // Whatever gave up on this cluster can try again now.
    if (ok) this.#changed.fire();
    return { ...report, ok };
  }

  allowLogin(alias: string): void {
    for (const { profile, authenticator } of this.#opened.values()) {
      if (profile.alias === alias) authenticator.allowLogin();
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

  #catalog(): Catalog {
    return new Catalog(this.host, this.#files, this.host.settings());
  }

  #connect(profile: Profile, overlay: unknown, callLevel: Protection | undefined): Opened {
    const { alias } = profile;
    const server = profile.server.value;
    const controller = new AbortController();
    setMaxListeners(0, controller.signal);
    const authenticator = new Authenticator(profile, this.#logins.loginFor(profile));
    const transport = new HttpTransport(profile, authenticator, controller.signal, (line) =>
      this.host.log(line),
    );
    const connection: Connection = {
      alias,
      server,
      get namespace() {
        return opened.profile.namespace?.value;
      },
      get context() {
        return opened.profile.kubeContext;
      },
      get prometheus() {
        return opened.profile.prometheus;
      },
      get namespaces() {
        return opened.profile.namespaces?.value ?? [];
      },
      get revision() {
        return opened.revision;
      },
      transport,
      closed: controller.signal,
      staticProfile: async (signal) =>
        withCredential(opened.profile, await authenticator.credential(signal)),
      protection: async () => {
        const catalog = this.#catalog();
        return strictest(
          callLevel,
          catalog.level(alias),
          (await this.#protected.levels(catalog)).get(server),
        );
      },
    };
    const opened: Opened = {
      profile,
      revision: 0,
      authenticator,
      transport,
      connection,
      overlay,
      controller,
    };
    return opened;
  }

  async #refresh(): Promise<void> {
    const catalog = this.#catalog();
    await Promise.all(
      [...this.#opened].map(async ([key, opened]) => {
        const now = await catalog
          .resolve(opened.profile.alias, opened.overlay)
          .catch(() => undefined);
        // Tools empty a kubeconfig before they fill it again, and a person saves one half edited.
        const { contextFile } = opened.profile;
        if (!now && contextFile && (await this.#files.isUnusable(contextFile))) return;
        if (this.#opened.get(key) === opened) this.#updateOrClose(key, now?.profile);
      }),
    );
    this.#changed.fire();
  }

  #updateOrClose(key: string, profile: Profile | undefined): void {
    const opened = this.#opened.get(key);
    if (!opened) return;
    if (profile && haveSameAccess(opened.profile, profile)) {
      this.#update(opened, profile);
      return;
    }
    this.#opened.delete(key);
    opened.controller.abort(
      new OpsError('Cancelled', `The connection settings of "${opened.profile.alias}" changed.`),
    );
  }

  #update(opened: Opened, profile: Profile): void {
    const differs = (part: keyof Profile) =>
      fingerprint(profile[part]) !== fingerprint(opened.profile[part]);
    const rotated = differs('authorization') || differs('certificate');
    if (rotated) opened.authenticator.rotate(profile, this.#logins.loginFor(profile));
    if (rotated || differs('namespaces')) opened.revision++;
    opened.profile = profile;
  }
}

/** Where a profile leads and as whom. No other change may end a terminal or a drain. */
function haveSameAccess(before: Profile, after: Profile): boolean {
  const route = ({ server, ca, verifySsl, tlsServerName, proxy, impersonation }: Profile) =>
    fingerprint([server, ca, verifySsl, tlsServerName, proxy, impersonation]);
  return route(before) === route(after) && haveOneHolder(before, after);
}
