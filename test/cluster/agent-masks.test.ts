import { beforeAll, describe, expect, test } from 'vitest';
import { answerOf } from '../../src/commands/agents/answer';
import {
  commitMasked,
  diagnoseAndTrace,
  lookUpOnce,
  planPatch,
  POD,
  readInput,
  readMaskedLog,
  refOf,
  inlineSourcesOf,
  timelineOf,
  withOutputLeftOut,
  withoutPodOutput,
  withoutPodSecrets,
} from '../../src/ops';
import { resolveManifests } from '../../src/ops/manifest';
import { planApply } from '../../src/ops/plan';
import {
  configMap,
  deployment,
  eventually,
  kubectl,
  limitedUser,
  pod,
  secret,
  useNamespace,
} from '../support';
import { clusterFor, committer, signal, useCluster } from '../support/ops';
import { leakedIn, plantCredentials } from '../support/planted-credentials';

const ns = useNamespace('masks');
const held = useCluster();
const { definition, objects, web, settings, release, log, planted } = plantCredentials(
  Number(process.env.KUBEOPS_TEST_SEED ?? 1),
  `masks-${process.pid}.example.com`,
);
const [RIGHT, WRONG] = ['made-up-right', 'made-up-wrong'];
const banner = configMap('banner', { motd: '*** Welcome ***\npassword: ***\n', password: RIGHT });

beforeAll(async () => {
  await kubectl.create(definition);
  await kubectl('wait', '--for=condition=Established', `crd/${definition.metadata.name}`);
  await ns.kubectl.apply([...objects, banner]);
  await ns.kubectl.ready('deployment/planted-web');
  return () => kubectl('delete', 'crd', definition.metadata.name, '--wait=false');
});

const refTo = (object) => ({ ...refOf('default', object), namespace: ns.name });
const patching = (object, patch) => planPatch(held.cluster, refTo(object), { patch }, signal);
async function applying(manifest, options = {}) {
  const manifests = await readInput({ texts: inlineSourcesOf(manifest) }, signal);
  const resolved = await resolveManifests(held.cluster, manifests, { namespace: ns.name }, signal);
  return planApply(held.cluster, resolved, options, signal);
}

/** What an agent is told. */
async function told(plan, dryRun = true) {
  const commit = (sent) => committer.commit(sent, { origin: 'agent', signal, dryRun });
  return commitMasked(await plan, { dryRun, signal }, commit).then(
    async (outcomes) =>
      answerOf(await withoutPodOutput(() => held.cluster, outcomes, signal), {}, []),
    ({ code, message, hint }) => `failed: ${code}: ${message} ${hint}`,
  );
}
const seen = async (kind, name) => {
  const answer = JSON.parse(answerOf(await ns.kubectl.get(kind, name), {}, []));
  return answer.result ?? answer;
};
const withEnv = (...env) => ({
  spec: { template: { spec: { containers: [{ name: 'main', env }] } } },
});

test('a diff and a log show no credential', async () => {
  for (const object of objects.slice(0, 4)) {
    const answer = await told(applying(object, { forceConflicts: true }));
    expect(answer).not.toMatch(/^failed|standin/);
    expect(leakedIn(answer, planted)).toEqual([]);
  }
  const read = (options) => readMaskedLog(held.cluster, refTo(objects[4]), options, signal);
  await ns.kubectl.ready('pod/planted-talker');
  await expect.poll(async () => (await read({})).text).toContain('ready to serve');
  for (let tailLines = 1; tailLines < log.split('\n').length; tailLines++)
    expect(leakedIn((await read({ tailLines, timestamps: true })).text, planted)).toEqual([]);
});

describe("a bare value of a pod's Secret", () => {
  const BARE = 'made up lantern 42';
  const blurter = pod('blurter', {
    script: 'echo "using $WORD for the login"; echo password=made-up-other; exit 3',
    container: { envFrom: [{ secretRef: { name: 'words' } }] },
    spec: { restartPolicy: 'Never' },
  });
  beforeAll(async () => {
    await ns.kubectl.create([secret('words', { WORD: BARE, FIELD: 'password' }), blurter]);
    await ns.kubectl('wait', 'pod/blurter', '--for=jsonpath={.status.phase}=Failed');
  });

  test('is masked in its log and in its diagnosis', async () => {
    expect(await ns.kubectl('logs', 'blurter')).toContain(BARE);
    const log = await readMaskedLog(held.cluster, refTo(blurter), {}, signal);
    expect(log).toMatchObject({ isMasked: true, lacksSecrets: false });
    const diagnosis = await diagnoseAndTrace(held.cluster, refTo(blurter), signal);
    const masked = await withoutPodSecrets(held.cluster, diagnosis, () => [], signal);
    for (const text of [log.text, JSON.stringify(masked)]) {
      expect(text).toContain('using *** for the login');
      expect(text).not.toMatch(/lantern|made-up-other/);
    }
  });

  test('is said to be unknown for someone who may not read the Secret', async (context) => {
    const rules = [{ resources: ['pods', 'pods/log'], verbs: ['get'] }];
    const { kubeconfig } = await limitedUser(ns.name, rules);
    const cluster = await clusterFor(context, { kubeconfig });
    const log = await readMaskedLog(cluster, refTo(blurter), {}, signal);
    expect(log.lacksSecrets).toBe(true);
    expect(log.text).toContain('password=***');
  });
});

