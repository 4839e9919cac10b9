import { describe, expect, test } from 'vitest';
import {
  locateServerMessages,
  conflictsOf,
  planDeleteManifests,
  printYaml,
  readInput,
  inlineSourcesOf,
  withoutServerFields,
} from '../../src/ops';
import { resolveManifests } from '../../src/ops/manifest';
import { planApply } from '../../src/ops/plan';
import {
  admitOnly,
  configMap,
  definition,
  deployment,
  eventually,
  isWrite,
  kubectl,
  onSandbox,
  pod,
  recordRequests,
  uniqueName,
  useNamespace,
} from '../support';
import { committer, failureOf, preview, signal, useClusters } from '../support/ops';

const open = useClusters();
const ns = useNamespace('apply');

async function resolve(manifest, options = {}) {
  const manifests = await readInput({ texts: inlineSourcesOf(manifest) }, signal);
  return resolveManifests(await open(), manifests, { namespace: ns.name, ...options }, signal);
}
const plan = async (manifest, options = {}) =>
  planApply(await open(), await resolve(manifest, options), options, signal);
const apply = async (manifest, options = {}) =>
  committer.commit(await plan(manifest, options), { origin: 'call', signal, ...options });
async function remove(manifest) {
  const objects = await resolve(manifest, { allowUnserved: true });
  const options = { propagationPolicy: 'Background' };
  const deletion = await planDeleteManifests(await open(), objects, options, signal);
  return committer.commit(deletion, { origin: 'call', signal });
}

const summary = (outcomes) => outcomes.map(({ ref, action }) => `${ref.kind} ${action}`);
const idle = (name, options = {}) =>
  deployment(name, { replicas: 0, unscheduled: true, ...options });
const object = (kind, name, rest = {}) => ({ apiVersion: 'v1', kind, metadata: { name }, ...rest });
const containerOf = (workload) => workload.spec.template.spec.containers[0];
/** Until then the controller may write its revision annotation at any moment. */
const observed = (name) => ns.kubectl.ready(`deployment/${name}`);
const ownersOf = async (kind, name) =>
  (await ns.kubectl.get(kind, name, '--show-managed-fields')).metadata.managedFields.map(
    ({ manager }) => manager,
  );

