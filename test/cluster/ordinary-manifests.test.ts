// What client-side kubectl apply takes, and server-side apply alone would refuse or misread.
import { describe, expect, test } from 'vitest';
import { conflictsOf, printYaml, resolveField, withoutServerFields } from '../../src/ops';
import {
  configMap,
  deployment,
  eventually,
  kubectl,
  secret,
  service,
  uniqueName,
  useNamespace,
  workload,
} from '../support';
import { applyIn } from '../support/applying';
import { failureOf, useCluster } from '../support/ops';

const ns = useNamespace('ordinary');
const admin = useCluster();

const apply = async (manifest, options = {}) =>
  (await applyIn(admin.cluster, ns.name, manifest, options))[0];
const idle = (name, options = {}, spec = {}) => {
  const object = deployment(name, { replicas: 0, ...options });
  return { ...object, spec: { ...object.spec, ...spec } };
};
const podSpecOf = (object) => object.spec.template.spec;
const live = ({ kind, metadata }) => ns.kubectl.get(kind, metadata.name, '--show-managed-fields');
const edit = ({ kind, metadata }, operations, manager = 'alice') =>
  ns.kubectl(
    'patch',
    kind,
    metadata.name,
    '--type=json',
    `--field-manager=${manager}`,
    '-p',
    JSON.stringify(operations),
  );
const set = (path, value) => [{ op: 'add', path, value }];
const MAIN = '/spec/template/spec/containers/0';

/** Applies, and checks that the preview had said the same. */
async function applyAsPreviewed(manifest, options = {}) {
  const previewed = await apply(manifest, { ...options, dryRun: true });
  const applied = await apply(manifest, options);
  expect([previewed.action, previewed.object.spec]).toEqual([applied.action, applied.object.spec]);
  return applied;
}

describe.concurrent('a default that the manifest rules out', () => {
  test('goes when a Deployment turns to Recreate, and is recreated with RollingUpdate', async () => {
    await apply(idle('recreate'));
    await ns.kubectl('set', 'env', 'deploy/recreate', 'THEIRS=1');
    const recreating = idle('recreate', {}, { strategy: { type: 'Recreate' } });
    await applyAsPreviewed(recreating);
    const stored = await live(recreating);
    expect(stored.spec.strategy).toEqual({ type: 'Recreate' });
    expect(podSpecOf(stored).containers[0].env).toEqual([{ name: 'THEIRS', value: '1' }]);
    expect((await apply(recreating)).action).toBe('unchanged');
    expect((await apply(idle('recreate'))).object.spec.strategy.type).toBe('RollingUpdate');
  });

  test('goes when a StatefulSet turns to OnDelete', async () => {
    const stateful = (spec) => workload('StatefulSet', 'stateful', {}, { replicas: 0, ...spec });
    await apply(stateful({}));
    const { object } = await applyAsPreviewed(stateful({ updateStrategy: { type: 'OnDelete' } }));
    expect(object.spec.updateStrategy).toEqual({ type: 'OnDelete' });
  });

  test('stays, with its owners, if the apply is refused for another reason', async () => {
    const owners = async () =>
      (await live(idle('refused'))).metadata.managedFields.filter(
        ({ manager }) => manager === 'kubeops',
      );
    await apply(idle('refused'));
    await ns.kubectl.ready('deploy/refused');
    const before = await owners();
    const bad = idle('refused', {}, { strategy: { type: 'Recreate' }, minReadySeconds: -1 });
    expect((await failureOf(apply(bad, { dryRun: true }))).message).not.toContain('rollingUpdate');
    expect((await failureOf(apply(bad))).message).toContain('minReadySeconds');
    expect(await owners()).toEqual(before);
  });
});

