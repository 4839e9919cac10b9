import { describe, expect, test } from 'vitest';
import {
  judgePods,
  planDelete,
  planEdit,
  planPatch,
  planRestart,
  planRollback,
  planScale,
  planSetImage,
  planUpgrade,
  previewDiff,
  readHistory,
  readInput,
  inlineSourcesOf,
  surveyNodes,
} from '../../src/ops';
import { resolveManifests } from '../../src/ops/manifest';
import { planApply } from '../../src/ops/plan';
import {
  configMap,
  deployment,
  eventually,
  freshNamespace,
  limitedUser,
  NEXT_IMAGE,
  NODES,
  service,
} from '../support';
import { helms } from '../support/helm';
import { journalled } from '../support/journal';
import { quota } from '../support/launches';
import {
  clusterFor,
  committer,
  failureOf,
  relayedClusterFor,
  signal,
  useCluster,
} from '../support/ops';
import { chartOf, releaseFor } from '../support/releases';
import { reviewed } from '../support/reviewed';

const admin = useCluster();
const DIALOG = { asking: { by: 'dialog', action: 'Go' } };
const ON_NOTICE = { asking: { by: 'notice', action: 'Go' } };
const NEEDS_SETTINGS = {
  unscheduled: true,
  container: { envFrom: [{ configMapRef: { name: 'settings' } }] },
};
const MISSING = expect.stringMatching(/^No new pod of .* ConfigMap settings does not exist\.$/);

const warningsIn = (outcomes) => outcomes.flatMap(({ warnings }) => warnings);
const commit = async (plan, options) =>
  committer.commit(await plan, { origin: 'call', signal, ...options });

async function noticesShown(plan, options) {
  const { reviews, outcomes } = reviewed(await plan, [], options);
  expect(await failureOf(outcomes)).toMatchObject({ code: 'Cancelled' });
  return reviews[0].notices;
}

/** A namespace with these objects, and the verbs on its Deployment `web`. */
async function shopWith(context, cluster, ...objects) {
  const { name: namespace, kubectl } = await freshNamespace(context, 'verbs');
  const window = journalled(admin.cluster, namespace);
  if (objects.length > 0) await window.apply(objects);
  if (objects.some(({ kind }) => kind === 'Deployment'))
    await kubectl('wait', 'deployment/web', '--for=jsonpath={.status.updatedReplicas}=1');
  const ref = window.refTo(deployment('web'));
  const apply = async (...manifests) => {
    const read = await readInput({ texts: inlineSourcesOf(manifests) }, signal);
    return planApply(
      cluster,
      await resolveManifests(cluster, read, { namespace }, signal),
      {},
      signal,
    );
  };
  const edit = async (change) => {
    const base = await kubectl.get('deployment', 'web');
    const edited = structuredClone(base);
    change(edited);
    return (await planEdit(cluster, ref, edited, { base }, signal)).plan;
  };
  const patch = (given) => planPatch(cluster, ref, { patch: given }, signal);
  return { namespace, kubectl, window, ref, apply, edit, patch };
}

