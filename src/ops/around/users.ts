import { namedAs, namedKey, type Lookup, type Named } from '../cluster';
import {
  controllerOf,
  CRON_JOB,
  fieldEquals,
  groupBy,
  isAmong,
  isFinished,
  isKind,
  JOB,
  NODE,
  PERSISTENT_VOLUME,
  POD,
  PVC,
  qualifiedName,
  REPLICA_SET,
  sameKind,
  STATEFUL_SET,
  STORAGE_CLASS,
  textsAt,
  valueAt,
  type KubeObject,
} from '../model';
import { kindsReferringTo, referencesOf, type Reference } from '../relations';

/** Something that names an object. A workload stands for its pods. */
export interface Referrer {
  readonly named: Named;
  /** Absent for an owner of a kind that was not listed. */
  readonly object?: KubeObject;
  /** Each with the object that has it, which is the referrer itself or something of its own. */
  readonly references: (Reference & { readonly holder: KubeObject })[];
}

const ORDINAL = /-\d+$/;

const REFERENCES = new WeakMap<KubeObject, readonly Reference[]>();

/** What a live object names, but for its owners. A live view asks again after each change to any other. */
export function namesIn(object: KubeObject): readonly Reference[] {
  const references =
    REFERENCES.get(object) ?? referencesOf(object).filter(({ via }) => via !== 'owner');
  REFERENCES.set(object, references);
  return references;
}

/** The users of each of `used`. Each kind is listed and gone through once, however many are asked about. */
export function usersOf(used: readonly Named[], lookup: Lookup): (named: Named) => Referrer[] {
  const scopes = new Map(
    used.map((each) => [namedKey(sameKind(each, NODE) ? each : { ...each, name: '' }), each]),
  );
  const candidates = new Map(
    [...scopes.values()]
      .flatMap((named) => candidatesFor(named, lookup))
      .map((object) => [object.metadata.uid, object]),
  );
  const names = new Set(used.map(({ name }) => name));
  const users = new Map(used.map((named) => [namedKey(named), new Map<string, Referrer>()]));
  const pvcsOf = pvcsAmong(used);
  for (const holder of candidates.values()) {
    for (const reference of [...namesIn(holder), ...pvcsOf(holder)]) {
      const known = names.has(reference.to.name) && users.get(namedKey(reference.to));
      if (!known || isSpent(holder)) continue;
      const standIn = standInFor(holder, candidates);
      const user = known.get(namedKey(standIn.named)) ?? { ...standIn, references: [] };
      known.set(namedKey(standIn.named), user);
      user.references.push({ ...reference, holder });
    }
  }
  return (named) => [...(users.get(namedKey(named))?.values() ?? [])];
}

/** A StatefulSet takes its PVCs by their names, also those for which it has no pod just now. */
function pvcsAmong(used: readonly Named[]): (holder: KubeObject) => Reference[] {
  const pvcs = used.filter((each) => sameKind(each, PVC) && ORDINAL.test(each.name));
  const byStem = groupBy(pvcs, (each) => qualifiedName(each).replace(ORDINAL, ''));
  return (holder) => {
    const { namespace, name } = holder.metadata;
    if (!sameKind(holder, STATEFUL_SET)) return [];
    return textsAt(holder, 'spec.volumeClaimTemplates[].metadata.name').flatMap(({ value, path }) =>
      (byStem.get(qualifiedName({ namespace, name: `${value}-${name}` })) ?? []).map(
        (to): Reference => ({ to, via: 'volume', path, optional: false, keys: [] }),
      ),
    );
  };
}

function candidatesFor(named: Named, lookup: Lookup): KubeObject[] {
  const { namespace, name } = named;
  if (sameKind(named, NODE)) {
    return [
      ...lookup.list(POD, { fieldSelector: fieldEquals('spec.nodeName', name) }),
      ...[REPLICA_SET, JOB].flatMap((type) =>
        lookup.list<KubeObject>(type, { metadataOnly: true }),
      ),
    ];
  }
  // A pod that names a class has a PVC that does so too, which spares a list of all pods.
  const kinds = sameKind(named, STORAGE_CLASS)
    ? [PVC, PERSISTENT_VOLUME, STATEFUL_SET]
    : kindsReferringTo(named);
  const distant = kindsReferringTo(named, { fromElsewhere: true });
  return kinds.flatMap((type) =>
    isAmong(type, distant)
      ? lookup.listAnywhere(type, namespace)
      : lookup.list<KubeObject>(type, { namespace }),
  );
}

/** A finished pod or an old revision only records what its workload once used. */
export function isSpent(object: KubeObject): boolean {
  if (!controllerOf(object.metadata)) return false;
  if (isKind(object, POD)) return isFinished(object);
  if (isRunOfCronJob(object)) return !valueAt(object, ['status', 'active']);
  return sameKind(object, REPLICA_SET) && valueAt(object, ['spec', 'replicas']) === 0;
}

function isRunOfCronJob(object: KubeObject): boolean {
  const owner = controllerOf(object.metadata);
  return sameKind(object, JOB) && !!owner && sameKind(owner, CRON_JOB);
}

/** The workload of a pod, a ReplicaSet or a CronJob's Job. Anything else stands for itself. */
function standInFor(
  object: KubeObject,
  byUid: ReadonlyMap<string | undefined, KubeObject>,
): Pick<Referrer, 'named' | 'object'> {
  const owner = controllerOf(object.metadata);
  const isPart = isAmong(object, [POD, REPLICA_SET]) || isRunOfCronJob(object);
  // A static pod is owned by its node, and no real chain has one kind twice.
  if (!owner || !isPart || isAmong(owner, [NODE, POD, object]))
    return { named: namedAs(object), object };
  const listed = byUid.get(owner.uid);
  if (listed && sameKind(listed, owner)) return standInFor(listed, byUid);
  const { apiVersion, kind, name } = owner;
  return { named: { apiVersion, kind, namespace: object.metadata.namespace, name } };
}
