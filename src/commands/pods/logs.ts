import { answersTo } from '../../editor/ui/answers';
import { LOGS } from '../../pages/logs/presenter';
import type { LogRequest } from '../../pages/logs/request';
import { Panels } from '../../pages/panels/panels';
import { podSetting } from '../../editor/pods/settings';
import { ask } from '../../editor/ui/prompts';
import { ReadOnlyDocuments } from '../../editor/ui/read-only-documents';
import {
  CRON_JOB,
  describeRef,
  logSubjectOf,
  OpsError,
  POD,
  SERVICE,
  WORKLOAD_KINDS,
  type LogWindow,
} from '../../ops';
import {
  argsOf,
  boolean,
  clusterParam,
  command,
  flag,
  group,
  namespaceParam,
  onRows,
  optional,
  required,
  text,
  wholeNumber,
  type Call,
  type Param,
} from '../framework';
import { logContainerParam, logTargetParam } from './params';

const window = group<LogWindow>({
  previous: flag('previous', 'Read the log from before the last restart.'),
  sinceSeconds: optional('sinceSeconds', wholeNumber(1), 'Only what is newer than this.'),
  tailLines: optional('tailLines', wholeNumber(), 'How many of the last lines to read.'),
});
const timestamps = optional('timestamps', boolean, 'Start each line with its time.');

export const logs = command({
  id: 'logs',
  title: 'Open Logs as Text…',
  summary:
    "Reads one container's log. For a Job or a CronJob, it reads the latest run. For another workload or a Service, it reads the least healthy pod.",
  returns: 'the text',
  effect: 'read',
  params: { target: logTargetParam, container: logContainerParam, window, timestamps },
  run: ({ target: { cluster, ref }, window, ...options }, call) =>
    call.work(`Reading the log of ${ref.name}`, (signal) =>
      call.policy.readLog(cluster, ref, { ...window, ...options }, signal),
    ),
  show: (log, { target: { cluster, ref } }, { services }) =>
    services.use(ReadOnlyDocuments).show(`${ref.name} · ${cluster.alias}.log`, log),
});

type Whose = Omit<LogRequest, 'window' | 'timestamps'>;

const onlyContainer = optional('container', text, 'Only this container. Default: all.');
const labelSelector = required(
  'labelSelector',
  text,
  'Selects pods by their labels. Use it instead of `name`.',
  (call) =>
    ask({
      title: call.title,
      prompt: 'Label selector',
      answers: answersTo(call.services, 'label selector'),
      placeHolder: 'app=web,tier in (front,edge)',
      check: (value) => (value.trim() ? undefined : 'Enter at least one label.'),
    }),
);

async function ofTarget(call: Call): Promise<Whose> {
  const { cluster, ref, container: clicked } = await call.value(logTargetParam);
  const container = (await call.value(onlyContainer)) ?? clicked;
  await call.work(`Reading ${describeRef(ref)}`, (signal) =>
    logSubjectOf(cluster, ref, container, signal),
  );
  return { cluster: cluster.key, whose: ref, container };
}

const ofSelector: Param<Whose> = {
  args: argsOf(namespaceParam, labelSelector, onlyContainer),
  resolve: async (call) => {
    const cluster = await call.value(clusterParam);
    const namespace = await call.value(namespaceParam);
    const selector = await call.value(labelSelector);
    const whose = { namespace, labelSelector: selector };
    await call.work(`Looking for ${selector}`, (signal) =>
      cluster.store.until({ type: POD, ...whose }, () => true, signal),
    );
    return { cluster: cluster.key, whose, container: await call.value(onlyContainer) };
  },
};

const ofTargetOrSelector: Param<Whose> = {
  args: argsOf(ofSelector, logTargetParam).map((arg) => ({ ...arg, isRequired: false })),
  resolve: (call) => {
    if ((call.args.labelSelector ?? null) === null) return ofTarget(call);
    if (call.args.name === undefined) return call.value(ofSelector);
    throw new OpsError('InvalidArgument', 'Give "name" or "labelSelector", not both.');
  },
};

function show(values: { whose: Whose; window: LogWindow; timestamps?: boolean }, call: Call): void {
  const { whose, window, timestamps } = values;
  const tailLines =
    window.tailLines ?? (window.sinceSeconds ? undefined : podSetting('logs.tailLines'));
  call.services.use(Panels).show(LOGS, { ...whose, window: { ...window, tailLines }, timestamps });
}

export const showLogs = command({
  id: 'showLogs',
  title: 'Show Logs',
  icon: 'output',
  summary:
    'Follows the logs of a container, a pod, a workload, a Service or a label selector in one view.',
  effect: 'read',
  rowKeys: ['l'],
  menus: [
    ...onRows({
      on: ['object', 'container'],
      kinds: [POD, ...WORKLOAD_KINDS, CRON_JOB],
      needs: 'logs',
      section: 'inspect',
      order: 3,
      inline: true,
    }),
    ...onRows({ kinds: [SERVICE], needs: 'logs', section: 'inspect', order: 3 }),
  ],
  params: { whose: ofTargetOrSelector, window, timestamps },
  run: show,
});

export const showLogsByLabel = command({
  id: 'showLogsByLabel',
  title: 'Show Logs by Label…',
  summary: 'Asks for a label selector, and follows the logs of the pods that match.',
  effect: 'read',
  menus: onRows({ on: ['namespace'], needs: 'logs', section: 'inspect', order: 3, more: true }),
  params: { whose: ofSelector, window, timestamps },
  run: show,
});
