import type * as api from './api-types';
import type { KubeObject } from './object';
import { groupKind, type TypeRef } from './ref';

/** A `TypeRef` that also tells the compiler what its objects look like. */
export interface Type<T extends KubeObject = KubeObject> extends TypeRef {
  readonly shape?: T;
}

const type = <T extends KubeObject>(apiVersion: string, kind: string): Type<T> => ({
  apiVersion,
  kind,
});

export const API_SERVICE = type('apiregistration.k8s.io/v1', 'APIService');
export const CLUSTER_ROLE = type('rbac.authorization.k8s.io/v1', 'ClusterRole');
export const CLUSTER_ROLE_BINDING = type('rbac.authorization.k8s.io/v1', 'ClusterRoleBinding');
export const CONFIG_MAP = type<api.ConfigMap>('v1', 'ConfigMap');
export const CONTROLLER_REVISION = type<api.ControllerRevision>('apps/v1', 'ControllerRevision');
export const CRD = type<api.CustomResourceDefinition>(
  'apiextensions.k8s.io/v1',
  'CustomResourceDefinition',
);
export const CRON_JOB = type<api.CronJob>('batch/v1', 'CronJob');
export const DAEMON_SET = type<api.DaemonSet>('apps/v1', 'DaemonSet');
export const DEPLOYMENT = type<api.Deployment>('apps/v1', 'Deployment');
export const ENDPOINTS = type<api.Endpoints>('v1', 'Endpoints');
export const ENDPOINT_SLICE = type<api.EndpointSlice>('discovery.k8s.io/v1', 'EndpointSlice');
export const EVENT = type<api.KubeEvent>('v1', 'Event');
export const GATEWAY = type('gateway.networking.k8s.io/v1', 'Gateway');
export const GATEWAY_CLASS = type('gateway.networking.k8s.io/v1', 'GatewayClass');
export const HPA = type<api.HorizontalPodAutoscaler>('autoscaling/v2', 'HorizontalPodAutoscaler');
export const INGRESS = type<api.Ingress>('networking.k8s.io/v1', 'Ingress');
export const INGRESS_CLASS = type('networking.k8s.io/v1', 'IngressClass');
export const JOB = type<api.Job>('batch/v1', 'Job');
export const LIMIT_RANGE = type<api.LimitRange>('v1', 'LimitRange');
export const NAMESPACE = type<api.Namespace>('v1', 'Namespace');
export const NETWORK_POLICY = type('networking.k8s.io/v1', 'NetworkPolicy');
export const NODE = type<api.KubeNode>('v1', 'Node');
export const PDB = type<api.PodDisruptionBudget>('policy/v1', 'PodDisruptionBudget');
export const PERSISTENT_VOLUME = type<api.PersistentVolume>('v1', 'PersistentVolume');
export const POD = type<api.Pod>('v1', 'Pod');
export const PRIORITY_CLASS = type('scheduling.k8s.io/v1', 'PriorityClass');
export const PVC = type<api.PersistentVolumeClaim>('v1', 'PersistentVolumeClaim');
export const REPLICA_SET = type<api.ReplicaSet>('apps/v1', 'ReplicaSet');
export const REPLICATION_CONTROLLER = type('v1', 'ReplicationController');
export const RESOURCE_QUOTA = type<api.ResourceQuota>('v1', 'ResourceQuota');
export const ROLE = type('rbac.authorization.k8s.io/v1', 'Role');
export const ROLE_BINDING = type('rbac.authorization.k8s.io/v1', 'RoleBinding');
export const RUNTIME_CLASS = type('node.k8s.io/v1', 'RuntimeClass');
export const SECRET = type<api.Secret>('v1', 'Secret');
export const SERVICE = type<api.Service>('v1', 'Service');
export const SERVICE_ACCOUNT = type('v1', 'ServiceAccount');
export const STATEFUL_SET = type<api.StatefulSet>('apps/v1', 'StatefulSet');
export const STORAGE_CLASS = type<api.StorageClass>('storage.k8s.io/v1', 'StorageClass');

export function isKind<T extends KubeObject>(object: KubeObject, type: Type<T>): object is T {
  return sameKind(object, type);
}

export function sameKind(a: TypeRef, b: TypeRef): boolean {
  return a.kind === b.kind && (a.apiVersion === b.apiVersion || groupKind(a) === groupKind(b));
}

export function isAmong(type: TypeRef, kinds: readonly TypeRef[]): boolean {
  return kinds.some((kind) => sameKind(kind, type));
}
