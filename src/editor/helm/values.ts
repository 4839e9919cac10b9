import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type { ReleaseRevision, ReleaseTarget } from '../../ops';
import { serverHashOf } from '../documents/address';
import { SecretTabs } from '../documents/secret-tabs';
import { asSegment } from '../ui/text';
import type { Services } from '../window/services';
import type { ValuesAddress } from './values-edit';

export const VALUES_SCHEME = 'kubeops-values';
const ENDING = ' · values.yaml';

export function valuesAddressOf({ scheme, path, query }: vscode.Uri): ValuesAddress | undefined {
  const fields = Object.fromEntries(new URLSearchParams(query));
  const { cluster, server, namespace, name, revision, uid, tab } = fields;
  // Other extensions look for neighbours such as .editorconfig by changing only the path.
  if (scheme !== VALUES_SCHEME || !path.endsWith(ENDING)) return undefined;
  if (!cluster || !server || !namespace || !name || !tab) return undefined;
  return { cluster, server, namespace, name, revision: Number(revision), uid, tab };
}

/** A release's given values as a document. Saving it proposes an upgrade with just those values. */
export class ReleaseValues extends SecretTabs {
  constructor(services: Services) {
    super(services, VALUES_SCHEME, (uri) => {
      const address = valuesAddressOf(uri);
      if (!address) return undefined;
      return async () => {
        const { ValuesEdit } = await import('./values-edit');
        return new ValuesEdit(services, address, () => this.redecorate(uri));
      };
    });
  }

  /** The URI says all that is needed to read the values again after a reload. */
  uriOf(
    { cluster, namespace, name }: ReleaseTarget,
    { revision, uid }: ReleaseRevision,
  ): vscode.Uri {
    const query = new URLSearchParams({
      cluster: cluster.key,
      server: serverHashOf(cluster),
      namespace,
      name,
      revision: String(revision),
      ...(uid && { uid }),
      tab: randomUUID(),
    });
    const path = `/${asSegment(`${name} · ${cluster.alias}`)}${ENDING}`;
    return vscode.Uri.from({ scheme: VALUES_SCHEME, path, query: query.toString() });
  }
}
