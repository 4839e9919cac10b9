import * as vscode from 'vscode';
import { AGENT_ACCESS, AGENT_MCP, agentAccess } from '../../editor/agents/access';
import { CLIENTS, reviewConfiguration, withServer, type Client } from '../../editor/agents/clients';
import { serverCommandOf } from '../../editor/agents/launcher';
import { McpService, type Toolbox } from '../../editor/agents/mcp-service';
import { notify } from '../../editor/ui/notify';
import { pick } from '../../editor/ui/prompts';
import { ReadOnlyDocuments } from '../../editor/ui/read-only-documents';
import type { Services } from '../../editor/window/services';
import { AGENTS_VIEW } from '../../tree/view-ids';
import { command, onViewTitle } from '../framework';

const REACH = {
  off: `It gets no tools while ${AGENT_ACCESS} is off.`,
  read: 'It can read the clusters that you allow.',
  write: 'It can read the clusters that you allow, and propose changes.',
};

function tell(next: string): void {
  const access = agentAccess();
  const openSetting = () =>
    vscode.commands.executeCommand('workbench.action.openSettings', AGENT_ACCESS);
  const actions = access === 'write' ? undefined : { 'Change What Agents May Do': openSetting };
  notify('info', `${next} ${REACH[access]}`, actions);
}

export function connectAgent(toolboxOf: (services: Services) => Toolbox) {
  return command({
    id: 'connectAgent',
    title: 'Connect an Agent…',
    icon: 'plug',
    summary: `Turns on \`${AGENT_MCP}\`. Interactively, you choose a client, and its configuration is written.`,
    returns: '`{ command, args, env }`, which starts an MCP server on stdio for this workspace',
    effect: 'read',
    menus: onViewTitle(AGENTS_VIEW, 1),
    params: {},
    run: async (_values, { services }) => {
      await vscode.workspace.getConfiguration().update(AGENT_MCP, true, true);
      await services.use(McpService).update(toolboxOf(services));
      return serverCommandOf(services.context);
    },
    interact: async (_values, { services, title }, run) => {
      const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
      const choices = [
        ...(folder ? CLIENTS : []).map((value) => ({
          label: value.name,
          description: value.file,
          value,
        })),
        { label: 'Another Client', description: 'such as Codex or Cline', value: undefined },
      ];
      const client = await pick<Client | undefined>(choices, {
        title,
        placeholder: 'Choose the MCP client that your agent uses',
      });
      const launch = serverCommandOf(services.context);
      if (client && folder) {
        const write = await reviewConfiguration(services, client, folder, launch);
        await run();
        await write();
        tell(client.next);
      } else {
        await run();
        await services.use(ReadOnlyDocuments).show('mcp.json', withServer('', launch, 'mcp.json'));
        tell("Add this command and its arguments to your client's MCP servers.");
      }
      return launch;
    },
  });
}
