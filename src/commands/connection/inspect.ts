import { showCheck } from '../../editor/connection/check-view';
import { announce } from '../../editor/ui/notify';
import { ReadOnlyDocuments } from '../../editor/ui/read-only-documents';
import { pingFailure, printYaml, readClusterInfo } from '../../ops';
import { aliasParam, clusterParam, command, connectionArg, onRows } from '../framework';

export const listClusters = command({
  id: 'listClusters',
  title: 'List Clusters',
  summary: 'Lists the aliases, without connecting to any.',
  returns: 'their names, `default` first',
  effect: 'read',
  palette: false,
  params: {},
  run: async (_values, { services }) =>
    (await services.clusters.connections.aliases()).map(({ alias }) => alias),
});

export const ping = command({
  id: 'ping',
  title: 'Ping Cluster',
  summary: 'Asks whether the server answers and accepts the credential.',
  returns: 'a boolean. It rejects only if the settings are invalid',
  effect: 'read',
  params: { cluster: clusterParam },
  run: async ({ cluster }, { services, signal }) => {
    const failure = await pingFailure(cluster.connection.transport, signal);
    if (failure) services.log.warn(`ping: ${failure.code}: ${failure.message}`);
    return !failure;
  },
  interact: async ({ cluster: { alias, connection } }, call) => {
    const failure = await call.work(`Pinging ${alias}`, (signal) =>
      pingFailure(connection.transport, signal),
    );
    if (failure) throw failure;
    announce(`${alias} answers`);
    return true;
  },
});

export const clusterInfo = command({
  id: 'clusterInfo',
  title: 'Show Cluster Info',
  summary: "Reads the server's version, health and API groups.",
  returns: '`{ serverVersion, healthz, apiGroups }`',
  effect: 'read',
  menus: onRows({ on: ['cluster'], section: 'inspect', order: 8 }),
  params: { cluster: clusterParam },
  run: ({ cluster: { alias, connection } }, call) =>
    call.work(`Reading ${alias}`, (signal) => readClusterInfo(connection.transport, signal)),
  show: (info, { cluster }, { services }) =>
    services.use(ReadOnlyDocuments).show(`${cluster.alias} info.yaml`, printYaml(info)),
});

export const checkConnection = command({
  id: 'checkConnection',
  title: 'Check Connection',
  icon: 'plug',
  summary:
    'Says where each connection field comes from. It then tests DNS, TCP, TLS, the identity and the version, and stops at the first failure.',
  returns:
    '`{ cluster, server, ok, fields: [{ field, value, source }], steps: [{ step, ok, detail, hint }] }`',
  effect: 'read',
  menus: onRows({ on: ['cluster'], section: 'inspect', order: 9 }),
  params: { alias: aliasParam, overlay: connectionArg },
  run: ({ alias, overlay }, { services, signal }) =>
    services.clusters.connections.check(alias, { overlay, signal }),
  interact: ({ alias, overlay }, { services }) => showCheck(services, alias, overlay),
});
