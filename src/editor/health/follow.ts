import { awaitOutcomes, describeRef, type Cluster, type Outcome } from '../../ops';
import { showError } from '../notify';
import { withProgress } from '../prompts';
import type { Services } from '../services';

/** Follows what was written until it is ready. It reports its own failures, and never rejects. */
export async function followRollout(
  services: Services,
  cluster: Cluster,
  outcomes: readonly Outcome[],
): Promise<void> {
  try {
    await withProgress(`Rolling out on ${cluster.alias}`, (signal, report) =>
      awaitOutcomes(cluster, outcomes, {
        signal,
        report: (ref, message) => report(`${describeRef(ref)}: ${message}`),
      }),
    );
  } catch (error) {
    showError(services, error);
  }
}
