import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { DriftFollower, readInput, inlineSourcesOf } from '../../src/ops';
import { resolveManifests } from '../../src/ops/manifest';
import { planApplication } from '../../src/ops/plan';
import {
  configMap,
  deployment,
  limitedUser,
  eventually,
  freshNamespace,
  secret,
  statusBody,
} from '../support';
import { chartSurvey, followed, manifestsSurvey, statusNow } from '../support/applications';
import { helms } from '../support/helm';
import { clusterFor, committer, relayedClusterFor, signal, useCluster } from '../support/ops';
import { asHook, chartOf, releaseFor } from '../support/releases';

const held = useCluster();
const MANY = Number(process.env.KUBEOPS_TEST_MEMBERS ?? 60);
const QUICK = { watchSeconds: 2, pollSeconds: 1 };

const maps = (count) =>
  Array.from({ length: count }, (_, index) => configMap(`map-${index}`, { a: 'ours' }));
const edit = (kubectl, name, data) =>
  kubectl('patch', `configmap/${name}`, `--patch=${JSON.stringify({ data })}`);
const says = (row, words) => eventually(() => expect(row.words).toMatch(words), 60 + MANY / 10);
const exactly = (words) => new RegExp(`^${words}$`);

/** Gives how many requests, other than watches, have been made since. */
function countFrom(relay) {
  const made = () => relay.requests().filter(({ url }) => !url.includes('watch=true')).length;
  const before = made();
  return () => made() - before;
}

async function applied(context, objects, timing?) {
  const { name: namespace, kubectl } = await freshNamespace(context, 'status');
  const { relay, cluster } = await relayedClusterFor(context, timing);
  const set = { application: 'shop', environment: 'dev', namespace };
  const resolve = async (all) =>
    resolveManifests(
      cluster,
      await readInput({ texts: inlineSourcesOf(all) }, signal),
      { namespace },
      signal,
    );
  const applyElsewhere = async (all) => {
    const plan = await planApplication(held.cluster, set, await resolve(all), {}, signal);
    await committer.commit(plan, { origin: 'call', signal });
  };
  await applyElsewhere(objects);
  const source = await resolve(objects);
  const survey = manifestsSurvey(set, async () => source);
  const row = followed(context, cluster, survey);
  return { kubectl, relay, cluster, source, survey, row, applyElsewhere };
}

async function expectCheapEdit({ kubectl, relay, row }) {
  await says(row, exactly('ready'));
  const requests = countFrom(relay);
  await edit(kubectl, 'map-7', { a: 'theirs' });
  const editedAt = Date.now();
  await vi.waitFor(() => expect(row.words).toBe('ready, map-7 differs'), {
    interval: 10,
    timeout: 60_000,
  });
  if (process.env.KUBEOPS_TEST_MEMBERS)
    console.log(`${MANY} members: ${requests()} requests, ${Date.now() - editedAt} ms`);
  expect(requests()).toBeLessThanOrEqual(5);
}

