import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import {
  asEnvFile,
  DEPLOYMENT,
  findRisks,
  readContainerEnvironment,
  readRunningValues,
  showEnvironment,
} from '../../src/ops';
import { parseEnvFile } from '../../src/ops/plan/objects/env-file';
import {
  configMap,
  container,
  deployment,
  eventually,
  limitedUser,
  pod,
  secret,
  service,
  useNamespace,
  workload,
} from '../support';
import { openDescription } from '../support/descriptions';
import { clusterFor, signal, useCluster } from '../support/ops';
import { entryOf, podRef } from '../support/streams';

const held = useCluster();
const SEED = Number(process.env.KUBEOPS_TEST_SEED ?? 1);
const byName = (variables) => Object.fromEntries(variables.map((each) => [each.name, each]));

describe('generated containers', () => {
  const ns = useNamespace('env');
  const MARK = 'hush';
  const NAMES = ['A', 'B', 'C', 'P_A', 'P_B', 'a.b-c', 'MY_DB_PORT', 'MY_DB_SERVICE_HOST'];
  const name = fc.constantFrom(...NAMES);
  const piece = fc.oneof(
    { weight: 3, arbitrary: name.map((each) => `$(${each})`) },
    fc.constantFrom('$(MY_DB_SERVICE_PORT_SQL)', '$(KUBERNETES_PORT)', '$(PATH)', '$()', '${A}'),
    fc.constantFrom('$$', '$', '$(', ')', 'x', ' é', '\n', '"', "'", '\\', ' #', '='),
  );
  const text = fc.array(piece, { maxLength: 4 }).map((pieces) => pieces.join(''));
  const DATA = { A: 'a $(B) $$', B: '', 'a.b-c': 'two\nlines\n' };
  const source = fc.oneof(
    { weight: 3, arbitrary: fc.constant({ name: 'data' }) },
    fc.constant({ name: 'absent', optional: true }),
  );
  const key = fc.oneof(
    fc.record({ name: fc.constant('data'), key: fc.constantFrom(...Object.keys(DATA)) }),
    fc.constantFrom(
      { name: 'data', key: 'BINARY', optional: true },
      { name: 'absent', key: 'A', optional: true },
    ),
  );
  const fieldPath = fc.constantFrom(
    ...['name', 'namespace', 'uid', "labels['app']", "labels['none']", "annotations['none']"].map(
      (field) => `metadata.${field}`,
    ),
    ...['spec.nodeName', 'spec.serviceAccountName'],
    ...['hostIP', 'hostIPs', 'podIP', 'podIPs'].map((field) => `status.${field}`),
  );
  const resource = fc
    .tuple(
      fc.constantFrom('limits', 'requests'),
      fc.constantFrom(
        ['cpu'],
        ['cpu', '1m'],
        ['memory'],
        ['memory', '1Mi'],
        ['memory', '1M'],
        ['ephemeral-storage', '1Ki'],
      ),
      fc.constantFrom(undefined, 'c0'),
    )
    .map(([side, [what, divisor], containerName]) => ({
      resource: `${side}.${what}`,
      divisor,
      containerName,
    }));
  const valueFrom = fc.oneof(
    fc.record({ configMapKeyRef: key }),
    fc.record({ secretKeyRef: key }),
    fc.record({ fieldRef: fc.record({ fieldPath }) }),
    fc.record({ resourceFieldRef: resource }),
  );
  const prefix = fc.constantFrom('', 'P_');
  const spec = fc.record({
    envFrom: fc.array(
      fc.oneof(
        fc.record({ prefix, configMapRef: source }),
        fc.record({ prefix, secretRef: source }),
      ),
      { maxLength: 3 },
    ),
    env: fc.array(fc.oneof(fc.record({ name, value: text }), fc.record({ name, valueFrom })), {
      minLength: 8,
      maxLength: 14,
    }),
    resources: fc.constantFrom(
      {},
      { requests: { cpu: '1m', memory: '1500k' } },
      { requests: { cpu: '1m' }, limits: { cpu: '1250m', memory: '70Mi' } },
    ),
  });
  const specs = fc.sample(fc.noBias(spec), { seed: SEED, numRuns: 16 });
  const pods = [true, false].map((enableServiceLinks, half) => {
    const containers = specs
      .slice(8 * half, 8 * half + 8)
      .map((each, index) => ({ ...container(`c${index}`), ...each }));
    return pod(`generated-${half}`, { spec: { containers, enableServiceLinks } });
  });

  beforeAll(async () => {
    const ports = [
      { name: 'sql', port: 5432 },
      { name: 'my-dns', port: 53, protocol: 'UDP' },
    ];
    const marked = Object.entries(DATA).map(([key, value]) => [key, `${MARK}${value}`]);
    await ns.kubectl.create([
      service('my-db', { ports }),
      service('headless', { clusterIP: 'None' }),
      { ...configMap('data', DATA), binaryData: { BINARY: 'AAE=' } },
      secret('data', Object.fromEntries(marked)),
    ]);
    await ns.kubectl.create(pods);
    for (const each of pods) await ns.kubectl.ready(`pod/${each.metadata.name}`);
  });

  test.for(pods.map((each) => each.metadata.name))(
    'of %s get what the kubelet gives',
    async (name) => {
      for (let index = 0; index < 8; index++) {
        const container = `c${index}`;
        const printed = await ns.kubectl(
          'exec',
          name,
          '-c',
          container,
          '--',
          'cat',
          '/proc/self/environ',
        );
        const entries = printed.split('\0').filter(Boolean);
        const { PATH, HOME, HOSTNAME, ...real } = Object.fromEntries(
          entries.map((entry) => /^([^=]+)=(.*)$/s.exec(entry).slice(1)),
        );
        const ref = podRef(ns.name, name);
        const found = await readContainerEnvironment(held.cluster, ref, { container }, signal);
        const shown = (reveal) =>
          Object.fromEntries(
            showEnvironment(found, reveal).map(({ name, value }) => [name, value]),
          );
        expect(shown(true), container).toEqual(real);

        const masked = Object.entries(real).map(([key, value]) => [
          key,
          value.includes(MARK) ? '***' : value,
        ]);
        expect(shown(false), container).toEqual(Object.fromEntries(masked));

        const declared = found.variables.filter(({ source }) => source.type !== 'service');
        expect(parseEnvFile(asEnvFile(found, true), '.env')).toEqual(
          new Map(declared.map(({ name }) => [name, real[name]])),
        );
        expect(asEnvFile(found, false)).not.toContain(MARK);
      }
    },
  );
});

