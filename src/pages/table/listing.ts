import {
  CRON_JOB,
  fieldEquals,
  NODE,
  podSelectorOf,
  requireObject,
  rowView,
  sameKind,
  WorkloadPods,
  type Cluster,
  type Disposable,
  type Feed,
  type Resource,
  type Row,
  type Selectors,
} from '../../ops';
import type { TableRequest } from './request';

export interface RowChange {
  readonly before?: Row;
  readonly after?: Row;
}

/** Which rows a table has on one cluster. */
export interface TableListing {
  readonly resource: Resource;
  /** Undefined stands for all. */
  readonly namespaces: readonly (string | undefined)[];
  readonly selectors: Selectors;
  follow(
    listener: (changes: readonly RowChange[]) => void,
  ): (Disposable & { readonly feed: Feed<Row> })[];
}

/** `reach` is what "all namespaces" comes to for this user, if not all. */
export async function listingOf(
  cluster: Cluster,
  request: TableRequest,
  reach: readonly string[] | undefined,
  signal: AbortSignal,
): Promise<TableListing> {
  const { discovery, store } = cluster;
  const { type, owner, labelSelector, fieldSelector } = request;
  // Another cluster may serve the kind in another version.
  const resource =
    (await discovery.resources(signal)).find(
      (each) => sameKind(each, type) && request.clusters !== undefined,
    ) ?? (await discovery.require(type, signal));
  const listed = (
    places: readonly string[] | undefined,
    selectors: Selectors,
    keep = (row: Row | undefined) => row,
  ): TableListing => {
    const namespaces = (resource.namespaced ? places : undefined) ?? [undefined];
    const follow: TableListing['follow'] = (listener) =>
      namespaces.map((namespace) =>
        store.subscribeAs(rowView, { type: resource, namespace, ...selectors }, (_feed, changes) =>
          listener(changes.map(({ before, after }) => ({ before, after: keep(after) }))),
        ),
      );
    return { resource, namespaces, selectors, follow };
  };
  if (!owner) {
    const places = request.namespaces.length > 0 ? request.namespaces : reach;
    return listed(places, { labelSelector, fieldSelector });
  }
  if (sameKind(owner, NODE))
    return listed(reach, { fieldSelector: fieldEquals('spec.nodeName', owner.name) });
  const namespaces = [owner.namespace ?? ''];
  if (sameKind(owner, CRON_JOB)) {
    return listed(namespaces, {}, (row) =>
      row?.controller?.kind === owner.kind && row.controller.name === owner.name ? row : undefined,
    );
  }
  const subject = await requireObject(cluster, owner, signal);
  const follow: TableListing['follow'] = (listener) => {
    const pods = new WorkloadPods(cluster, subject, rowView);
    let known = new Set<Row>();
    pods.onDidChange(() => {
      const [was, is] = [known, new Set(pods.feed.items.values())];
      known = is;
      listener([
        ...[...was].filter((row) => !is.has(row)).map((before) => ({ before })),
        ...[...is].filter((row) => !was.has(row)).map((after) => ({ after })),
      ]);
    });
    return [pods];
  };
  return { resource, namespaces, selectors: { labelSelector: podSelectorOf(subject) }, follow };
}
