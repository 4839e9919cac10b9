import { describe, expect, test } from 'vitest';
import { compareEnvironments, printYaml, takeLiveValue, withValueAt } from '../../src/ops';
import { checkDrift, readSyncStatuses } from '../../src/ops/drift';
import { parseManifests, resolveManifests } from '../../src/ops/manifest';
import {
  configMap,
  deployment,
  freshNamespace,
  limitedUser,
  service,
  useNamespace,
} from '../support';
import { journalled } from '../support/journal';
import { clusterFor, relayedClusterFor, signal, useCluster } from '../support/ops';

const ns = useNamespace('drift');
const admin = useCluster();

async function driftOf(cluster, object, ignored = {}) {
  const { manifests } = parseManifests(printYaml(object));
  const [resolved] = await resolveManifests(cluster, manifests, { namespace: ns.name }, signal);
  const drift = await checkDrift(cluster, { ...resolved, ignored }, signal);
  return {
    ...drift,
    manifest: manifests[0],
    notes: drift.fields.map(({ name, note }) => `${name} ${note}`).sort(),
  };
}

test('many objects are read in one list, and one that has changed since is read again', async (context) => {
  const { relay, cluster } = await relayedClusterFor(context);
  const objects = Array.from({ length: 20 }, (_, index) => configMap(`many-${index}`, { a: 'b' }));
  await ns.kubectl.create(objects.slice(1));
  const { manifests } = parseManifests(objects.map((each) => printYaml(each)).join('---\n'));
  const resolved = await resolveManifests(cluster, manifests, { namespace: ns.name }, signal);
  const statuses = await readSyncStatuses(cluster, resolved, signal, () => undefined);
  expect(statuses.map(({ state }) => state)).toEqual(['absent', ...Array(19).fill('inSync')]);
  expect(relay.requests({ method: 'GET', url: '/configmaps/many-' })).toEqual([]);

  await ns.kubectl('patch', 'configmap', 'many-1', '--patch={"data":{"a":"edited"}}');
  const { fields } = await checkDrift(cluster, resolved[1], signal, statuses[1].drift.live);
  expect(fields.map(({ name }) => name)).toEqual(['data.a']);
});

const web = (name, container = {}) =>
  deployment(name, {
    unscheduled: true,
    spec: { hostNetwork: false, volumes: [{ name: 'tmp', emptyDir: {} }] },
    container: {
      ports: [{ containerPort: 80 }],
      env: [
        { name: 'SIZE', value: '1000m' },
        { name: 'POD', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } },
      ],
      resources: { requests: { cpu: '1000m', memory: '1024Mi' }, limits: { cpu: 1.7 } },
      ...container,
    },
  });

