// Real faults, each of which must be one problem, beside healthy things that must be none.
import { beforeAll, describe, expect, test } from 'vitest';
import { ProblemMonitor } from '../../src/ops/problems';
import {
  claim,
  configMap,
  definition,
  deployment,
  eventually,
  freshNamespace,
  job,
  kubectl,
  limitedUser,
  onSandbox,
  pod,
  podTemplate,
  recordRequests,
  secret,
  service,
  uniqueName,
  useNamespace,
} from '../support';
import { clusterFor, relayedClusterFor, useCluster } from '../support/ops';
import { problemsOn } from '../support/problems';

const admin = useCluster();
const problemsIn = async ({ name }) =>
  (await problemsOn(admin.cluster, { namespace: name })).problems;
const ABSENT = { image: 'localhost/absent:1' };

function cronJob(name) {
  const spec = { schedule: '0 0 31 2 *', jobTemplate: { spec: job(name, 'true').spec } };
  return { apiVersion: 'batch/v1', kind: 'CronJob', metadata: { name }, spec };
}

/** Runs a Job to its end, as one of a CronJob's. */
async function run(ns, owner, name, script) {
  const { apiVersion, kind, metadata } = await ns.kubectl.get('cronjob', owner);
  const ownerReferences = [{ apiVersion, kind, name: owner, uid: metadata.uid, controller: true }];
  await ns.kubectl.create({ ...job(name, script), metadata: { name, ownerReferences } });
  const end = script === 'true' ? 'complete' : 'failed';
  await ns.kubectl('wait', `job/${name}`, `--for=condition=${end}`, '--timeout=90s');
}

describe('in a namespace with many faults', () => {
  const ns = useNamespace('faults');
  const group = `${uniqueName('faults')}.test`;
  const storageClass = uniqueName('late');
  const stalled = { type: 'Stalled', status: 'True', reason: 'Spent', message: 'out of cogs' };

  beforeAll(async () => {
    await kubectl.create([
      definition(group, 'Gizmo'),
      {
        apiVersion: 'storage.k8s.io/v1',
        kind: 'StorageClass',
        metadata: { name: storageClass },
        provisioner: 'kubernetes.io/no-provisioner',
        volumeBindingMode: 'WaitForFirstConsumer',
      },
    ]);
    await kubectl('wait', `crd/gizmos.${group}`, '--for=condition=Established');
    const gizmo = (name, condition) => ({
      apiVersion: `${group}/v1`,
      kind: 'Gizmo',
      metadata: { name },
      status: { conditions: [condition] },
    });
    await ns.kubectl.create([
      deployment('crashing', { replicas: 2, script: 'exit 3' }),
      service('crashing'),
      deployment('nameless', { spec: { serviceAccountName: 'missing' } }),
      pod('bare', ABSENT),
      job('failed', 'exit 1'),
      service('lonely'),
      claim('unbound', { storageClassName: 'missing' }),
      {
        apiVersion: 'autoscaling/v2',
        kind: 'HorizontalPodAutoscaler',
        metadata: { name: 'aimless' },
        spec: {
          maxReplicas: 2,
          scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'missing' },
        },
      },
      { ...configMap('held'), metadata: { name: 'held', finalizers: ['example.com/hold'] } },
      gizmo('stalled', stalled),
      claim('innocent', { storageClassName: storageClass }),
      pod('placeless', {
        spec: {
          nodeSelector: { none: 'none' },
          volumes: [{ name: 'v', persistentVolumeClaim: { claimName: 'innocent' } }],
        },
      }),

      deployment('well'),
      service('well'),
      deployment('resting', { replicas: 0 }),
      service('resting'),
      job('finished', 'true'),
      claim('patient', { storageClassName: storageClass }),
      gizmo('fine', { type: 'Ready', status: 'True' }),
    ]);
    await ns.kubectl('delete', 'configmap/held', '--wait=false');
    return async () => {
      await ns.kubectl('patch', 'configmap/held', '-p', '{"metadata":{"finalizers":null}}');
      await kubectl('delete', `crd/gizmos.${group}`, `storageclass/${storageClass}`);
    };
  });

  const fault = (reason, affected = []) => ({ reason: expect.stringMatching(reason), affected });

  test('each cause is one problem, with its symptoms, and nothing else is one', async () => {
    await eventually(
      () =>
        ns.kubectl('get', 'events', '--field-selector=reason=WaitForPodScheduled', '-o', 'name'),
      60,
    );
    const expected = {
      'Deployment crashing': fault(/exit code 3/, ['Pod', 'Pod', 'Service']),
      'Deployment nameless': fault(/missing/),
      'Pod bare': fault(/localhost\/absent:1/),
      'Job failed': fault(/exit code 1|backoff/i, ['Pod']),
      'Service lonely': fault(/app=lonely/),
      'PersistentVolumeClaim unbound': fault(/missing/),
      'HorizontalPodAutoscaler aimless': fault(/missing/),
      'ConfigMap held': fault(/example\.com\/hold/),
      'Gizmo stalled': fault(/out of cogs/),
      'Pod placeless': fault(/cannot be scheduled/),
    };
    const problems = await eventually(async () => {
      const found = await problemsIn(ns);
      expect(found).toMatchObject(expected);
      return found;
    }, 110);
    expect(Object.keys(problems).sort()).toEqual(Object.keys(expected).sort());
    expect(Object.keys(problems)[0]).toBe('Deployment crashing');
    const severities = Object.values(problems).map(({ severity }) => severity);
    expect(severities).toEqual(severities.toSorted());
  });

  test('a user with some kinds of one namespace gets those, and is told of the rest', async (context) => {
    const { kubeconfig } = await limitedUser(ns.name, [
      { resources: ['pods', 'events'], verbs: ['get', 'list', 'watch'] },
    ]);
    const cluster = await clusterFor(context, { kubeconfig });
    await eventually(async () => {
      const { problems, unchecked } = await problemsOn(cluster, { namedNamespaces: [ns.name] });
      expect(problems).toMatchObject({ 'Pod bare': fault(/absent/) });
      expect(unchecked).toEqual(
        expect.arrayContaining([
          { kind: 'Pod', reason: `Forbidden, except in ${ns.name}.` },
          { kind: 'Deployment', reason: expect.stringContaining('Forbidden') },
          { kind: 'Node', reason: expect.stringContaining('Forbidden') },
        ]),
      );
    });
  });
});

