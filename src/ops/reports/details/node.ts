import { namedAs, type Lookup } from '../../cluster';
import {
  age,
  fieldEquals,
  formatQuantity,
  formatTaint,
  isFinished,
  parseQuantity,
  podAmount,
  POD,
  qualifiedName,
  wholePercent,
  type KubeNode,
  type Pod,
} from '../../model';
import { fields, link, otherFields, section, table, whenLoaded } from '../layout';
import type { Block, Section } from '../sections';

export function nodeDetails(node: KubeNode, lookup: Lookup): Section[] {
  const { metadata, spec, status } = node;
  const info = status?.nodeInfo;
  const fieldSelector = fieldEquals('spec.nodeName', metadata.name);
  const feed = lookup.watch({ type: POD, fieldSelector });
  const withPods = (render: (pods: Pod[]) => Block[]) =>
    whenLoaded(feed, (pods) => render(pods.filter((pod) => !isFinished(pod))));
  const addresses = (status?.addresses ?? []).map(({ type, address }) => `${address} (${type})`);
  return [
    ...section(
      'Node',
      fields([
        ['Schedulable', spec?.unschedulable ? 'no, cordoned' : 'yes'],
        ['Taints', ...(spec?.taints ?? []).map(formatTaint)],
        ['Addresses', ...addresses],
        ['Kubelet', info?.kubeletVersion],
        ['Runtime', info?.containerRuntimeVersion],
        ...otherFields(spec, 'unschedulable', 'taints', 'podCIDR'),
      ]),
    ),
    ...section(
      'Allocation',
      withPods((pods) => allocation(node, pods)),
    ),
    ...section(
      'Pods',
      withPods((pods) => podAmounts(pods, lookup)),
    ),
    ...section(
      'System',
      fields([
        ...otherFields(info, 'kubeletVersion', 'containerRuntimeVersion'),
        ...otherFields({ capacity: status?.capacity, allocatable: status?.allocatable }),
      ]),
      { isFolded: true },
    ),
  ];
}

function allocation({ status }: KubeNode, pods: readonly Pod[]): Block[] {
  const rows = Object.entries(status?.allocatable ?? {}).flatMap(([resource, quantity]) => {
    const allocatable = parseQuantity(quantity);
    if (allocatable === 0) return [];
    const share = (amount: number) => {
      const text = `${formatQuantity(resource, amount)} (${wholePercent(amount / allocatable)}%)`;
      return { meter: { text, requested: amount / allocatable } };
    };
    const total = (side: 'requests' | 'limits') =>
      share(pods.reduce((sum, pod) => sum + podAmount(pod, side, resource), 0));
    const used =
      resource === 'pods' ? [share(pods.length), ''] : [total('requests'), total('limits')];
    return [[resource, ...used, formatQuantity(resource, allocatable)]];
  });
  return table(['Resource', 'Requested', 'Limits', 'Allocatable'], rows);
}

function podAmounts(pods: readonly Pod[], lookup: Lookup): Block[] {
  const amounts = (pod: Pod, resource: string) =>
    (['requests', 'limits'] as const).map((side) =>
      formatQuantity(resource, podAmount(pod, side, resource)),
    );
  return table(
    ['Pod', 'CPU request', 'CPU limit', 'Memory request', 'Memory limit', 'Age'],
    pods.map((pod) => [
      link(lookup, namedAs(pod), qualifiedName(pod.metadata)),
      ...amounts(pod, 'cpu'),
      ...amounts(pod, 'memory'),
      age(pod.metadata.creationTimestamp ?? ''),
    ]),
  );
}
