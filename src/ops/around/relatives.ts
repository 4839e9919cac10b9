import { namedAs, namedKey, type Lookup, type Named, type LookupResult } from '../cluster';
import { asOf, healthOf, healthSource, stateWord, verdictOf, type Health } from '../health';
import {
  formatSelector,
  groupBy,
  INGRESS,
  isAmong,
  NODE,
  POD,
  PRIORITY_CLASS,
  PVC,
  REPLICA_SET,
  ROUTE_KINDS,
  RUNTIME_CLASS,
  sameKind,
  SERVICE,
  STATEFUL_SET,
  type KubeObject,
  type Ref,
} from '../model';
import {
  KINDS_WITH_SELECTORS,
  podLabelsOf,
  selectorOf,
  selects,
  type Reference,
  type Via,
} from '../relations';
import { ancestorsOf, descendantsOf } from './ownership';
import { namesIn, usersOf, type Referrer } from './users';

type Relation = 'owns' | 'ownedBy' | 'uses' | 'usedBy' | 'selects' | 'selectedBy';

export interface Relative {
  readonly ref: Ref;
  /** It is named, and known not to exist. */
  readonly missing: boolean;
  /** It could not be read, so it may be missing all the same. */
  readonly unchecked?: true;
  /** How the one names the other. */
  readonly via?: readonly Via[];
  /** Every reference to it says that it need not exist. */
  readonly optional?: true;
  /** Where it was read. It may hold a Secret's values, so it is for no result. */
  readonly object?: KubeObject;
  /** Its verdict, once it is `judged`. */
  readonly health?: Health;
  readonly headline?: string;
}

/** Each verdict takes some reads of its own. */
const MOST_JUDGED = 20;

function relative({ cluster }: Lookup, named: Named, object: LookupResult): Relative {
  const ref = { cluster: cluster.alias, ...(object ? namedAs(object) : named) };
  if (object === undefined) return { ref, missing: false, unchecked: true };
  return object ? { ref, missing: false, object } : { ref, missing: true };
}

const present = (lookup: Lookup) => (object: KubeObject) =>
  relative(lookup, namedAs(object), object);

const viasOf = (references: readonly Reference[]) => [...new Set(references.map(({ via }) => via))];

function asRelative({ cluster }: Lookup, { named, object, references }: Referrer): Relative {
  const ref = { cluster: cluster.alias, ...named };
  return { ref, missing: false, via: viasOf(references), object };
}

/** What an object names, and for a StatefulSet, the PVCs that were made for its pods. */
export function objectsUsedBy(object: KubeObject, lookup: Lookup): Relative[] {
  const pvcs = (sameKind(object, STATEFUL_SET) ? descendantsOf(object, lookup) : [])
    .flatMap(namesIn)
    .filter(({ to }) => sameKind(to, PVC));
  const all = [...namesIn(object), ...pvcs];
  const get = lookup.among(all.map(({ to }) => to));
  return [...groupBy(all, ({ to }) => namedKey(to)).values()].map((references) => ({
    ...relative(lookup, references[0].to, get(references[0].to)),
    via: viasOf(references),
    ...(references.every(({ optional }) => optional) && { optional: true }),
  }));
}

function using(object: KubeObject, lookup: Lookup): Relative[] {
  const named = namedAs(object);
  return usersOf([named], lookup)(named).map((user) => asRelative(lookup, user));
}

function podsSelectedBy(object: KubeObject, lookup: Lookup): Relative[] {
  const selector = selectorOf(object);
  if (!selector) return [];
  const labelSelector = formatSelector(selector.value) || undefined;
  const { namespace } = object.metadata;
  return lookup.list(POD, { namespace, labelSelector }).map(present(lookup));
}

function selecting(object: KubeObject, lookup: Lookup): Relative[] {
  return (podLabelsOf(object) ? KINDS_WITH_SELECTORS : [])
    .flatMap((type) => lookup.list(type, { namespace: object.metadata.namespace }))
    .filter((each) => selects(each, object))
    .map(present(lookup));
}

const FINDERS: Record<Relation, (object: KubeObject, lookup: Lookup) => Relative[]> = {
  ownedBy: (object, lookup) =>
    ancestorsOf(object, lookup).map((owner) => relative(lookup, owner.named, owner.object)),
  owns: (object, lookup) => descendantsOf(object, lookup).map(present(lookup)),
  uses: objectsUsedBy,
  usedBy: using,
  selects: podsSelectedBy,
  selectedBy: selecting,
};

