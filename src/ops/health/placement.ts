// The one answer to "can any present node hold this pod?". The scheduler has no dry run, so this
// repeats only those of its filters that need nothing but the pod and the node.
import {
  count,
  exceeds,
  formatQuantity,
  formatTaint,
  groupBy,
  listSome,
  matchesSelector,
  parseQuantity,
  podAmount,
  resourcesOf,
  tolerates,
  type KubeNode,
  type PodSpec,
  type Taint,
} from '../model';

const CORDON: Taint = { key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' };

/** How much of a resource a node can give to the pod. */
export type Room = (node: KubeNode, resource: string) => number;

export const allocatable: Room = ({ status }, resource) =>
  parseQuantity(status?.allocatable?.[resource]);

/** What a pod takes of a node, by resource. That includes one of its places for `pods`. */
export function demandOf(spec: PodSpec): Map<string, number> {
  const requests = resourcesOf(spec).map(
    (resource) => [resource, podAmount({ spec }, 'requests', resource)] as const,
  );
  return new Map([...requests.filter(([, amount]) => amount > 0), ['pods', 1]]);
}

/**
 * What keeps the pod off each node: `1 node is cordoned, 2 nodes do not match its node selector`.
 * Undefined if a node may take it, or if its placement does not follow the default scheduler's rules.
 */
export function whyNoNodeFits(
  spec: PodSpec,
  nodes: readonly KubeNode[],
  room = allocatable,
): string | undefined {
  const { nodeName, schedulerName = 'default-scheduler', schedulingGates = [] } = spec;
  if (schedulerName !== 'default-scheduler' || schedulingGates.length > 0) return undefined;
  const demand = demandOf(spec);
  const obstacles: Obstacle[] = [];
  for (const node of nodes) {
    if (nodeName && node.metadata.name !== nodeName) continue;
    const obstacle = ruleAgainst(spec, node) ?? shortageOn(node, demand, room);
    if (!obstacle) return undefined;
    obstacles.push(obstacle);
  }
  if (obstacles.length === 0) return nodeName ? `Node ${nodeName} does not exist` : 'there is none';
  const clauses = [...groupBy(obstacles, ({ one }) => one).values()].map(
    (alike) => `${count(alike.length, 'node')} ${alike[0][alike.length === 1 ? 'one' : 'many']}`,
  );
  return listSome(clauses);
}

/** Whether the pod's selector, required affinity and tolerations let it run there, room aside. */
export function isEligible(spec: PodSpec, node: KubeNode): boolean {
  return ruleAgainst(spec, node) === undefined;
}

/** It completes "1 node …" and "2 nodes …". */
interface Obstacle {
  readonly one: string;
  readonly many: string;
}

const having = (what: string) => ({ one: `has ${what}`, many: `have ${what}` });
const unlike = (what: string) => ({ one: `does not match ${what}`, many: `do not match ${what}` });

function ruleAgainst(spec: PodSpec, node: KubeNode): Obstacle | undefined {
  if (!matchesSelector({ matchLabels: spec.nodeSelector }, node.metadata.labels))
    return unlike('its node selector');
  if (!matchesAffinity(spec, node)) return unlike('its required node affinity');
  // A pod that names its node skips the scheduler, and the kubelet minds only `NoExecute`.
  const repels = (taint: Taint) =>
    (taint.effect === 'NoExecute' || (taint.effect === 'NoSchedule' && !spec.nodeName)) &&
    !spec.tolerations?.some((toleration) => tolerates(toleration, taint));
  if (node.spec?.unschedulable && repels(CORDON))
    return { one: 'is cordoned', many: 'are cordoned' };
  const taint = node.spec?.taints?.find(repels);
  return taint && having(`the taint ${formatTaint(taint)}`);
}

function shortageOn(node: KubeNode, demand: ReadonlyMap<string, number>, room: Room) {
  for (const [resource, amount] of demand) {
    if (!exceeds(amount, room(node, resource))) continue;
    if (resource === 'pods') return having('no room for another pod');
    return having(`no room for its request of ${formatQuantity(resource, amount)} ${resource}`);
  }
  return undefined;
}

function matchesAffinity({ affinity }: PodSpec, { metadata }: KubeNode): boolean {
  const required = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
  if (!required) return true;
  return required.nodeSelectorTerms.some(
    ({ matchExpressions = [], matchFields = [] }) =>
      // An empty term matches no node.
      matchExpressions.length + matchFields.length > 0 &&
      matchExpressions.every((each) => meets(each, metadata.labels)) &&
      matchFields.every((each) => meets(each, { 'metadata.name': metadata.name })),
  );
}

function meets(
  requirement: { key: string; operator: string; values?: string[] },
  labels: Record<string, string> = {},
): boolean {
  const [actual, bound] = [Number(labels[requirement.key]), Number(requirement.values?.[0])];
  if (requirement.operator === 'Gt') return actual > bound;
  if (requirement.operator === 'Lt') return actual < bound;
  return matchesSelector({ matchExpressions: [requirement] }, labels);
}
