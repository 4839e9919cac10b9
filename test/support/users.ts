import { kubeconfigText } from './cluster';
import { tempFile } from './files';
import { kubectl } from './kubectl';
import { uniqueName } from './namespaces';

interface Rule {
  /** By default, all. */
  apiGroups?: string[];
  resources: string[];
  verbs: string[];
  resourceNames?: string[];
}

/** The administrator's `cluster` and `user` entries, with certificates inline. */
export async function adminEntries() {
  const config = await kubectl.json('config', 'view', '--minify', '--flatten');
  return { cluster: config.clusters[0].cluster, user: config.users[0].user };
}

/** A ServiceAccount that may do only what `rules` allow, and only in `namespace`. */
export async function limitedUser(namespace: string, rules: Rule[]) {
  const name = uniqueName('user');
  const metadata = { name, namespace };
  const apiVersion = 'rbac.authorization.k8s.io/v1';
  await kubectl.create([
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
    {
      apiVersion,
      kind: 'Role',
      metadata,
      rules: rules.map((rule) => ({ apiGroups: ['*'], ...rule })),
    },
    {
      apiVersion,
      kind: 'RoleBinding',
      metadata,
      roleRef: { kind: 'Role', name },
      subjects: [{ kind: 'ServiceAccount', ...metadata }],
    },
  ]);
  const token = (await kubectl('create', 'token', name, `--namespace=${namespace}`)).trim();
  const { cluster } = await adminEntries();
  return {
    name,
    username: `system:serviceaccount:${namespace}:${name}`,
    token,
    kubeconfig: tempFile('kubeconfig', kubeconfigText('limited', cluster, { token }, namespace)),
  };
}
