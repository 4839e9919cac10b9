import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  hasCode,
  planPatch,
  planRollback,
  planTaint,
  readHistory,
  readInput,
  inlineSourcesOf,
} from '../../src/ops';
import { resolveManifests } from '../../src/ops/manifest';
import { planApply } from '../../src/ops/plan';
import {
  configMap,
  container,
  definition,
  deployment,
  eventually,
  kubectl,
  NEXT_IMAGE,
  pod,
  secret,
  service,
  uniqueName,
  useNamespace,
} from '../support';
import { journalled } from '../support/journal';
import { preview, signal, useCluster, warningsOf } from '../support/ops';
import { spareNode } from '../support/spare-node';

const ns = useNamespace('undo');
const admin = useCluster();
const verbs = (namespace = ns.name) => journalled(admin.cluster, namespace);

const workload = (name, options = {}) =>
  deployment(name, { unscheduled: true, replicas: 0, ...options });
const withEnv = (name, env, options = {}) =>
  workload(name, {
    ...options,
    container: { env: Object.entries(env).map(([name, value]) => ({ name, value })) },
  });
const inContainer = (fields) => ({
  spec: { template: { spec: { containers: [{ name: 'main', ...fields }] } } },
});
const httpService = (name, spec = {}) =>
  service(name, { ports: [{ name: 'http', port: 80 }], ...spec });

/** What people set on an object, and who owns it. */
function userSet({ kind, metadata, spec, data }) {
  const annotations = { ...metadata.annotations, 'deployment.kubernetes.io/revision': undefined };

  const owners = (metadata.managedFields ?? [])
    // An apply that changes no value still shares its fields, and that is not a change to undo.
    .filter(
      ({ manager, operation, subresource }) =>
        subresource !== 'status' && `${manager} ${operation}` !== 'kubeops Apply',
    )
    .map(({ manager, operation, subresource, fieldsV1 }) => [
      `${manager} ${operation} ${subresource}`,
      fieldsV1,
    ]);
  return {
    kind,
    name: metadata.name,
    labels: metadata.labels,
    annotations,
    spec: { ...spec, clusterIP: undefined, clusterIPs: undefined },
    data,
    owners: Object.fromEntries(owners),
  };
}
const read = async (kind, name) =>
  userSet(await ns.kubectl.get(kind, name, '--show-managed-fields'));

