import { describe, expect, test } from 'vitest';
import { DrainBoard } from '../../src/editor/nodes/drain-board';
import { judgePods } from '../../src/ops';
import { shortageFor } from '../../src/ops/plan/nodes/destinations';

const DEFAULTS = {
  ignoreDaemonsets: true,
  deleteEmptydirData: false,
  force: false,
  disableEviction: false,
};

function pod(name, { owner = 'ReplicaSet', phase = 'Running', ready = true, ...spec } = {}) {
  const ownerReferences = owner
    ? [{ kind: owner, name: 'web', uid: 'owner', controller: true }]
    : [];
  return {
    metadata: { name, namespace: 'shop', labels: { app: 'web' }, ownerReferences },
    spec: { nodeName: 'n1', ...spec },
    status: { phase, conditions: [{ type: 'Ready', status: ready ? 'True' : 'False' }] },
  };
}

function budget(name, { status, namespace = 'shop', ...spec } = {}) {
  return {
    metadata: { name, namespace, uid: name },
    spec: { selector: {}, ...spec },
    status: { disruptionsAllowed: 0, currentHealthy: 1, desiredHealthy: 2, ...status },
  };
}

const withReady = (readyReplicas) => ({
  kind: 'Deployment',
  metadata: { name: 'web', uid: 'web' },
  status: { readyReplicas },
});

function judge(pods, { pdbs = [], workloads = [['owner', withReady(9)]], ...options } = {}) {
  return judgePods({ pods, pdbs, workloads: new Map(workloads) }, { ...DEFAULTS, ...options });
}

describe('verdicts', () => {
  test('a pod names every option that it needs, and still says what is lost once they are on', () => {
    const pods = [pod('a', { owner: null, volumes: [{ name: 'tmp', emptyDir: {} }] })];
    expect(judge(pods)).toMatchObject([
      { verdict: 'block', allowedBy: ['deleteEmptydirData', 'force'] },
    ]);
    expect(judge(pods, { force: true })).toMatchObject([{ allowedBy: ['deleteEmptydirData'] }]);
    expect(judge(pods, { force: true, deleteEmptydirData: true })).toMatchObject([
      { verdict: 'evict', reason: expect.stringMatching(/emptyDir tmp is lost.*no controller/) },
    ]);
  });

  test("a DaemonSet's pod needs force if the DaemonSet is gone, but not if it is only unreadable", () => {
    const pods = [pod('a', { owner: 'DaemonSet' })];
    expect(judge(pods, { workloads: [['owner', null]] })).toMatchObject([{ allowedBy: ['force'] }]);
    expect(judge(pods, { workloads: [] })).toMatchObject([{ verdict: 'skip' }]);
    expect(judge([pod('a', { owner: 'DaemonSet', phase: 'Failed' })])).toMatchObject([
      { verdict: 'evict' },
    ]);
  });

  test.for([
    ['no room', {}, [budget('b')], ['b']],
    ['room', {}, [budget('b', { status: { disruptionsAllowed: 1 } })], undefined],
    ['another namespace', {}, [budget('b', { namespace: 'other' })], undefined],
    ['no selector', {}, [budget('b', { selector: undefined })], undefined],
    ['a pending pod', { phase: 'Pending', ready: false }, [budget('b')], undefined],
    ['an unready pod of a sick workload', { ready: false }, [budget('b')], ['b']],
    [
      'an unready pod of a healthy one',
      { ready: false },
      [budget('b', { status: { currentHealthy: 2 } })],
      undefined,
    ],
    [
      'AlwaysAllow',
      { ready: false },
      [budget('b', { unhealthyPodEvictionPolicy: 'AlwaysAllow' })],
      undefined,
    ],
    [
      'two budgets',
      {},
      ['b', 'c'].map((name) => budget(name, { status: { disruptionsAllowed: 5 } })),
      ['b', 'c'],
    ],
  ])('who holds a pod, with %s', ([, options, pdbs, heldBy]) => {
    expect(judge([pod('a', options)], { pdbs })[0].heldBy).toEqual(heldBy);
  });

  test('without eviction no budget holds, and the verdict says which is broken', () => {
    const [verdict] = judge([pod('a')], { pdbs: [budget('b')], disableEviction: true });
    expect(verdict).not.toHaveProperty('heldBy');
    expect(verdict.reason).toBe('deleted despite PodDisruptionBudget b');
  });

  test('an outage is when no ready replica is left elsewhere', () => {
    const pods = [pod('a'), pod('b'), pod('c', { ready: false })];
    const lastReady = (ready) =>
      judge(pods, { workloads: [['owner', withReady(ready)]] }).map(
        ({ lastReadyOf }) => lastReadyOf,
      );
    expect(lastReady(2)).toEqual(['Deployment web', 'Deployment web', undefined]);
    expect(lastReady(3)).toEqual([undefined, undefined, undefined]);
  });
});

