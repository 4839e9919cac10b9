import type { Cluster } from '../../cluster';
import type { ResolvedManifest } from '../../manifest';
import { planDelete, type DeleteOptions } from '../objects';
import { changesOf, type Plan } from '../plan';
import { writeStage } from '../stage';
import { distinctObjects } from './batch';
import { groupByApplyOrder } from './order';

/** Deletes in the reverse of the order of applying. */
export async function planDeleteManifests(
  cluster: Cluster,
  manifests: readonly ResolvedManifest[],
  options: DeleteOptions,
  signal: AbortSignal,
): Promise<Plan> {
  const refs = (await distinctObjects(manifests)).map(({ ref }) => ref);
  const plan = await planDelete(cluster, refs, options, signal);
  const groups = groupByApplyOrder(changesOf(plan)).reverse();
  return {
    ...plan,
    verb: 'deleteManifest',
    stages: groups.map((group) => writeStage(group.reverse())),
  };
}