describe.concurrent('what is foreseen of pods', () => {
  test('is the same in each review and dry run of each verb', async (context) => {
    const { cluster } = admin;
    const shop = await shopWith(context, cluster, deployment('web', NEEDS_SETTINGS));
    const { ref, window, kubectl } = shop;
    await window.patch(deployment('web'), {
      spec: { template: { metadata: { labels: { a: 'b' } } } },
    });
    await eventually(async () => expect(await kubectl.list('pods')).toHaveLength(2));
    const plans = {
      apply: () => shop.apply(deployment('second', NEEDS_SETTINGS)),
      patch: () => shop.patch([{ op: 'replace', path: '/spec/replicas', value: 5 }]),
      scale: () => planScale(cluster, ref, 5, signal),
      setImage: () => planSetImage(cluster, ref, { image: NEXT_IMAGE }, signal),
      restart: () => planRestart(cluster, ref, signal),
      rollback: async () => planRollback(cluster, await readHistory(cluster, ref, signal)),
      undo: () => window.undoPlan(),
    };
    for (const [verb, plan] of Object.entries(plans)) {
      const told = [
        warningsIn(await commit(plan(), { dryRun: true })),
        warningsIn(await previewDiff(await plan(), undefined, signal)),
        (await noticesShown(plan())).map(({ message }) => message),
        (await noticesShown(plan(), ON_NOTICE)).map(({ message }) => message),
      ];
      for (const warnings of told) expect(warnings, verb).toContainEqual(MISSING);
    }
  });

  test('comes back from a save, which it does not stop', async (context) => {
    const shop = await shopWith(context, admin.cluster, deployment('web', NEEDS_SETTINGS));
    const saved = await commit(
      shop.edit(({ spec }) => (spec.replicas = 2)),
      { origin: 'document' },
    );
    const applied = await commit(shop.apply(deployment('second', NEEDS_SETTINGS)), {
      origin: 'applyOnSave',
    });
    expect([...saved, ...applied]).toMatchObject([
      { action: 'configured', warnings: [MISSING] },
      { action: 'created', warnings: [MISSING] },
    ]);
  });

  test.for(helms.slice(-1))('reaches a release of Helm', async (helm, context) => {
    const { target } = await releaseFor(context, admin.cluster, helm);
    const chart = chartOf([deployment('web', NEEDS_SETTINGS)]);
    const plan = planUpgrade(target, { chart }, signal);
    expect(warningsIn(await commit(plan, { dryRun: true }))).toContainEqual(MISSING);
  });

  test('says what a user may not check, but asks no question for that alone', async (context) => {
    const { namespace, ref } = await shopWith(
      context,
      admin.cluster,
      deployment('web', NEEDS_SETTINGS),
    );
    const user = await limitedUser(namespace, [
      { resources: ['deployments', 'deployments/scale'], verbs: ['*'] },
    ]);
    const cluster = await clusterFor(context, { kubeconfig: user.kubeconfig });
    const plan = await eventually(() => planScale(cluster, ref, 2, signal));
    expect(await noticesShown(plan, DIALOG)).toEqual(
      ['admission', 'quota', 'whether the pods fit on a node', 'ConfigMap settings'].map(
        (what) => ({
          code: 'PodsUnchecked',
          ref,
          message: expect.stringContaining(what),
        }),
      ),
    );
    expect(await reviewed(plan, [], ON_NOTICE).outcomes).toMatchObject([
      { action: 'configured', warnings: [] },
    ]);
  });

  test('names the Service that a scale to 0 or a deletion leaves with no pods', async (context) => {
    const { cluster } = admin;
    const { ref } = await shopWith(
      context,
      cluster,
      service('web'),
      deployment('web', { unscheduled: true }),
    );
    const codesOf = async (plan) =>
      (await commit(plan, { dryRun: true }))[0].notices.map(({ code }) => code);
    const deleting = (propagationPolicy) =>
      planDelete(cluster, [ref], { propagationPolicy }, signal);
    expect(await codesOf(planScale(cluster, ref, 0, signal))).toEqual([
      'PodsStop',
      'ServiceLosesPods',
    ]);
    expect(await codesOf(deleting('Background'))).toEqual(['ServiceLosesPods']);
    expect(await codesOf(deleting('Orphan'))).toEqual([]);
  });

  test('a rollback to pods that still run needs no room in a full quota', async (context) => {
    const { cluster } = admin;
    const { ref, kubectl } = await shopWith(
      context,
      cluster,
      deployment('web'),
      quota({ pods: '1' }),
    );
    await kubectl('wait', 'quota/budget', '--for=jsonpath={.status.used.pods}=1');
    await kubectl.ready('deployment/web');
    await kubectl('set', 'image', 'deployment/web', `main=${NEXT_IMAGE}`);
    await kubectl('wait', 'deployment/web', '--for=condition=ReplicaFailure');
    const plan = planRollback(cluster, await readHistory(cluster, ref, signal));
    expect((await noticesShown(plan)).map(({ code }) => code)).toEqual(['PodsUnchecked']);
    await commit(plan);
    await kubectl.ready('deployment/web');
  });

  test("is in a drain's preview, for a pod that only the drained node can hold", async (context) => {
    const [node] = NODES;
    const pinned = deployment('web', {
      spec: { nodeSelector: { 'kubernetes.io/hostname': node } },
    });
    const { namespace, kubectl } = await shopWith(context, admin.cluster, pinned);
    await kubectl.ready('deployment/web');
    const unschedulable = async () =>
      judgePods(await surveyNodes(admin.cluster, [node], signal), {})
        .filter(({ pod }) => pod.startsWith(`${namespace}/`))
        .map((verdict) => verdict.unschedulable);
    expect(await unschedulable()).toEqual([true]);

    const either = { key: 'kubernetes.io/hostname', operator: 'In', values: NODES };
    const nodeAffinity = {
      requiredDuringSchedulingIgnoredDuringExecution: {
        nodeSelectorTerms: [{ matchExpressions: [either] }],
      },
    };
    await kubectl('delete', 'deployment/web', '--cascade=foreground');
    await kubectl.create(
      deployment('free', { spec: { nodeName: node, affinity: { nodeAffinity } } }),
    );
    await kubectl.ready('deployment/free');
    expect(await unschedulable()).toEqual([undefined]);
  });

  test("a caller's dry run also says what is still in use", async (context) => {
    const { window } = await shopWith(
      context,
      admin.cluster,
      configMap('settings'),
      deployment('web', NEEDS_SETTINGS),
    );
    const refs = [window.refTo(configMap('settings'))];
    const plan = planDelete(admin.cluster, refs, { propagationPolicy: 'Background' }, signal);
    expect(warningsIn(await commit(plan, { dryRun: true }))).toEqual([
      expect.stringContaining('is still used by Deployment web'),
    ]);
  });
});

