import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import {
  getObject,
  listObjects,
  planCreate,
  planDelete,
  planMetadata,
  planPatch,
  planReplace,
  refOf,
} from '../../src/ops';
import {
  configMap,
  definition,
  deployment,
  eventually,
  freshNamespace,
  kubectl,
  pod,
  podTemplate,
  uniqueName,
  useNamespace,
} from '../support';
import { samplesOf } from '../support/every-kind';
import { commitOne, committer, failureOf, signal, useClusters, warningsOf } from '../support/ops';

const ns = useNamespace('objects');
const open = useClusters();
const group = `${uniqueName('objects')}.example.com`;
let cluster;

beforeAll(async () => {
  cluster = await open();
  await kubectl.create(definition(group, 'Gadget'));
  await eventually(() =>
    cluster.discovery.require({ apiVersion: `${group}/v1`, kind: 'Gadget' }, signal),
  );
});
afterAll(() => kubectl('delete', 'crd', `gadgets.${group}`, '--wait=false'));

async function placed(manifest) {
  const { namespaced } = await cluster.discovery.require(manifest, signal);
  const object = {
    ...manifest,
    metadata: { ...manifest.metadata, ...(namespaced && { namespace: ns.name }) },
  };
  return { ref: refOf('default', object), object };
}

async function given(manifest) {
  await ns.kubectl.create(manifest);
  return (await placed(manifest)).ref;
}

const object = (apiVersion, kind, name, body) => ({
  apiVersion,
  kind,
  metadata: { name },
  ...body,
});
const create = async (manifest, options?) =>
  commitOne(planCreate(cluster, [await placed(manifest)]), options);
const replace = async (manifest, options?) =>
  commitOne(planReplace(cluster, [await placed(manifest)], {}, signal), options);
const patch = (ref, patch, patchType?, options?) =>
  commitOne(planPatch(cluster, ref, { patch, patchType }, signal), options);
const deletion = (ref, how = {}) =>
  planDelete(cluster, [ref], { propagationPolicy: 'Background', ...how }, signal);

describe.concurrent('every kind', () => {
  const samples = samplesOf(uniqueName('sample'), ns.name, group);

  test.for(samples)(
    '$kind is created, listed, read, patched, replaced and deleted',
    async (sample, { expect, onTestFinished }) => {
      const { ref } = await placed(sample);
      const type = await cluster.discovery.require(ref, signal);
      const plural = [type.plural, type.group].filter(Boolean).join('.');
      const judged = () => ns.kubectl.get(plural, ref.name);
      onTestFinished(async ({ task }) => {
        if (task.result?.state === 'fail')
          await ns.kubectl('delete', plural, ref.name, '--ignore-not-found', '--wait=false');
      });

      expect(await create(sample, { dryRun: true })).toMatchObject({
        action: 'created',
        before: null,
      });
      expect(await getObject(cluster, ref, signal)).toBeNull();
      expect(await create(sample)).toMatchObject({ action: 'created', ref });
      const created = await getObject(cluster, ref, signal);
      // A controller adds taints to a node.
      expect(created).toMatchObject(
        ref.kind === 'Node' ? { spec: { unschedulable: true } } : sample,
      );
      const listed = await listObjects(cluster, { type, namespace: ref.namespace }, signal);
      expect(listed.find(({ metadata }) => metadata.uid === created.metadata.uid)?.kind).toBe(
        ref.kind,
      );

      expect((await patch(ref, { metadata: { labels: { patched: 'yes' } } })).action).toBe(
        'configured',
      );
      expect((await judged()).metadata.labels.patched).toBe('yes');

      // Admission adds to a pod's spec, and that cannot be taken out again.
      const body = ref.kind === 'Pod' ? { ...sample, spec: created.spec } : sample;
      await replace({ ...body, metadata: { ...sample.metadata, labels: { replaced: 'yes' } } });
      const { metadata } = await judged();
      expect(metadata).toMatchObject({ uid: created.metadata.uid, labels: { replaced: 'yes' } });
      expect(metadata.labels.patched).toBeUndefined();

      expect((await commitOne(deletion(ref), { dryRun: true })).action).toBe('deleted');
      expect((await getObject(cluster, ref, signal)).metadata.deletionTimestamp).toBeUndefined();
      expect((await commitOne(deletion(ref), { wait: true, timeout: 100 })).action).toBe('deleted');
      expect(await judged()).toBeNull();
      expect((await commitOne(deletion(ref))).action).toBe('absent');
    },
  );

  test('ComponentStatus lists', async () => {
    const listed = await listObjects(
      cluster,
      { type: { apiVersion: 'v1', kind: 'ComponentStatus' } },
      signal,
    );
    const names = (items) => items.map(({ metadata }) => metadata.name).sort();
    expect(names(listed)).toEqual(names(await kubectl.list('componentstatuses')));
    expect(listed).not.toHaveLength(0);
  });

  test('a Binding puts a pod on a node', async () => {
    await given(pod('unbound', { unscheduled: true }));
    const binding = object('v1', 'Binding', 'unbound', {
      target: { kind: 'Node', name: 'no-such-node' },
    });
    expect((await create(binding)).action).toBe('created');
    expect((await ns.kubectl.get('pod', 'unbound')).spec.nodeName).toBe('no-such-node');
  });
});

