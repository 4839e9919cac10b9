import { describe, expect, test } from 'vitest';
import {
  planPause,
  planRestart,
  planResume,
  planRollback,
  planRunAgain,
  planRunNow,
  planScale,
  planSetImage,
  readHistory,
  readInput,
  inlineSourcesOf,
} from '../../src/ops';
import { resolveManifests } from '../../src/ops/manifest';
import { planApply } from '../../src/ops/plan';
import {
  container,
  definition,
  deployment,
  eventually,
  IMAGE,
  kubectl,
  limitedUser,
  NEXT_IMAGE,
  podTemplate,
  uniqueName,
  useNamespace,
} from '../support';
import { commitOne, signal, useClusters } from '../support/ops';

const open = useClusters();
const ours = useNamespace('ours');
const theirs = useNamespace('theirs');
const KINDS = ['Deployment', 'StatefulSet', 'DaemonSet'];

/** Its pods stay Pending. Each version has fields that the others lack. */
function workload(kind, name, version = 1) {
  const { metadata, spec } = deployment(name, {
    unscheduled: true,
    image: version === 2 ? NEXT_IMAGE : IMAGE,
    labels: { [`v${version}`]: 'yes' },
    container: { env: [{ name: `ONLY_${version}`, value: 'x' }] },
  });
  if (version === 1) spec.template.spec.containers.push(container('sidecar'));
  if (kind === 'DaemonSet') delete spec.replicas;
  const annotations = { 'kubernetes.io/change-cause': `version ${version}` };
  return { apiVersion: 'apps/v1', kind, metadata: { name: metadata.name, annotations }, spec };
}

const refTo = ({ apiVersion, kind, metadata }) => ({
  cluster: 'default',
  apiVersion,
  kind,
  namespace: ours.name,
  name: metadata.name,
});
const live = (side, { kind, metadata }) => side.kubectl.get(kind, metadata.name);
const observed = (side, object) =>
  eventually(async () => {
    const now = await live(side, object);
    expect(now.status.observedGeneration).toBe(now.metadata.generation);
    return now;
  });

async function release(side, kind, name, versions, ...flags) {
  for (const version of versions) {
    await side.kubectl.apply(workload(kind, name, version), ...flags);
    await observed(side, workload(kind, name));
  }
  return workload(kind, name);
}

async function rollBack(object, toRevision, options) {
  const cluster = await open();
  return commitOne(
    planRollback(cluster, await readHistory(cluster, refTo(object), signal), toRevision),
    options,
  );
}

