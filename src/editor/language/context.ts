import type * as vscode from 'vscode';
import { Lookups, LanguageContext, type Cluster, type Situation } from '../../ops';
import { addressOf, clusterAt } from '../documents/address';
import { PatchEditors } from '../documents/patch-editors';
import { fileOf } from '../manifests/open-manifests';
import { FileTargets } from '../manifests/targets';
import type { Services } from '../window/services';
import { WorkspaceFiles } from './workspace-files';

const lookupsOf = new WeakMap<Cluster, Lookups>();

type LanguageTarget = Pick<Situation, 'namespace' | 'type'> & {
  readonly cluster: Cluster | undefined;
};

/** What is known around an editor's text. It asks only a cluster that the user has connected to. */
export async function languageContextOf(
  services: Services,
  document: vscode.TextDocument,
): Promise<LanguageContext> {
  const { workspace } = services.use(WorkspaceFiles);
  const { cluster, ...aim } = await languageTargetOf(services, document.uri);
  const lookups = cluster && (lookupsOf.get(cluster) ?? new Lookups(cluster));
  if (lookups) lookupsOf.set(lookups.cluster, lookups);
  const role = aim.type ? 'patch' : workspace.roleOf(fileOf(document.uri));
  return new LanguageContext({ workspace, lookups, role, ...aim });
}

export async function languageTargetOf(
  services: Services,
  uri: vscode.Uri,
): Promise<LanguageTarget> {
  const { clusters } = services;
  const address = addressOf(uri);
  if (address) {
    const cluster = await clusterAt(clusters, address).catch(() => undefined);
    return { cluster, namespace: address.object.namespace };
  }
  const patched = services.use(PatchEditors).find(uri)?.target;
  if (patched) {
    const cluster = await clusters.reopen(patched.cluster).catch(() => undefined);
    return { cluster, namespace: patched.namespace, type: patched };
  }
  const { cluster = 'default', namespace } = services.use(FileTargets).of(uri) ?? {};
  return { cluster: await clusters.connected(cluster), namespace };
}