describe('a workload whose sources change', () => {
  const ns = useNamespace('stale');
  const web = () => ({ cluster: 'default', ...DEPLOYMENT, namespace: ns.name, name: 'web' });
  const variables = {
    envFrom: [{ configMapRef: { name: 'settings' } }, { secretRef: { name: 'login' } }],
    env: [{ name: 'URL', value: 'db://$(PASSWORD)@db' }],
  };
  let started, podName;
  const read = (cluster = held.cluster, running = undefined) =>
    readContainerEnvironment(cluster, web(), { readRunning: async () => running }, signal);
  const readRunning = async (pod = started) =>
    readRunningValues(await entryOf(held.cluster, podRef(ns.name, podName)), pod, signal);
  const patch = (kind, name, change) =>
    ns.kubectl('patch', kind, name, '--type=merge', '-p', JSON.stringify(change));

  beforeAll(async () => {
    await ns.kubectl.create([
      configMap('settings', { LEVEL: 'info', COLOUR: 'blue' }),
      secret('login', { PASSWORD: 'made-up-old', RETIRED: 'made-up-retired' }),
      deployment('web', { container: variables }),
    ]);
    await ns.kubectl.ready('deployment/web');
    [started] = await ns.kubectl.list('pods');
    podName = started.metadata.name;
    const fresh = showEnvironment(await read(held.cluster, await readRunning()), false);
    expect(fresh.filter((each) => 'running' in each || each.mayHaveChanged)).toEqual([]);
    // The cluster's times are whole seconds.
    const startedAt = Date.parse(started.status.containerStatuses[0].state.running.startedAt);
    await eventually(() => expect(Date.now()).toBeGreaterThan(startedAt + 1000));
    await patch('configmap', 'settings', { data: { LEVEL: 'debug', ADDED: 'yes' } });
    await patch('secret', 'login', { data: { PASSWORD: btoa('made-up-new'), RETIRED: null } });
  });

  test('without exec, what may have changed is marked, as in the overview', async () => {
    const marked = showEnvironment(await read(), false).filter((each) => each.mayHaveChanged);
    expect(marked.map(({ name }) => name)).toEqual(['ADDED', 'LEVEL', 'PASSWORD', 'URL']);
    const { risks } = await findRisks(
      held.cluster,
      { namespace: ns.name, namedNamespaces: [] },
      signal,
    );
    expect(risks).toMatchObject([{ ref: web(), cause: 'staleConfig' }]);
  });

  test('with exec, the running values are given, and old secrets stay masked', async () => {
    const found = await read(held.cluster, await readRunning());
    const shown = byName(showEnvironment(found, false));
    expect(shown).toMatchObject({
      LEVEL: { value: 'debug', running: 'info', source: 'ConfigMap/settings' },
      ADDED: { value: 'yes', running: null },
      PASSWORD: { value: '***', running: '***', source: 'Secret/login' },
      URL: { value: '***', running: '***', source: 'env' },
      HOSTNAME: { value: podName, source: 'image' },
    });
    expect(shown.COLOUR).toEqual({ name: 'COLOUR', value: 'blue', source: 'ConfigMap/settings' });
    expect(JSON.stringify(shown)).not.toContain('made-up');
    expect(byName(showEnvironment(found, true)).URL).toMatchObject({
      value: 'db://made-up-new@db',
      running: 'db://made-up-old@db',
    });
  });

  test('the values of another run of the container do not count', async () => {
    const running = { ...(await readRunning()), containerID: 'containerd://earlier' };
    expect((await read(held.cluster, running)).running).toBe('unread');
  });

  test('values are refused if the container has restarted since its pod was read', async () => {
    const earlier = structuredClone(started);
    earlier.status.containerStatuses[0].containerID = 'containerd://earlier';
    await expect(readRunning(earlier)).rejects.toThrow('has restarted meanwhile');
  });

  test.for([false, true])(
    "the pod's page offers a restart, unless read-only is %s",
    async (isReadOnly, context) => {
      const choices = { environments: { isReadOnly } };
      const page = openDescription(held.cluster, podRef(ns.name, podName), choices);
      context.onTestFinished(page.dispose);
      await expect.poll(page.text).toContain('ADDED, LEVEL, PASSWORD, URL may have changed');
      expect(page.text()).toMatch(/URL +\*\*\* +may be older +env, with Secret login/);
      expect(JSON.stringify(page.latest())).not.toContain('made-up');
      const { blocks } = page
        .latest()
        .sections.find(({ title }) => title === 'Environment of main');
      const commands = blocks.flatMap(({ actions = [] }) => actions.map(({ command }) => command));
      const acting = isReadOnly ? [] : ['restart', 'environment'];
      expect(commands).toEqual([...acting, 'revealEnvironment', 'copyEnvironment']);
      if (!isReadOnly) expect(blocks[0].actions[0].args).toEqual(web());
    },
  );

  test('someone who may not read Secrets is told what is unknown', async (context) => {
    const resources = ['deployments', 'pods', 'configmaps'];
    const { kubeconfig } = await limitedUser(ns.name, [{ resources, verbs: ['get', 'list'] }]);
    const cluster = await clusterFor(context, { kubeconfig });
    const unknown = 'You may not read Secret login.';
    expect(byName(showEnvironment(await read(cluster), true))).toMatchObject({
      '*': { source: 'Secret/login', unknown },
      URL: { value: null, unknown },
      LEVEL: { value: 'debug' },
    });
    const compared = showEnvironment(await read(cluster, await readRunning()), false);
    expect(byName(compared).PASSWORD).toMatchObject({ source: 'Secret/login', running: '***' });
    expect(JSON.stringify(compared)).not.toContain('made-up');
  });

  test("a template that has not been rolled out gives a new container's values", async (context) => {
    context.onTestFinished(async () => {
      await ns.kubectl('set', 'env', 'deployment/web', `URL=${variables.env[0].value}`);
      await patch('deployment', 'web', { spec: { paused: false } });
    });
    await patch('deployment', 'web', { spec: { paused: true } });
    await ns.kubectl('set', 'env', 'deployment/web', 'URL=plain');
    const found = await read(held.cluster, await readRunning());
    expect(found.isOutdated).toBe(true);
    expect(byName(showEnvironment(found, false)).URL).toMatchObject({
      value: 'plain',
      running: '***',
    });
  });
});

