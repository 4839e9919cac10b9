// What uses an object, what changed it, and who manages it.
import { describe, expect, test } from 'vitest';
import {
  diagnoseAndTrace,
  lookUpOnce,
  managerOf,
  mapOf,
  MOST_NODES,
  planDelete,
  planScale,
  printYaml,
  relativeGroups,
  rowOf,
  timelineOf,
  workloadsToRestart,
} from '../../src/ops';
import { checkDrift } from '../../src/ops/drift';
import { parseManifests, resolveManifests } from '../../src/ops/manifest';
import {
  claim,
  configMap,
  container,
  definition,
  deployment,
  eventually,
  freshNamespace,
  ingress,
  job,
  limitedUser,
  NEXT_IMAGE,
  pod,
  service,
  uniqueName,
  useNamespace,
  workload,
} from '../support';
import { samplesOf } from '../support/every-kind';
import { journalled } from '../support/journal';
import { clusterFor, commitOne, created, signal, useCluster, warningsOf } from '../support/ops';

const admin = useCluster();
const lookUp = async (find, cluster = admin.cluster) =>
  (await lookUpOnce(cluster, signal, find)).found;
const nameOf = ({ kind, name }) => `${kind} ${name}`;
const fromEnv = (name) => ({ container: { envFrom: [{ configMapRef: { name } }] } });
const mounting = (name, mount = {}) => ({
  spec: { volumes: [{ name: 'v', configMap: { name } }] },
  container: { volumeMounts: [{ name: 'v', mountPath: '/v', ...mount }] },
});
const deleting = (refs, cluster = admin.cluster) =>
  warningsOf(planDelete(cluster, refs, { propagationPolicy: 'Background' }, signal));

