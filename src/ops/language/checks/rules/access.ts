import { PATH_SEGMENT, SUBDOMAIN } from '../formats';
import type { Rules } from './part';

const RBAC = 'rbac.authorization.k8s.io';

export const ACCESS_RULES: Rules = {
  'rbac.v1.PolicyRule': (rule) => {
    if (rule.object.kind === 'Role')
      rule.forbids('nonResourceURLs', 'in a Role, but only in a ClusterRole');
    if (rule.has('nonResourceURLs')) {
      for (const field of ['apiGroups', 'resources', 'resourceNames'])
        rule.atMostOne('nonResourceURLs', field);
    } else {
      rule.needs('apiGroups', 'in a rule. The core group is ""');
      rule.needs('resources');
    }
  },
  'rbac.v1.RoleRef': (role) => {
    role.among('apiGroup', [RBAC]);
    role.matches('name', PATH_SEGMENT);
    if (role.object.kind === 'RoleBinding') role.among('kind', ['Role', 'ClusterRole']);
    else role.among('kind', ['ClusterRole'], 'in a ClusterRoleBinding');
  },
  'rbac.v1.Subject': (subject) => {
    const kind = subject.text('kind');
    subject.among('kind', ['ServiceAccount', 'User', 'Group']);
    if (kind === 'User' || kind === 'Group') subject.among('apiGroup', [RBAC]);
    if (kind !== 'ServiceAccount') return;
    subject.matches('name', SUBDOMAIN);
    subject.forbids('apiGroup', 'for a ServiceAccount');
    if (subject.object.kind === 'ClusterRoleBinding')
      subject.needs('namespace', 'for a ServiceAccount in a ClusterRoleBinding');
  },
};
