import fc from 'fast-check';
import pLimit from 'p-limit';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import {
  computeCompletion,
  definitionsAt,
  hasHttpStatus,
  Lookups,
  printYaml,
  type KubeObject,
} from '../../src/ops';
import { requestJson, resourcePath } from '../../src/ops/cluster';
import { withoutNulls } from '../../src/ops/model';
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
import { COMMON_MISTAKES } from '../support/common-mistakes';
import { atCursor, check, surroundingsFor } from '../support/language';
import { mistakesIn, type Mistake } from '../support/mistakes';
import { clusterFor, relayedClusterFor, signal, useCluster } from '../support/ops';
import { richDefinition, richSamples } from '../support/rich-samples';
import { SHOP, shopWith } from '../support/shop';

const ns = useNamespace('checks');
const admin = useCluster();

/** What the server refuses and no check marks, by the server's words. */
const LEFT_TO_THE_SERVER = [
  // These depend on the request, or on how the cluster is set up.
  /does not match the namespace sent/,
  /not configured for dual-stack/,
  /to use `Unmasked`/,
  /unsupported scope applied/,
  // These are within an embedded object or a CRD's schema, which have no schema themselves.
  /spec\.inner\.(?:kind|metadata\.name): Invalid/,
  /JSONSchemaProps|items: Required value/,
  /must be of type byte: ""/,
];

describe('the checks and a dry run agree', () => {
  const group = `${uniqueName('checks')}.example.com`;
  const samples: KubeObject[] = richSamples(group, ns.name);
  let lookups: Lookups;

  beforeAll(async () => {
    await kubectl.apply(richDefinition(group));
    await eventually(async () => !!(await servedSchema(admin.cluster, samples.at(-1)!, signal)));
    lookups = new Lookups(admin.cluster, signal, Infinity);
  });
  afterAll(() => kubectl('delete', 'crd', `gadgets.${group}`, '--wait=false'));

  async function refusalOf(type: KubeObject, body: unknown): Promise<string | undefined> {
    const { connection, discovery } = admin.cluster;
    const path = resourcePath(await discovery.require(type, signal), { namespace: ns.name });
    const query = { dryRun: 'All', fieldValidation: 'Strict' };
    return requestJson(connection.transport, { method: 'POST', path, query, body, signal }).then(
      () => undefined,
      (error) =>
        [400, 422].some((code) => hasHttpStatus(error, code))
          ? error.message
          : Promise.reject(error),
    );
  }

  async function marksIn(object: unknown) {
    const findings = await check(printYaml(object), { lookups, namespace: ns.name });
    return findings.filter(({ code }) => code !== 'missing-object');
  }

  async function judge({ sample, label, make }: Mistake) {
    const changed = make();
    const [marks, refusal] = await Promise.all([marksIn(changed), refusalOf(sample, changed)]);
    const error = marks.find(({ severity }) => severity === 'error');
    if (refusal === undefined) return error ? `False: ${label}: ${error.message}` : 'accepted';
    if (marks.length > 0) return 'marked';
    // An apply leaves out the fields that are null.
    const asApplied = await refusalOf(sample, withoutNulls(changed));
    const isExcused = !asApplied || LEFT_TO_THE_SERVER.some((words) => words.test(asApplied));
    return isExcused ? 'left' : `Missed: ${label}: ${asApplied}`;
  }

  test('that the samples are right', async () => {
    for (const sample of samples) {
      expect([sample.kind, await marksIn(sample)]).toEqual([sample.kind, []]);
      await expect.poll(() => refusalOf(sample, sample)).toBeUndefined();
    }
  });

  // KUBEOPS_TEST_ALL=1 tries all of them, which takes minutes.
  test('on one mistake in a sample', { timeout: 900_000 }, async () => {
    const all = mistakesIn(samples);
    const seed = Number(process.env.KUBEOPS_TEST_SEED ?? 20);
    const drawn = fc.sample(fc.noBias(fc.nat(all.length - 1)), { seed, numRuns: 1000 });
    const cases = process.env.KUBEOPS_TEST_ALL ? all : drawn.map((index) => all[index]);
    const verdicts = await pLimit(4).map(cases, judge);
    const share = (verdict: string) =>
      verdicts.filter((each) => each === verdict).length / cases.length;
    expect(verdicts.filter((verdict) => /^(False|Missed)/.test(verdict))).toEqual([]);
    expect(share('marked')).toBeGreaterThan(0.5);
    expect(share('accepted')).toBeGreaterThan(0.2);
    expect(share('left')).toBeLessThan(0.01);
  });

  test.for(COMMON_MISTAKES)('on %s', async ([, text, marked]) => {
    const object = parse(text);
    const [marks, refusal] = await Promise.all([marksIn(object), refusalOf(object, object)]);
    expect(refusal === undefined).toBe(marked === undefined);
    expect(marks.map(({ severity, marked }) => `${severity} ${marked}`)).toEqual(
      [marked ?? []].flat().map((each) => `error ${each}`),
    );
  });
});

test.runIf(onSandbox)('nothing that kubectl prints has an error', async () => {
  const twice = deployment('twice', { replicas: 0 });
  twice.spec.template.spec.containers[0].env = [{ name: 'A' }, { name: 'A' }];
  await ns.kubectl.create(twice);
  const kinds =
    'deploy,rs,sa,cm,nodes,crd,clusterrolebindings,clusterroles,apiservices,flowschemas,priorityclasses,ipaddresses';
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
      shopWith(
        '{ app: web }\n  ports:\n    - port: 80\n      targetPort: http',
        '{ app: idle }\n  clusterIP: None',
      ),
    ])
      expect(await messages(text)).toEqual([]);
  });

  test("a selector may have the labels that a workload's controller adds", async () => {
    const ofOnePod = (pod: string) =>
      shopWith(
        'selector: { app: web }',
        `selector: { statefulset.kubernetes.io/pod-name: ${pod}, app: web }`,
      );
    const asSet = (text: string) => text.replace('kind: Deployment', 'kind: StatefulSet');
    expect(await messages(asSet(ofOnePod('web-0')))).toEqual([]);
    expect(await messages(asSet(ofOnePod('db-0')))).toEqual([
      expect.stringContaining('No workload'),
    ]);
    expect(await messages(ofOnePod('web-0'))).toEqual([expect.stringContaining('No workload')]);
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
