import { setImmediate } from 'node:timers/promises';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { guardAgainstRelapse, OpsError, refOf, waitFor } from '../../src/ops';
import { awaitOutcomes, diagnose, healthOf } from '../../src/ops/health';
import {
  claim,
  configMap,
  definition,
  deployment,
  eventually,
  IMAGE,
  ingress,
  job,
  kubectl,
  limitedUser,
  NEXT_IMAGE,
  NODES,
  pod,
  podTemplate,
  service,
  startRelay,
  uniqueName,
  useNamespace,
  workload,
} from '../support';
import { created, relayedClusterFor, signal, useClusters } from '../support/ops';

vi.setConfig({ maxConcurrency: 10 });

const ns = useNamespace('ready');
const open = useClusters();
let cluster;
beforeAll(async () => {
  cluster = await open();
});

const outcomeOf = (object, action = 'created') => ({
  action,
  ref: refOf('default', object),
  object,
  warnings: [],
});
const create = async (manifest) =>
  outcomeOf(JSON.parse(await ns.kubectl.create(manifest, '--output=json')));
const patch = async (target, body, ...flags) =>
  outcomeOf(
    await ns.kubectl.json('patch', target, `--patch=${JSON.stringify(body)}`, ...flags),
    'configured',
  );
const setStatus = (target, status) =>
  patch(target, { status }, '--subresource=status', '--type=merge');
const setImage = (target, image, spec = {}) =>
  patch(target, {
    spec: { ...spec, template: { spec: { containers: [{ name: 'main', image }] } } },
  });
const wait = (...outcomes) => awaitOutcomes(cluster, outcomes, { signal });

/** A signal that a test aborts, as the committer does when its time is up. */
function deadline() {
  const controller = new AbortController();
  return {
    signal: controller.signal,
    pass: () => controller.abort(new OpsError('Timeout', 'Timed out after 1 s.')),
  };
}

/** Starts a wait, and returns once it has said `pattern`, which shows that it did not end early. */
async function waitingWith(pattern, outcomes, on = cluster) {
  const { signal: limit, pass } = deadline();
  const said = [];
  const done = awaitOutcomes(on, outcomes, {
    signal: limit,
    report: (_ref, message) => said.push(message),
  });
  done.catch(() => {});
  await eventually(() => expect(said).toContainEqual(expect.stringMatching(pattern)));
  return { done, said, timeOut: () => (pass(), done.catch((error) => error)) };
}

