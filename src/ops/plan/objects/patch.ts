import { requireObject, type Cluster } from '../../cluster';
import { describeRef, isBuiltIn, isRecord, OpsError, type Ref, type TypeRef } from '../../model';
import type { PatchType } from '../change';
import type { Plan } from '../plan';
import { planOne } from '../single';

interface PatchOptions {
  readonly patch: unknown;
  readonly patchType?: PatchType;
  readonly fieldManager?: string;
}

/** Only built-in kinds have the merge keys that a strategic patch needs. */
export function defaultPatchType(type: TypeRef, patch: unknown): PatchType {
  if (Array.isArray(patch)) return 'json';
  return isBuiltIn(type) ? 'strategic' : 'merge';
}

export function checkPatch(patch: unknown, patchType: PatchType): void {
  const isOperation = (item: unknown) =>
    isRecord(item) && typeof item.op === 'string' && typeof item.path === 'string';
  if (patchType === 'json' && !(Array.isArray(patch) && patch.every(isOperation))) {
    throw new OpsError(
      'InvalidArgument',
      'A JSON patch is a list of operations, each with "op" and "path".',
    );
  }
  if (patchType !== 'json' && !isRecord(patch)) {
    throw new OpsError(
      'InvalidArgument',
      `A ${patchType} patch is a map of fields, such as spec: {replicas: 3}.`,
    );
  }
}

export async function planPatch(
  cluster: Cluster,
  ref: Ref,
  options: PatchOptions,
  signal: AbortSignal,
): Promise<Plan> {
  const { patch, fieldManager, patchType = defaultPatchType(ref, patch) } = options;
  checkPatch(patch, patchType);
  const before = await requireObject(cluster, ref, signal);
  const change = { type: 'patch', ref, before, patch, patchType, fieldManager } as const;
  return planOne(cluster, 'patch', `Patch ${describeRef(ref)}`, change);
}
