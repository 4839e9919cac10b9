import { commitAndFollow, commitPlan, type Committing } from '../../editor/writes/commit';
import type { ReviewPrompt, Origin, Outcome, Plan } from '../../ops';
import type { Call } from './call';
import type { WriteOptions } from './params';

export interface PerformOptions extends WriteOptions {
  /** How an interactive call asks before it writes. By default, only if there is a notice. */
  readonly review?: ReviewPrompt;
  /** After an interactive write, follow it until it is healthy. */
  readonly follow?: boolean;
  readonly origin?: Origin;
}

/** Commits a plan for a command. An interactive call also reviews it and shows how it went. */
export async function perform(call: Call, plan: Plan, options: PerformOptions): Promise<Outcome[]> {
  const { review: asking = { by: 'notice', action: call.title }, follow, ...write } = options;
  const { services, signal, work, policy } = call;
  const commit = (sent: Plan, how: Committing) =>
    commitPlan(services, sent, { ...how, signal, work });
  if (policy.propose) return policy.propose(plan, { ...write, asking }, commit);
  if (!call.interactive) return commit(plan, { origin: 'call', ...write });
  const how = { origin: 'command', ...write, asking, follow, signal, work } as const;
  return commitAndFollow(services, plan, how);
}

/** `perform` for a plan of one change, whose caller gets one outcome. */
export async function performOne(
  call: Call,
  plan: Plan,
  options: PerformOptions,
): Promise<Outcome | undefined> {
  const [outcome] = await perform(call, plan, options);
  return outcome;
}