describe.concurrent('relations', () => {
  test('lead from a workload to what it uses and to what exposes it', async (context) => {
    const { kubectl } = await freshNamespace(context);
    const spec = { imagePullSecrets: [{ name: 'gone' }] };
    await kubectl.create([
      configMap('settings'),
      deployment('web', { ...fromEnv('settings'), spec, replicas: 0 }),
      service('web'),
      service('other'),
      ingress('door', 'web'),
    ]);
    const web = await kubectl.get('deployment', 'web');
    const groups = await lookUp((lookup) => relativeGroups(web, lookup));
    const said = groups.map(({ title, relatives }) => [
      title,
      relatives.map(({ ref, missing }) => nameOf(ref) + (missing ? ', missing' : '')),
    ]);
    expect(Object.fromEntries(said)).toEqual({
      Uses: expect.arrayContaining(['ConfigMap settings', 'Secret gone, missing']),
      'Exposed by': ['Service web', 'Ingress door'],
    });
  });

  test("a deletion's review names a CronJob that has no pod, unless that goes too", async (context) => {
    const { name, kubectl } = await freshNamespace(context);
    const { spec } = job('nightly', 'true');
    Object.assign(spec.template.spec.containers[0], fromEnv('settings').container);
    const settings = await created(kubectl, configMap('settings'));
    const nightly = await created(kubectl, {
      apiVersion: 'batch/v1',
      kind: 'CronJob',
      metadata: { name: 'nightly' },
      spec: { schedule: '0 0 31 2 *', jobTemplate: { spec } },
    });
    expect(await deleting([settings])).toEqual([
      `ConfigMap ${name}/settings is still used by CronJob nightly.`,
    ]);
    expect((await deleting([settings, nightly])).join()).not.toContain('still used');

    const { kubeconfig } = await limitedUser(name, [{ resources: ['configmaps'], verbs: ['*'] }]);
    expect(await deleting([settings], await clusterFor(context, { kubeconfig }))).toEqual([
      expect.stringContaining('Other objects may still use it.'),
    ]);
  });

  test("a deletion's review names a StatefulSet at zero, and a binding in another namespace", async (context) => {
    const [home, other] = [await freshNamespace(context), await freshNamespace(context)];
    const volumeClaimTemplates = [claim('data')];
    await home.kubectl.create(
      workload('StatefulSet', 'db', {}, { replicas: 0, volumeClaimTemplates }),
    );
    expect(await deleting([await created(home.kubectl, claim('data-db-0'))])).toContainEqual(
      expect.stringContaining('still used by StatefulSet db'),
    );
    expect(
      (await deleting([await created(home.kubectl, claim('data-db-x-0'))])).join(),
    ).not.toContain('still used');

    const robot = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'robot' } };
    const ref = await created(home.kubectl, robot);
    await other.kubectl(
      'create',
      'rolebinding',
      'afar',
      '--role=any',
      `--serviceaccount=${home.name}:robot`,
    );
    expect((await deleting([ref])).join()).toMatch(/still used by RoleBinding \S*afar/);
  });

  test('a Service is tied to pods by a label that their template lacks', async (context) => {
    const { kubectl } = await freshNamespace(context);
    const selector = { 'statefulset.kubernetes.io/pod-name': 'db-0' };
    await kubectl.create([
      workload('StatefulSet', 'db'),
      service('first', { selector }),
      service('db'),
    ]);
    await eventually(() => kubectl.get('pod', 'db-0'));
    const kindsBehind = async (name) => {
      const focus = await kubectl.get('service', name);
      const { boxes, edges } = await lookUp((lookup) => mapOf(focus, lookup, rowOf));
      const kindOf = (wanted) => boxes.find(({ id }) => id === wanted).kind;
      return edges.filter(({ from }) => kindOf(from) === 'Service').map(({ to }) => kindOf(to));
    };
    expect(await kindsBehind('first')).toEqual(['Pod']);
    expect(await kindsBehind('db')).toEqual(['StatefulSet']);
  });

  test('only those who read a changed value once need a restart', async (context) => {
    const { kubectl } = await freshNamespace(context);
    const key = (key) => ({
      container: { env: [{ name: 'X', valueFrom: { configMapKeyRef: { name: 'data', key } } }] },
    });
    const users = {
      env: fromEnv('data'),
      key: key('a'),
      'other-key': key('b'),
      folder: mounting('data'),
      file: mounting('data', { subPath: 'a' }),
    };
    const ref = await created(kubectl, configMap('data', { a: '1', b: '1' }));
    await kubectl.create(Object.entries(users).map(([name, use]) => deployment(name, use)));
    await Promise.all(Object.keys(users).map((name) => kubectl.ready(`deployment/${name}`)));
    const before = await kubectl.get('configmap', 'data');
    const change = { ref, before, after: { ...before, data: { a: '2', b: '1' } } };
    const stale = await lookUp((lookup) => workloadsToRestart([change], lookup));
    expect(stale.map(({ name }) => name).sort()).toEqual(['env', 'file', 'key']);
  });

  test('a crowded map folds, and loses no object', async (context) => {
    const { name, kubectl } = await freshNamespace(context);
    const names = Array.from({ length: MOST_NODES + 10 }, (_, index) => `pod-${index}`);
    await kubectl.create(names.map((each) => pod(each, { unscheduled: true })));
    const { boxes, foldedKinds } = await lookUp((lookup) => mapOf(name, lookup, rowOf));
    expect(boxes.length).toBeLessThanOrEqual(MOST_NODES);
    expect(foldedKinds).toContain('Pod');
    const pods = boxes
      .flatMap(({ members }) => members)
      .filter(({ named }) => named.kind === 'Pod');
    expect(pods).toHaveLength(names.length);
  });
});

