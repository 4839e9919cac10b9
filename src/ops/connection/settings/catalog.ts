import { isRecord, listSome, OpsError } from '../../model';
import type { AliasInfo, Protection } from '../connection';
import { strictest } from './fields';
import type { ConnectionHost, Settings } from '../host';
import type { KubeconfigFiles } from '../kubeconfig/files';
import { KubeconfigLoader } from '../kubeconfig/loader';
import {
  aliasLayer,
  callLayer,
  draftLayer,
  environmentLayer,
  mergeFields,
  onlyFields,
  settingsLayer,
  type Fields,
  type SettingsLayer,
} from './layers';
import type { Profile } from '../profile';
import { resolveProfile, verifySslOf } from './resolve';
import { normaliseServer } from '../server-url';
import { findServerSettings, isInPod, type ServerSettings } from './destination';

export const DEFAULT_ALIAS = 'default';
const PROXY_FIELDS = ['proxy', 'noProxy', 'proxyHeaders'];
const KUBECONFIG_FIELDS = ['kubeconfig', 'kubeconfigData'];
/** These say how to treat a cluster, and not which one it is. */
const PRESENTATION_FIELDS = ['protection', 'namespace', 'namespaces', 'prometheus'];
/** An alias that has no other fields connects exactly as its context does. */
const CONTEXT_FIELDS = ['context', ...KUBECONFIG_FIELDS, ...PRESENTATION_FIELDS, ...PROXY_FIELDS];

/** One look at the settings, the environment and the kubeconfigs. Make a new one for each question. */
export class Catalog {
  readonly #scopes: readonly { readonly name: string; readonly settings: Settings }[];
  readonly #environment: SettingsLayer;
  readonly #settings: readonly SettingsLayer[];
  readonly #kubeconfigs: KubeconfigLoader;

