import * as vscode from 'vscode';
import { AGENT_CLUSTERS, clustersAllowedBeforehand } from '../editor/agents/access';
import { AgentActivity, type AgentCall } from '../editor/agents/activity';
import { AgentConsents } from '../editor/agents/consent';
import { runInteractively } from '../editor/ui/notify';
import { tooltip } from '../editor/ui/tooltip';
import type { Services } from '../editor/window/services';
import { age, listSome } from '../ops';
import { branchOf, Pager } from './branches';
import { LiveTree } from './live-tree';
import type { Branch, TreeNode } from './node';
import { AGENTS_VIEW } from './view-ids';

/** The `contextValue` of a cluster's row. Its key is the server, or an alias from the settings. */
export const ACCESS_ROW = 'agentAccess';

const AGE_REFRESH_MS = 30_000;

const DECISIONS = {
  always: 'always allowed in this workspace',
  thisTime: 'allowed until this window closes',
  no: 'refused until this window closes',
};

const OUTCOMES: Partial<Record<string, string>> = {
  running: 'under way',
  Cancelled: 'declined or cancelled',
  Protected: 'refused',
  Interrupted: 'interrupted when the window closed',
};

/** What agents may use, and then what they have read and changed. */
export class AgentsView implements vscode.Disposable {
  readonly #tree: LiveTree;

  constructor(services: Services) {
    this.#tree = new LiveTree(AGENTS_VIEW, (changed) => rootBranch(services, changed));
  }

  dispose(): void {
    this.#tree.dispose();
  }
}

export function accessRows(services: Services): TreeNode[] {
  const row = (key: string, label: string, description: string, icon = 'unlock') => ({
    ...{ key, label, description, traits: ACCESS_ROW },
    icon: new vscode.ThemeIcon(icon),
  });
  return [
    ...[...new Set(clustersAllowedBeforehand())].map((alias) =>
      row(alias, alias, 'allowed by your settings'),
    ),
    ...services
      .use(AgentConsents)
      .all.map(({ server, alias, decision }) =>
        row(
          server,
          alias,
          `${DECISIONS[decision]} · ${server}`,
          decision === 'no' ? 'lock' : 'unlock',
        ),
      ),
  ];
}

function onAccessChange(services: Services, changed: () => void): vscode.Disposable {
  return vscode.Disposable.from(
    services.use(AgentConsents).onDidChange(changed),
    vscode.workspace.onDidChangeConfiguration(
      (event) => event.affectsConfiguration(AGENT_CLUSTERS) && changed(),
    ),
  );
}

function rootBranch(services: Services, changed: () => void): Branch {
  const activity = services.use(AgentActivity);
  const pager = new Pager(changed);
  const ageing = setInterval(changed, AGE_REFRESH_MS);
  const children = () => {
    const clusters = accessRows(services).map(({ label }) => label);
    const access: TreeNode = {
      key: '!access',
      label: 'Access',
      description: listSome(clusters),
      icon: new vscode.ThemeIcon('shield'),
      expand: (changed) => branchOf(() => accessRows(services), onAccessChange(services, changed)),
    };
    return [...(clusters.length > 0 ? [access] : []), ...pager.page(activity.calls, callNode)];
  };
  return branchOf(children, activity.onDidChange(changed), onAccessChange(services, changed), {
    dispose: () => clearInterval(ageing),
  });
}

function callNode(call: AgentCall): TreeNode {
  const { id, time, client = "the editor's agent", tool, subject, cluster, changeId } = call;
  const label = `${tool} ${subject}`.trim();
  const outcome =
    call.outcome === 'done'
      ? changeId && 'changed'
      : (OUTCOMES[call.outcome] ?? `failed: ${call.outcome}`);
  return {
    key: id,
    label,
    description: [outcome, cluster, client, `${age(time)} ago`].filter(Boolean).join(' · '),
    icon: iconOf(call),
    tooltip: () =>
      tooltip(label, [
        ['When', new Date(time).toLocaleString(vscode.env.language)],
        ['Client', client],
        ['Cluster', cluster],
        ['Outcome', outcome ?? 'done'],
        ['Change', changeId],
      ]),
    activate: changeId ? () => runInteractively('showChange', { changeId }) : undefined,
  };
}

function iconOf({ outcome, changeId }: AgentCall): vscode.ThemeIcon {
  if (outcome === 'running') return new vscode.ThemeIcon('loading~spin');
  if (changeId) return new vscode.ThemeIcon('edit', new vscode.ThemeColor('charts.blue'));
  return new vscode.ThemeIcon(outcome === 'done' ? 'eye' : 'circle-slash');
}
