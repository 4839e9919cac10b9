import { randomUUID } from 'node:crypto';
import type { DataChange } from '../around';
import { DEFAULT_TIMEOUT_SECONDS, Emitter, type Outcome } from '../model';
import { advise, leftBy, unlessBlocked, withChangeNotices, type Plan } from '../plan';
import type { Journal, Origin } from './journal';
import { batchError, beforeOf, toDryRunOutcomes, toOutcome, withNotices } from './outcomes';
import { recreatedIn, withLatestVersions } from './review/latest';
import { ifAlarming, podNoticesAfter, podNoticesOf } from './review/pods';
import type { Policy } from './review/policy';
import type { ReviewPrompt, PlanReviewer } from './review/reviewer';
import { dryRunPlan, runPlan, type RunOptions } from './run';
import { wait, withTimeLimit } from './wait';

export interface CommitOptions extends RunOptions {
  readonly origin: Origin;
  /** The MCP client of an agent. */
  readonly client?: string;
  readonly dryRun?: boolean;
  /** Also wait until what was written is ready, and what was deleted is gone. */
  readonly wait?: boolean;
  readonly timeout?: number;
  readonly asking?: ReviewPrompt;
  /** In place of the policy's own, for a review that stays open after its answer. */
  readonly reviewer?: PlanReviewer;
  /** Runs what follows the review, to show its progress. Its signal stands in for `signal`. */
  readonly during?: <T>(work: (signal: AbortSignal) => Promise<T>) => Promise<T>;
}

/** What one commit changed. Secret values in it are not masked. */
export interface Commit {
  readonly plan: Plan;
  readonly origin: Origin;
  readonly changes: readonly DataChange[];
}

/** The one road to a write. */
export class Committer {
  readonly #written = new Emitter<Commit>();
  readonly onDidWrite = this.#written.event;

  constructor(
    private readonly policy: Policy,
    private readonly journal?: Journal,
  ) {}

  /** Rejects if any change fails, with the `outcomes` of all. */
  async commit(planned: Plan, options: CommitOptions): Promise<Outcome[]> {
    const { timeout = DEFAULT_TIMEOUT_SECONDS, asking, origin } = options;
    const during =
      options.during ?? (<T>(work: (signal: AbortSignal) => Promise<T>) => work(options.signal));
    const plan = options.dryRun
      ? unlessBlocked(await advise(planned, true, options.signal))
      : await this.#admit(planned, options);
    return during(async (outer) => {
      const limit = { seconds: timeout, since: performance.now() };
      const outcomes = await withTimeLimit(limit, plan, outer, async (signal) => {
        if (options.dryRun) return dryRun(plan, { ...options, signal });
        // A review ends on the latest versions. A command's own prompts may have taken as long.
        const isDated = origin === 'command' && !asking;
        const latest = isDated ? await withLatestVersions(plan, signal) : plan;
        // Nobody is asked about an object that has been replaced, so its write must fail.
        const isReplaced = isDated && recreatedIn(plan, latest).length > 0;
        return this.#write(isReplaced ? plan : latest, { ...options, signal });
      });
      if (options.wait && !options.dryRun)
        await wait(plan, outcomes, limit, { ...options, signal: outer });
      return [...outcomes, ...leftBy(plan)];
    });
  }

  /** A save is not reviewed, so its outcomes tell what a review would have said of its pods. */
  async #admit(planned: Plan, { origin, asking, signal, reviewer }: CommitOptions): Promise<Plan> {
    const isUnreviewedSave =
      (origin === 'document' || origin === 'applyOnSave') &&
      !asking &&
      (await planned.cluster.connection.protection()) === 'none';
    const notices = isUnreviewedSave ? ifAlarming(await podNoticesOf(planned, signal)) : [];
    return this.policy.admit(withChangeNotices(planned, notices), asking, signal, reviewer);
  }

  async #write(plan: Plan, options: CommitOptions): Promise<Outcome[]> {
    const changeId = randomUUID();
    const { attempts, error: stopped, notices } = await this.#runRecorded(changeId, plan, options);
    const changes = attempts.flatMap((attempt) =>
      'result' in attempt && attempt.result.action === 'configured'
        ? { ref: attempt.change.ref, before: beforeOf(attempt), after: attempt.result.object }
        : [],
    );
    this.#written.fire({ plan, origin: options.origin, changes });
    const outcomes = attempts
      .filter((attempt) => !attempt.change.isBookkeeping || 'error' in attempt)
      .map(toOutcome)
      .map((outcome) => ({ ...withNotices(outcome, notices), changeId }));
    const error = batchError(attempts, outcomes) ?? stopped?.with({ outcomes });
    if (error) throw error;
    return outcomes;
  }

  async #runRecorded(changeId: string, plan: Plan, options: CommitOptions) {
    const run = (onAttempt?: RunOptions['onAttempt']) => runPlan(plan, { ...options, onAttempt });
    const recorded = this.journal?.record(changeId, plan, options, run);
    return recorded ?? { ...(await run()), notices: [] };
  }
}

async function dryRun(plan: Plan, options: RunOptions): Promise<Outcome[]> {
  const attempts = await dryRunPlan(plan, options);
  const ofPods = await podNoticesAfter(plan.cluster, attempts, options.signal);
  const outcomes = toDryRunOutcomes(attempts, [...(plan.notices ?? []), ...ofPods]);
  const error = batchError(attempts, outcomes);
  if (error) throw error;
  return outcomes;
}
