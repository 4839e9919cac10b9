import type { DrainSettings } from '../../editor/nodes/drain-items';
import { previewDrain } from '../../editor/nodes/drain-preview';
import { runDrain } from '../../editor/nodes/drain-run';
import { drain, DRAIN_TIMEOUT_SECONDS, NODE, surveyNodes } from '../../ops';
import {
  command,
  flag,
  group,
  onRows,
  optional,
  targetsParam,
  timeLimit,
  wholeNumber,
  type Call,
  type Target,
} from '../framework';

const drainSettings = group<DrainSettings>({
  ignoreDaemonsets: flag(
    'ignoreDaemonsets',
    'Skip the pods of DaemonSets, which otherwise block the drain.',
    true,
  ),
  deleteEmptydirData: flag(
    'deleteEmptydirData',
    'Evict pods with an emptyDir, whose data is lost.',
  ),
  force: flag('force', 'Evict pods that have no controller to replace them.'),
  disableEviction: flag(
    'disableEviction',
    'Delete the pods instead of evicting them, which bypasses PodDisruptionBudgets.',
  ),
  gracePeriodSeconds: optional(
    'gracePeriodSeconds',
    wholeNumber(-1),
    "Seconds that each pod gets to stop. By default, or with -1, each pod's own grace period is used.",
  ),
  timeout: timeLimit(DRAIN_TIMEOUT_SECONDS, 'Seconds for the whole drain.'),
});

export const drainNodes = command({
  id: 'drain',
  title: 'Drain…',
  icon: 'sign-out',
  summary: 'Cordons a node and evicts its pods. If any pod blocks the drain, nothing changes.',
  returns:
    "`{ node, cordoned, drained, evicted, skipped, errors, verdicts }`, which is the error's `result` if the drain fails",
  effect: 'write',
  menus: onRows({ kinds: [NODE], needs: 'patch', section: 'danger', order: 1 }),
  params: {
    targets: targetsParam({ kinds: [NODE] }),
    settings: drainSettings,
    dryRun: flag('dryRun', 'Only report what would happen to each pod.'),
  },
  run: async ({ targets, settings, dryRun }, call) => {
    const survey = await surveyOf(call, targets);
    const run = { origin: 'call', dryRun, timeout: settings.timeout, signal: call.signal } as const;
    const { results, error } = await drain(call.services.committer, survey, settings, run);
    if (error) throw error.with({ result: results[0] });
    return results[0];
  },
  interact: async ({ targets, settings, dryRun }, call) => {
    const survey = await surveyOf(call, targets);
    const chosen = dryRun ? settings : await previewDrain(survey, settings);
    return (await runDrain(call.services, survey, chosen, dryRun)).results[0];
  },
});

function surveyOf(call: Call, targets: readonly [Target, ...Target[]]) {
  const names = targets.map(({ ref }) => ref.name);
  return call.work('Looking at the pods', (signal) =>
    surveyNodes(targets[0].cluster, names, signal),
  );
}
