import { namedNamespaces } from '../../editor/connection/namespaces';
import { Attention } from '../../editor/health/attention';
import { runOn } from '../../editor/health/remedies';
import { findProblems, refKey, type Finding } from '../../ops';
import { AttentionView } from '../../tree/attention-view';
import { ATTENTION_VIEW } from '../../tree/view-ids';
import {
  clusterParam,
  command,
  onProblems,
  onRows,
  onViewTitle,
  optional,
  text,
  type Call,
} from '../framework';

export const findProblemsCommand = command({
  id: 'findProblems',
  title: 'Find Problems',
  icon: 'search',
  summary:
    'Finds everything that is unhealthy, one entry for each cause, and says what it could not check.',
  returns:
    '`{ problems: [{ ref, severity, cause, reason, since, affected }], unchecked: [{ kind, reason }] }`, worst first. `since` is missing if the cluster does not record when the problem began',
  effect: 'read',
  menus: [
    ...onViewTitle(ATTENTION_VIEW, 1),
    ...onRows({ on: ['cluster'], section: 'inspect', order: 1 }),
  ],
  params: {
    cluster: clusterParam,
    namespace: optional(
      'namespace',
      text,
      'Default: every namespace that you may see, and the nodes.',
    ),
  },
  run: ({ cluster, namespace }, { services, signal }) =>
    findProblems(
      cluster,
      { namespace, namedNamespaces: namedNamespaces(services, cluster) },
      signal,
    ),
  interact: async ({ cluster }, call) => {
    await call.work(`Connecting to ${cluster.alias}`, (signal) =>
      cluster.discovery.resources(signal),
    );
    const attention = call.services.use(Attention);
    attention.check(cluster);
    // The focus goes to the first row, which should be the worst problem.
    await attention.untilFirstResult(cluster);
    await call.services.use(AttentionView).tree.focus();
  },
});

/** The problems of the rows that a command was run on. */
function problemsOf({ services, subjects }: Call) {
  return subjects.flatMap(({ cluster: key, type, namespace, name }) => {
    const check = services.use(Attention).checks.find(({ cluster }) => cluster.key === key);
    if (!check || !type || !name) return [];
    const wanted = refKey({ ...type, cluster: key, namespace, name });
    return [...check.problems, ...check.muted]
      .filter(({ ref }) => refKey(ref) === wanted)
      .map((problem) => ({ cluster: check.cluster, problem }));
  });
}

function findingOf(call: Call, isWanted: (finding: Finding) => unknown) {
  const [first] = problemsOf(call);
  const finding = first?.problem.findings.find(isWanted);
  return first && finding && { cluster: first.cluster, finding };
}

async function setMuted(call: Call, muted: boolean): Promise<void> {
  for (const { problem } of problemsOf(call))
    await call.services.use(Attention).setMuted(problem, muted);
}

const onRow = { effect: 'read', palette: false, params: {} } as const;

export const problemCommands = [
  command({
    ...onRow,
    id: 'showFailingLogs',
    title: 'Show Logs of the Failing Run',
    icon: 'output',
    menus: onProblems({ state: 'crashed' }, 1),
    run: async (_values, call) => {
      const found = findingOf(call, ({ logs }) => logs);
      if (found) await runOn('showLogs', found.cluster, found.finding.ref, found.finding.logs)();
    },
  }),
  command({
    ...onRow,
    id: 'deleteBlockingPod',
    title: 'Delete Blocking Pod…',
    icon: 'trash',
    effect: 'write',
    menus: onProblems({ state: 'blocked' }, 2),
    run: async (_values, call) => {
      const found = findingOf(call, ({ cure }) => cure);
      if (found) await runOn('delete', found.cluster, found.finding.ref)();
    },
  }),
  command({
    ...onRow,
    id: 'mute',
    title: 'Mute Until the Reason Changes',
    icon: 'bell-slash',
    menus: onProblems({ notState: 'muted' }, 9),
    run: (_values, call) => setMuted(call, true),
  }),
  command({
    ...onRow,
    id: 'unmute',
    title: 'Unmute',
    icon: 'bell',
    menus: onProblems({ state: 'muted' }, 9),
    run: (_values, call) => setMuted(call, false),
  }),
  command({
    ...onRow,
    id: 'stopChecking',
    title: 'Stop Checking This Cluster',
    icon: 'close',
    menus: onProblems({ on: ['check'] }, 9),
    run: (_values, { services, subjects }) => {
      for (const { cluster } of subjects) services.use(Attention).stop(cluster);
    },
  }),
];
