import {
  CRD,
  DAEMON_SET,
  DEPLOYMENT,
  groupKind,
  INGRESS,
  isBuiltIn,
  isFinished,
  isKind,
  JOB,
  NAMESPACE,
  NODE,
  PERSISTENT_VOLUME,
  POD,
  PVC,
  REPLICA_SET,
  REPLICATION_CONTROLLER,
  sameKind,
  SERVICE,
  STATEFUL_SET,
  type KubeObject,
  type Type,
  type TypeRef,
} from '../../model';
import { isOutdated, NOT_OBSERVED, ready, terminating, type Health } from '../health';
import {
  apiServiceHealth,
  claimHealth,
  definitionHealth,
  loadBalancerHealth,
  nodeHealth,
  readyConditionHealth,
  serviceHealth,
  volumeHealth,
} from './infrastructure';
import { podHealth } from './pod';
import {
  daemonSetHealth,
  deploymentHealth,
  jobHealth,
  replicaSetHealth,
  statefulSetHealth,
} from './workloads';

type Rule = (object: KubeObject) => Health;

const rule = <T extends KubeObject>(type: Type<T>, judge: (object: T) => Health) =>
  [groupKind(type), judge as Rule] as const;

const RULES = new Map([
  rule(DEPLOYMENT, deploymentHealth),
  rule(STATEFUL_SET, statefulSetHealth),
  rule(DAEMON_SET, daemonSetHealth),
  rule(REPLICA_SET, replicaSetHealth),
  rule(REPLICATION_CONTROLLER, replicaSetHealth),
  rule(JOB, jobHealth),
  rule(POD, podHealth),
  rule(SERVICE, serviceHealth),
  rule(INGRESS, loadBalancerHealth),
  rule(PVC, claimHealth),
  rule(PERSISTENT_VOLUME, volumeHealth),
  rule(NAMESPACE, () => ready('Active')),
  rule(NODE, nodeHealth),
  rule(CRD, definitionHealth),
  rule({ apiVersion: 'apiregistration.k8s.io/v1', kind: 'APIService' }, apiServiceHealth),
]);

export function isCustom(type: TypeRef): boolean {
  return !RULES.has(groupKind(type)) && !isBuiltIn(type);
}

/** Built-in kinds such as ConfigMap, which have nothing to become. */
export function isReadyByExisting(type: TypeRef): boolean {
  return !RULES.has(groupKind(type)) && isBuiltIn(type);
}

/** What one object says of itself. A Service that depends on its endpoints is `unknown`. */
export function healthOf(object: KubeObject): Health {
  if (object.metadata.deletionTimestamp) return terminating(object);
  if (isReadyByExisting(object)) return ready('It exists');
  // No kubelet reports on a finished pod again, so its status stands whatever its generation.
  if (isOutdated(object) && !(isKind(object, POD) && isFinished(object))) return NOT_OBSERVED;
  return (RULES.get(groupKind(object)) ?? readyConditionHealth)(object);
}

/** What a list of this kind must fetch to show health: whole objects, Table cells, or nothing. */
export function healthSource(type: TypeRef): 'object' | 'cells' | 'none' {
  if (sameKind(type, POD)) return 'cells';
  return isReadyByExisting(type) || sameKind(type, SERVICE) || sameKind(type, CRD)
    ? 'none'
    : 'object';
}
