import { followRollout } from '../../editor/health/follow';
import { comparisonsOf, showDiff } from '../../editor/review/diffs';
import { announce, notify } from '../../editor/ui/notify';
import type { Report } from '../../editor/ui/prompts';
import {
  changesOf,
  describeRef,
  listSome,
  messagesOf,
  type Asking,
  type CommitOptions,
  type Notice,
  type Origin,
  type Outcome,
  type Plan,
} from '../../ops';
import type { Call } from './call';
import type { WriteOptions } from './params';

export interface PerformOptions extends WriteOptions {
  /** How an interactive call asks before it writes. By default, only if there is a notice. */
  readonly review?: Asking;
  /** After an interactive write, follow it until it is healthy. */
  readonly follow?: boolean;
  readonly origin?: Origin;
}

/** Commits a plan for a command. An interactive call also reviews it and shows how it went. */
export async function perform(call: Call, plan: Plan, options: PerformOptions): Promise<Outcome[]> {
  const { dryRun, follow, review = { by: 'notice', action: call.title } } = options;
  if (call.policy.propose)
    return call.policy.propose(plan, { ...options, asking: review }, (sent, how) =>
      commit(call, sent, how),
    );
  if (!call.interactive) return commit(call, plan, { origin: 'call', ...options });

  let seen = new Set<string>();
  const onShown = (notices: readonly Notice[]) => (seen = new Set(messagesOf(notices)));
  const asking = { ...review, onShown };
  const outcomes = await commit(call, plan, { origin: 'command', ...options, asking });
  if (dryRun)
    await showDiff(
      call.services,
      `Dry run: ${plan.title} on ${plan.cluster.alias}`,
      comparisonsOf(outcomes),
    );

  announce(
    `${plan.title} on ${plan.cluster.alias}: ${dryRun ? 'dry run ' : ''}${summaryOf(outcomes)}`,
  );
  const warnings = outcomes.flatMap((outcome) => outcome.warnings);
  const unseen = new Set(warnings.filter((warning) => !seen.has(warning)));
  if (unseen.size > 0) notify('warning', listSome([...unseen], 3));
  if (follow && !dryRun) void followRollout(call.services, plan.cluster, outcomes);
  return outcomes;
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

function commit(
  call: Call,
  plan: Plan,
  options: Omit<CommitOptions, 'signal'>,
): Promise<Outcome[]> {
  const title = `${options.dryRun ? 'Previewing: ' : ''}${plan.title} on ${plan.cluster.alias}`;
  const total = changesOf(plan).length;
  let done = 0;
  let report: Report | undefined;
  return call.services.committer.commit(plan, {
    ...options,
    signal: call.signal,
    during: (work) =>
      call.work(title, (signal, reporting) => {
        report = reporting;
        return work(signal);
      }),
    onProgress: (progress) => {
      if (progress.type === 'waiting')
        report?.(`${describeRef(progress.ref)}: ${progress.message}`);
      else if (total > 1) report?.(`${++done} of ${total}`, 100 / total);
    },
  });
}

/** `done`, `unchanged`, or `2 created, 3 unchanged` */
function summaryOf(outcomes: readonly Outcome[]): string {
  if (outcomes.length > 1) return countActions(outcomes);
  const action = outcomes[0]?.action;
  return action === 'unchanged' || action === 'absent' ? action : 'done';
}

/** `2 created, 1 failed`. */
export function countActions(outcomes: readonly Outcome[]): string {
  const actions = outcomes.map(({ action }) => action);
  return [...new Set(actions)]
    .map((action) => `${actions.filter((each) => each === action).length} ${action}`)
    .join(', ');
}
