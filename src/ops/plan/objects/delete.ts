import { getObjects, type Cluster } from '../../cluster';
import { controllerOf, describeRef, isSecret, type KubeObject, type Ref } from '../../model';
import type { DeleteChange, PropagationPolicy } from '../change';
import type { Plan } from '../plan';
import { describeContents } from './contents';
import { describeAll } from '../titles';

export interface DeleteOptions {
  readonly propagationPolicy: PropagationPolicy;
  readonly gracePeriodSeconds?: number;
  /** Also count what a Namespace or a CRD takes with it, which costs a request for each kind. */
  readonly countContents?: boolean;
}

export async function planDelete(
  cluster: Cluster,
  refs: readonly Ref[],
  options: DeleteOptions,
  signal: AbortSignal,
): Promise<Plan> {
  const { propagationPolicy, gracePeriodSeconds, countContents } = options;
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
  const warnings: (string | undefined)[] = [];
  for (const { ref, before } of changes) {
    if (!before) continue;
    if (countContents) warnings.push(await describeContents(cluster, before, signal));
    if (isSecret(ref))
      warnings.push(
        `Undo cannot bring back ${describeRef(ref)}: the journal keeps no Secret values.`,
      );
    warnings.push(describeAftermath(ref, before));
  }
  return {
    cluster,
    verb: 'delete',
    title: `Delete ${describeAll(refs)}`,
    stages: [{ changes }],
    warnings: warnings.filter((warning) => warning !== undefined),
  };
}

function describeAftermath(ref: Ref, { metadata }: KubeObject): string | undefined {
  const { deletionTimestamp, finalizers = [] } = metadata;
  if (deletionTimestamp) {
    const held =
      finalizers.length > 0 ? `, and waits for its finalizers: ${finalizers.join(', ')}` : '';
    return `${describeRef(ref)} is already being deleted${held}.`;
  }
  const owner = controllerOf(metadata);
  return (
    owner && `${describeRef(ref)} belongs to ${owner.kind} ${owner.name}, which may replace it.`
  );
}
