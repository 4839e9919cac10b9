import type { Lookup, Named, LookupResult } from '../cluster';
import {
  CONFIG_MAP,
  controllerOf,
  CRON_JOB,
  directManagerOf,
  INGRESS,
  isBuiltIn,
  POD,
  podSelectorOf,
  PVC,
  SECRET,
  SERVICE,
  WORKLOAD_KINDS,
  type KubeObject,
  type Manager,
} from '../model';
import { kindsOwnedBy, ownedAmong } from '../relations';

/** An operator may make anything. These are looked through for it. */
const OFTEN_OWNED = [...WORKLOAD_KINDS, CRON_JOB, POD, SERVICE, INGRESS, PVC];

/** What an object owns, itself or through others, nearest first. */
export function descendantsOf(object: KubeObject, lookup: Lookup): KubeObject[] {
  const { namespace } = object.metadata;
  const candidates = isBuiltIn(object)
    ? kindsOwnedBy(object).map((type) =>
        lookup.list(type, { namespace, labelSelector: podSelectorOf(object) }),
      )
    : [
        ...OFTEN_OWNED.map((type) => lookup.list<KubeObject>(type, { namespace })),
        ...[CONFIG_MAP, SECRET].map((type) =>
          lookup.list<KubeObject>(type, { namespace, metadataOnly: true }),
        ),
      ];
  return ownedAmong(object, candidates.flat());
}

interface Ancestor {
  readonly named: Named;
  readonly object: LookupResult;
}

/** The owners of an object, and theirs, nearest first. */
export function ancestorsOf(object: KubeObject, lookup: Lookup): Ancestor[] {
  const ancestors = new Map<string, Ancestor>();
  const climb = ({ metadata }: KubeObject) => {
    for (const { apiVersion, kind, name, uid } of metadata.ownerReferences ?? []) {
      if (ancestors.has(uid)) continue;
      const isGlobal = lookup.served({ apiVersion, kind })?.namespaced === false;
      const named = { apiVersion, kind, name, ...(!isGlobal && { namespace: metadata.namespace }) };
      const found = lookup.get(named);
      // A new object of the same name is not the owner.
      const owner = found && found.metadata.uid !== uid ? null : found;
      ancestors.set(uid, { named, object: owner });
      if (owner) climb(owner);
    }
  };
  climb(object);
  return [...ancestors.values()];
}

/** The workload of a pod, a ReplicaSet or a Job, as far as it can be read. Else the object itself. */
export function workloadOf(object: KubeObject, lookup: Lookup): KubeObject {
  const owners = ancestorsOf(object, lookup).flatMap((each) => each.object ?? []);
  return owners.reduce(
    (part, owner) =>
      controllerOf(part.metadata)?.uid === owner.metadata.uid && kindsOwnedBy(owner).length > 0
        ? owner
        : part,
    object,
  );
}

/** The tool that manages the topmost of an object's controllers, or else that controller. */
export function managerOf(object: KubeObject, lookup: Lookup): Manager | undefined {
  const owners = new Map(
    ancestorsOf(object, lookup).map((each) => [each.object?.metadata.uid, each.object]),
  );
  let [top, manager] = [object, directManagerOf(object)];
  for (let uid; (uid = controllerOf(top.metadata)?.uid);) {
    const owner = owners.get(uid);
    owners.delete(uid);
    if (!owner) break;
    [top, manager] = [owner, directManagerOf(owner) ?? manager];
  }
  return manager;
}
