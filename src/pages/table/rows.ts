import {
  freshnessOf,
  GAUGED,
  hasUsage,
  isAmong,
  LiveUsage,
  NODE,
  POD,
  qualifiedName,
  sameKind,
  Trend,
  Verdicts,
  type Cluster,
  type Column,
  type Disposable,
  type Gauged,
  type NodeCapacity,
  type OpsError,
  type Resource,
  type Row,
  type Usage,
} from '../../ops';
import type { UsageWithTrends } from './columns';
import type { TableListing } from './listing';
import { NodeRequests } from './node-requests';

/** Looking at a verdict costs far less than sending a line. */
const VERDICTS_PER_LINE = 4;

const keyOfRow = ({ metadata }: Row) => metadata.uid ?? qualifiedName(metadata);

/** One kind's rows in some namespaces, with their usage while that is wanted. */
export class TableRows implements Disposable {
  readonly resource: Resource;
  /** The server's, as of the latest row. */
  columns: readonly Column[] = [];
  /** The rows that have been taken, with their verdicts. */
  readonly byKey = new Map<string, Row>();
  /** For a table of nodes, by name. Undefined until it is known, and for someone who may not list all pods. */
  nodeRequests?: ReadonlyMap<string, NodeCapacity>;
  #requests?: NodeRequests;
  /** The keys that have changed since they were last taken. */
  readonly #dirty = new Set<string>();
  /** Those whose verdict may have changed. */
  #doubted = new Set<string>();
  readonly #lists: ReturnType<TableListing['follow']>;
  readonly #listed = new Map<string, Row>();
  readonly #verdicts: Verdicts;
  readonly #measured = new Map<string, { usage: Usage; trends: Record<Gauged, Trend> }>();
  #usages: LiveUsage[] = [];
  /** Of the latest try, which is kept while none is polled. */
  #usageState?: { readonly problem?: OpsError };
  /** The verdict on any row may have changed. */
  #isAllDoubted = false;
  #wasComplete = false;

  constructor(
    readonly cluster: Cluster,
    readonly listing: TableListing,
    private readonly changed: () => void,
  ) {
    this.resource = listing.resource;
    const doubtAll = () => {
      this.#isAllDoubted = true;
      changed();
    };
    this.#verdicts = new Verdicts(cluster, doubtAll, {
      isAcrossNamespaces: listing.namespaces.includes(undefined),
    });
    this.#lists = listing.follow((changes) => {
      for (const { before, after } of changes) {
        if (before) this.#listed.delete(keyOfRow(before));
        if (after) this.#listed.set(keyOfRow(after), after);
        for (const row of [before, after]) if (row) this.#dirty.add(keyOfRow(row));
        this.columns = after?.columns ?? this.columns;
      }
      // With no change, it is the list's state that has changed.
      (changes.length > 0 ? changed : doubtAll)();
    });
  }

  get isEmpty(): boolean {
    return this.#listed.size === 0;
  }

  get isListing(): boolean {
    return this.feeds.some(({ state }) => state === 'loading');
  }

  /** The whole of the first list has been taken. */
  get isComplete(): boolean {
    return (this.#wasComplete ||= !this.isListing && this.byKey.size >= this.#listed.size);
  }

  get isBehind(): boolean {
    return this.#dirty.size + this.#doubted.size > 0 || this.#isAllDoubted;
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

  /** Brings about `most` rows of `byKey` up to date, and gives the keys that have come, changed or gone. */
  takeChanged(most: number): string[] {
    const freshness = freshnessOf(this.feeds);
    const judge = (key: string) => {
      const [was, row] = [this.byKey.get(key), this.#listed.get(key)];
      const is = row && this.#verdicts.of(this.resource, row, freshness);
      if (is) this.byKey.set(key, is);
      else for (const held of [this.byKey, this.#measured]) held.delete(key);
      return was !== is;
    };
    const taken = takeSome(this.#dirty, most);
    taken.forEach(judge);
    if (this.#isAllDoubted && this.#doubted.size === 0) {
      this.#doubted = new Set(this.byKey.keys());
      this.#isAllDoubted = false;
    }
    for (const key of takeSome(this.#doubted, most * VERDICTS_PER_LINE)) {
      if (!judge(key)) continue;
      if (taken.length < most) taken.push(key);
      else this.#dirty.add(key);
    }
    return taken;
  }

  /** Has every row taken again. */
  touchAll(): void {
    for (const key of this.byKey.keys()) this.#dirty.add(key);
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
    const { labelSelector } = isAmong(this.resource, [POD, NODE]) ? this.listing.selectors : {};
    this.#usages = (isWanted ? this.listing.namespaces : []).map(
      (namespace) =>
        new LiveUsage(this.cluster, { type: this.resource, namespace, labelSelector }, () =>
          this.#record(),
        ),
    );
  }

  #recordRequests(nodes: TableRows['nodeRequests']): void {
    this.nodeRequests = nodes;
    this.touchAll();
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

function takeSome(keys: Set<string>, most: number): string[] {
  const taken: string[] = [];
  for (const key of keys) {
    if (taken.length >= most) break;
    taken.push(key);
    keys.delete(key);
  }
  return taken;
}
