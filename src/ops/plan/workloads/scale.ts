import { getObject, listObjects, requireObject, type Address, type Cluster } from '../../cluster';
import {
  controllerOf,
  describeRef,
  hasHttpStatus,
  HPA,
  OpsError,
  sameKind,
  type HorizontalPodAutoscaler,
  type KubeObject,
  type Ref,
  type Scale,
} from '../../model';
import { ifReadable } from '../optional';
import type { Plan } from '../plan';
import { planOne } from '../single';

interface Scalable {
  readonly ref: Ref;
  readonly object: KubeObject;
  readonly replicas: number;
  readonly autoscaler?: HorizontalPodAutoscaler;
}

export async function readScalable(
  cluster: Cluster,
  ref: Ref,
  signal: AbortSignal,
): Promise<Scalable> {
  const { subresources } = await cluster.discovery.require(ref, signal);
  if (!subresources.includes('scale')) {
    throw new OpsError(
      'InvalidArgument',
      `${describeRef(ref)} cannot be scaled: its kind has no scale subresource.`,
      { cluster: cluster.alias, ref },
    );
  }
  const [object, replicas, autoscalers] = await Promise.all([
    requireObject(cluster, ref, signal),
    readReplicas(cluster, ref, signal),
    ifReadable(listObjects(cluster, { type: HPA, namespace: ref.namespace }, signal)),
  ]);
  const autoscaler = autoscalers?.find(({ metadata, spec }) => {
    const { apiVersion = ref.apiVersion, kind = '', name } = spec?.scaleTargetRef ?? {};
    return (
      metadata.namespace === ref.namespace &&
      name === ref.name &&
      sameKind({ apiVersion, kind }, ref)
    );
  });
  return { ref, object, replicas, autoscaler };
}

async function readReplicas(cluster: Cluster, address: Address<Scale>, signal: AbortSignal) {
  try {
    return (await getObject(cluster, address, signal, 'scale'))?.spec?.replicas ?? 0;
  } catch (error) {
    // A custom resource that has no count yet cannot give its scale, but can be scaled.
    if (hasHttpStatus(error, 500) && error.message.includes('does not exist')) return 0;
    throw error;
  }
}

export async function planScale(
  cluster: Cluster,
  ref: Ref,
  replicas: number,
  signal: AbortSignal,
): Promise<Plan> {
  const scalable = await readScalable(cluster, ref, signal);
  return planOne(cluster, 'scale', `Scale ${describeRef(ref)} to ${replicas}`, {
    type: 'scale',
    ref,
    before: scalable.object,
    summary: `scale from ${scalable.replicas} to ${replicas}`,
    notices: scaleWarnings(scalable, replicas).map((message) => ({
      code: 'Controlled',
      ref,
      message,
    })),
    replicas,
  });
}

/** Who will set the count back. */
export function scaleWarnings({ object, autoscaler }: Scalable, replicas: number): string[] {
  const owner = controllerOf(object.metadata);
  return [
    ...(autoscaler ? [autoscalerWarning(autoscaler, replicas)] : []),
    ...(owner
      ? [`${owner.kind} ${owner.name} controls it, and may change the number of replicas back.`]
      : []),
  ];
}

function autoscalerWarning({ metadata, spec }: HorizontalPodAutoscaler, replicas: number): string {
  const named = `HorizontalPodAutoscaler ${metadata.name}`;
  const { minReplicas = 1, maxReplicas = minReplicas } = spec ?? {};
  if (replicas === 0 && minReplicas > 0) return `${named} stops scaling it while it is at 0.`;
  return `${named} will undo this: it keeps the number of replicas between ${minReplicas} and ${maxReplicas}, by load.`;
}
