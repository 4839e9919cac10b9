import * as vscode from 'vscode';

export const AGENT_ACCESS = 'kubeops.agents.access';
export const ACCESS_LEVELS = ['off', 'read', 'write'] as const;
type AgentAccess = (typeof ACCESS_LEVELS)[number];

/** Only the user's own settings count. A value that is none of the levels turns the tools off. */
export function agentAccess(): AgentAccess {
  const chosen = vscode.workspace.getConfiguration().inspect(AGENT_ACCESS)?.globalValue ?? 'read';
  return ACCESS_LEVELS.find((level) => level === chosen) ?? 'off';
}

export function isWithinAccess(effect: string): boolean {
  const access = agentAccess();
  return access === 'write' || (access === 'read' && effect === 'read');
}

export const AGENT_CLUSTERS = 'kubeops.agents.clusters';

/** The aliases that need no question. Here too, only the user's own settings count. */
export function clustersAllowedBeforehand(): string[] {
  const listed = vscode.workspace.getConfiguration().inspect(AGENT_CLUSTERS)?.globalValue;
  return Array.isArray(listed) ? listed.filter((alias) => typeof alias === 'string') : [];
}

export const AGENT_MCP = 'kubeops.agents.mcp';

export function servesMcp(): boolean {
  return vscode.workspace.getConfiguration().inspect(AGENT_MCP)?.globalValue === true;
}
