import { namedNamespaces } from '../../editor/connection/namespaces';
import { showDocument } from '../../editor/documents/live-documents';
import { Panels } from '../../pages/panels/panels';
import {
  decodeSecret,
  getObject,
  listObjects,
  OpsError,
  pluralTitle,
  type Cluster,
  type Resource,
  type Selection,
} from '../../ops';
import { TABLE } from '../../pages/table/presenter';
import {
  anyText,
  apiVersionArg,
  argsOf,
  askable,
  clusterParam,
  command,
  flag,
  kindArg,
  kindsFor,
  namespaceParam,
  onRows,
  optional,
  pickKind,
  targetParam,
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

const kindParam = askable<Resource>({
  args: [{ ...kindArg, isRequired: true }, apiVersionArg],
  given: async (call) => {
    // A namespace's row says where to look, and not for what.
    const type = call.subjects[0]?.name ? undefined : call.subjects[0]?.type;
    const kind = call.given(kindArg) ?? type?.kind;
    if (!kind) return undefined;
    const { alias, discovery } = await call.value(clusterParam);
    const apiVersion = call.given(apiVersionArg) ?? type?.apiVersion;
    const resource = await call.work(`Connecting to ${alias}`, (signal) =>
      discovery.resolve(kind, apiVersion, signal),
    );
    if (resource.verbs.includes('list')) return resource;
    throw new OpsError('InvalidArgument', `${resource.kind} objects cannot be listed.`);
  },
  ask: async (call) => pickKind(call, await kindsFor(call, await call.value(clusterParam), {})),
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

function openTable(
  { cluster, type, namespace, ...selectors }: Selection & { cluster: Cluster; type: Resource },
  { services }: Call,
): void {
  const isLimited = type.namespaced && cluster.connection.namespaces.length > 0;
  const all = isLimited ? namedNamespaces(services, cluster) : [];
  services.use(Panels).show(TABLE, {
    cluster: cluster.key,
    type: { apiVersion: type.apiVersion, kind: type.kind },
    plural: pluralTitle(type),
    namespaces: namespace ? [namespace] : all,
    ...selectors,
  });
}

export const list = command({
  id: 'list',
  title: 'List',
  summary: 'Lists the objects of a kind. Interactively, it opens the live table.',
  returns: 'the objects',
  effect: 'read',
  palette: false,
  params: listing,
  run: ({ cluster, ...selection }, { signal }) => listObjects(cluster, selection, signal),
  interact: openTable,
});

export const showTable = command({
  id: 'showTable',
  title: 'List as a Table…',
  icon: 'table',
  summary: 'Opens a live table of a kind, in one namespace or in all.',
  effect: 'read',
  rowKeys: ['t'],
  menus: [
    ...onRows({ on: ['kind'], needs: 'list', section: 'inspect', inline: true }),
    ...onRows({ on: ['cluster', 'namespace'], section: 'inspect', order: 2 }),
  ],
  params: listing,
  run: openTable,
});
