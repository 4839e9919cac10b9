// Risks and capacity, with kubectl and openssl as the judges.
import { execFileSync } from 'node:child_process';
import { beforeAll, describe, expect, test } from 'vitest';
import {
  findRisks,
  LiveOverview,
  monitorCluster,
  overviewSections,
  readCapacity,
} from '../../src/ops';
import { parseQuantity } from '../../src/ops/model';
import {
  container,
  eventually,
  freshNamespace,
  job,
  kubectl,
  limitedUser,
  onSandbox,
  pod,
  recordRequests,
  tempFile,
  uniqueName,
  useNamespace,
} from '../support';
import { clusterFor, relayedClusterFor, signal, useCluster } from '../support/ops';
import { problemsOn } from '../support/problems';
import { pdb, plantRisks, tlsSecret } from '../support/risks';

const admin = useCluster();
const risksOn = (cluster, scope) => findRisks(cluster, { namedNamespaces: [], ...scope }, signal);
const namesOf = (risks) => risks.map(({ ref, cause }) => `${cause} ${ref.kind} ${ref.name}`);
const READ = ['get', 'list', 'watch'];

/** Gives a function that says what the page would show now. */
function follow({ onTestFinished }, cluster, namespace) {
  const live = new LiveOverview(cluster, { namespace, namedNamespaces: [] }, () => undefined);
  onTestFinished(() => live.dispose());
  return () =>
    JSON.stringify(overviewSections(live.current(), { isMuted: () => false, isReadOnly: false }));
}

describe('in a namespace with many risks', () => {
  const ns = useNamespace('risks');
  const PLANTED = [
    'certificate Secret shop',
    'certificate Ingress front',
    'quota ResourceQuota objects',
    'restarts Pod docs',
    'staleConfig Deployment web',
    'staleConfig Pod docs',
    'disruptionBudget PodDisruptionBudget web',
  ];
  beforeAll(() => plantRisks(ns), 120_000);

  test('each is found, soonest first, and none is a problem', async () => {
    const { risks, unchecked } = await risksOn(admin.cluster, { namespace: ns.name });
    expect(namesOf(risks)).toEqual(PLANTED);
    expect(unchecked).toEqual([]);
    const input = Buffer.from((await ns.kubectl.get('secret', 'shop')).data['tls.crt'], 'base64');
    const end = execFileSync('openssl', ['x509', '-noout', '-enddate'], { input }).toString();
    expect(risks[0].due).toBe(new Date(end.replace('notAfter=', '')).toISOString());
    expect((await problemsOn(admin.cluster, { namespace: ns.name })).problems).toEqual({});
  });

  test('they are among those of the whole cluster', async () => {
    const { risks } = await risksOn(admin.cluster, {});
    expect(namesOf(risks.filter(({ ref }) => ref.namespace === ns.name))).toEqual(PLANTED);
  });

  test('a user with one namespace gets its risks, and is told what is left out', async (context) => {
    const { kubeconfig } = await limitedUser(ns.name, [{ resources: ['*'], verbs: READ }]);
    const cluster = await clusterFor(context, { kubeconfig });
    const { risks, unchecked } = await risksOn(cluster, { namedNamespaces: [ns.name] });
    expect(namesOf(risks)).toEqual(PLANTED);
    expect(unchecked).toContainEqual({ kind: 'Pod', reason: `Forbidden, except in ${ns.name}.` });
    await expect(readCapacity(cluster, signal)).rejects.toMatchObject({ code: 'Forbidden' });
    const page = follow(context, cluster, ns.name);
    await expect
      .poll(page)
      .toMatch(/No problems found.*shop\.example\.test.*not allowed to list the nodes/);
  });

  test('what may not be listed is unchecked, and not missing', async (context) => {
    const { kubeconfig } = await limitedUser(ns.name, [
      { resources: ['pods', 'ingresses'], verbs: READ },
    ]);
    const { risks, unchecked } = await risksOn(await clusterFor(context, { kubeconfig }), {
      namespace: ns.name,
    });
    expect(namesOf(risks)).toEqual(['restarts Pod docs']);
    expect(unchecked.map(({ kind }) => kind).sort()).toEqual([
      'ConfigMap',
      'PodDisruptionBudget',
      'ResourceQuota',
      'Secret',
    ]);
  });

  test.runIf(onSandbox)(
    'only TLS Secrets are read whole, and pods are listed once',
    async (context) => {
      const { kubeconfig, username } = await limitedUser(ns.name, [
        { resources: ['*'], verbs: READ },
      ]);
      const cluster = await clusterFor(context, { kubeconfig });
      const requests = recordRequests({ username });
      const asked = async (resource) =>
        (await requests())
          .filter(({ objectRef }) => objectRef?.resource === resource && !objectRef.apiGroup)
          .map(({ requestURI }) => new URL(requestURI, 'https://sandbox.test').searchParams);
      const whole = async () =>
        (await asked('secrets')).filter((query) => query.get('includeObject') !== 'Metadata');

      await risksOn(cluster, { namespace: ns.name });
      expect((await whole()).map((query) => query.get('fieldSelector'))).toEqual([
        'type=kubernetes.io/tls',
      ]);
      expect(await asked('pods')).toHaveLength(1);
      await problemsOn(cluster, { namespace: ns.name });
      expect(await whole()).toHaveLength(1);
    },
  );
});

