import {
  qualifiedName,
  selectionOf,
  type Cluster,
  type Disposable,
  type Feed,
  type KubeObject,
  type Ref,
  type Selection,
  type Subscription,
} from '../../ops';

/** From this many objects of one kind in one namespace, they share a watch of them all. */
const WORTH_A_COLLECTION = 10;

const collectionKey = ({ apiVersion, kind, namespace = '' }: Ref) =>
  `${apiVersion} ${kind} ${namespace}`;
const objectKey = (ref: Ref) => `${collectionKey(ref)} ${ref.name}`;

/** Follows a changing set of objects through a cluster's shared watches. */
export class LiveObjects implements Disposable {
  #subscriptions = new Map<string, Subscription<KubeObject>>();

  constructor(
    readonly cluster: Cluster,
    private readonly changed: () => void,
  ) {}

  follow(refs: readonly Ref[]): void {
    const sizes = new Map<string, number>();
    for (const key of refs.map(collectionKey)) sizes.set(key, (sizes.get(key) ?? 0) + 1);
    const wanted = new Map(
      refs.map((ref): [string, Selection] =>
        (sizes.get(collectionKey(ref)) ?? 0) < WORTH_A_COLLECTION
          ? [objectKey(ref), selectionOf(ref)]
          : [collectionKey(ref), { type: ref, namespace: ref.namespace }],
      ),
    );
    const former = this.#subscriptions;
    this.#subscriptions = new Map(
      [...wanted].map(([key, selection]) => [
        key,
        former.get(key) ?? this.cluster.store.subscribe(selection, this.changed),
      ]),
    );
    for (const [key, subscription] of former) if (!wanted.has(key)) subscription.dispose();
  }

  /** `object` is null if the watch says that there is none, and undefined if it cannot tell. */
  look(ref: Ref): { state?: Feed<unknown>['state']; object?: KubeObject | null } {
    const { feed } =
      this.#subscriptions.get(objectKey(ref)) ?? this.#subscriptions.get(collectionKey(ref)) ?? {};
    const object =
      feed?.state === 'live' ? (feed.items.get(qualifiedName(ref)) ?? null) : undefined;
    return { state: feed?.state, object };
  }

  dispose(): void {
    this.follow([]);
  }
}