test('a namespace that does not exist is not called healthy', async () => {
  await expect(problemsIn({ name: 'misspelt' })).rejects.toMatchObject({
    code: 'NotFound',
    message: expect.stringContaining('Namespace misspelt does not exist'),
  });
});

describe.concurrent('a problem', () => {
  test('is found in a workload that a quota leaves without pods', async (context) => {
    const ns = await freshNamespace(context);
    await ns.kubectl('create', 'quota', 'tight', '--hard=pods=0');
    await ns.kubectl('wait', 'quota/tight', '--for=jsonpath={.status.hard.pods}');
    await ns.kubectl.create(deployment('web'));
    await eventually(async () =>
      expect(await problemsIn(ns)).toMatchObject({
        'Deployment web': { cause: 'Quota', severity: 'error' },
      }),
    );
  });

  test('is not denied to a user who may not read the events that tell of it', async (context) => {
    const ns = await freshNamespace(context);
    const spec = { volumes: [{ name: 'v', configMap: { name: 'missing' } }] };
    const container = { volumeMounts: [{ name: 'v', mountPath: '/v' }] };
    await ns.kubectl.create(pod('stuck', { spec, container }));
    const { kubeconfig } = await limitedUser(ns.name, [
      { resources: ['pods'], verbs: ['get', 'list', 'watch'] },
    ]);
    const cluster = await clusterFor(context, { kubeconfig });
    await eventually(async () =>
      expect((await problemsOn(cluster, { namespace: ns.name })).unchecked).toContainEqual({
        kind: 'Pod',
        reason: expect.stringMatching(/1 more may be unhealthy.*events/),
      }),
    );
  });

  test('is found among the old pods of a rollout that was paused halfway', async (context) => {
    const ns = await freshNamespace(context);
    const web = deployment('web', { script: 'exit 3', replicas: 2 });
    await ns.kubectl.create({ ...web, spec: { ...web.spec, minReadySeconds: 500 } });
    await eventually(async () => (await ns.kubectl.list('pods')).length === 2);
    const template = podTemplate('web');
    await ns.kubectl('patch', 'deployment/web', '-p', JSON.stringify({ spec: { template } }));
    await eventually(async () => (await ns.kubectl.list('pods')).length === 3);
    await ns.kubectl('rollout', 'pause', 'deployment/web');
    await eventually(async () =>
      expect((await problemsIn(ns))['Deployment web']?.reason).toMatch(/exit code 3/),
    );
  });

  test("goes once a later run has replaced a CronJob's failed one", async (context) => {
    const ns = await freshNamespace(context);
    await ns.kubectl.create(cronJob('nightly'));
    await run(ns, 'nightly', 'nightly-1', 'exit 1');
    await eventually(async () =>
      expect(await problemsIn(ns)).toEqual({
        'CronJob nightly': expect.objectContaining({ affected: ['Job', 'Pod'] }),
      }),
    );
    await run(ns, 'nightly', 'nightly-2', 'true');
    await eventually(async () => expect(await problemsIn(ns)).toEqual({}));
  });

  test('is never seen in a rollout that moves, nor denied while the server is away', async (context) => {
    const ns = await freshNamespace(context);
    const { cluster, relay } = await relayedClusterFor(context);
    const seen = [];
    const monitor = new ProblemMonitor(
      cluster,
      { namespace: ns.name, namedNamespaces: [] },
      ({ problems }) => seen.push(...problems.map(({ reason }) => reason)),
    );
    context.onTestFinished(() => monitor.dispose());
    await ns.kubectl.create([deployment('web', { replicas: 2 })]);
    await ns.kubectl.ready('deployment/web');
    await ns.kubectl('rollout', 'restart', 'deployment/web');
    await ns.kubectl.ready('deployment/web');
    await eventually(() => expect(monitor.report).toMatchObject({ isChecking: false }));
    expect(seen).toEqual([]);

    await relay.refuse();
    await eventually(() => expect(monitor.report.isStale).toBe(true));
    expect(monitor.report.unchecked).toContainEqual({
      kind: 'Pod',
      reason: expect.stringContaining('Not up to date'),
    });
  });

  test('is not listed under what was only suspected before it failed', async (context) => {
    const ns = await freshNamespace(context);
    const { cluster, relay } = await relayedClusterFor(context);
    await ns.kubectl.create(pod('late', { unscheduled: true }));
    const reasons = new Set();
    const monitor = new ProblemMonitor(
      cluster,
      { namespace: ns.name, namedNamespaces: [] },
      ({ problems }) => problems.forEach(({ reason }) => reasons.add(reason)),
    );
    context.onTestFinished(() => monitor.dispose());
    // The second diagnosis shows that the first, which blames the scheduler, has ended.
    await eventually(() => relay.requests({ url: '/pods/late' }).length > 1);
    const status = { phase: 'Failed', reason: 'Evicted' };
    await ns.kubectl('patch', 'pod/late', '--subresource=status', '-p', JSON.stringify({ status }));
    await eventually(() => reasons.size > 0);
    expect([...reasons][0]).toContain('Evicted');
  });

  test.runIf(onSandbox)(
    'costs a read of events, and a healthy object does not',
    async (context) => {
      const ns = await freshNamespace(context);
      await ns.kubectl.create([pod('well'), pod('unhealthy', ABSENT)]);
      await ns.kubectl.ready('pod/well');
      const user = await limitedUser(ns.name, [
        { resources: ['*'], verbs: ['get', 'list', 'watch'] },
      ]);
      const cluster = await clusterFor(context, { kubeconfig: user.kubeconfig });
      const requests = recordRequests({ username: user.username });
      await eventually(async () => {
        const { problems } = await problemsOn(cluster, { namespace: ns.name });
        expect(Object.keys(problems)).toEqual(['Pod unhealthy']);
      });
      const { uid } = (await ns.kubectl.get('pod', 'unhealthy')).metadata;
      const ofEvents = (await requests()).filter(
        ({ objectRef }) => objectRef?.resource === 'events',
      );
      expect(ofEvents.length).toBeGreaterThan(0);
      for (const { requestURI } of ofEvents)
        expect(requestURI).toMatch(new RegExp(`unhealthy|${uid}`));
    },
  );
});

