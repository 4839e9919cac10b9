import { AgentActivity } from '../../editor/agents/activity';
import type { Agent } from '../../editor/agents/agent';
import type { Services } from '../../editor/window/services';
import { describeRef, isRecord, listSome, shorten, type Cluster, type Outcome } from '../../ops';
import type { Tool } from './tools';

const LONGEST_SUBJECT = 200;

/** Puts a call into the list that the person sees, and follows it there. */
export function noteCall(services: Services, { command }: Tool, input: unknown, { client }: Agent) {
  const args = isRecord(input) ? input : {};
  const isWrite = command.effect !== 'read' && args.dryRun !== true;
  const note = services.use(AgentActivity).begin({
    client,
    tool: command.id,
    effect: isWrite ? 'write' : 'read',
    subject: shorten(subjectOf(args), LONGEST_SUBJECT),
  });
  return {
    opened: ({ alias }: Cluster) => note({ cluster: alias }),
    ended(outcome: string, result: unknown) {
      const outcomes = [result].flat().filter(isOutcome);
      const changeId = outcomes.find((each) => each.changeId)?.changeId;
      const objects = listSome(outcomes.map(({ ref }) => describeRef(ref)));
      note({ outcome, changeId, ...(objects && { subject: objects }) });
    },
  };
}

/** Only arguments that name something: a manifest or a patch may hold a credential. */
function subjectOf(args: Record<string, unknown>): string {
  const [kind, name, namespace, source, application, environment] = [
    ...[args.kind, args.name, args.namespace, args.source, args.application, args.environment],
  ].map((value) => (typeof value === 'string' ? value : undefined));
  const where = args.allNamespaces === true ? 'all namespaces' : namespace;
  const named = name ? [namespace, name].filter(Boolean).join('/') : where && `in ${where}`;
  return [kind, source, application, environment, named].filter(Boolean).join(' ');
}

function isOutcome(value: unknown): value is Outcome {
  return isRecord(value) && isRecord(value.ref) && typeof value.action === 'string';
}
