import { describe, expect, test } from 'vitest';
import { deletedBy, planUninstall, planUpgrade } from '../../src/ops';
import { PVC } from '../../src/ops/model';
import {
  claim,
  configMap,
  definition,
  deployment,
  eventually,
  kubectl,
  kubectlWith,
  secret,
  uniqueName,
  workload,
} from '../support';
import { helms } from '../support/helm';
import { failureOf, signal, useCluster, warningsOf } from '../support/ops';
import { actionsOf, asHook, chartOf, releaseFor } from '../support/releases';

const held = useCluster();
const [helm3, helm4] = helms;
const setUp = (context, helm = helm4) => releaseFor(context, held.cluster, helm);

function namespaceFor({ onTestFinished }) {
  const name = uniqueName('workers');
  onTestFinished(() =>
    kubectl('delete', `namespace/${name}`, '--wait=false', '--ignore-not-found'),
  );
  const phase = async () => (await kubectl.get('namespace', name))?.status.phase ?? 'Terminating';
  const object = { apiVersion: 'v1', kind: 'Namespace', metadata: { name } };
  return { name, object, phase, kubectl: kubectlWith(`--namespace=${name}`) };
}

describe.concurrent('a Namespace or a CRD that leaves a chart', () => {
  test('stays for an object that the chart still has, and goes with those that leave too', async (context) => {
    const { target, upgrade } = await setUp(context, helm3);
    const [kept, gone] = [namespaceFor(context), namespaceFor(context)];
    const inside = configMap('inside', {}, kept.name);
    await upgrade({
      chart: chartOf([kept.object, inside, gone.object, configMap('too', {}, gone.name)]),
    });
    const chart = chartOf([inside]);
    expect(await warningsOf(planUpgrade(target, { chart }, signal))).toContainEqual(
      expect.stringContaining(`Everything in ${gone.name} is deleted with it`),
    );
    expect(actionsOf(await upgrade({ chart }))).toMatchObject({
      inside: 'unchanged',
      [kept.name]: 'skipped',
      [gone.name]: 'deleted',
    });
    expect([await kept.phase(), await gone.phase()]).toEqual(['Active', 'Terminating']);
  });

  test("outlasts an uninstall for other people's objects, also those that come during the review", async (context) => {
    const { kubectl: home, window, target, upgrade } = await setUp(context);
    const [workers, group] = [namespaceFor(context), `${uniqueName('helm')}.test`];
    context.onTestFinished(() => kubectl('delete', `crd/dials.${group}`, '--wait=false'));
    await upgrade({ chart: chartOf([workers.object, definition(group, 'Dial')]) });
    await kubectl('wait', `crd/dials.${group}`, '--for=condition=Established');
    await home.create({ apiVersion: `${group}/v1`, kind: 'Dial', metadata: { name: 'theirs' } });
    const plan = await planUninstall(target, {}, signal);
    expect(deletedBy(plan).map(({ ref }) => ref.name)).toEqual([workers.name]);
    await workers.kubectl.create(configMap('theirs'));
    expect((await window.commit(plan)).flatMap(({ warnings }) => warnings)).toEqual([
      expect.stringContaining(`it holds ConfigMap ${workers.name}/theirs`),
      expect.stringMatching(/it holds Dial \S+theirs/),
    ]);
    expect(await workers.phase()).toBe('Active');
    expect(await home.get(`dials.${group}`, 'theirs')).not.toBeNull();
  });
});

