import { notify } from '../../editor/ui/notify';
import { pick } from '../../editor/ui/prompts';
import { ReadOnlyDocuments } from '../../editor/ui/read-only-documents';
import {
  allowedOn,
  askAccess,
  groupBy,
  groupKind,
  readAccessRules,
  sortKinds,
  wrapWords,
  type AccessRules,
  type Resource,
} from '../../ops';
import {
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
  readName,
  required,
  text,
  type Param,
} from '../framework';

const VERBS = ['get', 'list', 'watch', 'create', 'update', 'patch', 'delete', 'deletecollection'];

const verb = required('verb', text, 'Such as `get` or `delete`.', ({ title }) => {
  const choice = (label: string) => ({ label, value: label });
  return pick(VERBS.map(choice), { title, placeholder: 'Verb', typed: choice });
});

const resource = askable<Resource>({
  args: [{ ...kindArg, isRequired: true }, apiVersionArg],
  given: async (call) => {
    const kind = call.given(kindArg);
    const { discovery } = await call.value(clusterParam);
    return kind === undefined
      ? undefined
      : discovery.resolve(kind, call.given(apiVersionArg), call.signal);
  },
  ask: async (call) => pickKind(call, await kindsFor(call, await call.value(clusterParam), {})),
});

const nameArg = optional('name', text, 'One object, or `namespace/name`. Default: all of them.');
const allNamespaces = flag('allNamespaces', 'Ask about every namespace at once.');

const place: Param<{ name?: string; namespace?: string }> = {
  args: argsOf(nameArg, namespaceParam, allNamespaces),
  resolve: async (call) => {
    const { name, namespace } = readName(call);
    const { namespaced, group, plural } = await call.value(resource);
    // A request for a namespace counts as one inside it.
    if (!namespaced)
      return { name, namespace: !group && plural === 'namespaces' ? name : undefined };
    if (await call.value(allNamespaces)) return { name };
    return { name, namespace: namespace ?? (await call.value(namespaceParam)) };
  },
};

export const canI = command({
  id: 'canI',
  title: 'Can I…',
  summary: 'Asks the server whether you may make a request, as `kubectl auth can-i` does.',
  returns: '`{ allowed, reason }`',
  effect: 'read',
  params: {
    cluster: clusterParam,
    verb,
    resource,
    subresource: optional('subresource', text, 'Such as `log`, `exec` or `scale`.'),
    place,
  },
  run: ({ cluster, place, ...question }, call) =>
    call.work(`Asking ${cluster.alias}`, (signal) =>
      askAccess(cluster, { ...question, ...place }, signal),
    ),
  show: ({ allowed, reason }, { cluster, verb, resource, subresource, place }) => {
    const what = [verb, [resource.plural, subresource].filter(Boolean).join('/'), place.name];
    const where = `${place.namespace ? `in ${place.namespace} ` : ''}on ${cluster.alias}`;
    const answer = allowed ? 'Yes, you are allowed to' : 'No, you are not allowed to';
    notify('info', `${answer} ${what.filter(Boolean).join(' ')} ${where}. ${reason}`);
  },
});

export const showPermissions = command({
  id: 'showPermissions',
  title: 'What Can I Do Here?',
  icon: 'key',
  summary: 'Lists what you may do with each kind in a namespace.',
  returns: '`{ kinds: [{ kind, allowed }], complete }`',
  effect: 'read',
  menus: onRows({ on: ['namespace'], section: 'inspect', order: 6 }),
  params: { cluster: clusterParam, namespace: namespaceParam },
  run: async ({ cluster, namespace }, call) => {
    const [rules, resources] = await call.work(`Asking ${cluster.alias}`, (signal) =>
      Promise.all([
        readAccessRules(cluster, namespace, signal),
        cluster.discovery.resources(signal),
      ]),
    );
    return permissionsOf(rules, resources);
  },
  show: async ({ kinds, complete }, { cluster, namespace }, { services }) => {
    const isReadOnly = (await cluster.connection.protection()) === 'readOnly';
    const remarks = [
      !complete && 'The server could not list all of its rules, so you may be allowed more.',
      isReadOnly && 'The cluster is read-only in Kube Ops, whatever the server allows.',
    ].filter((remark) => remark !== false);
    const otherwise = complete ? 'Nothing' : 'Not known';
    const sections = [...groupBy(kinds, ({ allowed }) => allowed.join(', ') || otherwise)]
      .sort(([, [a]], [, [b]]) => b.allowed.length - a.allowed.length)
      .map(([heading, members]) =>
        [heading, ...wrapWords(members.map(({ kind }) => kind).join(', '), 100)].join('\n  '),
      );
    const report = [`What you may do in ${namespace} on ${cluster.alias}`, ...remarks, ...sections];
    await services
      .use(ReadOnlyDocuments)
      .show(`Permissions in ${namespace} · ${cluster.alias}.txt`, `${report.join('\n\n')}\n`);
  },
});

/** A namespace's rules say nothing sure of cluster-scoped kinds: a Role may name them in vain. */
function permissionsOf(rules: AccessRules, resources: readonly Resource[]) {
  const kinds = sortKinds(resources.filter(({ namespaced }) => namespaced)).map((each) => ({
    kind: groupKind(each),
    allowed: allowedOn(rules, each),
  }));
  return { kinds, complete: rules.doubt === undefined };
}
