import type * as vscode from 'vscode';
import {
  isKustomization,
  KUSTOMIZATION,
  Lookups,
  LanguageContext,
  type Cluster,
  type Situation,
} from '../../ops';
import { addressOf, clusterAt } from '../documents/address';
import { PatchEditors } from '../documents/patch-editors';
import { fileOf } from '../manifests/open-manifests';
import { FileTargets } from '../manifests/targets';
import type { Services } from '../window/services';
import { WorkspaceFiles } from './workspace-files';

const lookups = new WeakMap<Cluster, Lookups>();

/** All texts with one target share its answers. */
export function lookupsOf(cluster: Cluster): Lookups {
  const own = lookups.get(cluster) ?? new Lookups(cluster);
  lookups.set(cluster, own);
  return own;
}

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
  const role = aim.type ? 'patch' : workspace.roleOf(fileOf(document.uri));
  return new LanguageContext({ workspace, lookups: cluster && lookupsOf(cluster), role, ...aim });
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
  if (isKustomization(uri.path)) return { cluster: undefined, type: KUSTOMIZATION };
  const { cluster = 'default', namespace } = services.use(FileTargets).of(uri) ?? {};
  return { cluster: await clusters.connected(cluster), namespace };
}
