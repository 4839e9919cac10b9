import { isDeepStrictEqual } from 'node:util';
import type { Agent } from '../../editor/agents/agent';
import type { Services } from '../../editor/window/services';
import { countActions } from '../../editor/writes/commit';
import { MASKED, toOpsError, withOutputLeftOut, withoutPodOutput, type Cluster } from '../../ops';
import { callOf, type Invocation } from '../framework';
import { answerOf, firstEntries, maskedError } from './answer';
import { noteCall } from './noting';
import { admitted, agentPolicy } from './policy';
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
    const onGap = (gap: string) => gaps.push(gap);
    const clusters: Cluster[] = [];
    const onCluster = (cluster: Cluster) => {
      clusters.push(cluster);
      noted.opened(cluster);
    };
    const invocation: Invocation = {
      ...{ args, signal, rows: [], uris: [], subjects: [], interactive: false, onGap },
      policy: agentPolicy(services, agent, { onGap, onCluster, signal }),
      work: (title, task) => {
        agent.tell(`${title}.`);
        return task(signal, () => undefined);
      },
    };
    const result = await tool.command.execute(callOf(services, tool.command, invocation));
    const clusterOf = (alias?: string) => clusters.find((each) => !alias || each.alias === alias);
    const { first, total } = firstEntries(result, tool);
    const shown = await withoutPodOutput(clusterOf, first, signal);
    if (!isDeepStrictEqual(shown, first)) onGap(MASKED);
    noted.ended('done', result);
    return answerOf(shown, tool, gaps, total);
  } catch (thrown) {
    // Only the text goes on: an error's outcomes hold whole objects.
    const { code, message, hint, outcomes = [] } = toOpsError(thrown);
    noted.ended(code, outcomes);
    services.log.warn(`${tool.name}: ${code}: ${message}`);
    const changeId = outcomes.find((each) => each.changeId)?.changeId;
    const written = changeId && `The objects of change ${changeId}: ${countActions(outcomes)}.`;
    const text = [`${code}: ${withOutputLeftOut(message)}`, hint, written]
      .filter(Boolean)
      .join(' ');
    // eslint-disable-next-line preserve-caught-error
    throw new Error(maskedError(text));
  }
}
