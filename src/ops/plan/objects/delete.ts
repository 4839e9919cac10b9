import { getObjects, type Cluster } from '../../cluster';
import type { Ref } from '../../model';
import type { DeleteChange, PropagationPolicy } from '../change';
import type { Plan } from '../plan';
import { writeStage } from '../stage';
import { describeAll } from '../titles';

export interface DeleteOptions {
  readonly propagationPolicy: PropagationPolicy;
  readonly gracePeriodSeconds?: number;
}

export async function planDelete(
  cluster: Cluster,
  refs: readonly Ref[],
  options: DeleteOptions,
  signal: AbortSignal,
): Promise<Plan> {
  const { propagationPolicy, gracePeriodSeconds } = options;
  const objects = await getObjects(cluster, refs, signal);
  const changes = refs.map((ref, index): DeleteChange => {
    return {
      type: 'delete',
      ref,
      before: objects[index] ?? null,
      propagationPolicy,
      gracePeriodSeconds,
    };
  });
  const title = [`Delete ${describeAll(refs)}`, ...mannerOf(options)].join(', ');
  return { cluster, verb: 'delete', title, stages: [writeStage(changes)] };
}

/** No diff shows these, so the title does. */
function mannerOf({ propagationPolicy, gracePeriodSeconds: grace }: DeleteOptions): string[] {
  return [
    ...(propagationPolicy === 'Orphan' ? ['leaving dependents'] : []),
    ...(grace === undefined ? [] : [grace === 0 ? 'by force' : `with ${grace} s to stop`]),
  ];
}
