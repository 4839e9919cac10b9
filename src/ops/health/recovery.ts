import { observe, selectionOf, type Cluster, type Pace } from '../cluster';
import { qualifiedName, type Ref } from '../model';
import { verdictOf, type Verdict } from './verdict';

/** It may go on for hours, and nobody waits for its end. */
const SLOW_PACE: Pace = { shortestMs: 500, longestMs: 10_000 };

/** Being ready is not enough, as a container in a crash loop is that for a moment after each restart. */
export function hasRecovered({ health, findings }: Verdict): boolean {
  return health.state === 'ready' && !findings.some(({ cause }) => cause === 'RecentCrash');
}

/** Waits until a workload that has failed is healthy again, or is gone. */
export async function awaitRecovery(
  cluster: Cluster,
  ref: Ref,
  signal: AbortSignal,
): Promise<void> {
  await observe(
    cluster,
    signal,
    (lookup) => {
      const object = lookup.watch(selectionOf(ref)).items.get(qualifiedName(ref));
      const { found: verdict, freshness } = lookup.answer(object && verdictOf(object, lookup));
      if (lookup.isLoading || freshness.state !== 'live') return undefined;
      return !verdict || hasRecovered(verdict) ? true : undefined;
    },
    SLOW_PACE,
  );
}
