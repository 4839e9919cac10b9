import {
  requireObject,
  selectionOf,
  type Cluster,
  type FeedState,
  type Selection,
  type Subscription,
} from '../cluster';
import {
  abortable,
  isAmong,
  NODE,
  POD,
  podSelectorOf,
  qualifiedName,
  sameKind,
  WORKLOAD_KINDS,
  type Disposable,
  type KubeObject,
  type OpsError,
  type Ref,
  type TypeRef,
  type Usage,
} from '../model';
import { nodeBoundsView, podBoundsView, usageByObject, type Bounded } from './bounds';
import { metricsResource, sampleView, whyNoMetrics, type MetricsSample } from './samples';

const RUNNING = 'status.phase=Running';

export function hasUsage(type: TypeRef): boolean {
  return isAmong(type, [POD, NODE, ...WORKLOAD_KINDS]);
}

/** The scope that holds the usage of one object. */
export function usageScopeOf(object: KubeObject): Selection {
  const { apiVersion, kind, metadata } = object;
  const { namespace, name } = metadata;
  if (isAmong(object, [POD, NODE])) return selectionOf({ apiVersion, kind, namespace, name });
  return { type: { apiVersion, kind }, namespace, labelSelector: podSelectorOf(object) };
}

const metricsKindFor = (type: TypeRef) => (sameKind(type, NODE) ? 'nodes' : 'pods');

/**
 * What the objects of one kind use, until it is disposed. The scope's selectors choose among pods, or
 * nodes. The metrics API cannot be watched, so the store polls it.
 */
export class LiveUsage implements Disposable {
  /** By `namespace/name`. Undefined until it is known, and empty while there is a problem. */
  items?: ReadonlyMap<string, Usage>;
  problem?: OpsError;
  readonly #listening: Disposable;
  #feeds?: {
    readonly readings: Subscription<MetricsSample>;
    readonly bounds: Subscription<Bounded>;
  };

  constructor(
    private readonly cluster: Cluster,
    private readonly scope: Selection,
    private readonly changed: () => void,
  ) {
    this.#listening = cluster.discovery.onDidChange(() => this.#subscribe());
    this.#subscribe();
    // It may have been installed or repaired since. If this fails too, the reason given stands.
    if (!this.#feeds) cluster.discovery.refresh(cluster.connection.closed).catch(() => undefined);
  }

  dispose(): void {
    this.#listening.dispose();
    this.#feeds?.readings.dispose();
    this.#feeds?.bounds.dispose();
  }

  #subscribe(): void {
    if (this.#feeds) return;
    const { cluster, scope } = this;
    const measured = metricsKindFor(scope.type);
    const type = metricsResource(cluster, measured);
    if (!type) {
      this.problem = whyNoMetrics(cluster);
      this.items = new Map();
      queueMicrotask(this.changed);
      return;
    }
    const fieldSelector = [scope.fieldSelector ?? [], RUNNING].flat().join();
    const [view, selection] =
      measured === 'nodes'
        ? [nodeBoundsView, scope]
        : [podBoundsView, { ...scope, type: POD, fieldSelector }];
    let boundsState: FeedState | undefined;
    this.#feeds = {
      readings: cluster.store.subscribeAs(sampleView, { ...scope, type }, () => this.#update()),
      // Pods change far more often than they are measured.
      bounds: cluster.store.subscribeAs(view, selection, ({ state }) => {
        if (state !== boundsState) this.#update();
        boundsState = state;
      }),
    };
  }

  #update(): void {
    if (!this.#feeds) return;
    const [readings, bounds] = [this.#feeds.readings.feed, this.#feeds.bounds.feed];
    const problem = readings.error ?? bounds.error;
    if (!problem && (readings.state === 'loading' || bounds.state === 'loading')) return;
    this.problem = problem;
    this.items = problem ? new Map() : usageByObject(this.scope.type, readings.items, bounds.items);
    this.changed();
  }
}

/** One look at an object's usage. Undefined if there is none to be had. */
export async function readUsage(
  cluster: Cluster,
  ref: Ref,
  signal: AbortSignal,
): Promise<Usage | undefined> {
  if (!hasUsage(ref) || !metricsResource(cluster, metricsKindFor(ref))) return undefined;
  const scope = usageScopeOf(await requireObject(cluster, ref, signal));
  let usage: LiveUsage | undefined;
  try {
    await abortable(
      new Promise<void>((done) => (usage = new LiveUsage(cluster, scope, done))),
      signal,
    );
    return usage?.items?.get(qualifiedName(ref));
  } finally {
    usage?.dispose();
  }
}
