import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readInput, inlineSourcesOf, withPlanNotices } from '../../src/ops';
import { resolveManifests } from '../../src/ops/manifest';
import { planApplication, planDeleteApplication, planMembers, replan } from '../../src/ops/plan';
import {
  claim,
  configMap,
  deployment,
  freshNamespace,
  kubectlWith,
  secret,
  uniqueName,
  workload,
} from '../support';
import { journalled } from '../support/journal';
import { failureOf, relayedClusterFor, signal, useCluster } from '../support/ops';

const held = useCluster();
const PART_OF = 'applyset.kubernetes.io/part-of';

async function setUp(context, cluster = held.cluster) {
  const { name: namespace, kubectl } = await freshNamespace(context, 'pruning');
  const window = journalled(cluster, namespace);
  const set = { application: 'shop', environment: 'dev', namespace };
  const resolve = async (objects) =>
    resolveManifests(
      cluster,
      await readInput({ texts: inlineSourcesOf(objects) }, signal),
      { namespace },
      signal,
    );
  const plan = async (objects, options = {}, of = set) =>
    planApplication(cluster, of, await resolve(objects), { prune: true, ...options }, signal);
  return {
    ...{ kubectl, window, set, resolve, plan },
    apply: (objects, options = {}, of = set) => window.commit(plan(objects, options, of)),
    /** Without the sets' parents, and without what every namespace has. */
    names: async () =>
      (await kubectl.list('configmaps,secrets'))
        .filter(({ metadata }) => !metadata.labels?.['applyset.kubernetes.io/id'])
        .map(({ metadata }) => metadata.name)
        .filter((name) => name !== 'kube-root-ca.crt')
        .sort(),
  };
}

const maps = (...names) => names.map((name) => configMap(name, { of: name }));
const marked = (object, metadata) => ({ ...object, metadata: { ...object.metadata, ...metadata } });

test.concurrent('an apply and its pruning are one change, and one undo', async (context) => {
  const { kubectl, window, apply, names } = await setUp(context);
  await apply(maps('a', 'b'));
  const outcomes = await apply([configMap('a', { of: 'new' })]);
  expect(outcomes.map(({ ref, action }) => `${ref.name} ${action}`)).toEqual([
    'a configured',
    'b deleted',
  ]);
  expect(await names()).toEqual(['a']);

  await window.undo();
  expect(await names()).toEqual(['a', 'b']);
  expect((await kubectl.get('configmap', 'a')).data).toEqual({ of: 'a' });
  await apply(maps('a'));
  expect(await names()).toEqual(['a']);
});

test.concurrent(
  'an orphan is not forgotten, and a Secret goes only when it is chosen',
  async (context) => {
    const { apply, names } = await setUp(context);
    await apply([...maps('a'), secret('key', { a: 'b' })]);
    await apply(maps('a'), { prune: false });
    expect((await apply(maps('a'))).at(-1)).toMatchObject({
      ref: { name: 'key' },
      action: 'skipped',
    });
    expect(await names()).toEqual(['a', 'key']);
    await apply(maps('a'), { pruneKinds: [{ apiVersion: 'v1', kind: 'Secret' }] });
    expect(await names()).toEqual(['a']);
  },
);

