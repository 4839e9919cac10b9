import type { Query } from '../connection';
import type { KubeObject, ObjectMeta, Type } from '../model';
import type { Resource } from './resource';

/** Which objects. Without a namespace, those of all namespaces. */
export interface Selection<T extends KubeObject = KubeObject> {
  readonly type: Type<T>;
  readonly namespace?: string;
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
  /** Set when the selectors pick one object, which can then be followed without the right to list. */
  readonly name?: string;
  /** The objects come without their content. */
  readonly metadataOnly?: boolean;
  /** Keeps less of each object than the whole. `Lookup.feedAs` sets it. */
  readonly view?: View<Item>;
  /** For the first page, where one request is worth a longer wait for it. */
  readonly pageSize?: number;
}

export interface Item {
  readonly metadata: Pick<ObjectMeta, 'name' | 'namespace'>;
}

/** The form in which objects are fetched and kept. Subscribers share a watch by its `id`. */
export interface View<T extends Item> {
  readonly id: string;
  reader(resource: Resource): Reader<T>;
}

export interface Reader<T extends Item> {
  readonly accept: string;
  readonly query?: Query;
  page(list: unknown): T[];
  event(object: unknown): T[];
}

/** Whole objects. The items of a built-in list lack their kind, so it is put back. */
export function objectView<T extends KubeObject>(): View<T> {
  return {
    id: 'objects',
    reader: ({ apiVersion, kind }) => ({
      accept: 'application/json',
      page: (list) =>
        ((list as { items?: object[] | null }).items ?? []).map(
          (item) => ({ apiVersion, kind, ...item }) as T,
        ),
      event: (object) => [object as T],
    }),
  };
}

/** Each object's kind and metadata, and none of its content. */
export const metadataView: View<KubeObject> = {
  id: 'metadata',
  reader(resource) {
    const { apiVersion, kind } = resource;
    return tableReader(resource, 'Metadata', ({ object: { metadata } }) => ({
      apiVersion,
      kind,
      metadata,
    }));
  },
};

export function viewOf<T extends KubeObject>({ view, metadataOnly }: Selection<T>): View<T> {
  if (view) return view as View<T>;
  return metadataOnly ? (metadataView as View<T>) : objectView();
}

export interface Column {
  readonly name: string;
  readonly type: string;
  readonly format?: string;
  /** Above 0 for the columns that `kubectl get` shows only with `-o wide`. */
  readonly priority?: number;
}

/** One line of `kubectl get`. `object` is whole or only its metadata, as the view asked. */
export interface TableRow {
  readonly columns: readonly Column[];
  readonly cells: readonly unknown[];
  /** A pod's row has one once the pod has succeeded or failed. */
  readonly conditions?: readonly { readonly reason?: string }[];
  readonly object: KubeObject;
}

interface Table {
  columnDefinitions?: Column[] | null;
  rows?: Omit<TableRow, 'columns'>[] | null;
}

/** Reads the server's Tables, keeping only what `keep` makes of each row. */
export function tableReader<T extends Item>(
  resource: Resource,
  includeObject: 'Metadata' | 'Object',
  keep: (row: TableRow) => T,
): Reader<T> {
  // Of a watch's events, only the first defines the columns.
  let columns: readonly Column[] = [];
  const objects = objectView().reader(resource);
  const read = (payload: unknown, asObjects: (payload: unknown) => KubeObject[]) => {
    const table = payload as Table;
    // An aggregated API need not serve Tables.
    if (!('rows' in table)) {
      return asObjects(payload).map((object) => keep({ columns: [], cells: [], object }));
    }
    if (table.columnDefinitions?.length) columns = table.columnDefinitions;
    return (table.rows ?? []).map((row) => keep({ ...row, columns }));
  };
  return {
    accept: 'application/json;as=Table;v=v1;g=meta.k8s.io,application/json',
    query: { includeObject },
    page: (list) => read(list, (payload) => objects.page(payload)),
    event: (object) => read(object, (payload) => objects.event(payload)),
  };
}
