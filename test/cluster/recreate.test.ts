import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { fieldChanges, planBatch } from '../../src/ops';
import { withRecreations } from '../../src/ops/commit';
import { parseManifests, resolveManifests } from '../../src/ops/manifest';
import { planApplication, replan } from '../../src/ops/plan';
import {
  claim,
  configMap,
  definition,
  deployment,
  eventually,
  freshNamespace,
  job,
  kubectl,
  secret,
  service,
  useNamespace,
  workload,
} from '../support';
import { admitOnly } from '../support/admission';
import { journalled } from '../support/journal';
import { quota } from '../support/launches';
import { failureOf, signal, useCluster, warningsOf } from '../support/ops';

const ns = useNamespace('recreate');
const admin = useCluster();

function resolved(objects, namespace = ns.name) {
  const { manifests } = parseManifests(objects.map((each) => JSON.stringify(each)).join('\n'));
  return resolveManifests(admin.cluster, manifests, { namespace }, signal);
}
const recreation = async (object, options = {}) =>
  planBatch(
    { cluster: admin.cluster, objects: await resolved([object]) },
    { recreate: true, ...options },
    signal,
  );
function verbs() {
  const all = journalled(admin.cluster, ns.name);
  return { ...all, recreate: (object, how?) => all.commit(recreation(object), how) };
}
const live = ({ kind, metadata }) => ns.kubectl.get(kind, metadata.name);
const uidOf = async (object) => (await live(object))?.metadata.uid;

function selecting(name, tier) {
  const object = deployment(name, { unscheduled: true, labels: { tier } });
  return {
    ...object,
    spec: { template: object.spec.template, selector: { matchLabels: { app: name, tier } } },
  };
}
const frozen = (name, value, metadata = {}) => ({
  ...configMap(name, { value }),
  metadata: { name, ...metadata },
  immutable: true,
});