describe.concurrent('an application of manifests', () => {
  test('has the verdict of a Service that selects nothing', async (context) => {
    const spec = { selector: { app: 'nobody' }, ports: [{ port: 80 }] };
    const service = { apiVersion: 'v1', kind: 'Service', metadata: { name: 'web' }, spec };
    const { cluster, survey, row } = await applied(context, [service]);
    await says(row, exactly('failed'));
    expect(row.status.members[0].row.alert).toBe('selects nothing');
    const { words, members } = await statusNow(cluster, survey);
    expect([words, members[0].health]).toEqual(['failed', row.status.members[0].health]);
  });

  test('checks only the member that was edited', async (context) => {
    await expectCheapEdit(await applied(context, maps(MANY)));
  });

  test('is asked again with no dry run, but for what has changed since', async (context) => {
    const { kubectl, relay, cluster, source, survey, row } = await applied(context, maps(3));
    await says(row, exactly('ready'));
    const dryRuns = () => relay.requests().filter(({ url }) => url.includes('dryRun')).length;
    const before = dryRuns();
    expect((await statusNow(cluster, survey)).words).toBe('ready');
    expect(dryRuns()).toBe(before);

    await edit(kubectl, 'map-0', { a: 'theirs' });
    source[1] = { ...source[1], object: { ...source[1].object, data: { a: 'new' } } };
    expect((await statusNow(cluster, survey)).words).toBe('ready, map-0 differs, map-1 differs');
    await kubectl('delete', 'configmap/map-2');
    expect((await statusNow(cluster, survey)).members[2].state).toBe('absent');
  });

  test('keeps up while a member changes all the time', async (context) => {
    const { kubectl, relay, cluster, survey, row } = await applied(context, maps(20));
    await says(row, exactly('ready'));
    const requests = countFrom(relay);
    for (const beat of ['1', '2', '3']) await edit(kubectl, 'map-0', { beat });
    await eventually(() => row.status.members[0].live.data.beat === '3');
    expect(requests()).toBe(0);

    let [beats, isBeating] = [0, true];
    const beating = (async () => {
      while (isBeating) await edit(kubectl, 'map-0', { a: String(beats++) });
    })();
    try {
      await edit(kubectl, 'map-1', { a: 'theirs' });
      await says(row, exactly('ready, map-0 differs, map-1 differs'));
      await eventually(() => beats > 20);
      expect(requests()).toBeLessThan(30);
      expect((await statusNow(cluster, survey)).words).toBe('ready, map-0 differs, map-1 differs');
    } finally {
      isBeating = false;
      await beating;
    }
    await edit(kubectl, 'map-0', { a: 'ours' });
    await says(row, exactly('ready, map-1 differs'));
  });

  test('sees the members that another client adds, also of a new kind', async (context) => {
    const { kubectl, row, applyElsewhere } = await applied(context, maps(1));
    await says(row, exactly('ready'));
    await applyElsewhere([...maps(2), secret('key', { a: 'b' })]);
    await says(row, exactly('ready, map-1 orphaned, key orphaned'));
    await kubectl('delete', 'secret/key', 'configmap/map-0');
    await says(row, exactly('unknown, map-0 absent, map-1 orphaned'));
  });

  test('is followed for someone who may only read its objects by name', async (context) => {
    const { kubectl, source, survey } = await applied(context, maps(2));
    const rules = [{ resources: ['configmaps'], verbs: ['get'] }];
    const { kubeconfig } = await limitedUser(source[0].ref.namespace, rules);
    const row = followed(context, await clusterFor(context, { kubeconfig }, QUICK), survey);
    await says(row, exactly('ready'));
    expect(row.status.unread).toEqual(['ConfigMap']);
    await edit(kubectl, 'map-1', { a: 'theirs' });
    await says(row, exactly('ready, map-1 differs'));
  });

  const refusing = (status, reason, headers?) => (relay) => {
    relay.inject({ status, headers, body: statusBody(status, reason) });
    relay.cut();
  };
  test.for([
    ['cut', (relay) => relay.refuse(), 'stale'],
    ['stalled', (relay) => relay.goSilent(), 'stale'],
    ['throttled', refusing(429, 'TooManyRequests', { 'retry-after': '1' }), 'stale'],
    ['revoked', refusing(401, 'Unauthorized'), 'unknown'],
  ])('claims nothing while the connection is %s', async ([, disturb, state], context) => {
    const { relay, cluster, source, survey, row } = await applied(context, maps(1), QUICK);
    const lens = new DriftFollower(cluster, () => {});
    context.onTestFinished(() => lens.dispose());
    const lensWords = async () => {
      const [standing] = await lens.compare(source, signal);
      return `${standing.freshness?.state} ${standing.health?.state}`;
    };
    await says(row, exactly('ready'));
    await eventually(async () => (await lensWords()) === 'live ready');

    await disturb(relay);
    await says(row, /^unknown/);
    await eventually(() => row.status.freshness?.state === state, 45);
    expect(row.words).toBe('unknown, map-0 unknown');
    await context.expect.poll(lensWords).toMatch(/^(stale|unknown) (?!ready)/);
    expect(await statusNow(cluster, survey)).toMatchObject({
      health: 'unknown',
      freshness: { state: 'unknown', reason: { message: expect.any(String) } },
    });

    await relay.heal();
    relay.cut();
    await says(row, exactly('ready'));
    await eventually(async () => (await lensWords()) === 'live ready');
  });
});

