import { endOf, showWaitError, tellEnd } from '../../editor/health/follow';
import { notify } from '../../editor/ui/notify';
import { labelOf } from '../../editor/ui/text';
import {
  describeWaitGoal,
  describeRef,
  describeExpected,
  toOpsError,
  waitFor,
  type Health,
} from '../../ops';
import { command, onRows, optional, seconds, targetParam } from '../framework';
import { expectationParam } from './expectation';

const DEFAULT_SECONDS = 60;

const target = targetParam({ verb: 'get' });

export const waitForCommand = command({
  id: 'waitFor',
  title: 'Notify Me When…',
  icon: 'bell',
  summary: 'Waits until an object is ready, is gone, or has a condition or a value.',
  returns: '`true`',
  effect: 'read',
  menus: onRows({ section: 'inspect', order: 8, more: true }),
  params: {
    target,
    expectation: expectationParam(target),
    timeout: optional(
      'timeout',
      seconds,
      `Seconds. Default: \`${DEFAULT_SECONDS}\`, or no limit when run from a menu. \`0\` checks once.`,
    ),
  },
  run: async ({ target: { cluster, ref }, expectation, timeout = DEFAULT_SECONDS }, { signal }) => {
    await waitFor(cluster, ref, expectation, { signal, timeout });
    return true;
  },
  interact: async ({ target: { cluster, ref }, expectation, timeout }, call) => {
    const subject = `${describeRef(ref)} on ${await labelOf(cluster)}`;
    let end: Health | undefined;
    try {
      await call.work(
        `Waiting for ${subject} ${describeWaitGoal(expectation)}`,
        (signal, progress) =>
          waitFor(cluster, ref, expectation, {
            signal,
            timeout: timeout ?? Infinity,
            report: (_ref, message) => progress(message),
            onMet: (_ref, health) => (end = health),
          }),
      );
    } catch (error) {
      await showWaitError(call.services, cluster, toOpsError(error));
      return undefined;
    }
    if (end && expectation.type === 'ready')
      tellEnd(cluster, ref, `${subject} is ${endOf([end])}.`, end);
    else if (expectation.type === 'deleted') notify('info', `${subject} is deleted.`);
    else tellEnd(cluster, ref, `${subject} has ${describeExpected(expectation)}.`);
    return true;
  },
});
