import {
  describeUnread,
  Lookup,
  namedAs,
  roleOf,
  standsFor,
  subjectsOf,
  userNameOf,
} from '../../cluster';
import {
  CLUSTER_ROLE_BINDING,
  ROLE_BINDING,
  SERVICE_ACCOUNT,
  type KubeObject,
  type Role,
  type RoleBinding,
} from '../../model';
import { dim, fields, link, note, otherFields, section, someRows, table } from '../layout';
import type { Section } from '../sections';

const RULE_COLUMNS = ['Resources', 'Names', 'Verbs'];
const MOST_RULES = 300;

export function roleDetails(role: KubeObject): Section[] {
  const { aggregationRule } = role as Role;
  const rows = ruleRows((role as Role).rules);
  return section('Rules', [
    ...fields(otherFields({ aggregationRule })),
    ...(rows.length > 0 ? table(RULE_COLUMNS, rows) : note('None')),
  ]);
}

export function bindingDetails(object: KubeObject, lookup: Lookup): Section[] {
  const binding = object as RoleBinding;
  const role = roleOf(binding);
  const subjects = (binding.subjects ?? []).map(({ kind, name, namespace }) => {
    const home = namespace ?? binding.metadata.namespace;
    const isAccount = kind === SERVICE_ACCOUNT.kind;
    const account = { ...SERVICE_ACCOUNT, namespace: home, name };
    return [dim(kind), isAccount ? link(lookup, account) : name, isAccount ? home : ''];
  });
  return [
    ...section(object.kind, fields([['Role', link(lookup, role, `${role.kind} ${role.name}`)]])),
    ...section('Subjects', table(['Kind', 'Name', 'Namespace'], subjects)),
  ];
}

export function serviceAccountDetails(account: KubeObject, outer: Lookup): Section[] {
  const { apiVersion, kind, metadata, ...content } = account;
  const lookup = new Lookup(outer.cluster, outer.watch);
  const bindings = [
    ...lookup.listAnywhere(ROLE_BINDING, metadata.namespace),
    ...lookup.list(CLUSTER_ROLE_BINDING, {}),
  ] as RoleBinding[];
  const rows = bindings
    .filter((binding) => binds(binding, account))
    .flatMap((binding) => {
      const named = roleOf(binding);
      const role = lookup.get(named);
      const rules = role
        ? ruleRows((role as Role).rules)
        : [[dim(role === null ? 'no such role' : 'not read')]];
      return rules.map(([resources, names, verbs]) => [
        resources,
        names,
        verbs,
        binding.metadata.namespace ?? 'all',
        link(lookup, named),
        link(lookup, namedAs(binding)),
      ]);
    });
  const unread = describeUnread(lookup);
  const rules = [
    ...someRows([...RULE_COLUMNS, 'Namespace', 'Role', 'Binding'], rows, MOST_RULES, (row) => row),
    ...note(rows.length === 0 && !unread ? 'No binding names it.' : unread),
    ...note('What every user or every ServiceAccount of the cluster may do is left out.'),
  ];
  return [
    ...section('ServiceAccount', fields(otherFields(content))),
    ...section('Rules', lookup.isLoading ? note('Loading…') : rules),
  ];
}

/** Leaves out what every user or every ServiceAccount is given. */
function binds(binding: RoleBinding, { kind, metadata: { name, namespace } }: KubeObject): boolean {
  const user = userNameOf({ kind, name, namespace });
  const groups = [`system:serviceaccounts:${namespace ?? ''}`];
  return subjectsOf(binding).some((subject) => standsFor(subject, { user, groups }));
}

export function ruleRows(rules: Role['rules']): string[][] {
  return (rules ?? []).map((rule) => {
    const { apiGroups = [], resources = [], nonResourceURLs = [], resourceNames = [] } = rule;
    const qualified = apiGroups.flatMap((group) =>
      resources.map((resource) => (group ? `${resource}.${group}` : resource)),
    );
    return [[...qualified, ...nonResourceURLs], resourceNames, rule.verbs].map((words) =>
      words.join(', '),
    );
  });
}
