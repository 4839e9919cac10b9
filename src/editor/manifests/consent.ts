import type * as vscode from 'vscode';
import { describeDestination, type Cluster, type FileTarget } from '../../ops';
import type { Services } from '../window/services';
import { StoredByFile } from './stored-by-file';

/** A file, and where apply-on-save is about to send it. */
export interface SaveRoute {
  readonly uri: vscode.Uri;
  readonly target: FileTarget;
  readonly cluster: Cluster;
}

const allowedServers = ({ context }: Services) =>
  new StoredByFile<string>(context.workspaceState, 'applyOnSaveServer.v1');

/** An edited workspace rule is a new rule, and is asked about again. */
function keyOf({ uri, target: { rule, environment, cluster, namespace } }: SaveRoute): string {
  if (environment && !rule)
    return JSON.stringify(['environment', uri.toString(), cluster, namespace]);
  if (!rule) return JSON.stringify(['file', uri.toString(), cluster]);
  return JSON.stringify(
    rule.fromWorkspace ? ['workspace', rule.files, cluster, namespace] : ['user', cluster],
  );
}

export function allow(services: Services, route: SaveRoute): Promise<void> {
  return allowedServers(services).set(keyOf(route), route.cluster.connection.server);
}

/** What must be asked before this write, if anything. A user's own rule needs no first question. */
export async function questionFor(
  services: Services,
  route: SaveRoute,
): Promise<string | undefined> {
  const { target, cluster } = route;
  const { server } = cluster.connection;
  const allowed = allowedServers(services).get(keyOf(route));
  if (allowed === server) return undefined;
  if (allowed) {
    return `Apply-on-save has stopped: ${cluster.alias} was ${allowed} and is now ${server}. Apply to that server from now on?`;
  }
  if (target.rule?.fromWorkspace) {
    return `This workspace's settings apply ${target.rule.files} to ${describeDestination(target)} (${server}) on every save. Allow that?`;
  }
  if (target.environment && !target.rule)
    return `This file now goes to ${describeDestination(target)} (${server}). Apply it there on every save?`;
  await allow(services, route);
  return undefined;
}
