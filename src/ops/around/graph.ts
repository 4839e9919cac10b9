// The objects of a map and how they hang together, from Ingress to Service to workload to pods to configuration.
import { namedAs, namedKey, type Lookup, type Named, type LookupResult } from '../cluster';
import type { Health } from '../health';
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
  isFinished,
  isKind,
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
import {
  forwardedPorts,
  mergeEdges,
  referenceFacts,
  targetFault,
  type EdgeFacts,
  type MapEdge,
} from './edges';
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
  readonly object: LookupResult;
  /** Absent for a kind that has none. */
  readonly health?: Health;
  readonly headline?: string;
}

/** Gives the verdict on an object, as its row shows it. */
export type Judge = (object: KubeObject) => { readonly health?: Health; readonly alert?: string };

export interface Graph {
  readonly nodes: readonly GraphNode[];
  readonly edges: readonly MapEdge[];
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
const IN_EVERY_NAMESPACE = ['ServiceAccount default', 'ConfigMap kube-root-ca.crt'];

const IDS = new WeakMap<KubeObject, string>();

/** A live map asks for each of thousands of pods several times in every drawing. */
function idOf(object: KubeObject): string {
  const id = IDS.get(object) ?? namedKey(namedAs(object));
  IDS.set(object, id);
  return id;
}

/** Of a namespace, or of what leads to one object and what that leads to. Each kind takes one list. */
export function graphOf(subject: KubeObject | string, lookup: Lookup, judge: Judge): Graph {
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
  const builder = new GraphBuilder(listed, focus && idOf(focus), judge);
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

/** For kinds that no list of the namespace brings, such as a volume's PVC or an operator's objects. */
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
  readonly #edges: MapEdge[] = [];
  /** By the id of their workload. */
  readonly #podNodes = new Map<string, Set<string>>();

  constructor(
    listed: readonly KubeObject[],
    private readonly focus: string | undefined,
    private readonly judge: Judge,
  ) {
    this.#byUid = new Map(listed.map((each) => [each.metadata.uid, each]));
    this.#objects = [...this.#byUid.values()];
    for (const object of this.#objects.filter((each) => !this.#isPart(each)))
      this.#add(idOf(object), this.#memberOf(namedAs(object), object));
  }

  /** Replicas fold by their verdict, so that a failing one stands out. */
  linkOwners(): void {
    for (const object of this.#objects) {
      const owner = this.#shownOwnerOf(object);
      if (!owner) continue;
      const [id, ownerId] = [idOf(object), idOf(owner)];
      if (!this.#isPart(object)) this.#link(ownerId, id);
      else if (sameKind(object, POD) && !(isSpent(object) && !sameKind(owner, JOB))) {
        const pod = this.#memberOf(namedAs(object), object);
        const home = this.#add([ownerId, pod.health?.state, pod.headline].join(' '), pod);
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
      const facts = this.#selectorFacts(object, [...selected]);
      for (const each of selected) {
        const owner = this.#isPart(each) && this.#shownOwnerOf(each);
        if (!owner || !selected.has(owner)) this.#link(idOf(object), idOf(each), facts);
      }
    }
  }

  linkReferences(find: (named: Named) => LookupResult): void {
    for (const object of this.#objects) {
      const id = idOf(object);
      const isPart = this.#isPart(object);
      if (!this.#homes.has(id) || (isPart && isSpent(object))) continue;
      for (const reference of namesIn(object)) {
        const { to, optional, via } = reference;
        const key = namedKey(to);
        const isAside =
          sameKind(to, NODE) ||
          via === 'class' ||
          IN_EVERY_NAMESPACE.includes(`${to.kind} ${to.name}`);
        if (isAside && key !== this.focus) continue;
        if (!this.#homes.has(key)) {
          const found = find(to);
          if (found === null && optional) continue;
          this.#add(key, this.#memberOf(to, found));
        }
        const target = this.#nodes.get(key)?.members[0].object;
        const facts = referenceFacts(reference, target);
        for (const user of this.#podNodes.get(id) ?? [id]) this.#link(user, key, facts);
      }
    }
  }

  graph(): Graph {
    const edges = mergeEdges(this.#edges);
    if (!this.focus) return { nodes: [...this.#nodes.values()], edges };
    const start = this.#homes.get(this.focus) ?? this.focus;
    const kept = new Set([...reach(start, edges, 'from'), ...reach(start, edges, 'to')]);
    return {
      nodes: [...this.#nodes.values()].filter(({ id }) => kept.has(id)),
      edges: edges.filter(({ from, to }) => kept.has(from) && kept.has(to)),
    };
  }

  /** Something of a workload's that has no node to itself. */
  #isPart(object: KubeObject): boolean {
    if (idOf(object) === this.focus || !this.#byUid.has(controllerOf(object.metadata)?.uid ?? ''))
      return false;
    return (
      isAmong(object, [POD, REPLICA_SET]) ||
      (isSpent(object) && this.judge(object).health?.state !== 'failed')
    );
  }

  #shownOwnerOf(object: KubeObject): KubeObject | undefined {
    const ownerOf = ({ metadata }: KubeObject) =>
      this.#byUid.get(controllerOf(metadata)?.uid ?? '');
    const owner = ownerOf(object);
    const shown = owner && this.#isPart(owner) ? ownerOf(owner) : owner;
    return shown && !this.#isPart(shown) ? shown : undefined;
  }

  /** A Service may have pods that are not on this map, so its verdict has the last word on its ports. */
  #selectorFacts(object: KubeObject, selected: readonly KubeObject[]): EdgeFacts {
    if (!isKind(object, SERVICE)) return { ports: [] };
    const state = this.judge(object).health?.state;
    const pods = selected.filter((each) => isKind(each, POD)).filter((pod) => !isFinished(pod));
    const isInTrouble = state === 'failed' || state === 'progressing';
    return {
      ports: forwardedPorts(object),
      fault: isInTrouble ? targetFault(object, pods) : undefined,
    };
  }

  #memberOf(named: Named, object: LookupResult): Member {
    if (object === null)
      return {
        named,
        object,
        health: { state: 'failed', reason: 'It does not exist' },
        headline: 'missing',
      };
    if (!object)
      return { named, object, health: { state: 'unknown', reason: 'It could not be read' } };
    const { health, alert } = this.judge(object);
    return { named, object, health, headline: alert };
  }

  #add(id: string, member: Member): string {
    const node = this.#nodes.get(id);
    if (node) node.members.push(member);
    else this.#nodes.set(id, { id, members: [member] });
    this.#homes.set(namedKey(member.named), id);
    return id;
  }

  #link(from: string, to: string, facts: EdgeFacts = { ports: [] }): void {
    const home = (id: string) => this.#homes.get(id) ?? id;
    this.#edges.push({ from: home(from), to: home(to), ...facts });
  }
}

/** All that can be reached along the edges, each entered at its end `entry`. */
function reach(start: string, edges: Graph['edges'], entry: 'from' | 'to'): Set<string> {
  const onward = groupBy(edges, (edge) => edge[entry]);
  const reached = new Set([start]);
  for (const id of reached)
    for (const { from, to } of onward.get(id) ?? []) reached.add(entry === 'from' ? to : from);
  return reached;
}
