import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { retry } from '../../../scripts/machine/processes';
import { helloObjects } from '../../../scripts/sandbox/hello';
import { IMAGES } from '../../../scripts/sandbox/layout';
import { prometheusSpec } from '../../../scripts/sandbox/prometheus';
import { expectCount, type Bench } from '../../scenario';
import { writeChart } from '../../tools/charts';
import {
  collection,
  configMap,
  createNamespace,
  definition,
  DEFINITIONS,
  deployment,
  numbered,
  OURS,
  pendingPod,
  podSpec,
  VOLUMES,
  writeEach,
} from '../../tools/fixtures';

/** What the commands work on. Its namespace also names its application. */
export interface Shop {
  readonly namespace: string;
  /** The application's manifests, of which its two environments have a copy each. */
  readonly source: string;
  readonly chart: string;
  /** Two folders with different versions of the same manifests, which are not in the cluster. */
  readonly extras: readonly [string, string];
  readonly environments: Record<'dev' | 'prod', { cluster: string; namespace: string }>;
}

/** Its pods stay Pending, so a change to its template adds one pod and goes no further. */
function stalledDeployment(replicas: number) {
  const { metadata, spec } = deployment('api', replicas, pendingPod('').spec);
  const strategy = { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } };
  return { metadata, spec: { ...spec, strategy } };
}

function runningPod() {
  const spec = podSpec('seq 1000; exec sleep 86400');
  const envFrom = [{ configMapRef: { name: 'variables' } }];
  const containers = spec.containers.map((container) => ({ ...container, envFrom }));
  return { metadata: { name: 'shell' }, spec: { ...spec, containers } };
}

async function createObjects({ api, peers }: Bench, namespace: string, count: number) {
  const names = numbered('other', count);
  const each = (plural: Parameters<typeof collection>[1], rest: (name: string) => object) =>
    api.create(
      collection(namespace, plural),
      names.map((name) => ({ metadata: { name }, ...rest(name) })),
    );
  const data = Object.fromEntries(names.map((name) => [name, 'on']));
  await api.create(collection(namespace, 'configmaps'), [
    { metadata: { name: 'variables' }, data },
  ]);
  await api.create(collection(namespace, 'pods'), [runningPod()]);
  await api.create(collection(namespace, 'deployments'), [stalledDeployment(count)]);
  await api.create(collection(namespace, 'replicasets'), [
    deployment('idle', 0, pendingPod('').spec),
  ]);
  await each('deployments', (name) => deployment(name, 0));
  await each('services', (app) => ({ spec: { clusterIP: 'None', selector: { app } } }));
  await each('configmaps', configMap);
  await each('secrets', (name) => ({ stringData: { name } }));
  await each('roles', () => ({
    rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }],
  }));
  await each('rolebindings', (name) => ({
    roleRef: { kind: 'Role', name },
    subjects: [{ kind: 'User', name }],
  }));
  await retry(async () => {
    expectCount('pods', (await api.list(collection(namespace, 'pods'))).length, count + 1);
  });
  await peers.kubectl(['set', 'image', '-n', namespace, 'deploy/api', `main=${IMAGES[1]}`]);
  await peers.kubectl(['wait', '-n', namespace, '--for=condition=Ready', 'pod/shell']);
}

export function argoApplications(namespace: string): string {
  return `/apis/argoproj.io/v1alpha1/namespaces/${namespace}/applications`;
}

/** Argo CD does not run here. Only its kind is defined. */
export async function defineArgoApplications({ api }: Bench): Promise<void> {
  const { spec, ...rest } = definition('argoproj.io', 'Application');
  const schema = {
    openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
  };
  const versions = spec.versions.map((each) => ({ ...each, name: 'v1alpha1', schema }));
  await api.create(DEFINITIONS, [{ ...rest, spec: { ...spec, versions } }]);
  await retry(() => api.list(argoApplications('default')));
}