describe.concurrent("someone else's field that the manifest rules out", () => {
  const probe = { readinessProbe: { tcpSocket: { port: 80 } } };
  const fromField = { fieldRef: { fieldPath: 'metadata.name' } };

  test.for([
    [
      'port',
      service('port', { ports: [{ name: 'http', port: 80 }] }),
      set('/spec/ports/0/port', 8081),
      'spec.ports[8081/TCP]',
    ],
    ['unnamed port', service('unnamed'), set('/spec/ports/0/port', 8081), 'spec.ports[8081/TCP]'],
    [
      "container's port",
      idle('named', { container: { ports: [{ name: 'http', containerPort: 80 }] } }),
      set(`${MAIN}/ports/0/containerPort`, 81),
      'ports[81/TCP]',
    ],
    [
      'variable',
      idle('variable', { container: { env: [{ name: 'A', value: 'x' }] } }),
      set(`${MAIN}/env/0`, { name: 'A', valueFrom: fromField }).concat({
        op: 'remove',
        path: `${MAIN}/env/1`,
      }),
      'env[A].valueFrom',
    ],
    [
      'probe',
      idle('probe', { container: probe }),
      set(`${MAIN}/readinessProbe`, { exec: { command: ['true'] } }),
      'readinessProbe.exec',
    ],
    [
      'volume',
      idle('volume', { spec: { volumes: [{ name: 'v', emptyDir: {} }] } }),
      set('/spec/template/spec/volumes', [{ name: 'v', configMap: { name: 'c' } }]),
      'volumes[v].configMap',
    ],
  ])('a %s is a conflict, which can be left or taken', async ([, manifest, operations, theirs]) => {
    const { object: first } = await apply(manifest);
    await edit(manifest, operations);
    const edited = (await live(manifest)).spec;

    const error = await failureOf(apply(manifest));
    expect(error).toMatchObject({
      code: 'Conflict',
      message: expect.stringContaining(`${theirs}, which is owned by alice`),
    });
    const places = conflictsOf(error.outcomes[0].error).map(({ field }) =>
      resolveField(manifest, field),
    );
    expect(places.map(({ exact }) => exact)).toEqual([true]);
    await apply(manifest, { ignoreFields: places.map(({ path }) => `/${path.join('/')}`) });
    expect((await live(manifest)).spec).toEqual(edited);

    await applyAsPreviewed(manifest, { forceConflicts: true });
    expect((await live(manifest)).spec).toEqual(first.spec);
    expect((await apply(manifest)).action).toBe('unchanged');
  });

  test('is taken without a question if it was an edit from here', async () => {
    const manifest = service('own', { ports: [{ name: 'http', port: 80 }] });
    await apply(manifest);
    await edit(manifest, set('/spec/ports/0/port', 8081), 'kubeops');
    expect((await apply(manifest)).object.spec.ports).toMatchObject([{ port: 80 }]);
  });

  test("leaves that owner's other fields, and an ignored port number", async () => {
    const manifest = service('others', { ports: [{ name: 'http', port: 80, targetPort: 80 }] });
    await apply(manifest);
    await edit(manifest, [
      ...set('/spec/ports/0/port', 8081),
      ...set('/spec/ports/-', { name: 'metrics', port: 9000 }),
    ]);
    expect((await apply(manifest, { ignoreFields: ['/spec/ports/0/port'] })).action).toBe(
      'unchanged',
    );
    const { object } = await applyAsPreviewed(manifest, { forceConflicts: true });
    expect(object.spec.ports.map(({ port }) => port).sort()).toEqual([80, 9000]);
  });
});

describe.concurrent('a null', () => {
  const withNulls = (name, disk = null, cpu = null) =>
    idle(name, {
      spec: { nodeSelector: { disk } },
      container: { resources: { limits: { cpu, memory: '64Mi' } } },
    });

  test('is not stored, and removes what the manifest had set', async () => {
    for (const before of [undefined, withNulls('nulls', 'ssd', '1')]) {
      if (before) await apply(before);
      await apply(withNulls('nulls'));
      const spec = podSpecOf(await live(idle('nulls')));
      expect([spec.nodeSelector, spec.containers[0].resources]).toEqual([
        undefined,
        { limits: { memory: '64Mi' } },
      ]);
    }
    expect((await apply(configMap('nulls', { a: null, b: '' }))).object.data).toEqual({ b: '' });
    await apply(secret('nulls', { a: null, b: '' }));
    expect((await live(secret('nulls'))).data).toEqual({ b: '' });
  });

  test("removes someone else's value only when forced", async () => {
    const manifest = configMap('cleared', { a: null, b: '1' });
    await apply(manifest);
    await edit(manifest, set('/data/a', 'theirs'));
    await expect(apply(manifest)).rejects.toThrow('data.a is owned by alice');
    expect((await apply(manifest, { ignoreFields: ['/data/a'] })).action).toBe('unchanged');
    expect((await apply(manifest, { forceConflicts: true })).object.data).toEqual({ b: '1' });
  });

  test('leaves defaults and annotations alone', async () => {
    await ns.kubectl.create(idle('defaults'));
    await ns.kubectl('rollout', 'restart', 'deploy/defaults');
    await ns.kubectl.ready('deploy/defaults');
    const manifest = idle('defaults', { container: { resources: null } }, { strategy: null });
    Object.assign(manifest.spec.template.metadata, { annotations: null, creationTimestamp: null });
    expect((await apply(manifest)).action).toBe('unchanged');
  });
});

