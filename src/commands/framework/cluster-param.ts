import type * as vscode from 'vscode';
import { pickNamespace } from '../../editor/connection/namespaces';
import { pickCluster } from '../../editor/connection/pick-cluster';
import { addressOf, clusterAt } from '../../editor/documents/address';
import { refuseIfReadOnly, type Cluster } from '../../ops';
import type { Call, Param } from './call';
import { argsOf, askable, optional } from './params';
import { anything, text } from './schemas';

export const clusterArg = optional('cluster', text, 'The alias. Default: `default`.');
export const connectionArg = optional(
  'connection',
  anything.meta({ type: 'object' }),
  'Connection fields that override those of the alias.',
);
export const namespaceArg = optional(
  'namespace',
  text,
  "Default: the cluster's default namespace.",
);

/** Only the cluster's name, for a command that must work on one that does not open. */
export const aliasParam = askable({
  args: argsOf(clusterArg, connectionArg),
  given: (call) => call.given(clusterArg) ?? (call.subjects[0] ?? call.place)?.cluster,
  ask: (call) => (call.given(connectionArg) ? 'default' : pickCluster(call.services, call.title)),
  otherwise: () => 'default',
});

export const clusterParam: Param<Cluster> = {
  args: aliasParam.args,
  resolve: async (call) => openCluster(call, await call.value(aliasParam)),
};

/** Opens the cluster that a call is about. `key` is an alias, or the key of an opened cluster. */
export async function openCluster(call: Call, key: string): Promise<Cluster> {
  const { clusters } = call.services;
  for (const uri of call.uris) await refuseIfServerChanged(call, uri);
  const overlay = call.given(connectionArg);
  const cluster = await (overlay === undefined
    ? clusters.reopen(key)
    : clusters.open(key, overlay));
  await call.policy.admitCluster?.(cluster);
  clusters.connections.allowLogin(cluster.alias);
  if (call.effect !== 'read' && call.args.dryRun !== true)
    await refuseIfReadOnly(cluster, call.title);
  return cluster;
}

/** A live document is about the server that it came from, whatever its alias has come to mean. */
export async function refuseIfServerChanged({ services }: Call, uri: vscode.Uri): Promise<void> {
  const address = addressOf(uri);
  if (address) await clusterAt(services.clusters, address);
}

/** The alias's namespace, else the context's, else `default`. */
export function defaultNamespace({ connection }: Cluster): string {
  return connection.namespace ?? 'default';
}

export const namespaceParam = askable({
  args: argsOf(clusterParam, namespaceArg),
  given: (call) => call.given(namespaceArg) ?? (call.subjects[0] ?? call.place)?.namespace,
  ask: async (call) => pickNamespace(call.services, await call.value(clusterParam), call.title),
  otherwise: async (call) => defaultNamespace(await call.value(clusterParam)),
});
