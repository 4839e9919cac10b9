import {
  ARGO_APPLICATION,
  FLUX_KINDS,
  managerOf,
  planArgoSync,
  planReconcile,
  requireObject,
} from '../../ops';
import {
  command,
  flag,
  onRows,
  performOne,
  reading,
  targetParam,
  writeOptions,
} from '../framework';
import { lookUp } from './surroundings';

const target = targetParam({ verb: 'get' });

export const managedBy = command({
  id: 'managedBy',
  title: 'Managed By',
  summary:
    "Says which tool manages an object. If there is none, it names the object's top-level controller.",
  returns:
    '`{ tool, name, namespace }` or `null`. `tool` is `helm`, `flux`, `argocd`, `application` or `controller`',
  effect: 'read',
  palette: false,
  params: { target },
  run: async ({ target }, call) => {
    const object = await reading(call, target, requireObject);
    const manager = await lookUp(call, target.cluster, (lookup) => managerOf(object, lookup));
    return manager
      ? { tool: manager.tool, name: manager.name, namespace: manager.namespace }
      : null;
  },
});

const placement = { needs: 'patch', section: 'change' } as const;

export const reconcile = command({
  id: 'reconcile',
  title: 'Reconcile or Refresh',
  icon: 'sync',
  summary:
    'Asks Flux to reconcile an object, or Argo CD to refresh an Application. For an object that Flux or Argo CD manages, it acts on the Flux object or the Application that manages it.',
  returns: 'an Outcome',
  effect: 'write',
  menus: [
    ...onRows({
      ...placement,
      kinds: [...FLUX_KINDS, ARGO_APPLICATION],
      notState: 'suspended',
      order: 1,
    }),
    ...onRows({ state: 'reconciled', section: 'change', order: 1, more: true }),
  ],
  params: { target, options: writeOptions },
  run: async ({ target, options }, call) =>
    performOne(call, await reading(call, target, planReconcile), options),
});

export const argoSync = command({
  id: 'argoSync',
  title: 'Sync with Argo CD…',
  icon: 'cloud-upload',
  summary:
    "Starts a sync of an Argo CD Application, or of the one that manages an object, with the Application's own sync options.",
  returns: 'an Outcome',
  effect: 'write',
  menus: onRows({ ...placement, kinds: [ARGO_APPLICATION], order: 2 }),
  params: {
    target,
    prune: flag('prune', 'Let Argo CD prune the objects that are no longer in the source.'),
    options: writeOptions,
  },
  run: async ({ target, prune, options }, call) => {
    const plan = await reading(call, target, (cluster, ref, signal) =>
      planArgoSync(cluster, ref, { prune }, signal),
    );
    return performOne(call, plan, { ...options, review: { by: 'dialog', action: 'Sync' } });
  },
});
