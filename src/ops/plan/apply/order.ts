import { isDeepStrictEqual } from 'node:util';
import { differences, fieldsIn, isApplyBy, pathIn } from '../../fields';
import { healthOf } from '../../health';
import { defines } from '../../manifest';
import {
  CRD,
  groupKind,
  mapInSlices,
  NAMESPACE,
  POD,
  sameKind,
  valueAt,
  type KubeObject,
  type Ref,
  type TypeRef,
} from '../../model';
import type { ApplyChange, CreateChange } from '../change';

const RBAC = 'rbac.authorization.k8s.io';
const ADMISSION = 'admissionregistration.k8s.io';

/** The empty group stands for every other kind. */
const APPLY_ORDER = [
  [groupKind(NAMESPACE), groupKind(CRD)],
  [
    ...['ServiceAccount', 'ResourceQuota', 'LimitRange', `Role.${RBAC}`, `ClusterRole.${RBAC}`],
    ...['StorageClass.storage.k8s.io', 'PriorityClass.scheduling.k8s.io'],
    ...['RuntimeClass.node.k8s.io', 'IngressClass.networking.k8s.io'],
  ],
  [
    ...['ConfigMap', 'Secret', 'PersistentVolume', 'PersistentVolumeClaim', 'Service'],
    ...[`RoleBinding.${RBAC}`, `ClusterRoleBinding.${RBAC}`, 'NetworkPolicy.networking.k8s.io'],
  ],
  [],
  // These would send the rest of the batch to pods that are not running yet.
  [
    `MutatingWebhookConfiguration.${ADMISSION}`,
    `ValidatingWebhookConfiguration.${ADMISSION}`,
    'APIService.apiregistration.k8s.io',
  ],
];
const USUAL_RANK = APPLY_ORDER.findIndex((kinds) => kinds.length === 0);
const RANK_OF_KIND = new Map(
  APPLY_ORDER.flatMap((kinds, rank) => kinds.map((kind) => [kind, rank])),
);

/** Groups that go one after another, so that what an object refers to is there before it. */
export function groupByApplyOrder<T extends { readonly ref: TypeRef }>(items: readonly T[]): T[][] {
  const rankOf = ({ ref }: T) => RANK_OF_KIND.get(groupKind(ref)) ?? USUAL_RANK;
  return APPLY_ORDER.map((_, rank) => items.filter((item) => rankOf(item) === rank)).filter(
    (group) => group.length > 0,
  );
}

/** The groups of an apply. Each costs a round trip, so one that looks unchanged goes along with the next. */
export async function groupApplies(changes: readonly ApplyChange[]): Promise<ApplyChange[][]> {
  const groups = groupByApplyOrder(changes);
  const joined: ApplyChange[][] = [];
  let carried: ApplyChange[] = [];
  for (const group of groups) {
    carried = carried.concat(group);
    const isLast = group === groups.at(-1);
    if (!isLast && (await mapInSlices(group, looksUnchanged)).every(Boolean)) continue;
    joined.push(carried);
    carried = [];
  }
  return joined;
}

/** All that it sets is live, and it drops nothing that an earlier apply set. */
function looksUnchanged({ ref, object, before, adopt, fieldManager }: ApplyChange): boolean {
  if (!before || adopt || (sameKind(ref, CRD) && healthOf(before).state !== 'ready')) return false;
  const applied = before.metadata.managedFields?.find((entry) => isApplyBy(fieldManager, entry));
  return (
    fieldsIn(applied?.fieldsV1 ?? {}).every(
      (steps) => pathIn(object, steps).length === steps.length,
    ) && differences(object, before).every(({ from }) => from === undefined)
  );
}

/** Marks the changes that the server cannot judge until another of them has been made. */
export function withNeeds<C extends ApplyChange | CreateChange>(changes: readonly C[]): C[] {
  const key = (kind: string, name: string, namespace = '') => `${kind}/${namespace}/${name}`;
  const created = new Set(
    changes
      .filter(({ before }) => !before)
      .map(({ ref }) => key(ref.kind, ref.name, ref.namespace)),
  );
  const crds = changes.filter((change) => sameKind(change.ref, CRD) && altersSchema(change));
  return changes.map((change) => {
    const need =
      referencesOf(change.object).find(({ kind, name, namespace }) =>
        created.has(key(kind, name, namespace)),
      ) ?? crds.find(({ object }) => defines(object, change.ref))?.ref;
    return need ? { ...change, needs: `${need.kind} ${need.name}` } : change;
  });
}

function altersSchema({ object, before }: ApplyChange | CreateChange): boolean {
  const versions = (crd: unknown) => valueAt(crd, ['spec', 'versions']);
  return !isDeepStrictEqual(versions(object), versions(before));
}

type Reference = Pick<Ref, 'kind' | 'name' | 'namespace'>;

/** What admission looks up when the object is written. */
function referencesOf(object: KubeObject): Reference[] {
  const { namespace } = object.metadata;
  const at = (...path: string[]) => valueAt(object, path);
  const candidates = [{ kind: 'Namespace', name: namespace as unknown, namespaced: false }];
  if (sameKind(object, POD)) {
    const account = at('spec', 'serviceAccountName') ?? at('spec', 'serviceAccount');
    candidates.push(
      { kind: 'ServiceAccount', name: account, namespaced: true },
      { kind: 'PriorityClass', name: at('spec', 'priorityClassName'), namespaced: false },
      { kind: 'RuntimeClass', name: at('spec', 'runtimeClassName'), namespaced: false },
    );
  }
  const role = at('roleRef', 'kind');
  if (typeof role === 'string') {
    candidates.push({ kind: role, name: at('roleRef', 'name'), namespaced: role === 'Role' });
  }
  return candidates.flatMap(({ kind, name, namespaced }) =>
    typeof name === 'string' ? [{ kind, name, namespace: namespaced ? namespace : undefined }] : [],
  );
}