describe.concurrent('create and replace', () => {
  test('a batch brings its own namespace and definition', async ({ onTestFinished }) => {
    const name = uniqueName('batch');
    const gadgets = definition(`${name}.example.com`, 'Gadget');
    onTestFinished(() =>
      kubectl('delete', `namespace/${name}`, `crd/${gadgets.metadata.name}`, '--wait=false').then(
        () => {},
      ),
    );
    const gadget = {
      apiVersion: `${name}.example.com/v1`,
      kind: 'Gadget',
      metadata: { name, namespace: name },
    };
    const objects = [gadget, gadgets, object('v1', 'Namespace', name, {})];
    const plan = planCreate(
      cluster,
      objects.map((object) => ({ ref: refOf('default', object), object })),
    );
    const outcomes = await committer.commit(plan, { origin: 'call', signal });
    expect(outcomes.map(({ action }) => action)).toEqual(['created', 'created', 'created']);
    expect(await kubectl.get(gadgets.metadata.name, name, '-n', name)).not.toBeNull();
  });

  test('an existing name, a misspelt field and a missing object are refused', async () => {
    await given(configMap('taken'));
    expect((await failureOf(create(configMap('taken')))).code).toBe('Conflict');
    expect((await failureOf(create({ ...configMap('misspelt'), dta: {} }))).message).toContain(
      'unknown field "dta"',
    );
    expect((await failureOf(replace(configMap('missing')))).code).toBe('NotFound');
  });

  test('a manifest with a stale resourceVersion replaces nothing', async () => {
    const ref = await given(configMap('pinned', { a: '1' }));
    const stale = await getObject(cluster, ref, signal);
    await patch(ref, { data: { a: '2' } });
    expect((await failureOf(replace({ ...stale, data: { a: '3' } }))).code).toBe('Conflict');
    expect((await ns.kubectl.get('configmap', 'pinned')).data).toEqual({ a: '2' });
  });

  test('a Service keeps its cluster IP and node ports, even when a port is renamed', async () => {
    const service = (first) =>
      object('v1', 'Service', 'kept', {
        spec: {
          type: 'NodePort',
          ports: [
            { name: first, port: 80 },
            { name: 'tls', port: 443 },
          ],
        },
      });
    const addresses = async () => {
      const { spec } = await ns.kubectl.get('service', 'kept');
      return [spec.clusterIP, ...spec.ports.map(({ nodePort }) => nodePort)];
    };
    await given(service('http'));
    const before = await addresses();
    expect((await replace(service('web'))).action).toBe('configured');
    expect(await addresses()).toEqual(before);
  });
});

describe.concurrent('an immutable field is named', () => {
  const says = (field) =>
    new RegExp(
      `: ${field} is immutable, so this change needs delete and recreate\\. The server says: .{1,200}$`,
    );

  test("a binding's roleRef", async () => {
    const binding = (name) =>
      object('rbac.authorization.k8s.io/v1', 'RoleBinding', 'bound', {
        roleRef: { kind: 'Role', name },
      });
    await given(binding('one'));
    expect(await failureOf(replace(binding('two')))).toMatchObject({
      code: 'Rejected',
      message: expect.stringMatching(says('roleRef')),
    });
  });

  test("a Job's template", async () => {
    const job = (script) =>
      object('batch/v1', 'Job', 'fixed', {
        spec: {
          template: podTemplate('fixed', {
            script,
            unscheduled: true,
            spec: { restartPolicy: 'Never' },
          }),
        },
      });
    await given(job('true'));
    expect((await failureOf(replace(job('false')))).message).toMatch(says('spec.template'));
  });

  test("a bound claim's access modes", async ({ onTestFinished }) => {
    const name = uniqueName('volume');
    const shared = { storageClassName: name, accessModes: ['ReadWriteOnce'] };
    const claim = object('v1', 'PersistentVolumeClaim', name, {
      spec: { ...shared, resources: { requests: { storage: '1Mi' } } },
    });
    onTestFinished(() => kubectl('delete', 'pv', name, '--wait=false').then(() => {}));
    await given(
      object('v1', 'PersistentVolume', name, {
        spec: { ...shared, capacity: { storage: '1Mi' }, hostPath: { path: '/nowhere' } },
      }),
    );
    const ref = await given(claim);
    await ns.kubectl(
      'wait',
      `pvc/${name}`,
      '--for=jsonpath={.status.phase}=Bound',
      '--timeout=60s',
    );

    expect((await replace(claim)).action).toBe('unchanged');
    expect(
      (await failureOf(patch(ref, { spec: { accessModes: ['ReadWriteMany'] } }))).message,
    ).toMatch(says('spec.accessModes'));
  });
});