test('a namespace that does not exist is not free of risks', async (context) => {
  const namespace = uniqueName('absent');
  await expect(risksOn(admin.cluster, { namespace })).rejects.toMatchObject({ code: 'NotFound' });
  await expect.poll(follow(context, admin.cluster, namespace)).toContain('does not exist');
});

test('a budget that cannot count its pods is a risk, as the server refuses their eviction', async (context) => {
  const ns = await freshNamespace(context);
  await ns.kubectl.create([pod('bare'), pod('free'), job('batch', 'exec sleep 86400')]);
  await eventually(async () => (await ns.kubectl.list('pods')).length === 3);
  await ns.kubectl('wait', 'pods', '--all', '--for=condition=Ready', '--timeout=90s');
  await ns.kubectl.create([
    ...['bare', 'batch', 'nobody'].map((app) => pdb(app, { maxUnavailable: 1 })),
    pdb('free', { minAvailable: 0 }),
  ]);
  await expect
    .poll(async () => (await risksOn(admin.cluster, { namespace: ns.name })).risks)
    .toMatchObject([
      { ref: { name: 'bare' }, reason: expect.stringContaining('No workload says how many') },
      { ref: { name: 'batch' }, reason: expect.stringMatching(/cannot be counted: .*scale/) },
    ]);
  const evict = (name) =>
    ns.kubectl.stdin(
      JSON.stringify({ apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name } }),
      'create',
      `--raw=/api/v1/namespaces/${ns.name}/pods/${name}/eviction`,
      '--filename=-',
    );
  await expect(evict('bare')).rejects.toThrow(/disruption budget/);
});

test('a budget whose pods have all finished is no risk, as the server lets those go', async (context) => {
  const ns = await freshNamespace(context);
  const unready = { container: { readinessProbe: { exec: { command: ['false'] } } } };
  await ns.kubectl.create([
    pod('done', { script: 'true', spec: { restartPolicy: 'Never' } }),
    pod('unready', unready),
    ...['done', 'unready'].map((app) => pdb(app, { minAvailable: 1 })),
  ]);
  await ns.kubectl('wait', 'pod/done', '--for=jsonpath={.status.phase}=Succeeded', '--timeout=90s');
  await ns.kubectl('wait', 'pdb', '--all', '--for=jsonpath={.status.expectedPods}=1');
  const { risks } = await risksOn(admin.cluster, { namespace: ns.name });
  expect(risks.map(({ ref }) => ref.name)).toEqual(['unready']);
});

test('memory near its limit is a risk', async (context) => {
  const ns = await freshNamespace(context);
  const limited = (memory) => ({ resources: { limits: { memory } } });
  const script = 'dd if=/dev/zero of=/dev/shm/fill bs=1M count=29; exec sleep 86400';
  await ns.kubectl.create([
    pod('full', { script, container: limited('32Mi') }),
    pod('roomy', { script, container: limited('128Mi') }),
  ]);
  await expect
    .poll(async () => (await risksOn(admin.cluster, { namespace: ns.name })).risks, {
      timeout: 90_000,
      interval: 1000,
    })
    .toMatchObject([
      { ref: { name: 'full' }, cause: 'memory', reason: expect.stringMatching(/9\d% .* 32Mi/) },
    ]);
});

