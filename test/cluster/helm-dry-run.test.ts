import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { changesOf, planUninstall, planUpgrade } from '../../src/ops';
import {
  configMap,
  definition,
  deployment,
  eventually,
  job,
  kubectl,
  limitedUser,
  service,
  tempFile,
  tempFolder,
  uniqueName,
} from '../support';
import { recordRequests } from '../support/audit';
import { helms } from '../support/helm';
import { clusterFor, failureOf, relayedClusterFor, signal, useCluster } from '../support/ops';
import { actionsOf, asHook, chartOf, releaseFor } from '../support/releases';
import { reviewed } from '../support/reviewed';

const held = useCluster();
const [helm3, helm4] = helms;
const setUp = (context, helm = helm4) => releaseFor(context, held.cluster, helm);
const warningsIn = (outcomes) => outcomes.flatMap(({ warnings }) => warnings).join('\n');
const PASSWORD = 'correct-horse-battery';

/** A helm that does not start until it is released. */
function heldBack({ program }) {
  const folder = tempFolder({
    helm: `#!/bin/sh\nuntil [ -e go ]; do sleep 0.1; done\nexec ${program} "$@"\n`,
  });
  chmodSync(join(folder, 'helm'), 0o755);
  return {
    held: { program: join(folder, 'helm'), trusted: true, folder },
    release: () => writeFileSync(join(folder, 'go'), ''),
  };
}

