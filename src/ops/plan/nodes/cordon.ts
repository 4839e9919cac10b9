import { requireObject, type Cluster } from '../../cluster';
import { NODE, refOf, type KubeNode } from '../../model';
import type { PatchChange } from '../change';
import type { Plan } from '../plan';
import { planOne } from '../single';

export async function planCordon(
  cluster: Cluster,
  name: string,
  signal: AbortSignal,
): Promise<Plan> {
  const node = await requireObject(cluster, { ...NODE, name }, signal);
  return planOne(cluster, 'cordon', `Cordon Node ${name}`, cordonChange(cluster, node, true));
}

export async function planUncordon(
  cluster: Cluster,
  name: string,
  signal: AbortSignal,
): Promise<Plan> {
  const node = await requireObject(cluster, { ...NODE, name }, signal);
  return planOne(cluster, 'uncordon', `Uncordon Node ${name}`, cordonChange(cluster, node, false));
}

/** It is sent even if the node looks right already, as that may have changed since it was read. */
export function cordonChange(cluster: Cluster, node: KubeNode, cordoned: boolean): PatchChange {
  return {
    type: 'patch',
    ref: refOf(cluster.alias, node),
    before: node,
    summary: cordoned ? 'cordon' : 'uncordon',
    patchType: 'merge',
    patch: { spec: { unschedulable: cordoned || null } },
  };
}
