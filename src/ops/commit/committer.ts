import { randomUUID } from 'node:crypto';
import { awaitOutcomes } from '../health';
import {
  describeRef,
  listSome,
  OpsError,
  toOpsError,
  withDeadline,
  type Outcome,
  type Ref,
} from '../model';
import type { Plan } from '../plan';
import { batchError, toDryRunOutcome, toOutcome } from './outcomes';
import type { Policy } from './policy';
import { dryRunPlan, runPlan, type RunOptions } from './run';

export const DEFAULT_TIMEOUT_SECONDS = 600;

/** How the user set a change off. */
export type Origin = 'command' | 'call' | 'applyOnSave' | 'document' | 'undo';

export interface CommitOptions extends RunOptions {
  readonly origin: Origin;
  readonly dryRun?: boolean;
  /** Also wait until what was written is ready, and what was deleted is gone. */
  readonly wait?: boolean;
  readonly timeout?: number;
}

/** The server's dry run of a plan, for showing. A refusal is an outcome here, not an error. */
export async function preview(plan: Plan, options: RunOptions): Promise<Outcome[]> {
  return (await dryRunPlan(plan, options)).map(toDryRunOutcome);
}

/** The one road to a write. */
export class Committer {
  constructor(private readonly policy: Policy) {}

  /** Rejects if any change fails, with the `outcomes` of all. */
  async commit(plan: Plan, options: CommitOptions): Promise<Outcome[]> {
    refuseIfBlocked(plan);
    if (!options.dryRun) await this.policy.admit(plan, options.signal);
    const { timeout = DEFAULT_TIMEOUT_SECONDS } = options;
    const late = () =>
      new OpsError('Timeout', `Timed out after ${timeout} s.`, { cluster: plan.cluster.alias });
    return withDeadline(timeout, late, options.signal, (signal) =>
      options.dryRun
        ? dryRun(plan, { ...options, signal })
        : this.#write(plan, { ...options, signal }),
    );
  }

  async #write(plan: Plan, options: CommitOptions): Promise<Outcome[]> {
    const changeId = randomUUID();
    const attempts = await runPlan(plan, options);
    const outcomes = attempts.map((attempt) => ({ ...toOutcome(attempt), changeId }));
    const error = batchError(attempts, outcomes);
    if (error) throw error;
    if (options.wait) await wait(plan, outcomes, options);
    return outcomes;
  }
}

async function wait(
  { cluster }: Plan,
  outcomes: Outcome[],
  { signal, onProgress }: RunOptions,
): Promise<void> {
  const report = (ref: Ref, message: string) => onProgress?.({ type: 'waiting', ref, message });
  try {
    await awaitOutcomes(cluster, outcomes, { signal, report });
  } catch (error) {
    throw toOpsError(error).with({ outcomes });
  }
}

async function dryRun(plan: Plan, options: RunOptions): Promise<Outcome[]> {
  const attempts = await dryRunPlan(plan, options);
  const outcomes = attempts.map(toDryRunOutcome);
  const error = batchError(attempts, outcomes);
  if (error) throw error;
  return outcomes;
}

function refuseIfBlocked({ blockers = [], title, cluster }: Plan): void {
  if (blockers.length === 0) return;
  const reasons = listSome(blockers.map(({ ref, reason }) => `${describeRef(ref)} (${reason})`));
  throw new OpsError('Blocked', `${title}: nothing was changed, because of ${reasons}.`, {
    cluster: cluster.alias,
  });
}