test.concurrent('the rules of an aggregated role are left to its controller', async (context) => {
  const name = uniqueName('aggregated');
  const head = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole' };
  const rules = [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }];
  const labels = { [name]: 'true' };
  const roles = [
    {
      ...head,
      metadata: { name },
      aggregationRule: { clusterRoleSelectors: [{ matchLabels: labels }] },
      rules: [],
    },
    { ...head, metadata: { name: `${name}-part`, labels }, rules },
  ];
  context.onTestFinished(() => kubectl('delete', 'clusterrole', name, `${name}-part`));
  await apply(roles);
  await eventually(async () => expect((await live(roles[0])).rules).toEqual(rules));
  expect(await apply(roles)).toMatchObject({ action: 'unchanged', object: { rules } });
});

describe.concurrent('a key twice in a list', () => {
  const env = (...pairs) => pairs.map(([name, value]) => ({ name, value }));
  const text = (name, container) => printYaml(idle(name, { container }));
  const linesOf = (yaml, part) =>
    yaml.split('\n').flatMap((line, index) => (line.includes(part) ? index + 1 : []));

  test.for(['new', 'from-kubectl'])('applies the last to a %s object, and warns', async (name) => {
    const yaml = text(name, {
      env: env(['LOG', 'info'], ['B', 'b'], ['LOG', 'debug']),
      ports: [{ containerPort: 80 }, { containerPort: 80 }],
    });
    if (name === 'from-kubectl') await ns.kubectl.apply(yaml);
    const { object, warnings } = await applyAsPreviewed(yaml);
    const [first, last] = linesOf(yaml, 'name: LOG');
    expect(warnings.join()).toContain(`env[LOG] is on line ${first} and again on line ${last}`);
    expect(podSpecOf(object).containers[0]).toMatchObject({
      env: env(['B', 'b'], ['LOG', 'debug']),
      ports: [{ containerPort: 80 }],
    });
  });

  test('does not shift what is ignored', async () => {
    const twice = (b) => text('shift', { env: env(['A', '1'], ['A', '2'], ['B', b], ['C', b]) });
    await apply(twice('old'));
    const { object } = await apply(twice('new'), { ignoreFields: [`${MAIN}/env/2/value`] });
    expect(podSpecOf(object).containers[0].env).toEqual(
      env(['A', '2'], ['B', 'old'], ['C', 'new']),
    );
  });

  test.for([
    ['env[PATH]', 'name: PATH', { env: env(['PATH', '/a'], ['PATH', '$(PATH):/b']) }],
    [
      'ports[80/TCP]',
      'containerPort',
      {
        ports: [
          { containerPort: 80, name: 'a' },
          { containerPort: 80, name: 'b' },
        ],
      },
    ],
  ])('is refused with both lines if the first %s matters', async ([field, part, container]) => {
    const yaml = text('matters', container);
    const [first, last] = linesOf(yaml, part);
    expect(await failureOf(apply(yaml))).toMatchObject({
      code: 'InvalidManifest',
      location: { line: first },
      message: expect.stringContaining(`${field} is on line ${first} and again on line ${last}`),
    });
  });
});

test.concurrent(
  'a value that equals the live one is no conflict, and keeps its owner',
  async () => {
    const spelled = (image) =>
      idle('equal', {
        image,
        container: {
          resources: { requests: { cpu: 0.5, memory: '1024Mi' } },
          env: [{ name: 'POD', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }],
        },
      });
    await ns.kubectl.create(spelled(), '--field-manager=alice');
    await ns.kubectl.ready('deploy/equal');
    const ownedByAlice = async () =>
      (await live(spelled())).metadata.managedFields.find(({ manager }) => manager === 'alice');
    const [before, owned] = [await live(spelled()), await ownedByAlice()];

    const { outcomes } = await failureOf(apply(spelled('localhost/other:1')));
    expect(conflictsOf(outcomes[0].error).map(({ field }) => field.split('.').at(-1))).toEqual([
      'image',
    ]);
    expect(withoutServerFields((await apply(spelled())).object)).toEqual(
      withoutServerFields(before),
    );
    expect(await ownedByAlice()).toEqual(owned);
  },
);
