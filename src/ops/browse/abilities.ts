import {
  allowedObjects,
  isSurelyForbidden,
  type AccessQuestion,
  type AccessRules,
  type Resource,
} from '../cluster';
import { listSome } from '../model';

interface Need extends Pick<AccessQuestion, 'subresource'> {
  /** Any one of them will do. */
  readonly verbs: readonly string[];
  /** By default the row's own kind. */
  readonly resource?: AccessQuestion['resource'];
}

const core = (plural: string) => ({ group: '', plural });
const PODS = core('pods');
/** SPDY needs `create`. Before Kubernetes 1.35, `get` is enough for a WebSocket. */
const CONNECT = ['get', 'create'];

/** What a row's commands need of RBAC. */
const ABILITIES = {
  get: { verbs: ['get'] },
  list: { verbs: ['list'] },
  create: { verbs: ['create'] },
  patch: { verbs: ['patch'] },
  delete: { verbs: ['delete'] },
  scale: { verbs: ['patch'], subresource: 'scale' },
  logs: { verbs: ['get'], resource: PODS, subresource: 'log' },
  exec: { verbs: CONNECT, resource: PODS, subresource: 'exec' },
  forward: { verbs: CONNECT, resource: PODS, subresource: 'portforward' },
  debug: { verbs: ['patch'], resource: PODS, subresource: 'ephemeralcontainers' },
  events: { verbs: ['list'], resource: core('events') },
  createConfigMap: { verbs: ['create'], resource: core('configmaps') },
  createSecret: { verbs: ['create'], resource: core('secrets') },
  createService: { verbs: ['create'], resource: core('services') },
  createJob: { verbs: ['create'], resource: { group: 'batch', plural: 'jobs' } },
} satisfies Record<string, Need>;

export type Ability = keyof typeof ABILITIES;

/** What the rules surely forbid on the row of a kind, or of its object with this name. */
export function deniedAbilities(rules: AccessRules, own: Resource, name?: string): Ability[] {
  const isDenied = ({ verbs, resource = own, subresource }: Need) => {
    const isOwn = resource.group === own.group && resource.plural === own.plural;
    return verbs.every((verb) =>
      isSurelyForbidden(rules, { verb, resource, subresource, name: isOwn ? name : undefined }),
    );
  };
  return (Object.keys(ABILITIES) as Ability[]).filter((ability) => isDenied(ABILITIES[ability]));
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
  const needs: (readonly [string, Need])[] = [
    ...VERBS.filter((verb) => resource.verbs.includes(verb)).map(
      (verb) => [verb, { verbs: [verb] }] as const,
    ),
    ...abilities.map((ability) => [ability, ABILITIES[ability]] as const),
  ];
  return needs.flatMap(([word, { verbs, subresource }]) => {
    const allowed = verbs.map((verb) => allowedObjects(rules, { verb, resource, subresource }));
    if (allowed.includes('all')) return word;
    // A request to create names no object, so a rule with names never allows one.
    const names = word === 'create' ? [] : [...new Set(allowed.flat())];
    return names.length > 0 ? `${word} (only ${listSome(names)})` : [];
  });
}