describe.concurrent.for(helms)('helm $version', (helm) => {
  test('installs a RoleBinding with its Role, for a user who may not bind', async (context) => {
    const { namespace, kubectl, window, target } = await setUp(context, helm);
    const verbs = ['get', 'list', 'create', 'update', 'patch', 'delete'];
    const { kubeconfig } = await limitedUser(namespace, [{ resources: ['*'], verbs }]);
    const rbac = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata: { name: 'reader' } };
    const chart = chartOf([
      { ...rbac, kind: 'Role', rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }] },
      { ...rbac, kind: 'RoleBinding', roleRef: { kind: 'Role', name: 'reader' } },
    ]);
    const cluster = await clusterFor(context, { kubeconfig });
    const plan = await planUpgrade({ ...target, cluster }, { chart }, signal);
    expect(warningsIn(await window.commit(plan, { dryRun: true }))).toMatch(
      /Not checked.*Role \S+reader/,
    );
    await window.commit(plan);
    expect(await kubectl.get('rolebinding', 'reader')).not.toBeNull();
  });

  test('the real run reads each thing once, and reads it anew', async (context) => {
    const { namespace, kubectl, window, target, upgrade } = await setUp(context, helm);
    const chartWith = (colour) => ({ chart: chartOf([configMap('look', { colour })]) });
    await upgrade(chartWith('teal'));
    const { kubeconfig, username } = await limitedUser(namespace, [
      { resources: ['*'], verbs: ['*'] },
    ]);
    const cluster = await clusterFor(context, { kubeconfig });
    const plan = await planUpgrade({ ...target, cluster }, chartWith('plum'), signal);
    const requests = recordRequests({ username });
    await window.commit(plan);
    const reads = (await requests())
      .filter(({ verb }) => ['get', 'list'].includes(verb))
      .map(({ requestURI }) => requestURI);
    expect(reads).toEqual([...new Set(reads)]);
    expect(reads).toContain(`/api/v1/namespaces/${namespace}/configmaps/look`);
    expect(reads).toContain('/version');
    expect((await kubectl.get('configmap', 'look')).data).toEqual({ colour: 'plum' });
  });

  test('the preview of an uninstall guesses what helm asks for first', async (context) => {
    const { namespace, target, upgrade } = await setUp(context, helm);
    await upgrade({ chart: chartOf([configMap('look')]) });
    const { relay, cluster } = await relayedClusterFor(context);
    const { held, release } = heldBack(helm);
    const planning = planUninstall({ ...target, cluster, helm: held }, {}, signal);
    const lists = () => relay.requests({ url: `/${namespace}/secrets?labelSelector=name` });
    await expect.poll(lists).toHaveLength(1);
    const versions = relay.requests({ url: '/version' }).length;
    release();
    expect(changesOf(await planning).map(({ ref }) => ref.name)).toContain('look');
    expect(lists()).toHaveLength(1);
    expect(relay.requests({ url: '/version' })).toHaveLength(versions);
  });

  test("renders for a new namespace with the cluster's capabilities and objects, and its own CRDs", async (context) => {
    const { namespace: other, kubectl: home, window, target } = await setUp(context, helm);
    const [namespace, group] = [`${other}-new`, `${uniqueName('helm')}.test`];
    context.onTestFinished(() =>
      kubectl('delete', `ns/${namespace}`, `crd/dials.${group}`, '--wait=false'),
    );
    await home.create(configMap('source', { colour: 'teal' }));
    const chart = chartOf(
      [
        `{{ if not (.Capabilities.APIVersions.Has "metrics.k8s.io/v1beta1") }}{{ fail "no metrics" }}{{ end }}
{{ if .Capabilities.APIVersions.Has "${group}/v1" }}
apiVersion: ${group}/v1
kind: Dial
metadata: {name: dial}
spec: {colour: {{ (lookup "v1" "ConfigMap" "${other}" "source").data.colour }} }
{{ end }}`,
      ],
      { 'crds/dial.yaml': JSON.stringify(definition(group, 'Dial')) },
    );
    const plan = await planUpgrade({ ...target, namespace }, { chart }, signal);
    const all = {
      notes: 'created',
      [`dials.${group}`]: 'created',
      [namespace]: 'created',
      dial: 'created',
    };
    const previewed = await window.commit(plan, { dryRun: true });
    expect(actionsOf(previewed)).toEqual(all);
    expect(previewed.at(-1).object.spec).toEqual({ colour: 'teal' });
    expect(await kubectl.get('crd', `dials.${group}`)).toBeNull();
    expect(actionsOf(await window.commit(plan))).toEqual(all);
  });

  test('changes a selector only behind a hook that deletes the Deployment', async (context) => {
    const { kubectl, upgrade, history } = await setUp(context, helm);
    const selecting = (app) => ({ ...deployment(app, { replicas: 0 }), metadata: { name: 'web' } });
    await upgrade({ chart: chartOf([selecting('before')]) });
    const { message } = await failureOf(upgrade({ chart: chartOf([selecting('after')]) }));
    expect(message).toMatch(/^Nothing was changed\. Deployment .*immutable/);
    expect(await history()).toEqual(['deployed']);

    const hook = asHook(selecting('hook'), 'pre-upgrade', 'before-hook-creation,hook-succeeded');
    const chart = chartOf([selecting('after'), hook]);
    expect(warningsIn(await upgrade({ chart }, { dryRun: true }))).toMatch(/not checked.*the hook/);
    await upgrade({ chart });
    expect((await kubectl.get('deployment', 'web')).spec.selector.matchLabels.app).toBe('after');
  });

  test('a hand edit during the review brings the review again', async (context) => {
    const { kubectl, target, upgrade, look } = await setUp(context, helm);
    const chartIn = (size) => chartOf([configMap('look', { colour: 'red', size })]);
    await upgrade({ chart: chartIn('small') });
    const edit = async () => {
      await kubectl('patch', 'configmap/look', '--patch={"data":{"colour":"theirs"}}');
      return 'proceed';
    };
    const plan = await planUpgrade(target, { chart: chartIn('large') }, signal);
    const { reviews, outcomes } = reviewed(plan, [edit, ({ actions }) => actions.at(-1).type]);
    await outcomes;
    expect(reviews[1].notices[0].message).toMatch(/Someone changed ConfigMap \S+look/);
    expect(reviews[1].outcomes[1].before.data.colour).toBe('theirs');
    expect(await look()).toEqual({ colour: 'red', size: 'large' });
  });
});

test.concurrent("the outcomes are helm's own writes, and nobody else's", async (context) => {
  const { kubectl, window, target, upgrade } = await setUp(context, helm3);
  const chart = chartOf([configMap('look'), configMap('run-{{ randAlpha 6 | lower }}')]);
  const { ref } = (await upgrade({ chart })).find((each) => each.ref.name.startsWith('run-'));
  expect(await kubectl.get('configmap', ref.name)).not.toBeNull();

  const plan = await planUpgrade(target, { chart }, signal);
  await kubectl('label', 'configmap/look', 'by=hand');
  const actions = actionsOf(await window.commit(plan));
  const made = /run-\w+/.exec(await kubectl('get', 'configmaps', '--output=name'))[0];
  expect(actions).toEqual({
    notes: 'configured',
    look: 'unchanged',
    [ref.name]: 'deleted',
    [made]: 'created',
  });
});

