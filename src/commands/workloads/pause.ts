import {
  CRON_JOB,
  DEPLOYMENT,
  PAUSABLE_KINDS,
  planPause,
  planResume,
  SUSPENDABLE_KINDS,
} from '../../ops';
import { command, onRows, targetsParam, writeOptions } from '../framework';
import { oneStep } from './one-step';

const placement = { needs: 'patch', section: 'change', order: 6 } as const;
const pausable = targetsParam({ kinds: PAUSABLE_KINDS, defaultKind: DEPLOYMENT });

export const pause = command({
  id: 'pause',
  title: 'Pause Rollout',
  icon: 'debug-pause',
  summary: "Pauses a Deployment's rollout, or suspends a CronJob or a Job.",
  returns: 'an Outcome',
  effect: 'write',
  menus: onRows({ ...placement, kinds: [DEPLOYMENT], notState: 'paused', more: true }),
  params: { targets: pausable, options: writeOptions },
  run: (values, call) => oneStep(call, planPause, values),
});

export const suspend = command({
  id: 'suspend',
  title: 'Suspend',
  icon: 'debug-pause',
  summary:
    'Stops a CronJob from starting Jobs, a Job from running pods, or a Flux object from being reconciled.',
  returns: 'an Outcome',
  effect: 'write',
  menus: onRows({ ...placement, kinds: SUSPENDABLE_KINDS, notState: 'suspended' }),
  params: {
    targets: targetsParam({ kinds: SUSPENDABLE_KINDS, defaultKind: CRON_JOB }),
    options: writeOptions,
  },
  run: (values, call) => oneStep(call, planPause, values),
});

export const resume = command({
  id: 'resume',
  title: 'Resume',
  icon: 'debug-continue',
  summary: 'Resumes a paused Deployment, or a suspended CronJob, Job or Flux object.',
  returns: 'an Outcome',
  effect: 'write',
  menus: [
    ...onRows({ ...placement, kinds: [DEPLOYMENT], state: 'paused' }),
    ...onRows({ ...placement, kinds: SUSPENDABLE_KINDS, state: 'suspended' }),
  ],
  params: { targets: pausable, options: writeOptions },
  run: (values, call) => oneStep(call, planResume, values, { follow: true }),
});
