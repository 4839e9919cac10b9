import { NODE, planCordon, planEach, planUncordon } from '../../ops';
import {
  command,
  onRows,
  performOne,
  targetsParam,
  writeOptions,
  type Call,
  type Target,
  type WriteOptions,
} from '../framework';

const params = { targets: targetsParam({ kinds: [NODE] }), options: writeOptions };
const placement = {
  kinds: [NODE],
  needs: 'patch',
  section: 'change',
  order: 1,
  inline: true,
} as const;

async function onEach(
  call: Call,
  planner: typeof planCordon,
  { targets, options }: { targets: readonly [Target, ...Target[]]; options: WriteOptions },
) {
  const plan = await call.work(call.title, (signal) =>
    planEach(targets, ({ cluster, ref }) => planner(cluster, ref.name, signal), [
      call.title,
      'node',
    ]),
  );
  return performOne(call, plan, options);
}

export const cordon = command({
  id: 'cordon',
  title: 'Cordon',
  icon: 'circle-slash',
  summary: 'Marks a node as unschedulable. The pods that are on it keep running.',
  returns: 'an Outcome',
  effect: 'write',
  menus: onRows({ ...placement, notState: 'cordoned' }),
  params,
  run: (values, call) => onEach(call, planCordon, values),
});

export const uncordon = command({
  id: 'uncordon',
  title: 'Uncordon',
  icon: 'pass',
  summary: 'Marks a node as schedulable again.',
  returns: 'an Outcome',
  effect: 'write',
  menus: onRows({ ...placement, state: 'cordoned' }),
  params,
  run: (values, call) => onEach(call, planUncordon, values),
});