test.concurrent('a hook that has changed is in the diff', async (context) => {
  const { upgrade } = await setUp(context);
  const running = (script) => ({ chart: chartOf([asHook(job('migrate', script), 'pre-upgrade')]) });
  await upgrade(running('echo add-column'));
  expect((await upgrade(running('echo add-column'), { dryRun: true }))[1].action).toBe('unchanged');
  const [, changed] = await upgrade(running('echo drop-table'), { dryRun: true });
  expect(changed.warnings).toEqual([
    expect.stringContaining('has changed, and will run as a pre-upgrade hook'),
  ]);
  expect(
    [changed.before, changed.object].map(
      (each) => each.spec.template.spec.containers[0].command[2],
    ),
  ).toEqual(['echo add-column', 'echo drop-table']);
});

describe.concurrent('no error quotes a value', () => {
  const failing = '{{ fail (print "bad " .Values.pw) }}';
  test.for([
    [
      'of a file that ends in ---',
      () => ({ valueFiles: [tempFile('v.yaml', `pw: ${PASSWORD}\n---\n`)] }),
    ],
    ['that reads as an alias', () => ({ valueFiles: [tempFile('v.yaml', `pw: *${PASSWORD}\n`)] })],
    [
      'of the chart itself',
      () => ({ chart: chartOf([failing], { 'values.yaml': `pw: ${PASSWORD}` }) }),
    ],
    [
      'of a packaged chart',
      async () => {
        const [chart, folder] = [
          chartOf([failing], { 'values.yaml': `pw: ${PASSWORD}` }),
          tempFolder(),
        ];
        await helm4.run('default', 'package', chart, `--destination=${folder}`);
        return { chart: join(folder, 'notes-1.2.3.tgz') };
      },
    ],
    [
      'inside a longer text in base64',
      () => ({
        chart: chartOf(['{{ fail (print "u:" .Values.pw | b64enc) }}']),
        set: { pw: PASSWORD },
      }),
    ],
    [
      'with a quote that helm escapes',
      () => ({
        chart: chartOf([], { 'values.schema.json': '{"properties":{"pw":{"pattern":"^x"}}}' }),
        set: { pw: "horse'42" },
      }),
    ],
    [
      'that the server refuses',
      () => ({
        chart: chartOf([configMap('look', { '{{ .Values.pw }}!': '' })], {
          'values.yaml': `pw: ${PASSWORD}`,
        }),
      }),
    ],
  ])('%s', async ([, optionsOf]) => {
    const helm = { program: helm4.program, trusted: true };
    const target = { cluster: held.cluster, helm, name: 'never', namespace: 'default' };
    const error = await failureOf(
      planUpgrade(target, { chart: chartOf([failing]), ...(await optionsOf()) }, signal),
    );
    expect(error.message).toMatch(/Nothing was changed.*\*\*\*/s);
    expect(error.message + JSON.stringify(error)).not.toMatch(/horse|aG9yc2|hvcnNl|ob3Jz|FAILED/);
  });

  test("but it keeps an object's name and what the server supports", async (context) => {
    const { upgrade } = await setUp(context);
    const chart = chartOf([service('{{ .Values.name }}', { type: '{{ .Values.type }}' })]);
    const set = { name: 'storefront', type: 'Sideways', other: 'ClusterIP' };
    const { message } = await failureOf(upgrade({ chart, set }));
    expect(message).toMatch(
      /Service "storefront" is invalid.*"\*\*\*": supported values: "ClusterIP"/,
    );
  });
});

