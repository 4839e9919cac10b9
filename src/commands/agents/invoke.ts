import { realpath } from 'node:fs/promises';
import * as vscode from 'vscode';
import { AGENT_ACCESS, agentAccess, isWithinAccess } from '../../editor/agents/access';
import type { Agent } from '../../editor/agents/agent';
import { AgentConsents } from '../../editor/agents/consent';
import { workspacePath } from '../../editor/window/local-paths';
import type { Services } from '../../editor/window/services';
import { inputEntriesOf, isRecord, isUrl, isWithinFolder, OpsError, toOpsError } from '../../ops';
import { callOf, countActions, type Invocation } from '../framework';
import { answerOf, maskedError } from './answer';
import { noteCall } from './noting';
import type { Tool } from './tools';

/** Runs a tool's command as a call that nobody watches, but for the review of what it writes. */
export async function invokeTool(
  services: Services,
  tool: Tool,
  input: unknown,
  agent: Agent,
  signal: AbortSignal,
): Promise<string> {
  const noted = noteCall(services, tool, input, agent);
  try {
    const args = await admitted(tool, input);
    const gaps: string[] = [];
    const invocation: Invocation = {
      ...{ args, signal, rows: [], uris: [], subjects: [], interactive: false, agent },
      admit: (cluster) => {
        noted.opened(cluster);
        return services.use(AgentConsents).require(cluster, agent, signal);
      },
      work: (title, task) => {
        agent.tell(`${title}.`);
        return task(signal, () => undefined);
      },
      onGap: (gap) => gaps.push(gap),
    };
    const result = await tool.command.execute(callOf(services, tool.command, invocation));
    noted.ended('done', result);
    return answerOf(result, tool, gaps);
  } catch (thrown) {
    // Only the text goes on: an error's outcomes hold whole objects.
    const { code, message, hint, outcomes = [] } = toOpsError(thrown);
    noted.ended(code, outcomes);
    services.log.warn(`${tool.name}: ${code}: ${message}`);
    const changeId = outcomes.find((each) => each.changeId)?.changeId;
    const written = changeId && `The objects of change ${changeId}: ${countActions(outcomes)}.`;
    // eslint-disable-next-line preserve-caught-error
    throw new Error(maskedError([`${code}: ${message}`, hint, written].filter(Boolean).join(' ')));
  }
}

async function admitted({ name, command }: Tool, input: unknown): Promise<Invocation['args']> {
  if (!isWithinAccess(command.effect))
    throw new OpsError('Protected', `The user's setting ${AGENT_ACCESS} is "${agentAccess()}".`);
  if (!isRecord(input)) throw new OpsError('InvalidArgument', `${name} takes an object.`);

  const keys = command.args.map(({ key }) => key);
  const unknown = Object.keys(input).find((key) => !keys.includes(key));
  if (unknown !== undefined) {
    const known = keys.join(', ') || 'none';
    throw new OpsError('InvalidArgument', `${name} has no "${unknown}". It takes: ${known}.`);
  }
  if (typeof input.source === 'string') await refuseOutside(input.source);
  return input;
}

/** Links are followed. A kustomization is refused, as it can name any path or URL. */
async function refuseOutside(source: string): Promise<void> {
  const refusal = (what: string) =>
    new OpsError('InvalidArgument', `"source" must be files of the workspace, and ${what}.`);
  if (isUrl(source)) throw refusal('this is a URL');

  const folders = vscode.workspace.workspaceFolders ?? [];
  const roots = await Promise.all(folders.map(({ uri }) => realpath(uri.fsPath)));
  const check = async (path: string) => {
    const real = await realpath(path).catch(() => undefined);
    if (!real || !roots.some((root) => isWithinFolder(real, root)))
      throw refusal(`${path} is not one`);
  };
  const start = workspacePath(source);
  await check(start);
  for await (const { type, path } of inputEntriesOf({ paths: [start] })) {
    if (type === 'kustomization') throw refusal(`${path} is a kustomization`);
    await check(path);
  }
}
