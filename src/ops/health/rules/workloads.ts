import {
  count,
  type DaemonSet,
  type Deployment,
  type Job,
  type ReplicaSet,
  type StatefulSet,
} from '../../model';
import {
  complete,
  conditionOf,
  reasonIn,
  failed,
  failing,
  isTrue,
  NOT_OBSERVED,
  progressing,
  ready,
  type Health,
} from '../health';

const SCALED_TO_ZERO = ready('Scaled to zero');

const share = (some: number, all: number, what: string, noun = 'replica') =>
  `${some} of ${count(all, noun)} ${what}`;

export function deploymentHealth(deployment: Deployment): Health {
  if (!deployment.status?.observedGeneration) return NOT_OBSERVED;
  const rollout = rolloutOf(deployment);
  if (rollout.state === 'ready') return rollout;
  if (deployment.spec?.paused) return paused(`Paused with ${rollout.reason}`);
  if (conditionOf(deployment, 'Progressing')?.reason === 'ProgressDeadlineExceeded') {
    return failed(`ProgressDeadlineExceeded: ${rollout.reason}`);
  }
  return refusedReplicas(deployment) ?? rollout;
}

function rolloutOf({ spec, status }: Deployment): Health {
  const wanted = spec?.replicas ?? 1;
  const { replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = status ?? {};
  if (updatedReplicas < wanted) return progressing(share(updatedReplicas, wanted, 'updated'));
  if (replicas > updatedReplicas) {
    return progressing(`${count(replicas - updatedReplicas, 'old replica')} still to be replaced`);
  }
  if (replicas > wanted) return surplus(replicas - wanted);
  const reason = share(availableReplicas, wanted, 'available');
  if (availableReplicas < wanted) return progressing(reason);
  return wanted === 0 ? SCALED_TO_ZERO : ready(reason);
}

export function statefulSetHealth({ spec, status }: StatefulSet): Health {
  if (!status?.observedGeneration) return NOT_OBSERVED;
  const wanted = spec?.replicas ?? 1;
  const { replicas, readyReplicas = 0, updatedReplicas = 0 } = status;
  const { availableReplicas = readyReplicas } = status;
  // Under OnDelete nothing is replaced until a person deletes it, so there is no rollout to wait for.
  const rolls = spec?.updateStrategy?.type !== 'OnDelete';
  const partition = spec?.updateStrategy?.rollingUpdate?.partition ?? 0;
  const toUpdate = rolls ? Math.max(0, wanted - partition) : 0;

  if (replicas > wanted) return surplus(replicas - wanted);
  if (readyReplicas < wanted) return progressing(share(readyReplicas, wanted, 'ready'));
  if (updatedReplicas < toUpdate) return progressing(share(updatedReplicas, toUpdate, 'updated'));
  if (availableReplicas < wanted) return progressing(share(availableReplicas, wanted, 'available'));
  if (wanted === 0) return SCALED_TO_ZERO;
  if (toUpdate === wanted && status.currentRevision !== status.updateRevision) {
    return progressing(`Moving to revision ${status.updateRevision ?? ''}`);
  }
  return ready(share(readyReplicas, wanted, 'ready') + heldBack(wanted - updatedReplicas));
}

export function daemonSetHealth({ spec, status }: DaemonSet): Health {
  if (!status?.observedGeneration) return NOT_OBSERVED;
  const {
    desiredNumberScheduled: wanted,
    updatedNumberScheduled = 0,
    numberAvailable = 0,
  } = status;
  if (spec?.updateStrategy?.type !== 'OnDelete' && updatedNumberScheduled < wanted) {
    return progressing(share(updatedNumberScheduled, wanted, 'updated', 'pod'));
  }
  const reason = share(numberAvailable, wanted, 'available', 'pod');
  if (numberAvailable < wanted) return progressing(reason);
  return ready(
    wanted === 0
      ? 'No node is eligible to run it'
      : reason + heldBack(wanted - updatedNumberScheduled),
  );
}

/** A ReplicationController has the same counters. */
export function replicaSetHealth(set: ReplicaSet): Health {
  if (!set.status?.observedGeneration) return NOT_OBSERVED;
  const wanted = set.spec?.replicas ?? 1;
  const { replicas, availableReplicas = 0 } = set.status;
  if (replicas > wanted) return surplus(replicas - wanted);
  const reason = share(availableReplicas, wanted, 'available');
  if (availableReplicas < wanted) return refusedReplicas(set) ?? progressing(reason);
  return wanted === 0 ? SCALED_TO_ZERO : ready(reason);
}

export function jobHealth(job: Job): Health {
  const { active = 0, succeeded = 0, failed: failures = 0 } = job.status ?? {};
  if (isTrue(conditionOf(job, 'Complete'))) return complete(`${count(succeeded, 'pod')} succeeded`);
  const failure = conditionOf(job, 'Failed');
  if (isTrue(failure)) return failed(reasonIn(failure, 'Failed'));
  if (job.spec?.suspend) return paused('Suspended');
  const done = share(succeeded, job.spec?.completions ?? 1, 'succeeded', 'pod');
  return progressing(`${done}, ${active} active${failures > 0 ? `, ${failures} failed` : ''}`);
}

function refusedReplicas(workload: Deployment | ReplicaSet): Health | undefined {
  const refusal = conditionOf(workload, 'ReplicaFailure');
  return isTrue(refusal) ? failing(reasonIn(refusal, 'Its pods cannot be created')) : undefined;
}

const paused = (reason: string): Health => ({ ...progressing(reason), paused: true });

const surplus = (extra: number) => progressing(`${count(extra, 'replica')} still to be removed`);

const heldBack = (old: number) => (old > 0 ? `, ${old} kept at an older revision` : '');
