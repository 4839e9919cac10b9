import { randomUUID } from 'node:crypto';
import type { Disposable, KubeObject } from '../model';
import type { Cluster } from './clusters';
import { Lookup, type Looked } from './lookup';
import { selectionKey, type Subscription, type Watch } from './store';
import { viewOf, type Selection } from './view';

/** Watches whatever the latest look asked for, and says when to look again. Discovery must be read. */
export class LiveLookup implements Disposable {
  readonly #subscriptions = new Map<string, Subscription<KubeObject>>();
  readonly #viewId?: string;
  #revision: number;
  #asked = new Set<string>();
  #isDisposed = false;

  /**
   * A watch that others share can lag behind a write just made, and would then show a new object as
   * missing, or a changed one as still ready. With `isPrivate` the watches are its own.
   */
  constructor(
    readonly cluster: Cluster,
    private readonly changed: () => void,
    { isPrivate = false } = {},
  ) {
    this.#viewId = isPrivate ? randomUUID() : undefined;
    this.#revision = cluster.connection.revision;
  }

  /** Undefined while more is on its way, unless what has come is already known to be out of date. */
  look<T>(find: (lookup: Lookup) => T): Looked<T> | undefined {
    const lookup = this.begin();
    const looked = lookup.answer(find(lookup));
    // What is still loading may lead to the rest again.
    if (!lookup.isLoading) this.#drop((key) => !this.#asked.has(key));
    return lookup.isLoading && looked.currency.state === 'live' ? undefined : looked;
  }

  /** A look that may go on asking for as long as it likes, and so ends no watch. */
  begin(): Lookup {
    const { revision } = this.cluster.connection;
    // A watch that gave up on an expired credential gets another try with the next one.
    if (revision !== this.#revision) this.retryFailed();
    this.#revision = revision;
    this.#asked = new Set();
    return new Lookup(this.cluster, ((selection) => this.#feedOf(selection)) as Watch);
  }

  /** The next look starts the watches anew that have failed. */
  retryFailed(): void {
    this.#drop((_key, { feed }) => feed.state === 'failed');
  }

  dispose(): void {
    this.#isDisposed = true;
    this.#drop(() => true);
  }

  #feedOf(selection: Selection) {
    const key = selectionKey(selection);
    if (this.#isDisposed) return { state: 'loading', items: new Map() };
    const view = viewOf(selection);
    const subscription =
      this.#subscriptions.get(key) ??
      this.cluster.store.subscribeAs(
        { ...view, id: this.#viewId ?? view.id },
        selection,
        this.changed,
      );
    this.#subscriptions.set(key, subscription);
    this.#asked.add(key);
    return subscription.feed;
  }

  #drop(isUnwanted: (key: string, subscription: Subscription<KubeObject>) => boolean): void {
    for (const [key, subscription] of this.#subscriptions) {
      if (!isUnwanted(key, subscription)) continue;
      subscription.dispose();
      this.#subscriptions.delete(key);
    }
  }
}
