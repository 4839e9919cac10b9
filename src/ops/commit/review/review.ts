import { describeRef, type Notice } from '../../model';
import {
  advise,
  changesOf,
  isChanging,
  leftBy,
  mapChanges,
  noticesOf,
  unlessBlocked,
  type Plan,
} from '../../plan';
import { Forecaster, type Forecast } from './forecast';
import { isSameContent, isSameEffect, withLatestVersions } from './latest';
import type { Asking, Review, Reviewer, Way } from './reviewer';
import { leaving, waysToProceed } from './ways';

export interface Reviewing {
  readonly reviewer: Reviewer;
  readonly isProtected: boolean;
  readonly asking?: Asking;
  readonly signal: AbortSignal;
}

/** Gives the plan that the reviewer accepted, over the versions of its objects that are there now. */
export async function review(planned: Plan, reviewing: Reviewing): Promise<Plan> {
  const { isProtected, asking } = reviewing;
  const plan = unlessBlocked(
    await prepare(planned, reviewing, (reading) => advise(planned, true, reading)),
  );
  if (isProtected || asking?.by === 'diff') return reviewDryRun(plan, reviewing, new Forecaster());
  const notices = noticesOf(plan);
  if (asking?.by === 'notice' && notices.length === 0) return plan;
  const way = await choose({ plan, notices, ways: waysToProceed(plan) }, reviewing);
  return prepare(plan, reviewing, (reading) => withLatestVersions(way.plan, reading));
}

function choose(asked: Omit<Review, keyof Reviewing>, { reviewer, signal, ...how }: Reviewing) {
  how.asking?.onShown?.(asked.notices);
  return reviewer.choose({ ...asked, ...how }, signal);
}

function prepare<T>(
  plan: Plan,
  { reviewer, signal }: Reviewing,
  read: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  return reviewer.prepare(plan, (cancelled) => read(AbortSignal.any([signal, cancelled])));
}

/** What was reviewed is what is written. If it would now have another effect, the review comes again. */
async function reviewDryRun(
  plan: Plan,
  reviewing: Reviewing,
  forecaster: Forecaster,
  news: readonly Notice[] = [],
): Promise<Plan> {
  const { isProtected, asking } = reviewing;
  const shown = await prepare(plan, reviewing, (reading) =>
    forecaster.forecast(plan, asking, reading),
  );
  const { outcomes, conflicts } = shown;
  const hasChoice = plan.pruning?.orphans.some(({ fate }) => fate !== 'kept') ?? false;
  const mustAsk = isProtected || asking?.isUnbidden || hasChoice;
  if (!mustAsk && !outcomes.some(({ action }) => isChanging(action))) return shown.plan;

  const contested = [...conflicts.values()].flat();
  const ways: Way[] =
    contested.length === 0
      ? waysToProceed(plan)
      : [
          { type: 'leave', plan: leaving(plan, conflicts), conflicts: contested },
          { type: 'take', plan: shown.plan, conflicts: contested },
        ];
  if (hasChoice) ways.push({ type: 'choose', plan });
  const notices = [
    ...news,
    ...shown.notices,
    ...(plan.notices ?? []),
    ...[...outcomes, ...leftBy(plan)].flatMap((each) => each.notices),
  ];
  const way = await choose({ plan, notices, outcomes, ways }, reviewing);
  if (way.type === 'leave') return reviewDryRun(way.plan, reviewing, forecaster);
  if (way.type === 'choose' && plan.pruning) {
    const { choosing } = plan.pruning;
    return review(
      await prepare(plan, reviewing, (reading) => choosing(way.chosen ?? [], reading)),
      reviewing,
    );
  }

  const { latest, overtaken } = await prepare(plan, reviewing, (reading) =>
    recheck(way.plan, shown, forecaster, reading),
  );
  if (overtaken.length === 0) return latest;
  const untaken = mapChanges(latest, (change) =>
    'taken' in change ? { ...change, taken: undefined } : change,
  );
  return reviewDryRun(untaken, reviewing, forecaster, overtaken);
}

async function recheck(
  accepted: Plan,
  shown: Forecast,
  forecaster: Forecaster,
  signal: AbortSignal,
) {
  const latest = await withLatestVersions(accepted, signal);
  const reviewed = new Map(
    changesOf(latest).map((change, index) => [change, shown.attempts[index]]),
  );
  const moved = changesOf(latest).filter(
    (change) => !isSameContent(reviewed.get(change)?.change.before ?? null, change.before),
  );
  const overtaken = (await forecaster.try(latest, moved, signal)).flatMap((now) => {
    const [then, { ref }] = [reviewed.get(now.change), now.change];
    if (then && isSameEffect(then, now)) return [];
    return {
      code: 'Overtaken',
      ref,
      message: `Someone changed ${describeRef(ref)} during the preview. This one is up to date.`,
    };
  });
  return { latest, overtaken };
}
