import { beforeAll, describe, expect, test, vi } from 'vitest';
import { diagnose } from '../../src/ops/health';
import {
  claim,
  container,
  deployment,
  eventually,
  freshNamespace,
  ingress,
  job,
  limitedUser,
  pod,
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

const mounting = (source) => ({
  spec: { volumes: [{ name: 'v', ...source }] },
  container: { volumeMounts: [{ name: 'v', mountPath: '/v' }] },
});

describe.concurrent('from a Deployment to its pods', () => {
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
