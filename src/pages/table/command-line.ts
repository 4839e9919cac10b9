import type { Suggestion } from '../../../webview/table/protocol';
import { askAnyCluster } from '../../editor/connection/any-cluster';
import { namedNamespaces } from '../../editor/connection/namespaces';
import type { Services } from '../../editor/window/services';
import {
  findKinds,
  listNamespaces,
  OpsError,
  sortKinds,
  type Cluster,
  type Disposable,
} from '../../ops';
import { aliasesIn, parseCommand, suggestionsFor, tableFor, type Names } from './command';
import { clustersOf, type TableRequest } from './request';

/** The host's side of a table's command line. It reads the names that the words can stand for. */
export class CommandLine implements Disposable {
  readonly #closed = new AbortController();
  /** By cluster, since the command line was last opened. */
  readonly #namespaces = new Map<string, Promise<string[] | undefined>>();

  constructor(private readonly services: Services) {}

  async suggest(text: string, from: TableRequest): Promise<Suggestion[]> {
    if (!text) this.#namespaces.clear();
    const keys = clustersOf(from);
    const aliases = await this.#aliases();
    // Another cluster is the way out of one that is down.
    if (/(^|\s)@\S*$|^(ctx|context) /.test(text))
      return suggestionsFor(text, { kinds: [], aliases });
    const [kinds, namespaces] = await Promise.all([
      this.#kinds(keys, ''),
      /\S\s/.test(text) ? this.#ask(keys, (cluster) => this.#offeredNamespaces(cluster)) : [],
    ]);
    return suggestionsFor(text, { kinds, aliases, namespaces });
  }

  async resolve(text: string, from: TableRequest): Promise<TableRequest> {
    const command = parseCommand(text);
    const aliases = await this.#aliases();
    const keys = command.clusters.length > 0 ? aliasesIn(command, aliases) : clustersOf(from);
    // Among several clusters, a namespace need not be in each.
    const checksNamespaces = keys.length === 1 && command.namespaces.some((name) => name !== 'all');
    const [kinds, namespaces] = await Promise.all([
      command.kind === undefined ? [] : this.#kinds(keys, command.kind),
      checksNamespaces ? this.#ask(keys, (cluster) => this.#listedNamespaces(cluster)) : undefined,
    ]);
    return tableFor(command, from, { kinds, aliases, namespaces });
  }

  dispose(): void {
    this.#closed.abort();
  }

  async #aliases(): Promise<string[]> {
    return (await this.services.clusters.connections.aliases()).map(({ alias }) => alias);
  }

  /** Those of the first cluster to answer that has a kind for `word`. */
  #kinds(keys: readonly string[], word: string): Promise<Names['kinds']> {
    return this.#ask(keys, async ({ alias, discovery }, signal) => {
      const listable = () =>
        sortKinds(discovery.known.filter(({ verbs }) => verbs.includes('list')));
      // Someone may just have installed a CRD.
      if (findKinds(listable(), word).length === 0) await discovery.refresh(signal);
      if (findKinds(listable(), word).length > 0) return listable();
      throw new OpsError('NotFound', `Cluster ${alias} has no kind "${word}".`);
    });
  }

  #listedNamespaces(cluster: Cluster): Promise<string[] | undefined> {
    const listed =
      this.#namespaces.get(cluster.key) ?? listNamespaces(cluster, this.#closed.signal);
    this.#namespaces.set(cluster.key, listed);
    return listed;
  }

  async #offeredNamespaces(cluster: Cluster): Promise<string[]> {
    return (await this.#listedNamespaces(cluster)) ?? namedNamespaces(this.services, cluster);
  }

  #ask<T>(keys: readonly string[], read: (cluster: Cluster, signal: AbortSignal) => Promise<T>) {
    const open = (key: string) => this.services.clusters.reopen(key);
    return askAnyCluster(keys, open, read, this.#closed.signal);
  }
}
