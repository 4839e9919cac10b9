import { selectionOf, type Cluster, type Feed, type Subscription } from '../../cluster';
import {
  isKind,
  isServing,
  messageOf,
  POD,
  qualifiedName,
  refOf,
  SERVICE,
  type Disposable,
  type ErrorCode,
  type KubeObject,
  type Pod,
  type Service,
} from '../../model';
import { portOn, routeOfService, type Port, type Route } from './route';

export type BackendState =
  | { readonly type: 'active'; readonly pod: string; readonly port: number }
  | { readonly type: 'waiting' | 'reconnecting'; readonly reason: string }
  | { readonly type: 'failed'; readonly reason: string; readonly code: ErrorCode };

/** Knows at each moment which pod a forward leads to. It keeps to one for as long as that is fit. */
export class Backend implements Disposable {
  state: BackendState = { type: 'waiting', reason: 'Looking for a pod' };
  #pods: Subscription<Pod>;
  readonly #service?: Disposable;
  #chosen?: string;

  constructor(
    private readonly cluster: Cluster,
    private readonly target: KubeObject,
    port: Port,
    private route: Route,
    private readonly changed: () => void,
  ) {
    this.#pods = this.#watchPods();
    if (isKind(target, POD)) this.#chosen = target.metadata.name;
    if (!isKind(target, SERVICE)) return;
    this.#service = cluster.store.subscribe(
      selectionOf<Service>(refOf(cluster.alias, target)),
      ({ items }) => {
        const service = items.get(qualifiedName(target.metadata));
        if (service) this.#reroute(service, port);
      },
    );
  }

  dispose(): void {
    this.#pods.dispose();
    this.#service?.dispose();
  }

  /** A Service's selector is what a blue-green release changes. */
  #reroute(service: Service, port: Port): void {
    const former = this.#pods;
    try {
      this.route = routeOfService(this.cluster, service, port);
      this.#pods = this.#watchPods();
    } catch (error) {
      this.#publish({ type: 'waiting', reason: messageOf(error) });
    }
    former.dispose();
  }

  #watchPods(): Subscription<Pod> {
    return this.cluster.store.subscribe(this.route.pods, (feed) => {
      if (feed.state !== 'loading') this.#publish(this.#stateOf(feed));
    });
  }

  #stateOf({ state, items, error }: Feed<Pod>): BackendState {
    if (!error) return this.#choose([...items.values()]);
    const { code, message: reason } = error;
    if (state === 'stale') return { type: 'reconnecting', reason };
    // Someone who may not list pods can still reach the one that they named.
    if (code === 'Forbidden' && isKind(this.target, POD)) return this.#choose([this.target]);
    return { type: 'failed', reason, code };
  }

  #choose(pods: readonly Pod[]): BackendState {
    const { targetPort } = this.route;
    const named = isKind(this.target, POD) ? this.target.metadata.name : undefined;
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

  #publish(state: BackendState): void {
    this.state = state;
    this.changed();
  }
}
