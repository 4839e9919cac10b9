import { usersHelm } from '../../editor/helm/program';
import { showDiff } from '../../editor/review/diffs';
import { announce } from '../../editor/ui/notify';
import { confirm, pick } from '../../editor/ui/prompts';
import { showPastDiff } from '../../editor/safety/past-diff';
import {
  age,
  canUndo,
  count,
  describeOutcome,
  hasCode,
  latestEntry,
  OpsError,
  planUndoOfCommit,
  recall,
  requireEntry,
  withNotices,
  type Cluster,
  type JournalEntry,
  type UndoRefusal,
} from '../../ops';
import { CHANGE_ROW } from '../../tree/changes';
import { CHANGES_VIEW } from '../../tree/view-ids';
import {
  askable,
  clusterArg,
  command,
  connectionArg,
  flag,
  onViewTitle,
  openCluster,
  optional,
  orAsk,
  perform,
  ROW_MENU,
  text,
  writeOptions,
  type Call,
  type Menu,
  type Param,
} from '../framework';
import { pruneKindsOf } from '../releases/params';

function onChanges(rows: readonly string[], order: number): Menu[] {
  const when = `view == ${CHANGES_VIEW} && viewItem =~ /^(${rows.join('|')})$/`;
  return [
    { menu: ROW_MENU, when, group: `inline@${order}` },
    { menu: ROW_MENU, when, group: `1_change@${order}` },
  ];
}

const changeIdArg = optional('changeId', text, 'The `changeId` of an Outcome.');

function namedEntry(call: Call): Promise<JournalEntry> | undefined {
  if (call.rows.length > 1) throw new OpsError('InvalidArgument', 'Select one change.');
  const id = call.given(changeIdArg) ?? call.rows[0]?.node.key;
  return id === undefined ? undefined : requireEntry(call.services.journal, id);
}

async function pickEntry(
  call: Call,
  offered: (entry: JournalEntry) => boolean,
  verb: 'undo' | 'show',
): Promise<JournalEntry> {
  const { journal } = call.services;
  const alias = call.given(clusterArg);
  const entries = (await journal.entries()).filter(
    (entry) => offered(entry) && entry.cluster === (alias ?? entry.cluster),
  );
  if (entries.length === 0)
    throw (
      journal.unreadable[0]?.error ??
      new OpsError('NotFound', `There is no change to ${verb}.`, {
        hint: 'The Changes view lists what you change through Kube Ops.',
      })
    );
  const choices = entries.map((entry) => ({
    label: entry.title,
    description: `${entry.cluster} · ${age(entry.time)} ago · ${describeOutcome(entry)}`,
    value: entry,
  }));
  return pick(choices, { title: call.title, placeholder: 'The newest change is first' });
}

const toUndo = orAsk({ args: [], resolve: namedEntry }, (call) => pickEntry(call, canUndo, 'undo'));

const undone: Param<{ cluster: Cluster; entry: JournalEntry }> = {
  args: [
    {
      ...clusterArg,
      doc: "The alias. Default: the change's own, or `default` if there is no `changeId`.",
    },
    connectionArg,
    {
      ...changeIdArg,
      doc: "The `changeId` of an Outcome. Default: the cluster's latest change that is not an undo and has not been undone.",
    },
  ],
  resolve: async (call) => {
    const entry = await call.value(toUndo);
    const cluster = await openCluster(call, call.given(clusterArg) ?? entry?.cluster ?? 'default');
    return { cluster, entry: entry ?? (await latestEntry(call.services.journal, cluster)) };
  },
};

export const undo = command({
  id: 'undo',
  title: 'Undo Change…',
  icon: 'discard',
  summary: 'Undoes a change in the journal, unless someone has changed the same fields since.',
  returns: 'Outcomes',
  effect: 'write',
  menus: onChanges([CHANGE_ROW.undoable], 2),
  params: {
    undone,
    forceConflicts: flag(
      'forceConflicts',
      'For a Helm release, with helm 4: take over fields that other field managers own.',
    ),
    options: writeOptions,
  },
  run: async ({ undone: { cluster, entry }, forceConflicts, options }, call) => {
    const how = { helm: usersHelm(), forceConflicts, pruneKinds: pruneKindsOf(call) };
    const plan = await call.work(`Reading ${cluster.alias}`, async (signal) => {
      const past = await recall(call.services.journal, entry, cluster);
      return planUndoOfCommit(cluster, past, how, signal);
    });
    const review = { by: 'diff', action: `Undo on ${cluster.alias}` } as const;
    const outcomes = await perform(call, plan, {
      ...options,
      origin: 'undo',
      follow: true,
      review,
    });
    // What a person has ticked since makes the first plan's notices untrue.
    if (call.interactive && plan.orphans) return outcomes;
    // A caller saw no preview, and must still learn what did not come back.
    return outcomes.map((outcome, index) =>
      index > 0 ? outcome : withNotices(outcome, plan.notices ?? []),
    );
  },
  interact: ({ undone: { entry } }, call, run) =>
    run().catch(async (error: unknown) => {
      if (hasCode(error, 'Conflict') && error.result)
        await showConflicts(call, entry, error.result as UndoRefusal);
      throw error;
    }),
});

function showConflicts(
  { services }: Call,
  { title, cluster }: JournalEntry,
  { conflicts }: UndoRefusal,
) {
  const comparisons = conflicts.map(({ ref, left, live }) => ({ ref, before: left, object: live }));
  return showDiff(services, `Changed on ${cluster} since "${title}"`, comparisons);
}

export const showChange = command({
  id: 'showChange',
  title: 'Show Change…',
  icon: 'diff',
  summary: 'Shows the objects of a change in the journal, before and after it.',
  effect: 'read',
  menus: onChanges(Object.values(CHANGE_ROW), 1),
  params: {
    entry: askable({
      args: changeIdArg.args,
      given: namedEntry,
      ask: (call) => pickEntry(call, () => true, 'show'),
    }),
  },
  run: async ({ entry }, { services }) => {
    await showPastDiff(services, entry, await services.journal.changesOf(entry));
  },
});

export const listChanges = command({
  id: 'listChanges',
  title: 'List Changes',
  summary: 'Lists the journal, newest first.',
  returns:
    '`[{ changeId, time, cluster, server, verb, title, origin, client, actions, undoes, undone, partlyUndone }]`',
  effect: 'read',
  palette: false,
  params: { alias: optional('cluster', text, 'Only the changes made through this alias.') },
  run: async ({ alias }, { services }) =>
    (await services.journal.entries())
      .filter(({ cluster }) => cluster === (alias ?? cluster))
      .map(({ line, format, running, ended, leaves, id, ...entry }) => ({
        changeId: id,
        ...entry,
      })),
});

export const clearJournal = command({
  id: 'clearJournal',
  title: 'Clear Journal…',
  icon: 'clear-all',
  summary: 'Forgets every recorded change, in all windows. Nothing changes on any cluster.',
  returns: 'the number of changes forgotten',
  effect: 'read',
  menus: onViewTitle(CHANGES_VIEW, 1),
  params: {},
  run: (_values, { services }) => services.journal.clear(),
  show: (cleared) => announce(`Cleared ${count(cleared, 'change')} from the journal`),
  interact: async (_values, _call, run) => {
    await confirm('Clear the journal?', 'Clear', [
      'Its changes can no longer be undone. Nothing changes on any cluster.',
    ]);
    return run();
  },
});