const STAMPED = `
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Chart.Name }} }
data:
  file: |
    at={{ now | unixEpoch }}
    colour={{ .Values.colour | default "red" }}
---
apiVersion: v1
kind: Secret
metadata: {name: {{ .Chart.Name }}-login}
stringData: {password: {{ randAlpha 12 }}, user: admin}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Chart.Name }}-{{ randAlpha 8 | lower }} }
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Chart.Name }}-hook, annotations: {helm.sh/hook: pre-upgrade}}
data: {run: {{ randAlpha 8 }} }
`;

describe.concurrent.for(helms)('an application of a chart, with helm $version', (helm) => {
  async function installed(context, chart) {
    const { relay, cluster } = await relayedClusterFor(context);
    const { namespace, kubectl, target } = await releaseFor(context, cluster, helm);
    const run = (...args) => helm.run(namespace, ...args);
    await run('install', 'notes', chart);
    const wordsNow = async (set = {}) =>
      (await statusNow(cluster, chartSurvey(target, { chart, set }))).words;
    const follow = () => followed(context, cluster, chartSurvey(target, { chart }));
    return { relay, kubectl, run, wordsNow, follow };
  }

  test('is not rendered again for an edit, and follows the command line', async (context) => {
    const { relay, kubectl, run, follow } = await installed(context, chartOf(maps(MANY)));
    const row = follow();
    await expectCheapEdit({ kubectl, relay, row });
    await edit(kubectl, 'map-7', { a: 'ours', theirs: 'too' });
    await says(row, exactly('ready'));

    const failing = asHook(configMap('hook', { 'bad key': 'x' }), 'pre-upgrade');
    await expect(run('upgrade', 'notes', chartOf([...maps(MANY), failing]))).rejects.toThrow();
    await says(row, exactly('failed, revision 2 failed'));
    await run(
      'rollback',
      'notes',
      '1',
      ...(helm.version.startsWith('4') ? ['--force-conflicts'] : []),
    );
    await says(row, exactly('ready'));
    await run('uninstall', 'notes');
    await says(row, /^unknown, .*map-0 absent/);
  });

  test('counts the edits of a workload that an upgrade would take back', async (context) => {
    const web = deployment('web');
    web.spec.replicas = 0;
    web.spec.template.spec.containers[0].resources = { limits: { cpu: '1000m' } };
    const { kubectl, follow } = await installed(context, chartOf([web]));
    const row = follow();
    await says(row, exactly('ready'));
    await kubectl('set', 'resources', 'deployment/web', '--limits=cpu=2');
    await says(row, /web differs$/);
    await kubectl('set', 'env', 'deployment/web', 'THEIRS=too');
    await kubectl('set', 'resources', 'deployment/web', '--limits=cpu=1');
    await says(row, exactly('ready'));
  });

  test('is in sync with a time and random values in it', async (context) => {
    const { kubectl, wordsNow } = await installed(context, chartOf([STAMPED]));
    expect(await wordsNow()).toBe('ready');
    expect(await wordsNow({ colour: 'blue' })).toContain('notes differs');
    await kubectl('patch', 'secret/notes-login', '--patch={"stringData":{"password":"theirs"}}');
    expect(await wordsNow()).toBe('ready, notes-login differs');
  });

  test('tells a changed subchart from its time and random values', async (context) => {
    const template = 'charts/inner/templates/all.yaml';
    const chart = chartOf([], {
      'charts/inner/Chart.yaml': 'apiVersion: v2\nname: inner\nversion: 1.0.0\n',
      [template]: STAMPED,
    });
    const { wordsNow } = await installed(context, chart);
    expect(await wordsNow()).toBe('ready');
    writeFileSync(join(chart, template), STAMPED.replace('"red"', '"blue"'));
    expect(await wordsNow()).toBe('ready, inner differs');
  });
});
