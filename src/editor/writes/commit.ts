// The editor's one way to commit a plan, for commands, documents and offers alike.
import {
  changesOf,
  describeRef,
  listSome,
  messagesOf,
  type CommitOptions,
  type Notice,
  type Outcome,
  type Plan,
} from '../../ops';
import { followRollout } from '../health/follow';
import { comparisonsOf, showDiff } from '../review/diffs';
import { announce, notify } from '../ui/notify';
import { withProgress, type Report } from '../ui/prompts';
import type { Services } from '../window/services';

export interface Committing extends Omit<CommitOptions, 'signal' | 'during' | 'onProgress'> {
  /** By default, the end of the connection. */
  readonly signal?: AbortSignal;
  /** Runs what follows the review. By default with progress that can be cancelled. */
  readonly work?: typeof withProgress;
}

export interface Following extends Committing {
  /** Whether to follow what was written until it is healthy, or else which of it. */
  readonly follow?: boolean | ((outcome: Outcome) => boolean);
}

/** Commits for a person: it says how that went, and then follows the rollout without waiting for it. */
export async function commitAndFollow(
  services: Services,
  plan: Plan,
  { follow, asking, ...options }: Following,
): Promise<Outcome[]> {
  let seen = new Set<string>();
  const onShown = (notices: readonly Notice[]) => (seen = new Set(messagesOf(notices)));
  const outcomes = await commitPlan(services, plan, {
    ...options,
    asking: asking && { ...asking, onShown },
  });
  const { dryRun } = options;
  if (dryRun) await showDiff(services, `Dry run: ${titleOf(plan)}`, comparisonsOf(outcomes));

  announce(`${titleOf(plan)}: ${dryRun ? 'dry run ' : ''}${summaryOf(outcomes)}`);
  const warnings = outcomes.flatMap((outcome) => outcome.warnings);
  const unseen = new Set(warnings.filter((warning) => !seen.has(warning)));
  if (unseen.size > 0) notify('warning', listSome([...unseen], 3));
  if (follow && !dryRun)
    void followRollout(
      services,
      plan.cluster,
      follow === true ? outcomes : outcomes.filter(follow),
    );
  return outcomes;
}

/** Commits for a caller that presents the outcomes itself. */
export function commitPlan(
  services: Services,
  plan: Plan,
  { signal = plan.cluster.connection.closed, work = withProgress, ...options }: Committing,
): Promise<Outcome[]> {
  const total = changesOf(plan).length;
  let done = 0;
  let report: Report | undefined;
  return services.committer.commit(plan, {
    ...options,
    signal,
    during: (write) =>
      work(`${options.dryRun ? 'Previewing: ' : ''}${titleOf(plan)}`, (working, reporting) => {
        report = reporting;
        return write(working);
      }),
    onProgress: (progress) => {
      if (progress.type === 'waiting')
        report?.(`${describeRef(progress.ref)}: ${progress.message}`);
      else if (total > 1) report?.(`${++done} of ${total}`, 100 / total);
    },
  });
}

function titleOf({ title, cluster }: Plan): string {
  return `${title} on ${cluster.alias}`;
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