describe.concurrent('rollback', () => {
  test.for(KINDS)('a %s ends as after kubectl rollout undo', async (kind) => {
    const name = uniqueName('undo');
    const [object] = await Promise.all(
      [ours, theirs].map((side) => release(side, kind, name, [1, 2, 3], '--server-side')),
    );
    const target = `${kind}/${name}`;
    for (const toRevision of [undefined, 1]) {
      await theirs.kubectl('rollout', 'undo', target, `--to-revision=${toRevision ?? 0}`);
      expect(await rollBack(object, toRevision)).toMatchObject({
        action: 'configured',
        warnings: [],
      });
      const [a, b] = await Promise.all([observed(ours, object), observed(theirs, object)]);
      expect(a.spec).toEqual(b.spec);
      expect(a.metadata.annotations).toEqual(b.metadata.annotations);
    }
    const { revisions } = await readHistory(await open(), refTo(object), signal);
    const listed = (await theirs.kubectl('rollout', 'history', target)).match(/^\d+ +version \d/gm);
    expect(revisions.map(({ revision, changeCause }) => `${revision} ${changeCause}`)).toEqual(
      listed.map((line) => line.replace(/ +/, ' ')),
    );
    expect(revisions.at(-1)).toMatchObject({ current: true, images: [IMAGE, IMAGE] });
  });

  test.for(KINDS)(
    'a %s that a pipeline applies after a rollback is exactly the manifest',
    async (kind) => {
      const name = uniqueName('trip');
      const flags = ['--server-side', '--field-manager=pipeline'];
      const object = await release(ours, kind, name, [1], ...flags);
      await ours.kubectl('set', 'env', `${kind}/${name}`, 'BY_HAND=1');
      const second = await observed(ours, object);
      await ours.kubectl('label', kind, name, 'kept=yes');
      await ours.kubectl('set', 'image', `${kind}/${name}`, `main=${NEXT_IMAGE}`);
      await observed(ours, object);

      await rollBack(object, 2);
      expect((await live(ours, object)).spec.template).toEqual(second.spec.template);
      await release(ours, kind, name, [2], ...flags);
      await theirs.kubectl.create(workload(kind, name, 2));
      const after = await live(ours, object);
      expect(after.spec).toEqual((await live(theirs, object)).spec);
      expect(after.metadata.labels).toEqual({ kept: 'yes' });
    },
  );

  test.for([...KINDS.map((kind) => [kind, 'Kube Ops']), ['Deployment', 'client-side kubectl']])(
    'a %s from %s is exactly the manifest that Kube Ops applies after a rollback',
    async ([kind, origin]) => {
      const [cluster, name] = [await open(), uniqueName('trip')];
      const object = workload(kind, name);
      const apply = async (version) => {
        const manifests = await readInput(
          { texts: inlineSourcesOf(workload(kind, name, version)) },
          signal,
        );
        const resolved = await resolveManifests(
          cluster,
          manifests,
          { namespace: ours.name },
          signal,
        );
        await commitOne(planApply(cluster, resolved, {}, signal));
        return observed(ours, object);
      };
      if (origin === 'Kube Ops') for (const version of [1, 2]) await apply(version);
      else await release(ours, kind, name, [1, 2]);
      const second = await live(ours, object);

      await rollBack(object);
      expect((await observed(ours, object)).spec.template.spec.containers).toHaveLength(2);
      const after = await apply(2);
      expect(after.spec).toEqual(second.spec);
      expect(after.metadata.annotations['kubernetes.io/change-cause']).toBe('version 2');
    },
  );

  test('says why it cannot, and changes nothing', async () => {
    const cluster = await open();
    const object = await release(ours, 'Deployment', 'refusals', [1]);
    await expect(rollBack(object)).rejects.toMatchObject({
      code: 'NotFound',
      message: expect.stringContaining('no earlier revision'),
    });
    await release(ours, 'Deployment', 'refusals', [2]);
    const { generation } = (await live(ours, object)).metadata;
    await expect(rollBack(object, 9)).rejects.toMatchObject({
      code: 'NotFound',
      message: expect.stringContaining('1, 2'),
    });
    expect((await rollBack(object, 2)).action).toBe('unchanged');
    expect(
      (await rollBack(object, 1, { dryRun: true })).object.spec.template.spec.containers,
    ).toHaveLength(2);
    expect((await live(ours, object)).metadata.generation).toBe(generation);

    const stale = planRollback(cluster, await readHistory(cluster, refTo(object), signal));
    await release(ours, 'Deployment', 'refusals', [3]);
    await expect(commitOne(stale)).rejects.toMatchObject({ code: 'Conflict' });

    await commitOne(planPause(cluster, refTo(object), signal));
    const paused = { code: 'Blocked', message: expect.stringContaining('is paused') };
    await expect(rollBack(object, 1)).rejects.toMatchObject(paused);
    await expect(planRestart(cluster, refTo(object), signal)).rejects.toMatchObject(paused);
    await commitOne(planResume(cluster, refTo(object), signal));
    const { spec } = await live(ours, object);
    expect(spec).not.toHaveProperty('paused');
    expect(spec.template.metadata.labels).toHaveProperty('v3');
  });
});

describe.concurrent('restart and set image', () => {
  const RESTARTED = 'kubectl.kubernetes.io/restartedAt';

  test.for(KINDS)('a %s ends as after kubectl', async (kind) => {
    const [cluster, name] = [await open(), uniqueName('restart')];
    const object = workload(kind, name);
    await Promise.all([ours, theirs].map((side) => side.kubectl.create(object)));
    await theirs.kubectl('rollout', 'restart', `${kind}/${name}`);
    await theirs.kubectl('set', 'image', `${kind}/${name}`, `sidecar=${NEXT_IMAGE}`);
    await commitOne(planRestart(cluster, refTo(object), signal));
    expect((await commitOne(planRestart(cluster, refTo(object), signal))).action).toBe(
      'configured',
    );
    await commitOne(
      planSetImage(cluster, refTo(object), { container: 'sidecar', image: NEXT_IMAGE }, signal),
    );
    const { spec } = await live(theirs, object);
    spec.template.metadata.annotations[RESTARTED] = expect.stringMatching(/^\d{4}-.*Z$/);
    expect((await live(ours, object)).spec).toEqual(spec);
  });

  test('a ReplicaSet gets the annotation and a word about its pods', async () => {
    const [cluster, object] = [await open(), workload('ReplicaSet', 'plain')];
    await ours.kubectl.create(object);
    const { warnings } = await commitOne(planRestart(cluster, refTo(object), signal));
    expect(warnings).toEqual([expect.stringContaining('running pods stay')]);
    expect((await live(ours, object)).spec.template.metadata.annotations).toHaveProperty([
      RESTARTED,
    ]);

    const setImage = (choice) =>
      planSetImage(cluster, refTo(object), { image: IMAGE, ...choice }, signal);
    await expect(setImage({})).rejects.toThrow('Its containers are main, sidecar');
    await expect(setImage({ container: 'x' })).rejects.toMatchObject({ code: 'NotFound' });
    await expect(setImage({ container: 'main', image: 'a b' })).rejects.toMatchObject({
      code: 'InvalidArgument',
    });
  });
});

