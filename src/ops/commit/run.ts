import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import type { Cluster } from '../cluster';
import { MOST_IN_FLIGHT } from '../connection';
import { awaitOutcomes } from '../health';
import { toOpsError, type OpsError, type Outcome, type Ref } from '../model';
import {
  awaitPrerequisites,
  changesIn,
  changesOf,
  checkNodeEmpty,
  checkRelease,
  currentEvictions,
  deleteParent,
  recordScope,
  type Change,
  type DrainListener,
  type Plan,
  type Stage,
} from '../plan';
import { executeChange } from './execute';
import { attemptRelease } from './helm';
import { notAttempted, skip, toOutcome } from './outcomes';
import { withoutQuotedValues } from './secrets';
import type { Attempt, Result } from './write';

export type Progress =
  | {
      readonly type: 'waiting';
      readonly ref: Ref;
      readonly message: string;
      /** What refuses an eviction: `PodDisruptionBudget web`. Without one, the pod is terminating. */
      readonly obstacle?: string;
    }
  | { readonly type: 'done'; readonly outcome: Outcome };

export interface RunOptions {
  readonly signal: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
  /** Told of each change as soon as it has ended. */
  readonly onAttempt?: (attempt: Attempt) => void;
  readonly drainListener?: DrainListener;
}

const failed = (attempt: Attempt) => 'error' in attempt;

export function dryRunPlan(plan: Plan, options: RunOptions): Promise<Attempt[]> {
  return dryRunChanges(plan.cluster, changesOf(plan), options);
}

export function dryRunChanges(
  cluster: Cluster,
  changes: readonly Change[],
  options: RunOptions,
): Promise<Attempt[]> {
  return attemptAll(cluster, changes, { ...options, dryRun: true });
}

export interface PlanRun {
  readonly attempts: Attempt[];
  /** What stopped the plan between its changes. */
  readonly error?: OpsError;
}

/** Makes the changes and says what became of each. It does not throw. */
export async function runPlan(plan: Plan, options: RunOptions): Promise<PlanRun> {
  // One write alone is made whole or not at all, so a trial would only cost time.
  if (plan.validate && changesOf(plan).length > 1) {
    const refused = await validate(plan, changesOf(plan), options.signal);
    if (refused) return { attempts: refused };
  }
  const done: Attempt[][] = [];
  const skipFrom = (index: number, error: OpsError) =>
    done.flat().concat(skip(plan.stages.slice(index).flatMap(changesIn), error));
  for (const [index, stage] of plan.stages.entries()) {
    try {
      const refused = await validateDeferred(plan, changesIn(stage), options.signal);
      const made = refused ?? (await runStage(plan, stage, done, options));
      done.push(made);
      const isRequired = stage.type !== 'write' || stage.required;
      if (refused || (isRequired && made.some(failed)))
        return { attempts: skipFrom(index + 1, notAttempted('an earlier change failed')) };
    } catch (thrown) {
      const error = toOpsError(thrown);
      return { attempts: skipFrom(index, error), error };
    }
  }
  return { attempts: done.flat() };
}

/** `done` has the attempts of each stage before. It throws only if it has written nothing. */
async function runStage(
  plan: Plan,
  stage: Stage,
  done: readonly Attempt[][],
  options: RunOptions,
): Promise<Attempt[]> {
  const { cluster } = plan;
  const { signal, drainListener } = options;
  const write = (changes: readonly Change[], concurrency?: number) =>
    attemptAll(cluster, changes, { ...options, dryRun: false, concurrency });
  switch (stage.type) {
    case 'write':
      return write(stage.changes);
    case 'awaitPrerequisites':
      await awaitPrerequisites(cluster, done.at(-1)?.map(toOutcome) ?? [], changesOf(plan), signal);
      return [];
    case 'awaitReady':
      await awaitOutcomes(cluster, done.flat().map(toOutcome), { signal });
      return [];
    case 'recordScope':
      return write(await recordScope(cluster, stage.record, signal));
    case 'deleteParent':
      return write(await deleteParent(cluster, stage, signal));
    case 'checkRelease':
      await checkRelease(stage.check, signal);
      return [];
    case 'runHelm':
      return attemptHelm(cluster, stage.changes, options);
    case 'evictPods':
      // Evictions mostly wait, and so need not share the usual bound.
      return write(await currentEvictions(cluster, stage, drainListener, signal), Infinity);
    case 'checkNodeEmpty':
      await checkNodeEmpty(cluster, stage, drainListener, signal);
      return [];
  }
}

