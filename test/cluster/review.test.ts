import { describe, expect, test } from 'vitest';
import {
  cancelled,
  planDebug,
  planDelete,
  planEach,
  planPatch,
  planScale,
  readInput,
  refOf,
  inlineSourcesOf,
} from '../../src/ops';
import { resolveManifests } from '../../src/ops/manifest';
import { planApply } from '../../src/ops/plan';
import { configMap, deployment, pod, useNamespace } from '../support';
import {
  committer,
  created,
  failureOf,
  relayedClusterFor,
  signal,
  useClusters,
} from '../support/ops';
import { reviewed } from '../support/reviewed';

const open = useClusters();
const ns = useNamespace('review');

async function applying(cluster, objects) {
  const manifests = await readInput({ texts: inlineSourcesOf(objects) }, signal);
  return planApply(
    cluster,
    await resolveManifests(cluster, manifests, { namespace: ns.name }, signal),
    {},
    signal,
  );
}

const applied = (object) => ns.kubectl.apply(object, '--server-side', '--field-manager=kubeops');
const setBy = (manager, name, data) =>
  ns.kubectl(
    'patch',
    `cm/${name}`,
    `--patch=${JSON.stringify({ data })}`,
    `--field-manager=${manager}`,
  );
const dataOf = async (name) => (await ns.kubectl.get('configmap', name)).data;
const codesOf = ({ notices }) => notices.map(({ code }) => code);

describe.concurrent('a review', () => {
  test.for([undefined, 'confirm'])(
    'previews once and asks once, with protection %s',
    async (protection, context) => {
      const { relay } = await relayedClusterFor(context);
      const cluster = await open({ kubeconfig: relay.kubeconfig, protection });
      const names = ['a', 'b', 'c'].map((name) => `once-${protection}-${name}`);
      const { reviews, outcomes } = reviewed(
        await applying(
          cluster,
          names.map((name) => configMap(name)),
        ),
        ['proceed'],
      );
      expect((await outcomes).map(({ action }) => action)).toEqual([
        'created',
        'created',
        'created',
      ]);
      expect(reviews).toMatchObject([{ isProtected: protection === 'confirm' }]);
      expect(relay.requests({ url: 'dryRun=All' })).toHaveLength(3);
    },
  );

  test('settles a conflict on a protected cluster with one question', async () => {
    await applied(configMap('guarded', { a: 'mine' }));
    await setBy('alice', 'guarded', { a: 'hers' });
    const plan = await applying(
      await open({ protection: 'confirm' }),
      configMap('guarded', { a: 'mine' }),
    );
    const { reviews, outcomes } = reviewed(plan, ['take']);
    await outcomes;
    expect([reviews.map(codesOf), await dataOf('guarded')]).toEqual([
      [['Conflict']],
      { a: 'mine' },
    ]);
  });

  test('leaves fields to their owners, and tries again only the objects that had conflicts', async (context) => {
    const { relay, cluster } = await relayedClusterFor(context);
    await applied(configMap('left', { a: 'mine', b: 'old' }));
    await setBy('alice', 'left', { a: 'hers' });
    const plan = await applying(cluster, [
      configMap('left', { a: 'mine', b: 'new' }),
      configMap('beside'),
    ]);
    await reviewed(plan, ['leave', 'proceed']).outcomes;
    expect(await dataOf('left')).toEqual({ a: 'hers', b: 'new' });
    expect(relay.requests({ url: /beside.*dryRun=All/ })).toHaveLength(1);
  });

  test.for([
    ['another field', 'b'],
    ['the same field again', 'a'],
  ])('comes again if a colleague changes %s meanwhile', async ([, key]) => {
    const name = `overtaken-${key}`;
    const mine = configMap(name, { a: 'mine', b: 'mine' });
    await applied(mine);
    await setBy('alice', name, { a: 'hers' });
    const meanwhile = () => setBy('alice', name, { [key]: 'late' }).then(() => 'take');
    const { reviews, outcomes } = reviewed(await applying(await open(), mine), [
      meanwhile,
      'cancel',
    ]);
    expect(await failureOf(outcomes)).toMatchObject({ code: 'Cancelled' });
    expect(codesOf(reviews[1])).toContain('Overtaken');
    expect([reviews[1].outcomes[0].before.data[key], (await dataOf(name))[key]]).toEqual([
      'late',
      'late',
    ]);
  });

  test('takes no field that changed between the answer and the write', async () => {
    const mine = configMap('raced', { a: 'mine', b: 'mine' });
    await applied(mine);
    await setBy('alice', 'raced', { a: 'hers' });
    const during = (write) => setBy('bob', 'raced', { b: 'his' }).then(() => write(signal));
    const { outcomes } = reviewed(await applying(await open(), mine), ['take'], { during });
    expect(await failureOf(outcomes)).toMatchObject({
      code: 'Conflict',
      message: expect.stringContaining('data.b is owned by bob'),
    });
    expect(await dataOf('raced')).toEqual({ a: 'hers', b: 'his' });
  });

  test('comes again for an object that someone has created meanwhile', async () => {
    const meanwhile = () =>
      ns.kubectl.create(configMap('twin', { a: 'hers' })).then(() => 'proceed');
    const plan = await applying(await open(), configMap('twin', { a: 'mine' }));
    const { reviews, outcomes } = reviewed(plan, [meanwhile, 'cancel']);
    await failureOf(outcomes);
    expect([codesOf(reviews[1]), await dataOf('twin')]).toEqual([
      ['Overtaken', 'Conflict'],
      { a: 'hers' },
    ]);
  });

  test('does not come again for a change that has no bearing on it', async () => {
    const ref = await created(ns.kubectl, configMap('aside', { a: 'old' }));
    const plan = await planPatch(await open(), ref, { patch: { data: { a: 'new' } } }, signal);
    await reviewed(plan, [() => setBy('alice', 'aside', { z: 'hers' }).then(() => 'proceed')])
      .outcomes;
    expect(await dataOf('aside')).toEqual({ a: 'new', z: 'hers' });
  });

  test('asks nothing after its preview was cancelled', async () => {
    const plan = await applying(await open({ protection: 'confirm' }), configMap('given-up'));
    const cancelling = (_plan, read) => read(AbortSignal.abort(cancelled()));
    const { reviews, outcomes } = reviewed(plan, ['proceed'], { asking: undefined }, cancelling);
    expect([(await failureOf(outcomes)).code, reviews]).toEqual(['Cancelled', []]);
  });

  test("offers to keep a workload's pods in a protected cluster's one question", async () => {
    const ref = await created(ns.kubectl, deployment('kept', { replicas: 0 }));
    const cluster = await open({ protection: 'confirm' });
    const plan = await planDelete(cluster, [ref], { propagationPolicy: 'Background' }, signal);
    await ns.kubectl.ready('deployment/kept');
    const { reviews, outcomes } = reviewed(plan, ['keepPods'], {
      asking: { by: 'dialog' },
      wait: true,
    });
    await outcomes;
    expect(reviews).toHaveLength(1);
    expect(
      (await ns.kubectl.list('replicasets')).map(({ metadata }) => metadata.ownerReferences),
    ).toEqual([undefined]);
  });
});

