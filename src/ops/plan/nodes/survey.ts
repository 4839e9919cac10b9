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
import { isMirror, podsOn } from './pods';

const READ_CONCURRENCY = 16;

/** All that verdicts depend on, so that switching an option needs no new request. */
export interface DrainSurvey {
  readonly cluster: Cluster;
  readonly nodes: readonly KubeNode[];
  readonly pods: readonly Pod[];
  readonly budgets: readonly PodDisruptionBudget[];
  /**
   * By the UID of a pod's controller: that controller, or its Deployment. Null if it no longer
   * exists, and undefined if it cannot be read.
   */
  readonly workloads: ReadonlyMap<string, KubeObject | null | undefined>;
  /** What could not be looked at. */
  readonly warnings: readonly string[];
}

export async function surveyNodes(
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
  const [budgets, workloads] = await Promise.all([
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
    budgets: budgets.flatMap((each) => each ?? []),
    workloads: new Map(workloads),
    warnings: budgets.includes(undefined)
      ? ['You may not list all PodDisruptionBudgets, so more pods may be held than is shown.']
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
