import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { listReleases, planReleaseRollback, planUninstall, planUpgrade } from '../../src/ops';
import {
  admitOnly,
  configMap,
  definition,
  eventually,
  freshNamespace,
  isWrite,
  limitedUser,
  recordRequests,
  secret,
  startRelay,
  tempFolder,
  uniqueName,
} from '../support';
import { chartSurvey, statusNow } from '../support/applications';
import { helms } from '../support/helm';
import { actionsOf, releaseFor } from '../support/releases';
import { journalled } from '../support/journal';
import { clusterFor, failureOf, signal, useCluster, warningsOf } from '../support/ops';
import { problemsOn } from '../support/problems';

const held = useCluster();
const PASSWORD = 'correct-horse-battery';

const chartWith = (files = {}) =>
  tempFolder({
    'Chart.yaml': 'apiVersion: v2\nname: notes\nversion: 1.2.3\n',
    'values.yaml': 'colour: red\nsize: small\npassword: none\nextra: false\n',
    'templates/all.yaml': `
apiVersion: v1
kind: ConfigMap
metadata: {name: look}
data: {colour: {{ .Values.colour }}, size: {{ .Values.size }} }
---
apiVersion: v1
kind: Secret
metadata: {name: login}
stringData: {password: {{ .Values.password }} }
{{- if .Values.extra }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: extra}
{{- end }}
`,
    ...files,
  });

const FAILING_HOOK = {
  'templates/hook.yaml': JSON.stringify({
    ...configMap('hook', { 'bad key': 'x' }),
    metadata: { name: 'hook', annotations: { 'helm.sh/hook': 'post-upgrade' } },
  }),
};

