import { randomUUID } from 'node:crypto';
import { Throttler, Timer, type Disposable, type KubeObject } from '../model';
import type { Cluster } from './clusters';
import { slowServer, type ItemChange } from './feed';
import { Lookup, type Freshness, type LookupSnapshot } from './lookup';
import { selectionKey, type Subscription, type Watch } from './store';
import { viewOf, type Selection } from './view';

/** The transport waits out a server that stalls or throttles, which takes longer than anyone would. */
const LONGEST_LOAD_MS = 10_000;
/** When watches that gave up start again: soon if nothing is known without them. */
const RETRY_MS = { live: 60_000, stale: 60_000, unknown: 5000 };

/** Watches whatever the latest look asked for, and says when to look again. Discovery must be read. */
export class LiveLookup implements Disposable {
  readonly #subscriptions = new Map<string, Subscription<KubeObject>>();
  readonly #viewId?: string;
  readonly #deadline = new Timer(() => {
    this.#isOverdue = true;
    this.changed([]);
  });
  readonly #retries = new Throttler(() => {
    this.retryFailed();
    this.changed([]);
  }, RETRY_MS.unknown);
  #retriedAt = Date.now();
  #isOverdue = false;
  #revision: number;
  #asked = new Set<string>();
  #isDisposed = false;

  /**
   * A watch that others share can lag behind a write just made, and would then show a new object as
   * missing, or a changed one as still ready. With `isPrivate` the watches are its own.
   */
  constructor(
    readonly cluster: Cluster,
    private readonly changed: (changes: readonly ItemChange<KubeObject>[]) => void,
    { isPrivate = false } = {},
  ) {
    this.#viewId = isPrivate ? randomUUID() : undefined;
    this.#revision = cluster.connection.revision;
  }

  /** Undefined while more is on its way, unless that takes too long or what has come is out of date. */
  look<T>(find: (lookup: Lookup) => T): LookupSnapshot<T> | undefined {
    const lookup = this.begin();
    const looked = lookup.answer(find(lookup));
    // What is still loading may lead to the rest again.
    if (!lookup.isLoading) this.#drop((key) => !this.#asked.has(key));
    const isAwaited = lookup.isLoading && looked.freshness.state === 'live';
    if (isAwaited && !this.#isOverdue) {
      this.#deadline.start(LONGEST_LOAD_MS);
      return undefined;
    }
    this.#deadline.cancel();
    this.#isOverdue = isAwaited;
    const freshness: Freshness = isAwaited
      ? { state: 'unknown', reason: slowServer() }
      : looked.freshness;
    if ([...this.#subscriptions.values()].some(hasFailed))
      this.#retries.request(this.#retriedAt + RETRY_MS[freshness.state]);
    return { ...looked, freshness };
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
    this.#retriedAt = Date.now();
    this.#drop((_key, subscription) => hasFailed(subscription));
  }

  dispose(): void {
    this.#isDisposed = true;
    this.#deadline.dispose();
    this.#retries.dispose();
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
        (_feed, changes) => this.changed(changes),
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

function hasFailed({ feed }: Subscription<KubeObject>): boolean {
  return feed.state === 'failed';
}