test.concurrent(
  'keep marks, a controller and a copied label each save an object',
  async (context) => {
    const { kubectl, apply, names } = await setUp(context);
    const [helm, flux, argo] = maps('helm', 'flux', 'argo');
    await apply([
      ...maps('a', 'owned', 'plain'),
      marked(helm, { annotations: { 'helm.sh/resource-policy': 'keep' } }),
      marked(flux, { annotations: { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' } }),
      marked(argo, { annotations: { 'argocd.argoproj.io/sync-options': 'Prune=false' } }),
    ]);
    const { uid, labels } = (await kubectl.get('configmap', 'a')).metadata;
    const ownerReferences = [
      { apiVersion: 'v1', kind: 'ConfigMap', name: 'a', uid, controller: true },
    ];
    await kubectl(
      'patch',
      'configmap/owned',
      '--patch',
      JSON.stringify({ metadata: { ownerReferences } }),
    );
    await kubectl.apply(marked(configMap('copy'), { labels }));
    await apply(maps('a'));
    expect(await names()).toEqual(['a', 'argo', 'copy', 'flux', 'helm', 'owned']);
  },
);

test.concurrent('a StatefulSet stays that has come to take its claims with it', async (context) => {
  const { kubectl, window, plan, apply } = await setUp(context);
  const spec = { replicas: 0, volumeClaimTemplates: [claim('data')] };
  await apply([...maps('a'), workload('StatefulSet', 'db', {}, spec)]);
  const earlier = await plan(maps('a'));
  const patch = { spec: { persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Delete' } } };
  await kubectl('patch', 'statefulset/db', `--patch=${JSON.stringify(patch)}`);
  for (const run of [() => window.commit(earlier), () => apply(maps('a'))])
    expect((await run()).at(-1).warnings).toEqual([expect.stringContaining('it holds data')]);
  expect(await kubectl.get('statefulset', 'db')).not.toBeNull();
});

test.concurrent('nothing is pruned from an empty source, or after a failure', async (context) => {
  const { apply, names } = await setUp(context);
  await apply(maps('a', 'b'));
  await failureOf(apply([]));
  await failureOf(apply([...maps('a'), configMap('bad', { 'no spaces': 'x' })]));
  expect(await names()).toEqual(['a', 'b']);
});

test.concurrent('an object that was replaced since the plan is not deleted', async (context) => {
  const { kubectl, window, apply, plan, names } = await setUp(context);
  await apply(maps('a', 'b'));
  const planned = await plan(maps('a'));
  await kubectl('delete', 'configmap/b');
  await kubectl.create(configMap('b', { of: 'someone else' }));
  await Promise.allSettled([window.commit(planned)]);
  expect(await names()).toEqual(['a', 'b']);
});

test.concurrent("another set's object is a conflict that names the set", async (context) => {
  const { set, apply } = await setUp(context);
  await apply(maps('a'));
  expect(await failureOf(apply(maps('a'), {}, { ...set, application: 'rival' }))).toMatchObject({
    code: 'Conflict',
    message: expect.stringContaining('shop'),
  });
});

test.concurrent(
  'one file by itself joins the set, and deleting the application takes it along',
  async (context) => {
    const { kubectl, window, set, resolve, apply, names } = await setUp(context);
    await apply(maps('a'));
    await kubectl.create(configMap('theirs'));
    await window.commit(planMembers(held.cluster, set, await resolve(maps('b')), {}, signal));
    expect(await names()).toEqual(['a', 'b', 'theirs']);
    await window.commit(planDeleteApplication(held.cluster, set, {}, signal));
    expect(await names()).toEqual(['theirs']);
  },
);

test.concurrent('what Argo CD has come to track by label stays', async (context) => {
  const { kubectl, apply, names } = await setUp(context);
  const labels = { 'app.kubernetes.io/instance': 'shop' };
  const [own, shared] = maps('own', 'shared').map((each) => marked(each, { labels }));
  await apply([...maps('a', 'taken'), own, shared]);
  const argo = '--field-manager=argocd-controller';
  await kubectl('label', 'configmap/taken', 'app.kubernetes.io/instance=theirs', argo);
  await kubectl('annotate', 'configmap/shared', 'synced=yes', argo);
  await apply(maps('a'));
  expect(await names()).toEqual(['a', 'shared', 'taken']);
});

test.concurrent('a ConfigMap stays for as long as a pod uses it', async (context) => {
  const { kubectl, apply, names } = await setUp(context);
  const using = (name, isReady) => [
    configMap(name),
    deployment('api', {
      container: { envFrom: [{ configMapRef: { name } }] },
      unscheduled: !isReady,
    }),
  ];
  await apply(using('old', true));
  await kubectl.ready('deployment/api');
  expect((await apply(using('stuck', false))).at(-1).warnings).toEqual([
    expect.stringMatching(/old is kept, because Pod api-\S+ still uses it/),
  ]);
  expect(await names()).toEqual(['old', 'stuck']);
  await apply(using('new', true), { wait: true });
  expect(await names()).toEqual(['new']);
});

test.concurrent.for(['in turn', 'at once'])(
  'of two windows that prune from different sources %s, one gets a Conflict',
  async (when, context) => {
    const { window, apply, plan, names } = await setUp(context);
    await apply(maps('a', 'b'));
    const plans = [await plan(maps('a')), await plan(maps('b'))];
    const commit = (each) =>
      window.commit(each).then(
        () => 'done',
        ({ code }) => code,
      );
    const results =
      when === 'at once'
        ? await Promise.all(plans.map(commit))
        : [await commit(plans[0]), await commit(plans[1])];
    expect(results.toSorted()).toEqual(['Conflict', 'done']);
    expect(await names()).toEqual([results[0] === 'done' ? 'a' : 'b']);
  },
);

test.concurrent('a plan is data, from which another choice is planned', async (context) => {
  const { window, apply, plan, names } = await setUp(context);
  await apply(maps('a', 'b', 'c'));
  const notice = { code: 'Unsaved', message: 'A file is unsaved.' };
  const first = withPlanNotices(await plan(maps('a'), { wait: true }), [notice]);
  expect(first.stages.map(({ type }) => type)).toEqual([
    'recordScope',
    'write',
    'awaitReady',
    'write',
    'recordScope',
  ]);
  const functionsIn = (value) =>
    typeof value === 'function'
      ? [value]
      : typeof value === 'object' && value && value !== first.cluster
        ? Object.values(value).flatMap(functionsIn)
        : [];
  expect(functionsIn(first)).toEqual([]);

  const none = await replan(first, { ticked: [] }, signal);
  const ticked = none.orphans.filter(({ ref }) => ref.name === 'c');
  const chosen = await replan(none, { ticked }, signal);
  expect(chosen.notices).toEqual([notice]);
  await window.commit(chosen);
  expect(await names()).toEqual(['a', 'b']);
});

test.concurrent('a run that another has overtaken deletes nothing more', async (context) => {
  const { window, apply, plan, names } = await setUp(context);
  await apply(maps('a', 'b'));
  const slow = await plan(maps('a'));
  const first = slow.stages.findIndex(({ changes }) => changes?.[0]?.type === 'delete');
  await window.commit({ ...slow, stages: slow.stages.slice(0, first) });
  await apply(maps('a', 'b'));
  const overtaken = { ...slow, stages: slow.stages.slice(first) };
  expect(await failureOf(window.commit(overtaken))).toMatchObject({ code: 'Conflict' });
  expect(await names()).toEqual(['a', 'b']);
});

test.concurrent("an undo leaves a Namespace that holds someone else's object", async (context) => {
  const { kubectl, window } = await setUp(context);
  const name = uniqueName('made');
  context.onTestFinished(() => kubectl('delete', `namespace/${name}`, '--wait=false'));
  await window.apply([
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name } },
    configMap('ours', {}, name),
  ]);
  const inside = kubectlWith(`--namespace=${name}`);
  await inside.create(configMap('theirs'));
  await window.undo();
  expect((await kubectl.get('namespace', name)).status.phase).toBe('Active');
  expect(await inside.get('configmap', 'ours')).toBeNull();
  expect((await window.journal.entries())[1].partlyUndone).toBe(true);
});

test('whatever fails or is cut off, only what we applied and the source lacks is deleted', async (context) => {
  const { relay, cluster } = await relayedClusterFor(context);
  const account = (name) => ({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name } });
  const POOL = [...maps('m0', 'm1', 'm2'), account('s0'), account('s1')];
  const step = fc.record({
    source: fc.subarray(POOL, { minLength: 1 }),
    prune: fc.boolean(),
    lookAlike: fc.boolean(),
    mishap: fc.constantFrom('none', 'none', 'refused', 'killed'),
    after: fc.nat(3),
  });

  for (const steps of fc.sample(fc.array(step, { minLength: 6, maxLength: 6 }), {
    seed: 21,
    numRuns: 4,
  })) {
    const { kubectl, window, plan, apply } = await setUp(context, cluster);
    const live = async () =>
      new Map<string, string>(
        (await kubectl.list('configmaps,serviceaccounts')).map(({ metadata }) => [
          metadata.name,
          metadata.uid,
        ]),
      );
    await apply(POOL.slice(0, 2));
    const label = (await kubectl.get('configmap', 'm0')).metadata.labels[PART_OF];
    const ours = POOL.map(({ metadata }) => metadata.name);

    for (const [index, { source, prune, lookAlike, mishap, after }] of steps.entries()) {
      if (lookAlike)
        await kubectl.apply(marked(configMap(`theirs-${index}`), { labels: { [PART_OF]: label } }));
      const before = await live();
      const planned = await plan(source, { prune });
      const victim = source[after % source.length].metadata.name;
      if (mishap === 'refused')
        relay.inject({ status: 403 }, { method: 'PATCH', url: `/${victim}?` });
      const killed = new AbortController();
      let done = 0;
      const onProgress = () => mishap === 'killed' && done++ >= after && killed.abort();
      const [{ status }] = await Promise.allSettled([
        window.commit(planned, { signal: killed.signal, onProgress }),
      ]);
      relay.heal();

      const now = await live();
      const gone = [...before].filter(([name, uid]) => now.get(name) !== uid).map(([name]) => name);
      const mayGo = ours.filter((name) => !source.some(({ metadata }) => metadata.name === name));
      expect(prune && mishap !== 'refused' ? mayGo : []).toEqual(expect.arrayContaining(gone));
      if (mishap !== 'killed') expect(status).toBe(mishap === 'none' ? 'fulfilled' : 'rejected');
    }

    await apply([POOL[0]]);
    expect([...(await live()).keys()].filter((name) => ours.includes(name))).toEqual(['m0']);
  }
});
