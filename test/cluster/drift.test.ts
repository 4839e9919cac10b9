import { describe, expect, test } from 'vitest';
import { checkDrift, parseManifests, resolveManifests } from '../../src/ops';
import { configMap, deployment, limitedUser, useNamespace } from '../support';
import { journalled } from '../support/journal';
import { clusterFor, relayedClusterFor, signal, useCluster } from '../support/ops';

const ns = useNamespace('drift');
const admin = useCluster();

async function driftOf(cluster, object, ignored = {}) {
  const { manifests } = parseManifests(JSON.stringify(object));
  const [resolved] = await resolveManifests(cluster, manifests, { namespace: ns.name }, signal);
  const drift = await checkDrift(cluster, resolved, ignored, signal);
  return { ...drift, notes: drift.fields.map(({ name, note }) => `${name} ${note}`).sort() };
}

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
