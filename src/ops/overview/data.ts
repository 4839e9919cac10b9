// What is kept of ConfigMaps and Secrets: names and dates, and never a value.
import { tableReader, type Item } from '../cluster';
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
import type { Source } from './listing';

export interface TlsSummary extends Item {
  readonly chain: readonly Certificate[];
}

export const TLS_SECRETS: Source<TlsSummary> = {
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
}

/** It asks the server for metadata alone. Helm's records are many, and no pod uses one. */
export function dataSource(type: TypeRef): Source<DataSummary> {
  return {
    type,
    view: {
      id: 'data summaries',
      reader: (resource) =>
        tableReader(resource, 'Metadata', ({ object }) => summariseData(object)),
    },
    fieldSelector: sameKind(type, SECRET) ? NOT_OF_HELM : undefined,
  };
}

export function summariseData({ metadata }: KubeObject): DataSummary {
  const { name, namespace } = metadata;
  return { metadata: { name, namespace }, writes: dataWritesOf(metadata) };
}
