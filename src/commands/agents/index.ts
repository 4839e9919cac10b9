import { ACCESS_LEVELS, AGENT_ACCESS } from '../../editor/agents/access';
import { plainTitle, type Area } from '../framework';
import { toolSchemaOf } from './input-schema';
import type { Tool } from './tools';

export { invokeTool } from './invoke';
export { toolsOf } from './tools';

export function agents(tools: readonly Tool[]): Area {
  return {
    title: 'Agents',
    commands: [],
    settings: {
      [AGENT_ACCESS]: {
        type: 'string',
        enum: ACCESS_LEVELS,
        enumDescriptions: [
          'Agents get no tools.',
          'Agents can read objects, logs and problems, but no value of a Secret.',
          'Agents can also propose changes, each of which you review.',
        ],
        default: 'read',
        scope: 'application',
        markdownDescription: "What the editor's agents may do with the tools of Kube Ops.",
      },
    },
    contributes: {
      languageModelTools: tools.map(contributionOf),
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
