// Where one twin lives: its names, its user, plain helm, and what other people do there.
import { output } from '../../../scripts/machine/processes';
import { annotated, custom, HEIRLOOMS } from '../charts';
import { eventually } from '../eventually';
import { configMap, definition } from '../manifests';
import { uniqueName } from '../namespaces';
import { limitedUser } from '../users';
import { api, create, pathOf } from './api';
import type { History } from './histories';
import {
  clusterScopedPaths,
  CRD,
  keyOf,
  keyOfObject,
  NAMESPACE,
  stateOf,
  USERS_BINDING,
  type Place,
  type Revision,
  type State,
} from './state';

export const RELEASE = 'shop';
/** The name of other people's objects. */
export const FOREIGN = 'theirs';
const RBAC = 'rbac.authorization.k8s.io';

export interface Site extends Place {
  /** Nobody else is this user, so the audit log tells what was done here. */
  username: string;
  kubeconfig: string;
  /** Runs plain helm as that user. Gives its error, if it fails. */
  helm(...args: string[]): Promise<Error | undefined>;
}

/** `accounts` is a namespace for the user's ServiceAccount. */
export async function openSite(
  { onTestFinished },
  program: string,
  accounts: string,
  { isAdministrator, lacksNamespace }: History,
): Promise<Site> {
  const namespace = uniqueName('twin');
  const place = { namespace, workers: `${namespace}-workers`, group: `${namespace}.test` };
  const { name, username, kubeconfig } = await limitedUser(accounts, []);
  const scope = isAdministrator ? undefined : namespace;
  const binding = {
    apiVersion: `${RBAC}/v1`,
    kind: isAdministrator ? 'ClusterRoleBinding' : 'RoleBinding',
    metadata: { name: isAdministrator ? namespace : USERS_BINDING },
    roleRef: { kind: 'ClusterRole', name: isAdministrator ? 'cluster-admin' : 'admin' },
    subjects: [{ kind: 'ServiceAccount', name, namespace: accounts }],
  };
  const made = [pathOf(binding, scope, binding.metadata.name), ...clusterScopedPaths(place)];
  onTestFinished(() => Promise.all(made.map((path) => api('DELETE', path))));
  if (!lacksNamespace) await createNamespace(namespace);
  await create(binding, scope);
  await eventually(() => mayInstall(username, namespace));

  const flags = [`--kubeconfig=${kubeconfig}`, `--namespace=${namespace}`];
  const helm = (...args) =>
    output(program, [...flags, ...args]).then(
      () => undefined,
      (error) => error,
    );
  return { ...place, username, kubeconfig, helm };
}

async function createNamespace(name: string) {
  await create({ ...NAMESPACE, metadata: { name } });
  const account = pathOf({ apiVersion: 'v1', kind: 'ServiceAccount' }, name, 'default');
  await eventually(async () => (await api('GET', account)) !== null);
}

async function mayInstall(user: string, namespace: string): Promise<boolean> {
  const { status } = await create({
    apiVersion: 'authorization.k8s.io/v1',
    kind: 'SubjectAccessReview',
    spec: { user, resourceAttributes: { namespace, verb: 'create', resource: 'secrets' } },
  });
  return status.allowed;
}

const patch = async (type, { namespace }: Place, name, body) =>
  [await api('PATCH', pathOf(type, namespace, name), body)].filter(Boolean);
const BY_HAND = 'by-hand';
const CONFIG_MAP = { apiVersion: 'v1', kind: 'ConfigMap' };
const DEPLOYMENT = { apiVersion: 'apps/v1', kind: 'Deployment' };
const exists = async (type, name, namespace?) =>
  (await api('GET', pathOf(type, namespace, name))) !== null;

/** Helm 4 does not wait for what it makes from `crds`, and would find its kind only by luck. */
export async function installCrdsFolder({ group }: Place): Promise<void> {
  if (await exists(CRD, `gears.${group}`)) return;
  await create(definition(group, 'Gear'));
  await eventually(async () => {
    const served = await api('GET', `/apis/${group}/v1`);
    return served?.resources.some(({ kind }) => kind === 'Gear') ?? false;
  });
}

/** Helm 3 cannot roll back to an object that is live while the latest revision does not list it. */
export async function makeWayFor({ members }: Revision, place: Place, { objects, latest }: State) {
  for (const key of members.filter((each) => objects.has(each) && !latest.members.includes(each))) {
    const { metadata, ...type } = objects.get(key);
    await api('DELETE', pathOf(type, metadata.namespace, metadata.name));
  }
  await stateOf(place);
}

const DEEDS = {
  edit: (place) => patch(CONFIG_MAP, place, 'settings', { data: { colour: BY_HAND } }),
  scale: (place) => patch(DEPLOYMENT, place, 'web', { spec: { replicas: 1 } }),
  label: (place) => patch(CONFIG_MAP, place, 'settings', { metadata: { labels: { seen: 'yes' } } }),
  async intrude({ namespace, workers, group }) {
    const made = [];
    if (await exists(NAMESPACE, workers)) made.push(await create(configMap(FOREIGN), workers));
    // A new kind is served a moment after its CRD is there.
    if (await exists(CRD, `dials.${group}`))
      made.push(await eventually(() => create(custom(group, 'Dial', FOREIGN), namespace)));
    return made;
  },
  async 'leave heirlooms'({ namespace }) {
    if (!(await exists(NAMESPACE, namespace))) await createNamespace(namespace);
    const marks = {
      'meta.helm.sh/release-name': RELEASE,
      'meta.helm.sh/release-namespace': namespace,
    };
    const labels = { 'app.kubernetes.io/managed-by': 'Helm' };
    return Promise.all(
      HEIRLOOMS.map(({ metadata, ...rest }) =>
        create(annotated({ ...rest, metadata: { ...metadata, labels } }, marks), namespace),
      ),
    );
  },
};

export const DEED_NAMES = Object.keys(DEEDS);

/** Gives the keys of the objects that it made or changed. */
export async function doAsColleague(deed: string, place: Place): Promise<string[]> {
  return (await DEEDS[deed](place)).map((object) => keyOfObject(object));
}

/** The deeds by which this state differs from any manifest's values. */
export function handEditsIn({ objects }: State, { namespace }: Place): string[] {
  const find = (type, name) => objects.get(keyOf({ ...type, namespace, name }));
  return [
    ...(find(CONFIG_MAP, 'settings')?.data.colour === BY_HAND ? ['edit'] : []),
    ...(find(DEPLOYMENT, 'web')?.spec.replicas > 0 ? ['scale'] : []),
  ];
}
