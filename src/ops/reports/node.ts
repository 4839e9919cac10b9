import type { Watch } from '../cluster';
import {
  fieldEquals,
  formatQuantity,
  formatTaint,
  isFinished,
  parseQuantity,
  podAmount,
  POD,
  qualifiedName,
  type KubeNode,
  type Pod,
} from '../model';
import { fields, section, table } from './layout';
import { whenLoaded } from './loaded';

export function nodeDetails(node: KubeNode, watch: Watch): string[] {
  const { metadata, spec, status } = node;
  const info = status?.nodeInfo;
  const feed = watch({ type: POD, fieldSelector: fieldEquals('spec.nodeName', metadata.name) });
  const withPods = (render: (pods: Pod[]) => string[]) =>
    whenLoaded(feed, (pods) => render(pods.filter((pod) => !isFinished(pod))));
  return [
    ...section(
      'Node',
      fields([
        ['Schedulable', spec?.unschedulable ? 'no, cordoned' : 'yes'],
        ['Taints', spec?.taints?.map(formatTaint)],
        ['Addresses', status?.addresses?.map(({ type, address }) => `${address} (${type})`)],
        ['Kubelet', info?.kubeletVersion],
        ['Runtime', info?.containerRuntimeVersion],
        [
          'System',
          info && [info.osImage, info.kernelVersion, info.architecture].filter(Boolean).join(', '),
        ],
      ]),
    ),
    ...section(
      'Allocation',
      withPods((pods) => allocation(node, pods)),
    ),
    ...section('Pods', withPods(podAmounts)),
  ];
}

function allocation({ status }: KubeNode, pods: readonly Pod[]): string[] {
  const rows = Object.entries(status?.allocatable ?? {}).flatMap(([resource, quantity]) => {
    const allocatable = parseQuantity(quantity);
    if (allocatable === 0) return [];
    const share = (amount: number) =>
      `${formatQuantity(resource, amount)} (${Math.floor((100 * amount) / allocatable)}%)`;
    const total = (side: 'requests' | 'limits') =>
      share(pods.reduce((sum, pod) => sum + podAmount(pod, side, resource), 0));
    const used =
      resource === 'pods' ? [share(pods.length), ''] : [total('requests'), total('limits')];
    return [[resource, ...used, formatQuantity(resource, allocatable)]];
  });
  return table(['Resource', 'Requested', 'Limits', 'Allocatable'], rows);
}

function podAmounts(pods: readonly Pod[]): string[] {
  const amounts = (pod: Pod, resource: string) =>
    (['requests', 'limits'] as const).map((side) =>
      formatQuantity(resource, podAmount(pod, side, resource)),
    );
  return table(
    ['Pod', 'CPU request', 'CPU limit', 'Memory request', 'Memory limit'],
    pods.map((pod) => [
      qualifiedName(pod.metadata),
      ...amounts(pod, 'cpu'),
      ...amounts(pod, 'memory'),
    ]),
  );
}