test('a release whose newest record is damaged is a problem, and each record is read once', async (context) => {
  const ns = await freshNamespace(context);
  const sound = JSON.stringify({ info: {}, chart: { metadata: { name: 'c', version: '1' } } });
  const record = (name, version, text) => ({
    ...secret('', { release: btoa(text) }),
    metadata: {
      name: `sh.helm.release.v1.${name}.v${version}`,
      labels: { owner: 'helm', name, version: String(version), status: 'deployed' },
    },
  });
  await ns.kubectl.create([
    ...[record('broken', 1, sound), record('broken', 2, 'cut off')],
    ...[record('mended', 1, 'cut off'), record('mended', 2, sound)],
  ]);
  // Other files check the whole cluster as its administrator, and so read these records too.
  const { kubeconfig, username } = await limitedUser(ns.name, [
    { resources: ['*'], verbs: ['get', 'list', 'watch'] },
  ]);
  const reader = await clusterFor(context, { kubeconfig });
  const found = async () => (await problemsOn(reader, { namespace: ns.name })).problems;
  const requests = onSandbox && recordRequests({ username });
  const expected = {
    'Release broken': expect.objectContaining({
      severity: 'error',
      reason: expect.stringMatching(/revision 2 .* is damaged.*Roll it back/),
    }),
  };
  expect(await found()).toEqual(expected);
  expect(await found()).toEqual(expected);
  if (requests) {
    const names = (await requests()).map(({ objectRef }) => objectRef?.name ?? '');
    expect(names.flatMap((name) => /\w+\.v\d$/.exec(name) ?? []).sort()).toEqual([
      'broken.v2',
      'mended.v2',
    ]);
  }

  await ns.kubectl.apply(record('broken', 2, sound));
  expect(await found()).toEqual({});
});