describe('the other nodes', () => {
  const asking = (cpu, more) =>
    pod('a', { containers: [{ resources: { requests: { cpu } } }], ...more });
  const oneCoreWith = (...pods) => ({
    nodes: [{ metadata: { name: 'n2' }, status: { allocatable: { cpu: '1', pods: '9' } } }],
    pods: new Map([['n2', pods]]),
  });
  const verdictOn = (leaving, destinations) =>
    judgePods(
      { pods: [leaving], pdbs: [], workloads: new Map(), destinations },
      { ...DEFAULTS, force: true },
    )[0];

  test('a pod that none can take is still evicted, and its verdict says why', () => {
    expect(verdictOn(asking('600m'), oneCoreWith(asking('500m')))).toMatchObject({
      verdict: 'evict',
      unschedulable: true,
      reason: 'no other node can take it: 1 node has no room for its request of 600m cpu',
    });
    expect(verdictOn(asking('1m'), { nodes: [], pods: new Map() }).unschedulable).toBe(true);
  });

  test.for([
    ['it fits exactly', asking('700m'), [asking('100m'), asking('200m')]],
    ['it can preempt', asking('600m', { priority: 5 }), [asking('500m')]],
    ['the pod there has finished', asking('600m'), [asking('500m', { phase: 'Succeeded' })]],
    ['nothing replaces it', asking('2', { owner: null }), []],
    ['it has finished', asking('2', { phase: 'Failed' }), []],
  ])('there is no warning if %s', ([, leaving, there]) => {
    expect(verdictOn(leaving, oneCoreWith(...there))).not.toHaveProperty('unschedulable');
  });

  test('pods that fit only one at a time get one warning', () => {
    const pods = [asking('400m'), asking('400m'), asking('400m', { owner: 'DaemonSet' })];
    expect(shortageFor(pods, oneCoreWith(asking('200m')))).toBeUndefined();
    expect(shortageFor(pods, oneCoreWith(asking('300m')))).toContain('room for 700m of 800m cpu');
  });
});

test('the progress of a drain counts what is gone and names the budget', () => {
  const board = new DrainBoard('Drain', judge([pod('a'), pod('b'), pod('c')]), ['In progress.']);
  const ref = (name) => ({ apiVersion: 'v1', kind: 'Pod', namespace: 'shop', name });
  board.advance({ type: 'done', outcome: { ref: { apiVersion: 'v1', kind: 'Node', name: 'n1' } } });
  board.advance({ type: 'done', outcome: { ref: ref('a') } });
  board.advance({ type: 'waiting', ref: ref('b'), message: 'terminating' });
  const obstacle = 'PodDisruptionBudget web';
  board.advance({ type: 'waiting', ref: ref('c'), message: 'in any words', obstacle });
  expect(board.summary).toBe('1 of 3 pods gone. shop/c is waiting for PodDisruptionBudget web.');
  let page;
  board.page((text) => (page = text)).dispose();
  expect(page).toMatch(
    /gone +shop\/a\n +terminating +shop\/b\n +waiting +shop\/c +for PodDisruptionBudget web\n/,
  );
});
