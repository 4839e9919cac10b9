import type { Cluster } from '../cluster';
import { delay, describeRefOn, isAmong, POD, WORKLOAD_KINDS, type Outcome } from '../model';
import { waitError } from './wait-error';
import { isCrash, tryDiagnose } from './stall';

const CHECKS = 4;
const CHECK_EVERY_MS = 7000;
const MOST_CHECKED = 5;

/**
 * A container with no readiness probe counts as ready from the moment it starts, so a rollout can
 * complete and then crash. This looks again for half a minute, and rejects if that happens.
 */
export async function guardAgainstRelapse(
  cluster: Cluster,
  outcomes: readonly Outcome[],
  signal: AbortSignal,
): Promise<void> {
  const refs = outcomes
    .filter(startsPods)
    .slice(0, MOST_CHECKED)
    .map(({ ref }) => ref);
  for (let check = 0; check < CHECKS && refs.length > 0; check++) {
    await delay(CHECK_EVERY_MS, signal);
    for (const ref of refs) {
      const diagnosis = await tryDiagnose(cluster, ref, signal);
      // The workload's own status can still say ready, so the crash is named outright.
      const crash = diagnosis?.findings.find(isCrash);
      if (crash)
        throw waitError(
          'Failed',
          ref,
          `${describeRefOn(ref)} became ready, but did not stay ready`,
          diagnosis,
          crash,
        );
    }
  }
}

function startsPods({ action, ref, object }: Outcome): boolean {
  if (!object || (action !== 'created' && action !== 'configured')) return false;
  return isAmong(ref, [POD, ...WORKLOAD_KINDS]);
}
