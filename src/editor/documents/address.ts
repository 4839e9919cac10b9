import type * as vscode from 'vscode';
import type { Cluster, Ref } from '../../ops';
import { subjectOfUri, subjectUri } from '../subject';
import { labelOf } from '../text';

/** What a live document shows: an object, or one key of a Secret or ConfigMap. */
export interface DocumentAddress {
  /** The cluster's `key`. */
  readonly cluster: string;
  readonly object: Omit<Ref, 'cluster'>;
  readonly key?: string;
}

const asSegment = (text: string) => text.replaceAll('/', '∕');

/** It ends as the file would be called, so that the editor picks the right language. */
function nameOf({ kind, name }: DocumentAddress['object'], key?: string): string {
  return asSegment(key === undefined ? ` · ${kind} ${name}.yaml` : ` · ${name} · ${key}`);
}

export async function documentUri(cluster: Cluster, ref: Ref, key?: string): Promise<vscode.Uri> {
  const { namespace, name } = ref;
  const folders = [cluster.alias, namespace, key && ref.kind].flatMap((each) => each ?? []);
  const path = `/${[...folders, await labelOf(cluster)].map(asSegment).join('/')}${nameOf(ref, key)}`;
  return subjectUri(
    { cluster: cluster.key, namespace, type: ref, name },
    path,
    key === undefined ? {} : { key },
  );
}

export function addressOf(uri: vscode.Uri): DocumentAddress | undefined {
  const { cluster, type, namespace, name } = subjectOfUri(uri) ?? {};
  if (!cluster || !type || !name) return undefined;
  const object = { ...type, ...(namespace && { namespace }), name };
  const key = new URLSearchParams(uri.query).get('key') ?? undefined;
  // Other extensions look for neighbours such as .editorconfig by changing only the path.
  return uri.path.endsWith(nameOf(object, key)) ? { cluster, object, key } : undefined;
}
