import { DEPLOYMENT, forwardUnasked, KINDS_WITH_USAGE_HISTORY, readUsageHistory } from '../../ops';
import { command, reading, targetParam, wholeNumber, withDefault } from '../framework';

export const usageHistory = command({
  id: 'usageHistory',
  title: 'Usage History',
  summary:
    "Gives the CPU and memory that a pod, or a workload's present and past pods, have used. Rejects with `NotFound` if there is no Prometheus.",
  returns:
    '`{ source, series: [{ metric, pod, container, points: [[seconds, value]] }] }`. `metric` is `cpu`, in cores, or `memory`, in bytes. `source` names the Prometheus server that was used',
  effect: 'read',
  palette: false,
  params: {
    target: targetParam({ kinds: KINDS_WITH_USAGE_HISTORY, defaultKind: DEPLOYMENT }),
    sinceSeconds: withDefault('sinceSeconds', wholeNumber(1), 3600, 'How far back it goes.'),
  },
  run: ({ target, sinceSeconds }, call) =>
    reading(call, target, (cluster, ref, signal) => {
      const access = { cluster, forward: forwardUnasked(call.services.policy) };
      return readUsageHistory(access, ref, { sinceSeconds }, signal);
    }),
});
