import { describe, expect, test } from 'vitest';
import {
  cancelled,
  drain,
  planCordon,
  planTaint,
  planUncordon,
  planUntaint,
  surveyNodes,
} from '../../src/ops';
import { eventually, kubectl, limitedUser, startRelay, statusBody } from '../support';
import { commitOne, committer, signal, useClusters } from '../support/ops';
import { spareNode } from '../support/spare-node';

const open = useClusters();
const DEFAULTS = {
  ignoreDaemonsets: true,
  deleteEmptydirData: false,
  force: false,
  disableEviction: false,
};
const SCRATCH = { spec: { volumes: [{ name: 'cache', emptyDir: {} }] } };

async function drainNodes(names, options = {}, run = {}) {
  const survey = run.survey ?? (await surveyNodes(await open(), names, signal));
  const { results, error } = await drain(
    committer,
    survey,
    { ...DEFAULTS, ...options },
    { origin: 'call', signal, ...run },
  );
  return { ...results[0], results, error };
}

const bare = (qualified) => qualified.split('/')[1];
const withoutSuffix = (name) => name.replace(/^agent-.*/, 'agent');

/** A node with one pod of each sort that a drain tells apart. */
async function mixedNode(context) {
  const spare = await spareNode(context);
  const mirror = spare.podHere('mirror');
  mirror.metadata.annotations = { 'kubernetes.io/config.mirror': 'x' };
  await Promise.all([
    spare.replicas('web', 1),
    spare.replicas('cache', 1, SCRATCH),
    spare.daemonSet('agent'),
    spare.kubectl
      .create([spare.podHere('loose'), spare.podHere('done', SCRATCH), mirror])
      .then(() => spare.setStatus('done', { status: { phase: 'Succeeded' } })),
  ]);
  return spare;
}

