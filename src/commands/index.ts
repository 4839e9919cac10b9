import type { Agent } from '../editor/agents/agent';
import { McpService } from '../editor/agents/mcp-service';
import { showError } from '../editor/ui/notify';
import type { Services } from '../editor/window/services';
import { OpsError } from '../ops';
import { access } from './access';
import { actions } from './actions';
import { agents, toolboxOf, toolsOf } from './agents';
import { applications } from './applications';
import { around } from './around';
import { browse } from './browse';
import { connection } from './connection';
import { create } from './create';
import { develop } from './develop';
import { drift } from './drift';
import { dispatch } from './framework/dispatch';
import { health } from './health';
import { language } from './language';
import { manifests } from './manifests';
import { nodes } from './nodes';
import { objects } from './objects';
import { pods } from './pods';
import { releases } from './releases';
import { safety } from './safety';
import { workloads } from './workloads';
import type { Area } from './framework';

const OFFERING: readonly Area[] = [
  browse,
  connection,
  manifests,
  language,
  objects,
  create,
  health,
  around,
  workloads,
  nodes,
  pods,
  develop,
  drift,
  applications,
  releases,
  access,
  actions,
  safety,
];

const TOOLS = toolsOf(OFFERING.flatMap(({ commands }) => commands));

export const AREAS: readonly Area[] = [...OFFERING, agents(TOOLS)];

const DECLARED = AREAS.flatMap(({ commands }) => commands);
const COMMANDS = new Map(DECLARED.map((command) => [`kubeops.${command.id}`, command]));

/** Runs the command of a full id with what the editor passed to it. */
export function executeCommand(
  services: Services,
  id: string,
  args: readonly unknown[],
  signal: AbortSignal,
): Promise<unknown> {
  const command = COMMANDS.get(id);
  if (!command) throw new OpsError('Failed', `${id} is in package.json, but is not declared.`);
  return dispatch(services, command, args, signal);
}

/** Runs a language-model tool, and gives its result as JSON text. */
export function executeTool(
  services: Services,
  name: string,
  input: unknown,
  agent: Agent,
  signal: AbortSignal,
): Promise<string> {
  return toolboxOf(services, TOOLS).run(name, input, agent, signal);
}

/** Starts or stops taking the calls of MCP clients, as the settings say. */
export async function updateMcp(services: Services): Promise<void> {
  await services
    .use(McpService)
    .update(toolboxOf(services, TOOLS))
    .catch((error: unknown) => showError(services, error));
}