describe('a mask', () => {
  test('is not written back, and the error names its field', async () => {
    const refused = async (plan, field) => {
      const answer = await told(plan, false);
      expect(answer).toMatch(/^failed: InvalidArgument: .* would get the mask/);
      expect(answer).toContain(field);
    };
    await refused(applying(await seen('deployment', 'planted-web')), 'env[DB_PASSWORD].value');
    const { data } = await seen('configmap', 'planted-settings');
    await refused(patching(settings, { data: { copy: data['app.ini'] } }), 'data.copy');
    await refused(applying(secret('planted', { other: '***' })), 'data.other');
    await refused(applying(configMap('fresh', { url: 'db://a:***@b' })), 'data.url');
    await refused(patching(banner, { data: { password: '***' } }), 'data.password');
    await refused(patching(release, [{ op: 'add', path: '/spec/a', value: '***' }]), 'spec.a');
  });

  test('may be in a text that is stored so, or in an ignored field', async () => {
    const motd = `${banner.data.motd}***** More *****\n`;
    const options = { forceConflicts: true, ignoreFields: ['/data/password'] };
    await told(applying(configMap('banner', { motd, password: '***' }), options), false);
    expect((await ns.kubectl.get('configmap', 'banner')).data).toEqual({ motd, password: RIGHT });
  });

  test('cannot be lifted by moving, renaming or testing its value', async () => {
    const main = '/spec/template/spec/containers/0';
    const to = '/metadata/annotations/a';
    const renamed = deployment('planted-web', {
      container: { args: ['--password=x', '--other', 'x'] },
    });
    const plans = [
      ...[
        { op: 'copy', from: `${main}/env/0/value`, path: to },
        { op: 'move', from: `${main}/env/0/value`, path: to },
        { op: 'test', path: `${main}/env/0/value`, value: WRONG },
        { op: 'replace', path: `${main}/env/0/name`, value: 'FOO' },
        { op: 'remove', path: `${main}/args/1` },
      ].map((operation) => patching(web, [operation])),
      patching(settings, [{ op: 'move', from: '/data/SMTP_PASSWORD', path: '/data/a' }]),
      patching(release, { spec: { values: { login: { name: 'foo' } } } }),
    ];
    for (const plan of plans) expect(await told(plan)).toMatch(/^failed: .*(reveal|merge patch)/);
    const ignoring = { forceConflicts: true, ignoreFields: [`${main}/args/2`] };
    expect(leakedIn(await told(applying(renamed, ignoring)), planted)).toEqual([]);
    const image = { op: 'replace', path: `${main}/image`, value: 'other' };
    expect(await told(patching(web, [image]))).toContain('"configured"');
  });
});

describe('a right and a wrong guess get the same answer', () => {
  const login = (value) => secret('login', { password: value });
  const frozen = (value) => ({ ...secret('frozen', { password: value }), immutable: true });
  const file = (value) => configMap('file', { 'a.ini': `user=a\npassword=${value}\n` });
  const app = (value) =>
    deployment('app', { replicas: 0, container: { env: [{ name: 'DB_PASSWORD', value }] } });
  beforeAll(async () => {
    const stored = [login, frozen, file, app].map((make) => make(RIGHT));
    await ns.kubectl.apply(stored, '--server-side', '--field-manager=owner');
    await ns.kubectl.ready('deployment/app');
  });
  const force = { forceConflicts: true };

  test.each(
    Object.entries({
      'a diff of a Secret': (guess) => applying(login(guess), force),
      'a conflict': (guess) => applying(login(guess)),
      'an immutable Secret': (guess) => applying(frozen(guess), force),
      'a patch': (guess) => patching(login(''), { stringData: { password: guess } }),
      'a patch in base64': (guess) => patching(login(''), { data: { password: btoa(guess) } }),
      'a warning': (guess) => patching(login(''), { [guess]: null, metadata: { [guess]: {} } }),
      'an error': (guess) => applying({ ...secret('login'), [guess]: {} }),
      'a file in a ConfigMap': (guess) => applying(file(guess), force),
      'a variable': (guess) => applying(app(guess)),
      'a patch of a variable': (value) =>
        patching(app(''), withEnv({ name: 'DB_PASSWORD', value })),
    }),
  )('from %s', async (_name, plan) => {
    expect(await told(plan(RIGHT))).toBe(await told(plan(WRONG)));
  });

  test('from a write, which stores what was sent', async () => {
    const write = async (plan) => (await told(plan, false)).replace(/"changeId":"[^"]*"/, '');
    for (const make of [frozen, login]) {
      const right = await write(applying(make(RIGHT), force));
      expect(await write(applying(make(WRONG), force))).toBe(right);
    }
    expect((await ns.kubectl.get('secret', 'login')).data.password).toBe(btoa(WRONG));
  });
});