describe.concurrent('drain', () => {
  test('blocks on the pods that kubectl blocks on, and then leaves what kubectl leaves', async (context) => {
    const [ours, theirs] = await Promise.all([mixedNode(context), mixedNode(context)]);
    const before = await ours.podNames();
    const refusal = await kubectl('drain', theirs.node).catch((error) => error.message);
    const blocked = await drainNodes([ours.node], { ignoreDaemonsets: false });
    expect(blocked.error).toMatchObject({
      code: 'Blocked',
      message: expect.stringContaining('allow it with force'),
    });
    const named = new Set(refusal.match(new RegExp(`(?<=${theirs.namespace}/)[\\w-]+`, 'g')));
    expect(blocked.errors.map(({ pod }) => withoutSuffix(bare(pod))).sort()).toEqual(
      [...named].map(withoutSuffix).sort(),
    );
    expect(await ours.spec()).not.toHaveProperty('unschedulable');

    const options = { force: true, deleteEmptydirData: true };
    const dryBlocked = await drainNodes([ours.node], { ignoreDaemonsets: false }, { dryRun: true });
    expect(dryBlocked).toMatchObject({ error: undefined, evicted: [], verdicts: blocked.verdicts });
    const dry = await drainNodes([ours.node], options, { dryRun: true });
    expect(dry).toMatchObject({ error: undefined, cordoned: false });
    expect(await ours.podNames()).toEqual(before);
    expect(await ours.spec()).not.toHaveProperty('unschedulable');

    await kubectl('drain', theirs.node, '--force', '--delete-emptydir-data', '--ignore-daemonsets');
    const real = await drainNodes([ours.node], options);
    expect(real).toMatchObject({
      error: undefined,
      errors: [],
      cordoned: true,
      verdicts: dry.verdicts,
      evicted: dry.evicted,
    });
    expect(real.evicted.map(bare)).toEqual(['cache-0', 'done', 'loose', 'web-0']);
    expect(real.skipped.map(({ pod }) => bare(pod))).toEqual(await ours.podNames());
    expect(real.verdicts.find(({ pod }) => bare(pod) === 'web-0')).toMatchObject({
      lastReadyOf: 'ReplicaSet web',
    });
    expect((await ours.podNames()).map(withoutSuffix)).toEqual(
      (await theirs.podNames()).map(withoutSuffix),
    );
    expect((await ours.spec()).unschedulable).toBe((await theirs.spec()).unschedulable);
  });

  test('names the budget while it waits, and tries again only when the budget has room', async (context) => {
    const spare = await spareNode(context);
    await spare.replicas('web', 1);
    await spare.budget('web', { minAvailable: 1 });
    const relay = await startRelay(context);
    const survey = await surveyNodes(
      await open({ kubeconfig: relay.kubeconfig }),
      [spare.node],
      signal,
    );
    const messages = [];
    const draining = drainNodes(
      [],
      {},
      { survey, onProgress: ({ message }) => messages.push(message) },
    );
    await eventually(() => messages.includes('waiting for PodDisruptionBudget web'));
    expect(await spare.podNames()).toEqual(['web-0']);

    await spare.kubectl('patch', 'pdb', 'web', '--patch={"spec":{"minAvailable":0}}');
    const { error, evicted, verdicts } = await draining;
    expect(error).toBeUndefined();
    expect(evicted.map(bare)).toEqual(['web-0']);
    expect(verdicts).toMatchObject([{ verdict: 'evict', heldBy: ['web'] }]);
    expect(relay.requests({ url: /poddisruptionbudgets.*watch=/ })).not.toEqual([]);
    expect(relay.requests({ url: '/eviction' }).length).toBeLessThan(6);
  });

  test('a user who may not list budgets is warned, and still waits for one', async (context) => {
    const spare = await spareNode(context);
    const user = await limitedUser(spare.namespace, [
      { resources: ['pods/eviction'], verbs: ['create'] },
    ]);
    const role = `--clusterrole=${user.name}`;
    context.onTestFinished(() => kubectl('delete', 'clusterrole,clusterrolebinding', user.name));
    await Promise.all([
      kubectl(
        'create',
        'clusterrole',
        user.name,
        '--verb=get,list,watch,patch',
        '--resource=nodes,pods',
      ),
      kubectl('create', 'clusterrolebinding', user.name, role, `--user=${user.username}`),
      spare.replicas('web', 1).then(() => spare.budget('web', { minAvailable: 1 })),
    ]);
    const cluster = await open({ kubeconfig: user.kubeconfig });
    const survey = await surveyNodes(cluster, [spare.node], signal);
    expect(survey.warnings).toEqual([expect.stringContaining('not allowed to list all')]);

    const messages = [];
    const onProgress = ({ message }) => messages.push(message);
    const draining = drainNodes([], {}, { survey, onProgress });
    await eventually(() => messages.includes('waiting for PodDisruptionBudget web'));
    await spare.kubectl('delete', 'pdb', 'web');
    expect(await draining).toMatchObject({
      error: undefined,
      evicted: [`${spare.namespace}/web-0`],
      verdicts: [{ reason: 'ReplicaSet web replaces it' }],
    });
    expect(messages.length).toBeLessThan(6);
  });

  test('neither an unreadable controller nor a lost answer ends the drain', async (context) => {
    const spare = await spareNode(context);
    await spare.replicas('web', 1);
    const relay = await startRelay(context);
    relay.inject({ status: 500, body: statusBody(500, 'InternalError') }, { url: '/replicasets/' });
    relay.inject('drop-answer', { url: '/eviction', times: 1 });
    const survey = await surveyNodes(
      await open({ kubeconfig: relay.kubeconfig }),
      [spare.node],
      signal,
    );
    expect(await drainNodes([], {}, { survey })).toMatchObject({
      error: undefined,
      evicted: [`${spare.namespace}/web-0`],
    });
    expect(await spare.podNames()).toEqual([]);
  });

  test('a connection that breaks while a pod terminates does not end the drain', async (context) => {
    const spare = await spareNode(context);
    await spare.replicas('web', 1);
    const relay = await startRelay(context);
    const cluster = await open({ kubeconfig: relay.kubeconfig });
    const survey = await surveyNodes(cluster, [spare.node], signal);
    const onProgress = ({ message }) => {
      if (message === 'terminating') relay.inject('drop-answer', { url: '/pods', times: 4 });
    };
    expect(await drainNodes([], {}, { survey, onProgress })).toMatchObject({
      error: undefined,
      evicted: [`${spare.namespace}/web-0`],
    });
  });

  test('moves running replicas one at a time under a budget', async (context) => {
    const spare = await spareNode(context);
    await spare.replicas('web', 2, { unscheduled: false });
    await spare.budget('web', { maxUnavailable: 1 });
    const { error, verdicts } = await drainNodes([spare.node]);
    expect(error).toBeUndefined();
    expect(verdicts[0].reason).toContain('allows 1 of these 2 pods');
    expect(await spare.podNames()).toEqual([]);
    const phases = (await spare.kubectl.list('pods')).map(({ status }) => status.phase);
    expect(phases).toContain('Running');
  });

  test('a cancelled drain says what went and what remains, and options remove the rest', async (context) => {
    const spare = await spareNode(context);
    await Promise.all([
      spare.replicas('free', 1),
      spare.replicas('slow', 1, { spec: { terminationGracePeriodSeconds: 600 } }),
      spare.replicas('held', 1).then(() => spare.budget('held', { minAvailable: 1 })),
    ]);
    const stop = new AbortController();
    const seen = new Set();
    const onProgress = ({ ref, message, outcome }) => {
      seen.add(`${(ref ?? outcome.ref).name} ${message ?? outcome.action}`);
      const awaited = [
        'free-0 deleted',
        'slow-0 terminating',
        'held-0 waiting for PodDisruptionBudget held',
      ];
      if (awaited.every((each) => seen.has(each))) stop.abort(cancelled());
    };
    const stopped = await drainNodes([spare.node], {}, { signal: stop.signal, onProgress });
    expect(stopped).toMatchObject({
      cordoned: true,
      evicted: [`${spare.namespace}/free-0`],
      error: {
        code: 'Cancelled',
        message: expect.stringContaining('1 pod evicted and 2 remaining'),
      },
      errors: [
        { error: expect.stringContaining('waiting for PodDisruptionBudget held') },
        { error: expect.stringContaining('still terminating') },
      ],
    });
    expect(await spare.podNames()).toEqual(['held-0', 'slow-0']);

    const late = await drainNodes([spare.node], {}, { timeout: 2 });
    expect(late).toMatchObject({ error: { code: 'Timeout' }, evicted: [] });
    const forced = await drainNodes([spare.node], { disableEviction: true, gracePeriodSeconds: 0 });
    expect(forced.error).toBeUndefined();
    expect(await spare.podNames()).toEqual([]);
  });

  test.for([0, 1])(
    'a pod that arrives after a preview of %i and would block stops it',
    async (count, context) => {
      const spare = await spareNode(context);
      if (count) await spare.replicas('web', count);
      const survey = await surveyNodes(await open(), [spare.node], signal);
      await Promise.all([spare.kubectl.create(spare.podHere('late')), spare.replicas('new', 1)]);
      const { error, evicted, errors } = await drainNodes([], {}, { survey });
      expect(error).toMatchObject({ code: 'Blocked', message: expect.stringContaining('/late') });
      expect(evicted).toEqual([]);
      expect(errors).toHaveLength(count + 2);
      expect(await spare.podNames()).toEqual(errors.map(({ pod }) => bare(pod)));
    },
  );

  test('cordons every node before it evicts, and then takes them in turn', async (context) => {
    const spares = await Promise.all([spareNode(context), spareNode(context)]);
    await Promise.all(spares.map((spare, index) => spare.replicas(`app${index}`, 1)));
    const order = [];
    const onProgress = ({ outcome }) =>
      outcome && order.push(outcome.ref.kind === 'Node' ? 'cordon' : outcome.ref.name);
    const { results } = await drainNodes(
      spares.map(({ node }) => node),
      {},
      { onProgress },
    );
    expect(order).toEqual(['cordon', 'cordon', 'app0-0', 'app1-0']);
    expect(results.map(({ evicted }) => evicted.map(bare))).toEqual([['app0-0'], ['app1-0']]);
  });

  test('stops when the cordon is lifted, and says how far each node got', async (context) => {
    const spares = await Promise.all([1, 2, 3].map(() => spareNode(context)));
    await Promise.all(spares.map((spare) => spare.replicas('web', 1)));
    const held = spares[1];
    await held.budget('web', { minAvailable: 1 });
    const messages = [];
    const onProgress = ({ message }) => messages.push(message);
    const draining = drainNodes(
      spares.map(({ node }) => node),
      {},
      { onProgress },
    );
    await eventually(() => messages.includes('waiting for PodDisruptionBudget web'));
    await kubectl('uncordon', held.node);
    expect(await draining).toMatchObject({
      error: { code: 'Blocked', message: expect.stringContaining(`${held.node} was uncordoned`) },
      results: [
        { drained: true, cordoned: true, errors: [] },
        { drained: false, cordoned: false, evicted: [] },
        { drained: false, cordoned: true, evicted: [] },
      ],
    });
    expect(await held.podNames()).toEqual(['web-0']);
  });

  test('does not call a node drained that has got a pod meanwhile', async (context) => {
    const spare = await spareNode(context);
    await spare.replicas('web', 1);
    await spare.budget('web', { minAvailable: 1 });
    const messages = [];
    const onProgress = ({ message }) => messages.push(message);
    const draining = drainNodes([spare.node], {}, { onProgress });
    await eventually(() => messages.includes('waiting for PodDisruptionBudget web'));
    await spare.kubectl.create(spare.podHere('intruder'));
    await spare.kubectl('delete', 'pdb', 'web');
    expect(await draining).toMatchObject({
      error: { code: 'Blocked', message: expect.stringContaining('is not empty') },
      drained: false,
      errors: [{ pod: `${spare.namespace}/intruder` }],
    });
  });

  test('a read-only cluster is neither cordoned nor drained', async (context) => {
    const spare = await spareNode(context);
    const survey = await surveyNodes(await open({ protection: 'readOnly' }), [spare.node], signal);
    expect(await drainNodes([], {}, { survey })).toMatchObject({
      error: { code: 'Protected' },
      cordoned: false,
    });
    expect(await spare.spec()).not.toHaveProperty('unschedulable');
  });
});

