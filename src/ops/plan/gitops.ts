// Flux and Argo CD take their orders as fields of their own objects.
import { managerOf } from '../around';
import { listObjects, lookUpOnce, requireLive, requireObject, type Cluster } from '../cluster';
import {
  ARGO_APPLICATION,
  blocker,
  describeManager,
  describeRef,
  fieldEquals,
  FLUX_KINDS,
  isAmong,
  OpsError,
  refOf,
  sameKind,
  valueAt,
  type KubeObject,
  type Manager,
  type Ref,
  type TypeRef,
} from '../model';
import type { PatchChange } from './change';
import { ifReadable } from './optional';
import type { Plan } from './plan';
import { planOne } from './single';

/** Flux keeps what was set under this name, where a parent Kustomization would revert any other. */
const KEPT_BY_FLUX = 'flux-client-side-apply';
const ARGO_HOME = 'argocd';

function order(
  cluster: Cluster,
  [verb, title]: readonly [string, string],
  before: KubeObject,
  how: Pick<PatchChange, 'patch' | 'rebase' | 'fieldManager' | 'notices'>,
): Plan {
  const ref = refOf(cluster.alias, before);
  return planOne(cluster, verb, `${title} ${describeRef(ref)}`, {
    type: 'patch',
    patchType: 'merge',
    ref,
    before,
    summary: title.toLowerCase(),
    isForManager: true,
    ...how,
  });
}

/** Has Flux reconcile, or Argo CD compare again, an object of theirs or the one that manages `ref`. */
export async function planReconcile(
  cluster: Cluster,
  ref: Ref,
  signal: AbortSignal,
): Promise<Plan> {
  const before = await reconcilerOf(cluster, ref, signal);
  if (sameKind(before, ARGO_APPLICATION)) {
    const annotations = { 'argocd.argoproj.io/refresh': 'normal' };
    return order(cluster, ['reconcile', 'Refresh'], before, {
      patch: { metadata: { annotations } },
    });
  }
  const annotations = { 'reconcile.fluxcd.io/requestedAt': new Date().toISOString() };
  const isSuspended = valueAt(before, ['spec', 'suspend']) === true;
  const reason = 'it is suspended, and would ignore the request';
  return order(cluster, ['reconcile', 'Reconcile'], before, {
    patch: { metadata: { annotations } },
    fieldManager: KEPT_BY_FLUX,
    notices: isSuspended ? [blocker('Suspended', refOf(cluster.alias, before), reason)] : [],
  });
}

export function planFluxSuspension(cluster: Cluster, before: KubeObject, suspend: boolean): Plan {
  const words = suspend ? (['suspend', 'Suspend'] as const) : (['resume', 'Resume'] as const);
  return order(cluster, words, before, {
    patch: { spec: { suspend } },
    fieldManager: KEPT_BY_FLUX,
  });
}

export async function planArgoSync(
  cluster: Cluster,
  ref: Ref,
  { prune }: { prune: boolean },
  signal: AbortSignal,
): Promise<Plan> {
  const before = await reconcilerOf(cluster, ref, signal);
  const own = refOf(cluster.alias, before);
  if (!sameKind(before, ARGO_APPLICATION))
    throw new OpsError(
      'InvalidArgument',
      `${describeRef(own)} is managed by Flux, which has no sync operation.`,
      {
        hint: 'Use Reconcile.',
      },
    );
  const message = `Argo CD then applies all of ${own.name}${prune ? ', and prunes the objects that are no longer in its source' : ''}. This cannot be undone.`;
  return order(cluster, ['argoSync', 'Sync'], before, {
    patch: syncPatch(before, own, prune),
    rebase: { type: 'argoSync', prune },
    notices: [{ code: 'Syncs', ref: own, message }],
  });
}

export function syncPatch(live: KubeObject, ref: Ref, prune: boolean): unknown {
  // A merge into an operation that is under way would change that one.
  if (live.operation)
    throw new OpsError('Blocked', `${describeRef(ref)} has an operation in progress.`, { ref });
  const sync = {
    syncOptions: valueAt(live, ['spec', 'syncPolicy', 'syncOptions']),
    ...(prune && { prune }),
  };
  const { resourceVersion } = live.metadata;
  // The controller merges into this, so the last prune, revision and resources would count again.
  const hasRun = valueAt(live, ['status', 'operationState']) !== undefined;
  return {
    metadata: { resourceVersion },
    operation: { initiatedBy: { username: 'kubeops' }, sync },
    ...(hasRun && { status: { operationState: null } }),
  };
}

async function reconcilerOf(cluster: Cluster, ref: Ref, signal: AbortSignal): Promise<KubeObject> {
  const object = await requireObject(cluster, ref, signal);
  if (isAmong(ref, [...FLUX_KINDS, ARGO_APPLICATION])) return object;
  const { found: manager } = requireLive(
    await lookUpOnce(cluster, signal, (lookup) => managerOf(object, lookup)),
  );
  if (manager?.tool !== 'flux' && manager?.tool !== 'argocd')
    throw new OpsError('InvalidArgument', `Neither Flux nor Argo CD manages ${describeRef(ref)}.`, {
      ref,
    });
  const served = cluster.discovery.known.find(
    (each) => manager.type && sameKind(each, manager.type),
  );
  if (!served)
    throw new OpsError(
      'NotFound',
      `${describeManager(manager)} manages ${describeRef(ref)}, but is not on ${cluster.alias}.`,
      { ref },
    );
  const namespace = manager.namespace ?? (await homeOf(cluster, served, manager, signal));
  return requireObject(cluster, { ...served, name: manager.name, namespace }, signal);
}

/** An Application that is named without a namespace is in Argo CD's own, which is usually `argocd`. */
async function homeOf(cluster: Cluster, type: TypeRef, { name }: Manager, signal: AbortSignal) {
  const fieldSelector = fieldEquals('metadata.name', name);
  const named = await ifReadable(listObjects(cluster, { type, fieldSelector }, signal));
  return named?.length === 1 ? named[0]?.metadata.namespace : ARGO_HOME;
}
