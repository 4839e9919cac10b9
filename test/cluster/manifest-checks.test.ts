import fc from 'fast-check';
import pLimit from 'p-limit';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import {
  computeCompletion,
  definitionsAt,
  hasHttpStatus,
  Lookups,
  printYaml,
  valueAt,
  withValueAt,
  type FieldPath,
  type KubeObject,
} from '../../src/ops';
import { requestJson, resourcePath } from '../../src/ops/cluster';
import { servedSchema } from '../../src/ops/schema';
import {
  configMap,
  deployment,
  eventually,
  freshNamespace,
  kubectl,
  limitedUser,
  onSandbox,
  uniqueName,
  useNamespace,
} from '../support';
import { atCursor, check, surroundingsFor } from '../support/language';
import { clusterFor, relayedClusterFor, signal, useCluster } from '../support/ops';
import { richDefinition, richSamples } from '../support/rich-samples';
import { SHOP, shopWith } from '../support/shop';

const ns = useNamespace('checks');
const admin = useCluster();

describe('what is called an error, the server refuses', () => {
  const group = `${uniqueName('checks')}.example.com`;
  const samples: KubeObject[] = richSamples(group);
  let lookups: Lookups;

  beforeAll(async () => {
    await kubectl.apply(richDefinition(group));
    await eventually(async () => !!(await servedSchema(admin.cluster, samples.at(-1)!, signal)));
    lookups = new Lookups(admin.cluster, signal, Infinity);
  });
  afterAll(() => kubectl('delete', 'crd', `gadgets.${group}`, '--wait=false'));

  async function isAccepted(type: KubeObject, body: unknown): Promise<boolean> {
    const { connection, discovery } = admin.cluster;
    const path = resourcePath(await discovery.require(type, signal), { namespace: ns.name });
    const query = { dryRun: 'All', fieldValidation: 'Strict' };
    return requestJson(connection.transport, { method: 'POST', path, query, body, signal }).then(
      () => true,
      (error) =>
        [400, 422].some((code) => hasHttpStatus(error, code)) ? false : Promise.reject(error),
    );
  }

  async function errorsIn(object: unknown): Promise<string[]> {
    const findings = await check(printYaml(object), { lookups, namespace: ns.name });
    return findings.filter(({ severity }) => severity === 'error').map(({ message }) => message);
  }

  function pathsIn(value: unknown, at: FieldPath = []): FieldPath[] {
    if (typeof value !== 'object' || value === null) return [];
    return Object.entries(value).flatMap(([key, child]) => {
      const path = [...at, Array.isArray(value) ? Number(key) : key];
      return /^(apiVersion|kind)$/.test(path.join()) ? [] : [path, ...pathsIn(child, path)];
    });
  }

  const VALUES = [undefined, null, '', 'Not_A Name', 'other', '1GB', '9Ei', 7, 0.5, true, [], {}];
  const CHANGES: ((sample: KubeObject, path: FieldPath) => unknown)[] = [
    ...VALUES.map((value) => (sample, path) => withValueAt(sample, path, value)),
    (sample, path) =>
      typeof path.at(-1) === 'number'
        ? withValueAt(sample, [...path.slice(0, -1), 99], valueAt(sample, path))
        : withValueAt(sample, [...path.slice(0, -1), `${path.at(-1)}!`], valueAt(sample, path)),
  ];

  /** Gives how many of the changed objects had an error. */
  async function judge(cases: [KubeObject, FieldPath, number][]): Promise<number> {
    const verdicts = await pLimit(4).map(cases, async ([sample, path, change]) => {
      const changed = CHANGES[change](sample, path);
      const [error] = await errorsIn(changed);
      const isFalse = error !== undefined && (await isAccepted(sample, changed));
      return { error, isFalse, where: `${sample.kind} ${path.join('.')}, change ${change}` };
    });
    expect(
      verdicts.filter(({ isFalse }) => isFalse).map(({ where, error }) => `${where}: ${error}`),
    ).toEqual([]);
    return verdicts.filter(({ error }) => error).length;
  }

  test('the samples are right to both', async () => {
    for (const sample of samples) {
      expect([sample.kind, await errorsIn(sample)]).toEqual([sample.kind, []]);
      await eventually(() => isAccepted(sample, sample));
    }
  });

  // KUBEOPS_TEST_ALL=1 tries every change in every place, which takes minutes.
  test('after a random change to a sample', { timeout: 900_000 }, async () => {
    const all = samples.flatMap((sample) =>
      pathsIn(sample).flatMap((path) =>
        CHANGES.map((_, change) => [sample, path, change] as [KubeObject, FieldPath, number]),
      ),
    );
    const drawn = fc.sample(fc.noBias(fc.nat(all.length - 1)), { seed: 20, numRuns: 500 });
    const cases = process.env.KUBEOPS_TEST_ALL ? all : drawn.map((index) => all[index]);
    expect(await judge(cases)).toBeGreaterThan(cases.length / 3);
  });
});

