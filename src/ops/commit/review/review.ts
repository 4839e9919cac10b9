import { describeRef, refKey, type Notice, type Ref } from '../../model';
import {
  advise,
  changesOf,
  isChanging,
  leftBy,
  mapChanges,
  noticesOf,
  replan,
  unlessBlocked,
  type Plan,
} from '../../plan';
import { Forecaster, type Forecast } from './forecast';
import {
  isSameContent,
  isSameEffect,
  movedUnderHelm,
  recreatedIn,
  withLatestVersions,
} from './latest';
import { ifAlarming, podNoticesAfter, podNoticesOf } from './pods';
import type { ReviewPrompt, PlanReviewer, Review, ReviewAction } from './reviewer';
import { conflictsIn, contestedIn, leaving, proceedActions } from './actions';

interface Reviewing {
  readonly reviewer: PlanReviewer;
  readonly isProtected: boolean;
  readonly asking?: ReviewPrompt;
  readonly signal: AbortSignal;
  /** The keys of the contested fields that an earlier answer has left to their owners. */
  readonly left?: ReadonlySet<string>;
}

/** Gives the plan that the reviewer accepted, over the versions of its objects that are there now. */
export async function review(
  planned: Plan,
  reviewing: Reviewing,
  news: readonly Notice[] = [],
): Promise<Plan> {
  const { isProtected, asking } = reviewing;
  const plan = unlessBlocked(
    await prepare(planned, reviewing, (reading) => advise(planned, true, reading)),
  );
  if (isProtected || asking?.by === 'diff')
    return reviewDryRun(plan, reviewing, new Forecaster(), news);
  const ofPods = await prepare(plan, reviewing, (reading) => podNoticesOf(plan, reading));
  const notices = [...news, ...ofPods, ...noticesOf(plan)];
  if (asking?.by === 'notice' && ifAlarming(notices).length === 0) return plan;
  const action = await choose({ plan, notices, actions: proceedActions(plan) }, reviewing);
  const latest = await prepare(plan, reviewing, (reading) =>
    withLatestVersions(action.plan, reading),
  );
  const recreated = recreatedIn(action.plan, latest);
  return recreated.length > 0 ? review(latest, reviewing, recreated) : latest;
}

function choose(
  asked: Omit<Review, keyof Reviewing>,
  { reviewer, signal, left, ...how }: Reviewing,
) {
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
  whole: Plan,
  reviewing: Reviewing,
  forecaster: Forecaster,
  news: readonly Notice[] = [],
): Promise<Plan> {
  const { isProtected, asking, left = new Set<string>() } = reviewing;
  const { plan, shown, contested } = await prepare(whole, reviewing, async (reading) => {
    const tried =
      asking?.by === 'diff' ? await forecaster.try(whole, changesOf(whole), reading) : [];
    const contested = contestedIn(conflictsIn(tried), left);
    const plan = leaving(whole, contested);
    return { plan, contested, shown: await forecaster.forecast(plan, asking, reading) };
  });
  const { outcomes, conflicts } = shown;
  const hasChoice = plan.orphans?.some(({ fate }) => fate !== 'kept') ?? false;
  // Someone who has only made a choice on the way has not yet said yes.
  const hasChosen = reviewing.left !== undefined;
  const mustAsk = isProtected || asking?.isFromAgent || hasChoice || hasChosen;
  if (!mustAsk && !outcomes.some(({ action }) => isChanging(action))) return shown.plan;

  const actions: ReviewAction[] =
    conflicts.size === 0
      ? proceedActions(plan)
      : [
          { type: 'leave', plan, left: new Set(contested.map(({ key }) => key)) },
          { type: 'take', plan: shown.plan },
        ];
  if (hasChoice) actions.push({ type: 'choose', plan });
  const ofPods = await prepare(plan, reviewing, (reading) =>
    podNoticesAfter(plan.cluster, shown.attempts, reading),
  );
  const notices = [
    ...news,
    ...ofPods,
    ...shown.notices,
    ...(plan.notices ?? []),
    ...[...outcomes, ...leftBy(plan)].flatMap((each) => each.notices),
  ];
  const action = await choose({ plan, notices, outcomes, contested, actions }, reviewing);
  if (action.type === 'leave')
    return reviewDryRun(whole, { ...reviewing, left: action.left }, forecaster);
  if (action.type === 'choose') {
    const choice = { ticked: action.chosen ?? [] };
    const chosen = await prepare(plan, reviewing, (reading) => replan(plan, choice, reading));
    return review(chosen, { ...reviewing, left });
  }

  const anew = await prepare(plan, reviewing, (reading) =>
    recheckHelm(action.plan, shown, asking, reading),
  );
  if (anew) return review(anew.plan, reviewing, anew.overtaken);

  const { latest, overtaken } = await prepare(plan, reviewing, (reading) =>
    recheck(action.plan, shown, forecaster, reading),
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
  const recreated = recreatedIn(accepted, latest);
  if (recreated.length > 0) return { latest, overtaken: recreated };
  const overtaken = (await forecaster.try(latest, moved, signal)).flatMap((now) => {
    const then = reviewed.get(now.change);
    return then && isSameEffect(then, now) ? [] : overtakenNotice(now.change.ref);
  });
  return { latest, overtaken };
}

/** Only helm can tell what it would now do to an object that has changed. Undefined if that is the same. */
async function recheckHelm(
  accepted: Plan,
  shown: Forecast,
  asking: ReviewPrompt | undefined,
  signal: AbortSignal,
) {
  const moved = await movedUnderHelm(accepted, signal);
  if (moved.size === 0) return undefined;
  const plan = await replan(accepted, {}, signal);
  const { attempts } = await new Forecaster().forecast(plan, asking && { by: asking.by }, signal);
  const current = new Map(attempts.map((each) => [refKey(each.change.ref), each]));
  const overtaken = shown.attempts.flatMap((then) => {
    const { ref, before } = then.change;
    const now = current.get(refKey(ref));
    const isSameObject =
      !now?.change.before || now.change.before.metadata.uid === before?.metadata.uid;
    const isSame = !moved.has(refKey(ref)) || (now && isSameObject && isSameEffect(then, now));
    return isSame ? [] : overtakenNotice(ref);
  });
  return overtaken.length > 0 ? { plan, overtaken } : undefined;
}

function overtakenNotice(ref: Ref): Notice {
  const message = `Someone changed ${describeRef(ref)} during the preview. The preview has been updated.`;
  return { code: 'Overtaken', ref, message };
}
