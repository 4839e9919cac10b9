// What the bindings of a cluster give to whom. Other authorizers are not known here.
import {
  CLUSTER_ROLE,
  CLUSTER_ROLE_BINDING,
  hasCode,
  OpsError,
  refKey,
  refOf,
  ROLE,
  ROLE_BINDING,
  SERVICE_ACCOUNT,
  type Ref,
  type Role,
  type RoleBinding,
} from '../model';
import { allowedObjects, type AccessQuestion, type Requester } from './access';
import type { Cluster } from './clusters';
import type { Named } from './lookup';
import { listObjects } from './read';

export interface RbacSubject {
  readonly kind: string;
  readonly name: string;
  readonly namespace?: string;
}

/** One binding, with its role's rules. */
export interface Grant {
  readonly binding: Ref;
  readonly role: Ref;
  readonly subjects: readonly RbacSubject[];
  /** Null if there is no such role, and undefined if it may not be read. */
  readonly rules: NonNullable<Role['rules']> | null | undefined;
}

export interface Grants {
  readonly grants: readonly Grant[];
  /** The kinds that the user may not list, and that may hold more. */
  readonly unread: readonly string[];
}

const ACCOUNT_NAME = /^system:serviceaccount:([^:]+):[^:]+$/;

export function userNameOf({ kind, name, namespace = '' }: RbacSubject): string {
  return kind === SERVICE_ACCOUNT.kind ? `system:serviceaccount:${namespace}:${name}` : name;
}

/** With the groups that the server adds by itself. A person's other groups come from their login. */
export function requesterOf(user: string | undefined, groups: readonly string[] = []): Requester {
  const [, home] = ACCOUNT_NAME.exec(user ?? '') ?? [];
  if (!home && user?.startsWith('system:serviceaccount:')) {
    throw new OpsError(
      'InvalidArgument',
      'A ServiceAccount is written as system:serviceaccount:NAMESPACE:NAME.',
    );
  }
  const isAnonymous = user === 'system:anonymous' || groups.includes('system:unauthenticated');
  const implied = [
    ...(home ? [`system:serviceaccounts:${home}`, 'system:serviceaccounts'] : []),
    isAnonymous ? 'system:unauthenticated' : 'system:authenticated',
  ];
  return { user, groups: [...new Set([...groups, ...implied])] };
}

export function standsFor(subject: RbacSubject, { user, groups }: Requester): boolean {
  return subject.kind === 'Group' ? groups.includes(subject.name) : userNameOf(subject) === user;
}

export function subjectsOf({ metadata, subjects = [] }: RoleBinding): RbacSubject[] {
  return subjects.map(({ kind, name, namespace = metadata.namespace }) =>
    kind === SERVICE_ACCOUNT.kind ? { kind, name, namespace } : { kind, name },
  );
}

export function roleOf({ metadata: { namespace }, roleRef: { kind, name } }: RoleBinding): Named {
  return kind === ROLE.kind ? { ...ROLE, namespace, name } : { ...CLUSTER_ROLE, name };
}

/** The bindings that count in a namespace. Without one, those that count everywhere. */
export async function readGrants(
  cluster: Cluster,
  namespace: string | undefined,
  signal: AbortSignal,
): Promise<Grants> {
  const refusals = new Map<string, OpsError>();
  const list = (type: typeof ROLE, namespace?: string) =>
    listObjects(cluster, { type, namespace }, signal).catch((error: unknown) => {
      if (!hasCode(error, 'Forbidden')) throw error;
      refusals.set(type.kind, error);
      return [];
    });
  const [bindings, clusterBindings, roles, clusterRoles] = await Promise.all([
    namespace ? list(ROLE_BINDING, namespace) : [],
    list(CLUSTER_ROLE_BINDING),
    namespace ? list(ROLE, namespace) : [],
    list(CLUSTER_ROLE),
  ]);
  const nearest = refusals.get((namespace ? ROLE_BINDING : CLUSTER_ROLE_BINDING).kind);
  if (nearest && refusals.has(CLUSTER_ROLE_BINDING.kind)) throw nearest;

  const rulesByRole = new Map(
    [...roles, ...clusterRoles].map((role) => [
      refKey(refOf(cluster.alias, role)),
      (role as Role).rules ?? [],
    ]),
  );
  const grants = ([...bindings, ...clusterBindings] as RoleBinding[]).map((binding) => {
    const role = { cluster: cluster.alias, ...roleOf(binding) };
    return {
      binding: refOf(cluster.alias, binding),
      role,
      subjects: subjectsOf(binding),
      rules: rulesByRole.get(refKey(role)) ?? (refusals.has(role.kind) ? undefined : null),
    };
  });
  return { grants, unread: [...refusals.keys()].sort() };
}

export function grantsTo({ grants, unread }: Grants, requester: Requester): Grants {
  const own = grants.flatMap((grant) => {
    const subjects = grant.subjects.filter((subject) => standsFor(subject, requester));
    return subjects.length > 0 ? { ...grant, subjects } : [];
  });
  return { grants: own, unread };
}

export interface Holder extends Pick<Grant, 'binding' | 'role'> {
  readonly subject: RbacSubject;
  /** Set if the question names no object, and the right holds only for these. */
  readonly onlyNames?: readonly string[];
}

/** Who is given a right, once for each binding that gives it. */
export function holdersOf({ grants }: Grants, question: AccessQuestion): Holder[] {
  const { name } = question;
  return grants.flatMap(({ binding, role, subjects, rules }) => {
    const objects = allowedObjects({ rules: rules ?? [] }, question);
    const holders = subjects.map((subject) => ({ subject, binding, role }));
    if (objects === 'all') return holders;
    if (objects.length === 0) return [];
    if (name !== undefined) return objects.includes(name) ? holders : [];
    return holders.map((holder) => ({ ...holder, onlyNames: objects }));
  });
}
