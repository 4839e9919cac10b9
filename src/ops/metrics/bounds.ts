// Sets what is used against what was asked for, and adds containers up to pods and workloads.
import type { Item } from '../cluster';
import {
  groupBy,
  parseQuantity,
  qualifiedName,
  sameKind,
  NODE,
  POD,
  type Amount,
  type Container,
  type Gauged,
  type KubeNode,
  type Pod,
  type TypeRef,
  type Usage,
} from '../model';
import { workloadsOf } from '../relations';
import { viewKeeping, type MetricsSample } from './samples';

type Bounds = Readonly<Record<Gauged, Omit<Amount, 'used'>>>;

/** The little of a pod or a node that its usage is judged by. */
export interface Bounded extends Item {
  /** Of a node, or of a pod that sets them for all its containers together. */
  readonly whole?: Bounds;
  readonly containers?: readonly (Bounds & { readonly name: string })[];
  readonly workloads?: ReturnType<typeof workloadsOf>;
}

const each = <T>(of: (resource: Gauged) => T) => ({ cpu: of('cpu'), memory: of('memory') });
/** A bound of zero is none. */
const amountOf = (quantity?: string) => parseQuantity(quantity) || undefined;

function boundsOf({ requests, limits }: Container['resources'] = {}): Bounds {
  return each((resource) => ({
    request: amountOf(requests?.[resource]),
    limit: amountOf(limits?.[resource]),
  }));
}

export const boundedPod = ({ metadata, spec }: Pod): Bounded => ({
  metadata: { name: metadata.name, namespace: metadata.namespace },
  whole: spec?.resources && boundsOf(spec.resources),
  containers: [...(spec?.initContainers ?? []), ...(spec?.containers ?? [])].map(
    ({ name, resources }) => ({ name, ...boundsOf(resources) }),
  ),
  workloads: workloadsOf(metadata),
});

export const podBoundsView = viewKeeping('bounds', boundedPod);

export const nodeBoundsView = viewKeeping('bounds', ({ metadata, status }: KubeNode): Bounded => ({
  metadata: { name: metadata.name },
  whole: each((resource) => ({ allocatable: amountOf(status?.allocatable?.[resource]) })),
}));

function total(parts: readonly Usage[], resource: Gauged): Amount {
  const sum = (key: keyof Amount) =>
    parts.reduce((sum, part) => sum + (part[resource][key] ?? 0), 0);
  const isLimited = parts.every((part) => part[resource].limit !== undefined);
  return {
    used: sum('used'),
    request: sum('request') || undefined,
    limit: isLimited ? sum('limit') : undefined,
  };
}

function nodeUsage(
  { metadata: { name }, time, ...used }: MetricsSample,
  { whole }: Bounded,
): Usage {
  return { name, time, ...each((resource) => ({ used: used[resource], ...whole?.[resource] })) };
}

function podUsage({ metadata: { name }, time, containers }: MetricsSample, pod: Bounded): Usage {
  const parts = containers.map(({ name, ...used }) => {
    const bounds = pod.containers?.find((container) => container.name === name);
    return { name, time, ...each((resource) => ({ used: used[resource], ...bounds?.[resource] })) };
  });
  const amount = (resource: Gauged) => {
    const [own, sum] = [pod.whole?.[resource], total(parts, resource)];
    return { ...sum, request: own?.request ?? sum.request, limit: own?.limit ?? sum.limit };
  };
  return { name, time, parts, ...each(amount) };
}

/** The usage of each object of a kind that has any, by `namespace/name`. */
export function usageByObject(
  type: TypeRef,
  readings: ReadonlyMap<string, MetricsSample>,
  bounded: ReadonlyMap<string, Bounded>,
): Map<string, Usage> {
  const own = new Map<string, Usage>();
  for (const [key, bounds] of bounded) {
    const reading = readings.get(key);
    if (reading) own.set(key, (sameKind(type, NODE) ? nodeUsage : podUsage)(reading, bounds));
  }
  if (sameKind(type, NODE) || sameKind(type, POD)) return own;

  const ownerOf = ({ workloads }: Bounded) => workloads?.find(({ kind }) => kind === type.kind);
  const keyOf = (pod: Bounded) =>
    qualifiedName({ namespace: pod.metadata.namespace, name: ownerOf(pod)?.name ?? '' });
  const sums = new Map<string, Usage>();
  for (const [key, pods] of groupBy([...bounded.values()].filter(ownerOf), keyOf)) {
    const parts = pods.flatMap(({ metadata }) => own.get(qualifiedName(metadata)) ?? []);
    if (parts.length === 0) continue;
    sums.set(key, {
      name: ownerOf(pods[0])?.name ?? key,
      time: parts.reduce((latest, { time }) => (time > latest ? time : latest), ''),
      parts,
      unmeasured: pods.length - parts.length,
      ...each((resource) => total(parts, resource)),
    });
  }
  return sums;
}
