import pLimit from 'p-limit';
import { getObject, listObjects, requireObject, type Cluster } from '../../cluster';
import {
  controllerOf,
  isKind,
  NODE,
  PDB,
  REPLICA_SET,
  throwIfAborted,
  type KubeNode,
  type KubeObject,
  type Pod,
  type PodDisruptionBudget,
} from '../../model';
import { ifReadable } from '../optional';
import { shortageFor, type Destinations } from './destinations';
import { isMirror, podsOn } from './pods';

const READ_CONCURRENCY = 16;
/** With more other nodes than this, their pods are too many to read for a warning. */
const MOST_NODES_MEASURED = 32;

/** All that verdicts depend on, so that switching an option needs no new request. */
export interface DrainSurvey {
  readonly cluster: Cluster;
  readonly nodes: readonly KubeNode[];
  readonly pods: readonly Pod[];
  readonly pdbs: readonly PodDisruptionBudget[];
  /**
   * By the UID of a pod's controller: that controller, or its Deployment. Null if it no longer
   * exists, and undefined if it cannot be read.
   */
  readonly workloads: ReadonlyMap<string, KubeObject | null | undefined>;
  /** Absent if the other nodes were not read. */
  readonly destinations?: Destinations;
  /** What could not be looked at, and whether the other nodes are too full. */
  readonly warnings: readonly string[];
}

export async function surveyNodes(
  cluster: Cluster,
  names: readonly string[],
  signal: AbortSignal,
): Promise<DrainSurvey> {
  const [survey, destinations] = await Promise.all([
    surveyPods(cluster, names, signal),
    readDestinations(cluster, names, signal),
  ]);
  const warning = destinations
    ? shortageFor(survey.pods, destinations)
    : 'The other nodes could not be read, so it is not known whether they can take the pods.';
  return { ...survey, destinations, warnings: [...survey.warnings, ...(warning ? [warning] : [])] };
}

/** It only adds warnings, so no failure of it stops a drain. */
async function readDestinations(
  cluster: Cluster,
  drained: readonly string[],
  signal: AbortSignal,
): Promise<Destinations | undefined> {
  try {
    const all = await listObjects(cluster, { type: NODE }, signal);
    const nodes = all.filter(({ metadata }) => !drained.includes(metadata.name));
    const pods = await pLimit(READ_CONCURRENCY).map(
      nodes.length > MOST_NODES_MEASURED ? [] : nodes,
      async ({ metadata: { name } }) =>
        [name, await listObjects(cluster, podsOn(name), signal)] as const,
    );
    return { nodes, pods: new Map(pods) };
  } catch {
    throwIfAborted(signal);
    return undefined;
  }
}

/** A survey that leaves out the other nodes. */
export async function surveyPods(
  cluster: Cluster,
  names: readonly string[],
  signal: AbortSignal,
): Promise<DrainSurvey> {
  const limit = pLimit(READ_CONCURRENCY);
  const [nodes, podsByNode] = await Promise.all([
    limit.map(names, (name) => requireObject(cluster, { ...NODE, name }, signal)),
    limit.map(names, (name) => listObjects(cluster, podsOn(name), signal)),
  ]);
  const pods = podsByNode.flat();
  const namespaces = [...new Set(pods.map(({ metadata }) => metadata.namespace))];
  const onePodByController = new Map(
    pods.flatMap((pod) => {
      const controller = controllerOf(pod.metadata);
      return controller && !isMirror(pod) ? [[controller.uid, pod] as const] : [];
    }),
  );
  const [pdbs, workloads] = await Promise.all([
    limit.map(namespaces, (namespace) =>
      ifReadable(listObjects(cluster, { type: PDB, namespace }, signal)),
    ),
    limit.map(
      onePodByController,
      async ([uid, pod]) => [uid, await readWorkload(cluster, pod, signal)] as const,
    ),
  ]);
  return {
    cluster,
    nodes,
    pods,
    pdbs: pdbs.flatMap((each) => each ?? []),
    workloads: new Map(workloads),
    warnings: pdbs.includes(undefined)
      ? [
          'You are not allowed to list all PodDisruptionBudgets, so more pods may be blocked than are shown.',
        ]
      : [],
  };
}

async function readWorkload(cluster: Cluster, pod: Pod, signal: AbortSignal) {
  const controller = await readController(cluster, pod, signal);
  if (!controller || !isKind(controller, REPLICA_SET)) return controller;
  return (await readController(cluster, controller, signal)) ?? controller;
}

/** It only adds to a reason, so an operator whose API or webhook is down must not stop a drain. */
async function readController(cluster: Cluster, { metadata }: KubeObject, signal: AbortSignal) {
  const owner = controllerOf(metadata);
  if (!owner) return undefined;
  try {
    return await getObject(cluster, { ...owner, namespace: metadata.namespace }, signal);
  } catch {
    throwIfAborted(signal);
    return undefined;
  }
}
