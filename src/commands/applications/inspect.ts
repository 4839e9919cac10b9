import { Applications } from '../../editor/applications/applications';
import { LOGS } from '../../pages/logs/presenter';
import { Panels } from '../../pages/panels/panels';
import { podSetting } from '../../editor/pods/settings';
import { showDiff } from '../../editor/review/diffs';
import { announce, runInteractively } from '../../editor/ui/notify';
import {
  compareEnvironments,
  describeSet,
  isAmong,
  namingOf,
  OpsError,
  POD,
  readApplication,
  refOf,
  WORKLOAD_KINDS,
  type Counterparts,
} from '../../ops';
import { HAS_APPLICATIONS } from '../../tree/applications';
import { command, onRows, type Call } from '../framework';
import { deployed, environmentParam, type Deployed } from './params';

export const listApplications = command({
  id: 'listApplications',
  title: 'List Applications',
  summary: "Lists the workspace's applications, without connecting to any cluster.",
  returns:
    '`[{ application, environments: [{ environment, cluster, namespace }], error }]`. `error` says what is wrong with its setting',
  effect: 'read',
  palette: false,
  params: {},
  run: (_values, { services }) =>
    services.use(Applications).all.map(({ name, environments, fault }) => ({
      application: name,
      environments: environments.map(({ environment, cluster, namespace }) => ({
        environment,
        cluster,
        namespace,
      })),
      error: fault?.message,
    })),
});

export const applicationStatus = command({
  id: 'applicationStatus',
  title: 'Application Status',
  summary:
    "Reports whether each of an environment's objects is in sync with the source, and whether it is healthy.",
  returns:
    '`{ health, freshness, reason, objects: [{ ref, state, health, reason }], unchecked }`. `state` is as in `checkDrift`, or `orphaned`. `health` is `ready`, `progressing`, `failed`, `terminating` or `unknown`. `freshness` is `live`, `stale` or `unknown`. If it is not `live`, `reason` says why',
  effect: 'read',
  palette: false,
  params: { deployed },
  run: async ({ deployed: { cluster, survey } }, { signal }) => {
    const { health, members, unread, fault, freshness } = await readApplication(
      cluster,
      survey,
      signal,
    );
    const objects = members.map(({ ref, state, health, error }) => ({
      ref,
      state,
      health: health?.state ?? 'unknown',
      reason: error ?? health?.reason,
    }));
    const reason = freshness.state === 'live' ? fault : freshness.reason.message;
    return { health, freshness: freshness.state, reason, objects, unchecked: unread };
  },
});

function liveObjects(call: Call, target: Deployed) {
  return call.work(`Reading ${describeSet(target.environment)}`, (signal) =>
    target.liveObjects(signal),
  );
}

async function compare(call: Call, from: Deployed, to: Deployed): Promise<Counterparts[]> {
  const sideOf = async (target: Deployed) => ({
    ...target.environment,
    naming: await namingOf(target.environment.source, target.environment.release),
    objects: await liveObjects(call, target),
  });
  const sides = await Promise.all([sideOf(from), sideOf(to)]);
  if (sides.some(({ objects }) => objects.length > 0)) return compareEnvironments(...sides);
  throw new OpsError('NotFound', 'Neither environment has an object to compare.');
}

const from = environmentParam('from', 'The environment on the left.');

export const compareEnvironmentsCommand = command({
  id: 'compareEnvironments',
  title: 'Compare Environments…',
  icon: 'git-compare',
  summary:
    'Shows the differences between the live objects of two environments. It leaves out fields that always differ, such as the namespace.',
  returns:
    '`[{ kind, name, fields: [{ path, from, to }], only }]`. `only` names the one environment that has the object. If both have it, `name` is what its two names share',
  effect: 'read',
  palette: HAS_APPLICATIONS,
  menus: [
    ...onRows({ on: ['application'], section: 'inspect', inline: true }),
    ...onRows({ on: ['environment'], section: 'inspect', order: 2 }),
  ],
  params: { from, to: environmentParam('to', 'The environment on the right.', from) },
  run: async ({ from, to }, call) =>
    (await compare(call, from, to)).map((pair) => ({
      kind: pair.kind,
      name: pair.name,
      fields: pair.fields,
      only: pair.from && pair.to ? undefined : (pair.from ? from : to).environment.environment,
    })),
  interact: async ({ from, to }, call) => {
    const pairs = await compare(call, from, to);
    const title = `${describeSet(from.environment)} ↔ ${to.environment.environment}`;
    const comparisons = pairs.map((pair) => ({
      ref: { ...pair, cluster: to.cluster.alias },
      before: pair.from,
      object: pair.to,
    }));
    if (pairs.length === 0) announce(`${title}: no differences`);
    await showDiff(call.services, title, comparisons);
  },
});

export const showApplicationLogs = command({
  id: 'showApplicationLogs',
  title: 'Show Application Logs',
  icon: 'output',
  summary: "Follows the logs of all pods of an environment's workloads in one view.",
  effect: 'read',
  palette: HAS_APPLICATIONS,
  menus: onRows({ on: ['environment'], section: 'inspect', order: 3 }),
  params: { deployed },
  run: async ({ deployed }, call) => {
    const { cluster, environment } = deployed;
    const name = describeSet(environment);
    const workloads = (await liveObjects(call, deployed))
      .filter((object) => isAmong(object, [POD, ...WORKLOAD_KINDS]))
      .map((object) => refOf(cluster.alias, object));
    if (workloads.length === 0)
      throw new OpsError('NotFound', `${name} has no workload on ${cluster.alias}.`);
    const window = { tailLines: podSetting('logs.tailLines') };
    call.services
      .use(Panels)
      .show(LOGS, { cluster: cluster.key, whose: { name, workloads }, window });
  },
});

export const showApplicationMap = command({
  id: 'showApplicationMap',
  title: 'Show Namespace Map',
  effect: 'read',
  palette: false,
  menus: onRows({ on: ['environment'], section: 'inspect', order: 4 }),
  params: { deployed },
  run: ({
    deployed: {
      environment: { cluster, namespace },
    },
  }) => runInteractively('showMap', { cluster, namespace }),
});

export const connectEnvironment = command({
  id: 'connectEnvironment',
  title: 'Connect',
  icon: 'plug',
  effect: 'read',
  palette: false,
  menus: onRows({ on: ['environment'], state: 'disconnected', section: 'access', inline: true }),
  params: { deployed },
  run: async ({ deployed: { cluster } }, call) => {
    await call.work(`Connecting to ${cluster.alias}`, (signal) =>
      cluster.discovery.resources(signal),
    );
  },
});
