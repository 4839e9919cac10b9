import {
  capacityOf,
  LiveLookup,
  Throttler,
  type Cluster,
  type Disposable,
  type NodeCapacity,
} from '../../ops';

/** Pods change far more often than anyone reads a node's sum. */
const PACE_MS = 1000;

/** What the pods on each node request, until it is disposed. */
export class NodeRequests implements Disposable {
  readonly #live: LiveLookup;
  readonly #looks = new Throttler(() => this.#look(), PACE_MS);

  /** `changed` gets the nodes by name, or undefined if the sums cannot be known. */
  constructor(
    cluster: Cluster,
    private readonly changed: (nodes?: ReadonlyMap<string, NodeCapacity>) => void,
  ) {
    this.#live = new LiveLookup(cluster, () => this.#looks.request());
    this.#looks.request();
  }

  dispose(): void {
    this.#looks.dispose();
    this.#live.dispose();
  }

  #look(): void {
    const found = this.#live.look(capacityOf)?.found;
    if (!found) return;
    this.changed(
      'nodes' in found ? new Map(found.nodes.map((node) => [node.ref.name, node])) : undefined,
    );
  }
}
