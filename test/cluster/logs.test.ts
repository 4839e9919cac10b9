import { describe, expect, test } from 'vitest';
import { DEPLOYMENT, followLogs, logSubjectOf, POD, readLog } from '../../src/ops';
import { container, deployment, eventually, limitedUser, pod, useNamespace } from '../support';
import { clusterFor, relayedClusterFor, signal } from '../support/ops';
import { podRef, recordLogs } from '../support/streams';

const ns = useNamespace('logs');
const ref = (name) => podRef(ns.name, name);
const STAY = 'exec sleep 86400';
/** Runs, as process 1, whatever `say` sends, so that a test decides when output comes. */
const OBEDIENT = 'mkfifo /tmp/orders; echo listening; while :; do . /tmp/orders; done';
const say = (name, script) =>
  ns.kubectl('exec', name, '--', 'sh', '-c', 'echo "$0" > /tmp/orders', script);
const numbers = (first, last) =>
  Array.from({ length: last - first + 1 }, (_, index) => String(first + index));

async function start(manifest) {
  await ns.kubectl.create(manifest);
  await ns.kubectl.ready(`${manifest.kind.toLowerCase()}/${manifest.metadata.name}`);
}

async function follow(context, cluster, target, window = {}) {
  return recordLogs(
    context,
    cluster,
    await logSubjectOf(cluster, target, undefined, signal),
    window,
  );
}

