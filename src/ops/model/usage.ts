import { formatQuantity } from './quantity';
import { count, listSome } from './words';

export const GAUGED = [
  { resource: 'cpu', title: 'CPU' },
  { resource: 'memory', title: 'Memory' },
] as const;

export type Gauged = (typeof GAUGED)[number]['resource'];

/** In cores or in bytes. */
export interface Amount {
  readonly used: number;
  readonly request?: number;
  /** Absent if any part has none. */
  readonly limit?: number;
  /** What a node can give to pods. */
  readonly allocatable?: number;
}

/** What a container, a pod, a workload or a node uses. */
export interface Usage extends Readonly<Record<Gauged, Amount>> {
  readonly name: string;
  readonly time: string;
  /** A pod's containers, or a workload's pods. */
  readonly parts?: readonly Usage[];
  /** A workload's running pods that have no figures yet, and so are not counted. */
  readonly unmeasured?: number;
}

export const BOUNDS = ['request', 'limit', 'allocatable'] as const;

const NEAR_LIMIT = 0.9;

/** A container is killed at its own limit, however much room its neighbours have. */
export function isNearLimit({ memory, parts = [] }: Usage): boolean {
  const most = memory.limit ?? memory.allocatable ?? Infinity;
  return memory.used >= most * NEAR_LIMIT || parts.some(isNearLimit);
}

export function percentOf(amount: Amount, bound: (typeof BOUNDS)[number]): number | undefined {
  const most = amount[bound];
  return most ? Math.floor((100 * amount.used) / most) : undefined;
}

/** `48Mi, 75% of request 64Mi, 37% of limit 128Mi` */
export function describeAmount(usage: Usage, resource: Gauged): string {
  const amount = usage[resource];
  const shares = BOUNDS.flatMap((bound) => {
    const percent = percentOf(amount, bound);
    if (percent === undefined) return [];
    return `${percent}% of ${bound} ${formatQuantity(resource, amount[bound] ?? 0)}`;
  });
  return [formatQuantity(resource, amount.used), ...shares].join(', ');
}

/** What the totals do not show, or an empty text. */
export function cautionsOf(usage: Usage): string {
  const { parts = [], unmeasured = 0 } = usage;
  const near = parts.filter(isNearLimit).map(({ name }) => name);
  const where = near.length > 0 ? ` in ${listSome(near, 3)}` : '';
  return [
    isNearLimit(usage) && `Memory is near its limit${where}.`,
    unmeasured > 0 && `This leaves out ${count(unmeasured, 'pod')} with no metrics yet.`,
  ]
    .filter(Boolean)
    .join(' ');
}
