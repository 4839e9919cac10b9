import { lookUpOnce, type Cluster, type Item, type Lookup } from '../cluster';
import { healthOf } from '../health';
import { viewKeeping, type MetricsSample } from '../metrics';
import {
  groupBy,
  NODE,
  parseQuantity,
  type Gauged,
  type KubeNode,
  OpsError,
  type Ref,
} from '../model';
import { listAll, listMetrics, type KindSource } from './listing';
import { PODS, type PodSummary } from './pods';

/** In cores, bytes or pods. */
export interface Allocation {
  readonly allocatable: number;
  readonly requested: number;
  /** Absent without metrics. */
  readonly used?: number;
}

type NodeResource = Gauged | 'pods';

export interface NodeCapacity extends Readonly<Record<NodeResource, Allocation>> {
  readonly ref: Ref;
  /** Why it takes no new pods, however much room it has. */
  readonly closed?: 'not ready' | 'cordoned';
}

/** Requests that leave out some pods would show room that is not there, so it is all or nothing. */
export type Capacity = { readonly nodes: readonly NodeCapacity[] } | { readonly error: OpsError };

interface NodeSummary extends Item, Pick<NodeCapacity, 'closed'> {
  readonly allocatable: Readonly<Record<string, string>>;
}

const NODES: KindSource<NodeSummary> = {
  type: NODE,
  view: viewKeeping('node summaries', (node: KubeNode): NodeSummary => {
    const cordoned = node.spec?.unschedulable ? 'cordoned' : undefined;
    return {
      metadata: { name: node.metadata.name },
      allocatable: node.status?.allocatable ?? {},
      closed: healthOf(node).state === 'failed' ? 'not ready' : cordoned,
    };
  }),
};

export function capacityOf(lookup: Lookup): Capacity {
  const [nodes, pods] = [listAll(lookup, NODES), listAll(lookup, PODS)];
  const gap = nodes.gap ?? pods.gap;
  if (gap) return { error: gap.error };
  const samples = listMetrics(lookup, 'nodes').items;
  if (!nodes.covers() || !pods.covers())
    return { error: new OpsError('Timeout', 'The nodes and their pods are still loading.') };
  const podsByNode = groupBy(pods.items.values(), ({ node }) => node);
  return {
    nodes: [...nodes.items].map(([name, node]) => ({
      ref: { cluster: lookup.cluster.alias, ...NODE, name },
      ...allocationsOf(node, podsByNode.get(name) ?? [], samples.get(name)),
      closed: node.closed,
    })),
  };
}

function allocationsOf(
  { allocatable }: NodeSummary,
  pods: readonly PodSummary[],
  sample: MetricsSample | undefined,
): Record<NodeResource, Allocation> {
  const of = (resource: NodeResource, requested: number, used: number | undefined) => ({
    allocatable: parseQuantity(allocatable[resource]),
    requested,
    ...(used !== undefined && { used }),
  });
  // Whole millicores add up exactly.
  const millicores = pods.reduce((sum, { requests }) => sum + Math.round(requests.cpu * 1000), 0);
  const bytes = pods.reduce((sum, { requests }) => sum + requests.memory, 0);
  return {
    cpu: of('cpu', millicores / 1000, sample?.cpu),
    memory: of('memory', bytes, sample?.memory),
    pods: of('pods', pods.length, sample && pods.filter(({ isRunning }) => isRunning).length),
  };
}

export async function readCapacity(cluster: Cluster, signal: AbortSignal): Promise<NodeCapacity[]> {
  const { found } = await lookUpOnce(cluster, signal, capacityOf);
  if ('error' in found) throw found.error;
  return found.nodes.map(({ closed, ...node }) => node);
}
