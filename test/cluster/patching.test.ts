import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { planPatch } from '../../src/ops';
import { checkDrift } from '../../src/ops/drift';
import { parseManifests, resolveManifests } from '../../src/ops/manifest';
import {
  admitOnly,
  configMap,
  definition,
  deployment,
  eventually,
  kubectl,
  pod,
  uniqueName,
  useNamespace,
} from '../support';
import { applyIn } from '../support/applying';
import { commitOne, created, failureOf, signal, useCluster } from '../support/ops';

const ns = useNamespace('patching');
const admin = useCluster();
const group = `${uniqueName('patching')}.example.com`;

const patch = (ref, body, options = {}) =>
  commitOne(planPatch(admin.cluster, ref, { patch: body, ...options }, signal), options);
const apply = async (manifest) => (await applyIn(admin.cluster, ns.name, manifest))[0];
const custom = (kind, name, rest = {}) => ({
  apiVersion: `${group}/v1`,
  kind,
  metadata: { name },
  ...rest,
});
const done = { status: { phase: 'Done' } };

beforeAll(async () => {
  await apply([
    definition(group, 'Widget', { subresources: { status: {} } }),
    definition(group, 'Plain'),
  ]);
});
afterAll(() => kubectl('delete', 'crd', `widgets.${group}`, `plains.${group}`, '--wait=false'));

describe.concurrent('a patch', () => {
  test('with validate names an unknown field and writes nothing, and without it warns', async () => {
    const ref = await created(ns.kubectl, deployment('misspelt', { replicas: 0 }));
    const body = { spec: { replcas: 3, minReadySeconds: 4 } };
    const error = await failureOf(patch(ref, body, { validate: true }));
    expect(error.code).toBe('Rejected');
    expect(error.message).toMatch(/^.{1,200}unknown field "spec\.replcas"$/);
    expect((await ns.kubectl.get('deploy', 'misspelt')).spec.minReadySeconds).toBeUndefined();
    expect(await patch(ref, body)).toMatchObject({
      action: 'configured',
      warnings: ['unknown field "spec.replcas"'],
    });
  });

  test('writes a status through its subresource, and says so if that is left out', async () => {
    const { ref } = await apply(custom('Widget', 'first', { spec: { colour: 'blue' } }));
    expect(await patch(ref, done)).toMatchObject({
      action: 'unchanged',
      warnings: [expect.stringContaining('"subresource": "status"')],
    });
    expect((await patch(ref, done, { subresource: 'status' })).action).toBe('configured');
    expect(await ns.kubectl.get(`widgets.${group}`, 'first')).toMatchObject(done);
    expect((await patch(ref, done, { subresource: 'status' })).action).toBe('unchanged');
    await expect(patch(ref, {}, { subresource: 'scale' })).rejects.toThrow(
      'Widget has no subresource scale',
    );
  });

  test('of the scale answers with the whole object', async () => {
    const ref = await created(ns.kubectl, deployment('scaled', { replicas: 0, unscheduled: true }));
    const scale = (options) =>
      patch(ref, { spec: { replicas: 1 } }, { subresource: 'scale', ...options });
    const expected = {
      action: 'configured',
      object: { kind: 'Deployment', spec: { replicas: 1 } },
    };
    expect(await scale({ dryRun: true })).toMatchObject(expected);
    expect((await ns.kubectl.get('deploy', 'scaled')).spec.replicas).toBe(0);
    expect(await scale({})).toMatchObject(expected);
    expect((await scale({})).action).toBe('unchanged');
  });
});

test.concurrent('a status without a subresource is a field like any other', async () => {
  const object = custom('Plain', 'plain', { status: { phase: 'New' } });
  const { ref } = await apply(object);
  expect((await patch(ref, done)).action).toBe('configured');
  const { manifests } = parseManifests(JSON.stringify(object));
  const [resolved] = await resolveManifests(
    admin.cluster,
    manifests,
    { namespace: ns.name },
    signal,
  );
  expect((await checkDrift(admin.cluster, resolved, signal)).fields).toMatchObject([
    { name: 'status.phase' },
  ]);
  expect([(await apply(object)).action, (await apply(object)).action]).toEqual([
    'configured',
    'unchanged',
  ]);
});

describe.concurrent('deleting and recreating is not advised', () => {
  test("for a pod's resources, which can be resized", async () => {
    const sized = (cpu) => ({
      resources: { requests: { cpu }, limits: { cpu: '100m', memory: '16Mi' } },
    });
    // The sandbox's kubelet crashes when a pod of its own is resized.
    const manifest = (cpu) => pod('resized', { unscheduled: true, container: sized(cpu) });
    const { ref } = await apply(manifest('10m'));
    const resize = (cpu) => ({ spec: { containers: [{ name: 'main', ...sized(cpu) }] } });
    const pointer = [
      { op: 'add', path: '/spec/containers/0/resources/requests/cpu', value: '20m' },
    ];
    for (const attempt of [
      () => apply(manifest('20m')),
      () => patch(ref, resize('20m')),
      () => patch(ref, pointer),
    ])
      await expect(attempt()).rejects.toThrow(/change only through its subresource resize\.$/);

    const { message } = await failureOf(patch(ref, resize('100m'), { subresource: 'resize' }));
    expect(message).toContain('QOS Class');
    expect(message).not.toContain('recreate');
    await patch(ref, resize('20m'), { subresource: 'resize' });
    expect((await ns.kubectl.get('pod', 'resized')).spec.containers[0].resources.requests.cpu).toBe(
      '20m',
    );
  });

  test('for what a policy denies', async (context) => {
    const name = uniqueName('frozen');
    const validations = [{ expression: 'false', message: 'Data is immutable during the freeze' }];
    await admitOnly(context, validations, { resource: '/configmaps', operation: 'UPDATE', name });
    const ref = await created(ns.kubectl, configMap(name));
    await eventually(async () => {
      const { message } = await failureOf(patch(ref, { data: { a: '1' } }, { dryRun: true }));
      expect(message).toMatch(/denied request: Data is immutable during the freeze$/);
      expect(message).not.toContain('recreate');
    });
  });
});