  constructor(
    private readonly host: ConnectionHost,
    private readonly files: KubeconfigFiles,
    private readonly given: ReturnType<ConnectionHost['settings']>,
    /** The alias whose fields are not saved yet. */
    private readonly drafted?: string,
  ) {
    const { user, workspace } = given;
    this.#kubeconfigs = new KubeconfigLoader(host, files);
    this.#scopes = [
      { name: 'workspace', settings: workspace ?? {} },
      { name: 'user', settings: user },
    ];
    this.#environment = environmentLayer(host);
    this.#settings = this.#scopes.map(({ name, settings }) => settingsLayer(settings, name, host));
  }

  withoutWorkspace(): Catalog {
    return new Catalog(this.host, this.files, { user: this.given.user });
  }

  /** As it would be if these were the only alias and its fields. */
  withDraft(alias: string, fields: Settings): Catalog {
    const { user, workspace } = this.given;
    const given = {
      user: { ...user, clusters: { [alias]: fields } },
      workspace: { ...workspace, clusters: {} },
    };
    return new Catalog(this.host, this.files, given, alias);
  }

  async names(): Promise<Map<string, AliasInfo['origin']>> {
    const names = new Map<string, AliasInfo['origin']>();
    if (await this.#hasDefault()) names.set(DEFAULT_ALIAS, 'default');
    for (const name of this.configuredNames()) if (!names.has(name)) names.set(name, 'settings');
    for (const name of await this.#shownContexts())
      if (!names.has(name)) names.set(name, 'context');
    return names;
  }

  configuredNames(): string[] {
    return this.#scopes.toReversed().flatMap(({ settings }) => Object.keys(clustersOf(settings)));
  }

  /** The strictest level that any scope gives this alias itself. */
  level(alias: string): Protection {
    const layers = [...this.#own(alias), ...(alias === DEFAULT_ALIAS ? this.#settings : [])];
    return strictest(...layers.map(({ fields }) => fields.protection?.value));
  }

  /** A `host` counts even when the rest of its alias does not resolve. */
  async server(alias: string): Promise<string> {
    const { host } = mergeFields(await this.#layers(alias));
    return host ? normaliseServer(host) : (await this.#destination(alias)).server.value;
  }

  async #destination(alias: string): Promise<ServerSettings> {
    return findServerSettings(await this.#layers(alias), this.#kubeconfigs.load, this.host);
  }

  async describe(alias: string): Promise<Pick<AliasInfo, 'server' | 'context' | 'verifySsl'>> {
    try {
      const destination = await this.#destination(alias);
      return {
        server: destination.server.value,
        context: destination.context?.value,
        verifySsl: verifySslOf(destination)?.value ?? true,
      };
    } catch {
      // Opening the alias says what is wrong with it.
      return { verifySsl: true };
    }
  }

  /** For each context that is listed only because the kubeconfig has it, the alias that already stands for it. */
  async repeats(aliases: readonly string[]): Promise<Map<string, string>> {
    const contexts = await Promise.all(aliases.map((alias) => this.#plainContext(alias)));
    const standIns = aliases.map((alias, at) => !this.#isBareContext(alias) && contexts[at]);
    return new Map(
      aliases.flatMap((alias, at) => {
        const standIn = contexts[at] && aliases[standIns.indexOf(contexts[at])];
        return standIn && this.#isBareContext(alias) ? [[alias, standIn] as const] : [];
      }),
    );
  }

  /** Protecting a context gives it an entry in the settings, which does not make it another cluster. */
  #isBareContext(alias: string): boolean {
    const given = Object.keys(mergeFields(this.#own(alias)));
    return alias !== DEFAULT_ALIAS && given.every((name) => name === 'protection');
  }

  /** The context and its file, unless the alias changes the server or the login. */
  async #plainContext(alias: string): Promise<string | undefined> {
    const { fields = {}, entries } = (await this.#destination(alias).catch(() => undefined)) ?? {};
    const isPlain = Object.keys(fields).every((name) => CONTEXT_FIELDS.includes(name));
    return isPlain ? entries?.context.label : undefined;
  }

  /** `level` is the one that the call itself asks for. */
  async resolve(
    alias: string,
    overlay: unknown,
  ): Promise<{ profile: Profile; level?: Protection }> {
    const call = overlay === undefined || overlay === null ? [] : [callLayer(overlay, this.host)];
    const layers = [...call, ...(await this.#layers(alias))];
    throwFirstFault(layers);
    await this.#requireKnown(alias);
    const destination = await findServerSettings(layers, this.#kubeconfigs.load, this.host);
    const profile = await resolveProfile(alias, layers, destination, this.host);
    return { profile, level: call[0]?.fields.protection?.value };
  }

  async #requireKnown(alias: string): Promise<void> {
    if (alias === DEFAULT_ALIAS || this.#own(alias).length > 0) return;
    const names = await this.names();
    if (names.has(alias)) return;
    // A kubeconfig that does not parse is the likelier cause, so let it speak first.
    await this.#kubeconfigs.load(this.#sharedKubeconfig());
    throw new OpsError(
      'InvalidConfig',
      `There is no cluster "${alias}" in kubeops.clusters or among the kubeconfig's contexts.`,
      {
        hint: names.size
          ? `The clusters are ${listSome([...names.keys()], 10)}.`
          : 'Run "Kube Ops: Add Cluster".',
      },
    );
  }

  #own(alias: string): SettingsLayer[] {
    if (alias === this.drafted) return [draftLayer(clustersOf(this.given.user)[alias], this.host)];
    return this.#scopes
      .filter(({ settings }) => Object.hasOwn(clustersOf(settings), alias))
      .map(({ name, settings }) => aliasLayer(alias, clustersOf(settings)[alias], name, this.host));
  }

  async #layers(alias: string): Promise<SettingsLayer[]> {
    const own = this.#own(alias);
    if (alias === DEFAULT_ALIAS) return [this.#environment, ...own, ...this.#settings];
    const proxies = [this.#environment, ...this.#settings].map((layer) =>
      onlyFields(layer, PROXY_FIELDS),
    );
    const fields = mergeFields(own);
    if (fields.kubeconfig ?? fields.kubeconfigData ?? fields.inCluster?.value)
      return [...own, ...proxies];
    // Or the credential of whichever context is current would go to this host.
    if (fields.host && !fields.context)
      return [...own, ...proxies, { fields: {}, faults: [], standsAlone: true }];
    const context = { value: alias, source: `the cluster name "${alias}"` };
    const shared = (await this.#isEnvironmentContext(alias, own))
      ? [this.#environment]
      : this.#settings;
    const kubeconfigs = shared.map((layer) => onlyFields(layer, KUBECONFIG_FIELDS));
    return [...own, ...proxies, ...kubeconfigs, { fields: { context }, faults: [] }];
  }

  /** `K8S_AUTH_KUBECONFIG` adds its contexts as aliases, but never changes what a name means. */
  async #isEnvironmentContext(alias: string, own: readonly SettingsLayer[]): Promise<boolean> {
    const given = Object.keys(mergeFields(own));
    const isContext =
      own.length === 0 ||
      (given.length > 0 && given.every((name) => PRESENTATION_FIELDS.includes(name)));
    if (!isContext || !this.#environment.fields.kubeconfig) return false;
    const has = async (fields: Fields) =>
      (await this.#kubeconfigs.tryLoad(fields))?.contexts.has(alias) ?? false;
    return !(await has(this.#sharedKubeconfig())) && has(this.#environment.fields);
  }

  #sharedKubeconfig(): Fields {
    return (
      this.#settings.find(({ fields }) => fields.kubeconfig ?? fields.kubeconfigData)?.fields ?? {}
    );
  }

  async #shownContexts(): Promise<string[]> {
    const shown = this.#scopes
      .map(({ settings }) => settings.showContexts)
      .find((value) => value !== undefined);
    if (shown === false) return [];
    const { fields } = this.#environment;
    const sources = [this.#sharedKubeconfig(), ...(fields.kubeconfig ? [fields] : [])];
    const configs = await Promise.all(sources.map((source) => this.#kubeconfigs.tryLoad(source)));
    return configs
      .flatMap((config) => [...(config?.contexts.keys() ?? [])])
      .filter((name) => name && name !== DEFAULT_ALIAS);
  }

  async #hasDefault(): Promise<boolean> {
    const layers = await this.#layers(DEFAULT_ALIAS);
    const { host, kubeconfig, kubeconfigData, context, inCluster } = mergeFields(layers);
    if (host ?? kubeconfig ?? kubeconfigData ?? context ?? inCluster?.value) return true;
    if (layers.some(({ faults }) => faults.length > 0)) return true;
    if (!inCluster && isInPod(this.host)) return true;
    // A broken kubeconfig is listed, so that there is somewhere to say what is wrong with it.
    return this.#kubeconfigs.load({}).then(
      (config) => Boolean(config?.contexts.size),
      () => true,
    );
  }
}

function clustersOf(settings: Settings): Settings {
  return isRecord(settings.clusters) ? settings.clusters : {};
}

function throwFirstFault(layers: readonly SettingsLayer[]): void {
  const [fault] = layers.flatMap(({ faults }) => faults);
  if (fault) throw fault.error;
}
