import { readFileSync, writeFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { NODE, reportEvents } from '../../src/ops';
import {
  claim,
  configMap,
  deployment,
  ingress,
  job,
  kubectl,
  limitedUser,
  pod,
  service,
  startRelay,
  tempFile,
  uniqueName,
  useNamespace,
} from '../support';
import { openDescription } from '../support/descriptions';
import { created, useClusters } from '../support/ops';

const ns = useNamespace('reports');
const open = useClusters();
let cluster;
beforeAll(async () => {
  cluster = await open();
});

/** Keeps a description open for the rest of the test. `shows` waits for its text to match. */
function opened({ onTestFinished, expect }, ref, on = cluster) {
  const view = openDescription(on, ref);
  onTestFinished(view.dispose);
  return { ...view, shows: (pattern) => expect.poll(view.text).toMatch(pattern) };
}

describe.concurrent('Describe', () => {
  test('follows a workload, its pods and its events, until it is deleted', async (context) => {
    const ref = await created(ns.kubectl, deployment('web', { unscheduled: true }));
    const view = opened(context, ref);
    await view.shows(/Health: +progressing: 0 of 1 replica available/);
    await view.shows(/Pods\n.*\n +web-\S+ .*Not scheduled yet/);
    await view.shows(/Available +False .*MinimumReplicasUnavailable/);
    const [set] = await ns.kubectl.list('replicasets', '--selector=app=web');
    await opened(context, {
      ...ref,
      kind: 'ReplicaSet',
      name: set.metadata.name,
    }).shows(/Owners: +Deployment web \(controller\)/);

    await ns.kubectl('scale', 'deployment/web', '--replicas=0');
    await view.shows(/ready: Scaled to zero[^]*Scaled down[^]*Scaled up/);
    await ns.kubectl('delete', 'deployment/web');
    await view.shows(/web does not exist/);
  });

  const schedule = { schedule: '0 0 1 1 *', jobTemplate: { spec: job('x', 'true').spec } };
  test.for([
    ['a Pod', pod('solo', { unscheduled: true }), /Container main\n +Image: +localhost/],
    ['a Service', service('front', { ports: [{ port: 80, targetPort: 8080 }] }), /80\/TCP +8080/],
    ['an Ingress', ingress('door', 'front'), /Default backend: +front:80/],
    ['a ConfigMap', configMap('settings', { greeting: 'héllo' }), /greeting +6 bytes/],
    ['any other kind', claim('data'), /Spec\n[^]*storage: 1Mi[^]*Status\n +Phase: +Pending/],
    [
      'a CronJob',
      { apiVersion: 'batch/v1', kind: 'CronJob', metadata: { name: 'yearly' }, spec: schedule },
      /Last run: +never/,
    ],
  ])('of %s', async ([, manifest, pattern], context) => {
    await opened(context, await created(ns.kubectl, manifest)).shows(pattern);
  });

  test("shows a Secret's keys and none of its values", async (context) => {
    const metadata = { name: 'key', annotations: { 'example.test/copy': 'hunter2' } };
    await ns.kubectl.apply({
      apiVersion: 'v1',
      kind: 'Secret',
      metadata,
      stringData: { password: 'hunter2' },
    });
    const view = opened(context, {
      apiVersion: 'v1',
      kind: 'Secret',
      namespace: ns.name,
      name: 'key',
    });
    await view.shows(/password +7 bytes/);
    expect(JSON.stringify(view.latest())).not.toMatch(/hunter2|aHVudGVyMg/);
  });

  test("adds up a node's requests as kubectl does", async (context) => {
    const name = uniqueName('described');
    const allocatable = { cpu: '4', memory: '8Gi', pods: '10' };
    context.onTestFinished(() => kubectl('delete', 'node', name));
    await kubectl.create({
      ...NODE,
      metadata: { name },
      spec: { taints: [{ key: 'test', effect: 'NoSchedule' }] },
      status: { allocatable, capacity: allocatable },
    });
    const on = (requests) => ({
      spec: { nodeName: name },
      container: { resources: { requests, limits: { memory: '2Gi' } } },
    });
    await ns.kubectl.create([
      pod('big', on({ cpu: '1', memory: '1Gi' })),
      pod('small', on({ cpu: '500m', memory: '512Mi' })),
    ]);

    const view = opened(context, { ...NODE, name });
    await view.shows(
      /cpu +1500m \(37%\) +0 \(0%\) +4\n +memory +1\.5Gi \(18%\) +4Gi \(50%\) +8Gi\n +pods +2 \(20%\) +10/,
    );
    expect(await kubectl('describe', 'node', name)).toMatch(
      /cpu +1500m \(37%\) +0 \(0%\)\n +memory +1536Mi \(18%\) +4Gi \(50%\)/,
    );
  });

  test('does not show forbidden events as none', async (context) => {
    const user = await limitedUser(ns.name, [
      { resources: ['configmaps'], verbs: ['list', 'watch'] },
    ]);
    const ref = await created(ns.kubectl, configMap('limited'));
    await opened(context, ref, await open({ kubeconfig: user.kubeconfig })).shows(
      /Events\n +Not available/,
    );
  });

  test('says when it is not live, and recovers', async (context) => {
    const relay = await startRelay(context);
    const view = opened(
      context,
      await created(ns.kubectl, configMap('far', { a: '1' })),
      await open({ kubeconfig: relay.kubeconfig }),
    );
    await view.shows(/a +1 byte/);
    await relay.refuse();
    await view.shows(/Not live: [^]*a +1 byte/);
    await relay.heal();
    await view.shows(/^(?![^]*Not live)/);
  });

  test('recovers when a refused token is rotated', async (context) => {
    const user = await limitedUser(ns.name, [
      { resources: ['*'], verbs: ['get', 'list', 'watch'] },
    ]);
    const valid = readFileSync(user.kubeconfig, 'utf8');
    const refused = tempFile('kubeconfig', valid.replace(user.token, `${user.token}x`));
    const ref = await created(ns.kubectl, configMap('locked', { a: '1' }));
    const view = opened(context, ref, await open({ kubeconfig: refused }));
    await view.shows(/Not live: [^]*credential/);
    writeFileSync(refused, valid);
    await view.shows(/^(?![^]*Not live)[^]*a +1 byte/);
  });
});

test.concurrent('a diagnosis follows the cure', async (context) => {
  const view = opened(
    context,
    await created(
      ns.kubectl,
      pod('needy', { container: { envFrom: [{ configMapRef: { name: 'late' } }] } }),
    ),
  );
  await view.shows(/Missing config\n.*needs the ConfigMap late[^]*Evidence:/);
  await ns.kubectl.create(configMap('late'));
  // A change to the pod makes the kubelet try again at once.
  await ns.kubectl('annotate', 'pod/needy', 'example.test/touched=true');
  await view.shows(/Health: +ready[^]*Nothing is wrong/);
});

test.concurrent('a verdict comes with the change that was made before it', async (context) => {
  const view = opened(context, await created(ns.kubectl, deployment('changed')));
  await view.shows(/Nothing is wrong/);
  await ns.kubectl('set', 'image', 'deployment/changed', 'main=localhost/absent:1');
  await view.shows(
    /Missing image\n[^]*Changes before the problem began\n.*\n.*Deployment changed .*absent:1/,
  );
});

test.concurrent(
  "a namespace's events come newest first, whichever API wrote them",
  async (context) => {
    const stop = new AbortController();
    let text = '';
    const options = { signal: stop.signal, show: (shown) => (text = shown) };
    const ended = reportEvents(cluster, ns.name, options).catch((error) => error);
    context.onTestFinished(() => stop.abort());
    const regarding = { kind: 'Pod', name: 'p', namespace: ns.name };
    await ns.kubectl.create([
      {
        apiVersion: 'v1',
        kind: 'Event',
        metadata: { name: 'old' },
        involvedObject: regarding,
        type: 'Normal',
        reason: 'Old',
        count: 3,
        lastTimestamp: new Date(Date.now() - 300_000).toISOString(),
      },
      {
        apiVersion: 'events.k8s.io/v1',
        kind: 'Event',
        metadata: { name: 'new' },
        regarding,
        type: 'Warning',
        reason: 'New',
        note: 'two\nlines',
        action: 'a',
        reportingController: 'example.test/c',
        reportingInstance: 'i',
        eventTime: new Date().toISOString().replace('Z', '000Z'),
      },
    ]);
    await context.expect
      .poll(() => text)
      .toMatch(/Warning +New +Pod p +two lines\n[^]*\dm \(×3\) +Normal +Old/);
    stop.abort();
    expect((await ended).code).toBe('Cancelled');
  },
);