describe.concurrent('scale', () => {
  test('from 0 to 0 writes nothing, unless the count has changed since the plan', async () => {
    const [cluster, object] = [
      await open(),
      deployment('idle', { unscheduled: true, replicas: 0 }),
    ];
    await ours.kubectl.create(object);
    await ours.kubectl.ready('deployment/idle');
    const owners = async () => {
      const { metadata } = await ours.kubectl.get('deployment', 'idle', '--show-managed-fields');
      return metadata.managedFields.filter(({ subresource }) => subresource !== 'status');
    };
    const before = await owners();
    const plan = await planScale(cluster, refTo(object), 0, signal);
    expect((await commitOne(plan)).action).toBe('unchanged');
    expect(await owners()).toEqual(before);

    await ours.kubectl('scale', 'deployment/idle', '--replicas=1');
    await commitOne(plan);
    expect((await live(ours, object)).spec.replicas).toBe(0);
  });

  test('gives the whole object, goes to 0, and warns of an autoscaler', async () => {
    const [cluster, object] = [await open(), workload('Deployment', 'scaled')];
    await ours.kubectl.create(object);
    await observed(ours, object);
    const scale = (replicas, options) =>
      commitOne(planScale(cluster, refTo(object), replicas, signal), options);
    expect(await scale(3, { dryRun: true })).toMatchObject({
      action: 'configured',
      before: { spec: { replicas: 1 } },
      object: { kind: 'Deployment', spec: { replicas: 3 } },
    });
    expect((await live(ours, object)).spec.replicas).toBe(1);
    expect(await scale(0, { wait: true })).toMatchObject({
      warnings: [],
      object: { metadata: { generation: 2 }, spec: { replicas: 0 } },
    });
    expect((await scale(0)).action).toBe('unchanged');
    await ours.kubectl('autoscale', 'deployment/scaled', '--min=2', '--max=4');
    expect((await scale(3)).warnings).toEqual([
      expect.stringMatching(/scaled will undo this.*2 and 4/),
    ]);

    const user = await limitedUser(ours.name, [
      { resources: ['deployments', 'deployments/scale'], verbs: ['get', 'patch'] },
    ]);
    await eventually(async () =>
      commitOne(planScale(await open({ kubeconfig: user.kubeconfig }), refTo(object), 2, signal)),
    );
    expect((await live(ours, object)).spec.replicas).toBe(2);
    await expect(planScale(cluster, refTo(workload('DaemonSet', 'x')), 1, signal)).rejects.toThrow(
      'no scale subresource',
    );
  });

  test('a custom resource keeps its count where its definition says, even if it has none yet', async (context) => {
    const group = `${uniqueName('scale')}.example.com`;
    context.onTestFinished(() => kubectl('delete', 'crd', `pools.${group}`, '--wait=false'));
    const scale = { specReplicasPath: '.spec.pool.size', statusReplicasPath: '.status.size' };
    await kubectl.create(definition(group, 'Pool', { subresources: { scale } }));
    const object = { apiVersion: `${group}/v1`, kind: 'Pool', metadata: { name: 'p' }, spec: {} };
    await eventually(() => ours.kubectl.create(object));
    const cluster = await open();
    for (const [size, dryRun] of [
      [2, false],
      [5, true],
    ]) {
      const outcome = await commitOne(planScale(cluster, refTo(object), size, signal), { dryRun });
      expect(outcome.object.spec).toEqual({ pool: { size } });
    }
    expect((await ours.kubectl.get(`pools.${group}`, 'p')).spec).toEqual({ pool: { size: 2 } });
  });
});

test.concurrent(
  'a CronJob runs now as with kubectl, its Job runs again, and it is suspended and resumed',
  async () => {
    const cluster = await open();
    const template = podTemplate('nightly', { script: 'true', spec: { restartPolicy: 'Never' } });
    const cronJob = {
      apiVersion: 'batch/v1',
      kind: 'CronJob',
      metadata: { name: 'n'.repeat(52) },
      spec: {
        schedule: '0 0 29 2 *',
        jobTemplate: { metadata: { labels: { team: 'a' } }, spec: { template } },
      },
    };
    await ours.kubectl.create(cronJob);
    const expected = await ours.kubectl.json(
      'create',
      'job',
      'x',
      `--from=cronjob/${cronJob.metadata.name}`,
      '--dry-run=server',
    );
    const first = await commitOne(planRunNow(cluster, refTo(cronJob), signal), {
      wait: true,
      timeout: 100,
    });
    const { labels, annotations, ownerReferences } = expected.metadata;
    expect(first.object.metadata).toMatchObject({ labels, annotations, ownerReferences });
    expect(first.object.spec.template.spec).toEqual(expected.spec.template.spec);

    const second = await commitOne(planRunAgain(cluster, first.ref, signal), {
      wait: true,
      timeout: 100,
    });
    expect(second.ref.name).toMatch(/^n+-rerun-\w{5}$/);
    expect((await ours.kubectl.list('jobs')).map(({ status }) => status.succeeded)).toEqual([1, 1]);

    for (const [plan, suspend] of [
      [planPause, true],
      [planResume, false],
    ]) {
      await commitOne(plan(cluster, refTo(cronJob), signal));
      expect((await live(ours, cronJob)).spec.suspend).toBe(suspend);
    }
  },
);
