// The objects of a map and how they hang together, from Ingress to Service to workload to pods to configuration.
import { namedAs, namedKey, type Lookup, type Named } from '../cluster';
import { healthOf } from '../health';
import {
  CONFIG_MAP,
  controllerOf,
  CRON_JOB,
  formatSelector,
  GATEWAY,
  groupBy,
  HPA,
  INGRESS,
  isAmong,
  JOB,
  NODE,
  POD,
  podSelectorOf,
  PVC,
  REPLICA_SET,
  ROUTE_KINDS,
  sameKind,
  SECRET,
  SERVICE,
  SERVICE_ACCOUNT,
  WORKLOAD_KINDS,
  type KubeObject,
  type TypeRef,
} from '../model';
import { podLabelsOf, selectorOf, selects } from '../relations';
import { descendantsOf, workloadOf } from './ownership';
import { isSpent, namesIn, usersOf } from './users';

export interface GraphNode {
  readonly id: string;
  /** Several if they are folded. */
  readonly members: readonly [Member, ...Member[]];
  /** The ReplicaSets or Jobs of its past, which have no node. */
  readonly spent?: number;
}

export interface Member {
  readonly named: Named;
  /** Null if it is named and does not exist, and undefined if it could not be read. */
  readonly object: KubeObject | null | undefined;
}

export interface Graph {
  readonly nodes: readonly GraphNode[];
  readonly edges: readonly (readonly [from: string, to: string])[];
}

const WHOLE_KINDS = [
  GATEWAY,
  ...ROUTE_KINDS,
  INGRESS,
  SERVICE,
  HPA,
  CRON_JOB,
  ...WORKLOAD_KINDS,
  PVC,
];
const CONFIGURATION = [CONFIG_MAP, SECRET, SERVICE_ACCOUNT];
/** Every pod has these, so they would tie everything to everything. */
const UBIQUITOUS = ['ServiceAccount default', 'ConfigMap kube-root-ca.crt'];

const idOf = (object: KubeObject) => namedKey(namedAs(object));

/** Of a namespace, or of what leads to one object and what that leads to. Each kind takes one list. */
export function graphOf(subject: KubeObject | string, lookup: Lookup): Graph {
  const [focus, namespace] =
    typeof subject === 'string' ? [undefined, subject] : [subject, subject.metadata.namespace];
  const list = (types: readonly TypeRef[], narrowing = {}) =>
    namespace
      ? types.flatMap((type) => lookup.list<KubeObject>(type, { namespace, ...narrowing }))
      : [];
  const listed = [
    ...list(WHOLE_KINDS),
    ...list([POD], { labelSelector: focus && podsAround(focus, lookup) }),
    ...(focus ? [focus, ...nearTo(focus, lookup)] : []),
  ];
  const builder = new GraphBuilder(listed, focus && idOf(focus));
  const configuration = new Map(
    list(CONFIGURATION, { metadataOnly: true }).map((each) => [idOf(each), each]),
  );
  builder.linkOwners();
  builder.linkSelectors();
  builder.linkReferences((named) => {
    const isListed =
      named.namespace === namespace && isAmong(named, [...WHOLE_KINDS, ...CONFIGURATION]);
    if (!isListed) return lookup.get(named);
    return configuration.get(namedKey(named)) ?? (lookup.unread.has(named.kind) ? undefined : null);
  });
  return builder.graph();
}

/** A selector that takes in all pods that can be on the object's map, if there is one. */
function podsAround(focus: KubeObject, lookup: Lookup): string | undefined {
  const selector = selectorOf(focus);
  return (selector && formatSelector(selector.value)) || podSelectorOf(workloadOf(focus, lookup));
}

/** For kinds that no list of the namespace brings, such as a volume's claim or an operator's objects. */
function nearTo(focus: KubeObject, lookup: Lookup): KubeObject[] {
  if (isAmong(focus, [POD, ...WHOLE_KINDS])) return [];
  const named = namedAs(focus);
  const users = usersOf([named], lookup)(named);
  return [
    ...descendantsOf(focus, lookup),
    ...users.flatMap(({ references }) => references.map(({ holder }) => holder)),
  ];
}

class GraphBuilder {
  readonly #objects: KubeObject[];
  readonly #byUid: Map<string | undefined, KubeObject>;
  readonly #nodes = new Map<
    string,
    { id: string; members: [Member, ...Member[]]; spent?: number }
  >();
  /** The node that stands for each object. */
  readonly #homes = new Map<string, string>();
  readonly #edges = new Map<string, readonly [string, string]>();
  /** By the id of their workload. */
  readonly #podNodes = new Map<string, Set<string>>();

