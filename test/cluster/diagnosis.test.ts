import { beforeAll, describe, expect, test, vi } from 'vitest';
import { diagnose, healthOf, listAs, POD, podHealthFromRow, tableReader } from '../../src/ops';
import {
  claim,
  configMap,
  container,
  deployment,
  eventually,
  freshNamespace,
  ingress,
  job,
  limitedUser,
  pod,
  secret,
  service,
  useNamespace,
  workload,
} from '../support';
import { created, signal, useClusters } from '../support/ops';

vi.setConfig({ maxConcurrency: 20 });

const ns = useNamespace('why');
const open = useClusters();
let cluster;
beforeAll(async () => {
  cluster = await open();
  await ns.kubectl.create([configMap('settings', { a: '1' }), secret('keys', { a: '1' })]);
});

/** The diagnosis, once its first finding is the one expected. */
function diagnosed(ref, cause, message, evidence = /^/, on = cluster) {
  return eventually(async () => {
    const diagnosis = await diagnose(on, ref, signal);
    const [finding] = diagnosis.findings;
    expect(diagnosis, JSON.stringify(diagnosis)).toMatchObject({
      reason: expect.stringMatching(message),
    });
    expect(finding.cause).toBe(cause);
    expect(finding.evidence.join('\n')).toMatch(evidence);
    return diagnosis;
  }, 90);
}

const fromEnv = (valueFrom) => ({ container: { env: [{ name: 'X', valueFrom }] } });
const mounting = (source) => ({
  spec: { volumes: [{ name: 'v', ...source }] },
  container: { volumeMounts: [{ name: 'v', mountPath: '/v' }] },
});
const failingProbe = {
  exec: { command: ['sh', '-c', 'echo not today; exit 1'] },
  periodSeconds: 2,
  failureThreshold: 1,
  timeoutSeconds: 10,
};

describe.concurrent('from a Deployment to its pods', () => {
  test.for([
    [
      'image',
      { image: 'localhost/absent:1' },
      'MissingImage',
      /needs the image localhost\/absent:1, which is not on its node/,
    ],
    [
      'crash',
      { script: 'echo no database; exit 3' },
      'CrashLoop',
      /main of pod crash-.* crash loop.*exit code 3/,
      /Log: no database/,
    ],
    [
      'init',
      { spec: { initContainers: [container('migrate', 'exit 4')] } },
      'CrashLoop',
      /^Init container migrate .*exit code 4/,
    ],
    [
      'slow-init',
      { spec: { initContainers: [container('await', 'echo no db yet; exec sleep 999')] } },
      'Initialising',
      /^Init container await .* has not finished/,
      /Log: no db yet/,
    ],
    [
      'binary',
      { container: { command: ['/absent'] } },
      'ContainerFailed',
      /cannot start.*\/absent/,
    ],
    [
      'memory',
      {
        script: 'exec dd if=/dev/zero of=/dev/null bs=200M',
        container: { resources: { limits: { memory: '24Mi' } } },
      },
      'OutOfMemory',
      /ran out of memory.*Its limit is 24Mi/,
    ],
    [
      'huge',
      { container: { resources: { requests: { cpu: '4000' } } } },
      'Unschedulable',
      /cannot be scheduled: .*Insufficient cpu\.$/,
    ],
    [
      'gated',
      { spec: { schedulingGates: [{ name: 'example.test/later' }] } },
      'Unschedulable',
      /scheduling gates example.test\/later/,
    ],
    [
      'no-map',
      fromEnv({ configMapKeyRef: { name: 'absent', key: 'a' } }),
      'MissingConfig',
      /needs the ConfigMap absent, which does not exist/,
    ],
    [
      'no-key',
      fromEnv({ secretKeyRef: { name: 'keys', key: 'b' } }),
      'MissingConfig',
      /needs the key b, which the Secret keys does not have/,
    ],
    [
      'no-secret',
      mounting({ secret: { secretName: 'absent' } }),
      'MissingConfig',
      /mounts the Secret absent, which does not exist/,
    ],
    [
      'no-item',
      mounting({ configMap: { name: 'settings', items: [{ key: 'b', path: 'b' }] } }),
      'MissingConfig',
      /mounts the key b, which its ConfigMap does not have/,
    ],
    [
      'unready',
      { container: { readinessProbe: failingProbe } },
      'FailingProbe',
      /is running but fails its readiness probe/,
      /not today/,
    ],
    [
      'killed',
      { container: { startupProbe: failingProbe } },
      'FailingProbe',
      /is being restarted because it fails its startup probe/,
    ],
    [
      'no-claim',
      mounting({ persistentVolumeClaim: { claimName: 'absent' } }),
      'UnboundClaim',
      /needs the PersistentVolumeClaim absent, which does not exist/,
    ],
    [
      'no-account',
      { spec: { serviceAccountName: 'absent' } },
      'PodsRefused',
      /cannot create its pods: .*"absent" not found/,
    ],
  ])('%s', async ([name, options, ...expected]) => {
    await diagnosed(await created(ns.kubectl, deployment(name, options)), ...expected);
  });

  test('an unbound claim', async () => {
    const ref = await created(
      ns.kubectl,
      deployment('unbound', mounting({ persistentVolumeClaim: { claimName: 'data' } })),
      claim('data', { storageClassName: 'absent' }),
    );
    const { findings } = await diagnosed(
      ref,
      'UnboundClaim',
      /data is not bound: .*StorageClass absent does not exist/,
    );
    expect(findings[0].ref).toMatchObject({ kind: 'PersistentVolumeClaim', name: 'data' });
  });

  test('many pods that fail alike give one finding', async () => {
    const ref = await created(ns.kubectl, deployment('alike', { unscheduled: true, replicas: 8 }));
    expect(
      (await diagnosed(ref, 'Unschedulable', /scheduler, none/, /7 other pods/)).findings,
    ).toHaveLength(1);
  });

  test('a paused rollout', async () => {
    const manifest = deployment('paused');
    manifest.spec.paused = true;
    await diagnosed(await created(ns.kubectl, manifest), 'Paused', /is paused/);
  });
});