describe.concurrent('logs', () => {
  test('of a pod with several containers', async (context) => {
    const manifest = pod('many', {
      spec: {
        initContainers: [
          container('setup', 'printf "no line feed"'),
          { ...container('sidecar', `echo beside; ${STAY}`), restartPolicy: 'Always' },
        ],
        containers: [
          container('first', `echo one; ${STAY}`),
          container('second', `seq 5; echo 'é 世界'; ${STAY}`),
        ],
      },
    });
    manifest.metadata.annotations = { 'kubectl.kubernetes.io/default-container': 'second' };
    await start(manifest);
    const cluster = await clusterFor(context);
    const read = (options) => readLog(cluster, ref('many'), options, signal);

    await eventually(async () => expect(await read({})).toBe('1\n2\n3\n4\n5\né 世界\n'));
    expect(await read({ tailLines: 2, timestamps: true })).toBe(
      await ns.kubectl('logs', 'many', '--tail=2', '--timestamps'),
    );
    await expect(read({ container: 'third' })).rejects.toMatchObject({
      code: 'NotFound',
      message: expect.stringContaining('It has setup, sidecar, first, second.'),
    });

    // This user may neither list nor watch pods.
    const { kubeconfig } = await limitedUser(ns.name, [
      { resources: ['pods', 'pods/log'], verbs: ['get'] },
    ]);
    const logs = await follow(context, await clusterFor(context, { kubeconfig }), ref('many'), {
      tailLines: 1,
    });
    await eventually(() =>
      expect(['setup', 'sidecar', 'first', 'second'].map(logs.seen)).toEqual([
        ['no line feed', '[Exited with code 0]'],
        ['beside'],
        ['one'],
        ['é 世界'],
      ]),
    );
  });

  test('of a workload pick up a new pod and mark the end of the old one', async (context) => {
    await start(deployment('web', { script: `hostname; ${STAY}` }));
    const [{ metadata: old }] = await ns.kubectl.list('pods', '--selector=app=web');
    const logs = await follow(context, await clusterFor(context), { ...ref('web'), ...DEPLOYMENT });
    await eventually(() => expect(logs.seen()).toEqual([old.name]));

    await ns.kubectl('delete', 'pod', old.name);
    await eventually(() => {
      const { pod } = logs.sources()[1];
      expect(logs.seen(pod).at(-1)).toBe(pod);
      expect(logs.seen(old.name).at(-1)).toBe('[Pod deleted]');
    });
  });

  test('of a selector are not read twice when a pod leaves it and returns', async (context) => {
    await start(pod('roaming', { script: OBEDIENT }));
    const cluster = await clusterFor(context);
    const selection = { type: POD, namespace: ns.name, labelSelector: 'app=roaming' };
    const logs = recordLogs(context, cluster, { selection });
    await eventually(() => expect(logs.seen()).toEqual(['listening']));
    for (const [app, matching] of [
      ['elsewhere', 0],
      ['roaming', 1],
    ]) {
      await ns.kubectl('label', 'pod', 'roaming', `app=${app}`, '--overwrite');
      await cluster.store.until(selection, ({ size }) => size === matching || undefined, signal);
    }
    await say('roaming', 'echo back');
    await eventually(() => logs.seen().includes('back'));
    expect(logs.seen()).toEqual(['listening', 'back']);
  });

  test('lose and repeat no line through cuts and an unseen restart', async (context) => {
    await start(pod('counter', { script: OBEDIENT }));
    const { relay, cluster } = await relayedClusterFor(context);
    const logs = await follow(context, cluster, ref('counter'));
    await eventually(() => expect(logs.seen()).toEqual(['listening']));

    const counting = say(
      'counter',
      'for i in $(seq 0 29); do seq ${i}001 $((i + 1))000; usleep 50000; done',
    );
    for (const reached of [1000, 8000, 16_000]) {
      await eventually(() => logs.seen().length > reached);
      relay.cut();
    }
    await counting;
    await eventually(() => logs.seen().at(-1) === '30000');

    await relay.refuse();
    await eventually(() => logs.sources()[0].state === 'reconnecting');
    await say('counter', 'echo last words; sleep 0.5; exit 3');
    await eventually(
      async () =>
        (await ns.kubectl.get('pod', 'counter')).status.containerStatuses[0].restartCount === 1,
    );
    await relay.heal();
    await eventually(() => logs.seen().at(-1) === 'listening');
    expect(logs.seen()).toEqual([
      'listening',
      ...numbers(1, 30_000),
      'last words',
      '[Exited with code 3]',
      '[Restarted]',
      'listening',
    ]);
    expect(await readLog(cluster, ref('counter'), { previous: true, tailLines: 1 }, signal)).toBe(
      'last words\n',
    );

    await logs.close();
    await eventually(() => expect(relay.openRequests()).toEqual([]));
  });

  test('give the exit code of a run whose pod restarted and went while the reader was busy', async (context) => {
    await start(pod('brief', { script: OBEDIENT }));
    const cluster = await clusterFor(context);
    const selection = { type: POD, namespace: ns.name, labelSelector: 'app=brief' };
    const untilPods = (test) =>
      cluster.store.until(selection, (pods) => test([...pods.values()]) || undefined, signal);
    const marks = [];
    let resume;
    const sink = async ({ type, text }) => {
      if (type === 'mark') marks.push(text);
      if (type === 'lines' && !resume) await new Promise((resolve) => (resume = resolve));
    };
    const stop = new AbortController();
    context.onTestFinished(() => stop.abort());
    void followLogs(cluster, { selection }, {}, sink, stop.signal);
    await eventually(() => resume !== undefined);

    await say('brief', 'sleep 0.5; exit 3');
    await untilPods(([{ status }]) => status.containerStatuses[0].restartCount === 1);
    await ns.kubectl('delete', 'pod', 'brief');
    await untilPods((pods) => pods.length === 0);
    resume();
    await eventually(() => marks.includes('Pod deleted'));
    expect(marks).toEqual(['Exited with code 3', 'Pod deleted']);
  });

  test('of a pod that has restarted before show one crash as one exit and one restart', async (context) => {
    const firstFails = '[ -e /once/done ] || { touch /once/done; echo first run; exit 1; }';
    await ns.kubectl.create(
      pod('veteran', {
        script: `${firstFails}; ${OBEDIENT}`,
        container: { volumeMounts: [{ name: 'once', mountPath: '/once' }] },
        spec: { volumes: [{ name: 'once', emptyDir: {} }] },
      }),
    );
    await eventually(async () => {
      const [status] = (await ns.kubectl.get('pod', 'veteran')).status.containerStatuses;
      expect([status.restartCount, status.ready]).toEqual([1, true]);
    });
    const logs = await follow(context, await clusterFor(context), ref('veteran'));
    await eventually(() => expect(logs.seen()).toEqual(['listening']));

    await say('veteran', 'echo last words; sleep 0.5; exit 3');
    await eventually(() => logs.seen().length > 1 && logs.seen().at(-1) === 'listening');
    expect(logs.seen()).toEqual([
      'listening',
      'last words',
      '[Exited with code 3]',
      '[Restarted]',
      'listening',
    ]);
  });

  test('mark a gap where the log was rotated while the connection was down', async (context) => {
    await start(pod('rotating', { script: OBEDIENT }));
    const { relay, cluster } = await relayedClusterFor(context);
    const logs = await follow(context, cluster, ref('rotating'));
    await eventually(() => expect(logs.seen()).toEqual(['listening']));

    await relay.refuse();
    await say('rotating', 'yes $(printf %01000d 0) | head -n 11000');
    await eventually(
      async () => !(await ns.kubectl('logs', 'rotating', '--limit-bytes=20')).includes('listening'),
    );
    await say('rotating', 'echo after');
    await relay.heal();
    await eventually(() => logs.seen().at(-1) === 'after');
    expect(logs.seen().slice(0, 2)).toEqual([
      'listening',
      '[The log was rotated meanwhile: lines may be missing]',
    ]);
  });
});
