import { isEligible, whyNoNodeFits } from '../../../health';
import { DAEMON_SET, sameKind, type KubeNode } from '../../../model';
import { cannotStart, mayNotStart, unchecked, type Concern } from './concern';
import { podOf, withDefaultResources } from './pod-of';
import type { Trial } from './trial';
import type { PodStart } from './pod-change';

/** The keys that Karpenter, the cluster autoscaler and their hosted forms put on nodes. */
const AUTOSCALER_MARK = /karpenter|autoscal|provisioning/i;

export interface NodeSample {
  readonly nodes: readonly KubeNode[];
  /** False if the cluster has more. */
  readonly isComplete: boolean;
}

export function nodeConcerns(
  podStart: PodStart,
  trial: Trial,
  sample: NodeSample | undefined,
): Concern[] {
  if (!sample)
    return [unchecked('whether the pods fit on a node, because the nodes could not be read')];
  const admitted = trial.type === 'admitted' ? trial.pod.spec : undefined;
  const spec = admitted ?? withDefaultResources(podOf(podStart.after, podStart.namespace).spec, []);
  // A DaemonSet is meant to have no pod where it does not belong.
  const isDaemonSet = sameKind(podStart.ref, DAEMON_SET);
  const nodes = sample.nodes.filter((node) => !isDaemonSet || isEligible(spec, node));
  const why = isDaemonSet && nodes.length === 0 ? undefined : whyNoNodeFits(spec, nodes);
  if (!why) return [];
  if (!sample.isComplete)
    return [unchecked('whether the pods fit on a node, because there are too many nodes')];
  const reason = `they fit on no existing node: ${why}`;
  if (nodes.length === 0 || nodes.some(isAutoscaled))
    return [mayNotStart(`${reason}. An autoscaler may add one`)];
  // Admission can add tolerations, and change much else.
  return [admitted ? cannotStart(reason) : mayNotStart(reason)];
}

function isAutoscaled({ metadata: { labels, annotations }, spec }: KubeNode): boolean {
  const taints = (spec?.taints ?? []).map(({ key }) => key);
  return [...Object.keys({ ...labels, ...annotations }), ...taints].some((key) =>
    AUTOSCALER_MARK.test(key),
  );
}