test('capacity is what kubectl describe node says', async (context) => {
  const ns = await freshNamespace(context);
  const requests = (cpu, memory) => ({ resources: { requests: { cpu, memory } } });
  const [
    {
      metadata: { name: nodeName },
      status,
    },
  ] = await kubectl.list('nodes');
  const initContainers = [{ ...container('init', 'true'), ...requests('70m', '4Mi') }];
  await ns.kubectl.create([
    pod('staged', { container: requests('20m', '24Mi'), spec: { nodeName, initContainers } }),
    pod('done', {
      script: 'true',
      container: requests('30m', '8Mi'),
      spec: { nodeName, restartPolicy: 'Never' },
    }),
  ]);
  await ns.kubectl('wait', 'pod/done', '--for=jsonpath={.status.phase}=Succeeded', '--timeout=90s');
  // Other tests start and stop pods meanwhile.
  await eventually(async () => {
    const [nodes, text] = await Promise.all([
      readCapacity(admin.cluster, signal),
      kubectl('describe', 'node', nodeName),
    ]);
    const requested = (resource) =>
      parseQuantity(new RegExp(`^  ${resource} +(\\S+) \\(`, 'm').exec(text)[1]);
    const used = expect.any(Number);
    expect(nodes.find(({ ref }) => ref.name === nodeName)).toEqual({
      ref: { cluster: 'default', apiVersion: 'v1', kind: 'Node', name: nodeName },
      cpu: {
        allocatable: parseQuantity(status.allocatable.cpu),
        requested: expect.closeTo(requested('cpu'), 6),
        used,
      },
      memory: {
        allocatable: parseQuantity(status.allocatable.memory),
        requested: requested('memory'),
        used,
      },
      pods: {
        allocatable: Number(status.allocatable.pods),
        requested: Number(/\((\d+) in total/.exec(text)[1]),
        used,
      },
    });
  });
});

test('the page follows the cluster, and says when it cannot', async (context) => {
  const ns = await freshNamespace(context);
  const { cluster, relay } = await relayedClusterFor(context);
  await cluster.discovery.resources(signal);
  const page = follow(context, cluster, ns.name);
  expect(page()).not.toMatch(/No \w+ found/);
  await expect.poll(page).toMatch(/No problems found.*No risks found/);
  await ns.kubectl.create(tlsSecret('soon', 2));
  await expect.poll(page).toContain('soon.example.test expires in 2 days');
  await ns.kubectl('delete', 'secret/soon');
  await expect.poll(page).toContain('No risks found');
  relay.inject('reset');
  relay.cut();
  await expect.poll(page).toContain('"warning":');
  await expect.poll(page).not.toMatch(/No \w+ found/);
});

test('the page of a namespace takes its problems from the monitor of the cluster', async (context) => {
  const [ns, other] = [await freshNamespace(context), await freshNamespace(context)];
  const failing = (name) => pod(name, { script: 'false', spec: { restartPolicy: 'Never' } });
  await Promise.all([
    ns.kubectl.create(failing('failed-here')),
    other.kubectl.create(failing('failed-elsewhere')),
  ]);
  const cluster = await clusterFor(context);
  await cluster.discovery.resources(signal);
  const monitor = monitorCluster(cluster, { namedNamespaces: [] }, () => undefined);
  context.onTestFinished(() => monitor.dispose());
  await expect
    .poll(() => monitor.report.problems.map(({ ref }) => ref.name))
    .toEqual(expect.arrayContaining(['failed-here', 'failed-elsewhere']));
  const page = follow(context, cluster, ns.name);
  await expect.poll(page).toContain('failed-here');
  expect(page()).not.toContain('failed-elsewhere');
  monitor.dispose();
  await ns.kubectl('delete', 'pod/failed-here');
  await expect.poll(page).toContain('No problems found');
});

describe('with two budgets for one pod', () => {
  const ns = useNamespace('two-budgets');

  test('both are risks, as the server refuses the eviction', async () => {
    const named = (name, app) => ({ ...pdb(app, { minAvailable: 0 }), metadata: { name } });
    await ns.kubectl.create([
      ...['shared', 'single'].map((app) => pod(app, { labels: { app } })),
      named('first', 'shared'),
      named('second', 'shared'),
      named('alone', 'single'),
    ]);
    await Promise.all(['pod/shared', 'pod/single'].map((each) => ns.kubectl.ready(each)));
    await expect(
      kubectl(
        'create',
        `--raw=/api/v1/namespaces/${ns.name}/pods/shared/eviction?dryRun=All`,
        `--filename=${tempFile('eviction.json', '{"apiVersion":"policy/v1","kind":"Eviction","metadata":{"name":"shared"}}')}`,
      ),
    ).rejects.toThrow(/more than one PodDisruptionBudget/);
    const overlap = (other) =>
      `Pod shared cannot be evicted, because PodDisruptionBudget ${other} also selects it.`;
    await expect
      .poll(async () => {
        const { risks } = await risksOn(admin.cluster, { namespace: ns.name });
        return risks.map(({ ref, reason }) => [ref.name, reason]);
      })
      .toEqual([
        ['first', overlap('second')],
        ['second', overlap('first')],
      ]);
  });
});
