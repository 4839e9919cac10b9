import { listSamples, NODE, POD } from '../../ops';
import {
  anyText,
  clusterParam,
  command,
  defaultNamespace,
  flag,
  namespaceArg,
  oneOf,
  optional,
  withDefault,
} from '../framework';

export const top = command({
  id: 'top',
  title: 'Top',
  summary:
    'Gives the CPU and memory that pods or nodes use. Rejects with `NotFound` if the cluster has no metrics API.',
  returns: '`[{ ref, cpu, memory }]`, in cores and bytes',
  effect: 'read',
  palette: false,
  params: {
    cluster: clusterParam,
    kind: withDefault('kind', oneOf('pods', 'nodes'), 'pods', '`pods` or `nodes`.'),
    namespace: namespaceArg,
    allNamespaces: flag('allNamespaces', 'The pods of every namespace.'),
    labelSelector: optional('labelSelector', anyText, 'Such as `app=web`.'),
  },
  run: async ({ cluster, kind, allNamespaces, labelSelector, ...given }, { signal }) => {
    const isEverywhere = allNamespaces || kind === 'nodes';
    const namespace = isEverywhere ? undefined : (given.namespace ?? defaultNamespace(cluster));
    const readings = await listSamples(cluster, kind, { namespace, labelSelector }, signal);
    return readings.map(({ metadata, cpu, memory }) => ({
      ref: { cluster: cluster.alias, ...(kind === 'pods' ? POD : NODE), ...metadata },
      cpu,
      memory,
    }));
  },
});