describe.concurrent('workloads', () => {
  test('a Deployment is ready only when its new revision has replaced the old', async () => {
    await wait(await create(deployment('web')));
    await wait(await setImage('deployment/web', NEXT_IMAGE));
    expect((await ns.kubectl.get('deployment', 'web')).status).toMatchObject({
      observedGeneration: 2,
      replicas: 1,
      updatedReplicas: 1,
      availableReplicas: 1,
    });
  });

  test('a missed deadline fails with the cause, and does not fail the rollback after it', async () => {
    await wait(await create(deployment('late')));
    const { ref } = await setImage('deployment/late', 'localhost/absent:1');
    await eventually(async () =>
      /needs the image/.test((await diagnose(cluster, ref, signal)).reason),
    );
    const broken = await patch('deployment/late', { spec: { progressDeadlineSeconds: 1 } });
    await expect(wait(broken)).rejects.toMatchObject({
      code: 'Failed',
      message: expect.stringMatching(
        /ProgressDeadlineExceeded.*needs the image localhost\/absent:1/,
      ),
      result: { health: 'failed', findings: [{ cause: 'MissingImage' }] },
    });
    await expect(
      waitFor(cluster, broken.ref, { type: 'ready' }, { signal, timeout: 0 }),
    ).rejects.toThrow(/Last seen: ProgressDeadlineExceeded/);
    await wait(await setImage('deployment/late', IMAGE, { progressDeadlineSeconds: 600 }));
    expect((await ns.kubectl.get('deployment', 'late')).status.replicas).toBe(1);
  });

  test('a lasting fault is laid on the workload, not on its Service', async (context) => {
    const stuck = await create(deployment('stuck', { image: 'localhost/absent:1' }));
    const door = await create(service('stuck'));
    await eventually(async () =>
      (await diagnose(cluster, door.ref, signal)).findings.some(
        ({ cause }) => cause === 'MissingImage',
      ),
    );
    // The workload's first diagnosis fails, so the fault could be seen through the Service sooner.
    const { relay, cluster: relayed } = await relayedClusterFor(context);
    relay.inject({ status: 403 }, { url: /deployments\/stuck$/, times: 1 });
    const stop = new AbortController();
    const onStall = (stall) => stop.abort(stall);
    await expect(
      awaitOutcomes(relayed, [door, stuck], { signal: stop.signal, onStall }),
    ).rejects.toMatchObject({
      code: 'Blocked',
      ref: stuck.ref,
      message: expect.stringMatching(/is stuck\. .*localhost\/absent:1/),
    });
  });

  test('a rollout that completes and then crashes is caught, also while its status still says ready', async (context) => {
    const outcome = await create(
      deployment('brittle', {
        script: 'until [ -e /v/crash ]; do sleep 0.2; done; exit 9',
        spec: { volumes: [{ name: 'v', emptyDir: {} }] },
        container: { volumeMounts: [{ name: 'v', mountPath: '/v' }] },
      }),
    );
    await wait(outcome);
    const { relay, cluster: relayed } = await relayedClusterFor(context);
    const ready = await ns.kubectl.get('deployment', 'brittle');
    relay.inject({ status: 200, body: ready }, { url: /deployments\/brittle$/ });
    // The container may end under the command that ends it.
    await ns.kubectl('exec', 'deployment/brittle', '--', 'touch', '/v/crash').catch(() => {});
    await eventually(async () =>
      (await diagnose(cluster, outcome.ref, signal)).findings.some(
        ({ cause }) => cause === 'CrashLoop',
      ),
    );
    for (const caught of await Promise.allSettled(
      [cluster, relayed].map((on) => guardAgainstRelapse(on, [outcome], signal)),
    ))
      expect(caught.reason?.message).toMatch(/became ready, but did not stay ready.*exit code 9/);
  });

  test('a StatefulSet updates only down to its partition', async () => {
    await wait(await create(workload('StatefulSet', 'db', {}, { replicas: 2 })));
    await wait(
      await setImage('statefulset/db', NEXT_IMAGE, {
        updateStrategy: { rollingUpdate: { partition: 1 } },
      }),
    );
    const partitioned = await ns.kubectl.get('statefulset', 'db');
    expect(partitioned.status).toMatchObject({ readyReplicas: 2, updatedReplicas: 1 });
    expect(healthOf(partitioned).reason).toBe('2 of 2 replicas ready, 1 kept at an older revision');

    await wait(
      await patch('statefulset/db', {
        spec: { updateStrategy: { rollingUpdate: { partition: 0 } } },
      }),
    );
    const { status } = await ns.kubectl.get('statefulset', 'db');
    expect(status).toMatchObject({
      readyReplicas: 2,
      updatedReplicas: 2,
      currentRevision: status.updateRevision,
    });
  });

  test('a DaemonSet, a ReplicaSet and a ReplicationController', async () => {
    const controller = {
      apiVersion: 'v1',
      kind: 'ReplicationController',
      metadata: { name: 'rc' },
      spec: { template: podTemplate('rc') },
    };
    const agent = workload('DaemonSet', 'agent', {
      spec: { nodeSelector: { 'kubernetes.io/hostname': NODES[0] } },
    });
    await wait(
      ...(await Promise.all([agent, workload('ReplicaSet', 'rs'), controller].map(create))),
    );
    expect((await ns.kubectl.get('daemonset', 'agent')).status.numberAvailable).toBe(1);
    expect((await ns.kubectl.get('replicaset', 'rs')).status.availableReplicas).toBe(1);
    expect((await ns.kubectl.get('rc', 'rc')).status.availableReplicas).toBe(1);
  });

  test('a Job completes, or fails with its reason', async () => {
    const [good, bad] = await Promise.all([
      create(job('good', 'true')),
      create(job('bad', 'exit 3')),
    ]);
    await wait(good);
    expect((await ns.kubectl.get('job', 'good')).status.succeeded).toBe(1);
    await expect(wait(bad)).rejects.toMatchObject({
      code: 'Failed',
      message: expect.stringMatching(/BackoffLimitExceeded.*exit code 3/),
    });
  });

  test('a pod that crashes once is waited for, and one that has failed is not', async () => {
    const volume = {
      spec: { volumes: [{ name: 'v', emptyDir: {} }] },
      container: {
        volumeMounts: [{ name: 'v', mountPath: '/v' }],
        readinessProbe: { exec: { command: ['ls', '/v/up'] }, periodSeconds: 1 },
      },
    };
    const flaky = await create(
      pod('flaky', { ...volume, script: 'mkdir /v/once && exit 1; touch /v/up; exec sleep 999' }),
    );
    const dead = await create(
      pod('dead', {
        ...volume,
        spec: { ...volume.spec, restartPolicy: 'Never' },
        script: 'exit 7',
      }),
    );
    await wait(flaky);
    expect((await ns.kubectl.get('pod', 'flaky')).status.containerStatuses[0]).toMatchObject({
      ready: true,
      restartCount: 1,
    });
    await expect(wait(dead)).rejects.toMatchObject({
      code: 'Failed',
      message: expect.stringContaining('exit code 7'),
    });
  });
});

