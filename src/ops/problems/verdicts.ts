import { isDeepStrictEqual } from 'node:util';
import { rowOf, type Row } from '../browse';
import type { Cluster, Freshness } from '../cluster';
import { asOf, healthSource } from '../health';
import { onAbort, type Disposable, type KubeObject, type TypeRef } from '../model';
import type { CoverageOptions } from './coverage';
import { ProblemMonitor, type ProblemReport, type Shown } from './monitor';

const WHOLE_CLUSTER = new WeakMap<Cluster, ProblemMonitor>();

/** Checks all of a cluster. While it does, every view of that cluster takes its verdicts from here. */
export function monitorCluster(
  cluster: Cluster,
  options: Pick<CoverageOptions, 'namedNamespaces'>,
  changed: (report: ProblemReport) => void,
): ProblemMonitor {
  const monitor = new ProblemMonitor(cluster, options, changed);
  WHOLE_CLUSTER.set(cluster, monitor);
  return monitor;
}

/** The monitor of the whole cluster, if one runs and looks in that namespace. */
export function runningMonitor(cluster: Cluster, namespace?: string): ProblemMonitor | undefined {
  const whole = WHOLE_CLUSTER.get(cluster);
  return whole && !whole.stopped.aborted && whole.covers(namespace) ? whole : undefined;
}

interface VerdictOptions {
  /** The view lists all namespaces at once, so one watch of each kind is less than one in each. */
  readonly isAcrossNamespaces?: boolean;
  /** For a single answer, which must not be one that another view read a moment ago. */
  readonly isPrivate?: boolean;
}

/** The verdicts on the objects of one view. It follows only what they depend on, from when it is first asked. */
export class Verdicts implements Disposable {
  /** By namespace, with `''` for all. */
  readonly #own = new Map<string, ProblemMonitor>();
  readonly #judged = new WeakMap<Row, { shown: Shown; row: Row }>();
  readonly #rows = new WeakMap<KubeObject, Row>();
  #shared?: { readonly monitor: ProblemMonitor; readonly listening: readonly Disposable[] };
  #isDisposed = false;

  constructor(
    private readonly cluster: Cluster,
    private readonly changed: () => void,
    private readonly options: VerdictOptions = {},
  ) {}

  /** Whether what it has been asked about so far may yet turn out otherwise. */
  get isChecking(): boolean {
    return [this.#shared?.monitor, ...this.#own.values()].some((each) => each?.report.isChecking);
  }

  /** The row with its verdict. It stays the same object for as long as both do. `freshness` is the row's own. */
  of(type: TypeRef, row: Row, freshness?: Freshness): Row {
    if (healthSource(type) === 'none' || this.#isDisposed) return row;
    const { health, alert, remarks = row.remarks } = this.#monitorFor(row).shownFor({ type, row });
    const shown = {
      health: health && freshness ? asOf(health, freshness) : health,
      alert,
      remarks,
    };
    if (shown.health === row.health && alert === row.alert && remarks === row.remarks) return row;
    const known = this.#judged.get(row);
    if (known && isDeepStrictEqual(known.shown, shown)) return known.row;
    const judged = { ...row, ...shown };
    this.#judged.set(row, { shown, row: judged });
    return judged;
  }

  ofObject(object: KubeObject, freshness?: Freshness): Row {
    const row = this.#rows.get(object) ?? rowOf(object);
    this.#rows.set(object, row);
    return this.of(object, row, freshness);
  }

  dispose(): void {
    this.#isDisposed = true;
    this.#unshare();
    for (const monitor of this.#own.values()) monitor.dispose();
  }

  #monitorFor({ metadata }: Row): ProblemMonitor {
    const { cluster, options } = this;
    const { namespaces } = cluster.connection;
    const whole = options.isPrivate ? undefined : runningMonitor(cluster, metadata.namespace);
    if (whole) return this.#share(whole);
    const namespace = options.isAcrossNamespaces ? undefined : metadata.namespace;
    const monitor =
      this.#own.get(namespace ?? '') ??
      new ProblemMonitor(
        cluster,
        { namespace, namedNamespaces: namespaces, isOnDemand: true },
        this.changed,
      );
    this.#own.set(namespace ?? '', monitor);
    return monitor;
  }

  #share(monitor: ProblemMonitor): ProblemMonitor {
    if (this.#shared?.monitor === monitor) return monitor;
    this.#unshare();
    const ended = () => {
      this.#unshare();
      this.changed();
    };
    const listening = [monitor.onDidReport(this.changed), onAbort(monitor.stopped, ended)];
    this.#shared = { monitor, listening };
    return monitor;
  }

  #unshare(): void {
    for (const each of this.#shared?.listening ?? []) each.dispose();
    this.#shared = undefined;
  }
}