describe.concurrent('undo', () => {
  test('a random run of verbs, undone in reverse, leaves the same objects, fields and owners', async () => {
    const key = fc.constantFrom('a', 'b', 'c');
    const word = fc.constantFrom('x', 'y', 'z');
    const map = fc.dictionary(key, word, { maxKeys: 3, noNullPrototype: true });
    const slot = fc.constantFrom('old', 'new');
    const kind = fc.constantFrom(workload, configMap, httpService);
    const port = fc.constantFrom(81, 82, 83);
    const step = fc.oneof(
      fc.tuple(slot, fc.constantFrom(1, 2)).map(
        ([at, n]) =>
          (ops, id) =>
            ops.scale(workload(id + at), n),
      ),
      fc.tuple(slot, key, word).map(
        ([at, name, value]) =>
          (ops, id) =>
            ops.patch(workload(id + at), inContainer({ env: [{ name, value }] })),
      ),
      fc.tuple(slot, key, fc.option(word)).map(
        ([at, k, v]) =>
          (ops, id) =>
            ops.patch(configMap(id + at), { data: { [k]: v } }),
      ),
      fc.tuple(slot, port).map(
        ([at, port]) =>
          (ops, id) =>
            ops.patch(httpService(id + at), { spec: { ports: [{ name: `p${port}`, port }] } }),
      ),
      fc.tuple(slot, kind, key, fc.option(word)).map(
        ([at, make, k, v]) =>
          (ops, id) =>
            ops.label(make(id + at), v ? { set: { [k]: v } } : { remove: [k] }),
      ),
      fc.tuple(slot, map, map).map(
        ([at, env, data]) =>
          (ops, id) =>
            ops.apply([withEnv(id + at, env), configMap(id + at, data), httpService(id + at)], {
              forceConflicts: true,
            }),
      ),
      fc.tuple(slot, kind).map(
        ([at, make]) =>
          (ops, id) =>
            ops.delete(make(id + at)),
      ),
    );
    let undone = 0;
    const property = fc.asyncProperty(
      fc.array(step, { minLength: 8, maxLength: 14 }),
      fc.boolean(),
      async (steps, serverSide) => {
        const [ops, id] = [verbs(), uniqueName('run')];
        const snapshot = async () =>
          (await ns.kubectl.list('deployments,configmaps,services', '--show-managed-fields'))
            .filter(({ metadata }) => metadata.name.startsWith(id))
            .map(userSet);
        const initial = [
          withEnv(`${id}old`, { b: 'x', a: 'y' }),
          configMap(`${id}old`, { a: 'x' }),
          httpService(`${id}old`),
        ];
        await ns.kubectl.apply(initial, ...(serverSide ? ['--server-side'] : []));
        const before = await snapshot();
        for (const run of steps)
          await run(ops, id).catch((error) => expect(error.code, error.message).toBe('NotFound'));
        for (;;) {
          const plan = await ops
            .undoPlan()
            .catch((error) => (hasCode(error, 'NotFound') ? undefined : Promise.reject(error)));
          if (!plan) break;
          await ops.commit(plan, { origin: 'undo' });
          undone++;
        }
        expect(await snapshot()).toEqual(before);
      },
    );
    await fc.assert(property, {
      seed: 8,
      numRuns: 8,
      endOnFailure: true,
    });
    expect(undone).toBeGreaterThan(30);
  });

  test('it keeps what others changed since, even in the same list', async () => {
    const [ops, web] = [verbs(), withEnv('shared', { A: '1', B: '2' })];
    await ops.apply(web);
    await ops.apply(withEnv('shared', { B: '3', C: '4' }));
    await ns.kubectl('set', 'env', 'deployment/shared', 'THEIRS=5');
    await ns.kubectl('scale', 'deployment/shared', '--replicas=2');
    await ops.undo();
    const { spec } = await read('deployment', 'shared');
    expect(spec.replicas).toBe(2);
    expect(spec.template.spec.containers[0].env.map(({ name, value }) => name + value)).toEqual([
      'A1',
      'B2',
      'THEIRS5',
    ]);
  });

  test('it refuses, and writes nothing, if someone changed the same field', async () => {
    const [ops, web, settings] = [verbs(), workload('clash'), configMap('clash', { a: '1' })];
    await ops.apply([web, settings]);
    await ops.apply([workload('clash', { image: NEXT_IMAGE }), configMap('clash', { a: '2' })]);
    await ns.kubectl('set', 'image', 'deployment/clash', 'main=localhost/theirs:1');
    const error = await ops.undo().catch((error) => error);
    expect(error.code).toBe('Conflict');
    expect(error.message).toContain('spec.template.spec.containers[main].image (by kubectl-set)');
    expect(JSON.stringify(error.result.conflicts[0].live)).toContain('localhost/theirs:1');
    expect((await read('configmap', 'clash')).data).toEqual({ a: '2' });
  });

  test('it refuses a field that changes between its preview and its write', async () => {
    const [ops, object] = [verbs(), configMap('late', { a: '1' })];
    await ns.kubectl.create(object);
    await ops.patch(object, { data: { a: '2' } });
    const plan = await ops.undoPlan();
    await ns.kubectl('patch', 'configmap/late', '--patch={"data":{"a":"theirs"}}');
    await expect(ops.commit(plan)).rejects.toMatchObject({ code: 'Conflict' });
    expect((await read('configmap', 'late')).data).toEqual({ a: 'theirs' });
  });

  test.for(['call', 'command'])(
    'it leaves what others wrote between the plan and the write of a %s',
    async (origin) => {
      const [ops, object] = [verbs(), configMap(origin, { mine: '1', theirs: '1', dropped: '1' })];
      await ns.kubectl.create(object);
      const plan = await planPatch(
        admin.cluster,
        ops.refTo(object),
        { patch: { data: { mine: '2' } } },
        signal,
      );
      const data = { theirs: '2', ...(origin === 'command' && { dropped: null }) };
      await ns.kubectl('patch', `configmap/${origin}`, `--patch=${JSON.stringify({ data })}`);
      await ops.commit(plan, { origin });
      await ops.undo();
      expect((await read('configmap', origin)).data).toEqual({
        mine: '1',
        theirs: '2',
        ...(origin === 'call' && { dropped: '1' }),
      });
    },
  );

  test('it does not give an object the fields of one that it replaced during the change', async () => {
    const [ops, object] = [verbs(), configMap('swapped', { a: 'old', gone: '1' })];
    await ns.kubectl.create(object);
    const manifests = await readInput(
      { texts: inlineSourcesOf(configMap('swapped', { a: 'mine' })) },
      signal,
    );
    const batch = await resolveManifests(admin.cluster, manifests, { namespace: ns.name }, signal);
    const plan = await planApply(admin.cluster, batch, { forceConflicts: true }, signal);
    await ns.kubectl('delete', 'configmap/swapped');
    await ns.kubectl.create(configMap('swapped', { a: 'theirs' }));
    await ops.commit(plan);
    await expect(ops.undo()).rejects.toThrow('someone else had just created the object');
  });

  test("it warns that a claim which it deletes takes the volume's data along", async () => {
    const ops = verbs();
    const spec = {
      accessModes: ['ReadWriteOnce'],
      storageClassName: '',
      resources: { requests: { storage: '1Mi' } },
    };
    await ops.apply({
      apiVersion: 'v1',
      kind: 'PersistentVolumeClaim',
      metadata: { name: 'fresh' },
      spec,
    });
    expect(await warningsOf(ops.undoPlan())).toEqual([
      expect.stringContaining("its volume's data"),
    ]);
  });

  test("afterwards the former owner's apply neither conflicts nor leaves a field behind", async () => {
    const [ops, object] = [verbs(), configMap('owned', { a: '1', b: '1' })];
    await ns.kubectl.apply(object, '--server-side', '--field-manager=gitops');
    await ops.patch(object, { data: { a: '2', b: null } });
    await ops.delete(object);
    await ops.undo();
    await ops.undo();
    await ns.kubectl.apply(
      configMap('owned', { a: '3' }),
      '--server-side',
      '--field-manager=gitops',
    );
    expect((await read('configmap', 'owned')).data).toEqual({ a: '3' });
  });

  test('it neither deletes nor overwrites an object that someone else has recreated or added to', async () => {
    const [ops, object] = [verbs(), configMap('again', { a: '1' })];
    const [created] = await ops.apply(object);
    await ns.kubectl('patch', 'configmap/again', '--patch={"data":{"theirs":"1"}}');
    await expect(ops.undo()).rejects.toThrow('data.theirs (by kubectl-patch)');
    await ops.delete(object);
    await ns.kubectl.create(object);
    await expect(ops.undo()).rejects.toThrow('created again by someone else');
    await expect(ops.undo(created.changeId)).rejects.toThrow('created again by someone else');
  });

  test('it does not delete a workload that someone has scaled to 0 since', async () => {
    const ops = verbs();
    await ops.apply(workload('parked', { replicas: 1 }));
    await ns.kubectl('scale', 'deployment/parked', '--replicas=0');
    await expect(ops.undo()).rejects.toThrow('has changed since in spec.replicas');
  });

  test('it gives the count back to its owner after scaling to and from 0', async () => {
    const [ops, web] = [verbs(), workload('zero')];
    await ns.kubectl.apply(web);
    const before = await read('deployment', 'zero');
    for (const replicas of [0, 2, 0]) await ops.scale(web, replicas);
    await ops.undo();
    await ops.undo();
    expect(await read('deployment', 'zero')).toEqual(before);
  });

  test('an item that was removed returns behind the one that it followed', async () => {
    const ops = verbs();
    await ops.apply(withEnv('order', { B: '1', A: '$(B)' }));
    const before = await read('deployment', 'order');
    await ops.apply(withEnv('order', { C: '1', B: '1' }));
    await ops.undo();
    expect(await read('deployment', 'order')).toEqual(before);
  });

  test('it takes back a rollback', async () => {
    const [ops, web] = [verbs(), withEnv('rolled', { A: '2', B: '2' })];
    await ops.apply(withEnv('rolled', { A: '1' }));
    await ns.kubectl.ready('deployment/rolled');
    await ops.apply(web);
    await ns.kubectl.ready('deployment/rolled');
    const { spec } = await read('deployment', 'rolled');
    await ops.commit(
      planRollback(admin.cluster, await readHistory(admin.cluster, ops.refTo(web), signal)),
    );
    expect((await read('deployment', 'rolled')).spec).not.toEqual(spec);
    await ops.undo();
    expect((await read('deployment', 'rolled')).spec).toEqual(spec);
  });

  test('it removes its own taint and leaves those of others', async (context) => {
    const [ops, { node, spec }] = [verbs(), await spareNode(context)];
    await ops.commit(planTaint(admin.cluster, node, { key: 'mine', effect: 'NoSchedule' }, signal));
    await eventually(() => kubectl('taint', 'node', node, 'theirs:NoSchedule'));
    await ops.undo();
    const keys = (await spec()).taints.map(({ key }) => key);
    expect(keys).toContain('theirs');
    expect(keys).not.toContain('mine');
  });

  test('an undo can be undone, and a change is undone only once', async () => {
    const [ops, object] = [verbs(), configMap('redo', { ['__proto__']: '1' })];
    await ns.kubectl.create(object);
    const [{ changeId }] = await ops.patch(object, [{ op: 'remove', path: '/data' }]);
    const [undo] = await ops.undo();
    await expect(ops.undo(changeId)).rejects.toThrow('already undone');
    await ops.undo(undo.changeId);
    expect((await read('configmap', 'redo')).data).toBeUndefined();
    await ops.undo();
    expect(Object.keys((await read('configmap', 'redo')).data)).toEqual(['__proto__']);
  });

  test('it recreates kinds whose server-set fields would be refused, and says what is lost', async () => {
    const ops = verbs();
    const template = { spec: { restartPolicy: 'Never', containers: [container('main')] } };
    const objects = [
      {
        apiVersion: 'batch/v1',
        kind: 'Job',
        metadata: { name: 'back' },
        spec: { suspend: true, template },
      },
      {
        apiVersion: 'v1',
        kind: 'PersistentVolumeClaim',
        metadata: { name: 'back' },
        spec: {
          storageClassName: 'none',
          accessModes: ['ReadWriteOnce'],
          resources: { requests: { storage: '1Mi' } },
        },
      },
      httpService('back', { type: 'NodePort' }),
      httpService('headless', { clusterIP: 'None' }),
      pod('back', { unscheduled: true }),
    ];
    const [{ changeId }] = await ops.apply(objects);
    await ops.delete(...objects);
    const plan = await ops.undoPlan();
    expect((await warningsOf(plan)).join('\n')).toMatch(
      /PersistentVolumeClaim \S+ is recreated without its volume's data/,
    );
    expect((await ops.commit(plan)).map(({ action, warnings }) => [action, ...warnings])).toEqual(
      objects.map(() => ['created']),
    );
    expect((await ns.kubectl.get('service', 'headless')).spec.clusterIP).toBe('None');
    await ops.undo(changeId);
    await eventually(
      async () =>
        (await ns.kubectl(
          'get',
          'job/back',
          'pvc/back',
          'service/back',
          'pod/back',
          '--ignore-not-found',
        )) === '',
    );
  });

  test('a namespace and a definition come back before what was deleted with them', async ({
    onTestFinished,
  }) => {
    const name = uniqueName('undo');
    const [ops, group] = [verbs(name), `${name}.example.com`];

    const widget = {
      apiVersion: `${group}/v1`,
      kind: 'Widget',
      metadata: { name: 'w' },
      spec: { sizes: [1, 2] },
    };
    const objects = [
      widget,
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name } },
      definition(group, 'Widget'),
    ];
    onTestFinished(() =>
      kubectl(
        'delete',
        `namespace/${name}`,
        `crd/widgets.${group}`,
        '--ignore-not-found',
        '--wait=false',
      ),
    );
    await ops.apply(objects);
    await ops.patch(widget, { spec: { sizes: [3] }, status: { seen: true } });
    await ops.delete(...objects);
    const plan = await ops.undoPlan();
    expect(await warningsOf(plan)).toContain(
      `Namespace ${name} is recreated without its contents.`,
    );
    await ops.commit(plan);
    await ops.undo();
    const { spec, status } = JSON.parse(
      await kubectl('get', `--raw=/apis/${group}/v1/namespaces/${name}/widgets/w`),
    );
    expect({ spec, status }).toEqual({ spec: widget.spec });
  });

  test('what a change created stays if it is marked to be kept, as in pruning', async () => {
    const [ops, marked] = [verbs(), secret('marked', { key: 'only here' })];
    marked.metadata.annotations = { 'helm.sh/resource-policy': 'keep' };
    await ops.apply([marked, configMap('unmarked')]);
    expect((await warningsOf(ops.undoPlan())).join()).toContain('marked for Helm to keep');
    await ops.undo();
    expect(await ns.kubectl.get('configmap', 'unmarked')).toBeNull();
    expect((await read('secret', 'marked')).data).toEqual({ key: btoa('only here') });
  });

  test("a Secret's values cannot be undone, which its preview says, but its labels and creation can", async () => {
    const [ops, object] = [verbs(), secret('token', { key: 'first' })];
    const [created] = await ops.apply(object);
    const patch = { metadata: { labels: { a: '1' } }, stringData: { key: 'second' } };
    const plan = await planPatch(admin.cluster, ops.refTo(object), { patch }, signal);
    expect((await preview(plan, { signal }))[0].warnings.join()).toContain(
      'cannot be brought back',
    );
    await ops.commit(plan);
    expect((await warningsOf(ops.undoPlan())).join()).toContain('stay as they are');
    await ops.undo();
    const { labels, data } = await read('secret', 'token');
    expect({ labels, data }).toEqual({ data: { key: btoa('second') } });
    await ops.undo(created.changeId);
    expect(await ns.kubectl.get('secret', 'token')).toBeNull();

    await ops.apply(object);
    await ns.kubectl('patch', 'secret/token', '--patch={"stringData":{"key":"theirs"}}');
    await expect(ops.undo()).rejects.toThrow('data.key (by kubectl-patch)');
    await ops.delete(object);
    await expect(ops.undo()).rejects.toMatchObject({
      code: 'Blocked',
      message: expect.stringContaining('no Secret values'),
    });
  });
});
