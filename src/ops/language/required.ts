import type { FieldPath } from '../model';
import type { Schema } from '../schema';

/**
 * The server checks a built-in kind in Go, and not by its schema: it takes many a "required" field
 * as empty, and refuses to do without others. These are the fields whose lack it is known to refuse.
 */
const ENFORCED = new Map<string, string[]>(
  Object.entries<Record<string, string>>({
    'apps.v1': {
      DaemonSet: 'spec',
      DaemonSetSpec: 'selector template',
      Deployment: 'spec',
      DeploymentSpec: 'selector template',
      ReplicaSet: 'spec',
      ReplicaSetSpec: 'selector template',
      StatefulSet: 'spec',
      StatefulSetSpec: 'selector template',
    },
    'autoscaling.v1': {
      CrossVersionObjectReference: 'kind name',
      HorizontalPodAutoscaler: 'spec',
      HorizontalPodAutoscalerSpec: 'scaleTargetRef maxReplicas',
    },
    'autoscaling.v2': {
      CrossVersionObjectReference: 'kind name',
      HorizontalPodAutoscalerSpec: 'scaleTargetRef maxReplicas',
      ExternalMetricSource: 'metric target',
      HorizontalPodAutoscaler: 'spec',
      HPAScalingPolicy: 'type value periodSeconds',
      MetricIdentifier: 'name',
      MetricSpec: 'type',
      ObjectMetricSource: 'describedObject metric target',
      PodsMetricSource: 'metric target',
      MetricTarget: 'type',
      ResourceMetricSource: 'name target',
    },
    'batch.v1': {
      CronJob: 'spec',
      CronJobSpec: 'schedule jobTemplate',
      Job: 'spec',
      JobSpec: 'template',
      JobTemplateSpec: 'spec',
      PodFailurePolicyOnExitCodesRequirement: 'operator values',
      PodFailurePolicyRule: 'action',
    },
    'core.v1': {
      ConfigMapEnvSource: 'name',
      ConfigMapKeySelector: 'name key',
      ConfigMapProjection: 'name',
      ConfigMapVolumeSource: 'name',
      Container: 'name image',
      ContainerPort: 'containerPort',
      CSIPersistentVolumeSource: 'driver volumeHandle',
      CSIVolumeSource: 'driver',
      DownwardAPIVolumeFile: 'path',
      EnvVar: 'name',
      EphemeralVolumeSource: 'volumeClaimTemplate',
      ExecAction: 'command',
      GRPCAction: 'port',
      HostAlias: 'ip',
      HostPathVolumeSource: 'path',
      HTTPGetAction: 'port',
      HTTPHeader: 'name',
      KeyToPath: 'key path',
      LimitRangeItem: 'type',
      LocalVolumeSource: 'path',
      NFSVolumeSource: 'server path',
      NodeSelector: 'nodeSelectorTerms',
      NodeSelectorRequirement: 'key operator',
      ObjectFieldSelector: 'fieldPath',
      PersistentVolume: 'spec',
      PersistentVolumeClaimTemplate: 'spec',
      PersistentVolumeClaimVolumeSource: 'claimName',
      Pod: 'spec',
      PodAffinityTerm: 'topologyKey',
      PodDNSConfigOption: 'name',
      PodReadinessGate: 'conditionType',
      PodSpec: 'containers',
      PodTemplateSpec: 'spec',
      PreferredSchedulingTerm: 'weight',
      ReplicationController: 'spec',
      ReplicationControllerSpec: 'template',
      ResourceFieldSelector: 'resource',
      SeccompProfile: 'type',
      SecretEnvSource: 'name',
      SecretKeySelector: 'name key',
      SecretProjection: 'name',
      SecretVolumeSource: 'secretName',
      Service: 'spec',
      ServiceAccountTokenProjection: 'path',
      ServicePort: 'port',
      Sysctl: 'name',
      TCPSocketAction: 'port',
      TopologySpreadConstraint: 'maxSkew topologyKey whenUnsatisfiable',
      Volume: 'name',
      VolumeMount: 'name mountPath',
      VolumeNodeAffinity: 'required',
      WeightedPodAffinityTerm: 'weight podAffinityTerm',
    },
    'networking.v1': {
      HTTPIngressPath: 'pathType backend',
      HTTPIngressRuleValue: 'paths',
      Ingress: 'spec',
      IngressServiceBackend: 'name port',
      IPBlock: 'cidr',
    },
    'rbac.v1': {
      ClusterRoleBinding: 'roleRef',
      PolicyRule: 'verbs',
      RoleBinding: 'roleRef',
      RoleRef: 'kind name',
      Subject: 'kind name',
    },
    'storage.v1': { StorageClass: 'provisioner' },
  }).flatMap(([api, types]) =>
    Object.entries(types).map(
      ([name, fields]) => [`io.k8s.api.${api}.${name}`, fields.split(' ')] as const,
    ),
  ),
);

/** The fields without which the server refuses an object. */
export function enforcedFields({ definition, required, fields }: Schema): readonly string[] {
  return definition === undefined
    ? required.filter((key) => fields.get(key)?.default === undefined)
    : (ENFORCED.get(definition) ?? []);
}

/** The fields to write first. */
export function requiredFields(schema: Schema): string[] {
  return [...new Set([...enforcedFields(schema), ...schema.required])];
}

/** Go has a pointer for each of these, and so tells empty text from none. */
const NEVER_EMPTY = new Set(
  `appProtocol completionMode fsGroupChangePolicy ingressClassName internalTrafficPolicy ipFamilyPolicy
  mountPropagation nodeAffinityPolicy nodeTaintsPolicy procMount runtimeClassName selectPolicy
  supplementalGroupsPolicy timeZone unhealthyPodEvictionPolicy volumeMode`.split(/\s+/),
);

/** Whether a built-in kind takes empty text here for a value, and not for the lack of one. */
export function countsWhenEmpty(path: FieldPath): boolean {
  const step = path.at(-1) ?? '';
  return typeof step === 'number' || NEVER_EMPTY.has(step);
}
