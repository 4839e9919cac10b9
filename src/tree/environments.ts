import * as vscode from 'vscode';
import { EnvironmentStatus, STATE_WORDS } from '../editor/applications/status';
import { healthIcon } from '../editor/ui/health-icon';
import { runInteractively } from '../editor/ui/notify';
import { clusterLabel } from '../editor/ui/text';
import { tooltip } from '../editor/ui/tooltip';
import type { Services } from '../editor/window/services';
import { describeSet, type Environment, type Protection } from '../ops';
import { branchOf, freshnessNodes, errorNode, noteNode, Pager } from './branches';
import type { Branch, TreeNode } from './node';
import { namedNode } from './objects';
import { traitsOf } from './traits';

/** An application's environments, and below each its objects. */
export async function environmentsBranch(
  services: Services,
  environments: readonly Environment[],
  changed: () => void,
): Promise<Branch> {
  const updated = new vscode.EventEmitter<void>();
  const readAliases = () => services.clusters.connections.aliases().catch(() => []);
  let aliases = await readAliases();
  const statuses = environments.map(
    (each) => new EnvironmentStatus(services, each, () => updated.fire()),
  );
  await Promise.all(statuses.map(({ started }) => started));
  const nodeOf = (status: EnvironmentStatus) => {
    const { protection = 'none' } =
      aliases.find(({ alias }) => alias === status.environment.cluster) ?? {};
    return {
      ...environmentNode(status, protection),
      expand: (changed: () => void) =>
        membersBranch(services, status, protection, updated.event, changed),
    };
  };
  const protections = services.onDidChangeClusters(async () => {
    aliases = await readAliases();
    changed();
  });
  return branchOf(
    () => statuses.map(nodeOf),
    ...statuses,
    protections,
    updated.event(changed),
    updated,
  );
}

function environmentNode(
  { environment, cluster, fault, status, summary }: EnvironmentStatus,
  protection: Protection,
): TreeNode {
  const where = `${clusterLabel(environment.cluster, protection)}/${environment.namespace}`;
  const health = status?.health ?? 'unknown';
  return {
    key: environment.environment,
    label: environment.environment,
    description: [summary, health !== 'unknown' && health, where].filter(Boolean).join(' · '),
    icon: (fault ?? status?.error) ? new vscode.ThemeIcon('warning') : healthIcon(health),
    traits: traitsOf(['environment'], cluster ? [protection] : [protection, 'disconnected']),
    tooltip: () =>
      tooltip(`${describeSet(environment)} on ${where}`, [
        ['Sync', summary],
        ['Health', health],
        ['Source', vscode.workspace.asRelativePath(environment.source)],
      ]),
    branchVersion: protection,
  };
}

function membersBranch(
  services: Services,
  followed: EnvironmentStatus,
  protection: Protection,
  onDidUpdate: vscode.Event<void>,
  changed: () => void,
): Branch {
  const pager = new Pager(changed);
  const children = (): TreeNode[] | undefined => {
    const { cluster, fault, status, environment } = followed;
    if (fault) return [errorNode(fault)];
    if (!cluster) return [connectNode(environment)];
    if (!status) return undefined;
    const { members, freshness, error, isChecking } = status;
    const doubts = freshnessNodes(freshness);
    if (members.length === 0 && doubts.length > 0) return doubts;
    if (error) return [errorNode(error)];
    if (members.length === 0) return isChecking ? undefined : [noteNode('It has no objects')];
    const nodes = pager.page(members, ({ ref, state, row, health, error }) => ({
      ...namedNode({ services, cluster, protection }, ref, row),
      description: [
        state !== 'inSync' && STATE_WORDS[state],
        ref.kind,
        error ?? (health?.state !== 'ready' && health?.reason),
      ]
        .filter(Boolean)
        .join(' · '),
    }));
    return [...doubts, ...nodes];
  };
  return branchOf(children, onDidUpdate(changed));
}

function connectNode({ application, environment, cluster }: Environment): TreeNode {
  return {
    key: '!connect',
    label: `Connect to ${cluster}`,
    icon: new vscode.ThemeIcon('plug'),
    activate: () => runInteractively('connectEnvironment', { application, environment }),
  };
}
