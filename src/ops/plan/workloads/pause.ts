import { requireObject, type Cluster } from '../../cluster';
import {
  DEPLOYMENT,
  describeRef,
  FLUX_KINDS,
  isAmong,
  isKind,
  JOB,
  PAUSABLE_KINDS,
  sameKind,
  type Ref,
} from '../../model';
import { planFluxSuspension } from '../gitops';
import type { Plan } from '../plan';
import { planOne } from '../single';
import { requireKind } from './kinds';

/** Pauses a Deployment's rollouts, or suspends a CronJob, a Job or one of Flux's objects. */
export async function planPause(cluster: Cluster, ref: Ref, signal: AbortSignal): Promise<Plan> {
  requireKind(ref, PAUSABLE_KINDS, 'can be paused or suspended');
  const before = await requireObject(cluster, ref, signal);
  if (isAmong(ref, FLUX_KINDS)) return planFluxSuspension(cluster, before, true);
  const [verb, title, spec] = sameKind(ref, DEPLOYMENT)
    ? ['pause', 'Pause', { paused: true }]
    : ['suspend', 'Suspend', { suspend: true }];
  const stopsPods = isKind(before, JOB) && Boolean(before.status?.active);
  return planOne(cluster, verb, `${title} ${describeRef(ref)}`, {
    type: 'patch',
    ref,
    before,
    summary: verb,
    notices: stopsPods
      ? [
          {
            code: 'PodsStop',
            ref,
            message: 'Its running pods are deleted, and new ones start when it is resumed.',
          },
        ]
      : [],
    patchType: 'merge',
    patch: { spec },
  });
}

export async function planResume(cluster: Cluster, ref: Ref, signal: AbortSignal): Promise<Plan> {
  requireKind(ref, PAUSABLE_KINDS, 'can be resumed');
  const before = await requireObject(cluster, ref, signal);
  if (isAmong(ref, FLUX_KINDS)) return planFluxSuspension(cluster, before, false);
  return planOne(cluster, 'resume', `Resume ${describeRef(ref)}`, {
    type: 'patch',
    ref,
    before,
    summary: 'resume',
    patchType: 'merge',
    patch: { spec: sameKind(ref, DEPLOYMENT) ? { paused: null } : { suspend: false } },
  });
}
