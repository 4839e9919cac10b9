import * as vscode from 'vscode';
import type {
  Line,
  Narrowing,
  FilterAndOrder,
  ToHost,
  ToPage,
} from '../../../webview/table/protocol';
import { namedNamespaces } from '../../editor/connection/namespaces';
import { Pacer } from '../panels/pacer';
import type { Panel, PanelKind, PanelRequest, Presenter } from '../panels/panel';
import { announce, messageWithHint } from '../../editor/ui/notify';
import { pickMany, separator, withProgress } from '../../editor/ui/prompts';
import type { Services } from '../../editor/window/services';
import {
  count,
  groupBy,
  groupKind,
  listNamespaces,
  listSome,
  type Cluster,
  type TypeRef,
} from '../../ops';
import { objectNode } from '../../tree/objects';
import { PageCluster } from '../panels/page-cluster';
import { PageRows } from '../panels/page-rows';
import {
  chosenColumns,
  labelColumn,
  NAMESPACE_COLUMN,
  requestColumns,
  serverColumns,
  usageColumns,
  type TableColumn,
} from './columns';
import { TableRows } from './rows';

interface TableRequest extends PanelRequest, Narrowing, FilterAndOrder {
  readonly type: TypeRef;
  /** `Pods` */
  readonly plural: string;
  /** None stands for all. */
  readonly namespaces: readonly string[];
}

const COLUMNS_KEY = 'tableColumns.v1';
const DRAW_EVERY_MS = 200;
/** An empty page gets a screenful at once, and then the rest in parts that hold up nothing. */
const LINES_AT_ONCE = { first: 100, later: 2500 };

export const TABLE: PanelKind<TableRequest> = {
  page: 'table',
  describe({ plural, namespaces }) {
    const subject = namespaces.length > 0 ? `${plural} in ${listSome(namespaces, 2)}` : plural;
    return { title: subject, subject };
  },
  present: (services, panel) => new TablePresenter(services, panel),
};

/** Sends the page each line once, and then what changes. The page sorts and filters. */
class TablePresenter implements Presenter {
  readonly #pacer = new Pacer(() => this.#draw());
  readonly #source: PageCluster<TableRows>;
  readonly #rows: PageRows;
  readonly #listening: vscode.Disposable;
  /** The keys of the lines that the page lacks, or has an older version of. */
  #unsent = new Set<string>();
  #drawn?: { readonly rows?: TableRows; readonly titles: string; readonly isLoading: boolean };