  constructor(
    listed: readonly KubeObject[],
    private readonly focus: string | undefined,
  ) {
    this.#byUid = new Map(listed.map((each) => [each.metadata.uid, each]));
    this.#objects = [...this.#byUid.values()];
    for (const object of this.#objects.filter((each) => !this.#isPart(each)))
      this.#add(idOf(object), object);
  }

  /** Replicas fold by their health, so that a failing one stands out. */
  linkOwners(): void {
    for (const object of this.#objects) {
      const owner = this.#shownOwnerOf(object);
      if (!owner) continue;
      const [id, ownerId] = [idOf(object), idOf(owner)];
      if (!this.#isPart(object)) this.#link(ownerId, id);
      else if (sameKind(object, POD) && !(isSpent(object) && !sameKind(owner, JOB))) {
        const home = this.#add(`${ownerId} ${healthOf(object).state}`, object);
        this.#podNodes.set(ownerId, (this.#podNodes.get(ownerId) ?? new Set()).add(home));
        this.#link(ownerId, home);
      } else if (!sameKind(object, POD) && isSpent(object)) {
        const node = this.#nodes.get(ownerId);
        if (node) node.spent = (node.spent ?? 0) + 1;
      }
    }
  }

  /** To a workload, or to its pods if what selects them is a label that its template lacks. */
  linkSelectors(): void {
    const selectable = this.#objects.filter(
      (each) => podLabelsOf(each) && this.#homes.has(idOf(each)),
    );
    const byLabel = groupBy(
      selectable.flatMap((object) =>
        Object.entries(podLabelsOf(object)?.value ?? {}).map((label) => ({
          label: label.join('='),
          object,
        })),
      ),
      ({ label }) => label,
    );
    for (const object of this.#objects) {
      const selector = selectorOf(object);
      if (!selector) continue;
      const [label] = Object.entries(selector.value.matchLabels ?? {});
      const candidates = label
        ? (byLabel.get(label.join('='))?.map((each) => each.object) ?? [])
        : selectable;
      const selected = new Set(candidates.filter((each) => selects(object, each)));
      for (const each of selected) {
        const owner = this.#isPart(each) && this.#shownOwnerOf(each);
        if (!owner || !selected.has(owner)) this.#link(idOf(object), idOf(each));
      }
    }
  }

  linkReferences(find: (named: Named) => Member['object']): void {
    for (const object of this.#objects) {
      const id = idOf(object);
      const isPart = this.#isPart(object);
      if (!this.#homes.has(id) || (isPart && isSpent(object))) continue;
      for (const { to, optional, via } of namesIn(object)) {
        const key = namedKey(to);
        const isAside =
          sameKind(to, NODE) || via === 'class' || UBIQUITOUS.includes(`${to.kind} ${to.name}`);
        if (isAside && key !== this.focus) continue;
        if (!this.#homes.has(key)) {
          const found = find(to);
          if (found === null && optional) continue;
          this.#nodes.set(key, { id: key, members: [{ named: to, object: found }] });
          this.#homes.set(key, key);
        }
        for (const user of this.#podNodes.get(id) ?? [id]) this.#link(user, key);
      }
    }
  }

  graph(): Graph {
    const edges = [...this.#edges.values()];
    if (!this.focus) return { nodes: [...this.#nodes.values()], edges };
    const start = this.#homes.get(this.focus) ?? this.focus;
    const kept = new Set([...reach(start, edges, 0), ...reach(start, edges, 1)]);
    return {
      nodes: [...this.#nodes.values()].filter(({ id }) => kept.has(id)),
      edges: edges.filter((ends) => ends.every((id) => kept.has(id))),
    };
  }

  /** Something of a workload's that has no node to itself. */
  #isPart(object: KubeObject): boolean {
    if (idOf(object) === this.focus || !this.#byUid.has(controllerOf(object.metadata)?.uid ?? ''))
      return false;
    return (
      isAmong(object, [POD, REPLICA_SET]) ||
      (isSpent(object) && healthOf(object).state !== 'failed')
    );
  }

  #shownOwnerOf(object: KubeObject): KubeObject | undefined {
    const ownerOf = ({ metadata }: KubeObject) =>
      this.#byUid.get(controllerOf(metadata)?.uid ?? '');
    const owner = ownerOf(object);
    const shown = owner && this.#isPart(owner) ? ownerOf(owner) : owner;
    return shown && !this.#isPart(shown) ? shown : undefined;
  }

  #add(id: string, object: KubeObject): string {
    const member = { named: namedAs(object), object };
    const node = this.#nodes.get(id);
    if (node) node.members.push(member);
    else this.#nodes.set(id, { id, members: [member] });
    this.#homes.set(idOf(object), id);
    return id;
  }

  #link(...ends: [string, string]): void {
    const [from = '', to = ''] = ends.map((id) => this.#homes.get(id) ?? id);
    if (from !== to) this.#edges.set(`${from}\n${to}`, [from, to]);
  }
}

/** All that can be reached along the edges, each entered at its end `entry`. */
function reach(start: string, edges: Graph['edges'], entry: 0 | 1): Set<string> {
  const onward = groupBy(edges, (ends) => ends[entry]);
  const reached = new Set([start]);
  for (const id of reached)
    for (const [from, to] of onward.get(id) ?? []) reached.add(entry === 0 ? to : from);
  return reached;
}
