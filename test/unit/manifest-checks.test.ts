import { describe, expect, test } from 'vitest';
import { mayHoldManifests, printYaml } from '../../src/ops';
import { check } from '../support/language';
import { definition } from '../support/manifests';
import { lineOf, SHOP, shopWith } from '../support/shop';

const summary = async (...args: Parameters<typeof check>) =>
  (await check(...args)).map(({ severity, code, marked }) => `${severity} ${code} ${marked}`);

test('a correct manifest has no finding', async () => {
  expect(await check(SHOP)).toEqual([]);
});

describe('one mistake gives one finding, on its line', () => {
  // The last is what the quick fix makes of the mistake, if it has one.
  const MISTAKES: [from: string, to: string, finding: string, fixed?: string][] = [
    ['replicas: 0', 'replcias: 0', 'error unknown-field replcias', 'replicas: 0'],
    ['mountPath:', 'mountpath:', 'error unknown-field mountpath', 'mountPath:'],
    ['replicas: 0', 'colour: 0', 'error unknown-field colour'],
    ['replicas: 0', 'replicas: two', 'error wrong-type two'],
    ['replicas: 0', 'replicas: "2"', 'error wrong-type "2"', 'replicas: 2'],
    ["value: '8080'", 'value: 080', 'error wrong-type 080', 'value: "080"'],
    ['level: info', 'level: off', 'error wrong-type off', 'level: "off"'],
    ['emptyDir: {}', 'emptyDir: [a]', 'error wrong-type emptyDir'],
    ['Policy: Never', 'Policy: never', 'error bad-value never', 'Policy: Never'],
    ['memory: 64Mi', 'memory: 1GB', 'error bad-value 1GB', 'memory: 1Gi'],
    ['memory: 64Mi', 'memory: 100m', 'warning resources 100m', 'memory: 100Mi'],
    ['cpu: 100m', 'cpu: 501m', 'error resources 501m'],
    ['httpGet:\n              port: http', 'httpGet: { path: / }', 'error missing-field httpGet'],
    ['name: front', 'name: My_Front', 'error bad-name My_Front', 'name: my-front'],
    ['tier: front', 'tier: the front', 'error bad-name the front', 'tier: the-front'],
    ['tier: front', 'a/b/c: front', 'error bad-name a/b/c'],
    ['name: LEVEL', 'name: "PORT"', 'warning duplicate-item "PORT"'],
    [
      '- port: 80',
      '- { name: a, port: 80, targetPort: 8080 }\n    - name: b\n      port: 0x50',
      'error duplicate-item 0x50',
    ],
    ['targetPort: http', 'targetPort: "8080"', 'error wrong-type "8080"', 'targetPort: 8080'],
    ['httpGet:', 'httpget:', 'error unknown-field httpget', 'httpGet:'],
    ['app: web\n', 'app: wbe\n', 'error selector-mismatch wbe'],
    ['name: pages\n', 'name: page\n', 'error missing-part page', 'name: pages\n'],
    ['port: http', 'port: htp', 'warning missing-part htp', 'port: http'],
    ['targetPort: http', 'targetPort: 9090', 'warning missing-object 9090'],
    ['kind: Service', 'kind: Servcie', 'error unknown-kind Servcie', 'kind: Service'],
    ['apps/v1', 'app/v1', 'error unknown-kind app/v1', 'apps/v1'],
    ['kind: Service', 'knd: Service', 'error unknown-field knd', 'kind: Service'],
    ['apiVersion: apps', 'apiversion: apps', 'error unknown-field apiversion', 'apiVersion: apps'],
  ];

  test.for(MISTAKES)('%s as %s', async ([from, to, finding, fixed]) => {
    const text = shopWith(from, to);
    expect(await summary(text)).toEqual([finding]);
    const [found] = await check(text);
    const lastLineOf = (part: string) => part.trimEnd().split('\n').length - 1;
    expect(found.line).toBe(lineOf(SHOP, from) + lastLineOf(to));
    expect(found.fixed).toBe(fixed && shopWith(from, fixed));
    const withCrLf = await check(`\uFEFF${text.replaceAll('\n', '\r\n')}`);
    expect(withCrLf).toMatchObject([{ line: found.line, marked: found.marked }]);
  });

  test('in an item of a List, and in JSON', async () => {
    const item = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' } };
    const list = { apiVersion: 'v1', kind: 'List', items: [item, { ...item, dta: {} }] };
    expect(await check(printYaml(list))).toMatchObject([{ line: 12, marked: 'dta' }]);
    const [found] = await check(JSON.stringify(list, null, 2));
    expect(JSON.parse(found.fixed!).items[1]).toEqual({ ...item, data: {} });
  });

  test("no message quotes a Secret's value", async () => {
    const secret = 'apiVersion: v1\nkind: Secret\nmetadata: { name: a }\n';
    const found = await check(`${secret}data: { a: hunter2! }\nstringData: { b: 424242 }`);
    expect(found.map(({ message }) => message)).toEqual([
      'a must be base64.',
      'b must be a string. Without quotes, this is a number.',
    ]);
  });
});