describe.concurrent('applying', () => {
  test('creates, leaves alone and configures, and a dry run writes nothing', async () => {
    expect(summary(await apply(configMap('plain', { a: '1' })))).toEqual(['ConfigMap created']);
    expect(summary(await apply(configMap('plain', { a: '1' })))).toEqual(['ConfigMap unchanged']);
    const [dry] = await apply(configMap('plain', { b: '2' }), { dryRun: true });
    expect([dry.action, dry.before.data, dry.object.data]).toEqual([
      'configured',
      { a: '1' },
      { b: '2' },
    ]);
    expect((await ns.kubectl.get('configmap', 'plain')).data).toEqual({ a: '1' });
  });

  test('never assumes a namespace, prefers the manifest’s, and drops a cluster-scoped one', async () => {
    await expect(resolve(configMap('lost'), { namespace: undefined })).rejects.toThrow(
      'ConfigMap lost has no namespace',
    );
    const scoped = { ...object('Namespace', 'x'), metadata: { name: 'x', namespace: 'y' } };
    const resolved = await resolve([configMap('own', {}, 'elsewhere'), scoped]);
    expect(resolved.map(({ ref }) => ref.namespace)).toEqual(['elsewhere', undefined]);
  });

  test('writes nothing if a document is broken, unknown, removed or written twice', async () => {
    const first = `${printYaml(configMap('never'))}---\n`;
    for (const [second, message] of [
      ['kind: [', /line 7/],
      ['{apiVersion: v1, kind: Nope, metadata: {name: a}}', /line 7.*no kind "Nope"/],
      ['{apiVersion: apps/v1beta1, kind: Deployment, metadata: {name: a}}', /1\.16\. Use apps\/v1/],
      [printYaml(configMap('never', { a: 'b' })), /line 7.*also at line 1/],
    ]) {
      await expect(apply(first + second)).rejects.toThrow(message);
    }
    expect(await ns.kubectl.get('configmap', 'never')).toBeNull();
  });

  test('orders a batch, defers what cannot be validated, and deletes in reverse', async (context) => {
    const name = uniqueName('batch');
    const group = `${name}.example.com`;

    const batch = [
      printYaml(pod('p', { unscheduled: true, spec: { serviceAccountName: 'robot' } })),
      `{apiVersion: ${group}/v1, kind: Gauge, metadata: {name: g}, spec: {big: 9223372036854775807}}`,
      printYaml(object('ServiceAccount', 'robot')),
      printYaml(object('Namespace', name)),
      printYaml(definition(group, 'Gauge')),
    ]
      .map((text) => `${text}\n---\n`)
      .join('')
      .replaceAll(/^metadata:\n {2}name: (p|robot)\n|(?<=metadata: \{)/gm, (head) =>
        head ? `${head}  namespace: ${name}\n` : `namespace: ${name}, `,
      );
    context.onTestFinished(() =>
      kubectl('delete', `ns/${name}`, `crd/gauges.${group}`, '--ignore-not-found', '--wait=false'),
    );

    const dry = await apply(batch, { dryRun: true });
    expect(dry.map(({ warnings }) => /needs Namespace/.test(warnings.join()))).toEqual([
      false,
      false,
      true,
      true,
      true,
    ]);
    const outcomes = await apply(batch, { validate: true });
    const kinds = ['Namespace', 'CustomResourceDefinition', 'ServiceAccount', 'Pod', 'Gauge'];
    expect(summary(outcomes)).toEqual(kinds.map((kind) => `${kind} created`));
    expect(printYaml(outcomes[4].object)).toContain('big: 9223372036854775807');
    expect(await kubectl('get', `--raw=/apis/${group}/v1/namespaces/${name}/gauges/g`)).toContain(
      '"big":9223372036854775807',
    );
    expect(summary(await remove(batch))).toEqual(
      kinds.toReversed().map((kind) => `${kind} deleted`),
    );
  });

  test('deleting what is absent, or of a kind that is gone, is no error', async () => {
    const gone = { apiVersion: 'gone.example.com/v1', kind: 'Gone', metadata: { name: 'a' } };
    expect(summary(await remove([configMap('absent'), gone]))).toEqual([
      'Gone absent',
      'ConfigMap absent',
    ]);
  });

  test('reports each object of a partial failure, which validate prevents', async () => {
    const batch = [configMap('half'), configMap('Bad_Name')];
    const checked = await failureOf(apply(batch, { validate: true }));
    expect(summary(checked.outcomes)).toEqual(['ConfigMap skipped', 'ConfigMap failed']);
    expect(await ns.kubectl.get('configmap', 'half')).toBeNull();
    const partial = await failureOf(apply(batch));
    expect([partial.code, ...summary(partial.outcomes)]).toEqual([
      'Rejected',
      'ConfigMap created',
      'ConfigMap failed',
    ]);
  });

  test('applies the output of kubectl get, to the same object and under another name', async () => {
    const job = { ...idle('copied'), apiVersion: 'batch/v1', kind: 'Job' };
    job.spec = { suspend: true, template: job.spec.template };
    job.spec.template.spec.restartPolicy = 'Never';
    await ns.kubectl.create([
      idle('copied'),
      job,
      object('Service', 'copied', { spec: { ports: [{ port: 80 }] } }),
    ]);
    await observed('copied');
    const text = await ns.kubectl(
      'get',
      'deploy,job,svc',
      'copied',
      '-oyaml',
      '--show-managed-fields',
    );
    await ns.kubectl('label', 'deploy,job,svc', 'copied', 'newer=version');
    expect((await apply(text)).map(({ action }) => action)).toEqual(Array(3).fill('unchanged'));
    expect((await apply(text.replaceAll('copied', 'clone'))).map(({ action }) => action)).toEqual(
      Array(3).fill('created'),
    );
  });

  test('removes a stringData key that is left out, and shows no value', async () => {
    const secret = (stringData) => object('Secret', 'plain', { stringData });
    await apply(secret({ a: 'één', b: 'two' }));
    const [outcome] = await apply(secret({ a: 'één' }));
    expect((await ns.kubectl.get('secret', 'plain')).data).toEqual({
      a: Buffer.from('één').toString('base64'),
    });
    expect(outcome.object.data).toEqual({ a: '***' });
    const { message } = await failureOf(apply(secret({ pin: 987654 })));
    expect(message).toContain('stringData.pin must be text');
    expect(message).not.toContain('987654');
    await expect(apply(object('Secret', 'plain', { data: { a: 'plain!' } }))).rejects.toThrow(
      'data.a must be base64',
    );
  });

  test.runIf(onSandbox)(
    'reads many objects with one list, and writes each once',
    async (context) => {
      const namespace = uniqueName('many');
      context.onTestFinished(() => kubectl('delete', 'ns', namespace, '--wait=false'));
      await kubectl('create', 'ns', namespace);
      const requests = recordRequests({ namespace });
      await apply(
        Array.from({ length: 40 }, (_, index) => configMap(`c${index}`)),
        { namespace },
      );
      const ours = (await requests()).filter(({ userAgent }) => !userAgent.startsWith('kube-'));
      expect([ours.length, ours.filter(isWrite).length]).toEqual([41, 40]);
    },
  );
});

describe.concurrent('owners', () => {
  test('adopts from client-side apply, with a preview that is what then happens', async () => {
    const env = [
      { name: 'A', value: '1' },
      { name: 'B', value: '2' },
    ];
    await ns.kubectl.apply(idle('adopted', { labels: { old: 'x' }, container: { env } }));
    await observed('adopted');
    await ns.kubectl('label', 'deploy/adopted', 'theirs=kept');
    const wanted = idle('adopted', { container: { env: [{ name: 'A', value: '3' }] } });

    await expect(apply(wanted, { adopt: false })).rejects.toMatchObject({ code: 'Blocked' });
    await failureOf(apply({ ...wanted, spec: { ...wanted.spec, replicas: 'many' } }));
    const [previewed] = await apply(wanted, { dryRun: true });
    const [applied] = await apply(wanted);

    const live = await ns.kubectl.get('deploy', 'adopted');
    expect(containerOf(live).env).toEqual([{ name: 'A', value: '3' }]);
    expect(live.metadata.labels).toEqual({ app: 'adopted', theirs: 'kept' });
    expect(JSON.stringify(live)).not.toContain('last-applied');
    expect(await ownersOf('deploy', 'adopted')).not.toContain('kubectl-client-side-apply');
    expect(withoutServerFields(previewed.object)).toEqual(withoutServerFields(applied.object));
  });

  test('previews an adoption whose leftovers would be invalid, and one that ignores a field', async () => {
    await ns.kubectl.apply(idle('recreated', { labels: { old: 'kept' } }));
    await observed('recreated');
    const wanted = idle('recreated');
    wanted.spec.strategy = { type: 'Recreate' };
    const [previewed] = await apply(wanted, { dryRun: true, ignoreLabels: ['old'] });
    const [applied] = await apply(wanted, { ignoreLabels: ['old'] });
    expect([applied.object.spec.strategy, applied.object.metadata.labels.old]).toEqual([
      { type: 'Recreate' },
      'kept',
    ]);
    expect(withoutServerFields(previewed.object)).toEqual(withoutServerFields(applied.object));
  });

  test('a refused adoption leaves the object to kubectl', async () => {
    await ns.kubectl.apply(configMap('kept', { a: '1' }));
    await failureOf(apply(configMap('kept', { 'bad key': '1' })));
    expect(await ownersOf('configmap', 'kept')).toEqual(['kubectl-client-side-apply']);
  });

  test('an ignored label, annotation or field keeps its live value, whoever owns it', async () => {
    const first = idle('ignoring', { replicas: 1 });
    Object.assign(first.metadata, {
      labels: { mine: 'a', theirs: 'a' },
      annotations: { 'a.io/b': 'a' },
    });
    await apply(first);
    await ns.kubectl('label', '--overwrite', 'deploy/ignoring', 'theirs=live');
    const second = idle('ignoring', { image: 'localhost/other:1' });
    second.metadata.labels = { theirs: 'b', absent: 'b', fresh: 'b' };
    await apply(second, {
      ignoreLabels: ['mine', 'theirs', 'absent'],
      ignoreAnnotations: ['a.io/b'],
      ignoreFields: ['/spec/replicas', '/spec/template/spec/containers/0/image', '/spec/no/such/0'],
    });
    const live = await ns.kubectl.get('deploy', 'ignoring');
    expect(live.metadata.labels).toEqual({ mine: 'a', theirs: 'live', fresh: 'b' });
    expect(live.metadata.annotations['a.io/b']).toBe('a');
    expect([live.spec.replicas, containerOf(live).image]).toEqual([1, containerOf(first).image]);
  });

  test('ignoring new items of a list leaves the other items in', async () => {
    const withEnv = (...names) =>
      idle('items', { container: { env: names.map((name) => ({ name, value: 'x' })) } });
    await apply(withEnv('A'));
    const ignoreFields = [0, 1, 1].map((at) => `/spec/template/spec/containers/0/env/${at}`);
    const [{ object }] = await apply(withEnv('B', 'C', 'A'), { ignoreFields });
    expect(containerOf(object).env).toEqual([{ name: 'A', value: 'x' }]);
  });

  test('adoption leaves what kubectl create set, as kubectl does', async () => {
    await ns.kubectl.create(configMap('older', { a: '1', created: '1' }));
    await ns.kubectl.apply(configMap('older', { a: '1', created: '1', applied: '1' }));
    const [{ object }] = await apply(configMap('older', { a: '1' }));
    expect(object.data).toEqual({ a: '1', created: '1' });
  });

  test('a conflict names each field and owner, and can be left or taken', async () => {
    const wanted = configMap('shared', { a: '1', b: '1', c: '1' });
    await apply(wanted);
    await ns.kubectl('patch', 'cm/shared', '-p', '{"data":{"a":"2"}}', '--field-manager=alice');
    await ns.kubectl('patch', 'cm/shared', '-p', '{"data":{"c":"2"}}', '--field-manager=kubeops');
    await apply(configMap('shared', { b: '2' }), { fieldManager: 'bob', forceConflicts: true });

    const error = await failureOf(apply(wanted));
    expect(error.code).toBe('Conflict');
    expect(error.message).toMatch(/data\.a is owned by alice/);
    expect(
      conflictsOf(error.outcomes[0].error)
        .map(({ owner }) => owner)
        .sort(),
    ).toEqual(['alice', 'bob']);

    await apply(wanted, { ignoreFields: ['/data/a', '/data/b'] });
    expect((await ns.kubectl.get('cm', 'shared')).data).toEqual({ a: '2', b: '2', c: '1' });
    await apply(wanted, { forceConflicts: true });
    expect((await ns.kubectl.get('cm', 'shared')).data).toEqual(wanted.data);
  });

  test('takes over its own scale and patch without asking, and keeps what it never named', async () => {
    await apply(idle('own'));
    const patch = (body, ...flags) =>
      ns.kubectl(
        'patch',
        'deploy/own',
        '--type=merge',
        '-p',
        JSON.stringify(body),
        '--field-manager=kubeops',
        ...flags,
      );
    await patch({ spec: { replicas: 2 } }, '--subresource=scale');
    await patch({ spec: { minReadySeconds: 7 } });
    await apply(idle('own'));
    expect((await ns.kubectl.get('deploy', 'own')).spec).toMatchObject({
      replicas: 0,
      minReadySeconds: 7,
    });
  });
});

describe.concurrent('the line of a complaint', () => {
  const web = (name) => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
  labels:
    app.kubernetes.io/name: web
spec:
  replicas: 0
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      containers:
        - name: first
          image: localhost/busybox:1
        - name: second
          image: localhost/busybox:1
          env:
            - name: PORT
              value: "80"
          ports:
            - containerPort: 80
          resources:
            limits:
              memory: 1Gi
`;

  async function blamed(text, options = {}) {
    const objects = await resolve(text, options);
    const [outcome] = await preview(await planApply(await open(), objects, {}, signal), { signal });
    return (await locateServerMessages(objects[0].manifest, outcome)).map(
      ({ severity, start, end }) => `${severity} ${text.slice(start, end)}`,
    );
  }

  test.each([
    ['unknown field', 'replicas: 0', 'replicaz: 0'],
    [
      'unknown field in a keyed item',
      '- containerPort: 80',
      '- containerPort: 80\n              nme: x',
      'nme: x',
    ],
    ['wrong type', 'replicas: 0', 'replicas: none'],
    ['number for text', 'value: "80"', 'value: 80'],
    ['invalid value', 'containerPort: 80', 'containerPort: 80000'],
    ['invalid label', 'app.kubernetes.io/name: web', 'app.kubernetes.io/name: not valid'],
    ['missing namespace', 'name: lines', 'name: lines\n  namespace: nowhere', 'namespace: nowhere'],
    ['invalid quantity', 'memory: 1Gi', 'memory: 1GB'],
  ])('%s', async (_, good, bad, line = bad) => {
    expect(await blamed(web('lines').replace(good, bad))).toEqual([`error ${line}`]);
  });

  test('several faults at once', async () => {
    const text = web('lines')
      .replace('replicas: 0', 'replicas: x')
      .replace('value: "80"', 'value: 80');
    expect((await blamed(text)).sort()).toEqual(['error replicas: x', 'error value: 80']);
  });

  test('immutable field', async () => {
    await apply(web('frozen'));
    expect(await blamed(web('frozen').replaceAll('app: web', 'app: other'))).toEqual([
      'error selector',
    ]);
  });

  test('warning', async () => {
    const text = `${web('lines')}      nodeSelector:\n        beta.kubernetes.io/os: linux\n`;
    expect(await blamed(text)).toEqual(['warning beta.kubernetes.io/os: linux']);
  });

  test('admission denial', async (context) => {
    const name = uniqueName('few-replicas');
    const validations = [
      { expression: 'object.spec.replicas != 9' },
      { expression: 'object.spec.replicas != 8', message: 'The spec has too many replicas' },
    ];
    await admitOnly(context, validations, {
      resource: 'apps/deployments',
      operation: 'CREATE',
      name,
    });
    const text = web(name).replace('replicas: 0', 'replicas: 9');
    await eventually(async () => expect(await blamed(text)).toEqual(['error replicas: 9']));
    expect(await blamed(text.replace('replicas: 9', 'replicas: 8'))).toEqual(['error replicas: 8']);
  });
});

describe.concurrent('between the read and the write', () => {
  const commit = async (planned) =>
    (await committer.commit(planned, { origin: 'call', signal }))[0].action;
  const annotate = (name, ...args) =>
    ns.kubectl('annotate', `deploy/${name}`, '--overwrite', ...args);

  test("a controller's bookkeeping is no change of ours", async () => {
    await apply(idle('counted'));
    await ns.kubectl.ready('deploy/counted');
    const planned = await plan(idle('counted'));
    const annotations = { 'deployment.kubernetes.io/max-replicas': '7' };
    const patch = JSON.stringify({ metadata: { annotations } });
    await ns.kubectl('patch', 'deploy/counted', '--subresource=status', '-p', patch);
    expect(await commit(planned)).toBe('unchanged');
  });

  test("nor is a colleague's field, and it hides none of ours", async () => {
    await apply(idle('shared'));
    const same = await plan(idle('shared'));
    const other = await plan(idle('shared', { image: 'localhost/busybox:2' }));
    await annotate('shared', 'theirs=1');
    expect([await commit(same), await commit(other)]).toEqual(['unchanged', 'configured']);
  });
});
