import { requireObject, type Cluster } from '../../cluster';
import { describeRef, isBuiltIn, isRecord, OpsError, type Ref, type TypeRef } from '../../model';
import type { PatchType } from '../change';
import type { Plan } from '../plan';
import { planOne } from '../single';

export interface PatchOptions {
  readonly patchType?: PatchType;
  readonly fieldManager?: string;
  readonly subresource?: 'status' | 'scale' | 'resize';
  readonly validate?: boolean;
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
  options: PatchOptions & { readonly patch: unknown },
  signal: AbortSignal,
): Promise<Plan> {
  const {
    patch,
    fieldManager,
    subresource,
    validate,
    patchType = defaultPatchType(ref, patch),
  } = options;
  checkPatch(patch, patchType);
  const { subresources } = await cluster.discovery.require(ref, signal);
  if (subresource && !subresources.includes(subresource)) {
    throw new OpsError('InvalidArgument', `${ref.kind} has no subresource ${subresource}.`, {
      hint: 'Leave "subresource" out, and patch the object itself.',
    });
  }
  const before = await requireObject(cluster, ref, signal);
  const isStatusLost = !subresource && subresources.includes('status') && namesStatus(patch);
  const message = 'The change to status is left out: it takes "subresource": "status".';
  const notices = isStatusLost ? [{ code: 'StatusLeftOut' as const, ref, message }] : [];
  const title = `Patch ${subresource ? `the ${subresource} of ` : ''}${describeRef(ref)}`;
  const request = { patch, patchType, fieldManager, subresource, validate };
  return planOne(cluster, 'patch', title, { type: 'patch', ref, before, notices, ...request });
}

function namesStatus(patch: unknown): boolean {
  if (!Array.isArray(patch)) return isRecord(patch) && 'status' in patch;
  return (patch as { op: string; path: string }[]).some(
    ({ op, path }) => op !== 'test' && /^\/status(\/|$)/.test(path),
  );
}