describe.concurrent('other kinds', () => {
  test('a Service needs a ready endpoint, and a LoadBalancer its address too', async () => {
    const { done, said } = await waitingWith(/No load balancer address/, [
      await create(service('lb', { type: 'LoadBalancer' })),
    ]);
    await setStatus('service/lb', { loadBalancer: { ingress: [{ ip: '127.0.0.9' }] } });
    await eventually(() => expect(said).toContain('No endpoints'));
    await create(pod('lb'));
    await done;
    const [slice] = await ns.kubectl.list(
      'endpointslices',
      '--selector=kubernetes.io/service-name=lb',
    );
    expect(slice.endpoints[0].conditions.ready).toBe(true);
  });

  test.for([
    ['alias', { type: 'ExternalName', externalName: 'db.invalid', selector: undefined }],
    ['manual', { selector: undefined }],
    ['headless', { clusterIP: 'None' }],
  ])('the %s Service needs no endpoint', async ([name, spec]) => {
    await expect(wait(await create(service(name, spec)))).resolves.toBeUndefined();
  });

  test('a Service is ready once its workload is scaled to zero', async () => {
    await create(deployment('idle', { unscheduled: true }));
    const { done } = await waitingWith(/No endpoints/, [await create(service('idle'))]);
    await ns.kubectl('scale', 'deployment/idle', '--replicas=0');
    await done;
  });

  test('an Ingress needs its address', async () => {
    const { done } = await waitingWith(/No load balancer address/, [
      await create(ingress('door', 'web')),
    ]);
    await setStatus('ingress/door', { loadBalancer: { ingress: [{ hostname: 'door.invalid' }] } });
    await done;
  });

  test('a claim is ready when bound, or while it waits for its first consumer', async ({
    onTestFinished,
  }) => {
    const name = uniqueName('storage');
    onTestFinished(() => kubectl('delete', `pv/${name}`, `storageclass/${name}`, '--wait=false'));
    const { done } = await waitingWith(/Not bound/, [
      await create(claim('data', { storageClassName: `${name}-static` })),
    ]);
    const spec = {
      storageClassName: `${name}-static`,
      capacity: { storage: '1Mi' },
      accessModes: ['ReadWriteOnce'],
      hostPath: { path: '/unused' },
    };
    await wait(
      await create({ apiVersion: 'v1', kind: 'PersistentVolume', metadata: { name }, spec }),
    );
    // Left alone, a claim is looked at again only every 15 seconds.
    await ns.kubectl('annotate', 'pvc/data', 'example.test/touched=true');

    await create({
      apiVersion: 'storage.k8s.io/v1',
      kind: 'StorageClass',
      metadata: { name },
      provisioner: 'kubernetes.io/no-provisioner',
      volumeBindingMode: 'WaitForFirstConsumer',
    });
    const lazy = await create(claim('lazy', { storageClassName: name }));
    await wait(lazy);
    const user = await limitedUser(ns.name, [
      { resources: ['*'], verbs: ['get', 'list', 'watch'] },
    ]);
    await awaitOutcomes(await open({ kubeconfig: user.kubeconfig }), [lazy], { signal });

    await done;
    expect((await ns.kubectl.get('pvc', 'data')).status.phase).toBe('Bound');
    expect((await ns.kubectl.get('pvc', 'lazy')).status.phase).toBe('Pending');
  });

  test('a Namespace and a Node', async () => {
    const [namespace, node] = [
      await kubectl.get('namespace', ns.name),
      await kubectl.get('node', NODES[0]),
    ];
    await wait(outcomeOf(namespace), outcomeOf(node));
    expect([namespace, node].map((object) => healthOf(object).state)).toEqual(['ready', 'ready']);
  });

  test('a custom resource goes by a Ready condition of its own generation', async ({
    onTestFinished,
  }) => {
    const group = `${uniqueName('health')}.test`;
    onTestFinished(() =>
      kubectl('delete', 'crd', `widgets.${group}`, `notes.${group}`, '--wait=false'),
    );
    const column = {
      name: 'Ready',
      type: 'string',
      jsonPath: '.status.conditions[?(@.type=="Ready")].status',
    };
    await wait(
      await create(
        definition(group, 'Widget', {
          subresources: { status: {} },
          additionalPrinterColumns: [column],
        }),
      ),
      await create(definition(group, 'Note')),
    );
    const make = (kind) =>
      eventually(() =>
        create({ apiVersion: `${group}/v1`, kind, metadata: { name: 'one' }, spec: { size: 1 } }),
      );
    await wait(await make('Note'));

    const widget = `widgets.${group}/one`;
    const first = await waitingWith(/no Ready condition/, [await make('Widget')]);
    await setStatus(widget, {
      conditions: [{ type: 'Ready', status: 'True', observedGeneration: 1 }],
    });
    await first.done;

    const second = await waitingWith(/has not seen the latest change/, [
      await patch(widget, { spec: { size: 2 } }, '--type=merge'),
    ]);
    await setStatus(widget, {
      conditions: [{ type: 'Stalled', status: 'True', reason: 'TooBig', observedGeneration: 2 }],
    });
    await expect(second.done).rejects.toMatchObject({
      code: 'Failed',
      message: expect.stringMatching(/failed\. TooBig\.$/),
    });
  });
});