describe.concurrent.for(helms)('a hook that holds data, with helm $version', (helm) => {
  const EVENTS = 'pre-install,pre-upgrade';

  test('is updated in place unless it is chosen, and else is reviewed as deleted', async (context) => {
    const { kubectl, upgrade } = await setUp(context, helm);
    await kubectl.create(secret('theirs', { their: 'key' }));
    const hooks = [claim('data'), secret('theirs', { a: 'b' }), secret('own', { a: 'b' })];
    const chart = chartOf(hooks.map((each) => asHook(each, EVENTS)));
    const uid = async () => (await kubectl.get('pvc', 'data')).metadata.uid;
    await upgrade({ chart });
    const first = await uid();

    const sparing = await upgrade({ chart, pruneKinds: [] });
    expect(await uid()).toBe(first);
    expect(sparing.map(({ ref }) => ref.name).sort()).toEqual(['data', 'notes', 'own', 'theirs']);
    expect(actionsOf(sparing)).toMatchObject({ data: 'unchanged', own: 'created' });
    expect(Object.keys((await kubectl.get('secret', 'theirs')).data)).toEqual(['a', 'their']);

    const options = { chart, pruneKinds: [PVC] };
    expect(await upgrade(options, { dryRun: true })).toContainEqual(
      expect.objectContaining({
        action: 'deleted',
        warnings: expect.arrayContaining([expect.stringMatching(/data.*its data is lost/)]),
      }),
    );
    expect(actionsOf(await upgrade(options)).data).toBe('created');
    expect(await uid()).not.toBe(first);
  });

  test("stays for other people's objects, also those that come during the review", async (context) => {
    const { window, target, upgrade } = await setUp(context, helm);
    const workers = namespaceFor(context);
    const chart = chartOf([asHook(workers.object, EVENTS)]);
    await upgrade({ chart });
    const plan = await planUpgrade(target, { chart }, signal);
    expect(deletedBy(plan)).toHaveLength(1);
    await workers.kubectl.create(configMap('theirs'));
    for (const run of [() => window.commit(plan), () => upgrade({ chart })]) {
      expect((await run()).flatMap(({ warnings }) => warnings).join()).toContain(
        `it holds ConfigMap ${workers.name}/theirs`,
      );
      expect(await workers.phase()).toBe('Active');
    }
  });
});

test.concurrent('a StatefulSet that takes its claims with it holds data', async (context) => {
  const { kubectl, target, upgrade } = await setUp(context);
  const spec = {
    persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Delete' },
    volumeClaimTemplates: [claim('data')],
  };
  const sets = [
    workload('StatefulSet', 'db', { unscheduled: true }, spec),
    workload('StatefulSet', 'cache', { unscheduled: true }),
  ];
  await upgrade({ chart: chartOf(sets) });
  await eventually(async () =>
    expect((await kubectl.get('pvc', 'data-db-0')).metadata.ownerReferences).toHaveLength(1),
  );
  const plan = (pruneKinds) => planUpgrade(target, { chart: chartOf([]), pruneKinds }, signal);
  expect(deletedBy(await plan([])).map(({ ref }) => ref.name)).toEqual(['cache']);
  expect(await warningsOf(plan([PVC]))).toEqual([expect.stringMatching(/db.*data-db-0/)]);
});

test.concurrent('an undo says what it does to the data of a PVC', async (context) => {
  const { kubectl, upgrade, planUndo } = await setUp(context);
  const install = await upgrade({ chart: chartOf([claim('data')]) });
  expect(deletedBy(await planUndo(install, { pruneKinds: [] }))).toEqual([]);
  expect(await warningsOf(planUndo(install))).toContainEqual(
    expect.stringContaining("deletes its volume's data"),
  );
  const removal = await upgrade({ chart: chartOf([]) });
  await kubectl('wait', 'pvc/data', '--for=delete');
  expect(await warningsOf(planUndo(removal))).toEqual([
    expect.stringContaining("is recreated without its volume's data"),
  ]);
});

test.concurrent('undoing an install keeps what a hook had made anew', async (context) => {
  const { kubectl, upgrade, undo } = await setUp(context, helm3);
  const look = configMap('look');
  await failureOf(upgrade({ chart: chartOf([look, asHook(configMap('!'), 'post-install')]) }));
  const chart = chartOf([look, asHook(look, 'pre-upgrade', 'before-hook-creation,hook-succeeded')]);
  const outcomes = await upgrade({ chart });
  expect(actionsOf(outcomes).look).toBe('created');
  await undo(outcomes);
  expect(await kubectl.get('configmap', 'look')).not.toBeNull();
});