describe.concurrent('a command that was patched in by hand', () => {
  const CRASH = [
    { op: 'add', path: '/spec/template/spec/containers/0/command', value: ['sh', '-c', 'exit 7'] },
  ];
  const patch = (kubectl, operations) =>
    kubectl('patch', 'deployment/web', '--type=json', '-p', JSON.stringify(operations));

  test('is in the timeline, and the diagnosis of the crash names it', async (context) => {
    const { kubectl } = await freshNamespace(context);
    const ref = await created(kubectl, deployment('web'));
    await kubectl.ready('deployment/web');
    await kubectl('set', 'image', 'deployment/web', `*=${NEXT_IMAGE}`);
    await kubectl.ready('deployment/web');
    await patch(kubectl, CRASH);

    const entry = (source, summary, more = {}) =>
      expect.objectContaining({ source, summary: expect.stringMatching(summary), ...more });
    const entries = await eventually(async () => {
      const web = await kubectl.get('deployment', 'web', '--show-managed-fields');
      const found = await lookUp((lookup) => timelineOf(web, { own: [] }, lookup));
      expect(found).toEqual(
        expect.arrayContaining([
          entry('revision', /^Revision 2: image .*1 → 2/),
          entry('revision', /^Revision 3: command/, { by: 'kubectl-patch' }),
          entry('container', /exited with code 7/),
          entry('event', /^ScalingReplicaSet/),
        ]),
      );
      return found;
    });
    const times = entries.map(({ time }) => Math.floor(Date.parse(time) / 1000));
    expect(times).toEqual(times.toSorted((a, b) => b - a));
    await eventually(async () =>
      expect((await diagnoseAndTrace(admin.cluster, ref, signal)).changes[0]).toMatchObject({
        summary: expect.stringMatching(/^Revision 3: command/),
        by: 'kubectl-patch',
      }),
    );
  });

  test("is an addition to the file, while defaults and a controller's fields are not", async (context) => {
    const { name: namespace, kubectl } = await freshNamespace(context);
    const web = deployment('web', { replicas: 0, container: { command: undefined } });
    await journalled(admin.cluster, namespace).apply(web);
    await kubectl.ready('deployment/web');
    const { manifests } = parseManifests(printYaml(web));
    const [resolved] = await resolveManifests(admin.cluster, manifests, { namespace }, signal);
    const drift = () => checkDrift(admin.cluster, { ...resolved, ignored: {} }, signal);
    expect(await drift()).toMatchObject({ fields: [], added: [] });
    await patch(kubectl, CRASH);
    expect(await drift()).toMatchObject({
      fields: [],
      added: [{ name: expect.stringMatching(/command$/), manager: 'kubectl-patch' }],
    });
  });
});

test('a timeline has a scaling and a deleted ConfigMap, and invents no time for them', async (context) => {
  const { name, kubectl } = await freshNamespace(context);
  await kubectl.create([configMap('settings'), deployment('web', mounting('settings'))]);
  await kubectl.ready('deployment/web');
  await kubectl('delete', 'configmap/settings');
  await kubectl('scale', 'deployment/web', '--replicas=2');
  for (const subject of [await kubectl.get('deployment', 'web', '--show-managed-fields'), name]) {
    const entries = await lookUp((lookup) => timelineOf(subject, { own: [] }, lookup));
    expect(entries.filter(({ time }) => !time)).toMatchObject([
      { summary: 'Scaled to 2 replicas', by: 'kubectl' },
      { summary: 'Deleted, though Deployment web still needs it', ref: { name: 'settings' } },
    ]);
    expect(entries.filter(({ by, whyNoTool }) => !by && !whyNoTool)).toEqual([]);
  }
});

test('a custom kind whose template is not a pod has a timeline', async (context) => {
  const { kubectl } = await freshNamespace(context);
  const group = `${uniqueName('machines')}.test`;
  await kubectl.create(definition(group, 'Machine'));
  context.onTestFinished(() => kubectl('delete', `crd/machines.${group}`, '--wait=false'));
  await kubectl('wait', `crd/machines.${group}`, '--for=condition=Established');
  const spec = { template: { spec: { cores: 1 } } };
  await kubectl.create({
    apiVersion: `${group}/v1`,
    kind: 'Machine',
    metadata: { name: 'm' },
    spec,
  });
  await kubectl('label', `machines.${group}/m`, 'size=small');
  const machine = await kubectl.get(`machines.${group}`, 'm', '--show-managed-fields');
  expect(await lookUp((lookup) => timelineOf(machine, { own: [] }, lookup))).toContainEqual(
    expect.objectContaining({ by: 'kubectl-label' }),
  );
});

