import { notify, runInteractively } from '../../editor/ui/notify';
import { ReadOnlyDocuments } from '../../editor/ui/read-only-documents';
import {
  askAccess,
  holderSections,
  holdersOf,
  listSome,
  OpsError,
  readGrants,
  sectionsAsText,
  SERVICE_ACCOUNT,
  type Cluster,
  type Requester,
} from '../../ops';
import { clusterParam, command, onRows, type Call } from '../framework';
import {
  describeRequest,
  describeRequester,
  otherParam,
  questionParam,
  requesterParam,
  type Question,
} from './params';

interface Asking {
  readonly cluster: Cluster;
  readonly question: Question;
  readonly requester?: Requester;
}

function ask({ cluster, question, requester }: Asking, call: Call) {
  return call.work(`Asking ${cluster.alias}`, (signal) =>
    askAccess(cluster, question, signal, requester),
  );
}

function tell(answer: { allowed: boolean; reason: string }, asking: Asking, call: Call): void {
  const { cluster, question, requester } = asking;
  const who = requester ? `${describeRequester(requester)} is` : 'you are';
  const verdict = answer.allowed ? `Yes, ${who}` : `No, ${who} not`;
  const message = `${verdict} allowed to ${describeRequest(question)} on ${cluster.alias}. ${answer.reason}`;
  const permissions = () =>
    runInteractively('showPermissions', {
      cluster: cluster.key,
      namespace: question.namespace,
      as: requester?.user,
      asGroups: requester && [...requester.groups],
    });
  const next = { 'Show Permissions': permissions, 'Who Can?': () => showHolders(asking, call) };
  notify('info', message, answer.allowed ? {} : next);
}

export const canI = command({
  id: 'canI',
  title: 'Can I…',
  summary:
    'Asks the server whether you, or someone else, may make a request, as `kubectl auth can-i` does.',
  returns: '`{ allowed, reason }`. Where RBAC allows it, `reason` names the binding',
  effect: 'read',
  params: { cluster: clusterParam, requester: requesterParam, question: questionParam() },
  run: ask,
  show: tell,
});

export const canSubject = command({
  id: 'canSubject',
  title: 'Check a Permission…',
  summary: 'Lets you choose a ServiceAccount, a user or a group, and then does what `canI` does.',
  returns: '`{ allowed, reason }`',
  effect: 'read',
  menus: onRows({ kinds: [SERVICE_ACCOUNT], section: 'inspect', order: 7, more: true }),
  params: { cluster: clusterParam, requester: otherParam, question: questionParam() },
  run: ask,
  show: tell,
});

function grantsFor({ cluster, question }: Asking, call: Call) {
  return call.work(`Reading the bindings of ${cluster.alias}`, (signal) =>
    readGrants(cluster, question.namespace, signal),
  );
}

async function showHolders(asking: Asking, call: Call): Promise<void> {
  const { cluster, question } = asking;
  const grants = await grantsFor(asking, call);
  const title = `Who can ${describeRequest(question)}`;
  const holders = holdersOf(grants, question);
  const text = sectionsAsText(holderSections(`${title} on ${cluster.alias}`, grants, holders));
  await call.services.use(ReadOnlyDocuments).show(`${title} · ${cluster.alias}.txt`, text);
}

export const whoCan = command({
  id: 'whoCan',
  title: 'Who Can…',
  summary: 'Lists the subjects that RBAC allows to make a request, with the binding of each.',
  returns: '`[{ subject: { kind, name, namespace }, binding, role }]`',
  effect: 'read',
  menus: onRows({ on: ['object', 'kind'], section: 'inspect', order: 9, more: true }),
  params: { cluster: clusterParam, question: questionParam(true) },
  run: async (asking, call) => {
    const grants = await grantsFor(asking, call);
    if (grants.unread.length > 0) {
      const kinds = listSome(grants.unread.map((kind) => `${kind}s`));
      const message = `The answer would not be whole: you are not allowed to list ${kinds}.`;
      throw new OpsError('Forbidden', message, { cluster: asking.cluster.alias });
    }
    return holdersOf(grants, asking.question).filter(({ onlyNames }) => !onlyNames);
  },
  interact: showHolders,
});
