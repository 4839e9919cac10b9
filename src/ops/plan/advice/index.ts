import { groupBy, refKey } from '../../model';
import { mapChanges, type Plan } from '../plan';
import { adoption } from './adoption';
import type { Adviser } from './adviser';
import { contents } from './contents';
import { deletionEffects, lostSecret } from './deletion';
import { inUse } from './in-use';
import { lostData } from './lost-data';
import { managed } from './managed';
import { stoppedPods } from './stopped-pods';

export * from './pods';

const ADVISERS: readonly Adviser[] = [
  contents,
  inUse,
  lostData,
  lostSecret,
  deletionEffects,
  stoppedPods,
  adoption,
  managed,
];

/** The plan with what the advisers have to say: on its changes, or for a review, on the whole. */
export async function advise(plan: Plan, isReviewed: boolean, signal: AbortSignal): Promise<Plan> {
  const gather = async (isForReview: boolean) => {
    const asked = ADVISERS.filter((adviser) => adviser.isForReview === isForReview);
    return (await Promise.all(asked.map(async ({ notices }) => notices(plan, signal)))).flat();
  };
  const [lasting, forReview] = await Promise.all([gather(false), isReviewed ? gather(true) : []]);
  const byObject = groupBy(lasting, ({ ref }) => ref && refKey(ref));
  const advised = mapChanges(plan, (change) => {
    const notices = byObject.get(refKey(change.ref));
    return notices ? { ...change, notices: [...(change.notices ?? []), ...notices] } : change;
  });
  const general = byObject.get(undefined) ?? [];
  return { ...advised, notices: [...forReview, ...general, ...(plan.notices ?? [])] };
}
