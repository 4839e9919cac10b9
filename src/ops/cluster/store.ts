import type { Connection } from '../connection';
import {
  collectionKey,
  fieldEquals,
  groupBy,
  onAbort,
  toOpsError,
  typeKey,
  type Disposable,
  type KubeObject,
  type Ref,
  type Type,
} from '../model';
import type { Discovery } from './discovery';
import { LiveFeed, type Feed, type ItemChange } from './feed';
import { viewOf, type Item, type Selection, type View } from './view';
import { Watcher, type WatchTiming } from './watcher';

export interface Subscription<T> extends Disposable {
  readonly feed: Feed<T>;
}

/** Gives what is known of a selection now, and watches it from then on. */
export type Watch = <T extends KubeObject>(selection: Selection<T>) => Feed<T>;

/** The `changes` of all its calls add up to the feed's items. */
type Listener<T> = (feed: Feed<T>, changes: readonly ItemChange<T>[]) => void;

interface Shared {
  readonly feed: LiveFeed<Item>;
  readonly stop: AbortController;
  subscribers: number;
}

const MOST_WATCHED_BY_NAME = 50;

/** A quiet watch ends before a load balancer takes it for idle, which some do after 30 s. */
export const DEFAULT_TIMING: WatchTiming = { watchSeconds: 28, pollSeconds: 10 };

/** The selection that holds one object, or nothing while it does not exist. */
export function selectionOf<T extends KubeObject>(
  ref: Omit<Ref, 'cluster'> & Type<T>,
): Selection<T> {
  return {
    type: ref,
    namespace: ref.namespace,
    name: ref.name,
    fieldSelector: fieldEquals('metadata.name', ref.name),
  };
}

/**
 * What to watch for each of `refs`. Each has a watch of its own, to which its neighbours add no cost,
 * unless there are so many of one kind in one namespace that a watch of them all is the lesser load.
 */
export function selectionsFor(refs: readonly Ref[]): (ref: Ref) => Selection {
  const collections = groupBy(refs, collectionKey);
  return (ref) =>
    (collections.get(collectionKey(ref))?.length ?? 0) <= MOST_WATCHED_BY_NAME
      ? selectionOf(ref)
      : { type: ref, namespace: ref.namespace };
}

/** The same for selections that hold the same objects. */
export function selectionKey(selection: Selection): string {
  const { type, namespace, labelSelector, fieldSelector, metadataOnly, view } = selection;
  const form = view?.id ?? metadataOnly;
  return JSON.stringify([typeKey(type), namespace, labelSelector, fieldSelector, form]);
}

/** One cluster's live data. Equal selections share one watch, which ends with its last subscriber. */
export class Store {
  readonly #shared = new Map<string, Shared>();

  constructor(
    private readonly connection: Connection,
    private readonly discovery: Discovery,
    private readonly timing: WatchTiming,
  ) {}

  /** `listener` is called after each change, and soon after subscribing if there is data already. */
  subscribe<T extends KubeObject>(selection: Selection<T>, listener: Listener<T>): Subscription<T> {
    return this.subscribeAs(viewOf(selection), selection, listener);
  }

  subscribeAs<T extends Item>(
    view: View<T>,
    selection: Selection,
    listener: Listener<T>,
  ): Subscription<T> {
    const key = `${view.id} ${selectionKey(selection)}`;
    const existing = this.#shared.get(key);
    const shared = existing && !existing.feed.ended ? existing : this.#start(view, selection);
    this.#shared.set(key, shared);
    shared.subscribers++;

    const feed = shared.feed as unknown as LiveFeed<T>;
    let active = true;
    let isNew = feed.state !== 'loading' || feed.items.size > 0;
    const tell = (changes: readonly ItemChange<T>[]) => {
      const told = isNew ? Array.from(feed.items.values(), (after) => ({ after })) : changes;
      isNew = false;
      listener(feed, told);
    };
    const listening = feed.onDidChange(tell);
    if (isNew) queueMicrotask(() => active && isNew && tell([]));
    const dispose = () => {
      if (!active) return;
      active = false;
      listening.dispose();
      if (--shared.subscribers > 0) return;
      shared.stop.abort();
      if (this.#shared.get(key) === shared) this.#shared.delete(key);
    };
    return { feed, dispose };
  }

  /**
   * Waits until `check` gives something other than undefined, or throws. It is asked only while the
   * feed is live. A shared feed can be a moment behind a write that was just made, so `check` should
   * look at the UID or generation that it expects.
   */
  async until<T extends KubeObject, R>(
    selection: Selection<T>,
    check: (items: ReadonlyMap<string, T>) => R | undefined,
    signal: AbortSignal,
  ): Promise<R> {
    const held: Disposable[] = [];
    try {
      return await new Promise<R>((resolve, reject) => {
        const consider = ({ state, items, error }: Feed<T>) => {
          try {
            if (state === 'failed') reject(toOpsError(error));
            const result = state === 'live' ? check(items) : undefined;
            if (result !== undefined) resolve(result);
          } catch (thrown) {
            reject(toOpsError(thrown));
          }
        };
        held.push(onAbort(signal, () => reject(toOpsError(signal.reason))));
        held.push(this.subscribe(selection, consider));
      });
    } finally {
      for (const each of held) each.dispose();
    }
  }

  #start(view: View<Item>, selection: Selection): Shared {
    const stop = new AbortController();
    const { transport, closed } = this.connection;
    const closing = onAbort(closed, () => stop.abort(closed.reason));
    const feed = new LiveFeed();
    const open = async () => {
      const resource = await this.discovery.require(selection.type, stop.signal);
      return new Watcher(
        { transport, resource, selection, reader: view.reader(resource) },
        this.timing,
        this.discovery,
      );
    };
    void feed.run(open, stop.signal).finally(() => closing.dispose());
    return { feed, stop, subscribers: 0 };
  }
}
