import { serverVersion } from '../connection';
import { hasCode } from '../model';
import type { Cluster } from './clusters';
import { requestJson } from './json-request';
import type { Resource } from './resource';

/** A request, as an authorizer sees it. */
export interface AccessQuestion {
  readonly verb: string;
  readonly resource: Pick<Resource, 'group' | 'plural'>;
  readonly subresource?: string;
  readonly name?: string;
}

/** Someone other than the user, as an authorizer sees them. */
export interface Requester {
  readonly user?: string;
  readonly groups: readonly string[];
}

interface AccessRule {
  readonly verbs: readonly string[];
  readonly apiGroups?: readonly string[];
  readonly resources?: readonly string[];
  readonly resourceNames?: readonly string[];
}

/** What the user may do in one namespace. */
export interface AccessRules {
  readonly rules: readonly AccessRule[];
  /** Why more may be allowed than the rules say. */
  readonly doubt?: string;
  /** `get` on `pods/exec` and its like is enough to connect, as it is before Kubernetes 1.35. */
  readonly connectsWithGet: boolean;
}

/** The subresources of a pod that are streams. SPDY opens one with `create`, and a WebSocket with `get`. */
export const STREAMS = ['exec', 'attach', 'portforward'];
const FIRST_MINOR_NEEDING_CREATE = 35;

/** The server's own answer. Without a namespace it is about all of them. */
export async function askAccess(
  cluster: Cluster,
  { resource: { group, plural }, ...question }: AccessQuestion & { readonly namespace?: string },
  signal: AbortSignal,
  requester?: Requester,
): Promise<{ allowed: boolean; reason: string }> {
  const spec = { resourceAttributes: { ...question, group, resource: plural }, ...requester };
  const { namespace } = question;
  const asking = requester
    ? review(cluster, 'SubjectAccess', spec, signal).catch((error: unknown) => {
        // The administrator of a namespace may ask only there.
        if (!namespace || !hasCode(error, 'Forbidden')) throw error;
        return review(cluster, 'LocalSubjectAccess', spec, signal, namespace);
      })
    : review(cluster, 'SelfSubjectAccess', spec, signal);
  const { allowed, reason, evaluationError } = (await asking) as {
    allowed: boolean;
    reason?: string;
    evaluationError?: string;
  };
  const told = [reason, evaluationError].filter(Boolean).join('; ');
  return { allowed, reason: told || (allowed ? 'The server allows it.' : 'No rule allows it.') };
}

export async function readAccessRules(
  cluster: Cluster,
  namespace: string,
  signal: AbortSignal,
): Promise<AccessRules> {
  const status = (await review(cluster, 'SelfSubjectRules', { namespace }, signal)) as {
    resourceRules?: AccessRule[] | null;
    incomplete?: boolean;
    evaluationError?: string;
  };
  const unlisted = status.incomplete ? 'an authorizer cannot list its rules' : undefined;
  const rules = await accessRulesOf(cluster, status.resourceRules ?? [], signal);
  return { ...rules, doubt: status.evaluationError ?? unlisted };
}

export async function accessRulesOf(
  cluster: Cluster,
  rules: readonly AccessRule[],
  signal: AbortSignal,
): Promise<AccessRules> {
  // Few roles are like that, so the others are spared the request.
  const connectsWithGet =
    reliesOnGet(rules) && (await minorVersion(cluster, signal)) < FIRST_MINOR_NEEDING_CREATE;
  return { rules, connectsWithGet };
}

function reliesOnGet(rules: readonly AccessRule[]): boolean {
  const resource = { group: '', plural: 'pods' };
  return STREAMS.some((subresource) => {
    const allowed = (verb: string) => allowedObjects({ rules }, { verb, resource, subresource });
    const [get, create] = [allowed('get'), allowed('create')];
    return (get === 'all' || get.length > 0) && create !== 'all';
  });
}

/** 0 if the server does not tell, so that nothing is withheld on a guess. */
async function minorVersion({ connection }: Cluster, signal: AbortSignal): Promise<number> {
  const version = await serverVersion(connection.transport, signal).catch(() => undefined);
  return Number(/^v1\.(\d+)/.exec(String(version?.gitVersion))?.[1] ?? 0);
}

async function review(
  { connection }: Cluster,
  about: `${'Self' | 'Local' | ''}SubjectAccess` | 'SelfSubjectRules',
  spec: object,
  signal: AbortSignal,
  namespace?: string,
): Promise<unknown> {
  const [apiVersion, kind] = ['authorization.k8s.io/v1', `${about}Review`];
  const scope = namespace ? `/namespaces/${encodeURIComponent(namespace)}` : '';
  const { body } = await requestJson(connection.transport, {
    method: 'POST',
    path: `/apis/${apiVersion}${scope}/${kind.toLowerCase()}s`,
    body: { apiVersion, kind, metadata: { namespace }, spec },
    signal,
  });
  return (body as { status: unknown }).status;
}

/** The objects on which the rules allow a request: all, or those of some names, which may be none. */
export function allowedObjects(
  { rules }: Pick<AccessRules, 'rules'>,
  { verb, resource: { group, plural }, subresource }: AccessQuestion,
): 'all' | string[] {
  const spellings = subresource ? [`${plural}/${subresource}`, `*/${subresource}`] : [plural];
  const has = (listed: readonly string[] = [], ...wanted: string[]) =>
    listed.some((each) => each === '*' || wanted.includes(each));
  const names = rules
    .filter((rule) => has(rule.verbs, verb) && has(rule.apiGroups, group))
    .filter((rule) => has(rule.resources, ...spellings))
    .map(({ resourceNames = [] }) => resourceNames);
  return names.some(({ length }) => length === 0) ? 'all' : [...new Set(names.flat())];
}

/** Without a name, it takes that no object at all is allowed. */
export function isSurelyForbidden(rules: AccessRules, question: AccessQuestion): boolean {
  const allowed = allowedObjects(rules, question);
  if (rules.doubt !== undefined || allowed === 'all') return false;
  return question.name === undefined ? allowed.length === 0 : !allowed.includes(question.name);
}