/** Adds the verdicts. Of too many, replicas that say that they are ready go without one. */
export function judged<T extends Relative>(relatives: readonly T[], lookup: Lookup): T[] {
  const isPlain = (object: KubeObject) =>
    isAmong(object, [POD, REPLICA_SET]) && healthOf(object).state === 'ready';
  const all = [...new Set(relatives.flatMap(({ object }) => object ?? []))].filter(canBeJudged);
  const byPlainness = groupBy(all, isPlain);
  const chosen = [false, true].flatMap((key) => byPlainness.get(key) ?? []).slice(0, MOST_JUDGED);
  const verdicts = new Map(chosen.map((object) => [object, verdictOf(object, lookup)]));
  const { freshness } = lookup;
  return relatives.map((each) => {
    const { health, headline } = (each.object && verdicts.get(each.object)) ?? {};
    return health ? { ...each, health: asOf(health, freshness), headline } : each;
  });
}

/** Some relatives are read without their content. */
function canBeJudged({ apiVersion, kind, metadata, ...content }: KubeObject): boolean {
  const hasHealth = healthSource({ apiVersion, kind }) !== 'none';
  return !!metadata.deletionTimestamp || (hasHealth && Object.keys(content).length > 0);
}

/** All that is one step from an object, or in its line of owners, as plain data. */
export function relativesOf(object: KubeObject, lookup: Lookup) {
  const all = Object.entries(FINDERS).flatMap(([relation, find]) =>
    find(object, lookup).map((each) => ({ ...each, relation: relation as Relation })),
  );
  return judged(all, lookup).map(({ object: read, health, headline, ...rest }) => ({
    ...rest,
    ...(health && { health: health.state, reason: health.reason }),
  }));
}

interface RelativeGroup {
  readonly title: 'Uses' | 'Used by' | 'Exposed by' | 'Selected by';
  readonly relatives: readonly Relative[];
}

const isEntrance = ({ ref }: Relative) => isAmong(ref, [SERVICE, INGRESS, ...ROUTE_KINDS]);

/** The relatives that a person asks about, in the groups that have any. */
export function relativeGroups(object: KubeObject, lookup: Lookup): RelativeGroup[] {
  // To follow the users of these would take a watch on every workload of the cluster.
  const users = isAmong(object, [NODE, PRIORITY_CLASS, RUNTIME_CLASS]) ? [] : using(object, lookup);
  const selectors = selecting(object, lookup);
  const services = selectors.filter(isEntrance);
  const usersOfService = usersOf(
    services.map(({ ref }) => ref),
    lookup,
  );
  const routes = services
    .flatMap(({ ref }) => usersOfService(ref))
    .map((user) => asRelative(lookup, user))
    .filter(isEntrance);
  const exposes = (user: Relative) => sameKind(object, SERVICE) && isEntrance(user);
  const exposing = new Map(
    [...services, ...routes, ...users.filter(exposes)].map((each) => [namedKey(each.ref), each]),
  );
  const groups: RelativeGroup[] = [
    { title: 'Uses', relatives: objectsUsedBy(object, lookup) },
    { title: 'Used by', relatives: users.filter((user) => !exposes(user)) },
    { title: 'Exposed by', relatives: [...exposing.values()] },
    { title: 'Selected by', relatives: selectors.filter((each) => !isEntrance(each)) },
  ];
  return groups.filter(({ relatives }) => relatives.length > 0);
}

/** Something needs it, and it is not there. */
export const isLacking = ({ missing, optional }: Pick<Relative, 'missing' | 'optional'>) =>
  missing && !optional;

const VIA_LABELS: Partial<Record<Via, string>> = {
  env: 'environment',
  volume: 'volume',
  pullSecret: 'pulling images',
  certificate: 'certificate',
  scaleTarget: 'scaling',
};

/** `missing · environment, volume`, or `failed: crash loop`. It is empty where the kinds say it all. */
export function remarkOn(relative: Relative): string {
  const { missing, unchecked, optional, via = [], health, headline } = relative;
  const absence = optional ? 'absent, optional' : 'missing';
  const verdict = health && [stateWord(health), headline].filter(Boolean).join(': ');
  const ways = via.flatMap((each) => VIA_LABELS[each] ?? []).join(', ');
  return [missing && absence, unchecked && 'not checked', verdict, ways]
    .filter(Boolean)
    .join(' · ');
}
