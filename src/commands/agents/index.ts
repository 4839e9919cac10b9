import { ACCESS_LEVELS, AGENT_ACCESS, AGENT_CLUSTERS, AGENT_MCP } from '../../editor/agents/access';
import { AGENTS_VIEW } from '../../tree/view-ids';
import { plainTitle, type Area } from '../framework';
import { connectAgent } from './connect';
import { toolSchemaOf } from './input-schema';
import { revokeAgentAccess, showAgentActivity } from './oversight';
import { toolboxOf } from './toolbox';
import type { Tool } from './tools';

export { toolboxOf };
export { toolsOf } from './tools';

export function agents(tools: readonly Tool[]): Area {
  return {
    title: 'Agents',
    commands: [
      connectAgent((services) => toolboxOf(services, tools)),
      showAgentActivity,
      revokeAgentAccess,
    ],
    views: [
      {
        id: AGENTS_VIEW,
        name: 'Agents',
        when: `config.${AGENT_ACCESS} != off`,
        visibility: 'collapsed',
      },
    ],
    // An MCP client cannot start the extension, and may call before anything else has.
    activationEvents: ['onStartupFinished'],
    settings: {
      [AGENT_ACCESS]: {
        type: 'string',
        enum: ACCESS_LEVELS,
        enumDescriptions: [
          'Agents get no tools.',
          'Agents can read objects, logs and problems, but not the values of Secrets.',
          'Agents can also propose changes, each of which you review.',
        ],
        default: 'read',
        scope: 'application',
        markdownDescription: 'What agents may do with the tools of Kube Ops.',
      },
      [AGENT_CLUSTERS]: {
        type: 'array',
        items: { type: 'string' },
        default: [],
        scope: 'application',
        markdownDescription:
          'The cluster aliases that agents may use without asking you. `default` follows the current context, whichever that is.',
      },
      [AGENT_MCP]: {
        type: 'boolean',
        default: false,
        scope: 'machine',
        markdownDescription:
          'Each window accepts calls from MCP clients, on a socket that only you can open. **Connect an Agent…** turns this on.',
      },
    },
    contributes: {
      // Only `npm run generate` reads this, so no window spends time on it.
      get languageModelTools() {
        return tools.map(contributionOf);
      },
      viewsWelcome: [
        {
          view: AGENTS_VIEW,
          contents:
            'What agents read and change through Kube Ops is listed here.\n[Connect an Agent…](command:kubeops.connectAgent)',
        },
      ],
    },
  };
}

function contributionOf({ name, description, command }: Tool) {
  return {
    name,
    displayName: `Kube Ops: ${plainTitle(command.title)}`,
    modelDescription: description,
    userDescription: command.summary,
    toolReferenceName: name,
    canBeReferencedInPrompt: true,
    when: `config.${AGENT_ACCESS} ${command.effect === 'read' ? '!= off' : '== write'}`,
    inputSchema: toolSchemaOf(command),
  };
}