describe.concurrent('waiting', () => {
  test.for(['kubeops/skip-wait', 'pulumi.com/skipAwait'])('%s skips it', async (key) => {
    const manifest = pod(uniqueName('skip'), { unscheduled: true });
    manifest.metadata.annotations = { [key]: 'true' };
    await expect(wait(await create(manifest))).resolves.toBeUndefined();
  });

  test('a time-out says what was last seen, and why', async () => {
    const { timeOut } = await waitingWith(/0 of 1 replica available/, [
      await create(deployment('slow', { unscheduled: true })),
    ]);
    const error = await timeOut();
    expect(error.code).toBe('Timeout');
    expect(error.message).toMatch(
      /^Timed out after 1 s waiting for Deployment .*\/slow on default to be ready\. Last seen: 0 of 1 replica available\. Pod slow-.* scheduler, none\.$/,
    );
  });

  test('another object of the same name does not count', async () => {
    const original = await create(service('twin', { selector: undefined }));
    await ns.kubectl('delete', 'service/twin');
    await create(service('twin', { selector: undefined }));
    await expect(wait(original)).rejects.toMatchObject({
      code: 'Failed',
      message: expect.stringContaining('It was deleted'),
    });
    await wait({ ...original, action: 'deleted' });
  });

  test('a stuck deletion names its finalizers', async () => {
    const manifest = configMap('held');
    manifest.metadata.finalizers = ['example.test/hold'];
    const deleted = { ...(await create(manifest)), action: 'deleted' };
    await ns.kubectl('delete', 'configmap/held', '--wait=false');
    expect((await (await waitingWith(/hold/, [deleted])).timeOut()).message).toMatch(
      /to be deleted.*example\.test\/hold/,
    );
    const { done } = await waitingWith(/hold/, [deleted]);
    await patch('configmap/held', { metadata: { finalizers: null } }, '--type=merge');
    await done;
  });

  test('many objects share one watch, which outlives a cut and ends with the wait', async (context) => {
    const relay = await startRelay(context);
    await created(
      ns.kubectl,
      ...Array.from({ length: 51 }, (_, index) =>
        pod(`many-${index}`, { unscheduled: true, labels: { set: 'many' } }),
      ),
    );
    const outcomes = (await ns.kubectl.list('pods', '--selector=set=many')).map((object) =>
      outcomeOf(object, 'deleted'),
    );
    const { done } = await waitingWith(
      /still exists/,
      outcomes,
      await open({ kubeconfig: relay.kubeconfig }),
    );
    const watches = () => relay.openRequests().filter(({ url }) => url.includes('watch=true'));
    await eventually(() => expect(watches()).toHaveLength(1));
    relay.cut();
    await ns.kubectl('delete', 'pods', '--selector=set=many', '--wait=false');
    await done;
    await eventually(() => expect(watches()).toEqual([]));
  });

  test('a Service whose endpoints are forbidden is not waited for in vain', async () => {
    const user = await limitedUser(ns.name, [
      { resources: ['services'], verbs: ['list', 'watch'] },
    ]);
    const waiting = awaitOutcomes(
      await open({ kubeconfig: user.kubeconfig }),
      [await create(service('blind'))],
      {
        signal,
      },
    );
    await expect(waiting).rejects.toMatchObject({
      code: 'Forbidden',
      message: expect.stringContaining('endpointslices'),
    });
  });

  test('following ends quietly when the object is deleted', async () => {
    const outcome = await create(pod('dropped', { unscheduled: true }));
    await ns.kubectl('delete', 'pod/dropped');
    await expect(
      awaitOutcomes(cluster, [outcome], { signal, following: true }),
    ).rejects.toMatchObject({ code: 'Cancelled' });
  });

  test('someone who may only get can wait, for many objects and for a Service too', async () => {
    const user = await limitedUser(ns.name, [{ resources: ['*'], verbs: ['get'] }]);
    const limited = await open({ kubeconfig: user.kubeconfig });
    const maps = await Promise.all([1, 2, 3, 4].map((n) => create(configMap(`polled-${n}`))));
    const gone = maps.map((outcome) => ({ ...outcome, action: 'deleted' }));
    const deletion = await waitingWith(/still exists/, gone, limited);
    await ns.kubectl('delete', 'configmaps', ...maps.map(({ ref }) => ref.name));
    await deletion.done;

    const { done } = await waitingWith(/No endpoints/, [await create(service('polled'))], limited);
    await create(pod('polled'));
    await done;
    expect(healthOf(await ns.kubectl.get('pod', 'polled')).state).toBe('ready');
  });

  test('a cancel does not wait for a diagnosis that is under way', async (context) => {
    const relay = await startRelay(context);
    const outcome = await create(pod('cancelled', { unscheduled: true }));
    const read = { url: /pods\/cancelled$/ };
    relay.inject('silence', read);
    const stop = new AbortController();
    const options = { signal: stop.signal, onStall() {} };
    const waiting = awaitOutcomes(await open({ kubeconfig: relay.kubeconfig }), [outcome], options);
    await eventually(() => relay.openRequests(read).length > 0);
    stop.abort();
    const ended = waiting.catch(({ code }) => code);
    expect(await Promise.race([ended, setImmediate('still waiting')])).toBe('Cancelled');
  });

  test('someone who may not read the object is told so at once', async () => {
    const user = await limitedUser(ns.name, [{ resources: ['pods'], verbs: ['patch'] }]);
    const outcome = await create(pod('hidden', { unscheduled: true }));
    await expect(
      awaitOutcomes(await open({ kubeconfig: user.kubeconfig }), [outcome], { signal }),
    ).rejects.toMatchObject({
      code: 'Forbidden',
      message: expect.stringMatching(/^Cannot wait for Pod/),
    });
  });
});
