import { typeKey, type TypeRef } from '../model';

interface RemovedApi {
  /** The first release of Kubernetes without it. */
  readonly release: string;
  readonly successor?: string;
  /** The successor's fields differ, so a person has to move the object over. */
  readonly reshaped?: boolean;
}

type Row = [
  apiVersion: string,
  kinds: string,
  release: string,
  successor?: string,
  reshaped?: true,
];

const RBAC = 'rbac.authorization.k8s.io';
const ADMISSION = 'admissionregistration.k8s.io';
const FLOW_CONTROL = 'flowcontrol.apiserver.k8s.io';
const RBAC_KINDS = 'Role ClusterRole RoleBinding ClusterRoleBinding';
const FLOW_KINDS = 'FlowSchema PriorityLevelConfiguration';
const WEBHOOK_KINDS = 'MutatingWebhookConfiguration ValidatingWebhookConfiguration';
const REVIEW_KINDS = 'SubjectAccessReview LocalSubjectAccessReview SelfSubjectAccessReview';

const ROWS: Row[] = [
  ['extensions/v1beta1', 'Deployment DaemonSet ReplicaSet', '1.16', 'apps/v1'],
  ['extensions/v1beta1', 'NetworkPolicy', '1.16', 'networking.k8s.io/v1'],
  ['extensions/v1beta1', 'PodSecurityPolicy', '1.16'],
  ['apps/v1beta1', 'Deployment StatefulSet ReplicaSet ControllerRevision', '1.16', 'apps/v1'],
  [
    'apps/v1beta2',
    'Deployment StatefulSet DaemonSet ReplicaSet ControllerRevision',
    '1.16',
    'apps/v1',
  ],
  ['batch/v2alpha1', 'CronJob', '1.21', 'batch/v1'],
  ['extensions/v1beta1', 'Ingress', '1.22', 'networking.k8s.io/v1', true],
  ['networking.k8s.io/v1beta1', 'Ingress', '1.22', 'networking.k8s.io/v1', true],
  ['networking.k8s.io/v1beta1', 'IngressClass', '1.22', 'networking.k8s.io/v1'],
  [`${ADMISSION}/v1beta1`, WEBHOOK_KINDS, '1.22', `${ADMISSION}/v1`, true],
  [
    'apiextensions.k8s.io/v1beta1',
    'CustomResourceDefinition',
    '1.22',
    'apiextensions.k8s.io/v1',
    true,
  ],
  ['apiregistration.k8s.io/v1beta1', 'APIService', '1.22', 'apiregistration.k8s.io/v1'],
  ['authentication.k8s.io/v1beta1', 'TokenReview', '1.22', 'authentication.k8s.io/v1'],
  ['authorization.k8s.io/v1beta1', REVIEW_KINDS, '1.22', 'authorization.k8s.io/v1', true],
  [
    'certificates.k8s.io/v1beta1',
    'CertificateSigningRequest',
    '1.22',
    'certificates.k8s.io/v1',
    true,
  ],
  ['coordination.k8s.io/v1beta1', 'Lease', '1.22', 'coordination.k8s.io/v1'],
  [`${RBAC}/v1beta1`, RBAC_KINDS, '1.22', `${RBAC}/v1`],
  ['scheduling.k8s.io/v1beta1', 'PriorityClass', '1.22', 'scheduling.k8s.io/v1'],
  [
    'storage.k8s.io/v1beta1',
    'CSIDriver CSINode StorageClass VolumeAttachment',
    '1.22',
    'storage.k8s.io/v1',
  ],
  ['batch/v1beta1', 'CronJob', '1.25', 'batch/v1'],
  ['discovery.k8s.io/v1beta1', 'EndpointSlice', '1.25', 'discovery.k8s.io/v1', true],
  ['events.k8s.io/v1beta1', 'Event', '1.25', 'events.k8s.io/v1', true],
  ['autoscaling/v2beta1', 'HorizontalPodAutoscaler', '1.25', 'autoscaling/v2', true],
  ['policy/v1beta1', 'PodDisruptionBudget', '1.25', 'policy/v1'],
  ['policy/v1beta1', 'PodSecurityPolicy', '1.25'],
  ['node.k8s.io/v1beta1', 'RuntimeClass', '1.25', 'node.k8s.io/v1'],
  ['autoscaling/v2beta2', 'HorizontalPodAutoscaler', '1.26', 'autoscaling/v2'],
  [`${FLOW_CONTROL}/v1beta1`, FLOW_KINDS, '1.26', `${FLOW_CONTROL}/v1`, true],
  ['storage.k8s.io/v1beta1', 'CSIStorageCapacity', '1.27', 'storage.k8s.io/v1'],
  [`${FLOW_CONTROL}/v1beta2`, FLOW_KINDS, '1.29', `${FLOW_CONTROL}/v1`, true],
  [`${FLOW_CONTROL}/v1beta3`, 'FlowSchema', '1.32', `${FLOW_CONTROL}/v1`],
  [`${FLOW_CONTROL}/v1beta3`, 'PriorityLevelConfiguration', '1.32', `${FLOW_CONTROL}/v1`, true],
];

const REMOVED = new Map<string, RemovedApi>(
  ROWS.flatMap(([apiVersion, kinds, release, successor, reshaped]) =>
    kinds
      .split(' ')
      .map((kind) => [`${apiVersion} ${kind}`, { release, successor, reshaped }] as const),
  ),
);

export function removedApi(type: TypeRef): RemovedApi | undefined {
  return REMOVED.get(typeKey(type));
}

export function describeRemoval(type: TypeRef): string | undefined {
  const removed = removedApi(type);
  if (!removed) return undefined;
  const advice = removed.successor
    ? `Use ${removed.successor}${removed.reshaped ? ', whose fields differ' : ''}.`
    : 'It has no successor: use Pod Security Admission.';
  return `${type.kind} in ${type.apiVersion} was removed in Kubernetes ${removed.release}. ${advice}`;
}
