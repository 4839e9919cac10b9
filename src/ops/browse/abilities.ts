import {
  allowedObjects,
  isSurelyForbidden,
  STREAMS,
  type AccessQuestion,
  type AccessRules,
  type Resource,
} from '../cluster';
import { listSome } from '../model';

interface Need extends Pick<AccessQuestion, 'subresource'> {
  readonly verb: string;
  /** By default the row's own kind. */
  readonly resource?: AccessQuestion['resource'];
}

const core = (plural: string) => ({ group: '', plural });
const PODS = core('pods');
const stream = (subresource: string) => ({ verb: 'create', resource: PODS, subresource });

/** What a row's commands need of RBAC. Each takes all that is listed for it. */
const ABILITIES = {
  get: [{ verb: 'get' }],
  list: [{ verb: 'list' }],
  create: [{ verb: 'create' }],
  patch: [{ verb: 'patch' }],
  delete: [{ verb: 'delete' }],
  scale: [{ verb: 'patch', subresource: 'scale' }],
  logs: [{ verb: 'get', resource: PODS, subresource: 'log' }],
  exec: [stream('exec')],
  forward: [stream('portforward')],
  debug: [
    { verb: 'patch', resource: PODS, subresource: 'ephemeralcontainers' },
    stream('attach'),
    stream('exec'),
  ],
  events: [{ verb: 'list', resource: core('events') }],
  createConfigMap: [{ verb: 'create', resource: core('configmaps') }],
  createPod: [{ verb: 'create', resource: PODS }],
  createSecret: [{ verb: 'create', resource: core('secrets') }],
  createService: [{ verb: 'create', resource: core('services') }],
  createJob: [{ verb: 'create', resource: { group: 'batch', plural: 'jobs' } }],
} satisfies Record<string, readonly Need[]>;

export type Ability = keyof typeof ABILITIES;

/** What the rules surely forbid on the row of a kind, or of its object with this name. */
export function deniedAbilities(rules: AccessRules, own: Resource, name?: string): Ability[] {
  const isDenied = (need: Need) => {
    const { resource = own, subresource } = need;
    const isOwn = resource.group === own.group && resource.plural === own.plural;
    return verbsFor(need, rules).every((verb) =>
      isSurelyForbidden(rules, { verb, resource, subresource, name: isOwn ? name : undefined }),
    );
  };
  return (Object.keys(ABILITIES) as Ability[]).filter((ability) =>
    ABILITIES[ability].some(isDenied),
  );
}

/** Any one of them will do. */
function verbsFor({ verb, subresource = '' }: Need, { connectsWithGet }: AccessRules): string[] {
  return connectsWithGet && STREAMS.includes(subresource) ? [verb, 'get'] : [verb];
}

const VERBS = ['get', 'list', 'watch', 'create', 'update', 'patch', 'delete'];
const OF_PODS = ['logs', 'exec', 'forward', 'debug'] as const;

/** What the rules allow on a kind, such as `get` or `patch (only web)`. */
export function allowedOn(rules: AccessRules, resource: Resource): string[] {
  const isPod = resource.group === PODS.group && resource.plural === PODS.plural;
  const abilities: Ability[] = [
    ...(resource.subresources.includes('scale') ? (['scale'] as const) : []),
    ...(isPod ? OF_PODS : []),
  ];
  const needs: (readonly [string, readonly Need[]])[] = [
    ...VERBS.filter((verb) => resource.verbs.includes(verb)).map(
      (verb) => [verb, [{ verb }]] as const,
    ),
    ...abilities.map((ability) => [ability, ABILITIES[ability]] as const),
  ];
  const objectsFor = (need: Need) => {
    const allowed = verbsFor(need, rules).map((verb) =>
      allowedObjects(rules, { verb, resource, subresource: need.subresource }),
    );
    return allowed.includes('all') ? 'all' : [...new Set(allowed.flat())];
  };
  return needs.flatMap(([word, all]) => {
    const [first, ...others] = all.map(objectsFor).filter((objects) => objects !== 'all');
    if (!first) return word;
    const names = first.filter((name) => others.every((each) => each.includes(name)));
    return names.length > 0 ? `${word} (only ${listSome(names)})` : [];
  });
}
