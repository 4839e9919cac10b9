import { isForbidden, type Item, type Lookup, type View } from '../cluster';
import {
  metricsResource,
  sampleView,
  whyNoMetrics,
  type MetricsKind,
  type MetricsSample,
} from '../metrics';
import type { OpsError, TypeRef } from '../model';
import { forbiddenExceptIn, type CoverageOptions } from '../problems';

export type OverviewScope = Pick<CoverageOptions, 'namespace' | 'namedNamespaces'>;

/** As much of one kind as could be read. */
export interface ListedKind<T> {
  /** By `namespace/name`. */
  readonly items: ReadonlyMap<string, T>;
  /** Whether an object of this namespace that is not among the items does not exist. */
  readonly covers: (namespace?: string) => boolean;
  /** Why some may be lacking. */
  readonly gap?: { readonly error: OpsError; readonly reason: string };
}

export interface KindSource<T extends Item> {
  readonly type: TypeRef;
  readonly view: View<T>;
  readonly fieldSelector?: string;
}

/** Looks where Needs Attention does: everywhere, or in the named namespaces for someone who may not. */
export function listIn<T extends Item>(
  lookup: Lookup,
  scope: OverviewScope,
  source: KindSource<T>,
): ListedKind<T> {
  const { namespace, namedNamespaces } = scope;
  if (namespace !== undefined) return listEach(lookup, [namespace], source);
  if (lookup.cluster.connection.namespaces.length > 0)
    return listEach(lookup, namedNamespaces, source);
  const isRefused = isForbidden(feedOf(lookup, undefined, source));
  return listEach(lookup, [undefined, ...(isRefused ? namedNamespaces : [])], source);
}

export function listAll<T extends Item>(lookup: Lookup, source: KindSource<T>): ListedKind<T> {
  return listEach(lookup, [undefined], source);
}

/** Without a scope, those of the whole cluster. */
export function listMetrics(
  lookup: Lookup,
  kind: MetricsKind,
  scope?: OverviewScope,
): ListedKind<MetricsSample> {
  const type = metricsResource(lookup.cluster, kind);
  if (!type) {
    const error = whyNoMetrics(lookup.cluster);
    return { items: new Map(), covers: () => false, gap: { error, reason: error.message } };
  }
  const source = { type, view: sampleView };
  return scope ? listIn(lookup, scope, source) : listAll(lookup, source);
}

function feedOf<T extends Item>(
  lookup: Lookup,
  namespace: string | undefined,
  source: KindSource<T>,
) {
  return lookup.feedAs(source.view, source.type, {
    namespace,
    fieldSelector: source.fieldSelector,
  });
}

/** Among `namespaces`, undefined stands for all. */
function listEach<T extends Item>(
  lookup: Lookup,
  namespaces: readonly (string | undefined)[],
  source: KindSource<T>,
): ListedKind<T> {
  const lists = namespaces.map((namespace) => ({
    namespace,
    feed: feedOf(lookup, namespace, source),
  }));
  const read = lists.filter(({ feed }) => feed.state === 'live' || feed.state === 'stale');
  const error = lists.findLast(({ feed }) => feed.state === 'failed')?.feed.error;
  const allowed = read.flatMap(({ namespace }) => namespace ?? []);
  const [first, ...others] = read;
  return {
    items:
      first && others.length === 0
        ? first.feed.items
        : new Map(read.flatMap(({ feed }) => [...feed.items])),
    covers: (wanted) =>
      read.some(({ namespace }) => namespace === undefined || namespace === wanted),
    gap: error && {
      error,
      reason: error.code === 'Forbidden' ? forbiddenExceptIn(allowed) : error.message,
    },
  };
}