test('a plan of several objects keeps the blockers of all', async () => {
  const cluster = await open();
  const pods = ['pending', 'finished'].map((name) =>
    pod(name, { unscheduled: true, namespace: ns.name }),
  );
  await ns.kubectl.create(pods);
  await ns.kubectl(
    'patch',
    'pod/finished',
    '--subresource=status',
    '--patch={"status":{"phase":"Failed"}}',
  );
  const planned = async (each) =>
    (await planDebug(cluster, refOf('default', each), { image: 'x' }, signal)).plan;
  const plan = await planEach(pods, planned, ['Debug', 'pod']);
  expect(await failureOf(committer.commit(plan, { origin: 'call', signal }))).toMatchObject({
    code: 'Blocked',
    message: expect.stringContaining('finished (it has finished)'),
  });
});

describe('an object that is deleted and created again', () => {
  const verbs = {
    patch: (cluster, ref) => planPatch(cluster, ref, { patch: { spec: { replicas: 3 } } }, signal),
    'json-patch': (cluster, ref) =>
      planPatch(cluster, ref, { patch: [{ op: 'add', path: '/spec/replicas', value: 3 }] }, signal),
    scale: (cluster, ref) => planScale(cluster, ref, 3, signal),
  };
  const idle = (name) => deployment(name, { unscheduled: true });
  const recreate = async (name) => {
    await ns.kubectl('delete', `deployment/${name}`);
    await ns.kubectl.create(idle(name));
  };
  const replicasOf = async (name) => (await ns.kubectl.get('deployment', name)).spec.replicas;

  test.concurrent.for([
    ['patch', 'diff'],
    ['scale', 'dialog'],
  ])('brings the review of a %s in a %s again', async ([verb, by]) => {
    const name = `again-${verb}`;
    const plan = await verbs[verb](await open(), await created(ns.kubectl, idle(name)));
    const answers = [() => recreate(name).then(() => 'proceed'), 'proceed'];
    const { reviews, outcomes } = reviewed(plan, answers, { asking: { by, action: 'Go' } });
    await outcomes;
    expect(reviews[1].notices[0].message).toContain('deleted and created again');
    const { uid } = (await ns.kubectl.get('deployment', name)).metadata;
    expect(reviews[1].plan.stages[0].changes[0].before.metadata.uid).toBe(uid);
    expect(await replicasOf(name)).toBe(3);
  });

  test.concurrent.for(Object.keys(verbs))('is missed by a %s that nobody reviews', async (verb) => {
    const name = `missed-${verb}`;
    const plan = await verbs[verb](await open(), await created(ns.kubectl, idle(name)));
    await recreate(name);
    expect(await failureOf(committer.commit(plan, { origin: 'call', signal }))).toMatchObject({
      code: 'Conflict',
      message: expect.stringContaining('created again'),
    });
    expect(await replicasOf(name)).toBe(1);
  });
});
