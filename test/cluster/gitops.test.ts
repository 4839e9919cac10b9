// Neither Flux nor Argo CD runs here, so these show only that their objects get the right fields.
import { beforeAll, describe, expect, test } from 'vitest';
import { planArgoSync, planPause, planReconcile, planResume } from '../../src/ops';
import { configMap, definition, kubectl, useNamespace } from '../support';
import { commitOne, created, failureOf, signal, useCluster } from '../support/ops';

const ns = useNamespace('gitops');
const admin = useCluster();
const FLUX = 'kustomize.toolkit.fluxcd.io';

const objectOf = (properties) => ({ type: 'object', properties });
const strings = { type: 'array', items: { type: 'string' } };
/** The server drops or refuses any other field. */
const shaped = (properties) => ({ schema: { openAPIV3Schema: objectOf(properties) } });

beforeAll(async () => {
  const definitions = [
    definition(FLUX, 'Kustomization', shaped({ spec: objectOf({ suspend: { type: 'boolean' } }) })),
    definition('argoproj.io', 'Application', {
      name: 'v1alpha1',
      ...shaped({
        spec: objectOf({ syncPolicy: objectOf({ syncOptions: strings }) }),
        status: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
        operation: objectOf({
          initiatedBy: objectOf({ username: { type: 'string' } }),
          sync: objectOf({ prune: { type: 'boolean' }, syncOptions: strings }),
        }),
      }),
    }),
  ];
  const names = definitions.map(({ metadata }) => `crd/${metadata.name}`);
  await kubectl.create(definitions);
  await kubectl('wait', ...names, '--for=condition=Established');
  await admin.cluster.discovery.refresh(signal);
  return () => kubectl('delete', ...names);
});

const marked = (name, marks) =>
  created(ns.kubectl, { ...configMap(name), metadata: { name, ...marks } });
const stored = async ({ apiVersion, kind, name }) =>
  JSON.parse(
    await kubectl(
      'get',
      `--raw=/apis/${apiVersion}/namespaces/${ns.name}/${kind.toLowerCase()}s/${name}`,
    ),
  );
const own = async (apiVersion, kind, name, spec = {}) => {
  const path = `/apis/${apiVersion}/namespaces/${ns.name}/${kind.toLowerCase()}s`;
  const object = { apiVersion, kind, metadata: { name }, spec };
  await kubectl.stdin(JSON.stringify(object), 'create', `--raw=${path}`, '--filename=-');
  return { cluster: 'default', apiVersion, kind, namespace: ns.name, name };
};

describe('Flux', () => {
  test('is asked to reconcile from an object that it manages', async () => {
    const ref = await own(`${FLUX}/v1`, 'Kustomization', 'apps');
    const labels = { [`${FLUX}/name`]: 'apps', [`${FLUX}/namespace`]: ns.name };
    const before = Date.now();
    await commitOne(planReconcile(admin.cluster, await marked('of-flux', { labels }), signal));
    const { annotations } = (await stored(ref)).metadata;
    expect(Date.parse(annotations['reconcile.fluxcd.io/requestedAt'])).toBeGreaterThanOrEqual(
      before,
    );
  });

  test('is suspended, takes no request meanwhile, and is resumed', async () => {
    const ref = await own(`${FLUX}/v1`, 'Kustomization', 'resting');
    await commitOne(planPause(admin.cluster, ref, signal));
    expect((await stored(ref)).spec).toEqual({ suspend: true });
    const refusal = await failureOf(commitOne(planReconcile(admin.cluster, ref, signal)));
    expect(refusal.message).toContain('it is suspended');
    await commitOne(planResume(admin.cluster, ref, signal));
    expect((await stored(ref)).spec).toEqual({ suspend: false });
  });
});

describe('Argo CD', () => {
  const application = (name, spec?) => own('argoproj.io/v1alpha1', 'Application', name, spec);

  test('is asked to refresh from an object that it manages', async () => {
    const ref = await application('shop');
    const annotations = { 'argocd.argoproj.io/tracking-id': `shop:/ConfigMap:${ns.name}/of-argo` };
    await commitOne(planReconcile(admin.cluster, await marked('of-argo', { annotations }), signal));
    expect((await stored(ref)).metadata.annotations).toEqual({
      'argocd.argoproj.io/refresh': 'normal',
    });
  });

  test("syncs with the Application's options, and leaves alone a sync that began meanwhile", async () => {
    const syncOptions = ['ServerSideApply=true'];
    const ref = await application('synced', { syncPolicy: { syncOptions } });
    const pruning = await planArgoSync(admin.cluster, ref, { prune: true }, signal);
    await commitOne(planArgoSync(admin.cluster, ref, { prune: false }, signal));
    expect((await failureOf(commitOne(pruning))).message).toContain('operation in progress');
    expect((await stored(ref)).operation).toEqual({
      initiatedBy: { username: 'kubeops' },
      sync: { syncOptions },
    });
  });

  test('clears the last operation, whose prune, revision and resources a sync would inherit', async () => {
    const ref = await application('resynced');
    const sync = { prune: true, revision: 'old', resources: [{ kind: 'Service', name: 'web' }] };
    const health = { status: 'Healthy' };
    const status = { health, operationState: { phase: 'Succeeded', operation: { sync } } };
    const patch = `--patch=${JSON.stringify({ status })}`;
    await ns.kubectl('patch', 'applications.argoproj.io/resynced', '--type=merge', patch);
    await commitOne(planArgoSync(admin.cluster, ref, { prune: false }, signal));
    const after = await stored(ref);
    expect([after.operation.sync, after.status]).toEqual([{}, { health }]);
  });
});

test('an object that neither manages is refused', async () => {
  const refusal = await failureOf(planReconcile(admin.cluster, await marked('free', {}), signal));
  expect(refusal.message).toContain('Neither Flux nor Argo CD manages');
});
