import { browseHistory, pickRollbackTarget } from '../../editor/workloads/revisions';
import {
  DEPLOYMENT,
  KINDS_WITH_HISTORY,
  planRollback,
  readHistory,
  requireRollable,
  type History,
} from '../../ops';
import {
  command,
  onProblems,
  onRows,
  optional,
  performOne,
  reading,
  targetParam,
  wholeNumber,
  writeOptions,
  type Param,
} from '../framework';

const workload = targetParam({ kinds: KINDS_WITH_HISTORY, defaultKind: DEPLOYMENT });

const found: Param<History> = {
  args: [],
  resolve: async (call) => reading(call, await call.value(workload), readHistory),
};

export const history = command({
  id: 'history',
  title: 'Rollout History',
  icon: 'history',
  summary: "Lists a workload's revisions, and compares any two.",
  returns:
    '`[{ revision, current, name, created, images, changeCause, annotations, template }]`, oldest first',
  effect: 'read',
  menus: onRows({ kinds: KINDS_WITH_HISTORY, section: 'inspect', order: 7 }),
  params: { target: workload, found },
  run: ({ found }) => found.revisions,
  show: (_revisions, { target, found }, { services }) =>
    browseHistory(services, target.cluster, found),
});

export const rollback = command({
  id: 'rollback',
  title: 'Roll Back…',
  icon: 'discard',
  summary: "Restores the pod template of one of a workload's revisions.",
  returns: 'an Outcome',
  effect: 'write',
  menus: [
    ...onRows({ kinds: KINDS_WITH_HISTORY, needs: 'patch', section: 'change', order: 3 }),
    ...onProblems({ kinds: KINDS_WITH_HISTORY, needs: 'patch', notState: 'blocked' }, 2, false),
  ],
  params: {
    target: workload,
    toRevision: optional(
      'toRevision',
      wholeNumber(),
      'The revision. By default, or with 0, it is the one before the current one.',
    ),
    options: writeOptions,
    found,
  },
  run: ({ target: { cluster }, found, toRevision, options }, call) => {
    requireRollable(found);
    const plan = planRollback(cluster, found, toRevision);
    return performOne(call, plan, {
      ...options,
      follow: true,
      review: { by: 'diff', action: 'Roll Back' },
    });
  },
  interact: async (values, _call, run) => {
    const { target, found } = values;
    requireRollable(found);
    const toRevision =
      values.toRevision ?? (await pickRollbackTarget(target.cluster, found)).revision;
    return run({ ...values, toRevision });
  },
});
