import type * as api from '@kubernetes/client-node/dist/gen/models/all';
import type { KubeObject } from './object';

/** client-node's models as they are on the wire, where a time is a string. */
type Wire<T> = T extends Date ? string : T extends object ? { [K in keyof T]: Wire<T[K]> } : T;

/** A view for reading a built-in kind. Nothing is ever serialised through it. */
type Kind<T> = KubeObject & Wire<Omit<T, 'apiVersion' | 'kind' | 'metadata'>>;

export type ConfigMap = Kind<api.V1ConfigMap>;
export type ControllerRevision = Kind<api.V1ControllerRevision>;
export type CronJob = Kind<api.V1CronJob>;
export type CustomResourceDefinition = Kind<api.V1CustomResourceDefinition>;
export type DaemonSet = Kind<api.V1DaemonSet>;
export type Deployment = Kind<api.V1Deployment>;
export type Endpoints = Kind<api.V1Endpoints>;
export type EndpointSlice = Kind<api.V1EndpointSlice>;
export type HorizontalPodAutoscaler = Kind<api.V2HorizontalPodAutoscaler>;
export type Ingress = Kind<api.V1Ingress>;
export type Job = Kind<api.V1Job>;
export type KubeEvent = Kind<api.CoreV1Event>;
export type KubeNode = Kind<api.V1Node>;
export type LimitRange = Kind<api.V1LimitRange>;
export type Namespace = Kind<api.V1Namespace>;
export type PersistentVolume = Kind<api.V1PersistentVolume>;
export type PersistentVolumeClaim = Kind<api.V1PersistentVolumeClaim>;
export type Pod = Kind<api.V1Pod>;
export type PodDisruptionBudget = Kind<api.V1PodDisruptionBudget>;
export type ReplicaSet = Kind<api.V1ReplicaSet>;
export type ResourceQuota = Kind<api.V1ResourceQuota>;
export type Role = Kind<api.V1ClusterRole>;
export type RoleBinding = Kind<api.V1RoleBinding>;
export type Scale = Kind<api.V1Scale>;
export type Secret = Kind<api.V1Secret>;
export type Service = Kind<api.V1Service>;
export type StatefulSet = Kind<api.V1StatefulSet>;
export type StorageClass = Kind<api.V1StorageClass>;

export type Container = Wire<api.V1Container>;
export type ContainerStatus = Wire<api.V1ContainerStatus>;
export type LabelSelector = Wire<api.V1LabelSelector>;
export type PodSpec = Wire<api.V1PodSpec>;
export type PodTemplateSpec = Wire<api.V1PodTemplateSpec>;
export type Status = Wire<api.V1Status>;
export type Taint = Wire<api.V1Taint>;
export type Toleration = Wire<api.V1Toleration>;