test('a slip in the key kind or apiVersion leaves a text a manifest, and other YAML none', () => {
  expect(mayHoldManifests('apiVersion: v1\nkidn: Pod\n')).toBe(true);
  expect(mayHoldManifests('\uFEFFapiVerison: v1\nkind: Pod\n')).toBe(true);
  expect(mayHoldManifests('apiVersion: v2\nname: chart\nversion: 1.0.0\n')).toBe(false);
  expect(mayHoldManifests('kind: pipeline\nversion: 1\n')).toBe(false);
});

describe('nothing is wrong with', () => {
  test.for([
    ['replicas: 0', 'replicas: ${REPLICAS}'],
    ['name: front', 'name: "{{ name }}"'],
    ['memory: 64Mi', 'memory: $(MEMORY)'],
    ['memory: 64Mi', 'memory: 1288490188800m'],
    ['cpu: 100m', 'cpu: 500m'],
    ['replicas: 0', 'replicas: null'],
    ['Policy: Never', 'Policy: ""'],
    ['name: front', 'generateName: front-'],
    ['targetPort: http', 'targetPort: ${PORT}'],
    ['key: level', 'key: not-known-offline'],
    ['name: settings,', 'name: not-known-offline,'],
    ['selector: { app: web }', 'selector: { app: not-known-offline }'],
  ])('%s as %s', async ([from, to]) => {
    expect(await check(shopWith(from, to))).toEqual([]);
  });
});

describe('a rule between fields', () => {
  const service = (spec: string, metadata = '') =>
    `apiVersion: v1\nkind: Service\nmetadata: { name: a${metadata} }\nspec: { ${spec} }\n`;
  const ports = 'ports: [{ port: 80, nodePort: 30080 }]';
  const listed = (as: string) => ({
    files: { '/project/kustomization.yaml': `${as}: [app.yaml]` },
  });

  test('says what the other field is', async () => {
    expect(await check(service(ports))).toMatchObject([
      { message: 'nodePort cannot be set when type is ClusterIP, which is the default.' },
    ]);
  });

  test('is silent where the other field is misspelt or not known yet', async () => {
    expect(await summary(service(`tpye: NodePort, ${ports}`))).toEqual([
      'error unknown-field tpye',
    ]);
    expect(await summary(service(`type: Nodeport, ${ports}`))).toEqual([
      'error bad-value Nodeport',
    ]);
    expect(await summary(service(`type: $TYPE, ${ports}`))).toEqual([]);
    expect(await summary(service(ports), listed('patchesStrategicMerge'))).toEqual([]);
    expect(await summary(service(ports), listed('resources'))).toEqual(['warning conflict 30080']);
  });

  test('misses no field within a placeholder', async () => {
    const claim =
      'apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: { name: a }\nspec:\n  accessModes: [ReadWriteOnce]\n';
    expect(await summary(claim)).toEqual(['error missing-field spec']);
    expect(await summary(`${claim}  resources: $RESOURCES`)).toEqual([]);
  });

  test('lets a stored Service change its type', async () => {
    expect(await summary(service(ports, ", resourceVersion: '1'"))).toEqual([]);
  });

  test('only warns of what depends on the cluster', async () => {
    expect(await summary(service('type: NodePort, ports: [{ port: 80, nodePort: 8080 }]'))).toEqual(
      ['warning bad-value 8080'],
    );
  });
});

