import { observe, selectionOf, type Cluster, type Pace } from '../cluster';
import { qualifiedName, type Ref } from '../model';
import { verdictOf } from './verdict';

/** It may go on for hours, and nobody waits for its end. */
const SLOW_PACE: Pace = { shortestMs: 500, longestMs: 10_000 };

/**
 * Waits until a workload that has failed is healthy again, or is gone. It goes by the verdict, as a
 * container in a crash loop is ready for a moment after each restart.
 */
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
      const hasCrashed = verdict?.findings.some(({ cause }) => cause === 'RecentCrash');
      return !verdict || (verdict.health.state === 'ready' && !hasCrashed) ? true : undefined;
    },
    SLOW_PACE,
  );
}