describe.concurrent('recreate', () => {
  test('is never automatic, is one change, and is undone and redone', async () => {
    const { apply, recreate, undo, journal } = verbs();
    const [old, next] = [selecting('web', 'a'), selecting('web', 'b')];
    await apply(old);
    await ns.kubectl('scale', 'deployment/web', '--replicas=2');
    const uid = await uidOf(old);
    const refusal = await failureOf(apply(next));
    expect(refusal.outcomes[0].error.canRecreate).toBe(true);

    const [tried] = await recreate(next, { dryRun: true });
    expect(tried).toMatchObject({ action: 'configured', recreated: true });
    expect(tried.object).toMatchObject({
      metadata: { name: 'web' },
      spec: { revisionHistoryLimit: 10 },
    });
    expect(tried.notices[0].code).toBe('Recreated');
    expect(tried.warnings[0]).toMatch(/spec\.selector is immutable\. All of its pods are deleted/);
    expect(await uidOf(old)).toBe(uid);

    await eventually(async () => expect((await live(old)).status.replicas).toBe(2));
    const [made] = await recreate(next);
    expect(made).toMatchObject({ action: 'configured', recreated: true });
    expect((await journal.entries())[0].actions).toEqual({ configured: 1 });
    expect(await uidOf(old)).not.toBe(uid);
    // The count that the manifest leaves out outlasts the next apply too.
    expect((await apply(next))[0].action).toBe('unchanged');
    expect((await live(old)).spec).toMatchObject({ replicas: 2, selector: next.spec.selector });

    const [undone] = await undo(made.changeId);
    expect((await live(old)).spec).toMatchObject({ replicas: 2, selector: old.spec.selector });
    await undo(undone.changeId);
    expect((await live(old)).spec.selector).toEqual(next.spec.selector);
  });

  test('needs no room in the quota for a surge, and warns if the new pods have none', async (context) => {
    const { name, kubectl } = await freshNamespace(context);
    const asking = (tier, cpu) => {
      const object = selecting('tight', tier);
      object.spec.template.spec.containers[0].resources = { requests: { cpu } };
      return object;
    };
    await kubectl('create', 'quota', 'cpu', '--hard=requests.cpu=100m');
    await kubectl.create(asking('a', '100m'));
    await eventually(
      async () => (await kubectl.get('quota', 'cpu')).status?.used?.['requests.cpu'] === '100m',
    );
    await eventually(async () => (await kubectl.get('deployment', 'tight')).status.replicas === 1);
    const codesFor = async (cpu) => {
      const batch = { cluster: admin.cluster, objects: await resolved([asking('b', cpu)], name) };
      const [{ notices }] = await verbs().commit(planBatch(batch, { recreate: true }, signal), {
        dryRun: true,
      });
      return notices.map(({ code }) => code);
    };
    expect(await codesFor('100m')).toEqual(['Recreated']);
    expect(await codesFor('200m')).toContain('PodsCannotStart');
  });

  test('deletes nothing under a full quota of objects, in which the old one counts', async (context) => {
    const { name, kubectl } = await freshNamespace(context);
    const idle = (script) => {
      const object = job('only', script);
      return { ...object, spec: { ...object.spec, suspend: true } };
    };
    const limitTo = async (count) => {
      await kubectl.apply(quota({ 'count/jobs.batch': count }));
      await eventually(async () =>
        expect((await kubectl.get('quota', 'budget')).status).toEqual({
          hard: { 'count/jobs.batch': count },
          used: { 'count/jobs.batch': '1' },
        }),
      );
    };
    const recreate = async () => {
      const batch = { cluster: admin.cluster, objects: await resolved([idle('echo new')], name) };
      return verbs().commit(planBatch(batch, { recreate: true }, signal));
    };
    await kubectl.create(idle('echo old'));
    const { uid } = (await kubectl.get('job', 'only')).metadata;
    await limitTo('1');
    expect((await failureOf(recreate())).message).toMatch(/not deleted.*exceeded quota: budget/);
    expect((await kubectl.get('job', 'only')).metadata.uid).toBe(uid);

    await limitTo('2');
    await eventually(recreate);
    expect((await kubectl.get('job', 'only')).metadata.uid).not.toBe(uid);
  });

  test('blames only the fields that differ, and raises no alarm for the pods that are kept', async (context) => {
    const { name, kubectl } = await freshNamespace(context);
    const set = (tier, more = {}) =>
      workload(
        'StatefulSet',
        'blamed',
        { unscheduled: true, labels: { tier } },
        { selector: { matchLabels: { tier } }, volumeClaimTemplates: [claim('data')], ...more },
      );
    const warningsFor = async (object) => {
      const batch = { cluster: admin.cluster, objects: await resolved([object], name) };
      const plan = planBatch(batch, { recreate: true }, signal);
      return (await verbs().commit(plan, { dryRun: true }))[0].warnings;
    };
    await kubectl.create([quota({ pods: '1' }), set('a')]);
    await kubectl('wait', 'statefulset/blamed', '--for=jsonpath={.status.replicas}=1');
    expect(await warningsFor(set('b'))).toEqual([
      expect.stringContaining('because spec.selector is immutable.'),
    ]);
    const renamed = set('a', { serviceName: 'db', volumeClaimTemplates: [claim('disk')] });
    expect(await warningsFor(renamed)).toEqual([
      expect.stringContaining('because spec.volumeClaimTemplates, spec.serviceName are immutable.'),
    ]);
  });

  test("lists a Job's own changes, without the labels that the server gives it", async () => {
    const { apply, recreate, commit, undoPlan } = verbs();
    const changed = ([{ before, object }]) =>
      fieldChanges(before, object).map(({ field }) => field);
    await apply(job('listed', 'true'));
    expect(changed(await recreate(job('listed', 'echo'), { dryRun: true }))).toEqual(['command']);
    const [{ changeId }] = await recreate(job('listed', 'echo'));
    expect(changed(await commit(undoPlan(changeId), { dryRun: true }))).toEqual(['command']);
  });

  test('changes in place what can be', async () => {
    const { apply, recreate } = verbs();
    await apply(configMap('soft', { a: '1' }));
    const uid = await uidOf(configMap('soft'));
    const [outcome] = await recreate(configMap('soft', { a: '2' }));
    expect(outcome.recreated).toBeUndefined();
    expect(await live(configMap('soft'))).toMatchObject({ metadata: { uid }, data: { a: '2' } });
  });

  test('runs a Job again that kubectl created', async () => {
    await ns.kubectl.create(job('once', 'true'));
    await verbs().recreate(job('once', 'echo again'), { wait: true });
    const { spec, status } = await live(job('once', ''));
    expect([spec.template.spec.containers[0].command[2], status.succeeded]).toEqual([
      'echo again',
      1,
    ]);
  });

  test("keeps a StatefulSet's pods and PVCs, even those that would go with it", async () => {
    const { apply, commit, undo } = verbs();
    const set = (serviceName) =>
      workload(
        'StatefulSet',
        'db',
        { unscheduled: true },
        {
          serviceName,
          persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Delete' },
          volumeClaimTemplates: [claim('data')],
        },
      );
    const parts = () =>
      Promise.all([ns.kubectl.get('pod', 'db-0'), ns.kubectl.get('pvc', 'data-db-0')]);
    const ownedParts = () =>
      eventually(async () => {
        const [uid, found] = [await uidOf(set('')), await parts()];
        expect(found.map((each) => each?.metadata.ownerReferences?.[0].uid)).toEqual([uid, uid]);
        return found.map(({ metadata }) => [metadata.uid, metadata.deletionTimestamp]);
      });
    await apply(set('one'));
    const before = await ownedParts();
    expect(before).toHaveLength(2);
    const plan = await recreation(set('two'));
    expect((await warningsOf(plan)).join()).not.toMatch(/deletes its PVCs/);
    await commit(plan);
    expect((await live(set(''))).spec.serviceName).toBe('two');
    expect(await ownedParts()).toEqual(before);
    await undo();
    expect((await live(set(''))).spec.serviceName).toBe('one');
    expect(await ownedParts()).toEqual(before);
  });

  test("keeps a Service's cluster IP and node port, unless it becomes headless", async () => {
    const { apply, recreate } = verbs();
    const balanced = (by) =>
      service('door', { type: 'LoadBalancer', loadBalancerClass: `example.com/${by}` });
    await apply(balanced('a'));
    const { clusterIP, ports } = (await live(service('door'))).spec;
    const [tried] = await recreate(balanced('b'), { dryRun: true });
    expect(tried.object.spec).toMatchObject({ clusterIP, ports });
    await recreate(balanced('b'));
    await apply(balanced('b'));
    expect((await live(service('door'))).spec).toMatchObject({
      clusterIP,
      ports,
      loadBalancerClass: 'example.com/b',
    });
    const [headless] = await recreate(service('door', { clusterIP: 'None' }));
    expect(headless.warnings[0]).toContain(`It loses its cluster IP ${clusterIP}.`);
    expect((await live(service('door'))).spec.clusterIP).toBe('None');
  });

  test.for([
    [claim('disk'), claim('disk', { accessModes: ['ReadWriteMany'] })],
    [secret('key', { a: 'b' }), { ...secret('key', { a: 'b' }), type: 'example.com/other' }],
  ])('is neither offered nor done for what holds data: %#', async ([old, next]) => {
    const { apply, recreate } = verbs();
    await apply(old);
    const uid = await uidOf(old);
    const { error } = (await failureOf(apply(next))).outcomes[0];
    expect([error.message, error.canRecreate]).toEqual([
      expect.stringMatching(/immutable/),
      undefined,
    ]);
    expect(await failureOf(recreate(next))).toMatchObject({
      code: 'Blocked',
      message: expect.stringMatching(/holds data/),
    });
    expect(await uidOf(old)).toBe(uid);
  });

  test('deletes nothing if the new object is invalid', async () => {
    const { apply, recreate } = verbs();
    await apply(frozen('valid', 'a'));
    const failure = await failureOf(recreate({ ...frozen('valid', 'b'), data: { 'bad key': '' } }));
    expect(failure.message).toMatch(/It was not deleted, as the new one would be refused/);
    expect((await live(configMap('valid'))).data).toEqual({ value: 'a' });
  });

  test('deletes nothing if a policy would refuse the creation', async (context) => {
    const { apply, recreate } = verbs();
    await apply(frozen('guarded', 'a'));
    await admitOnly(context, [{ expression: 'false', message: 'No new ones' }], {
      resource: '/configmaps',
      operation: 'CREATE',
      name: 'guarded',
      namespace: ns.name,
    });
    await eventually(() => failureOf(recreate(frozen('guarded', 'b'), { dryRun: true })));
    expect((await failureOf(recreate(frozen('guarded', 'b')))).message).toMatch(
      /not deleted.*No new ones/,
    );
    expect((await live(configMap('guarded'))).data).toEqual({ value: 'a' });
  });

  test(
    "goes by a CRD's own rule, and keeps what the custom resource owns",
    { timeout: 120_000 },
    async (context) => {
      const group = `${ns.name}.example.com`;
      const rule = { rule: 'self == oldSelf', message: 'Value is immutable' };
      const engine = { type: 'string', 'x-kubernetes-validations': [rule] };
      const schema = { openAPIV3Schema: { type: 'object', properties: { engine } } };
      context.onTestFinished(() => kubectl('delete', `crd/stores.${group}`, '--wait=false'));
      const { apply, recreate } = verbs();
      await apply(definition(group, 'Store', { schema }));
      const store = (engine) => ({
        apiVersion: `${group}/v1`,
        kind: 'Store',
        metadata: { name: 'main' },
        engine,
      });
      const [{ object }] = await eventually(() => apply(store('a')));
      const owner = {
        apiVersion: object.apiVersion,
        kind: 'Store',
        name: 'main',
        uid: object.metadata.uid,
      };
      await ns.kubectl.create({
        ...claim('owned'),
        metadata: { name: 'owned', ownerReferences: [owner] },
      });
      await recreate(store('b'));
      expect((await ns.kubectl.get(`stores.${group}`, 'main')).engine).toBe('b');
      const { metadata } = await live(claim('owned'));
      expect([metadata.ownerReferences, metadata.deletionTimestamp]).toEqual([
        undefined,
        undefined,
      ]);
    },
  );

  test('deletes nothing that someone has changed meanwhile', async () => {
    const { apply, commit } = verbs();
    await apply(frozen('raced', 'a'));
    const plan = await recreation(frozen('raced', 'b'));
    await ns.kubectl('label', 'configmap/raced', 'by=other');
    expect((await failureOf(commit(plan))).code).toBe('Conflict');
    expect((await live(configMap('raced'))).data).toEqual({ value: 'a' });
  });

  test('is not undone over what someone has changed since', async () => {
    const { apply, recreate, undo } = verbs();
    await apply(frozen('since', 'a'));
    await recreate(frozen('since', 'b'));
    await ns.kubectl('label', 'configmap/since', 'by=other');
    expect((await failureOf(undo())).code).toBe('Conflict');
  });

  test('that ends between the deletion and the creation says so, and is undone', async () => {
    const { apply, recreate, undo } = verbs();
    await apply(frozen('held', 'a', { finalizers: ['example.com/hold'] }));
    const failure = await failureOf(recreate(frozen('held', 'b'), { timeout: 4 }));
    expect(failure.message).toMatch(/not been created again.*finalizers: example\.com\/hold/);
    expect((await failureOf(undo())).message).toMatch(/still being deleted/);
    const release = () =>
      ns.kubectl('patch', 'configmap/held', '--type=merge', '-p={"metadata":{"finalizers":null}}');
    await release();
    await undo();
    expect((await live(configMap('held'))).data).toEqual({ value: 'a' });
    await release();
  });

  test('is undone though the editor was killed before it noted the outcome', async () => {
    const { apply, recreate, folder } = verbs();
    await apply(frozen('killed', 'a'));
    const [{ changeId }] = await recreate(frozen('killed', 'b'));
    const file = join(
      folder,
      readdirSync(folder).find((name) => name.includes(changeId)),
    );
    writeFileSync(file, readFileSync(file, 'utf8').split('\n').slice(0, 2).join('\n'));
    await journalled(admin.cluster, ns.name, { folder }).undo(changeId);
    expect((await live(configMap('killed'))).data).toEqual({ value: 'a' });
  });

  test('leaves an object in its application, also after another choice of what to prune', async () => {
    const { commit, recreate } = verbs();
    const set = { application: 'shop', environment: 'dev', namespace: ns.name };
    const planned = async (value) =>
      planApplication(
        admin.cluster,
        set,
        await resolved([frozen('member', value)]),
        { prune: true },
        signal,
      );
    await commit(planned('a'));
    const { labels, annotations } = (await live(configMap('member'))).metadata;
    expect(labels).toHaveProperty(['applyset.kubernetes.io/part-of']);
    await commit(replan(await withRecreations(await planned('b'), signal), { ticked: [] }, signal));
    await recreate(frozen('member', 'c'));
    const { data, metadata } = await live(configMap('member'));
    expect([data.value, metadata.labels, metadata.annotations]).toEqual(['c', labels, annotations]);
  });
});