test.runIf(onSandbox)('nothing that kubectl prints has an error', async () => {
  const twice = deployment('twice', { replicas: 0 });
  twice.spec.template.spec.containers[0].env = [{ name: 'A' }, { name: 'A' }];
  await ns.kubectl.create(twice);
  const kinds =
    'deploy,rs,sa,cm,nodes,clusterroles,apiservices,flowschemas,priorityclasses,ipaddresses';
  const text = await ns.kubectl('get', kinds, '--output=yaml', '--show-managed-fields');
  const findings = await check(text, { lookups: new Lookups(admin.cluster), namespace: ns.name });
  expect(findings.filter(({ severity }) => severity === 'error')).toEqual([]);
  expect(findings).toContainEqual(expect.objectContaining({ code: 'duplicate-item' }));
});

describe('between objects', () => {
  const messages = async (text: string, cluster = admin.cluster, namespace = ns.name) =>
    (await check(text, { lookups: new Lookups(cluster), namespace })).map(({ message }) => message);
  const toLive = (key: string) =>
    shopWith('configMapKeyRef: { name: settings, key: level }', `secretKeyRef: { ${key} }`);

  beforeAll(() =>
    ns.kubectl.create([
      { ...configMap('live', {}), kind: 'Secret', stringData: { password: 'hunter2' } },
      deployment('idle', { replicas: 0 }),
    ]),
  );

  test('what is in the workspace or on the target is not missing', async () => {
    for (const text of [
      SHOP,
      toLive('name: live, key: password'),
      toLive('name: none, key: a, optional: true'),
      shopWith('{ app: web }\n  ports:\n    - port: 80\n      targetPort: http', '{ app: idle }'),
    ])
      expect(await messages(text)).toEqual([]);
  });

  test.for([
    [toLive('name: lvie, key: a'), 'There is no Secret "lvie" WHERE. Did you mean "live"?'],
    [
      toLive('name: live, key: pasword'),
      'Secret "live" has no key "pasword" WHERE. Did you mean "password"?',
    ],
    [shopWith('key: level', 'key: other'), 'ConfigMap "settings" has no key "other" WHERE.'],
    [
      shopWith('  volumes:', '  serviceAccountName: robot\n      volumes:'),
      'There is no ServiceAccount "robot" WHERE.',
    ],
    [shopWith('{ app: web }', '{ app: none }'), 'No workload WHERE has the labels app=none.'],
    [shopWith('{ app: web }', '{ app: idle }'), 'None of the selected pods has the port http.'],
    [
      `${SHOP}---\napiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata: { name: a }
spec: { defaultBackend: { service: { name: front, port: { number: 81 } } } }`,
      'Service "front" has no port "81" WHERE.',
    ],
  ])('what is in neither is (%#)', async ([text, message]) => {
    const where = `in the workspace or on default/${ns.name}`;
    expect(await messages(text)).toEqual([message.replace('WHERE', where)]);
  });

  test('a user who may not ask is told nothing, and one who may only get is', async (context) => {
    const { name, kubectl } = await freshNamespace(context);
    await kubectl.create(configMap('unlisted', {}));
    const { kubeconfig } = await limitedUser(name, [
      { apiGroups: [''], resources: ['configmaps'], verbs: ['get'] },
    ]);
    const cluster = await clusterFor(context, { kubeconfig });
    const told = (text: string) => messages(text, cluster, name);
    await expect.poll(() => told(shopWith('name: settings,', 'name: none,'))).toHaveLength(1);
    expect(await told(toLive('name: none, key: a'))).toEqual([]);
    expect(await told(shopWith('{ app: web }', '{ app: none }'))).toEqual([]);
  });

  test.runIf(onSandbox)('many names cost one list, which brings no values', async (context) => {
    const { relay, cluster } = await relayedClusterFor(context);
    const names = Array.from({ length: 30 }, (_, index) => `{ name: registry-${index} }`);
    const text = shopWith('  volumes:', `  imagePullSecrets: [${names}]\n      volumes:`);
    expect(await messages(text, cluster)).toHaveLength(30);
    expect(relay.requests({ url: '/secrets' })).toMatchObject([
      { headers: { accept: expect.stringContaining('PartialObjectMetadataList') } },
    ]);
  });

  test('live names and keys are offered and followed', async () => {
    const given = { lookups: new Lookups(admin.cluster), namespace: ns.name };
    const around = await surroundingsFor(SHOP, given);
    const settled = <T>(work: () => T) => around.answer(work, () => 60_000);
    const offered = async (marked: string) =>
      (await settled(() => computeCompletion(...atCursor(toLive(marked)), around)))?.suggestions;
    expect(await offered('name: ¦')).toMatchObject([{ label: 'live' }]);
    const keys = await offered('name: live, key: ¦');
    expect(keys).toEqual([
      { type: 'name', label: 'password', snippet: 'password', detail: `default/${ns.name}` },
    ]);
    const [text, offset] = atCursor(toLive('name: li¦ve'));
    expect(await settled(() => definitionsAt({ text }, offset, around))).toEqual([
      { live: { apiVersion: 'v1', kind: 'Secret', name: 'live', namespace: ns.name } },
    ]);
  });
});
