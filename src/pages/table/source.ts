import type { Line } from '../../../webview/table/protocol';
import { namedNamespaces } from '../../editor/connection/namespaces';
import { clusterLabel } from '../../editor/ui/text';
import type { Services } from '../../editor/window/services';
import { hasCode, messageWithHint, type Cluster, type Disposable } from '../../ops';
import type { TreeNode } from '../../tree/node';
import { objectNode } from '../../tree/objects';
import { PageCluster } from '../panels/page-cluster';
import { offeredColumns, type TableColumn } from './columns';
import { listingOf } from './listing';
import type { TableRequest } from './request';
import { TableRows } from './rows';

/** One cluster's part of a table. */
export class TableSource implements Disposable {
  readonly #joined: PageCluster<TableRows>;
  /** The user has turned out not to be allowed to list all namespaces. */
  #isConfined = false;
  /** The rows that the page's lines came from. */
  #drawn?: TableRows;

  /** `prefix` starts the keys of its lines, as two aliases can lead to the same objects. */
  constructor(
    private readonly services: Services,
    readonly key: string,
    private readonly prefix: string,
    private readonly request: TableRequest,
    private readonly changed: () => void,
  ) {
    const join = (cluster: Cluster, signal: AbortSignal) => this.#follow(cluster, signal);
    this.#joined = new PageCluster(services, key, join, changed);
    this.#joined.rejoin();
  }

  get rows(): TableRows | undefined {
    return this.#joined.held;
  }

  get label(): string {
    return clusterLabel(this.rows?.cluster.alias ?? this.key, this.#joined.protection);
  }

  /** It has neither answered nor failed. */
  get isSilent(): boolean {
    const { rows } = this;
    return rows ? rows.isListing && rows.isEmpty : !this.#joined.error;
  }

  /** Why its lines are missing or out of date. */
  get problem(): string | undefined {
    const troubled = this.rows?.feeds.find((feed) => feed.error);
    const error = this.#joined.error ?? troubled?.error;
    const state = troubled?.state === 'stale' ? 'Stale, reconnecting. ' : '';
    return error && state + messageWithHint(error);
  }

  /** The namespaces that stand in for all of them. */
  get reach(): string[] | undefined {
    const { owner, namespaces } = this.request;
    const listed = this.rows?.listing.namespaces.filter((name) => name !== undefined) ?? [];
    const wantsAll = owner ? !owner.namespace : namespaces.length === 0;
    return wantsAll && listed.length > 0 ? listed : undefined;
  }

  get columns(): TableColumn[] {
    const { rows } = this;
    if (!rows) return [];
    const { clusters, namespaces } = this.request;
    // With several clusters, one that has a single namespace shares its columns with the others.
    const [first, ...others] = clusters ? namespaces : rows.listing.namespaces;
    return offeredColumns(rows, clusters && this.label, !first || others.length > 0);
  }

  /** The keys of some of the lines that have come or changed, and of those that have gone. */
  takeChanged(most: number): { changed: string[]; gone: string[] } {
    const { rows } = this;
    const dropped = this.#drawn === rows ? [] : [...(this.#drawn?.byKey.keys() ?? [])];
    this.#drawn = rows;
    const keys = [...dropped, ...(rows?.takeChanged(most) ?? [])];
    const those = (exist: boolean) =>
      keys.filter((key) => !!rows?.byKey.has(key) === exist).map((key) => this.prefix + key);
    return { changed: [...new Set(those(true))], gone: those(false) };
  }

  /** A column that this cluster does not have is blank. */
  linesOf(keys: readonly string[], columns: readonly (TableColumn | undefined)[]): Line[] {
    return keys.flatMap((key) => {
      const own = key.slice(this.prefix.length);
      const [row, measured] = [this.rows?.byKey.get(own), this.rows?.measuredOf(own)];
      if (!row) return [];
      const cells = columns.map((column) => column?.cellOf(row, measured) ?? '');
      const health = row.health && { state: row.health.state, reason: row.health.reason };
      return { key, cells, health };
    });
  }

  nodeOf(key: string): TreeNode | undefined {
    const { services, rows, prefix } = this;
    const row = key.startsWith(prefix) ? rows?.byKey.get(key.slice(prefix.length)) : undefined;
    const { protection } = this.#joined;
    return rows && row && objectNode({ services, cluster: rows.cluster, protection }, rows, row);
  }

  dispose(): void {
    this.#joined.dispose();
  }

  async #follow(cluster: Cluster, signal: AbortSignal): Promise<TableRows> {
    const isLimited = this.#isConfined || cluster.connection.namespaces.length > 0;
    const reach = isLimited ? namedNamespaces(this.services, cluster) : undefined;
    const listing = await listingOf(cluster, this.request, reach, signal);
    const isEverywhere = listing.resource.namespaced && listing.namespaces.includes(undefined);
    const rows: TableRows = new TableRows(cluster, listing, () => {
      const isRefused = rows.feeds.some(({ error }) => hasCode(error, 'Forbidden'));
      if (isEverywhere && isRefused && !this.#isConfined) {
        this.#isConfined = true;
        this.#joined.rejoin();
      } else this.changed();
    });
    return rows;
  }
}
