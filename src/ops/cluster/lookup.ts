import {
  collectionKey,
  groupBy,
  hasCode,
  POD,
  qualifiedName,
  refKey,
  sameKind,
  type KubeObject,
  type OpsError,
  type Ref,
  type Type,
  type TypeRef,
} from '../model';
import type { Cluster } from './clusters';
import type { Feed } from './feed';
import { selectionOf, selectionsFor, type Watch } from './store';
import type { Item, Selection, View } from './view';

/** An object on the cluster that is being looked at. */
export type Named = Omit<Ref, 'cluster'>;

/** Null if it does not exist, and undefined if that is not known. */
export type LookupResult = KubeObject | null | undefined;

type Narrowing = Omit<Selection, 'type'>;

/** So that the Services or workloads of a large namespace take one request. Pods are too heavy for that. */
const PAGE_SIZE = 2500;
const MOST_READ_BY_NAME = 10;

export function namedAs({ apiVersion, kind, metadata: { namespace, name } }: KubeObject): Named {
  return { apiVersion, kind, ...(namespace && { namespace }), name };
}

export const namedKey = (named: Named) => refKey({ ...named, cluster: '' });

/**
 * Whether an answer holds now. A `stale` one is the last that was known, and an `unknown` one lacks
 * something that could not be read at all. What the user may never read leaves an answer `live`.
 */
export type Freshness =
  { readonly state: 'live' } | { readonly state: 'stale' | 'unknown'; readonly reason: OpsError };

/** What a function has made of one look. */
export interface LookupSnapshot<T> {
  readonly found: T;
  readonly freshness: Freshness;
  /** By kind: why it could not be read, so that the answer may lack objects of it. */
  readonly unread: ReadonlyMap<string, OpsError>;
}

export function isForbidden({ state, error }: Feed<unknown>): boolean {
  return state === 'failed' && error?.code === 'Forbidden';
}

/** The worst among those of some feeds. */
export function freshnessOf(feeds: Iterable<Feed<unknown>>): Freshness {
  let freshness: Freshness = { state: 'live' };
  for (const { state, error: reason } of feeds) {
    if (!reason) continue;
    if (state === 'stale') freshness = { state, reason };
    // A kind that is not found has no objects.
    else if (!hasCode(reason, 'Forbidden', 'NotFound', 'InvalidArgument'))
      return { state: 'unknown', reason };
  }
  return freshness;
}

/**
 * One look at what is known of a cluster. It answers at once, and notes what is still loading or
 * cannot be read. So one plain function serves a single call and a live view alike.
 */
export class Lookup {
  isLoading = false;
  readonly unread = new Map<string, OpsError>();
  readonly #feeds = new Set<Feed<unknown>>();

  constructor(
    readonly cluster: Cluster,
    private readonly source: Watch,
  ) {}

  /** For a caller that has another way if a read is forbidden, and so does not count that as unread. */
  readonly watch: Watch = (selection) => {
    const feed = this.source(selection);
    this.#feeds.add(feed);
    this.isLoading ||= feed.state === 'loading';
    return feed;
  };