/** If the server would refuse any of `changes`: those refusals, with the rest skipped. */
async function validate(plan: Plan, changes: readonly Change[], signal: AbortSignal) {
  const trials = await dryRunChanges(plan.cluster, changes, { signal });
  if (!trials.some(failed)) return undefined;
  const error = notAttempted('another object did not pass validation');
  return trials.map((trial): Attempt =>
    failed(trial) ? trial : { change: trial.change, error, skipped: true },
  );
}

/** What these changes needed exists by now, so they can be checked at last. */
async function validateDeferred(plan: Plan, changes: readonly Change[], signal: AbortSignal) {
  if (!plan.validate || !changes.some(({ needs }) => needs)) return undefined;
  return validate(
    plan,
    changes.map((change) => ({ ...change, needs: undefined })),
    signal,
  );
}

async function attemptHelm(
  cluster: Cluster,
  changes: readonly Change[],
  { signal, onProgress }: RunOptions,
): Promise<Attempt[]> {
  const release = changes.find((change) => change.type === 'release');
  if (!release) return [];
  const report = (message: string) => onProgress?.({ type: 'waiting', ref: release.ref, message });
  const effects = changes.filter((change) => change.type === 'helmEffect');
  return attemptRelease(release, effects, { cluster, dryRun: false, signal, report });
}

function attemptAll(
  cluster: Cluster,
  changes: readonly Change[],
  options: RunOptions & { readonly dryRun: boolean; readonly concurrency?: number },
): Promise<Attempt[]> {
  const { dryRun, concurrency = MOST_IN_FLIGHT, signal, onProgress, onAttempt } = options;
  setMaxListeners(0, signal);
  const attempt = async (change: Change): Promise<Attempt> => {
    if (signal.aborted) return { change, error: toOpsError(signal.reason), skipped: true };
    if (dryRun && change.needs) return { change, result: unchecked(change, change.needs) };
    const reports: string[] = [];
    const report = (message: string, obstacle?: string) => {
      reports.push(message);
      onProgress?.({ type: 'waiting', ref: change.ref, message, obstacle });
    };
    try {
      return { change, result: await executeChange(change, { cluster, dryRun, signal, report }) };
    } catch (thrown) {
      const error = toOpsError(thrown);
      if (reports.length === 0 && wasQueued(error, signal)) return { change, error, skipped: true };
      return { change, error: dryRun ? error.with({ answerLost: false }) : error };
    }
  };
  return pLimit(concurrency).map(changes, async (change) => {
    const made = await withoutQuotedValues(await attempt(change), { cluster, signal });
    onAttempt?.(made);
    if (!change.isBookkeeping) onProgress?.({ type: 'done', outcome: toOutcome(made) });
    return made;
  });
}

function unchecked(change: Change, needs: string): Result {
  return {
    action: change.before ? 'configured' : 'created',
    object: 'object' in change ? change.object : change.before,
    warnings: [],
    notices: [
      {
        code: 'Unchecked',
        message: `Not checked by the server yet: it needs ${needs}, which this batch creates.`,
      },
    ],
  };
}

/** Whether the abort came while the request still waited for its turn. */
function wasQueued(error: OpsError, signal: AbortSignal): boolean {
  if (!signal.aborted || error.answerLost || error.status) return false;
  return error.code === toOpsError(signal.reason).code;
}
