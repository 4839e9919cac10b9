import { createHash } from 'node:crypto';
import type * as vscode from 'vscode';
import { OpsError, type Cluster, type Clusters, type Ref } from '../../ops';
import { subjectOfUri, subjectUri } from '../window/subject';
import { asSegment, labelOf } from '../ui/text';

/** What a live document shows: an object, or one key of a Secret or ConfigMap. */
export interface DocumentAddress {
  /** The cluster's `key`. */
  readonly cluster: string;
  /** A digest of the server's URL. */
  readonly server: string;
  readonly object: Omit<Ref, 'cluster'>;
  readonly key?: string;
}

export function serverHashOf({ connection }: Cluster): string {
  return createHash('sha256').update(connection.server).digest('hex').slice(0, 8);
}

/** It ends as the file would be called, so that the editor picks the right language. */
function nameOf({ kind, name }: DocumentAddress['object'], key?: string): string {
  return asSegment(key === undefined ? ` · ${kind} ${name}.yaml` : ` · ${name} · ${key}`);
}

export async function documentUri(cluster: Cluster, ref: Ref, key?: string): Promise<vscode.Uri> {
  const { namespace, name } = ref;
  const folders = [cluster.alias, namespace, key && ref.kind].flatMap((each) => each ?? []);
  const path = `/${[...folders, await labelOf(cluster)].map(asSegment).join('/')}${nameOf(ref, key)}`;
  const extra = { server: serverHashOf(cluster), ...(key && { key }) };
  return subjectUri({ cluster: cluster.key, namespace, type: ref, name }, path, extra);
}

export function addressOf(uri: vscode.Uri): DocumentAddress | undefined {
  const { cluster, type, namespace, name } = subjectOfUri(uri) ?? {};
  const { server, key } = Object.fromEntries(new URLSearchParams(uri.query));
  if (!cluster || !server || !type || !name) return undefined;
  const object = { ...type, ...(namespace && { namespace }), name };
  // Other extensions look for neighbours such as .editorconfig by changing only the path.
  return uri.path.endsWith(nameOf(object, key)) ? { cluster, server, object, key } : undefined;
}

/** `kubectl config use-context` changes what `default` means, and an open edit must not follow it. */
export async function clusterAt(clusters: Clusters, address: DocumentAddress): Promise<Cluster> {
  const cluster = await clusters.reopen(address.cluster);
  if (serverHashOf(cluster) === address.server) return cluster;
  throw new OpsError(
    'Blocked',
    `${cluster.alias} now points to a different server from the one that this document came from.`,
    {
      cluster: cluster.alias,
      hint: 'Switch back, or open the object again.',
    },
  );
}
