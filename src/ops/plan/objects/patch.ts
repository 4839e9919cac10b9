import { requireObject, type Cluster } from '../../cluster';
import { describeRef, groupOf, isRecord, OpsError, type Ref, type TypeRef } from '../../model';
import type { PatchType } from '../change';
import type { Plan } from '../plan';

/** A suffix does not tell: the Gateway API's custom resources are under `k8s.io` too. */
const BUILT_IN_GROUPS = new Set([
  ...['', 'apps', 'autoscaling', 'batch', 'policy'],
  ...[
    'admissionregistration',
    'apiextensions',
    'apiregistration',
    'certificates',
    'coordination',
    'discovery',
    'events',
    'flowcontrol.apiserver',
    'networking',
    'node',
    'rbac.authorization',
    'resource',
    'scheduling',
    'storage',
  ].map((name) => `${name}.k8s.io`),
]);

interface PatchOptions {
  readonly patch: unknown;
  readonly patchType?: PatchType;
  readonly fieldManager?: string;
}

/** Only built-in kinds have the merge keys that a strategic patch needs. */
export function defaultPatchType(type: TypeRef, patch: unknown): PatchType {
  if (Array.isArray(patch)) return 'json';
  return BUILT_IN_GROUPS.has(groupOf(type)) ? 'strategic' : 'merge';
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
  return {
    cluster,
    verb: 'patch',
    title: `Patch ${describeRef(ref)}`,
    stages: [{ changes: [{ type: 'patch', ref, before, patch, patchType, fieldManager }] }],
  };
}