  get freshness(): Freshness {
    return freshnessOf(this.#feeds);
  }

  answer<T>(found: T): LookupSnapshot<T> {
    return { found, freshness: this.freshness, unread: this.unread };
  }

  /** A kind in the version that the cluster prefers. */
  served(type: TypeRef) {
    return this.cluster.discovery.known.find(
      (resource) => resource.kind === type.kind && sameKind(resource, type),
    );
  }

  /** Empty for a kind that the cluster lacks. */
  list<T extends KubeObject>(type: Type<T>, narrowing: Narrowing): T[] {
    return this.listIfKnown(type, narrowing) ?? [];
  }

  /** `list`, but undefined while it loads or if it cannot be read. */
  listIfKnown<T extends KubeObject>(type: Type<T>, narrowing: Narrowing): T[] | undefined {
    const feed = this.#feedOf(type, narrowing);
    const items = feed ? this.#itemsOf(type, feed) : new Map();
    return items && ([...items.values()] as T[]);
  }

  /** `watch` for a list too long to keep whole, or with contents that must not be kept. */
  feedAs<T extends Item>(view: View<T>, type: TypeRef, narrowing: Narrowing): Feed<T> {
    const feed: Feed<Item> | undefined = this.#feedOf(type, { ...narrowing, view });
    return (feed ?? { state: 'live', items: new Map() }) as Feed<T>;
  }

  /** Those of all namespaces, or for someone who may not see them, those of one. */
  listAnywhere(type: TypeRef, namespace?: string): KubeObject[] {
    const everywhere = this.list(type, {});
    return namespace && this.unread.has(type.kind) ? this.list(type, { namespace }) : everywhere;
  }

  get(named: Named): LookupResult {
    const exact = this.#exactly(named);
    const items = this.#itemsOf(exact, this.watch(selectionOf(exact)));
    return items && (items.get(qualifiedName(exact)) ?? null);
  }

  /** `get` for any of `wanted`. Many of one kind come from one list, and then only their metadata. */
  among(wanted: readonly Named[]): (named: Named) => LookupResult {
    const distinct = new Map(wanted.map((each) => [namedKey(each), each]));
    const collections = groupBy(distinct.values(), collectionKey);
    return (named) => {
      const isMany = (collections.get(collectionKey(named))?.length ?? 0) > MOST_READ_BY_NAME;
      const feed =
        isMany && this.#feedOf(named, { namespace: named.namespace, metadataOnly: true });
      if (!feed || feed.state === 'failed') return this.get(named);
      const items = this.#itemsOf(named, feed);
      return items && (items.get(qualifiedName(this.#exactly(named))) ?? null);
    };
  }

  /** `get` for any of `refs`, whole. Many of one kind come from one list, if the user may list. */
  each(refs: readonly Ref[]): (ref: Ref) => LookupResult {
    const selectionFor = selectionsFor(refs);
    return (ref) => {
      const shared = this.watch(selectionFor(ref));
      const feed = isForbidden(shared) ? this.watch(selectionOf(ref)) : shared;
      if (feed.error?.code === 'NotFound') return null;
      const items = this.#itemsOf(ref, feed);
      return items && (items.get(qualifiedName(ref)) ?? null);
    };
  }

  #exactly(named: Named): Named {
    const { apiVersion, kind, namespaced } = this.served(named) ?? { ...named, namespaced: true };
    return {
      apiVersion,
      kind,
      namespace: namespaced ? named.namespace : undefined,
      name: named.name,
    };
  }

  #feedOf(type: TypeRef, { namespace, ...narrowing }: Narrowing) {
    const resource = this.served(type);
    if (!resource) return undefined;
    return this.watch({
      pageSize: sameKind(type, POD) ? undefined : PAGE_SIZE,
      ...narrowing,
      type: resource,
      namespace: resource.namespaced ? namespace : undefined,
    });
  }

  #itemsOf({ kind }: TypeRef, { state, error, items }: Feed<KubeObject>) {
    if (state === 'failed' && error) this.unread.set(kind, error);
    return state === 'live' || state === 'stale' ? items : undefined;
  }
}

/** `Not checked: Ingress (forbidden).` Undefined if everything was read. */
export function describeUnread({
  unread,
}: Pick<LookupSnapshot<unknown>, 'unread'>): string | undefined {
  const reasons = [...groupBy(unread, ([, { code }]) => code)].map(([code, kinds]) => {
    const why = code === 'Forbidden' ? 'forbidden' : kinds[0][1].message.replace(/\.$/, '');
    return `${kinds.map(([kind]) => kind).join(', ')} (${why})`;
  });
  return reasons.length > 0 ? `Not checked: ${reasons.join('; ')}.` : undefined;
}

/** `Not up to date: …`, for a view to show above an answer. Undefined if that is live. */
export function describeFreshness(freshness: Freshness): string | undefined {
  if (freshness.state === 'live') return undefined;
  const what = freshness.state === 'stale' ? 'Stale, reconnecting' : 'Not up to date';
  return `${what}. ${freshness.reason.message}`;
}
