import {
  freshnessOf,
  GAUGED,
  hasUsage,
  isAmong,
  LiveUsage,
  NODE,
  POD,
  qualifiedName,
  rowView,
  sameKind,
  Trend,
  Verdicts,
  type Cluster,
  type Disposable,
  type Gauged,
  type NodeCapacity,
  type OpsError,
  type Resource,
  type Row,
  type Selectors,
  type Subscription,
  type Usage,
} from '../../ops';
import type { UsageWithTrends } from './columns';
import { NodeRequests } from './node-requests';

const keyOfRow = ({ metadata }: Row) => metadata.uid ?? qualifiedName(metadata);

/** One kind's rows in some namespaces, with their usage while that is wanted. */
export class TableRows implements Disposable {
  readonly byKey = new Map<string, Row>();
  /** For a table of nodes, by name. Undefined until it is known, and for someone who may not list all pods. */
  nodeRequests?: ReadonlyMap<string, NodeCapacity>;
  #requests?: NodeRequests;
  /** The keys that have changed since they were last taken. */
  readonly #dirty = new Set<string>();
  readonly #lists: Subscription<Row>[];
  readonly #listed = new Map<string, Row>();
  readonly #verdicts: Verdicts;
  readonly #measured = new Map<string, { usage: Usage; trends: Record<Gauged, Trend> }>();
  #usages: LiveUsage[] = [];
  /** Of the latest try, which is kept while none is polled. */
  #usageState?: { readonly problem?: OpsError };
  /** The verdict on any row may have changed. */
  #isAllDirty = false;

  /** Among `namespaces`, undefined stands for all. */
  constructor(
    readonly cluster: Cluster,
    readonly resource: Resource,
    private readonly namespaces: readonly (string | undefined)[],
    private readonly selectors: Selectors,
    private readonly changed: () => void,
  ) {
    const changedAll = () => {
      this.#isAllDirty = true;
      changed();
    };
    this.#verdicts = new Verdicts(cluster, changedAll, {
      isAcrossNamespaces: namespaces.includes(undefined),
    });
    this.#lists = namespaces.map((namespace) => {
      const selection = { type: resource, namespace, ...selectors };
      return cluster.store.subscribeAs(rowView, selection, (_feed, changes) => {
        for (const { before, after } of changes) {
          if (before) this.#listed.delete(keyOfRow(before));
          if (after) this.#listed.set(keyOfRow(after), after);
          for (const row of [before, after]) if (row) this.#dirty.add(keyOfRow(row));
        }
        // With no change, it is the list's state that has changed.
        (changes.length > 0 ? changed : changedAll)();
      });
    });
  }

  get feeds() {
    return this.#lists.map(({ feed }) => feed);
  }

  /** Undefined until the metrics API has answered, and for a kind that uses nothing. */
  get usageState(): { readonly problem?: OpsError } | undefined {
    return this.#usageState;
  }

  measuredOf(key: string): UsageWithTrends | undefined {
    return this.#measured.get(key);
  }

  /** Brings `byKey` up to date, and gives the keys that have come, changed or gone. */
  takeChanged(): string[] {
    const suspected = this.#isAllDirty
      ? new Set([...this.#dirty, ...this.#listed.keys()])
      : this.#dirty;
    const freshness = freshnessOf(this.feeds);
    const changed = [...suspected].filter((key) => {
      const row = this.#listed.get(key);
      const [was, is] = [
        this.byKey.get(key),
        row && this.#verdicts.of(this.resource, row, freshness),
      ];
      if (is) this.byKey.set(key, is);
      else for (const held of [this.byKey, this.#measured]) held.delete(key);
      return was !== is || this.#dirty.has(key);
    });
    this.#dirty.clear();
    this.#isAllDirty = false;
    return changed;
  }

  /** The metrics API is polled, so that stops while nobody looks. */
  measure(isWanted: boolean): void {
    if (isWanted === this.#usages.length > 0 || !hasUsage(this.resource)) return;
    for (const usage of this.#usages) usage.dispose();
    this.#requests?.dispose();
    this.#requests =
      isWanted && sameKind(this.resource, NODE)
        ? new NodeRequests(this.cluster, (nodes) => this.#recordRequests(nodes))
        : undefined;
    // A workload's labels need not be those of its pods.
    const { labelSelector } = isAmong(this.resource, [POD, NODE]) ? this.selectors : {};
    this.#usages = (isWanted ? this.namespaces : []).map(
      (namespace) =>
        new LiveUsage(this.cluster, { type: this.resource, namespace, labelSelector }, () =>
          this.#record(),
        ),
    );
  }

  #recordRequests(nodes: TableRows['nodeRequests']): void {
    this.nodeRequests = nodes;
    for (const key of this.#listed.keys()) this.#dirty.add(key);
    this.changed();
  }

  #record(): void {
    if (this.#usages.some(({ items }) => !items)) return;
    const problems = this.#usages.flatMap(({ problem }) => problem ?? []);
    this.#usageState = {
      problem: problems.length === this.#usages.length ? problems[0] : undefined,
    };
    const all = new Map(this.#usages.flatMap(({ items = [] }) => [...items]));
    for (const [key, row] of this.#listed) {
      const [usage, known] = [all.get(qualifiedName(row.metadata)), this.#measured.get(key)];
      if (usage?.time === known?.usage.time) continue;
      this.#dirty.add(key);
      this.#measured.delete(key);
      if (!usage) continue;
      const trends = known?.trends ?? { cpu: new Trend(), memory: new Trend() };
      for (const { resource } of GAUGED) trends[resource].add(usage[resource].used);
      this.#measured.set(key, { usage, trends });
    }
    this.changed();
  }

  dispose(): void {
    this.measure(false);
    for (const held of [this.#verdicts, ...this.#lists]) held.dispose();
  }
}