test.concurrent('a subchart that the kept chart has lost cannot be turned on', async (context) => {
  const { kubectl, upgrade, look } = await setUp(context);
  const dependencies = [{ name: 'db', version: '1.0.0', condition: 'db.enabled' }];
  const chart = chartOf([configMap('look', { loud: '{{ .Values.loud }}' })], {
    'Chart.yaml': JSON.stringify({
      apiVersion: 'v2',
      name: 'notes',
      version: '1.2.3',
      dependencies,
    }),
    'values.yaml': 'db: {enabled: false}\nloud: false',
    'charts/db/Chart.yaml': 'apiVersion: v2\nname: db\nversion: 1.0.0\n',
    'charts/db/templates/db.yaml': JSON.stringify(configMap('db')),
  });
  await upgrade({ chart });
  expect((await failureOf(upgrade({ set: { db: { enabled: true } } }))).message).toContain(
    'db.enabled may turn on',
  );
  await upgrade({ set: { loud: true } });
  expect(await look()).toEqual({ loud: 'true' });
  await upgrade({ chart, set: { db: { enabled: true } } });
  expect(await kubectl.get('configmap', 'db')).not.toBeNull();
});

test.concurrent(
  "helm runs in the project's folder, and may announce a chart on stdout",
  async (context) => {
    const { window, target, look } = await setUp(context);
    // From 4.2.1 on, it prints these two lines for an oci:// chart.
    const folder = tempFolder({
      helm: `#!/bin/sh\npwd >>ran\nprintf 'Pulled: r/notes:1.2.3\\nDigest: sha256:0\\n'\nexec ${helm4.program} "$@"\n`,
    });
    chmodSync(join(folder, 'helm'), 0o755);
    const helm = { program: join(folder, 'helm'), trusted: true, folder };
    await window.commit(
      planUpgrade({ ...target, helm }, { chart: chartOf([configMap('look', { a: 'b' })]) }, signal),
    );
    expect(await look()).toEqual({ a: 'b' });
    expect(readFileSync(join(folder, 'ran'), 'utf8')).toBe(`${folder}\n${folder}\n`);
  },
);

describe.concurrent.for(helms)('a preview with helm $version', (helm) => {
  const names = Array.from({ length: 20 }, (_, index) => `look-${index}`);
  const chartWith = (version) => chartOf(names.map((name) => configMap(name, { version })));
  async function installed(context) {
    const { relay, cluster } = await relayedClusterFor(context);
    const { target, kubectl, namespace } = await releaseFor(context, cluster, helm);
    await helm.run(namespace, 'install', 'notes', chartWith('old'));
    const preview = (program = target.helm) =>
      planUpgrade({ ...target, helm: program }, { chart: chartWith('new') }, signal);
    return { relay, kubectl, preview };
  }

  test('reads the objects in one list, and sees an edit that is made after it', async (context) => {
    const { relay, kubectl, preview } = await installed(context);
    const { held, release } = heldBack(helm);
    const planning = preview(held);
    const list = { url: /configmaps\?limit=\d+$/ };
    await eventually(() => relay.requests(list).length > relay.openRequests(list).length);
    await kubectl('label', 'configmap', 'look-9', 'edited=yes');
    release();
    const { before, after } = changesOf(await planning).find(({ ref }) => ref.name === 'look-9');
    expect([before.metadata.labels.edited, after.data.version]).toEqual(['yes', 'new']);
    expect(relay.requests({ method: 'GET', url: '/configmaps/look-' })).toHaveLength(1);
  });

  test('tries its writes side by side, and fails if they get no verdict', async (context) => {
    const { relay, preview } = await installed(context);
    const writes = { method: 'PATCH' };
    relay.inject('silence', writes);
    const failure = failureOf(preview());
    await eventually(() => relay.openRequests(writes).length > 1);
    await relay.heal();
    relay.inject('reset', writes);
    relay.cut();
    expect((await failure).message).toMatch(/^Nothing was changed\. /);
  });
});

test("a new release goes where the user's HELM_DRIVER says", async (context) => {
  const { kubectl, upgrade } = await setUp(context);
  const chart = chartOf([configMap('look')]);
  context.onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('HELM_DRIVER', 'sql');
  expect((await failureOf(upgrade({ chart }))).message).toContain('HELM_DRIVER is "sql"');
  vi.stubEnv('HELM_DRIVER', 'configmap');
  await upgrade({ chart });
  expect(await kubectl.get('configmap', 'sh.helm.release.v1.notes.v1')).not.toBeNull();
  expect(await kubectl.list('secrets')).toEqual([]);
});