  constructor(
    private readonly services: Services,
    private readonly panel: Panel<TableRequest, ToPage>,
  ) {
    const changed = () => this.#pacer.ask();
    const join = (cluster: Cluster, signal: AbortSignal) => this.#follow(cluster, signal);
    this.#source = new PageCluster(services, panel.request.cluster, join, changed);
    this.#listening = panel.tab.onDidChangeViewState(changed);
    this.#rows = new PageRows(services, panel, (key) => {
      const { held, protection } = this.#source;
      const row = held?.byKey.get(key);
      return held && row && objectNode({ services, cluster: held.cluster, protection }, held, row);
    });
    // The list need not wait for the page to load.
    this.#source.rejoin();
  }

  async receive(message: ToHost): Promise<void> {
    switch (message.type) {
      case 'ready':
        this.panel.post({ type: 'setup', given: this.panel.request });
        this.#drawn = { titles: '', isLoading: true };
        this.#pacer.ask();
        return;
      case 'sift': {
        this.panel.amend(message.filterAndOrder);
        return;
      }
      case 'narrow': {
        this.#amend({
          labelSelector: undefined,
          fieldSelector: undefined,
          ...message.narrowing,
        });
        return;
      }
      case 'chooseNamespaces':
        return this.#chooseNamespaces();
      case 'chooseColumns':
        return this.#chooseColumns();
      case 'copy':
        await vscode.env.clipboard.writeText(message.text);
        announce(`Copied ${count(message.lines, 'row')}`);
        return;
      default:
        return this.#rows.receive(message);
    }
  }

  dispose(): void {
    for (const held of [this.#pacer, this.#source, this.#rows, this.#listening]) held.dispose();
  }

  async #follow(cluster: Cluster, signal: AbortSignal): Promise<TableRows> {
    const { type, namespaces, labelSelector, fieldSelector } = this.panel.request;
    const resource = await cluster.discovery.require(type, signal);
    const places = namespaces.length > 0 ? namespaces : [undefined];
    return new TableRows(cluster, resource, places, { labelSelector, fieldSelector }, () =>
      this.#pacer.ask(),
    );
  }

  #amend(change: Partial<TableRequest>): void {
    this.panel.amend(change);
    this.#source.rejoin();
  }

  #offered(rows: TableRows): TableColumn[] {
    const [first] = rows.byKey.values();
    const { resource, usageState } = rows;
    const isSpread = resource.namespaced && this.panel.request.namespaces.length !== 1;
    return [
      ...(isSpread ? [NAMESPACE_COLUMN] : []),
      ...serverColumns(first?.columns ?? []),
      ...(usageState && !usageState.problem ? usageColumns(resource) : []),
      ...(rows.nodeRequests ? requestColumns(rows.nodeRequests) : []),
    ];
  }

  get #choices(): Record<string, Record<string, boolean> | undefined> {
    return this.services.context.globalState.get(COLUMNS_KEY, {});
  }

  #columns(rows: TableRows): TableColumn[] {
    return chosenColumns(this.#offered(rows), this.#choices[groupKind(rows.resource)] ?? {});
  }

  #draw(): number {
    const { held: rows, error } = this.#source;
    if (!this.#drawn) return 0;
    const keys = rows?.takeChanged() ?? [];
    const { feeds = [], usageState } = rows ?? {};
    const isListing = !error && (!rows || feeds.some(({ state }) => state === 'loading'));
    const columns = rows ? this.#columns(rows) : [];
    const titles = columns.map(({ title }) => title);
    const isNew = this.#drawn.rows !== rows;
    const isWhole = isNew || this.#drawn.titles !== titles.join();
    this.#unsent = new Set(isWhole ? rows?.byKey.keys() : [...this.#unsent, ...keys]);
    // With other columns the page starts again, and must not seem to lose lines.
    const most = isNew ? LINES_AT_ONCE.first : isWhole ? Infinity : LINES_AT_ONCE.later;
    const sent = [...this.#unsent].slice(0, most);
    for (const key of sent) this.#unsent.delete(key);
    if (this.#unsent.size > 0) this.#pacer.ask();
    const isLoading = isListing || (this.#unsent.size > 0 && (isNew || this.#drawn.isLoading));
    this.#drawn = { rows, titles: titles.join(), isLoading };
    // Usage comes second, so that it holds up no row.
    rows?.measure(this.panel.tab.visible && !isLoading);
    const lineOf = (key: string): Line | [] => {
      const row = rows?.byKey.get(key);
      if (!row) return [];
      const cells = columns.map((column) => column.cellOf(row, rows?.measuredOf(key)));
      return {
        key,
        cells,
        health: row.health && { state: row.health.state, reason: row.health.reason },
      };
    };
    const troubled = feeds.find((feed) => feed.error);
    const problem = error ?? troubled?.error;
    const { namespaces } = this.panel.request;
    this.panel.post({
      type: 'update',
      columns: titles,
      isWhole,
      changed: sent.flatMap(lineOf),
      gone: keys.filter((key) => !rows?.byKey.has(key)),
      isLoading,
      problem:
        problem &&
        `${troubled?.state === 'stale' ? 'Stale, reconnecting. ' : ''}${messageWithHint(problem)}`,
      note: usageState?.problem && `No CPU or memory: ${usageState.problem.message}`,
      scope: rows?.resource.namespaced ? listSome(namespaces, 2) || 'All namespaces' : undefined,
    });
    return rows?.byKey.size ? DRAW_EVERY_MS : 0;
  }

  async #chooseNamespaces(): Promise<void> {
    const { cluster: key, namespaces: now } = this.panel.request;
    const cluster = await this.services.clusters.reopen(key);
    const listed = await withProgress('Listing namespaces', (signal) =>
      listNamespaces(cluster, signal),
    );
    const names = new Set([...now, ...(listed ?? namedNamespaces(this.services, cluster))]);
    const namespaces = await pickMany(
      [...names].map((name) => ({ label: name, value: name, picked: now.includes(name) })),
      { title: 'Namespaces', placeholder: 'Select none to show all namespaces' },
    );
    this.#amend({ namespaces });
  }

  async #chooseColumns(): Promise<void> {
    const rows = this.#source.held;
    if (!rows) return;
    const shown = this.#columns(rows);
    const labels = new Set(
      [...rows.byKey.values()].flatMap(({ metadata }) => Object.keys(metadata.labels ?? {})),
    );
    const all = [...this.#offered(rows), ...[...labels].sort().map(labelColumn), ...shown];
    const offered = [...new Map(all.map((each) => [each.title, each])).values()];
    const picked = await pickMany(
      [...groupBy(offered, ({ group }) => group)].flatMap(([group, members]) => [
        separator(group),
        ...members.map(({ title }) => ({
          label: title,
          value: title,
          picked: shown.some((each) => each.title === title),
        })),
      ]),
      { title: `Columns of ${this.panel.request.plural}` },
    );
    const unusual = offered.filter(({ title, isUsual }) => picked.includes(title) !== isUsual);
    await this.services.context.globalState.update(COLUMNS_KEY, {
      ...this.#choices,
      [groupKind(rows.resource)]: Object.fromEntries(
        unusual.map(({ title, isUsual }) => [title, !isUsual]),
      ),
    });
    this.#pacer.ask();
  }
}
