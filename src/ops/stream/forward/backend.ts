import {
  objectView,
  selectionOf,
  WorkloadPods,
  type Cluster,
  type Subscription,
} from '../../cluster';
import {
  isKind,
  isServing,
  messageOf,
  POD,
  refOf,
  SERVICE,
  type Disposable,
  type ErrorCode,
  type KubeObject,
  type Pod,
} from '../../model';
import { portOn, routeOfService, type Port, type ForwardRoute } from './route';

export type BackendState =
  | { readonly type: 'active'; readonly pod: string; readonly port: number }
  | { readonly type: 'waiting' | 'reconnecting'; readonly reason: string }
  | { readonly type: 'failed'; readonly reason: string; readonly code: ErrorCode };

/** Knows at each moment which pod a forward leads to. It keeps to one for as long as that is fit. */
export class ForwardBackend implements Disposable {
  state: BackendState = { type: 'waiting', reason: 'Looking for a pod' };
  /** The pod that the user named, which comes before any that would replace it. */
  readonly #named?: Subscription<Pod>;
  readonly #pods?: WorkloadPods;
  #chosen?: string;

  constructor(
    private readonly cluster: Cluster,
    private readonly target: KubeObject,
    private readonly port: Port,
    { podsOf }: ForwardRoute,
    private readonly changed: () => void,
  ) {
    const update = () => this.#update();
    this.#pods = podsOf && new WorkloadPods(cluster, podsOf, objectView<Pod>());
    this.#pods?.onDidChange(update);
    if (!isKind(target, POD)) return;
    this.#named = cluster.store.subscribe(selectionOf<Pod>(refOf(cluster.alias, target)), update);
    this.#chosen = target.metadata.name;
  }

  dispose(): void {
    this.#named?.dispose();
    this.#pods?.dispose();
  }

  #update(): void {
    const feeds = [this.#named?.feed, this.#pods?.feed].filter((feed) => feed !== undefined);
    if (feeds.some(({ state }) => state === 'loading')) return;
    // Someone who may not list pods can still reach the one that they named.
    const { state, error } = feeds[0] ?? {};
    if (!error) this.state = this.#route(feeds.flatMap(({ items }) => [...items.values()]));
    else if (state === 'stale') this.state = { type: 'reconnecting', reason: error.message };
    else this.state = { type: 'failed', reason: error.message, code: error.code };
    this.changed();
  }

  /** A Service's selector and ports are what a blue-green release changes. */
  #route(pods: readonly Pod[]): BackendState {
    const subject = this.#named ? this.target : this.#pods?.subject;
    if (!subject) return { type: 'waiting', reason: `The ${this.target.kind} was deleted` };
    if (!isKind(subject, SERVICE)) return this.#choose(pods, this.port);
    try {
      return this.#choose(pods, routeOfService(this.cluster, subject, this.port).targetPort);
    } catch (error) {
      return { type: 'waiting', reason: messageOf(error) };
    }
  }

  #choose(pods: readonly Pod[], targetPort: Port): BackendState {
    const named = this.#named && this.target.metadata.name;
    const running = pods.filter(
      ({ metadata, status }) => status?.phase === 'Running' && !metadata.deletionTimestamp,
    );
    // One who names a pod may well want to see why it is not ready.
    const fit = running.filter((pod) => pod.metadata.name === named || isServing(pod));
    const listening = fit.flatMap((pod) => {
      const port = portOn(pod, targetPort);
      return port === undefined ? [] : [{ pod: pod.metadata.name, port }];
    });
    const chosen = listening.find(({ pod }) => pod === this.#chosen) ?? listening[0];
    this.#chosen = chosen?.pod;
    if (chosen) return { type: 'active', ...chosen };
    return {
      type: 'waiting',
      reason: fit.length > 0 ? `No ready pod has a port named ${targetPort}` : 'No pod is ready',
    };
  }
}
