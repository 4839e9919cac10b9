import { answersTo } from '../../editor/ui/answers';
import { pick, type Choice } from '../../editor/ui/prompts';
import {
  listObjects,
  POD,
  qualifiedName,
  readGrants,
  requesterOf,
  sameKind,
  SERVICE_ACCOUNT,
  tolerating,
  userNameOf,
  type AccessQuestion,
  type RbacSubject,
  type Requester,
  type Resource,
} from '../../ops';
import {
  apiVersionArg,
  argsOf,
  askable,
  clusterParam,
  flag,
  kindArg,
  kindsFor,
  namespaceParam,
  optional,
  pickKind,
  readName,
  text,
  textList,
  type Call,
  type Param,
} from '../framework';

export interface Question extends AccessQuestion {
  readonly namespace?: string;
}

type Action = Pick<Question, 'verb' | 'subresource'>;

const VERBS = ['get', 'list', 'watch', 'create', 'update', 'patch', 'delete', 'deletecollection'];
const OF_PODS = [
  { label: 'logs', value: { verb: 'get', subresource: 'log' } },
  { label: 'exec', value: { verb: 'create', subresource: 'exec' } },
  { label: 'port-forward', value: { verb: 'create', subresource: 'portforward' } },
];
const SCALE = { label: 'scale', value: { verb: 'patch', subresource: 'scale' } };

const verbArg = optional('verb', text, 'Such as `get` or `delete`.');
const subresourceArg = optional('subresource', text, 'Such as `log`, `exec` or `scale`.');
const nameArg = optional('name', text, 'One object, or `namespace/name`. Default: all of them.');
const allNamespaces = flag('allNamespaces', 'Ask about every namespace at once.');

function pickAction(call: Call, resource: Resource): Promise<Action> {
  const plain = (verb: string) => ({ label: verb, value: { verb } });
  const special = [
    ...(sameKind(resource, POD) ? OF_PODS : []),
    ...(resource.subresources.includes('scale') ? [SCALE] : []),
  ].map((choice) => ({ ...choice, description: describeRequest({ ...choice.value, resource }) }));
  return pick([...VERBS.map(plain), ...special], {
    title: call.title,
    placeholder: `What to do with ${resource.plural}`,
    typed: plain,
    answers: answersTo(call.services, 'verb'),
  });
}

/** A request to ask about. With `isAboutRow`, the clicked row is its kind and its object. */
export function questionParam(isAboutRow = false): Param<Question> {
  const rowOf = (call: Call) => (isAboutRow ? call.subjects[0] : undefined);
  const resourceParam = askable<Resource>({
    args: [{ ...kindArg, isRequired: true }, apiVersionArg],
    given: async (call) => {
      const [kind, type] = [call.given(kindArg), rowOf(call)?.type];
      const { discovery } = await call.value(clusterParam);
      return kind === undefined
        ? type && discovery.require(type, call.signal)
        : discovery.resolve(kind, call.given(apiVersionArg), call.signal);
    },
    ask: async (call) => pickKind(call, await kindsFor(call, await call.value(clusterParam), {})),
  });
  const actionParam = askable<Action>({
    args: [{ ...verbArg, isRequired: true }, subresourceArg],
    given: (call) => {
      const verb = call.given(verbArg);
      return verb === undefined ? undefined : { verb };
    },
    ask: async (call) => pickAction(call, await call.value(resourceParam)),
  });
  return {
    args: argsOf(actionParam, resourceParam, nameArg, namespaceParam, allNamespaces),
    async resolve(call) {
      const action = {
        subresource: call.given(subresourceArg),
        ...(await call.value(actionParam)),
      };
      const resource = await call.value(resourceParam);
      const { name = rowOf(call)?.name, namespace } = readName(call);
      const question = { ...action, resource, name };
      const { namespaced, group, plural } = resource;
      // A request for a namespace counts as one inside it.
      if (!namespaced)
        return { ...question, namespace: !group && plural === 'namespaces' ? name : undefined };
      if (await call.value(allNamespaces)) return question;
      return { ...question, namespace: namespace ?? (await call.value(namespaceParam)) };
    },
  };
}

/** `create pods/exec web in shop` */
export function describeRequest({ verb, resource, subresource, name, namespace }: Question) {
  const path = [resource.plural, subresource].filter(Boolean).join('/');
  return [verb, path, name, namespace && `in ${namespace}`].filter(Boolean).join(' ');
}

const asArg = optional(
  'as',
  text,
  'Check as this user, or as `system:serviceaccount:NAMESPACE:NAME`. Default: you.',
);
const asGroupsArg = optional('asGroups', textList, 'The groups of that user, or groups alone.');

/** Undefined for the user themselves. */
export const requesterParam: Param<Requester | undefined> = {
  args: argsOf(asArg, asGroupsArg),
  resolve(call) {
    const [user, groups = []] = [call.given(asArg), call.given(asGroupsArg)];
    return user !== undefined || groups.length > 0 ? requesterOf(user, groups) : undefined;
  },
};

/** Someone else: the clicked ServiceAccount, or whoever a person picks. */
export const otherParam = askable<Requester>({
  args: requesterParam.args,
  given: (call) => {
    const { type, name, namespace } = call.subjects[0] ?? {};
    return type && name && sameKind(type, SERVICE_ACCOUNT)
      ? requesterOf(userNameOf({ kind: type.kind, name, namespace }))
      : call.value(requesterParam);
  },
  ask: pickSubject,
});

async function pickSubject(call: Call): Promise<Requester> {
  const [cluster, namespace] = [await call.value(clusterParam), await call.value(namespaceParam)];
  const unlessForbidden = tolerating('Forbidden');
  const load = async (signal: AbortSignal) => {
    const [accounts = [], bound] = await Promise.all([
      listObjects(cluster, { type: SERVICE_ACCOUNT, namespace }, signal).catch(unlessForbidden),
      readGrants(cluster, namespace, signal).catch(unlessForbidden),
    ]);
    const all = [
      ...accounts.map(({ kind, metadata: { name } }) => ({ kind, name, namespace })),
      ...(bound?.grants ?? []).flatMap(({ subjects }) => subjects),
    ].map(choiceOf);
    return [...new Map(all.map((choice) => [choice.id, choice])).values()];
  };
  const subject = await pick(load, {
    title: `${call.title} in ${namespace} on ${cluster.alias}`,
    placeholder: "A ServiceAccount, a user or a group, or type a user's name",
    typed: (name) => ({ ...choiceOf({ kind: 'User', name }), id: name }),
    answers: answersTo(call.services, 'subject', cluster.alias),
  });
  return subject.kind === 'Group'
    ? requesterOf(undefined, [subject.name])
    : requesterOf(userNameOf(subject));
}

function choiceOf(subject: RbacSubject): Choice<RbacSubject> {
  const label = qualifiedName(subject);
  return { id: `${subject.kind} ${label}`, label, description: subject.kind, value: subject };
}

export function describeRequester({ user, groups: [group = ''] }: Requester): string {
  return user ?? `group ${group}`;
}
