import { DEPLOYMENT, planEach, planRestart, RESTARTABLE_KINDS } from '../../ops';
import { command, onRows, performOne, targetsParam, writeOptions } from '../framework';

export const restart = command({
  id: 'restart',
  title: 'Restart',
  icon: 'debug-restart',
  summary: "Replaces a workload's pods by a rolling update.",
  returns: 'an Outcome',
  effect: 'write',
  rowKeys: ['r'],
  menus: onRows({ kinds: RESTARTABLE_KINDS, needs: 'patch', section: 'change', order: 2 }),
  params: {
    targets: targetsParam({ kinds: RESTARTABLE_KINDS, defaultKind: DEPLOYMENT }),
    options: writeOptions,
  },
  run: async ({ targets, options }, call) => {
    const plan = await call.work(call.title, (signal) =>
      planEach(targets, ({ cluster, ref }) => planRestart(cluster, ref, signal), [
        'Restart',
        'workload',
      ]),
    );
    return performOne(call, plan, {
      ...options,
      follow: true,
      review: { by: 'dialog', action: 'Restart' },
    });
  },
});
