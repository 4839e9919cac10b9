import { expect, test } from 'vitest';
import { DEPLOYMENT, handOverAsMarkdown, readHandOver } from '../../src/ops';
import { deployment, eventually, freshNamespace, limitedUser, secret } from '../support';
import { clusterFor, signal } from '../support/ops';
import { pdb } from '../support/risks';

const refIn = (ns, name) => ({ cluster: 'default', ...DEPLOYMENT, namespace: ns.name, name });
const PASSWORDS = ['k8Zr2vQx91mTb', 'Wq7nH3sLp05cY'];
const report = async (cluster, subject, own = []) =>
  handOverAsMarkdown(await readHandOver(cluster, subject, { own, signal }));
const partOf = (markdown, title) =>
  markdown.split(/^## /m).find((part) => part.startsWith(title)) ?? '';

const apiWith = (password, script) =>
  deployment('api', { script, container: { env: [{ name: 'DB_PASSWORD', value: password }] } });

test('a fault is handed over with its evidence, and still after it is mended', async (context) => {
  const shop = await freshNamespace(context, 'hand-over');
  const api = refIn(shop, 'api');
  const cluster = await clusterFor(context);
  const crashing = 'echo "cannot reach postgres://app:$DB_PASSWORD@db/shop"; exit 3';
  await shop.kubectl.apply(apiWith(PASSWORDS[0], crashing));
  const during = [];
  for (const subject of [api, shop.name])
    await eventually(async () => {
      const markdown = await report(cluster, subject);
      expect(partOf(markdown, 'Cause')).toMatch(
        /code 3.*Log: cannot reach postgres:\/\/app:\*\*\*@/s,
      );
      expect(partOf(markdown, 'Timeline')).toContain('Back-off restarting');
      during.push(markdown);
    });
  expect(during.join()).not.toContain('## Recovered');

  const mendedAt = Math.floor(Date.now() / 1000) * 1000;
  await shop.kubectl.apply(apiWith(PASSWORDS[1], 'exec sleep 86400'));
  await shop.kubectl.ready('deployment/api');
  await eventually(async () => (await shop.kubectl.list('pods')).length === 1);
  const own = [
    { changeId: '1', time: new Date(mendedAt).toISOString(), summary: 'Apply api', refs: [api] },
  ];
  const after = await Promise.all([api, shop.name].map((each) => report(cluster, each, own)));
  for (const markdown of after) {
    expect(partOf(markdown, 'Cause')).toBe('');
    const recovered = partOf(markdown, 'Recovered');
    expect(recovered).toMatch(/Deployment api.*Back-off restarting failed container/s);
    expect(Date.parse(/recovered by (.*? UTC)/.exec(recovered)[1])).toBeGreaterThanOrEqual(
      mendedAt,
    );
    expect(partOf(markdown, 'Changes made through Kube Ops')).toContain('Apply api');
    expect(partOf(markdown, 'Timeline')).toMatch(/Revision 2/);
  }
  for (const password of PASSWORDS) expect([...during, ...after].join()).not.toContain(password);
});

test('what was never broken has not recovered', async (context) => {
  const shop = await freshNamespace(context, 'hand-over');
  const budget = pdb('web', { minAvailable: 0 });
  await shop.kubectl.create([budget, { ...budget, metadata: { name: 'too' } }, deployment('web')]);
  await shop.kubectl.ready('deployment/web');
  await eventually(async () => (await shop.kubectl('events')).includes('MultiplePodDisruption'));
  const markdown = await report(await clusterFor(context), refIn(shop, 'web'));
  expect(markdown).toContain('Its health is ready.');
  expect(markdown).not.toMatch(/^## (Cause|Recovered)/m);
});

test('it says what a user with few rights could not read', async (context) => {
  const shop = await freshNamespace(context, 'hand-over');
  await shop.kubectl.create(deployment('api', { replicas: 0 }));
  const rules = [
    { resources: ['deployments', 'replicasets', 'pods'], verbs: ['get', 'list', 'watch'] },
  ];
  const { kubeconfig } = await limitedUser(shop.name, rules);
  const cluster = await clusterFor(context, { kubeconfig });
  for (const subject of [refIn(shop, 'api'), shop.name])
    expect(partOf(await report(cluster, subject), 'What this leaves out')).toMatch(/Event\b/);
});

test('a secret that a program prints by itself is masked, or else its log is left out', async (context) => {
  const shop = await freshNamespace(context, 'hand-over');
  const env = [
    { name: 'P', valueFrom: { secretKeyRef: { name: 'login', key: 'password' } } },
    { name: 'API_TOKEN', value: PASSWORDS[1] },
  ];
  await shop.kubectl.create([
    secret('login', { password: PASSWORDS[0] }),
    deployment('api', { script: 'echo "using $P and $API_TOKEN"; exit 2', container: { env } }),
  ]);
  const [cluster, talker] = [await clusterFor(context), refIn(shop, 'api')];
  for (const subject of [talker, shop.name]) {
    const line = await eventually(
      async () => /Log: using.*/.exec(await report(cluster, subject))?.[0] ?? false,
    );
    expect(line).toBe('Log: using *** and ***');
  }

  const resources = ['deployments', 'replicasets', 'pods', 'pods/log'];
  const { kubeconfig } = await limitedUser(shop.name, [
    { resources, verbs: ['get', 'list', 'watch'] },
  ]);
  const limited = await clusterFor(context, { kubeconfig });
  await eventually(async () => {
    const markdown = await report(limited, talker);
    expect(markdown).toContain("the pod's Secrets could not be read");
    expect(markdown).not.toContain('Log: using');
  });
});

test("a secret in a probe's output stays out of the timeline, also once its pod is gone", async (context) => {
  const shop = await freshNamespace(context, 'hand-over');
  const env = [{ name: 'P', valueFrom: { secretKeyRef: { name: 'probe', key: 'password' } } }];
  const command = ['sh', '-c', 'echo "tried $P"; exit 1'];
  const readinessProbe = { exec: { command }, periodSeconds: 1, timeoutSeconds: 10 };
  await shop.kubectl.create([
    secret('probe', { password: PASSWORDS[0] }),
    deployment('probed', { container: { env, readinessProbe } }),
  ]);
  const cluster = await clusterFor(context);
  const subjects = [refIn(shop, 'probed'), shop.name];
  const reportsWith = async (part, pattern) => {
    for (const subject of subjects) {
      const markdown = await eventually(async () => {
        const text = await report(cluster, subject);
        return partOf(text, part).includes('Readiness probe failed') && text;
      });
      expect(markdown).not.toContain(PASSWORDS[0]);
      expect(partOf(markdown, part)).toMatch(pattern);
    }
  };
  await reportsWith('Timeline', /Readiness probe failed: tried `\*\*\*`/);

  const [{ metadata }] = await shop.kubectl.list('pods', '--selector=app=probed');
  await shop.kubectl.apply(deployment('probed', { container: { readinessProbe: null } }));
  await shop.kubectl('wait', '--for=delete', `pod/${metadata.name}`, '--timeout=90s');
  await reportsWith('Recovered', /Readiness probe failed: \(its output is left out/);
});

test('what was scaled to zero while it failed has not recovered', async (context) => {
  const shop = await freshNamespace(context, 'hand-over');
  await shop.kubectl.create(deployment('stopped', { script: 'exit 1' }));
  const [cluster, stopped] = [await clusterFor(context), refIn(shop, 'stopped')];
  await eventually(async () => (await report(cluster, stopped)).includes('Back-off restarting'));
  await shop.kubectl('scale', 'deployment/stopped', '--replicas=0');
  const markdown = await eventually(async () => {
    const text = await report(cluster, stopped);
    return text.includes('Scaled to zero') && text;
  });
  expect(markdown).not.toContain('## Recovered');
});

test('a secret in the reason why a container cannot start is masked', async (context) => {
  const shop = await freshNamespace(context, 'hand-over');
  const env = [{ name: 'P', valueFrom: { secretKeyRef: { name: 'start', key: 'password' } } }];
  await shop.kubectl.create([
    secret('start', { password: PASSWORDS[0] }),
    deployment('unstarted', { container: { env, command: ['$(P)'] } }),
  ]);
  const cluster = await clusterFor(context);
  for (const subject of [refIn(shop, 'unstarted'), shop.name]) {
    const markdown = await eventually(async () => {
      const text = await report(cluster, subject);
      return text.includes('cannot start: ') && text;
    });
    expect(markdown).not.toContain(PASSWORDS[0]);
  }
});