describe('a pod stands for its workload while it has the present template', () => {
  const ns = useNamespace('revisions');

  test.for(['StatefulSet', 'DaemonSet', 'ReplicaSet'])('of a %s', async (kind) => {
    const name = kind.toLowerCase();
    const options = { unscheduled: true, container: { env: [{ name: 'A', value: 'old' }] } };
    const spec = kind === 'ReplicaSet' ? {} : { updateStrategy: { type: 'OnDelete' } };
    await ns.kubectl.create(workload(kind, name, options, spec));
    const ref = { cluster: 'default', apiVersion: 'apps/v1', kind, namespace: ns.name, name };
    const state = async () => {
      const found = await readContainerEnvironment(held.cluster, ref, {}, signal);
      return [found.declared.kind, found.isOutdated, found.variables[0].value];
    };
    await expect.poll(state).toEqual(['Pod', false, 'old']);
    await ns.kubectl('set', 'env', `${name}/${name}`, 'A=new');
    await expect.poll(state).toEqual([kind, true, 'new']);
  });
});

describe('a workload without pods', () => {
  const ns = useNamespace('idle');

  test('invents nothing, and says what would keep a container from starting', async () => {
    const env = [
      { name: 'POD', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } },
      { name: 'SPACE', valueFrom: { fieldRef: { fieldPath: 'metadata.namespace' } } },
      { name: 'ID', value: '$(SPACE)/$(POD)' },
      { name: 'KEY', valueFrom: { secretKeyRef: { name: 'absent', key: 'a' } } },
    ];
    await ns.kubectl.create(deployment('idle', { replicas: 0, container: { env } }));
    const ref = { cluster: 'default', ...DEPLOYMENT, namespace: ns.name, name: 'idle' };
    const found = await readContainerEnvironment(held.cluster, ref, {}, signal);
    const values = showEnvironment(found, true).map(({ value }) => value);
    expect(values.slice(0, 4)).toEqual([null, ns.name, null, null]);
    expect(found.faults).toEqual(['Secret absent does not exist.']);
    await expect(
      readContainerEnvironment(held.cluster, ref, { container: 'other' }, signal),
    ).rejects.toThrow(/Deployment .*idle has no container "other". It has main/);
  });
});