describe.concurrent('fields that a file leaves out', () => {
  const ns = useNamespace('added');
  const name = uniqueName('added');
  const addedTo = async (object) => {
    const { manifests } = parseManifests(printYaml(object));
    const [resolved] = await resolveManifests(
      admin.cluster,
      manifests,
      { namespace: ns.name },
      signal,
    );
    const { added } = await checkDrift(admin.cluster, { ...resolved, ignored: {} }, signal);
    return added.map(({ pointer }) => pointer);
  };
  const webhook = {
    name: `${name}.example.com`,
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    clientConfig: { service: { namespace: 'none', name: 'none' } },
    rules: [
      {
        apiGroups: ['none.test'],
        apiVersions: ['v1'],
        operations: ['CREATE'],
        resources: ['nones'],
      },
    ],
  };
  const metadata = { name: `${name}-more` };
  const samples = [
    ...samplesOf(name, ns.name, 'none').filter(({ kind }) => !['Gadget', 'Node'].includes(kind)),
    {
      apiVersion: 'admissionregistration.k8s.io/v1',
      kind: 'MutatingWebhookConfiguration',
      metadata,
      webhooks: [webhook],
    },
    { apiVersion: 'storage.k8s.io/v1', kind: 'CSIDriver', metadata, spec: {} },
    service(metadata.name, { sessionAffinity: 'ClientIP' }),
  ];

  test.for(samples)(
    'are no addition to a $kind that kubectl has created',
    async (sample, context) => {
      await ns.kubectl.create(sample);
      context.onTestFinished(() =>
        ns.kubectl.stdin(printYaml(sample), 'delete', '--wait=false', '-f', '-'),
      );
      context.expect(await addedTo(sample)).toEqual([]);
    },
  );

  test("are one where the value is only another kind's or another place's default", async () => {
    const init = container('init');
    const web = deployment('web', { replicas: 0, spec: { initContainers: [init] } });
    await ns.kubectl.create(web);
    const spec = {
      strategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } },
      template: { spec: { initContainers: [{ name: 'init', restartPolicy: 'Always' }] } },
    };
    await ns.kubectl('patch', 'deployment/web', '-p', JSON.stringify({ spec }));
    expect(await addedTo(web)).toEqual([
      '/spec/strategy',
      '/spec/template/spec/initContainers/0/restartPolicy',
    ]);
  });
});

describe.concurrent('a write to a managed object', () => {
  const scaling = async (ref) =>
    (await commitOne(planScale(admin.cluster, ref, 2, signal))).warnings;

  test.for([
    [
      'helm',
      () => ({
        labels: { 'app.kubernetes.io/managed-by': 'Helm' },
        annotations: { 'meta.helm.sh/release-name': 'shop' },
      }),
      /Helm release shop.*conflict.*values/,
    ],
    [
      'flux',
      () => ({ labels: { 'kustomize.toolkit.fluxcd.io/name': 'shop' } }),
      /Flux Kustomization shop.*reverts.*suspend/,
    ],
    [
      'argocd',
      (namespace) => ({
        annotations: { 'argocd.argoproj.io/tracking-id': `shop:apps/Deployment:${namespace}/web` },
      }),
      /Argo CD Application shop.*reverts.*source/,
    ],
  ])(
    'says what %s will do, which also manages its pods',
    async ([tool, marks, notice], context) => {
      const { name, kubectl } = await freshNamespace(context);
      const web = deployment('web', { unscheduled: true });
      const ref = await created(kubectl, { ...web, metadata: { name: 'web', ...marks(name) } });
      expect(await scaling(ref)).toEqual([expect.stringMatching(notice)]);
      const [its] = await eventually(async () => {
        const pods = await kubectl.list('pods');
        return pods.length > 0 && pods;
      });
      expect(await lookUp((lookup) => managerOf(its, lookup))).toMatchObject({
        tool,
        name: 'shop',
      });
    },
  );

  test("says nothing for marks that were copied from another object's", async (context) => {
    const { name, kubectl } = await freshNamespace(context);
    const annotations = { 'argocd.argoproj.io/tracking-id': `shop:apps/Deployment:${name}/first` };
    const copy = {
      ...deployment('copy', { replicas: 0 }),
      metadata: { name: 'copy', annotations },
    };
    expect(await scaling(await created(kubectl, copy))).toEqual([]);
  });
});
