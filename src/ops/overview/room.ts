// The sections that say where there is room.
import {
  formatQuantity,
  GAUGED,
  isNearlyFull,
  qualifiedName,
  refOf,
  wholePercent,
  type Gauged,
} from '../model';
import { note, type Meter, type Section } from '../reports';
import type { Allocation, Capacity, NodeCapacity } from './capacity';
import type { Overview } from './overview';
import { linkTo, tableOf } from './parts';
import { quotaShares } from './risks/policies';
import { byWorkload } from './risks/risk';

const MOST_USERS = 6;

export function nodesSection(capacity: Capacity | undefined): Section {
  const section = { title: 'Nodes', isCompact: true };
  if (!capacity) return { ...section, blocks: note('Loading…') };
  if ('error' in capacity) {
    const { code, message } = capacity.error;
    const why =
      code === 'Forbidden' ? 'You are not allowed to list the nodes and all their pods.' : message;
    return { ...section, blocks: note(`Not checked. ${why}`) };
  }
  const nodes = capacity.nodes.toSorted((a, b) => fullnessOf(b) - fullnessOf(a));
  const shares = nodes.some(({ cpu }) => cpu.used !== undefined) ? 'requested / used' : 'requested';
  const columns = ['Name', ...GAUGED.map(({ title }) => `${title} ${shares}`), 'Pods'];
  const blocks = tableOf(columns, nodes, ({ ref, closed, pods, ...node }) => [
    [linkTo(ref), ...(closed ? [' ', { text: closed, tone: 'warning' as const }] : [])],
    ...GAUGED.map(({ resource }) => ({ meter: meterOf(resource, node[resource]) })),
    {
      meter: {
        ...meterOf('pods', { ...pods, used: undefined }),
        text: `${pods.requested} of ${pods.allocatable}`,
      },
    },
  ]);
  return { ...section, count: nodes.length, blocks };
}

const shareOf = (amount: number, { allocatable }: Allocation) =>
  allocatable > 0 ? amount / allocatable : 0;

function fullnessOf({ cpu, memory, pods }: NodeCapacity): number {
  return Math.max(...[cpu, memory, pods].map((each) => shareOf(each.requested, each)));
}

export function percentOfAllocatable(amount: number, allocation: Allocation): number {
  return wholePercent(shareOf(amount, allocation));
}

/** `500m requested and 120m used, of 2 allocatable` */
export function describeAllocation(
  resource: string,
  { allocatable, requested, used }: Allocation,
): string {
  const format = (amount: number) => formatQuantity(resource, amount);
  const inUse = used === undefined ? '' : ` and ${format(used)} used`;
  return `${format(requested)} requested${inUse}, of ${format(allocatable)} allocatable`;
}

function meterOf(resource: string, allocation: Allocation): Meter {
  const amounts = [allocation.requested, allocation.used].filter((each) => each !== undefined);
  const shares = amounts.map((amount) => shareOf(amount, allocation));
  const [requested, used] = shares;
  return {
    text: amounts.map((amount) => `${percentOfAllocatable(amount, allocation)}%`).join(' / '),
    hover: describeAllocation(resource, allocation),
    requested,
    used,
    tone: shares.some(isNearlyFull) ? 'warning' : undefined,
  };
}

/** Workloads by their share of all CPU or of all memory, whichever is larger. Without metrics, requests count. */
export function biggestUsersSection({ cluster, namespace, survey }: Overview): Section {
  const section = { title: 'Biggest Users', isCompact: true };
  if (!survey) return { ...section, blocks: note('Loading…') };
  const { pods, usage } = survey.found;
  const isMeasured = usage.size > 0;
  const amounts = pods.flatMap((pod) => {
    const measured = isMeasured ? usage.get(qualifiedName(pod.metadata)) : undefined;
    const used = { cpu: measured?.cpu.used ?? 0, memory: measured?.memory.used ?? 0 };
    const { cpu, memory } = isMeasured ? used : pod.requests;
    return cpu > 0 || memory > 0 ? { pod, cpu, memory } : [];
  });
  const total = sumOf(amounts);
  const users = byWorkload(amounts)
    .map((own) => {
      const { cpu, memory } = sumOf(own);
      const share = Math.max(cpu / (total.cpu || 1), memory / (total.memory || 1));
      return { workload: own[0].pod.workload, share, cpu, memory };
    })
    .sort((a, b) => b.share - a.share)
    .slice(0, MOST_USERS);
  const columns = GAUGED.map(({ title }) => (isMeasured ? title : `${title} requested`));
  const blocks = tableOf(['Name', ...columns], users, (user) => [
    linkTo({ cluster, ...user.workload }, namespace),
    ...GAUGED.map(({ resource }) => formatQuantity(resource, user[resource])),
  ]);
  return {
    ...section,
    blocks: users.length > 0 ? blocks : note('No usage or requests are known.'),
  };
}

function sumOf(amounts: readonly Record<Gauged, number>[]): Record<Gauged, number> {
  const sum = (resource: Gauged) => amounts.reduce((sum, each) => sum + each[resource], 0);
  return { cpu: sum('cpu'), memory: sum('memory') };
}

/** A namespace's quota can end its room long before the nodes are full. */
export function quotaSections({ cluster, namespace, survey }: Overview): Section[] {
  if (namespace === undefined || !survey) return [];
  const shares = survey.found.quotas.flatMap((quota) =>
    quotaShares(quota).map((share) => ({ ref: refOf(cluster, quota), ...share })),
  );
  const blocks = tableOf(['Name', 'Resource', 'Used'], shares, ({ ref, resource, text, share }) => [
    linkTo(ref, namespace),
    resource,
    { meter: { text, used: share, tone: isNearlyFull(share) ? 'warning' : undefined } },
  ]);
  return blocks.length > 0 ? [{ title: 'Quotas', isCompact: true, blocks }] : [];
}