describe('a key that a running pod requires is removed', () => {
  const ns = useNamespace('keyless');

  test('it is a risk, and the page of the ready workload points to its warning', async (context) => {
    const from = (source, name, key, optional = false) => ({
      name: key,
      valueFrom: { [source]: { name, key, optional } },
    });
    const env = [
      from('configMapKeyRef', 'settings', 'LEVEL'),
      from('configMapKeyRef', 'settings', 'ABSENT', true),
      from('secretKeyRef', 'login', 'PASSWORD'),
      from('secretKeyRef', 'unowned', 'TOKEN'),
    ];
    await ns.kubectl.create([
      configMap('settings', { LEVEL: 'info', COLOUR: 'blue' }),
      secret('login', { PASSWORD: 'made-up' }),
      secret('unowned', { TOKEN: 'made-up' }),
      deployment('web', { container: { env } }),
    ]);
    const patch = (object, change) =>
      ns.kubectl('patch', object, '--type=merge', '-p', JSON.stringify(change));
    await patch('secret/unowned', { metadata: { managedFields: [{}] } });
    await ns.kubectl.ready('deployment/web');
    const scope = { namespace: ns.name, namedNamespaces: [] };
    const risks = async () => (await findRisks(held.cluster, scope, signal)).risks;
    expect(await risks()).toEqual([]);

    await patch('configmap/settings', { data: { LEVEL: null } });
    await patch('secret/login', { data: { PASSWORD: null } });
    const ref = { ...DEPLOYMENT, namespace: ns.name, name: 'web' };
    const page = openDescription(held.cluster, ref);
    context.onTestFinished(page.dispose);
    await expect.poll(page.text).toMatch(/Health: +ready[^]*A new container could not start/);
    expect.soft(page.text()).not.toContain('Nothing is wrong');
    expect.soft(page.text()).toContain('See the warning under Environment of main.');
    const reason =
      'ConfigMap settings has no key LEVEL, so 1 pod could not start again. Secret login has no key PASSWORD, so 1 pod could not start again.';
    await expect.poll(risks).toMatchObject([{ ref, cause: 'staleConfig', reason }]);
  });
});
