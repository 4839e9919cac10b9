import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { join, relative } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { forwardedBy, openLocalRun, planLocalRun } from '../../src/ops';
import { configMap, limitedUser, pod, service, tempFolder, useNamespace } from '../support';
import { guardedService, PASSWORD } from '../support/guarded-service';
import { clusterFor, signal, useCluster } from '../support/ops';
import { podRef, policy } from '../support/streams';

const ns = useNamespace('local');
const held = useCluster();
const headers = { authorization: `Basic ${btoa(`web:${PASSWORD}`)}` };
const answerOf = async (url) => (await fetch(url, { headers })).text();

beforeAll(async () => {
  await ns.kubectl.create(guardedService().slice(0, -1));
  await ns.kubectl.ready('deployment/orders');
});

async function start({ onTestFinished }, name, { cluster = held.cluster, own = [] } = {}) {
  const plan = await planLocalRun(cluster, podRef(ns.name, name), { own }, signal);
  const permits = await policy.permitAll(cluster, 'Run', forwardedBy(plan), signal);
  const run = await openLocalRun(plan, permits, async () => tempFolder(), signal);
  onTestFinished(run.dispose);
  return run;
}

function declare(name, variables, more = {}) {
  const env = Object.entries(variables).map(([name, value]) => ({ name, value }));
  return ns.kubectl.create(pod(name, { unscheduled: true, container: { env, ...more } }));
}

test('addresses lead to the Service until the run ends, and the rest is said', async (context) => {
  await ns.kubectl.create([
    service('idle'),
    service('billing', { type: 'ExternalName', externalName: 'billing.example.test' }),
  ]);
  await declare('caller', {
    URL: `http://orders.${ns.name}.svc.cluster.local/`,
    ORDERS_HOST: '$(ORDERS_SERVICE_HOST)',
    ORDERS_PORT: '80',
    IDLE: 'http://idle',
    BILLING: 'https://billing/pay',
    OWN: 'http://billing',
    LD_PRELOAD: '/agent.so',
  });
  const run = await start(context, 'caller', { own: ['OWN'] });
  const { URL, ORDERS_HOST, ORDERS_PORT, ORDERS_SERVICE_PORT, BILLING } = run.variables;
  expect(URL).toBe(`http://127.0.0.1:${ORDERS_PORT}/`);
  expect([ORDERS_HOST, ORDERS_SERVICE_PORT]).toEqual(['127.0.0.1', ORDERS_PORT]);
  expect(await answerOf(URL)).toBe('3 orders\n');
  expect(BILLING).toBe('https://billing.example.test/pay');
  expect(Object.keys(run.variables).join()).not.toMatch(/OWN|LD_PRELOAD|KUBERNETES/);
  expect(run.faults).toEqual(['Nothing answers on port 80 of Service idle. No pod is ready.']);
  expect(run.report.join('\n')).toMatch(
    /ORDERS_HOST and ORDERS_PORT lead to port 80 of Service orders.*itself: OWN.*container: LD_PRELOAD/s,
  );
  run.dispose();
  await expect(answerOf(URL)).rejects.toThrow();
});

test('a host without a port is not pointed at another local program', async (context) => {
  const other = createServer().listen(0, '127.0.0.1');
  await once(other, 'listening');
  const { port } = other.address();
  const spec = { selector: { app: 'orders' }, ports: [{ port, targetPort: 8080 }] };
  await ns.kubectl.create(service('fixed', spec));
  await declare('lone', { DB_HOST: 'fixed' });
  const blocked = await start(context, 'lone');
  expect(blocked.variables.DB_HOST).toBe('fixed');
  expect(blocked.faults.join()).toContain(`local port ${port} cannot be used`);

  await once(other.close(), 'close');
  const { DB_HOST } = (await start(context, 'lone')).variables;
  expect(await answerOf(`http://${DB_HOST}:${port}`)).toBe('3 orders\n');
});

test('mounted files are those that the kubelet mounts, and go with the run', async (context) => {
  const files = { name: 'files' };
  const items = [{ key: 'a.ini', path: 'deep/b.ini' }];
  const volumes = [
    { name: 'whole', configMap: files },
    {
      name: 'both',
      projected: { sources: [{ secret: { name: 'login' } }, { configMap: { ...files, items } }] },
    },
    { name: 'absent', secret: { secretName: 'absent', optional: true } },
    { name: 'scratch', emptyDir: {} },
  ];
  const volumeMounts = [
    { name: 'whole', mountPath: '/m/whole/' },
    { name: 'both', mountPath: '/m/both' },
    { name: 'both', mountPath: '/m/part', subPathExpr: '$(PART)' },
    { name: 'whole', mountPath: '/m/one.ini', subPath: 'a.ini' },
    { name: 'absent', mountPath: '/m/absent' },
    { name: 'scratch', mountPath: '/m/scratch' },
  ];
  const env = [
    { name: 'PART', value: 'deep' },
    { name: 'FLAGS', value: '--in=/m/one.ini --out=/m/scratch/a /m/wholesale http://x/m/both' },
  ];
  await ns.kubectl.create([
    { ...configMap('files', { 'a.ini': 'é=1\n' }), binaryData: { logo: 'AP8=' } },
    pod('mounter', { container: { env, volumeMounts }, spec: { volumes } }),
  ]);
  await ns.kubectl.ready('pod/mounter');
  const script = `find -L /m -type f ! -path '*/..*' | while read f; do echo "$f $(base64 < $f)"; done`;
  const real = await ns.kubectl('exec', 'mounter', '--', 'sh', '-c', script);

  const run = await start(context, 'mounter');
  const { KUBEOPS_MOUNTS: folder, FLAGS } = run.variables;
  const local = readdirSync(folder, { recursive: true })
    .map((path) => join(folder, path))
    .filter((path) => statSync(path).isFile());
  expect(
    local.map((path) => `/${relative(folder, path)} ${readFileSync(path, 'base64')}`).sort(),
  ).toEqual(real.trim().split('\n').sort());
  expect(new Set(local.map((path) => statSync(path).mode & 0o777))).toEqual(new Set([0o600]));
  expect(FLAGS).toBe(env[1].value.replace('/m/one', `${folder}/m/one`));
  expect(run.report.join()).toContain('only in the cluster: /m/scratch');
  run.dispose();
  expect(existsSync(folder)).toBe(false);
});

test('someone who may read little is told what the program lacks', async (context) => {
  await declare(
    'limited',
    { URL: 'http://orders' },
    { envFrom: [{ secretRef: { name: 'login' } }] },
  );
  const { kubeconfig } = await limitedUser(ns.name, [{ resources: ['pods'], verbs: ['get'] }]);
  const run = await start(context, 'limited', {
    cluster: await clusterFor(context, { kubeconfig }),
  });
  expect(run.variables).toEqual({ URL: 'http://orders' });
  expect(run.faults).toEqual([
    'You may not read Secret login.',
    'URL is not rewritten. You may not read Service orders.',
  ]);
});
