import { isDeepStrictEqual } from 'node:util';
import { requireObject, type Cluster } from '../../cluster';
import { describeSteps, pathIn, toPointer, valueIn, type Steps } from '../../fields';
import { describeRef, OpsError, type KubeObject, type Ref } from '../../model';
import { onlyAt } from '../json-patch';
import type { Plan } from '../plan';
import { planOne } from '../single';

/** An index is good for one version only, so the field is found anew if someone writes in between. */
export async function planRemoveField(
  cluster: Cluster,
  ref: Ref,
  steps: Steps,
  signal: AbortSignal,
): Promise<Plan> {
  const before = await requireObject(cluster, ref, signal);
  const [name, value] = [describeSteps(steps), valueIn(before, steps)];
  if (value === undefined)
    throw new OpsError('NotFound', `${describeRef(ref)} has no ${name} any more.`, { ref });
  const rebase = { type: 'removeField', steps, value } as const;
  const patch = removalPatch(before, ref, rebase);
  const change = { type: 'patch', patchType: 'json', ref, before, patch, rebase } as const;
  return planOne(cluster, 'removeField', `Remove ${name} from ${describeRef(ref)}`, change);
}

export function removalPatch(
  live: KubeObject,
  ref: Ref,
  { steps, value }: { readonly steps: Steps; readonly value: unknown },
): unknown {
  if (!isDeepStrictEqual(valueIn(live, steps), value))
    throw new OpsError('Conflict', `Someone has changed ${describeSteps(steps)} meanwhile.`, {
      ref,
    });
  return [onlyAt(live), { op: 'remove', path: toPointer(pathIn(live, steps)) }];
}
