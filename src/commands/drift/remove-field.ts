import { planRemoveField } from '../../ops';
import {
  command,
  performOne,
  reading,
  required,
  targetParam,
  textList,
  writeOptions,
} from '../framework';

export const removeField = command({
  id: 'removeField',
  title: 'Remove a Field That Was Added by Hand…',
  effect: 'write',
  palette: false,
  params: {
    target: targetParam({ verb: 'patch' }),
    steps: required(
      'steps',
      textList,
      'The path of the field, as it is written in `managedFields`.',
    ),
    options: writeOptions,
  },
  run: async ({ target, steps, options }, call) => {
    const plan = await reading(call, target, (cluster, ref, signal) =>
      planRemoveField(cluster, ref, steps, signal),
    );
    const review = { by: 'diff', action: `Remove on ${target.cluster.alias}` } as const;
    return performOne(call, plan, { ...options, review, follow: true });
  },
});
