// The editor's one way to commit a plan, for commands, documents and offers alike.
import {
  changesOf,
  describeRef,
  listSome,
  mayHaveChanged,
  messagesOf,
  toOpsError,
  type CommitOptions,
  type Notice,
  type Outcome,
  type Plan,
} from '../../ops';
import { followRollout } from '../health/follow';
import { comparisonsOf, showDiff } from '../review/diffs';
import { ReviewSession } from '../review/session';
import { announce, notify } from '../ui/notify';
import { withProgress, type Report } from '../ui/prompts';
import type { Services } from '../window/services';

export interface Committing extends Omit<
  CommitOptions,
  'signal' | 'during' | 'onProgress' | 'reviewer'
> {
  /** By default, the end of the connection. */
  readonly signal?: AbortSignal;
  /** Runs what follows the review. By default with progress that can be cancelled. */
  readonly work?: typeof withProgress;
}

interface Following extends Committing {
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
  const session = new ReviewSession(services);
  const outcomes = await commitIn(session, services, plan, {
    ...options,
    asking: asking && { ...asking, onShown },
  });
  const { dryRun } = options;
  if (dryRun) await showDiff(services, `Dry run: ${titleOf(plan)}`, comparisonsOf(outcomes));

  announce(`${titleOf(plan)}: ${dryRun ? 'dry run ' : ''}${summaryOf(outcomes)}`);
  const warnings = outcomes.flatMap((outcome) => outcome.warnings);
  const unseen = new Set(warnings.filter((warning) => !seen.has(warning)));
  if (unseen.size > 0) notify('warning', listSome([...unseen], 3));
  const followed =
    follow && !dryRun ? outcomes.filter((each) => follow === true || follow(each)) : [];
  void followRollout(services, plan.cluster, followed, session.page);
  return outcomes;
}

/** Commits for a caller that presents the outcomes itself. */
export async function commitPlan(
  services: Services,
  plan: Plan,
  how: Committing,
): Promise<Outcome[]> {
  const session = new ReviewSession(services);
  const outcomes = await commitIn(session, services, plan, how);
  session.page?.close();
  return outcomes;
}

/** After a failure, the review's page stays open only if it has to say which changes were made. */
async function commitIn(
  session: ReviewSession,
  services: Services,
  plan: Plan,
  { signal = plan.cluster.connection.closed, work = withProgress, ...options }: Committing,
): Promise<Outcome[]> {
  const total = changesOf(plan).length;
  let done = 0;
  let report: Report | undefined;
  const committing = services.committer.commit(plan, {
    ...options,
    signal,
    reviewer: session,
    during: (write) =>
      work(`${options.dryRun ? 'Previewing: ' : ''}${titleOf(plan)}`, (working, reporting) => {
        report = (message, increment) => {
          reporting(message, increment);
          session.page?.showApplying(`Applying: ${message}`);
        };
        session.page?.showApplying('Applying…');
        return write(working);
      }),
    onProgress: (progress) => {
      if (progress.type === 'waiting')
        report?.(`${describeRef(progress.ref)}: ${progress.message}`);
      else if (total > 1) report?.(`${++done} of ${total}`, 100 / total);
    },
  });
  try {
    const outcomes = await committing;
    session.page?.showWritten(outcomes);
    return outcomes;
  } catch (thrown) {
    const error = toOpsError(thrown);
    const { outcomes = [] } = error;
    if (outcomes.some(({ action }) => mayHaveChanged(action)))
      session.page?.showWritten(outcomes, error);
    else session.page?.close();
    throw thrown;
  }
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
