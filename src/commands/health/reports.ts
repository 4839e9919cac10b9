import { EventDocuments } from '../../editor/health/reports';
import { diagnoseAndTrace, requireObject, SERVICE } from '../../ops';
import { OBJECT, objectRequest } from '../../pages/object/presenter';
import { Panels } from '../../pages/panels/panels';
import {
  argsOf,
  clusterParam,
  command,
  flag,
  namespaceParam,
  onRows,
  targetParam,
  type Param,
} from '../framework';

const target = targetParam({ verb: 'list' });

export const describeCommand = command({
  id: 'describe',
  title: 'Describe',
  icon: 'info',
  summary: "Opens an object's live page: its health, what belongs to it, and its events.",
  effect: 'read',
  rowKeys: ['d'],
  menus: onRows({ verb: 'list', section: 'inspect', order: 1 }),
  params: { target },
  run: async ({ target: { cluster, ref } }, call) => {
    await call.work(`Reading ${ref.name}`, (signal) => requireObject(cluster, ref, signal));
    call.services.use(Panels).showInOneTab(OBJECT, objectRequest(cluster.key, ref));
  },
});

export const diagnoseCommand = command({
  id: 'diagnose',
  title: 'Why Is This Not Ready?',
  icon: 'question',
  summary: 'Finds why an object is not ready, and gives the evidence.',
  returns:
    '`{ health, reason, findings, changes }`. `changes` lists the last changes before the problem began',
  effect: 'read',
  // A Service that is ready may still have a note, such as a port that no container declares.
  menus: [
    ...onRows({ state: 'unready', section: 'inspect', order: 2 }),
    ...onRows({ kinds: [SERVICE], notState: 'unready', section: 'inspect', order: 2 }),
  ],
  params: { target },
  run: async ({ target: { cluster, ref } }, { policy, signal }) => {
    const diagnosis = await diagnoseAndTrace(cluster, ref, signal);
    return (await policy.concealDiagnosis?.(cluster, diagnosis)) ?? diagnosis;
  },
  interact: ({ target: { cluster, ref } }, { services, rows, isByKeyboard }) => {
    // A click in Needs Attention leaves the focus on the row, for its keys and the next row.
    const preserveFocus = rows.length > 0 && !isByKeyboard;
    services.use(Panels).showInOneTab(OBJECT, objectRequest(cluster.key, ref), preserveFocus);
  },
});

const allNamespaces = flag('allNamespaces', 'Show the events of every namespace.');

/** Undefined for all namespaces, which is also what a cluster's row means. */
const eventScope: Param<string | undefined> = {
  args: argsOf(namespaceParam, allNamespaces),
  resolve: async (call) => {
    const isClusterRow = call.rows.length > 0 && !call.subjects[0]?.namespace;
    return isClusterRow || (await call.value(allNamespaces))
      ? undefined
      : call.value(namespaceParam);
  },
};

export const showEventsCommand = command({
  id: 'showEvents',
  title: 'Show Events',
  icon: 'pulse',
  summary: "Opens a live list of a namespace's events, newest first.",
  effect: 'read',
  menus: onRows({ on: ['cluster', 'namespace'], needs: 'events', section: 'inspect', order: 3 }),
  params: { cluster: clusterParam, namespace: eventScope },
  run: ({ cluster, namespace }, call) => call.services.use(EventDocuments).show(cluster, namespace),
});