describe.concurrent('patch', () => {
  test('each type treats a list in its own way', async () => {
    const ref = await given(deployment('patched', { replicas: 0 }));
    const inPod = (spec) => ({ spec: { template: { spec } } });
    const names = async () =>
      (await ns.kubectl.get('deployment', 'patched')).spec.template.spec.containers.map(
        ({ name }) => name,
      );
    await patch(ref, inPod({ containers: [{ name: 'side', image: 'side' }] }));
    expect(await names()).toEqual(['side', 'main']);
    await patch(ref, [
      { op: 'replace', path: '/spec/template/spec/containers/0/name', value: 'first' },
    ]);
    expect(await names()).toEqual(['first', 'main']);
    await patch(ref, inPod({ containers: [{ name: 'only', image: 'only' }] }), 'merge');
    expect(await names()).toEqual(['only']);
  });

  test('a custom resource takes a merge patch, and says so to a strategic one', async () => {
    const ref = await given(object(`${group}/v1`, 'Gadget', 'patched', { spec: { a: 1 } }));
    expect((await patch(ref, { spec: { b: 2 } })).object.spec).toEqual({ a: 1, b: 2 });
    expect((await failureOf(patch(ref, { spec: {} }, 'strategic'))).message).toContain(
      'takes "merge" or "json"',
    );
  });

  test.for([
    ['strategic', { data: { other: 'not base64' } }],
    ['merge', { data: { other: 5 } }],
    ['json', [{ op: 'add', path: '/immutable', value: 'yes' }]],
  ])('a refused %s patch does not show the Secret', async ([type, body]) => {
    const value = Buffer.from('the hidden value').toString('base64');
    const ref = await given(object('v1', 'Secret', `hidden-${type}`, { data: { key: value } }));
    const error = await failureOf(patch(ref, body, type));
    expect(error.code).toBe('Rejected');
    expect(JSON.stringify([error.message, error])).not.toContain(value);
  });
});

describe.concurrent('labels and annotations', () => {
  test.for(['labels', 'annotations'])('%s are set and removed, and others stay', async (field) => {
    const ref = await given({
      ...configMap(field),
      metadata: { name: field, [field]: { keep: '1', 'example.com/old': '1' } },
    });
    const edit = (edit) => commitOne(planMetadata(cluster, [ref], field, edit, signal));
    await edit({ set: { 'example.com/new': '' }, remove: ['example.com/old'] });
    expect((await ns.kubectl.get('configmap', field)).metadata[field]).toEqual({
      keep: '1',
      'example.com/new': '',
    });
    expect((await edit({ remove: ['absent'] })).action).toBe('unchanged');
  });
});

describe.concurrent('delete', () => {
  test('names the finalizers that hold an object', async () => {
    const ref = await given({
      ...configMap('held'),
      metadata: { name: 'held', finalizers: ['example.com/hold'] },
    });
    expect((await commitOne(deletion(ref))).warnings.join()).toContain('example.com/hold');
    expect(await failureOf(commitOne(deletion(ref), { wait: true, timeout: 3 }))).toMatchObject({
      code: 'Timeout',
      message: expect.stringContaining('example.com/hold'),
    });
    await patch(ref, { metadata: { finalizers: null } }, 'merge');
  });

  test('leaves a newer object of the same name', async () => {
    const ref = await given(configMap('reborn'));
    const plan = await deletion(ref);
    await ns.kubectl('delete', 'configmap', 'reborn');
    await given(configMap('reborn'));
    expect((await failureOf(commitOne(plan))).message).toContain(
      'Another object has taken its name',
    );
    expect(await ns.kubectl.get('configmap', 'reborn')).not.toBeNull();
  });

  test.for([
    ['Background', 0],
    ['Foreground', 0],
    ['Orphan', 1],
  ])('a Job with %s leaves %i pods', async ([propagationPolicy, left]) => {
    const name = propagationPolicy.toLowerCase();
    const ref = await given(
      object('batch/v1', 'Job', name, {
        spec: {
          template: podTemplate(name, { unscheduled: true, spec: { restartPolicy: 'Never' } }),
        },
      }),
    );
    const pods = () => ns.kubectl.list('pods', `--selector=app=${name}`);
    await eventually(async () => (await pods()).length === 1);
    await commitOne(deletion(ref, { propagationPolicy }), { wait: true, timeout: 100 });
    await eventually(async () =>
      expect((await pods()).map(({ metadata }) => metadata.ownerReferences)).toEqual(
        Array(left).fill(undefined),
      ),
    );
  });

  test('says what goes with a Namespace', async (context) => {
    const own = await freshNamespace(context);
    await own.kubectl.create(['a', 'b', 'c'].map((name) => deployment(name, { replicas: 0 })));
    const warnings = await warningsOf(
      deletion(refOf('default', object('v1', 'Namespace', own.name, {}))),
    );
    expect(warnings.join()).toMatch(
      new RegExp(`^Everything in ${own.name} is deleted with it: .*3 deployments`),
    );
  });

  test('says what goes with a CustomResourceDefinition', async () => {
    await given(object(`${group}/v1`, 'Gadget', 'counted', {}));
    const warnings = await warningsOf(deletion(refOf('default', definition(group, 'Gadget'))));
    expect(warnings.join()).toMatch(
      /^Every Gadget in the cluster is deleted with it: [1-3] objects?\.$/,
    );
  });
});