describe.concurrent.for(['server', 'local'])('drift, by a %s comparison', (mode) => {
  async function viewer(context) {
    if (mode === 'server') return admin.cluster;
    const { kubeconfig } = await limitedUser(ns.name, [{ resources: ['*'], verbs: ['get'] }]);
    return clusterFor(context, { kubeconfig });
  }

  test("defaults, equal quantities, others' fields and kubectl's annotations are not drift", async (context) => {
    const [cluster, object] = [await viewer(context), web(`same-${mode}`)];
    expect((await driftOf(cluster, object)).live).toBeNull();
    await ns.kubectl.apply(object);
    await ns.kubectl('rollout', 'restart', `deployment/same-${mode}`);
    await ns.kubectl('set', 'env', `deployment/same-${mode}`, 'THEIRS=1');
    const drift = await driftOf(cluster, object);
    expect(drift.notes).toEqual([]);
    expect(drift.refusal?.code).toBe(mode === 'local' ? 'Forbidden' : undefined);
  });

  test('a field that differs has its live value and its writer, unless it is ignored', async (context) => {
    const [cluster, name] = [await viewer(context), `other-${mode}`];
    await journalled(admin.cluster, ns.name).apply(web(name));
    await ns.kubectl('scale', `deployment/${name}`, '--replicas=2');
    await ns.kubectl('set', 'env', `deployment/${name}`, 'SIZE=1');
    const edited = web(name, { readinessProbe: { tcpSocket: { port: 80 } } });
    expect((await driftOf(cluster, edited)).notes).toEqual([
      'spec.replicas live: 2, by kubectl',
      'spec.template.spec.containers[main].env[SIZE].value live: 1, by kubectl-set',
      'spec.template.spec.containers[main].readinessProbe.tcpSocket.port live: not set',
    ]);
    expect(
      (await driftOf(cluster, web(name), { ignoreFields: ['/spec/replicas'] })).notes,
    ).toHaveLength(1);
  });

  const MAIN = '/spec/template/spec/containers/0';
  const idle =
    (container, spec = {}) =>
    (name) =>
      deployment(name, { replicas: 0, container, spec });
  const fromField = { fieldRef: { apiVersion: 'v1', fieldPath: 'metadata.name' } };

  test.for([
    [
      'port',
      (name) => service(name, { ports: [{ name: 'http', port: 80 }] }),
      '/spec/ports/0/port',
      8081,
      'ports[80/TCP].port live: 8081',
    ],
    ['unnamed-port', service, '/spec/ports/0/port', 8081, 'ports[80/TCP].port live: 8081'],
    [
      'mount',
      idle(
        { volumeMounts: [{ name: 'v', mountPath: '/a' }] },
        { volumes: [{ name: 'v', emptyDir: {} }] },
      ),
      `${MAIN}/volumeMounts/0/mountPath`,
      '/b',
      'volumeMounts[/a].mountPath live: /b',
    ],
    [
      'variable',
      idle({ env: [{ name: 'A', value: 'x' }] }),
      `${MAIN}/env/0/name`,
      'B',
      'env[A].name live: B',
    ],
    [
      'source',
      idle({ env: [{ name: 'A', value: 'x' }] }),
      `${MAIN}/env/0`,
      { name: 'A', valueFrom: fromField },
      /env\[A]\.value live has valueFrom: .*fieldRef/,
    ],
    [
      'probe',
      idle({ livenessProbe: { tcpSocket: { port: 80 } } }),
      `${MAIN}/livenessProbe`,
      { exec: { command: ['true'] } },
      'livenessProbe.tcpSocket live has exec: {"command":["true"]}',
    ],
  ])(
    'a changed %s is one difference, and its live value can be taken',
    async ([what, make, path, value, note], context) => {
      const [cluster, object] = [await viewer(context), make(`${what}-${mode}`)];
      const verbs = journalled(admin.cluster, ns.name);
      await verbs.apply(object);
      const patch = JSON.stringify([{ op: 'replace', path, value }]);
      await ns.kubectl('patch', object.kind, object.metadata.name, '--type=json', '-p', patch);

      const { notes, fields, manifest, live } = await driftOf(cluster, object);
      expect(notes).toEqual([expect.stringMatching(/, by kubectl-patch$/)]);
      expect(notes[0]).toMatch(note);
      const { start, end, text } = await takeLiveValue(manifest, fields[0], live, signal);
      const old = printYaml(object);
      const [taken] = parseManifests(old.slice(0, start) + text + old.slice(end)).manifests;
      expect(taken.object).toEqual(withValueAt(object, path.split('/').slice(1), value));
      expect((await driftOf(cluster, taken.object)).notes).toEqual([]);
    },
  );

  test('only a quantity is read as one, and only what the server omits equals nothing', async (context) => {
    const [cluster, name] = [await viewer(context), `strict-${mode}`];
    const role = (resource) => ({
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'Role',
      metadata: { name },
      rules: [{ apiGroups: [''], resources: [resource], verbs: ['get'] }],
    });
    await ns.kubectl.create([role('secrets'), configMap(name, { limits: '1' }), idle({})(name)]);
    const wanted = [
      role('pods'),
      configMap(name, { limits: '1000m', empty: '' }),
      idle({ securityContext: { allowPrivilegeEscalation: false }, tty: false, args: [] })(name),
    ];
    const drifts = await Promise.all(wanted.map((object) => driftOf(cluster, object)));
    expect(drifts.flatMap(({ fields }) => fields.map(({ path }) => path.at(-1))).sort()).toEqual([
      'allowPrivilegeEscalation',
      'empty',
      'limits',
      'rules',
    ]);
  });

  test("a Secret's changed key is named, and its values are not shown", async (context) => {
    const secret = (token) => ({
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: mode },
      stringData: { same: 'x', token },
    });
    await ns.kubectl.create(secret('live-value'));
    const { fields } = await driftOf(await viewer(context), secret('file-value'));
    expect(fields).toMatchObject([
      {
        path: ['stringData', 'token'],
        note: 'live: another value, by kubectl-create',
        canTake: false,
      },
    ]);
  });
});

test('a field that an apply would remove is drift', async () => {
  await journalled(admin.cluster, ns.name).apply(configMap('pruned', { a: '1', b: '2' }));
  expect((await driftOf(admin.cluster, configMap('pruned', { a: '1' }))).notes).toEqual([
    'data.b live has b: 2, by kubeops',
  ]);
});

test('a server that fails has given no verdict', async (context) => {
  const { relay, cluster } = await relayedClusterFor(context);
  const object = configMap('failing', { a: '1' });
  await ns.kubectl.create(object);
  relay.inject({ status: 500 }, { method: 'PATCH' });
  await expect(driftOf(cluster, object)).rejects.toMatchObject({ code: 'Failed' });
});

test('environments differ in a node port only if a manifest chose it', async (context) => {
  const { name: namespace, kubectl } = await freshNamespace(context);
  const sideWith = async (nodePort?: number) => {
    const spec = { type: 'NodePort', ports: [{ port: 80, nodePort }] };
    await kubectl('delete', 'service/exposed', '--ignore-not-found');
    await kubectl.create({
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name: 'exposed' },
      spec,
    });
    const live = await kubectl.json('get', 'service/exposed', '--show-managed-fields');
    return { environment: 'dev', namespace, naming: {}, objects: [live] };
  };
  const [one, other] = [await sideWith(), await sideWith()];
  expect(compareEnvironments(one, other)).toEqual([]);
  // The cluster gives out the lowest ports last.
  expect(compareEnvironments(one, await sideWith(30026))).toMatchObject([
    { fields: [{ path: '/spec/ports', to: [{ nodePort: 30026 }] }] },
  ]);
});
