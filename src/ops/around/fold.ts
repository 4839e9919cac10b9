import { groupBy, groupKind } from '../model';
import { mergeEdges } from './edges';
import type { Graph, GraphNode } from './graph';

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

/** Folds a kind at a time into one node for each state, the healthy before the rest, until it fits. */
export function folded(graph: Graph): Graph & { readonly foldedKinds: string[] } {
  const stateOf = ({ members: [first] }: GraphNode) => first.health?.state ?? 'ready';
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
  const home = (id: string) => homes.get(id) ?? id;
  const edges = graph.edges.map((edge) => ({ ...edge, from: home(edge.from), to: home(edge.to) }));
  return { nodes, edges: mergeEdges(edges), foldedKinds: [...foldedKinds] };
}