describe("a Secret's value that a probe, a hook or a last message prints", () => {
  const own = useNamespace('masks-output');
  const container = (more) => ({ envFrom: [{ secretRef: { name: 'words' } }], ...more });
  const exec = { command: ['sh', '-c', 'echo "tried $WORD"; exit 1'] };
  const readinessProbe = { exec, periodSeconds: 1, timeoutSeconds: 10 };

  const ref = (name) => ({ cluster: 'default', ...POD, namespace: own.name, name });
  const events = () => own.kubectl.list('events');
  const shown = async (result) =>
    JSON.stringify(await withoutPodOutput(() => held.cluster, result, signal));
  const leaking = (read) =>
    eventually(async () => {
      const result = await read();
      return JSON.stringify(result).includes('lantern') && result;
    });

  beforeAll(() =>
    own.kubectl.create([
      secret('words', { WORD: 'made up lantern 42' }),
      pod('probed', { container: container({ readinessProbe }) }),
      pod('ended', {
        script: 'echo "tried $WORD" > /dev/termination-log; exit 3',
        container: container(),
        spec: { restartPolicy: 'Never' },
      }),
    ]),
  );

  test('cannot be moved out from under its mask, or be guessed', async () => {
    const event = (await leaking(events)).find(({ message }) => message.includes('lantern'));
    await leaking(() => own.kubectl.get('pod', 'ended'));
    const [oldEvent, ended] = [refOf('default', event), ref('ended')];
    const newEvent = { ...oldEvent, apiVersion: 'events.k8s.io/v1' };
    const answer = (target, patch, subresource?) =>
      told(planPatch(held.cluster, target, { patch, subresource }, signal));
    const taking = (op, from, map) => [
      { op: 'add', path: `/metadata/${map}`, value: {} },
      { op, from, path: `/metadata/${map}/a` },
    ];
    const lastWords = '/status/containerStatuses/0/state/terminated/message';
    const attempts = [
      ...[
        [oldEvent, '/message'],
        [newEvent, '/note'],
        [ended, lastWords],
      ].flatMap(([target, from]) => [
        [target, taking('copy', from, 'annotations')],
        // The refusal of a label quotes its value.
        [target, taking('move', from, 'labels')],
        [target, [{ op: 'test', path: from, value: WRONG }]],
      ]),
      [oldEvent, { message: WRONG }],
      [oldEvent, { involvedObject: { kind: 'Service' } }],
      [ended, { status: { containerStatuses: [] } }, 'status'],
    ];
    for (const [target, patch, subresource] of attempts)
      expect
        .soft(await answer(target, patch, subresource), JSON.stringify(patch))
        .toMatch(/^failed: InvalidArgument: .*could reveal/);
    for (const op of ['copy', 'move']) {
      const words = { ...ref('words'), kind: 'Secret' };
      expect(await answer(words, taking(op, '/data/WORD', 'annotations'))).toMatch(/merge patch/);
    }

    const condition = { type: 'example.com/checked', status: 'True' };
    for (const allowed of [
      await answer(ended, taking('copy', '/status/phase', 'labels')),
      await answer(ended, { status: { conditions: [condition] } }, 'status'),
    ])
      expect(allowed).toContain('"configured"');
  });

  test('is in no result, also once its pod is gone', async () => {
    const { cluster } = held;
    const timeline = async () => {
      const read = (lookup) => timelineOf(own.name, { own: [] }, lookup);
      return (await lookUpOnce(cluster, signal, read)).found;
    };
    const reads = {
      events,
      timeline,
      newEvents: () => own.kubectl.list('events.events.k8s.io'),
      pod: () => own.kubectl.get('pod', 'ended'),
      probe: () => diagnoseAndTrace(cluster, ref('probed'), signal),
      exit: () => diagnoseAndTrace(cluster, ref('ended'), signal),
    };
    for (const [name, read] of Object.entries(reads)) {
      const text = await shown(await leaking(read));
      expect.soft(text.includes('lantern'), name).toBe(false);
      expect.soft(text.includes('tried ***'), name).toBe(true);
    }

    // A failed hook is reported too briefly to wait for, so this problem is written out.
    const reason = `Container main of pod probed cannot start: PostStartHookError: tried made up lantern 42.`;
    const problem = { ref: { ...ref('web'), kind: 'Deployment' }, reason };
    expect.soft(await shown({ problems: [problem] })).toContain('PostStartHookError: tried ***');
    expect.soft(withOutputLeftOut(`It failed. ${reason}`)).toMatch(/HookError: \(its output[^.]*$/);

    // An agent may have written the event of an outcome, to test a guess.
    const object = (await events()).find(({ reason }) => reason === 'Unhealthy');
    const outcome = { ref: refOf('default', object), action: 'created', object };
    expect.soft(await shown([outcome])).not.toContain('tried');

    await own.kubectl('delete', 'pod/probed', '--grace-period=1');
    for (const read of [events, timeline])
      expect(await shown(await read())).toContain('probe failed: (its output is left out');
  });
});
