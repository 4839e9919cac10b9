import { definedVersion, isForbidden, type Cluster, type Watch } from '../cluster';
import { DEPLOYMENT, sameKind, SERVICE, type KubeObject, type Ref } from '../model';
import {
  conditionOf,
  failed,
  failing,
  isOutdated,
  NOT_OBSERVED,
  progressing,
  ready,
  superseded,
  terminating,
  type Health,
} from './health';
import { endpointsOf, readinessOf } from './readiness';
import { isCustom } from './rules';
import { cannotWait } from './wait-error';

/** What one object is waited for. */
export interface Goal {
  readonly ref: Ref;
  /** Completes "waiting for Pod shop/web …", as in `to be ready`. */
  readonly aim: string;
  /** `ready` or `final` ends the wait, and so does a failure with no hope. Undefined while data loads. */
  judge(object: KubeObject | undefined, watch: Watch): Health | undefined;
}

/** How long a controller gets to react before its silence, or its old failure, is believed. */
const REACTION_MS = 5000;
/** After a rollback, a Deployment says that its deadline has passed until a pod comes or goes. */
const ROLLBACK_MS = 30_000;

export const DELETED_MEANWHILE = failed('It was deleted');

export function goneGoal(ref: Ref, uid: string | undefined): Goal {
  let expected = uid;
  return {
    ref,
    aim: 'to be deleted',
    judge(object) {
      expected ??= object?.metadata.uid;
      if (!object || object.metadata.uid !== expected) return ready('Deleted');
      return object.metadata.deletionTimestamp
        ? terminating(object)
        : progressing('It still exists');
    },
  };
}

/** `known` is the object as it was written or last read. No earlier state of it counts. */
export function readyGoal(ref: Ref, known: KubeObject, expected: ExpectedStatus): Goal {
  const { uid, generation = 0 } = known.metadata;
  const started = Date.now();
  const isNewSpec = isOutdated(known);
  return {
    ref,
    aim: 'to be ready',
    judge(object, watch) {
      if (!object || (uid && object.metadata.uid !== uid)) return DELETED_MEANWHILE;
      if ((object.metadata.generation ?? 0) < generation) return NOT_OBSERVED;
      const health = readinessOf(object, watch);
      const waited = Date.now() - started;
      const patient = waited < REACTION_MS;
      if (health?.state === 'failed' && keepsOldFailure(object, known)) {
        if (isNewSpec && waited < ROLLBACK_MS) return superseded(health);
        if (patient) return failing(health.reason);
      }
      if (health?.state !== 'unknown') return health;
      if (sameKind(ref, SERVICE)) requireEndpoints(ref, object, watch);
      if (expected === 'ready') return health;
      return expected === 'some' && patient && !object.status ? health : { ...health, final: true };
    },
  };
}

/** Someone who may not see a Service's endpoints would otherwise wait until the time is up. */
function requireEndpoints(ref: Ref, service: KubeObject, watch: Watch): void {
  const { feed } = endpointsOf(service, watch);
  if (feed.error && isForbidden(feed)) throw cannotWait(ref, feed.error);
}

function keepsOldFailure(object: KubeObject, known: KubeObject): boolean {
  const failedAt = (each: KubeObject) => conditionOf(each, 'Progressing')?.lastUpdateTime;
  const { reason } = conditionOf(object, 'Progressing') ?? {};
  return (
    sameKind(object, DEPLOYMENT) &&
    reason === 'ProgressDeadlineExceeded' &&
    failedAt(object) === failedAt(known)
  );
}

/** What an object with no `Ready` condition will report later: that condition, some status, or none. */
export type ExpectedStatus = 'ready' | 'some' | 'none';

export async function expectedStatusOf(
  cluster: Cluster,
  ref: Ref,
  signal: AbortSignal,
): Promise<ExpectedStatus> {
  if (!isCustom(ref)) return 'ready';
  const { subresources } = await cluster.discovery.require(ref, signal);
  const version = await definedVersion(cluster, ref, signal);
  if (
    version?.additionalPrinterColumns?.some(({ jsonPath }) =>
      /conditions.*["']Ready["']/.test(jsonPath),
    )
  )
    return 'ready';
  return subresources.includes('status') ? 'some' : 'none';
}
