import { isWithinAccess } from '../../editor/agents/access';
import type { Toolbox } from '../../editor/agents/mcp-service';
import type { Services } from '../../editor/window/services';
import type { OfferedTool } from '../../mcp/wire';
import { OpsError } from '../../ops';
import { plainTitle } from '../framework';
import { toolSchemaOf } from './input-schema';
import { invokeTool } from './invoke';
import type { Tool } from './tools';

export function toolboxOf(services: Services, tools: readonly Tool[]): Toolbox {
  return {
    offered: () => tools.filter(({ command }) => isWithinAccess(command.effect)).map(overMcp),
    async run(name, input, agent, signal) {
      const tool = tools.find((each) => each.name === name);
      if (!tool) throw new OpsError('NotFound', `Kube Ops has no tool named ${name}.`);
      return invokeTool(services, tool, input, agent, signal);
    },
  };
}

/** Each write can replace or remove what is there. No tool reaches beyond the user's clusters and workspace. */
function overMcp({ name, description, command, isIdempotent = false }: Tool): OfferedTool {
  const isRead = command.effect === 'read';
  return {
    name,
    title: plainTitle(command.title),
    description,
    inputSchema: { ...toolSchemaOf(command), type: 'object' },
    annotations: {
      readOnlyHint: isRead,
      destructiveHint: !isRead,
      idempotentHint: isRead || isIdempotent,
      openWorldHint: false,
    },
  };
}
