import type { Cluster } from '../cluster';
import { count, describeRef } from '../model';
import type { Change } from './change';
import { changesOf, type Plan } from './plan';
import { writeStage } from './stage';

/** The plan of a verb that makes one change. */
export function planOne(cluster: Cluster, verb: string, title: string, change: Change): Plan {
  return { cluster, verb, title, stages: [writeStage([change])] };
}

/** One plan for the same verb on each of several selected objects: `Cordon 3 nodes`. */
export async function planEach<T>(
  [first, ...others]: readonly [T, ...T[]],
  plan: (item: T) => Promise<Plan>,
  [action, noun]: readonly [string, string],
): Promise<Plan> {
  const plans = await Promise.all([plan(first), ...others.map(plan)]);
  if (others.length === 0) return plans[0];
  return {
    ...plans[0],
    title: `${action} ${count(plans.length, noun)}`,
    notices: plans.flatMap(({ notices = [] }) => notices),
    stages: [writeStage(plans.flatMap(changesOf).map(withNamedNotices))],
  };
}

/** Among several objects, "its pods" must say whose. */
function withNamedNotices(change: Change): Change {
  const notices = change.notices?.map((each) => ({
    ...each,
    message: `${describeRef(change.ref)}: ${each.message}`,
  }));
  return { ...change, notices };
}
