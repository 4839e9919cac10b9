import { namedNamespaces } from '../../editor/connection/namespaces';
import { findRisks, readCapacity } from '../../ops';
import { OVERVIEW } from '../../pages/overview/presenter';
import { Panels } from '../../pages/panels/panels';
import { clusterParam, command, onRows, optional, text } from '../framework';

const namespace = optional('namespace', text, 'Default: every namespace that you may see.');

export const showOverview = command({
  id: 'showOverview',
  title: 'Show Overview',
  icon: 'dashboard',
  summary:
    'Opens the live overview of a cluster or a namespace: what is broken, what is at risk, and where there is room.',
  effect: 'read',
  menus: onRows({ on: ['cluster', 'namespace'], section: 'inspect', order: 0 }),
  params: { cluster: clusterParam, namespace },
  run: ({ cluster, namespace }, { services, subjects }) =>
    services
      .use(Panels)
      .show(OVERVIEW, { cluster: cluster.key, namespace: namespace ?? subjects[0]?.namespace }),
});

export const findRisksCommand = command({
  id: 'findRisks',
  title: 'Find Risks',
  summary: 'Finds what works now and is likely to break, and says what it could not check.',
  returns:
    '`{ risks: [{ ref, cause, reason, due }], unchecked: [{ kind, reason }] }`, soonest first. `cause` is `certificate`, `memory`, `quota`, `restarts`, `disruptionBudget` or `staleConfig`. `due` is a time, where one is known',
  effect: 'read',
  palette: false,
  params: { cluster: clusterParam, namespace },
  run: ({ cluster, namespace }, { services, signal }) =>
    findRisks(cluster, { namespace, namedNamespaces: namedNamespaces(services, cluster) }, signal),
});

export const capacity = command({
  id: 'capacity',
  title: 'Capacity',
  summary:
    'Gives what each node can allocate, what its pods request, and what is used. Rejects with `Forbidden` unless the user may list the nodes and all pods.',
  returns:
    '`[{ ref, cpu, memory, pods }]`. Each is `{ allocatable, requested, used }`, in cores, bytes and pods. `used` is absent without metrics',
  effect: 'read',
  palette: false,
  params: { cluster: clusterParam },
  run: ({ cluster }, { signal }) => readCapacity(cluster, signal),
});
