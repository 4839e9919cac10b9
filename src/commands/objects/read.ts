import * as z from 'zod';
import { askAnyCluster } from '../../editor/connection/any-cluster';
import { showDocument } from '../../editor/documents/live-documents';
import { Panels } from '../../pages/panels/panels';
import {
  decodeSecret,
  getObject,
  listObjects,
  listSome,
  OpsError,
  sameKind,
  type Cluster,
  type Resource,
  type Selectors,
} from '../../ops';
import { TABLE } from '../../pages/table/presenter';
import { ofKind, onClusters } from '../../pages/table/request';
import {
  anyText,
  apiVersionArg,
  argsOf,
  askable,
  clusterParam,
  command,
  flag,
  kindArg,
  namespaceArg,
  namespaceParam,
  onRows,
  openCluster,
  optional,
  pickKind,
  readKinds,
  targetParam,
  text,
  type Call,
  type Param,
} from '../framework';
import { loadDocument } from './documents';

export const get = command({
  id: 'get',
  title: 'Get',
  summary: 'Reads one object.',
  returns: 'the object, or `null`',
  effect: 'read',
  palette: false,
  params: {
    target: targetParam({ verb: 'get' }),
    decode: flag(
      'decode',
      "Give a Secret's values as text. Those that are not text move to `binaryData`.",
    ),
  },
  run: async ({ target, decode }, call) => {
    const object = await getObject(target.cluster, target.ref, call.signal);
    return object && decode ? decodeSecret(object) : object;
  },
  interact: async ({ target }, call) => showDocument(await loadDocument(call, target)),
});

const clustersArg = optional(
  'clusters',
  z.array(text).min(1).meta({ title: 'a list of one or more aliases' }),
  'Several aliases in place of `cluster`. Without `namespace`, it shows all namespaces.',
);

/** Those of a table, as arguments or as selected rows. Undefined for just one. */
function severalClusters(call: Call): string[] | undefined {
  const selected = [...new Set(call.subjects.map(({ cluster }) => cluster))];
  const given = call.given(clustersArg);
  if (given && (call.args.cluster ?? call.args.connection))
    throw new OpsError('InvalidArgument', 'Give "clusters" without "cluster" or "connection".');
  return given ?? (selected.length > 1 ? selected : undefined);
}

async function askCluster<T>(
  call: Call,
  read: (cluster: Cluster, signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const keys = severalClusters(call);
  if (keys) {
    return call.work(`Connecting to ${listSome(keys)}`, (signal) =>
      askAnyCluster(keys, (key) => openCluster(call, key), read, signal),
    );
  }
  const cluster = await call.value(clusterParam);
  return call.work(`Connecting to ${cluster.alias}`, (signal) => read(cluster, signal));
}

const kindParam = askable<Resource>({
  args: [{ ...kindArg, isRequired: true }, apiVersionArg],
  given: async (call) => {
    // A namespace's row says where to look, and not for what.
    const type = call.subjects[0]?.name ? undefined : call.subjects[0]?.type;
    const kind = call.given(kindArg) ?? type?.kind;
    if (!kind) return undefined;
    const apiVersion = call.given(apiVersionArg) ?? type?.apiVersion;
    const resource = await askCluster(call, ({ discovery }, signal) =>
      discovery.resolve(kind, apiVersion, signal),
    );
    if (resource.verbs.includes('list')) return resource;
    throw new OpsError('InvalidArgument', `${resource.kind} objects cannot be listed.`);
  },
  ask: async (call) =>
    pickKind(call, await askCluster(call, (cluster, signal) => readKinds(cluster, {}, signal))),
});

const allNamespaces = flag('allNamespaces', 'List the objects of every namespace.');

/** From the palette a list covers all namespaces. */
const everywhere = askable({
  args: allNamespaces.args,
  given: async (call) => {
    if ((await call.value(allNamespaces)) || !(await call.value(kindParam)).namespaced) return true;
    return (call.args.namespace ?? call.subjects[0]?.namespace) ? false : undefined;
  },
  ask: () => true,
  otherwise: () => false,
});

const scopeParam: Param<string | undefined> = {
  args: argsOf(namespaceParam, everywhere),
  resolve: async (call) =>
    (await call.value(everywhere)) ? undefined : call.value(namespaceParam),
};

const listing = {
  type: kindParam,
  cluster: clusterParam,
  namespace: scopeParam,
  labelSelector: optional('labelSelector', anyText, 'Such as `app=web,tier in (api,db)`.'),
  fieldSelector: optional('fieldSelector', anyText, 'Such as `status.phase=Running`.'),
};

interface Table extends Selectors {
  readonly type: Resource;
  readonly clusters: readonly string[];
  readonly namespaces: readonly string[];
}

function openTable({ type, clusters, ...rest }: Table, { services }: Call): void {
  services.use(Panels).show(TABLE, { ...onClusters(clusters), ...ofKind(type), ...rest });
}

const tableClusters: Param<readonly string[]> = {
  args: argsOf(clusterParam, clustersArg),
  resolve: async (call) => severalClusters(call) ?? [(await call.value(clusterParam)).key],
};

/** None stands for all. */
const tableNamespaces: Param<readonly string[]> = {
  args: scopeParam.args,
  resolve: async (call) => {
    const { subjects } = call;
    if (subjects.length < 2 && !severalClusters(call))
      return [(await call.value(scopeParam)) ?? []].flat();
    const type = await call.value(kindParam);
    if (subjects.some((each) => each.type && !each.name && !sameKind(each.type, type)))
      throw new OpsError('InvalidArgument', 'A table shows one kind, and several are selected.');
    const wanted = subjects.length > 0 ? subjects : [{ namespace: call.given(namespaceArg) }];
    const names = wanted.flatMap(({ namespace }) => namespace ?? []);
    const isAll = names.length < wanted.length || (await call.value(allNamespaces));
    return isAll ? [] : [...new Set(names)];
  },
};

export const list = command({
  id: 'list',
  title: 'List',
  summary: 'Lists the objects of a kind. Interactively, it opens the live table.',
  returns: 'the objects',
  effect: 'read',
  palette: false,
  params: listing,
  run: ({ cluster, ...selection }, { signal }) => listObjects(cluster, selection, signal),
  interact: ({ cluster, namespace, ...rest }, call) =>
    openTable({ ...rest, clusters: [cluster.key], namespaces: namespace ? [namespace] : [] }, call),
});

export const showTable = command({
  id: 'showTable',
  title: 'List as a Table…',
  icon: 'table',
  summary:
    'Opens a live table of a kind, in one namespace or in all, on one cluster or on several.',
  effect: 'read',
  rowKeys: ['t'],
  menus: [
    ...onRows({ on: ['kind'], needs: 'list', section: 'inspect', inline: true }),
    ...onRows({ on: ['cluster', 'namespace'], section: 'inspect', order: 2 }),
  ],
  severalRows: true,
  params: {
    type: kindParam,
    clusters: tableClusters,
    namespaces: tableNamespaces,
    labelSelector: listing.labelSelector,
    fieldSelector: listing.fieldSelector,
  },
  run: openTable,
});