describe.concurrent('from other kinds', () => {
  test('a quota, for a Deployment and a StatefulSet', async (context) => {
    const { kubectl } = await freshNamespace(context);
    await kubectl('create', 'quota', 'tight', '--hard=pods=0');
    // Until it is counted, pods are refused in other words, which a ReplicaSet's condition then keeps.
    await kubectl('wait', 'quota/tight', '--for=jsonpath={.status.used.pods}=0');
    for (const manifest of [deployment('web'), workload('StatefulSet', 'db')]) {
      await diagnosed(
        await created(kubectl, manifest),
        'Quota',
        /cannot create its pods: exceeded quota: tight/,
      );
    }
  });

  test('a StatefulSet whose broken pod blocks the cure', async () => {
    const ref = await created(
      ns.kubectl,
      workload('StatefulSet', 'db', { image: 'localhost/absent:1' }),
    );
    await diagnosed(ref, 'MissingImage', /pod db-0/);
    await ns.kubectl('set', 'image', 'statefulset/db', `main=${container('main').image}`);
    await diagnosed(ref, 'StuckRollout', /Delete the pod/);
  });

  test('a CronJob, through its latest Job', async () => {
    const spec = { schedule: '0 0 29 2 *', jobTemplate: { spec: job('nightly', 'exit 5').spec } };
    const manifest = {
      apiVersion: 'batch/v1',
      kind: 'CronJob',
      metadata: { name: 'nightly' },
      spec,
    };
    const ref = await created(ns.kubectl, manifest);
    expect((await diagnose(cluster, ref, signal)).findings).toEqual([]);
    await ns.kubectl('create', 'job', 'tonight', '--from=cronjob/nightly');
    await eventually(async () =>
      expect((await diagnose(cluster, ref, signal)).findings.map(({ message }) => message)).toEqual(
        [
          expect.stringMatching(/pod tonight-.* failed with exit code 5/),
          expect.stringMatching(/latest Job, tonight, failed: BackoffLimitExceeded/),
        ],
      ),
    );
  });

  test('a selector that matches nothing, with the labels that pods do have', async () => {
    const ref = await created(
      ns.kubectl,
      service('typo', { selector: { tier: 'fornt' } }),
      pod('front', { unscheduled: true, labels: { tier: 'front' } }),
    );
    await diagnosed(ref, 'NoMatchingPods', /tier=fornt, matches no pod/, /tier=front/);
  });

  test("an Ingress, through its Service, to the Service's pods", async () => {
    const ref = await created(ns.kubectl, ingress('door', 'back'));
    const causes = async () =>
      (await diagnose(cluster, ref, signal)).findings.map(({ cause }) => cause);
    expect(await causes()).toEqual(['NoAddress', 'MissingBackend']);
    await ns.kubectl.create([
      service('back', { ports: [{ port: 80, targetPort: 'http' }] }),
      pod('back', { unscheduled: true }),
    ]);
    expect(await causes()).toEqual(['NoAddress', 'MissingPort', 'Unschedulable']);
  });

  test('a namespace that cannot go, and a claim that a pod holds', async (context) => {
    const { name, kubectl } = await freshNamespace(context);
    const held = pod('held', mounting({ persistentVolumeClaim: { claimName: 'data' } }));
    held.metadata.finalizers = ['example.test/hold'];
    const ref = await created(
      kubectl,
      { ...claim('data'), metadata: { name: 'data', finalizers: ['example.test/hold'] } },
      held,
    );
    context.onTestFinished(() =>
      kubectl(
        'patch',
        'pod/held',
        'pvc/data',
        '--type=merge',
        '--patch={"metadata":{"finalizers":null}}',
      ),
    );
    await kubectl('delete', 'pvc/data', `namespace/${name}`, '--wait=false');
    await diagnosed(
      { ...ref, kind: 'Namespace', namespace: undefined, name },
      'Finalizers',
      /not empty yet.*example.test\/hold/,
    );
    await diagnosed(ref, 'Finalizers', /kept while these pods use it: held/);
  });

  test('a readiness gate', async () => {
    const ref = await created(
      ns.kubectl,
      pod('gate', { spec: { readinessGates: [{ conditionType: 'example.test/open' }] } }),
    );
    await diagnosed(ref, 'Condition', /waits for its readiness gate example.test\/open/);
  });

  test('a healthy pod has no findings', async () => {
    const ref = await created(
      ns.kubectl,
      pod('fine'),
      pod('done', { script: 'true', spec: { restartPolicy: 'Never' } }),
    );
    await ns.kubectl.ready('pod/fine');
    expect(await diagnose(cluster, ref, signal)).toEqual({
      health: 'ready',
      reason: 'Running.',
      findings: [],
    });
  });

  test('what is forbidden is named, and the rest is still said', async () => {
    const user = await limitedUser(ns.name, [
      { resources: ['deployments', 'pods'], verbs: ['get', 'list'] },
    ]);
    const ref = await created(ns.kubectl, deployment('limited', { unscheduled: true }));
    const { findings } = await diagnosed(
      ref,
      'Unschedulable',
      /scheduler/,
      /^/,
      await open({ kubeconfig: user.kubeconfig }),
    );
    expect(findings.at(-1).evidence.join()).toMatch(/replicasets/);
  });
});

test("the server's Table cells give each of those pods the state that its whole object does", async () => {
  const view = {
    id: 'test',
    reader: (resource) =>
      tableReader(resource, 'Object', (row) => ({ metadata: row.object.metadata, row })),
  };
  const rows = (await listAs(view, cluster, { type: POD, namespace: ns.name }, signal)).map(
    ({ row }) => row,
  );
  const states = (judge) =>
    Object.fromEntries(rows.map((row) => [row.object.metadata.name, judge(row).state]));
  const fromObjects = states(({ object }) => healthOf({ ...POD, ...object }));
  expect(states(podHealthFromRow)).toEqual(fromObjects);
  expect(Object.values(fromObjects)).toEqual(
    expect.arrayContaining(['ready', 'progressing', 'failed']),
  );
});