describe.concurrent('nodes', () => {
  const ownTaints = async ({ spec }) =>
    (await spec()).taints.filter(({ key }) => !/kubernetes|kubeops/.test(key));

  test('cordon and uncordon can be repeated, and uncordon removes the field', async (context) => {
    const [spare, cluster] = await Promise.all([spareNode(context), open()]);
    const action = async (plan) => (await commitOne(plan(cluster, spare.node, signal))).action;
    const settled = (tainted) =>
      eventually(
        async () =>
          (await spare.spec()).taints.some(({ key }) => key.endsWith('/unschedulable')) === tainted,
      );
    expect(await action(planCordon)).toBe('configured');
    await settled(true);
    expect(await action(planCordon)).toBe('unchanged');
    expect((await spare.spec()).unschedulable).toBe(true);
    expect(await action(planUncordon)).toBe('configured');
    await settled(false);
    expect(await action(planUncordon)).toBe('unchanged');
    expect(await spare.spec()).not.toHaveProperty('unschedulable');
    await expect(planCordon(cluster, 'no-such-node', signal)).rejects.toMatchObject({
      code: 'NotFound',
    });
  });

  test('taint and untaint end as with kubectl after every step', async (context) => {
    const [ours, theirs, cluster] = await Promise.all([
      spareNode(context),
      spareNode(context),
      open(),
    ]);
    const steps = [
      ['a=1:NoSchedule', planTaint, { key: 'a', value: '1', effect: 'NoSchedule' }],
      ['a=1:PreferNoSchedule', planTaint, { key: 'a', value: '1', effect: 'PreferNoSchedule' }],
      ['x.io/b:NoExecute', planTaint, { key: 'x.io/b', effect: 'NoExecute' }],
      ['a=2:NoSchedule', planTaint, { key: 'a', value: '2', effect: 'NoSchedule' }],
      ['x.io/b:NoSchedule', planTaint, { key: 'x.io/b', effect: 'NoSchedule' }],
      ['x.io/b:NoExecute-', planUntaint, { key: 'x.io/b', effect: 'NoExecute' }],
      ['a-', planUntaint, { key: 'a' }],
    ];
    for (const [argument, plan, taint] of steps) {
      await kubectl('taint', 'node', theirs.node, argument, '--overwrite');
      await commitOne(plan(cluster, ours.node, taint, signal));
      expect(await ownTaints(ours), argument).toEqual(await ownTaints(theirs));
    }
    expect(await commitOne(planUntaint(cluster, ours.node, { key: 'a' }, signal))).toMatchObject({
      action: 'unchanged',
      warnings: [expect.stringContaining('has no taint a')],
    });
  });

  test('a taint keeps those that others add meanwhile', async (context) => {
    const [spare, cluster] = await Promise.all([spareNode(context), open()]);
    const keys = ['a', 'b', 'c', 'd'];
    const plans = await Promise.all(
      keys.map((key) => planTaint(cluster, spare.node, { key, effect: 'NoSchedule' }, signal)),
    );
    await kubectl('taint', 'node', spare.node, 'other:NoSchedule');
    await Promise.all(plans.map((plan) => commitOne(plan)));
    expect((await ownTaints(spare)).map(({ key }) => key).sort()).toEqual([...keys, 'other']);
  });

  test('NoExecute names the pods that the controller then evicts', async (context) => {
    const [spare, cluster] = await Promise.all([spareNode(context), open()]);
    const tolerating = (name, toleration) =>
      spare.podHere(name, { spec: { tolerations: [toleration] } });
    await spare.kubectl.create([
      tolerating('other-value', { key: 'k', value: 'w' }),
      tolerating('patient', { key: 'k', value: 'v', effect: 'NoExecute', tolerationSeconds: 900 }),
      tolerating('tolerant', { operator: 'Exists' }),
    ]);
    const { warnings } = await commitOne(
      planTaint(cluster, spare.node, { key: 'k', value: 'v', effect: 'NoExecute' }, signal),
    );
    expect(warnings[0]).toContain(
      `2 pods: ${spare.namespace}/other-value, ${spare.namespace}/patient (after 900 s).`,
    );
    await eventually(async () => expect(await spare.podNames()).toEqual(['patient', 'tolerant']));
  });
});
