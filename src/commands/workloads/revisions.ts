import { browseHistory, pickRollbackTarget } from '../../editor/workloads/revisions';
import {
  DEPLOYMENT,
  describeRef,
  KINDS_WITH_HISTORY,
  planRollback,
  readHistory,
  requireRollable,
} from '../../ops';
import {
  command,
  onRows,
  optional,
  performOne,
  targetParam,
  wholeNumber,
  writeOptions,
  type Call,
  type Target,
} from '../framework';

const workload = targetParam({ kinds: KINDS_WITH_HISTORY, defaultKind: DEPLOYMENT });

function read(call: Call, { cluster, ref }: Target) {
  return call.work(`Reading the history of ${describeRef(ref)}`, (signal) =>
    readHistory(cluster, ref, signal),
  );
}

export const history = command({
  id: 'history',
  title: 'Rollout History',
  icon: 'history',
  summary: "Lists a workload's revisions, and compares any two.",
  returns:
    '`[{ revision, current, name, created, images, changeCause, annotations, template }]`, oldest first',
  effect: 'read',
  menus: onRows({ kinds: KINDS_WITH_HISTORY, section: 'inspect', order: 7 }),
  params: { target: workload },
  run: async ({ target }, call) => {
    const found = await read(call, target);
    if (call.interactive) await browseHistory(call.services, target.cluster, found);
    return found.revisions;
  },
});

export const rollback = command({
  id: 'rollback',
  title: 'Roll Back…',
  icon: 'discard',
  summary: "Restores the pod template of one of a workload's revisions.",
  returns: 'an Outcome',
  effect: 'write',
  menus: onRows({ kinds: KINDS_WITH_HISTORY, section: 'change', order: 3 }),
  params: {
    target: workload,
    toRevision: optional(
      'toRevision',
      wholeNumber(),
      'Default, or 0: the one before the current one.',
    ),
    options: writeOptions,
  },
  run: async ({ target, toRevision, options }, call) => {
    const { cluster } = target;
    const found = await read(call, target);
    requireRollable(found);
    const revision =
      toRevision ??
      (call.interactive ? (await pickRollbackTarget(cluster, found)).revision : undefined);
    const plan = planRollback(cluster, found, revision);
    return performOne(call, plan, {
      ...options,
      follow: true,
      review: { by: 'diff', action: 'Roll Back' },
    });
  },
});
