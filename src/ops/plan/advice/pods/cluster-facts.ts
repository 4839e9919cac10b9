// All that the checks read. No request waits for another's answer, and none that fails is an error.
import {
  lookUpOnce,
  namedKey,
  requestJson,
  resourcePath,
  type Cluster,
  type Lookup,
} from '../../../cluster';
import { LIMIT_RANGE, NODE, POD, RESOURCE_QUOTA, SERVICE, type KubeNode } from '../../../model';
import type { Planned } from './effects';
import type { NodeSample } from './nodes';
import type { NamespaceLimits } from './quota';
import { neededBy, presenceOf, type Presence } from './references';
import { labelsAtRisk, type Routing } from './services';
import { tryPod, type Trial } from './trial';
import { isPodStart, type PodStart, type PodChange } from './pod-change';

// These keep the cost of a large plan, or of a large cluster, near that of a small one.
const MOST_TRIALS = 50;
const MOST_READ_WHOLE = 50;
const MOST_LABEL_QUERIES = 10;
const MOST_NODES = 500;

const NOT_FINISHED = 'status.phase!=Succeeded,status.phase!=Failed';

/** What could not be read is undefined. */
export interface ClusterFacts {
  readonly trials: ReadonlyMap<PodChange, Trial>;
  readonly nodes?: NodeSample;
  /** By `namedKey`. */
  readonly referenced: ReadonlyMap<string, Presence>;
  readonly namespaces: ReadonlyMap<string, { limits?: NamespaceLimits; routing?: Routing }>;
}

export async function readClusterFacts(
  cluster: Cluster,
  byNamespace: ReadonlyMap<string, readonly PodChange[]>,
  planned: Planned,
  signal: AbortSignal,
): Promise<ClusterFacts> {
  const podStarts = [...byNamespace.values()].flat().filter(isPodStart);
  const trying = podStarts
    .slice(0, MOST_TRIALS)
    .map(async (podStart) => [podStart, await tryPod(cluster, podStart, signal)] as const);
  const [trials, nodes, { found }] = await Promise.all([
    Promise.all(trying),
    podStarts.length > 0 ? sampleNodes(cluster, signal).catch(() => undefined) : undefined,
    lookUpOnce(cluster, signal, (lookup) => ({
      referenced: referencedBy(podStarts, planned, lookup),
      namespaces: new Map(
        [...byNamespace].map(([namespace, podChanges]) => {
          const limits = podChanges.some(isPodStart) ? limitsIn(namespace, lookup) : undefined;
          const labels = labelsAtRisk(namespace, podChanges, planned);
          return [namespace, { limits, routing: routingIn(namespace, labels, lookup) }];
        }),
      ),
    })),
  ]);
  return { trials: new Map(trials), nodes, ...found };
}

async function sampleNodes(cluster: Cluster, signal: AbortSignal): Promise<NodeSample> {
  const { body } = await requestJson(cluster.connection.transport, {
    path: resourcePath(await cluster.discovery.require(NODE, signal)),
    query: { limit: MOST_NODES },
    signal,
  });
  const { items, metadata } = body as { items: KubeNode[] | null; metadata: { continue?: string } };
  return { nodes: items ?? [], isComplete: !metadata.continue };
}

function referencedBy(podStarts: readonly PodStart[], planned: Planned, lookup: Lookup) {
  const needed = podStarts.flatMap(neededBy).filter(({ to }) => planned.after(to) === undefined);
  const withKeys = new Set(needed.flatMap(({ to, keys }) => (keys.length > 0 ? namedKey(to) : [])));
  const whole = new Set([...withKeys].slice(0, MOST_READ_WHOLE));
  const named = needed.map(({ to }) => to);
  const find = lookup.among(named.filter((to) => !whole.has(namedKey(to))));
  return new Map(
    named.map((to) => {
      const isWhole = whole.has(namedKey(to));
      return [namedKey(to), presenceOf(isWhole ? lookup.get(to) : find(to), isWhole)];
    }),
  );
}

function limitsIn(namespace: string, lookup: Lookup): NamespaceLimits | undefined {
  const quotas = lookup.listIfKnown(RESOURCE_QUOTA, { namespace });
  const ranges = lookup.listIfKnown(LIMIT_RANGE, { namespace });
  return quotas && ranges && { quotas, ranges };
}

function routingIn(
  namespace: string,
  labels: readonly string[],
  lookup: Lookup,
): Routing | undefined {
  if (labels.length === 0) return { services: [], pods: [] };
  const services = lookup.listIfKnown(SERVICE, { namespace });
  const pods = (labels.length > MOST_LABEL_QUERIES ? [undefined] : labels).map((labelSelector) =>
    lookup.listIfKnown(POD, {
      namespace,
      labelSelector,
      fieldSelector: NOT_FINISHED,
      metadataOnly: true,
    }),
  );
  if (!services || pods.includes(undefined)) return undefined;
  return { services, pods: pods.flatMap((each) => each ?? []) };
}
