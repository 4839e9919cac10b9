// What is kept of ConfigMaps and Secrets: names and dates, and never a value.
import { tableReader, type Item, type TableRow } from '../cluster';
import { dataWritesOf, type DataWrite } from '../develop';
import { viewKeeping } from '../metrics';
import {
  certificatesIn,
  sameKind,
  SECRET,
  type Certificate,
  type KubeObject,
  type Secret,
  type TypeRef,
} from '../model';
import { NOT_OF_HELM } from '../problems';
import type { KindSource } from './listing';

export interface TlsSummary extends Item {
  readonly chain: readonly Certificate[];
}

export const TLS_SECRETS: KindSource<TlsSummary> = {
  type: SECRET,
  view: viewKeeping('certificates', summariseTls),
  fieldSelector: 'type=kubernetes.io/tls',
};

export function summariseTls(secret: Secret): TlsSummary {
  const { name, namespace } = secret.metadata;
  return { metadata: { name, namespace }, chain: certificatesIn(secret) };
}

export interface DataSummary extends Item {
  readonly writes: readonly DataWrite[];
  /** Absent if the metadata does not name them all. */
  readonly keys?: readonly string[];
}

/** It asks the server for metadata alone. Helm's records are many, and no pod uses one. */
export function dataSource(type: TypeRef): KindSource<DataSummary> {
  return {
    type,
    view: {
      id: 'data summaries',
      reader: (resource) =>
        tableReader(resource, 'Metadata', (row) => summariseData(row.object, keyCountOf(row))),
    },
    fieldSelector: sameKind(type, SECRET) ? NOT_OF_HELM : undefined,
  };
}

function keyCountOf({ columns, cells }: TableRow): number | undefined {
  const cell = cells[columns.findIndex(({ name }) => name === 'Data')];
  return typeof cell === 'number' ? cell : undefined;
}

/** A key may have no field manager, so the managers' keys count only if there are `keyCount` of them. */
export function summariseData({ metadata }: KubeObject, keyCount?: number): DataSummary {
  const { name, namespace } = metadata;
  const writes = dataWritesOf(metadata);
  const owned = keyCount === 0 ? [] : [...new Set(writes.flatMap(({ keys }) => keys))];
  return {
    metadata: { name, namespace },
    writes,
    ...(owned.length === keyCount && { keys: owned }),
  };
}
