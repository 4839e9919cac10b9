import {
  count,
  describeRef,
  describeRefOn,
  throwIfAborted,
  type Notice,
  type Outcome,
} from '../../model';
import { advise, changesOf, describeConflict, type Change, type Plan } from '../../plan';
import { toDryRunOutcome, toDryRunOutcomes } from '../outcomes';
import type { Attempt } from '../write';
import { dryRunChanges } from '../run';
import { podNoticesAfter } from './pods';
import type { ReviewPrompt } from './reviewer';
import { conflictsIn, taking, type Conflicts } from './actions';

/** What a plan would do if every field that it contests were taken over. */
export interface Forecast {
  /** The plan that takes them. */
  readonly plan: Plan;
  readonly attempts: readonly Attempt[];
  readonly outcomes: readonly Outcome[];
  readonly conflicts: Conflicts;
  /** One for each conflict. */
  readonly notices: readonly Notice[];
}

/** Dry-runs a plan and its variants. A change that they share is tried once. */
export class Forecaster {
  readonly #tried = new Map<Change, Attempt>();

  async try(plan: Plan, changes: readonly Change[], signal: AbortSignal): Promise<Attempt[]> {
    const untried = changes.filter((change) => !this.#tried.has(change));
    const attempts = await dryRunChanges(plan.cluster, untried, { signal });
    throwIfAborted(signal);
    for (const attempt of attempts) this.#tried.set(attempt.change, attempt);
    return changes.flatMap((change) => this.#tried.get(change) ?? []);
  }

  /** A diff must be whole, so for one any refusal but a conflict is thrown. Otherwise it is an outcome. */
  async forecast(
    plan: Plan,
    asking: Omit<ReviewPrompt, 'action'> | undefined,
    signal: AbortSignal,
  ): Promise<Forecast> {
    const isDiff = asking?.by === 'diff';
    const asItStands = await this.try(plan, changesOf(plan), signal);
    const conflicts: Conflicts = isDiff ? conflictsIn(asItStands) : new Map();
    const taken = taking(plan, conflicts);
    const attempts = await this.try(plan, changesOf(taken), signal);
    const refusal = isDiff ? refusalIn(attempts) : undefined;
    await asking?.onPreview?.((refusal ? attempts : asItStands).map(toDryRunOutcome));
    if (refusal) throw refusal;
    const notices = [...conflicts].flatMap(([{ ref }, fields]) =>
      fields.map((each): Notice => ({
        code: 'Conflict',
        ref,
        message: `${describeRef(ref)}: ${describeConflict(each)}`,
      })),
    );
    return { plan: taken, attempts, outcomes: attempts.map(toDryRunOutcome), conflicts, notices };
  }
}

/** What a review of the plan would show, with no question and no write. */
export async function previewDiff(
  planned: Plan,
  onPreview: ReviewPrompt['onPreview'],
  signal: AbortSignal,
): Promise<Outcome[]> {
  const plan = await advise(planned, true, signal);
  const { attempts, notices } = await new Forecaster().forecast(
    plan,
    { by: 'diff', onPreview },
    signal,
  );
  const ofPods = await podNoticesAfter(plan.cluster, attempts, signal);
  return toDryRunOutcomes(attempts, [...notices, ...(plan.notices ?? []), ...ofPods]);
}

function refusalIn(attempts: readonly Attempt[]) {
  const refused = attempts.filter((attempt) => 'error' in attempt);
  const [first] = refused;
  if (!first) return undefined;
  const {
    error,
    change: { ref },
  } = first;
  const others = refused.length > 1 ? ` (and ${count(refused.length - 1, 'more object')})` : '';
  return error.with(
    { cluster: ref.cluster, ref, outcomes: refused.map(toDryRunOutcome) },
    `Nothing was changed. ${describeRefOn(ref)}${others}: ${error.message}`,
  );
}
