import { delimiter } from 'node:path';
import { decodeBase64Text } from '../content';
import type { ConnectionHost } from '../host';
import { homeKubeconfig } from './home';
import { mergeKubeconfigs, parseKubeconfig, type Kubeconfig } from './kubeconfig';
import type { KubeconfigFiles } from './files';
import { splitPaths, type Fields } from '../settings/layers';
import { invalidConfig, type Sourced } from '../profile';

export interface LoadedKubeconfig extends Kubeconfig {
  /** Its files, or words for inline data. */
  readonly name: Sourced<string>;
}

/** Merges each kubeconfig once, however many aliases ask for it. */
export class KubeconfigLoader {
  readonly #loaded = new Map<unknown, Promise<LoadedKubeconfig | undefined>>();

  constructor(
    private readonly host: ConnectionHost,
    private readonly files: KubeconfigFiles,
  ) {}

  /** Loads what the fields name, else the usual locations, where it is no error to find nothing. */
  readonly load = ({
    kubeconfig,
    kubeconfigData,
  }: Fields): Promise<LoadedKubeconfig | undefined> => {
    const key = kubeconfig ?? kubeconfigData;
    const loading =
      this.#loaded.get(key) ??
      (!kubeconfig && kubeconfigData
        ? this.#loadData(kubeconfigData)
        : this.#loadFiles(kubeconfig));
    this.#loaded.set(key, loading);
    return loading;
  };

  tryLoad(fields: Fields): Promise<LoadedKubeconfig | undefined> {
    return this.load(fields).catch(() => undefined);
  }

  async #loadData({ value, source }: Sourced<string>): Promise<LoadedKubeconfig> {
    const folder = this.host.workspaceFolder() ?? this.host.home;
    const config = await parseKubeconfig(decodeBase64Text(value, source), source, { folder });
    return { ...config, name: { value: 'the inline kubeconfig', source } };
  }

  async #loadFiles(
    named: Sourced<readonly string[]> | undefined,
  ): Promise<LoadedKubeconfig | undefined> {
    const { value: paths, source } = named ?? usualLocations(this.host);
    const read = await Promise.all(paths.map((path) => this.files.read(path, source)));
    const configs = read.filter((config) => config !== undefined);
    const value = paths.join(delimiter);
    if (configs.length > 0) return { ...mergeKubeconfigs(configs), name: { value, source } };
    if (named) throw invalidConfig(source, `names ${value}, which does not exist`);
    return undefined;
  }
}

function usualLocations(host: ConnectionHost): Sourced<readonly string[]> {
  const source = ['KUBE_CONFIG_PATH', 'KUBECONFIG'].find((name) => host.env[name]);
  if (source) return { value: splitPaths(host.env[source] ?? '', host), source };
  return { value: [homeKubeconfig(host)], source: 'the default location' };
}
