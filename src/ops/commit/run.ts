import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import { MOST_IN_FLIGHT } from '../connection';
import { toOpsError, type OpsError, type Outcome, type Ref } from '../model';
import { changesOf, type Change, type Plan, type Stage } from '../plan';
import { execute } from './execute';
import { attemptRelease } from './helm';
import { notAttempted, skip, toOutcome } from './outcomes';
import { withoutQuotedValues } from './secrets';
import type { Attempt, Result } from './write';

export type Progress =
  | { readonly type: 'waiting'; readonly ref: Ref; readonly message: string }
  | { readonly type: 'done'; readonly outcome: Outcome };

export interface RunOptions {
  readonly signal: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
  /** Told of each change as soon as it has ended. */
  readonly onAttempt?: (attempt: Attempt) => void;
}

const failed = (attempt: Attempt) => 'error' in attempt;

export function dryRunPlan(plan: Plan, options: RunOptions): Promise<Attempt[]> {
  return attemptAll(plan, { changes: changesOf(plan) }, true, options);
}

export interface Run {
  readonly attempts: Attempt[];
  /** What stopped the plan between its changes. */
  readonly error?: OpsError;
}

/** Makes the changes and says what became of each. It does not throw. */
export async function runPlan(plan: Plan, options: RunOptions): Promise<Run> {
  // One write alone is made whole or not at all, so a trial would only cost time.
  if (plan.validate && changesOf(plan).length > 1) {
    const refused = await validate(plan, changesOf(plan), options.signal);
    if (refused) return { attempts: refused };
  }
  let attempts: Attempt[] = [];
  const soFar: Outcome[] = [];
  for (const [index, stage] of plan.stages.entries()) {
    const later = plan.stages.slice(index + 1).flatMap(({ changes }) => changes);
    let pending = [...stage.changes, ...later];
    try {
      const changes = (await stage.revise?.(options.signal)) ?? stage.changes;
      const refused = plan.validate && (await validateDeferred(plan, changes, options.signal));
      const made = refused || (await attemptStage(plan, { ...stage, changes }, options));
      attempts = attempts.concat(made);
      pending = later;
      if (refused || (stage.required && made.some(failed))) {
        return { attempts: attempts.concat(skip(later, notAttempted('an earlier change failed'))) };
      }
      if (!stage.settle) continue;
      for (const each of attempts.slice(soFar.length)) soFar.push(toOutcome(each));
      await stage.settle(soFar.slice(attempts.length - made.length), options.signal, soFar);
    } catch (thrown) {
      const error = toOpsError(thrown);
      return { attempts: attempts.concat(skip(pending, error)), error };
    }
  }
  return { attempts };
}

/** If the server would refuse any of `changes`: those refusals, with the rest skipped. */
async function validate(plan: Plan, changes: readonly Change[], signal: AbortSignal) {
  const trials = await attemptAll(plan, { changes }, true, { signal });
  if (!trials.some(failed)) return undefined;
  const error = notAttempted('another object did not pass validation');
  return trials.map((trial): Attempt =>
    failed(trial) ? trial : { change: trial.change, error, skipped: true },
  );
}

/** What these changes needed exists by now, so they can be checked at last. */
async function validateDeferred(plan: Plan, changes: readonly Change[], signal: AbortSignal) {
  if (!changes.some(({ needs }) => needs)) return undefined;
  return validate(
    plan,
    changes.map((change) => ({ ...change, needs: undefined })),
    signal,
  );
}

async function attemptStage(plan: Plan, stage: Stage, options: RunOptions): Promise<Attempt[]> {
  const [release] = stage.changes;
  if (release?.type !== 'release') return attemptAll(plan, stage, false, options);
  const { signal, onProgress } = options;
  const report = (message: string) => onProgress?.({ type: 'waiting', ref: release.ref, message });
  const effects = stage.changes.filter((change) => change.type === 'helmEffect');
  return attemptRelease(release, effects, { cluster: plan.cluster, dryRun: false, signal, report });
}

function attemptAll(
  { cluster }: Plan,
  stage: Stage,
  dryRun: boolean,
  { signal, onProgress, onAttempt }: RunOptions,
): Promise<Attempt[]> {
  setMaxListeners(0, signal);
  const attempt = async (change: Change): Promise<Attempt> => {
    if (signal.aborted) return { change, error: toOpsError(signal.reason), skipped: true };
    if (dryRun && change.needs) return { change, result: unchecked(change, change.needs) };
    const reports: string[] = [];
    const report = (message: string) => {
      reports.push(message);
      onProgress?.({ type: 'waiting', ref: change.ref, message });
    };
    try {
      return { change, result: await execute(change, { cluster, dryRun, signal, report }) };
    } catch (thrown) {
      const error = toOpsError(thrown);
      if (reports.length === 0 && wasQueued(error, signal)) return { change, error, skipped: true };
      return { change, error: dryRun ? error.with({ answerLost: false }) : error };
    }
  };
  return pLimit(stage.concurrency ?? MOST_IN_FLIGHT).map(stage.changes, async (change) => {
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