test.concurrent(
  'undoing an install keeps the PVC and the Secret that were there before it',
  async (context) => {
    const { kubectl, upgrade, uninstall, undo } = await setUp(context);
    const chart = chartOf([claim('data'), secret('key', { a: 'b' }), configMap('look')]);
    await upgrade({ chart });
    await uninstall({ pruneKinds: [] });
    expect(actionsOf(await undo(await upgrade({ chart })))).toEqual({
      notes: 'deleted',
      look: 'deleted',
      data: 'skipped',
      key: 'skipped',
    });
    const left = await kubectl.list('pvc,secrets');
    expect(left.map(({ metadata }) => [metadata.name, metadata.deletionTimestamp])).toEqual([
      ['data', undefined],
      ['key', undefined],
    ]);
  },
);

test.concurrent(
  "someone else's object of the same name is never deleted unseen",
  async (context) => {
    const { kubectl, window, target, upgrade } = await setUp(context, helm3);
    await upgrade({ chart: chartOf([configMap('early'), configMap('late'), configMap('look')]) });
    const replace = async (name) => {
      await kubectl('delete', `configmap/${name}`);
      await kubectl.create(configMap(name));
    };
    await replace('early');
    await kubectl.create(configMap('hook'));
    const chart = chartOf([configMap('look'), asHook(configMap('hook'), 'pre-upgrade')]);
    const plan = await planUpgrade(target, { chart }, signal);
    expect(deletedBy(plan).map(({ ref }) => ref.name)).toEqual(['late', 'hook']);
    await replace('late');
    const outcomes = await window.commit(plan);
    expect(actionsOf(outcomes)).toMatchObject({
      early: 'skipped',
      late: 'skipped',
      hook: 'created',
    });
    expect(outcomes.flatMap(({ warnings }) => warnings).join()).toMatch(
      /hook exists and is not a hook/,
    );
    for (const name of ['early', 'late'])
      expect(await kubectl.get('configmap', name)).not.toBeNull();
  },
);

test.concurrent('a ConfigMap that a pod still uses goes with a later upgrade', async (context) => {
  const { kubectl, upgrade } = await setUp(context);
  const using = (name, isReady) =>
    chartOf([
      configMap(name),
      deployment('api', {
        container: { envFrom: [{ configMapRef: { name } }] },
        unscheduled: !isReady,
      }),
    ]);
  await upgrade({ chart: using('old', true) }, { wait: true });
  expect(actionsOf(await upgrade({ chart: using('stuck', false) })).old).toBe('skipped');
  expect(await kubectl.get('configmap', 'old')).not.toBeNull();
  const outcomes = await upgrade({ chart: using('new', true), wait: true });
  expect(actionsOf(outcomes)).toMatchObject({ old: 'deleted', stuck: 'deleted' });
  expect(await kubectl('get', 'configmaps', '--output=name')).not.toMatch(/old|stuck/);
});

describe.concurrent("an application's release", () => {
  const source = chartOf([configMap('look')]);
  const as = (environment, more = {}) => ({
    chart: source,
    owner: { application: 'shop', environment, source, rivals: [], ...more },
  });

  test('is left alone by another environment, until that takes it over', async (context) => {
    const { upgrade, uninstall, history } = await setUp(context);
    await upgrade(as('prod'));
    for (const act of [upgrade, uninstall])
      expect(await failureOf(act(as('dev')))).toMatchObject({
        code: 'Conflict',
        message: expect.stringContaining('belongs to the application shop/prod'),
      });
    expect(await history()).toEqual(['deployed']);
    await upgrade(as('dev', { takeOver: true }));
    expect((await failureOf(uninstall(as('prod')))).message).toContain('shop/dev');
  });

  test('that has no mark is its own, unless another environment or chart may have made it', async (context) => {
    const { namespace, upgrade, uninstall } = await setUp(context, helm3);
    await helm3.run(namespace, 'install', 'notes', source);
    const rivals = [{ application: 'shop', environment: 'prod' }];
    expect((await failureOf(uninstall(as('dev', { rivals })))).message).toContain(
      'may belong to shop/prod',
    );
    const other = chartOf([], { 'Chart.yaml': 'apiVersion: v2\nname: other\nversion: 1.0.0\n' });
    expect((await failureOf(uninstall(as('dev', { source: other })))).message).toContain(
      'another chart',
    );
    await upgrade(as('dev'));
    await helm3.run(namespace, 'upgrade', 'notes', source);
    expect(actionsOf(await uninstall(as('dev', { rivals }))).look).toBe('deleted');
  });
});
