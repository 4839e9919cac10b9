import { healthOf, healthSource, type Health } from '../health';
import { groupBy, groupKind } from '../model';
import type { Graph, GraphNode, Member } from './graph';

/** Past this the layout is slow, and the picture says nothing. */
export const MOST_NODES = 150;

/** The least telling first. Any other kind comes after them. */
const FOLDING_ORDER = [
  'ServiceAccount',
  'Secret',
  'ConfigMap',
  'Pod',
  'PersistentVolumeClaim',
  'Job.batch',
];

/** Undefined for a kind that has no health of its own. */
export function healthOfMember({ object }: Member): Health | undefined {
  if (object === null) return { state: 'failed', reason: 'It does not exist' };
  if (!object) return { state: 'unknown', reason: 'It could not be read' };
  return healthSource(object) === 'none' && !object.metadata.deletionTimestamp
    ? undefined
    : healthOf(object);
}

/** Folds a kind at a time into one node for each state, the healthy before the rest, until it fits. */
export function folded(graph: Graph): Graph & { readonly foldedKinds: string[] } {
  const stateOf = ({ members: [first] }: GraphNode) => healthOfMember(first)?.state ?? 'ready';
  const kindOf = ({ members: [first] }: GraphNode) => groupKind(first.named);
  const rank = ([node]: readonly [GraphNode, ...GraphNode[]]) =>
    (['ready', 'unknown'].includes(stateOf(node)) ? 0 : 100) +
    [...FOLDING_ORDER, kindOf(node)].indexOf(kindOf(node));
  const groups = [...groupBy(graph.nodes, (node) => `${kindOf(node)} ${stateOf(node)}`)].sort(
    ([, a], [, b]) => rank(a) - rank(b),
  );
  const homes = new Map<string, string>();
  const foldedKinds = new Set<string>();
  let surplus = graph.nodes.length - MOST_NODES;
  const nodes = groups.flatMap(([id, group]): GraphNode[] => {
    if (surplus <= 0 || group.length === 1) return group;
    surplus -= group.length - 1;
    const [first, ...others] = group;
    foldedKinds.add(first.members[0].named.kind);
    for (const node of group) homes.set(node.id, id);
    return [{ id, members: [...first.members, ...others.flatMap(({ members }) => members)] }];
  });
  const edges = graph.edges
    .map(([from, to]) => [homes.get(from) ?? from, homes.get(to) ?? to] as const)
    .filter(([from, to]) => from !== to);
  return {
    nodes,
    edges: [...new Map(edges.map((ends) => [ends.join('\n'), ends])).values()],
    foldedKinds: [...foldedKinds],
  };
}
