import {
  CRON_JOB,
  DEPLOYMENT,
  isKind,
  JOB,
  POD,
  podSpecPath,
  REPLICA_SET,
  sameKind,
  STATEFUL_SET,
  valueAt,
  withoutNulls,
  type Container,
  type KubeObject,
  type LimitRange,
  type ObjectMeta,
  type Pod,
  type PodSpec,
  type PodTemplateSpec,
  type TypeRef,
} from '../../../model';

const NO_UID = '00000000-0000-0000-0000-000000000000';

/** The pod that a workload's controller would send to the server. */
export function podOf(workload: KubeObject, namespace: string): Pod & { spec: PodSpec } {
  const path = podSpecPath(workload).slice(0, -1);
  const { metadata = {}, spec } = withoutNulls(valueAt(workload, path) ?? {}) as PodTemplateSpec;
  const {
    name = '',
    generateName = `${name}-`,
    uid = NO_UID,
  } = workload.metadata as Partial<ObjectMeta>;
  const pvcs = pvcTemplatesOf(workload);
  const volumes = [
    ...pvcs.map((pvc) => ({
      name: pvc,
      persistentVolumeClaim: { claimName: `${pvc}-${name}-0` },
    })),
    ...(spec?.volumes ?? []).filter((volume) => !pvcs.includes(volume.name)),
  ];
  const { apiVersion, kind } = controllerKindOf(workload);
  return {
    ...POD,
    metadata: {
      name: '',
      generateName,
      namespace,
      labels: metadata.labels,
      annotations: metadata.annotations,
      // Some policies refuse a pod that has no controller.
      ownerReferences: sameKind(workload, POD)
        ? undefined
        : [{ apiVersion, kind, name: name || generateName, uid, controller: true }],
    },
    spec: { containers: [], ...spec, volumes },
  };
}

export function pvcTemplatesOf(workload: KubeObject): string[] {
  if (!isKind(workload, STATEFUL_SET)) return [];
  return (workload.spec?.volumeClaimTemplates ?? []).flatMap(
    ({ metadata }) => metadata?.name ?? [],
  );
}

function controllerKindOf(workload: TypeRef): TypeRef {
  if (sameKind(workload, DEPLOYMENT)) return REPLICA_SET;
  return sameKind(workload, CRON_JOB) ? JOB : workload;
}

/** With the requests and limits that the server gives to a container that leaves them out. */
export function withDefaultResources(spec: PodSpec, ranges: readonly LimitRange[]): PodSpec {
  const defaults = ranges
    .flatMap((range) => range.spec?.limits ?? [])
    .filter(({ type }) => type === 'Container');
  // The client's model calls the field `_default`.
  const limits = merged(defaults.map((each) => valueAt(each, ['default']) as Amounts));
  const requests = merged(defaults.map((each) => each.defaultRequest));
  const filled = ({ resources: own, ...container }: Container): Container => ({
    ...container,
    resources: {
      limits: merged([limits, own?.limits]),
      requests: merged([requests, own?.limits, own?.requests]),
    },
  });
  return {
    ...spec,
    containers: spec.containers.map(filled),
    initContainers: spec.initContainers?.map(filled),
  };
}

type Amounts = Record<string, string> | undefined;

function merged(layers: readonly Amounts[]): Record<string, string> {
  return Object.fromEntries(layers.flatMap((layer) => Object.entries(layer ?? {})));
}
