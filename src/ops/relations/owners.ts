import {
  controllerOf,
  CRON_JOB,
  DEPLOYMENT,
  isAmong,
  JOB,
  NODE,
  POD,
  REPLICA_SET,
  sameKind,
  WORKLOAD_KINDS,
  type ObjectMeta,
  type OwnerReference,
  type TypeRef,
} from '../model';

interface Owned {
  readonly metadata: Pick<ObjectMeta, 'uid' | 'ownerReferences'>;
}

/** The kinds from a workload down to its pods, each owning the next. Empty for other kinds. */
export function kindsOwnedBy(type: TypeRef): TypeRef[] {
  if (sameKind(type, DEPLOYMENT)) return [REPLICA_SET, POD];
  if (sameKind(type, CRON_JOB)) return [JOB, POD];
  return isAmong(type, WORKLOAD_KINDS) ? [POD] : [];
}

/** A Deployment names each ReplicaSet after itself and the hash that it labels the pods with. */
export function deploymentNameOf(
  { labels }: Pick<ObjectMeta, 'labels'>,
  controller: OwnerReference | undefined,
): string | undefined {
  const suffix = `-${labels?.['pod-template-hash'] ?? ''}`;
  return controller && sameKind(controller, REPLICA_SET) && controller.name.endsWith(suffix)
    ? controller.name.slice(0, -suffix.length)
    : undefined;
}

/** What made a pod, nearest first, by its own metadata. A static pod's owner is its node, which is no workload. */
export function workloadsOf(metadata: ObjectMeta): (TypeRef & { readonly name: string })[] {
  const owner = controllerOf(metadata);
  if (!owner || sameKind(owner, NODE)) return [];
  const { apiVersion, kind, name } = owner;
  const deployment = deploymentNameOf(metadata, owner);
  return [{ apiVersion, kind, name }, ...(deployment ? [{ ...DEPLOYMENT, name: deployment }] : [])];
}

/** By UID, as a new object of the same name owns nothing of the old one's. */
export function isOwnedBy({ metadata }: Owned, owner: Owned): boolean {
  return metadata.ownerReferences?.some(({ uid }) => uid === owner.metadata.uid) ?? false;
}

/** Those of `objects` that the owner owns, itself or through others of them, nearest first. */
export function ownedAmong<T extends Owned>(owner: Owned, objects: Iterable<T>): T[] {
  const byOwner = new Map<string | undefined, T[]>();
  for (const object of objects) {
    for (const { uid } of object.metadata.ownerReferences ?? []) {
      const siblings = byOwner.get(uid) ?? [];
      byOwner.set(uid, siblings);
      siblings.push(object);
    }
  }
  const owned = new Set(byOwner.get(owner.metadata.uid));
  // A set's loop also visits what is added meanwhile, and each only once.
  for (const { metadata } of owned) {
    for (const child of byOwner.get(metadata.uid) ?? []) owned.add(child);
  }
  return [...owned].filter(({ metadata }) => metadata.uid !== owner.metadata.uid);
}
