// Whether the other nodes can take the pods of a drain.
import { allocatable, demandOf, isEligible, whyNoNodeFits, type Room } from '../../health';
import {
  controllerOf,
  exceeds,
  formatQuantity,
  isFinished,
  podAmount,
  type KubeNode,
  type Pod,
  type PodSpec,
} from '../../model';
import { isMirror } from './pods';

/** The nodes that are not drained. */
export interface Destinations {
  readonly nodes: readonly KubeNode[];
  /** By the name of their node. A node whose pods were not read counts as empty. */
  readonly pods: ReadonlyMap<string, readonly Pod[]>;
}

/** Why no other node can take the pod that replaces this one, if none can. */
export function whyUnschedulable(pod: Pod, destinations: Destinations): string | undefined {
  const spec = replacementOf(pod);
  return spec && whyNoNodeFits(spec, destinations.nodes, roomLeft(destinations, spec.priority));
}

/** A warning if the pods fit one at a time, but not all together. */
export function shortageFor(pods: readonly Pod[], destinations: Destinations): string | undefined {
  const moving = pods
    .filter((pod) => !whyUnschedulable(pod, destinations))
    .flatMap((pod) => replacementOf(pod) ?? []);
  const usable = destinations.nodes.filter((node) => moving.some((spec) => isEligible(spec, node)));
  if (usable.length === 0) return undefined;
  const room = roomLeft(destinations, Math.max(...moving.map(({ priority = 0 }) => priority)));
  const demands = moving.map(demandOf);
  for (const resource of new Set(demands.flatMap((demand) => [...demand.keys()]))) {
    const wanted = demands.reduce((sum, demand) => sum + (demand.get(resource) ?? 0), 0);
    const left = usable.reduce((sum, node) => sum + Math.max(0, room(node, resource)), 0);
    if (!exceeds(wanted, left)) continue;
    const [needs, has] = [wanted, left].map((amount) => formatQuantity(resource, amount));
    return `Some pods will stay Pending: the other nodes have room for ${has} of ${needs} ${resource}.`;
  }
  return undefined;
}

/** Undefined if nothing has to be scheduled in its place. */
function replacementOf(pod: Pod): PodSpec | undefined {
  const controller = controllerOf(pod.metadata);
  if (!controller || controller.kind === 'DaemonSet' || isMirror(pod) || isLeaving(pod))
    return undefined;
  return pod.spec && { ...pod.spec, nodeName: undefined };
}

const isLeaving = (pod: Pod) => isFinished(pod) || pod.metadata.deletionTimestamp !== undefined;

/** Pods of a lower priority take no room, as the scheduler may preempt them. */
function roomLeft({ pods }: Destinations, priority = 0): Room {
  return (node, resource) =>
    (pods.get(node.metadata.name) ?? [])
      .filter((pod) => !isLeaving(pod) && (pod.spec?.priority ?? 0) >= priority)
      .reduce(
        (left, pod) => left - (resource === 'pods' ? 1 : podAmount(pod, 'requests', resource)),
        allocatable(node, resource),
      );
}