describe('kustomize', () => {
  const partial = `apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  template:
    spec:
      containers:
        - name: server
`;
  const listedIn = (kustomization: string) => ({
    file: '/project/base/web.yaml',
    files: { '/project/prod/kustomization.yaml': kustomization },
  });

  test('alone, a part of an object lacks fields', async () => {
    expect(await summary(partial)).toEqual([
      'error missing-field spec',
      'error missing-field name',
    ]);
  });

  test.for(['patches: [{ path: ../base/web.yaml }]', 'patchesStrategicMerge: [../base/web.yaml]'])(
    'with %s it lacks none, but its fields are checked',
    async (listing) => {
      expect(await summary(partial, listedIn(listing))).toEqual([]);
      expect(await summary(`${partial}          imgae: a`, listedIn(listing))).toEqual([
        'error unknown-field imgae',
      ]);
    },
  );

  test('a patch is also known by its directives or its name', async () => {
    expect(await summary(`${partial}          $patch: delete`)).toEqual([]);
    expect(await summary(`${partial}      nodeSelector: { $patch: replace }`)).toEqual([]);
    expect(await summary(partial, { file: '/project/cpu-patch.yaml' })).toEqual([]);
    expect(await summary(partial, { file: '/project/dispatch.yaml' })).toHaveLength(2);
  });

  test('a base may leave its selector to common labels, and the rest to an overlay', async () => {
    expect(await summary(partial, listedIn('resources: [../base/web.yaml]'))).toEqual([
      'warning missing-field name',
    ]);
  });
});

describe('a custom kind', () => {
  const gadget = (spec: string) =>
    `apiVersion: example.com/v1\nkind: Gadget\nmetadata: { name: a }\nspec: ${spec}\n`;
  const spec = {
    type: 'object',
    required: ['size', 'mode'],
    properties: {
      size: { type: 'integer' },
      cpu: {
        'x-kubernetes-int-or-string': true,
        pattern: String.raw`^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))m?$`,
      },
      slow: { type: 'string', pattern: '^(a+)+$' },
      broken: { type: 'string', pattern: '(' },
      mode: { type: 'string', default: 'on' },
      free: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
    },
  };
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec } } };
  const files = { '/project/crd.yaml': printYaml(definition('example.com', 'Gadget', { schema })) };

  test('gets one hint without a schema', async () => {
    expect(await summary(`${gadget('{}')}---\n${gadget('1')}`)).toEqual([
      'hint unknown-kind Gadget',
    ]);
  });

  test('takes a fraction of a quantity only in quotes', async () => {
    expect(await check(gadget('{ size: 1, cpu: 0.5 }'), { files })).toMatchObject([
      {
        severity: 'error',
        message: expect.stringContaining('needs quotes'),
        fixed: gadget('{ size: 1, cpu: "0.5" }'),
      },
    ]);
    expect(await check(gadget('{ size: 1, cpu: "0.5" }'), { files })).toEqual([]);
  });

  test('is held to a pattern that would take years to backtrack, and not to a broken one', async () => {
    const text = gadget(`{ size: 1, broken: b, slow: ${'a'.repeat(80)}b }`);
    expect(await check(text, { files })).toMatchObject([
      { message: 'slow must match the pattern ^(a+)+$.' },
    ]);
  });

  test("is checked by the workspace's CRD", async () => {
    expect(await summary(gadget('{ size: 1, free: { any: 1 } }'), { files })).toEqual([]);
    expect(await summary(gadget('{ mode: 1, other: 1 }'), { files })).toEqual([
      'error unknown-field other',
      'error missing-field spec',
      'error wrong-type 1',
    ]);
  });
});
