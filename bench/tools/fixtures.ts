import { randomBytes } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { retry } from '../../scripts/machine/processes';
import { IMAGES, NODES } from '../../scripts/sandbox/layout';
import { expectCount } from '../scenario';
import type { Api } from './api';

/** Marks the namespaces, definitions and volumes that `sweep` removes. */
export const OURS = { 'kubeops.dev/benchmark': 'true' };
export const DEFINITIONS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
export const VOLUMES = '/api/v1/persistentvolumes';
const KINDS_PER_GROUP = 10;
const ONLY_OURS = `?labelSelector=${Object.keys(OURS).join()}`;

/** The server gives up on a deletion after a minute, so 10,000 pods can take several. */
const SWEEP_SECONDS = 600;

/** What a namespace of the benchmark can hold, owners first. */
const GROUPS = {
  cronjobs: '/apis/batch/v1',
  jobs: '/apis/batch/v1',
  deployments: '/apis/apps/v1',
  replicasets: '/apis/apps/v1',
  poddisruptionbudgets: '/apis/policy/v1',
  pods: '/api/v1',
  persistentvolumeclaims: '/api/v1',
  services: '/api/v1',
  endpoints: '/api/v1',
  endpointslices: '/apis/discovery.k8s.io/v1',
  configmaps: '/api/v1',
  secrets: '/api/v1',
  rolebindings: '/apis/rbac.authorization.k8s.io/v1',
  roles: '/apis/rbac.authorization.k8s.io/v1',
  serviceaccounts: '/api/v1',
  events: '/api/v1',
};
type Plural = keyof typeof GROUPS;

export function collection(namespace: string, plural: Plural): string {
  return `${GROUPS[plural]}/namespaces/${namespace}/${plural}`;
}

/** `pod-00000`, `pod-00001`, ..., which sort as they count. */
export function numbered(prefix: string, count: number): string[] {
  return Array.from({ length: count }, (_, index) => `${prefix}-${String(index).padStart(5, '0')}`);
}

export function namespaceObject(name: string) {
  return { metadata: { name, labels: OURS } };
}

/** A new namespace that is ready for pods. */
export async function createNamespace(api: Api): Promise<string> {
  const name = `bench-${randomBytes(3).toString('hex')}`;
  await api.create('/api/v1/namespaces', [namespaceObject(name)]);
  await retry(() => api.send('GET', `${collection(name, 'serviceaccounts')}/default`));
  return name;
}

/** Custom kinds in the groups `a0.bench.test`, `a1.bench.test`, ... */
export async function createDefinitions(api: Api, count: number): Promise<void> {
  await api.create(
    DEFINITIONS,
    Array.from({ length: count }, (_, index) =>
      definition(`a${Math.floor(index / KINDS_PER_GROUP)}.bench.test`, `Widget${index}`),
    ),
  );
  const aggregated = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';
  await retry(async () => {
    const discovery = await api.send('GET', '/apis', undefined, { accept: aggregated });
    expectCount('kinds in discovery', discovery.match(/"resource":"widget/g)?.length, count);
  });
}

export function podSpec(script: string) {
  return {
    // A shell as process 1 ignores SIGTERM.
    terminationGracePeriodSeconds: 0,
    automountServiceAccountToken: false,
    containers: [
      { name: 'main', image: IMAGES[0], imagePullPolicy: 'Never', command: ['sh', '-c', script] },
    ],
  };
}

export function configMap(name: string, version = 'original') {
  return {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name, labels: { app: 'shop' } },
    data: { version, greeting: `Hello from ${name}` },
  };
}

export function definition(group: string, kind: string) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object' } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}`, labels: OURS },
    spec: {
      group,
      scope: 'Namespaced',
      names: { plural, kind },
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    },
  };
}

/** No scheduler has this name, so the pod stays Pending and costs no container. */
export function pendingPod(name: string) {
  const spec = { ...podSpec('true'), schedulerName: 'none' };
  return { metadata: { name, labels: { app: 'shop' } }, spec };
}

export function deployment(name: string, replicas: number, spec: object = podSpec('true')) {
  const labels = { app: name };
  const template = { metadata: { labels }, spec };
  return { metadata: { name }, spec: { replicas, selector: { matchLabels: labels }, template } };
}

/** A Deployment, with its Service and its ConfigMap. */
export function application(name: string): object[] {
  const spec = podSpec('sleep 1');
  const envFrom = [{ configMapRef: { name } }];
  const containers = spec.containers.map((each) => ({ ...each, envFrom }));
  const of = (apiVersion: string, kind: string, body: object) => ({
    apiVersion,
    kind,
    metadata: { name },
    ...body,
  });
  return [
    of('apps/v1', 'Deployment', deployment(name, 1, { ...spec, containers })),
    of('v1', 'Service', { spec: { selector: { app: name }, ports: [{ port: 80 }] } }),
    of('v1', 'ConfigMap', { data: { level: 'info' } }),
  ];
}

export function yaml(value: object): string {
  return stringify(value, { aliasDuplicateObjects: false });
}

/** Makes a folder with a file for each object. */
export async function writeEach(folder: string, objects: readonly object[]): Promise<void> {
  await mkdir(folder, { recursive: true });
  for (const [index, object] of objects.entries())
    await writeFile(join(folder, `${index}.yaml`), yaml(object));
}

/** A pod that serves its /tmp on port 8080. */
export function serverPod(name: string) {
  return { metadata: { name }, spec: podSpec('exec httpd -f -p 8080 -h /tmp') };
}

export async function setCordon(api: Api, node: string, unschedulable: boolean): Promise<void> {
  await api.send('PATCH', `/api/v1/nodes/${node}`, { spec: { unschedulable } });
}

/** Removes all that the benchmark made. The namespace controller would take many minutes over it. */
export async function sweep(api: Api): Promise<void> {
  await Promise.all(NODES.map((node) => setCordon(api, node, false)));
  for (const path of [DEFINITIONS, VOLUMES]) await api.send('DELETE', path + ONLY_OURS);
  const listed = await api.list(`/api/v1/namespaces${ONLY_OURS}`);
  const names = listed.map(({ metadata }) => metadata.name);
  if (names.length === 0) return;
  await Promise.all(names.map((name) => api.send('DELETE', `/api/v1/namespaces/${name}`)));
  for (const plural of Object.keys(GROUPS) as Plural[])
    await retry(() => empty(api, new Set(names), plural), SWEEP_SECONDS);
  await Promise.all(
    names.map((name) =>
      api
        .send('PUT', `/api/v1/namespaces/${name}/finalize`, { metadata: { name }, spec: {} })
        // The controller got there first.
        .catch(() => undefined),
    ),
  );
  await retry(async () => {
    const left = await api.list(DEFINITIONS + ONLY_OURS);
    if (left.length > 0) throw new Error(`${left.length} definitions were not removed.`);
  });
}

async function empty(api: Api, namespaces: ReadonlySet<string>, plural: Plural): Promise<void> {
  const objects = await api.list(`${GROUPS[plural]}/${plural}`);
  const used = new Set(objects.map(({ metadata }) => metadata.namespace));
  const deletions = [...namespaces]
    .filter((namespace) => used.has(namespace))
    .map((namespace) => api.send('DELETE', collection(namespace, plural)));
  await Promise.all(deletions);
}
