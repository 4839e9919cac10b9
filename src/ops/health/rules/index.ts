import {
  API_SERVICE,
  CRD,
  CRON_JOB,
  DAEMON_SET,
  DEPLOYMENT,
  groupKind,
  HPA,
  INGRESS,
  isAmong,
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
import { isOutdated, NOT_OBSERVED, ready, superseded, terminating, type Health } from '../health';
import { conventionFor } from './conventions';
import { cronJobHealth } from './cron-job';
import {
  apiServiceHealth,
  autoscalerHealth,
  pvcHealth,
  crdHealth,
  loadBalancerHealth,
  nodeHealth,
  serviceHealth,
  volumeHealth,
} from './infrastructure';
import { podHealth } from './pod';
import { projectRuleFor } from './projects';
import { healthByRule } from './signs';
import {
  daemonSetHealth,
  deploymentHealth,
  jobHealth,
  replicaSetHealth,
  statefulSetHealth,
} from './workloads';

type Rule = (object: KubeObject) => Health;

const entry = <T extends KubeObject>(type: Type<T>, judge: (object: T) => Health) =>
  [groupKind(type), judge as Rule] as const;

const RULES = new Map([
  entry(DEPLOYMENT, deploymentHealth),
  entry(STATEFUL_SET, statefulSetHealth),
  entry(DAEMON_SET, daemonSetHealth),
  entry(REPLICA_SET, replicaSetHealth),
  entry(REPLICATION_CONTROLLER, replicaSetHealth),
  entry(JOB, jobHealth),
  entry(CRON_JOB, cronJobHealth),
  entry(POD, podHealth),
  entry(SERVICE, serviceHealth),
  entry(INGRESS, loadBalancerHealth),
  entry(PVC, pvcHealth),
  entry(PERSISTENT_VOLUME, volumeHealth),
  entry(NAMESPACE, () => ready('Active')),
  entry(NODE, nodeHealth),
  entry(CRD, crdHealth),
  entry(API_SERVICE, apiServiceHealth),
  entry(HPA, autoscalerHealth),
]);

export const hasProjectRule = (type: TypeRef) => projectRuleFor(type) !== undefined;

export function isCustom(type: TypeRef): boolean {
  return !RULES.has(groupKind(type)) && !isBuiltIn(type);
}

/** Built-in kinds such as ConfigMap, which have nothing to become. */
function isReadyByExisting(type: TypeRef): boolean {
  return !RULES.has(groupKind(type)) && isBuiltIn(type);
}

/** A CronJob's health is that of its past runs, and an autoscaler's waits for metrics. */
export function isAwaitedAfterWrite(type: TypeRef): boolean {
  return !isReadyByExisting(type) && !isAmong(type, [CRON_JOB, HPA]);
}

/** What one object says of itself. A Service that depends on its endpoints is `unknown`. */
export function healthOf(object: KubeObject): Health {
  if (object.metadata.deletionTimestamp) return terminating(object);
  if (isReadyByExisting(object)) return ready('It exists');
  const rule = RULES.get(groupKind(object));
  if (!rule) return healthByRule(projectRuleFor(object) ?? conventionFor(object), object);
  const health = rule(object);
  // No kubelet reports on a finished pod again, so its status stands whatever its generation.
  if (!isOutdated(object) || (isKind(object, POD) && isFinished(object))) return health;
  return health.state === 'failed' ? superseded(health) : NOT_OBSERVED;
}

/** What a list of this kind must fetch to show health: whole objects, Table cells, or nothing. */
export function healthSource(type: TypeRef): 'object' | 'cells' | 'none' {
  if (sameKind(type, POD)) return 'cells';
  return isReadyByExisting(type) || sameKind(type, CRD) ? 'none' : 'object';
}