describe.concurrent('what it costs', () => {
  async function relayedShop(context, ...objects) {
    const { relay, cluster } = await relayedClusterFor(context, undefined, 'HTTP/2');
    const sentFor = async (plan, run) => {
      const made = await plan;
      const { length } = relay.requests();
      await run(made);
      return relay.requests().slice(length);
    };
    return { ...(await shopWith(context, cluster, ...objects)), relay, cluster, sentFor };
  }

  test('is no request where no pod template or count changes', async (context) => {
    const web = deployment('web', NEEDS_SETTINGS);
    const shop = await relayedShop(context, web);
    const labelled = { ...web, metadata: { name: 'web', labels: { tier: 'front' } } };
    for (const plan of [
      () => shop.apply(labelled, configMap('other')),
      () => shop.patch({ spec: { replicas: 1, minReadySeconds: 3 } }),
      () => shop.edit(({ spec }) => (spec.revisionHistoryLimit = 3)),
      () => planScale(shop.cluster, shop.ref, 1, signal),
    ]) {
      const asDryRun = await shop.sentFor(plan(), (made) => commit(made, { dryRun: true }));
      expect(
        asDryRun.filter(({ url }) => !url.includes('dryRun=All') || url.includes('/pods')),
      ).toEqual([]);
      expect(await shop.sentFor(plan(), (made) => noticesShown(made, DIALOG))).toEqual([]);
      const asSave = await shop.sentFor(plan(), (made) => commit(made, { origin: 'applyOnSave' }));
      expect(
        asSave.filter(
          ({ url }) => !/deployments\/web|configmaps\/other/.test(url) || url.includes('dryRun'),
        ),
      ).toEqual([]);
    }
  });

  test('is two round trips for a verb that has no dry run of its own', async (context) => {
    const shop = await relayedShop(
      context,
      service('web'),
      deployment('web', { ...NEEDS_SETTINGS, labels: { a: 'b' } }),
    );
    const plan = await shop.patch({ spec: { template: { metadata: { labels: { a: null } } } } });
    shop.relay.inject({ delaySeconds: 2 });
    const sent = await shop.sentFor(plan, (made) => noticesShown(made, DIALOG));
    const trips = sent.filter(
      ({ time }, index) => index === 0 || time - sent[index - 1].time > 1500,
    );
    expect(trips).toHaveLength(2);
    for (const plural of [
      'pods',
      'nodes',
      'resourcequotas',
      'limitranges',
      'configmaps',
      'services',
    ])
      expect(sent.map(({ url }) => url).join()).toContain(`/${plural}`);
  });

  test('is bounded for 1,000 workloads, all of which are still judged', async (context) => {
    const shop = await relayedShop(context);
    const many = Array.from({ length: 1000 }, (_, index) =>
      deployment(`web-${index}`, {
        container: { envFrom: [{ configMapRef: { name: `settings-${index}` } }] },
      }),
    );
    let outcomes;
    const sent = await shop.sentFor(shop.apply(...many), async (made) => {
      outcomes = await commit(made, { dryRun: true });
    });
    expect(sent.filter(({ url }) => !url.includes('/deployments')).length).toBeLessThan(60);
    const alarmed = outcomes.filter(({ notices }) =>
      notices.some(({ code }) => code === 'PodsCannotStart'),
    );
    expect(alarmed).toHaveLength(1000);
  });

  test('is a warning, and no failure, when the server does not answer', async (context) => {
    const shop = await relayedShop(context);
    shop.relay.inject('silence', { url: '/resourcequotas' });
    expect(await commit(shop.apply(deployment('web')), { dryRun: true })).toMatchObject([
      { action: 'created', warnings: [expect.stringContaining('took too long')] },
    ]);
  });
});
