// Which kinds each verb works on. Menus are built from these before any verb's code is loaded.
import {
  CONFIG_MAP,
  CRD,
  CRON_JOB,
  DAEMON_SET,
  DEPLOYMENT,
  JOB,
  NAMESPACE,
  PERSISTENT_VOLUME,
  POD,
  PVC,
  REPLICA_SET,
  REPLICATION_CONTROLLER,
  SECRET,
  SERVICE,
  STATEFUL_SET,
} from './types';

export const KINDS_WITH_HISTORY = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET];
export const RESTARTABLE_KINDS = [...KINDS_WITH_HISTORY, REPLICA_SET];
export const EXPOSABLE_KINDS = [...RESTARTABLE_KINDS, REPLICATION_CONTROLLER, POD];

/** A Job is not among them, as its template is immutable. */
export const KINDS_WITH_IMAGES = [...RESTARTABLE_KINDS, REPLICATION_CONTROLLER, CRON_JOB, POD];

/** A pod's own resources change only by a resize. */
export const KINDS_WITH_RESOURCES = [...RESTARTABLE_KINDS, REPLICATION_CONTROLLER, CRON_JOB];

/** The kinds that make pods, and find them again by their labels. */
export const WORKLOAD_KINDS = [...RESTARTABLE_KINDS, JOB, REPLICATION_CONTROLLER];
export const KINDS_WITH_USAGE_HISTORY = [POD, ...WORKLOAD_KINDS, CRON_JOB];
export const POD_SELECTING_KINDS = [...WORKLOAD_KINDS, SERVICE];

/** The Gateway API's routes. A cluster may serve them in other versions. */
export const ROUTE_KINDS = [
  { apiVersion: 'gateway.networking.k8s.io/v1', kind: 'HTTPRoute' },
  { apiVersion: 'gateway.networking.k8s.io/v1', kind: 'GRPCRoute' },
  { apiVersion: 'gateway.networking.k8s.io/v1alpha2', kind: 'TLSRoute' },
  { apiVersion: 'gateway.networking.k8s.io/v1alpha2', kind: 'TCPRoute' },
  { apiVersion: 'gateway.networking.k8s.io/v1alpha2', kind: 'UDPRoute' },
];

const flux = (group: string, ...kinds: string[]) =>
  kinds.map((kind) => ({ apiVersion: `${group}.toolkit.fluxcd.io/v1`, kind }));

/** What Flux reconciles and can suspend. A cluster may serve them in other versions. */
export const FLUX_KINDS = [
  ...flux('kustomize', 'Kustomization'),
  ...flux('helm', 'HelmRelease'),
  ...flux('source', 'GitRepository', 'OCIRepository', 'HelmRepository', 'HelmChart', 'Bucket'),
  ...flux('image', 'ImageRepository', 'ImageUpdateAutomation'),
  ...flux('notification', 'Receiver'),
];
export const ARGO_APPLICATION = { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application' };

export const SUSPENDABLE_KINDS = [CRON_JOB, JOB, ...FLUX_KINDS];
export const PAUSABLE_KINDS = [DEPLOYMENT, ...SUSPENDABLE_KINDS];

/** The kinds that hold values by key. */
export const DATA_KINDS = [CONFIG_MAP, SECRET];

/** Deleting one object of these kinds deletes a whole collection of others. */
export const KINDS_WITH_CONTENTS = [NAMESPACE, CRD];

/** What is lost with these cannot be applied again, so they are pruned only when chosen. */
export const KINDS_HOLDING_DATA = [...KINDS_WITH_CONTENTS, PVC, PERSISTENT_VOLUME, SECRET];
