import { ReadOnlyDocuments } from '../../editor/ui/read-only-documents';
import {
  accessRulesOf,
  allowedOn,
  grantSections,
  grantsTo,
  groupBy,
  groupKind,
  readAccessRules,
  readGrants,
  sectionsAsText,
  SERVICE_ACCOUNT,
  sortKinds,
  wrapWords,
  type Cluster,
  type Requester,
} from '../../ops';
import { clusterParam, command, namespaceParam, onRows, type Call } from '../framework';
import { describeRequester, otherParam, requesterParam } from './params';

interface Scope {
  readonly cluster: Cluster;
  readonly namespace: string;
}

/** A namespace's rules say nothing sure of cluster-scoped kinds: a Role may name them in vain. */
async function namespacedKinds({ discovery }: Cluster, signal: AbortSignal) {
  return sortKinds((await discovery.resources(signal)).filter(({ namespaced }) => namespaced));
}

async function readOwn({ cluster, namespace }: Scope, call: Call) {
  const [rules, resources] = await call.work(`Asking ${cluster.alias}`, (signal) =>
    Promise.all([readAccessRules(cluster, namespace, signal), namespacedKinds(cluster, signal)]),
  );
  const kinds = resources.map((each) => ({
    kind: groupKind(each),
    allowed: allowedOn(rules, each),
  }));
  return { kinds, complete: rules.doubt === undefined };
}

async function showOwn(scope: Scope, call: Call): Promise<void> {
  const { cluster, namespace } = scope;
  const { kinds, complete } = await readOwn(scope, call);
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
  await call.services
    .use(ReadOnlyDocuments)
    .show(`Permissions in ${namespace} · ${cluster.alias}.txt`, `${report.join('\n\n')}\n`);
}

function readGiven({ cluster, namespace }: Scope, requester: Requester, call: Call) {
  return call.work(`Reading the bindings of ${cluster.alias}`, async (signal) =>
    grantsTo(await readGrants(cluster, namespace, signal), requester),
  );
}

async function readOthers(scope: Scope, requester: Requester, call: Call) {
  const { grants, unread } = await readGiven(scope, requester, call);
  const rulesOf = (some: typeof grants) =>
    accessRulesOf(
      scope.cluster,
      some.flatMap(({ rules }) => rules ?? []),
      call.signal,
    );
  const [resources, whole, parts] = await Promise.all([
    namespacedKinds(scope.cluster, call.signal),
    rulesOf(grants),
    Promise.all(grants.map(async (grant) => ({ ...grant, rules: await rulesOf([grant]) }))),
  ]);
  const kinds = resources.map((each) => ({
    kind: groupKind(each),
    allowed: allowedOn(whole, each),
    bindings: parts.flatMap(({ binding, rules }) =>
      allowedOn(rules, each).length > 0 ? binding : [],
    ),
  }));
  return { kinds, complete: unread.length === 0 };
}

async function showOthers(scope: Scope, requester: Requester, call: Call): Promise<void> {
  const { cluster, namespace } = scope;
  const who = describeRequester(requester);
  const title = `What ${who} may do in ${namespace} on ${cluster.alias}`;
  const text = sectionsAsText(grantSections(title, await readGiven(scope, requester, call)));
  const short = who.replace(/^system:serviceaccount:.*:/, '');
  await call.services
    .use(ReadOnlyDocuments)
    .show(`Permissions of ${short} · ${cluster.alias}.txt`, text);
}

export const showPermissions = command({
  id: 'showPermissions',
  title: 'What Can I Do Here?',
  icon: 'key',
  summary: 'Lists what you, or someone else, may do with each kind in a namespace.',
  returns:
    '`{ kinds: [{ kind, allowed }], complete }`. With `as`, only RBAC is checked, and each kind lists the `bindings` that allow it',
  effect: 'read',
  menus: onRows({ on: ['namespace'], section: 'inspect', order: 6 }),
  params: { cluster: clusterParam, namespace: namespaceParam, requester: requesterParam },
  run: ({ requester, ...scope }, call) =>
    requester ? readOthers(scope, requester, call) : readOwn(scope, call),
  interact: ({ requester, ...scope }, call) =>
    requester ? showOthers(scope, requester, call) : showOwn(scope, call),
});

export const showSubjectPermissions = command({
  id: 'showSubjectPermissions',
  title: 'Show Permissions…',
  summary:
    'Lets you choose a ServiceAccount, a user or a group, and then does what `showPermissions` does.',
  returns: '`{ kinds: [{ kind, allowed, bindings }], complete }`',
  effect: 'read',
  menus: onRows({ kinds: [SERVICE_ACCOUNT], section: 'inspect', order: 7, more: true }),
  params: { cluster: clusterParam, namespace: namespaceParam, requester: otherParam },
  run: ({ requester, ...scope }, call) => readOthers(scope, requester, call),
  interact: ({ requester, ...scope }, call) => showOthers(scope, requester, call),
});
