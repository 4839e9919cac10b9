import { podSetting } from '../../editor/pods/settings';
import { PodTerminals } from '../../editor/pods/terminal';
import { awaitRunning, planDebug, POD, startDebugShell } from '../../ops';
import { command, onRows, optional, performOne, text, writeOptions } from '../framework';
import { IMAGE_HINT } from './helper-pod';
import { debugTargetParam, podParam } from './params';

export const debug = command({
  id: 'debug',
  title: 'Debug with Ephemeral Container…',
  icon: 'debug',
  summary:
    'Adds an ephemeral container that shares the processes of `container`, and opens a terminal in it.',
  returns: "an Outcome, with the new container's name as `container`",
  effect: 'access',
  menus: onRows({
    on: ['object', 'container'],
    kinds: [POD],
    needs: 'debug',
    section: 'access',
    order: 6,
    more: true,
  }),
  params: {
    target: podParam,
    container: debugTargetParam,
    image: optional('image', text, 'Default: the setting `kubeops.debug.image`.'),
    options: writeOptions,
  },
  run: async (
    { target: { cluster, ref }, container, image = podSetting('debug.image'), options },
    call,
  ) => {
    const { plan, name } = await call.work(`Reading ${ref.name}`, (signal) =>
      planDebug(cluster, ref, { target: container, image }, signal),
    );
    const outcome = await performOne(call, plan, {
      ...options,
      wait: false,
      review: { by: 'dialog', action: 'Add Container' },
    });
    if (!options.dryRun) {
      const entry = { permit: call.services.policy.permitAfter(plan, ref), container: name };
      await call.work(`Starting ${name} in ${ref.name}`, (signal, report) =>
        awaitRunning(entry, options.timeout, report, signal, IMAGE_HINT),
      );
      await call.services.use(PodTerminals).open(entry, {
        start: (signal) => startDebugShell(entry, signal),
      });
    }
    return { ...outcome, container: name };
  },
});
