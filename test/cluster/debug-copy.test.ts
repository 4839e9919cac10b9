import { describe, expect, test } from 'vitest';
import {
  awaitRunning,
  Committer,
  exec,
  latestEntry,
  planDebugCopy,
  planHelperPodRemoval,
  planScale,
  readPodTemplate,
} from '../../src/ops';
import { deployment, eventually, freshNamespace, pod, tempFolder } from '../support';
import { claim, container, service } from '../support/manifests';
import { clusterFor, commitOne, created, failureOf, signal } from '../support/ops';
import { policyThat } from '../support/policy';
import { journalIn } from '../support/journal';
import { policy } from '../support/streams';

async function startCopy(cluster, original, options = {}) {
  const { plan, ref, container } = await planDebugCopy(cluster, original, options, signal);
  await commitOne(plan);
  const entry = { permit: await policy.permit(cluster, 'exec', ref, signal), container };
  await awaitRunning(entry, 90, () => {}, signal);
  const sh = async (command) => (await exec(entry, { command, timeout: 30 }, signal)).stdout;
  return { name: ref.name, container, sh };
}

describe.concurrent('a debug copy', () => {
  test('runs the program without probes, traffic or an owner', async (context) => {
    const { kubectl } = await freshNamespace(context);
    const probe = { exec: { command: ['true'] } };
    const env = [{ name: 'APP', valueFrom: { fieldRef: { fieldPath: "metadata.labels['app']" } } }];
    const main = { livenessProbe: probe, startupProbe: { ...probe, periodSeconds: 1 }, env };
    await kubectl.create([deployment('web', { container: main }), service('web')]);
    await kubectl.ready('deployment/web');
    const [original] = await kubectl.list('pods');

    const { name, sh } = await startCopy(await clusterFor(context), original);
    expect(await sh('echo $APP; cat /proc/1/comm')).toBe('web\nsleep\n');
    await kubectl.ready(`pod/${name}`);
    const { metadata, spec } = await kubectl.get('pod', name);
    expect(metadata.ownerReferences).toBeUndefined();
    expect(metadata.labels).toEqual({
      'app.kubernetes.io/managed-by': 'kubeops',
      'kubeops/helper': 'debug-copy',
    });
    expect(spec).toMatchObject({ restartPolicy: 'Never', activeDeadlineSeconds: 4 * 3600 });
    expect(Object.keys(spec.containers[0]).filter((key) => key.endsWith('Probe'))).toEqual([]);
    const [{ endpoints }] = await kubectl.list('endpointslices');
    expect(endpoints.map(({ targetRef }) => targetRef.name)).toEqual([original.metadata.name]);
  });

  test('gives a shell in the container that crashes, after the init containers', async (context) => {
    const { kubectl } = await freshNamespace(context);
    const volumeMounts = [{ name: 'shared', mountPath: '/shared' }];
    const spec = {
      volumes: [{ name: 'shared', emptyDir: {} }],
      initContainers: [{ ...container('init', 'echo ready > /shared/config'), volumeMounts }],
      containers: [container('proxy'), { ...container('app', 'exit 3'), volumeMounts }],
    };
    await kubectl.create(pod('broken', { spec }));
    await kubectl(
      'wait',
      'pod/broken',
      '--timeout=90s',
      '--for=jsonpath={..lastState.terminated.exitCode}=3',
    );

    const copy = await startCopy(await clusterFor(context), await kubectl.get('pod', 'broken'));
    expect(copy.container).toBe('app');
    expect(await copy.sh('cat /shared/config')).toBe('ready\n');
  });

  test('of a workload without pods comes from its template, and says why it cannot start', async (context) => {
    const { kubectl } = await freshNamespace(context);
    const cluster = await clusterFor(context);
    const spec = { initContainers: [container('migrate', 'exit 7')] };
    const ref = await created(kubectl, deployment('idle', { replicas: 0, spec }));
    const error = await failureOf(startCopy(cluster, await readPodTemplate(cluster, ref, signal)));
    expect(error.message).toMatch(
      /Container main of .*idle-debug-\w{5} did not start: .*(migrate|7)/,
    );
  });

  test('never gives the data of a running pod a second writer', async (context) => {
    const { kubectl } = await freshNamespace(context);
    const modes = { data: 'ReadWriteOnce', shared: 'ReadWriteMany', own: 'ReadWriteOncePod' };
    const names = Object.keys(modes);
    const mounts = (...some) => some.map((name) => ({ name, mountPath: `/${name}` }));
    const spec = {
      nodeName: 'node-b',
      volumes: names.map((name) => ({ name, persistentVolumeClaim: { claimName: name } })),
      initContainers: [{ ...container('unlock'), volumeMounts: mounts('data') }],
      containers: [{ ...container('main'), volumeMounts: mounts(...names) }],
    };
    await kubectl.create(names.map((name) => claim(name, { accessModes: [modes[name]] })));
    const answer = await kubectl.create(pod('db', { spec }), '--dry-run=server', '--output=json');
    const status = { containerStatuses: [{ name: 'main', state: { running: {} } }] };
    const original = { ...JSON.parse(answer), status };

    const { plan } = await planDebugCopy(await clusterFor(context), original, {}, signal);
    const { object, warnings } = await commitOne(plan, { dryRun: true });
    expect(object.spec.nodeName).toBe('node-b');
    expect(object.spec.initContainers).toBeUndefined();
    expect(object.spec.volumes[2]).toEqual({ name: 'own', emptyDir: {} });
    const isReadOnly = object.spec.containers[0].volumeMounts.map(({ readOnly }) => readOnly);
    expect(isReadOnly).toEqual([true, undefined, undefined]);
    expect(warnings).toContain(
      'Volume data is mounted read-only, because the original writes to it.',
    );
  });

  test('is asked about once on a protected cluster, and Undo passes over it', async (context) => {
    const { kubectl } = await freshNamespace(context);
    const cluster = await clusterFor(context, { protection: 'confirm' });
    const ref = await created(kubectl, deployment('web', { replicas: 0, unscheduled: true }));
    let questions = 0;
    const journal = journalIn(tempFolder());
    const committer = new Committer(
      policyThat(async () => ++questions > 0),
      journal,
    );
    const commit = async (plan) => (await committer.commit(plan, { origin: 'call', signal }))[0];
    const earlier = await commit(await planScale(cluster, ref, 1, signal));

    const original = await readPodTemplate(cluster, ref, signal);
    const { plan } = await planDebugCopy(cluster, original, {}, signal);
    const copy = await commit(plan);
    const copies = () => kubectl.list('pods', '--selector=kubeops/helper');
    expect(await copies()).toHaveLength(1);
    await commit({ ...planHelperPodRemoval(cluster, copy), concludes: plan });
    await eventually(async () => expect(await copies()).toEqual([]));
    expect(questions).toBe(2);
    expect((await latestEntry(journal, cluster)).id).toBe(earlier.changeId);
  });
});