describe.for(helms)('helm $version', (helm) => {
  const setUp = (context, cluster = held.cluster) => releaseFor(context, cluster, helm);

  test('installs, keeps earlier values, rolls back and uninstalls, as helm sees it', async (context) => {
    const { namespace, kubectl, window, target, upgrade, look, history } = await setUp(context);
    const chart = chartWith();
    await upgrade({ chart, set: { colour: 'blue', extra: true } });
    expect(await look()).toEqual({ colour: 'blue', size: 'small' });

    await upgrade({ chart, set: { size: 'large' } });
    expect(await helm.json(namespace, 'get', 'values', 'notes')).toEqual({
      colour: 'blue',
      extra: true,
      size: 'large',
    });
    await upgrade({ set: { size: 'huge' }, resetValues: true });
    expect(await look()).toEqual({ colour: 'red', size: 'huge' });
    expect(await kubectl('get', 'configmap', '--output=name')).not.toContain('extra');

    await window.commit(planReleaseRollback(target, { toRevision: 1 }, signal));
    expect(await look()).toEqual({ colour: 'blue', size: 'small' });
    expect(await history()).toEqual(['superseded', 'superseded', 'superseded', 'deployed']);
    expect(await listReleases(held.cluster, namespace, signal)).toMatchObject([
      { name: 'notes', revision: 4, status: 'deployed', chart: 'notes', version: '1.2.3' },
    ]);

    await window.commit(planUninstall(target, {}, signal));
    expect(await helm.json(namespace, 'list')).toEqual([]);
    expect(await kubectl.list('secrets')).toEqual([]);
  });

  test("a dry run of helm's own release tells each object's fate, and writes nothing", async (context) => {
    const { namespace, upgrade, history } = await setUp(context);
    const chart = chartWith();
    await helm.run(namespace, 'install', 'notes', chart, '--set=extra=true');
    const requests = recordRequests({ namespace });
    const outcomes = await upgrade(
      { chart, set: { colour: 'green', extra: false } },
      { dryRun: true },
    );
    expect(actionsOf(outcomes)).toMatchObject({ look: 'configured', extra: 'deleted' });
    expect(actionsOf(outcomes).login ?? 'unchanged').toBe('unchanged');
    expect((await requests()).filter(isWrite)).toEqual([]);
    expect(await history()).toEqual(['deployed']);
  });

  test('the journal holds no value, and its undo is a rollback', async (context) => {
    const { kubectl, window, undo, upgrade, history } = await setUp(context);
    const chart = chartWith();
    await upgrade({ chart });
    const outcomes = await upgrade({ chart, set: { password: PASSWORD } });
    const stored = readdirSync(window.folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'))
      .join();
    expect(stored).toContain('notes');
    for (const form of [PASSWORD, btoa(PASSWORD)]) expect(stored).not.toContain(form);

    await undo(outcomes);
    expect(atob((await kubectl.get('secret', 'login')).data.password)).toBe('none');
    expect(await history()).toEqual(['superseded', 'superseded', 'deployed']);
  });

  test("an undo takes back a failed upgrade, and never someone else's release", async (context) => {
    const { namespace, window, target, upgrade, undo, look, history } = await setUp(context);
    const chart = chartWith();
    const installed = await upgrade({ chart });
    const failed = await failureOf(
      upgrade({ chart: chartWith(FAILING_HOOK), set: { colour: 'blue' } }),
    );
    expect(await look()).toMatchObject({ colour: 'blue' });
    await undo(failed.outcomes);
    expect(await look()).toMatchObject({ colour: 'red' });

    await helm.run(namespace, 'uninstall', 'notes');
    const overtaken = await planUpgrade(target, { chart }, signal);
    await helm.run(namespace, 'install', 'notes', chart);
    expect(await failureOf(undo(installed))).toMatchObject({ code: 'Conflict' });
    const { code, outcomes } = await failureOf(window.commit(overtaken));
    expect([code, ...new Set(outcomes.map(({ action }) => action))]).toEqual([
      'Conflict',
      'skipped',
    ]);
    expect(await history()).toEqual(['deployed']);
  });

  test('the kept copy of a chart is refused if Chart.yaml is silent about its subchart', async (context) => {
    const { kubectl, upgrade } = await setUp(context);
    const chart = chartWith({
      'charts/db/Chart.yaml': 'apiVersion: v2\nname: db\nversion: 1.0.0\n',
      'charts/db/templates/db.yaml': JSON.stringify(configMap('db')),
    });
    await upgrade({ chart });
    expect((await failureOf(upgrade({ set: { colour: 'blue' } }))).message).toContain('subcharts');
    expect(await kubectl.get('configmap', 'db')).not.toBeNull();
  });

  test("no error or warning quotes a Secret's value that the chart made itself", async (context) => {
    const { namespace, upgrade } = await setUp(context);
    const holding = (password) =>
      chartWith({ 'templates/own.yaml': JSON.stringify(secret('own', { password })) });
    await upgrade({ chart: holding(PASSWORD) });
    const quoting = "'saw ' + oldObject.data.password + ' and ' + object.data.password";
    for (const action of ['Warn', 'Deny']) {
      const validations = [{ expression: 'false', messageExpression: quoting }];
      await admitOnly(context, validations, {
        resource: '/secrets',
        operation: 'UPDATE',
        namespace,
        action,
      });
      const told = await eventually(async () => {
        const said = await upgrade(
          { chart: holding('staple-battery-horse') },
          { dryRun: true },
        ).then(
          (outcomes) =>
            action === 'Warn' ? outcomes.flatMap(({ warnings }) => warnings).join() : '',
          ({ message }) => message,
        );
        expect(said).toContain('saw ');
        return said;
      });
      expect(told).toContain('saw *** and ***');
    }
  });

  test("an application's chart deletes only with prune, and its data only when chosen", async (context) => {
    const { namespace, kubectl, window, target, upgrade } = await setUp(context);
    const chart = chartWith();
    await upgrade({ chart, set: { extra: true } });
    const shrinking = { chart, resetValues: true };
    await expect(upgrade({ ...shrinking, prune: false })).rejects.toThrow(
      /would delete ConfigMap \S*extra/,
    );
    await upgrade({ ...shrinking, prune: true });
    expect(await kubectl.get('configmap', 'extra')).toBeNull();

    const uninstall = (options) =>
      window.commit(planUninstall(target, { pruneKinds: [], ...options }, signal));
    expect(actionsOf(await uninstall({}))).toEqual({
      notes: 'deleted',
      look: 'deleted',
      login: 'skipped',
    });
    expect(await helm.json(namespace, 'list')).toEqual([]);
    expect((await kubectl.list('secrets')).map(({ metadata }) => metadata.name)).toEqual(['login']);
    await upgrade({ chart });
    await uninstall({ pruneKinds: [{ apiVersion: 'v1', kind: 'Secret' }] });
    expect(await kubectl.list('secrets')).toEqual([]);
  });

  test('a survey sees a custom resource that was edited, and a revision that failed', async (context) => {
    const { kubectl, target, upgrade } = await setUp(context);
    const group = `${uniqueName('helm')}.test`;
    await kubectl.create(definition(group, 'Dial'));
    context.onTestFinished(() => kubectl('delete', `crd/dials.${group}`, '--wait=false'));
    await kubectl('wait', `crd/dials.${group}`, '--for=condition=Established');
    const dial = {
      apiVersion: `${group}/v1`,
      kind: 'Dial',
      metadata: { name: 'dial' },
      spec: { at: 1 },
    };
    const files = { 'templates/dial.yaml': JSON.stringify(dial) };
    const options = { chart: chartWith(files), forceConflicts: true };
    const survey = async () => {
      const { members, fault } = await statusNow(target.cluster, chartSurvey(target, options));
      return [members.find(({ ref }) => ref.name === 'dial').state, fault];
    };
    await upgrade(options);
    expect(await survey()).toEqual(['inSync', undefined]);
    await failureOf(upgrade({ chart: chartWith({ ...files, ...FAILING_HOOK }) }));
    await kubectl('patch', `dials.${group}/dial`, '--type=merge', '-p', '{"spec":{"at":2}}');
    expect(await survey()).toEqual(['differs', 'revision 2 failed']);
  });

  test('names the hooks that will run and the values that change, and runs no hook before', async (context) => {
    const { kubectl, target, upgrade } = await setUp(context);
    const hook = {
      ...configMap('hook'),
      metadata: { name: 'hook', annotations: { 'helm.sh/hook': 'pre-upgrade' } },
    };
    const chart = chartWith({ 'templates/hook.yaml': JSON.stringify(hook) });
    await upgrade({ chart });
    const options = { chart, set: { colour: 'blue' } };
    const told =
      JSON.stringify(await warningsOf(planUpgrade(target, options, signal))) +
      JSON.stringify((await upgrade(options, { dryRun: true })).map(({ warnings }) => warnings));
    expect(told).toMatch(/colour.*ConfigMap \S*hook will run as a pre-upgrade hook/);
    expect(await kubectl.get('configmap', 'hook')).toBeNull();
    await upgrade(options);
    expect(await kubectl.get('configmap', 'hook')).not.toBeNull();
  });

  test('works over a host with a token, which helm never sees', async (context) => {
    const { name: namespace, kubectl } = await freshNamespace(context, 'helm');
    const { token, username } = await limitedUser(namespace, [{ resources: ['*'], verbs: ['*'] }]);
    const { server: host, caCert } = await startRelay(context);
    const cluster = await clusterFor(context, {
      kubeconfig: undefined,
      host,
      caCert,
      apiKey: token,
    });
    const folder = tempFolder({
      helm: `#!/bin/sh
seen="$(dirname "$0")/seen"
{ echo "$@"; env; cat "$KUBECONFIG"; } >>"$seen" 2>&1
exec ${helm.program} "$@"
`,
    });
    chmodSync(join(folder, 'helm'), 0o755);
    const target = {
      cluster,
      helm: { program: join(folder, 'helm'), trusted: true },
      name: 'notes',
      namespace,
    };
    const requests = recordRequests({ namespace });
    await journalled(cluster, namespace).commit(
      planUpgrade(target, { chart: chartWith() }, signal),
    );
    expect(await kubectl.get('configmap', 'look')).not.toBeNull();
    const writers = (await requests()).filter(({ objectRef }) => objectRef.name === 'look');
    expect(new Set(writers.map(({ user }) => user.username))).toEqual(new Set([username]));
    const seen = readFileSync(join(folder, 'seen'), 'utf8');
    expect(seen).toMatch(/^upgrade --timeout=\d+h .* notes /m);
    expect(seen).not.toContain(token);
  });

  test('a failed release is a problem, with the way out', async (context) => {
    const { namespace, upgrade } = await setUp(context);
    const chart = chartWith();
    await upgrade({ chart });
    await failureOf(
      helm.run(
        namespace,
        'upgrade',
        'notes',
        chartWith({ 'templates/bad.yaml': JSON.stringify(configMap('bad', { 'bad key': 'x' })) }),
      ),
    );
    expect(Object.values((await problemsOn(held.cluster, { namespace })).problems)).toMatchObject([
      { severity: 'error', reason: expect.stringMatching(/Revision 2 .* failed.*roll it back/) },
    ]);
  });

  test('a read-only cluster gets no write', async (context) => {
    const cluster = await clusterFor(context, { protection: 'readOnly' });
    const { namespace, upgrade } = await setUp(context, cluster);
    const requests = recordRequests({ namespace });
    expect(await failureOf(upgrade({ chart: chartWith() }))).toMatchObject({ code: 'Protected' });
    expect((await requests()).filter(isWrite)).toEqual([]);
    expect(await helm.json(namespace, 'list')).toEqual([]);
  });

  test("a template's fault names its file and line", async (context) => {
    const { upgrade } = await setUp(context);
    const chart = chartWith({ 'templates/bad.yaml': '# one\n# two\n{{ .Values.no.such }}\n' });
    expect(await failureOf(upgrade({ chart }))).toMatchObject({
      location: { file: join(chart, 'templates/bad.yaml'), line: 3 },
    });
  });
});

test('a release that is recorded in ConfigMaps is a problem too', async (context) => {
  const { name: namespace, kubectl } = await freshNamespace(context, 'helm');
  const labels = { owner: 'helm', name: 'notes', version: '1', status: 'failed' };
  const record = { info: {}, chart: { metadata: { name: 'notes', version: '1' } } };
  await kubectl.create({
    ...configMap('', { release: btoa(JSON.stringify(record)) }),
    metadata: { name: 'sh.helm.release.v1.notes.v1', labels },
  });
  expect(Object.values((await problemsOn(held.cluster, { namespace })).problems)).toMatchObject([
    { reason: expect.stringMatching(/Revision 1 .* failed/) },
  ]);
});

test('a missing helm and an untrusted workspace are named as the cause', async (context) => {
  const { name: namespace } = await freshNamespace(context, 'helm');
  const planWith = (helm) =>
    failureOf(
      planUpgrade(
        { cluster: held.cluster, helm, name: 'notes', namespace },
        { chart: chartWith() },
        signal,
      ),
    );
  expect((await planWith({ program: 'no-such-helm', trusted: true })).message).toContain(
    'no-such-helm',
  );
  expect((await planWith({ program: helms[0].program, trusted: false })).message).toMatch(/trust/i);
});