/** A CronJob, a Job, a PVC with `count` files, a pod for ephemeral containers, and a Node program. */
async function createToolTargets({ api, editor, peers }: Bench, namespace: string, count: number) {
  const jobTemplate = {
    spec: { template: { spec: { ...pendingPod('').spec, restartPolicy: 'Never' } } },
  };
  await api.create(collection(namespace, 'cronjobs'), [
    { metadata: { name: 'nightly' }, spec: { schedule: '@yearly', jobTemplate } },
  ]);
  await api.create(collection(namespace, 'jobs'), [{ metadata: { name: 'once' }, ...jobTemplate }]);
  await api.create(collection(namespace, 'pods'), [
    { ...runningPod(), metadata: { name: 'debugged' } },
  ]);

  const path = join(editor.home, `${namespace}-volume`);
  await writeEach(
    path,
    numbered('file', count).map((name) => ({ name })),
  );
  const size = { storage: '1Mi' };
  const shared = { accessModes: ['ReadWriteOnce'], storageClassName: '' };
  await api.create(VOLUMES, [
    {
      metadata: { name: namespace, labels: OURS },
      spec: { ...shared, capacity: size, hostPath: { path } },
    },
  ]);
  await api.create(collection(namespace, 'persistentvolumeclaims'), [
    {
      metadata: { name: 'data' },
      spec: { ...shared, volumeName: namespace, resources: { requests: size } },
    },
  ]);

  const hello = join(editor.home, `${namespace}-hello`);
  await writeEach(hello, helloObjects(namespace));
  await peers.kubectl(['create', '-f', hello]);
  const wait = (...args: string[]) =>
    peers.kubectl(['wait', '-n', namespace, '--timeout=2m', ...args]);
  await wait('--for=condition=Available', 'deploy/hello');
  await wait('--for=condition=Ready', 'pod/debugged');
  await wait('--for=jsonpath={.status.phase}=Bound', 'pvc/data');
}

/** It has an hour of usage for each pod of the Deployment. */
async function createPrometheus({ api, editor, peers }: Bench, namespace: string) {
  const pods = await api.list(`${collection(namespace, 'pods')}?labelSelector=app=api`);
  const history = pods.map(({ metadata: { name: pod } }) => ({
    labels: { namespace, pod, container: 'main' },
    from: 3600,
    cores: () => 0.2,
    bytes: () => 1e8,
  }));
  const data = await mkdtemp(join(editor.home, 'prometheus-'));
  const metadata = { name: 'prometheus', labels: { app: 'prometheus' } };
  const spec = { ...podSpec(''), ...(await prometheusSpec(data, history)) };
  await api.create(collection(namespace, 'pods'), [{ metadata, spec }]);
  await api.create(collection(namespace, 'services'), [
    { metadata, spec: { selector: metadata.labels, ports: [{ port: 9090 }] } },
  ]);
  await peers.kubectl([
    'wait',
    '-n',
    namespace,
    '--timeout=2m',
    '--for=condition=Ready',
    'pod/prometheus',
  ]);
}

async function writeExtras(folder: string, count: number, version: string): Promise<string> {
  const objects = numbered('extra', count).map((name) => configMap(name, version));
  await writeEach(join(folder, version), objects);
  return join(folder, version);
}

/** A namespace with `count` objects of each everyday kind, a release and an application's files. */
export async function createShop(bench: Bench, count: number): Promise<Shop> {
  const { api, editor, peers } = bench;
  const namespace = await createNamespace(api);
  await createObjects(bench, namespace, count);
  await createToolTargets(bench, namespace, count);
  await createPrometheus(bench, namespace);

  const source = join(editor.home, namespace);
  await mkdir(source);
  for (const name of numbered('member', count))
    await writeFile(join(source, `${name}.yaml`), stringify(configMap(name)));

  const few = Math.min(count, 10);
  const upgrade = ['upgrade', '--install', '-n', namespace, 'shop'];
  const chart = await writeChart(editor.home, few);
  for (const version of numbered('version', few + 1))
    await peers.run('helm', [...upgrade, chart, `--set=version=${version}`]);

  const extra = (version: string) => writeExtras(`${source}-extras`, Math.min(count, 30), version);
  const environment = async () => ({ cluster: 'default', namespace: await createNamespace(api) });
  return {
    namespace,
    source,
    chart,
    extras: [await extra('first'), await extra('second')],
    environments: { dev: await environment(), prod: await environment() },
  };
}
