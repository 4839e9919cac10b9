// Input of a few kilobytes that stands for gigabytes or for hours.
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { capped } from '../support/capped';

const ALIASES = 'Aliases expand to more than';
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
/** A flow list whose last item stands for 9 to the power of `levels` values. */
const laughs = (levels) =>
  `[&a0 [x], ${times(levels, (n) => `&a${n + 1} [${times(9, () => `*a${n}`)}]`)}]`;
const merges = (levels) =>
  `{m0: &m0 {a: b}, ${times(levels, (n) => `m${n + 1}: &m${n + 1} {<<: [${times(9, () => `*m${n}`)}]}`)}}`;

describe('YAML', () => {
  const crd = (spec) => `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gears.example.com}
spec:
  group: example.com
  names: {kind: Gear, plural: gears}
  versions:
    - name: v1
      schema: {openAPIV3Schema: {type: object, properties: {spec: ${spec}}}}
`;
  const gear = (spec) =>
    `apiVersion: example.com/v1\nkind: Gear\nmetadata: {name: a}\nspec: ${spec}\n`;
  const pod = (volumes, containers, mounts) => `apiVersion: v1
kind: Pod
metadata: {name: a}
spec:
  volumes: [&v {name: volume-one}, ${times(volumes, () => '*v')}]
  containers:
    - &c {name: a, image: a, volumeMounts: [&m {name: volume-two, mountPath: /a}, ${times(mounts, () => '*m')}]}
${'    - *c\n'.repeat(containers)}`;

  /** The findings in `text`, with `other` as a file of the workspace that is not open. */
  const findings = (text, other = '') =>
    capped(
      async ({ Workspace, validateInput, signal }, { text, other }) => {
        const workspace = new Workspace();
        await workspace.set('/project/other.yaml', other);
        const texts = [{ text, file: '/project/open.yaml' }];
        const found = await validateInput({ texts }, { workspace }, signal);
        return found.map(({ message }) => message);
      },
      { text, other },
    );

  test('a CRD that is not open, with aliases in an enum, defines nothing', async () => {
    expect(await findings(gear('y1'), crd(`{enum: ${laughs(9)}}`))).toEqual([
      expect.stringContaining('No schema is known for Gear'),
    ]);
  });

  test('an enum just below the limit gives short messages, for however many values', async () => {
    const values = `[&v y1, ${times(600, () => '*v')}]`;
    const found = await findings(
      gear(`[&l ${values}, ${times(30, () => '*l')}]`),
      crd(`{type: array, items: {type: array, items: {enum: ${laughs(3)}}}}`),
    );
    expect(found[0]).toContain('must be one of');
    expect(found[0].length).toBeLessThan(1000);
  });

  test('a Pod with aliased volumes is refused above the limit, and checked below it', async () => {
    expect(await findings(pod(400, 200, 400))).toEqual([expect.stringContaining(ALIASES)]);
    expect(await findings(pod(1500, 40, 300))).toHaveLength(500);
  });

  test('such a Pod costs nothing while it is not open', async () => {
    const service =
      'apiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec: {selector: {a: b}, clusterIP: None}';
    const ports = `[&p {containerPort: 1}, ${times(3000, () => '*p')}]`;
    const other = `apiVersion: v1\nkind: Pod\nmetadata: {name: a, labels: {a: b}}
spec: {containers: [&c {ports: ${ports}}, ${times(3000, () => '*c')}]}`;
    expect(await findings(service, other)).toEqual([]);
  });

  const READERS = {
    manifest: ({ parseValue }, text) => Object.keys(parseValue(text)),
    variables: async ({ readVariables }, text) => Object.keys(await readVariables({ text })),
    from_yaml: ({ renderTemplate }, text) =>
      renderTemplate({ text: '{{ text | from_yaml | list }}' }, { text }),
    kubeconfig: ({ contextsInFile }, text) => {
      const file = `${process.argv[1]}.kubeconfig`;
      process.mainModule.require('node:fs').writeFileSync(file, text);
      return contextsInFile(file);
    },
  };

  describe.for(Object.keys(READERS))('the reader of a %s', (name) => {
    test.for([
      ['lists', laughs(9), ALIASES],
      ['merges', merges(12), ALIASES],
      ['one long text', `[&t ${'x'.repeat(9000)}, ${times(3000, () => '*t')}]`, ALIASES],
      ['an alias inside its anchor', '&a [*a]', 'inside its own anchor'],
      ['brackets', '['.repeat(20_000) + ']'.repeat(20_000), 'limit of 200 levels'],
    ])('refuses %s', async ([, value, reason]) => {
      expect(await capped(READERS[name], `a: ${value}\n`)).toContain(reason);
    });

    test('takes one anchor that is used a thousand times', async () => {
      const text = `a: &a {b: c}\nd: [${times(1000, () => '*a')}]\n`;
      expect(await capped(READERS[name], text)).toBeTypeOf('object');
    });
  });
});

test('a schema that requires one field many times over has it once', async () => {
  const required = await capped(({ kindsDefinedBy }) => {
    const schema = { openAPIV3Schema: { required: Array(9).fill('a') } };
    const spec = { group: 'a.b', names: { kind: 'A' }, versions: [{ name: 'v1', schema }] };
    return kindsDefinedBy({ spec })[0].schema.required;
  });
  expect(required).toEqual(['a']);
});

describe('a template', () => {
  const big = "('a' * 4000000)";
  const doubled = (make) =>
    `{% set n = namespace(v=[1]) %}{% for _ in range(60) %}{% set n.v = ${make} %}{% endfor %}`;
  const [lists, maps] = [doubled('[n.v, n.v]'), doubled("{'a': n.v, 'b': n.v}")];

  const render = async ({ renderTemplate }, text) =>
    (await renderTemplate({ text }, {})).text.length;

  test('that maps a filter over a long list is refused for its size, and not for its time', async () => {
    const text = "{{ range(100000)|map('center',1000000)|map('upper')|list }}";
    expect(await capped(render, text)).toMatch(/limit of (2 million steps|256 MB of memory)/);
  });

  test.for([
    `{{ ([${big}] * 100000)|sort|length }}`,
    `{{ ([${big}] * 120)|join|upper|length }}`,
    `{{ ([${big}] * 120)|to_json|length }}`,
    `{{ ([${big}] * 120)|to_yaml|length }}`,
    `{{ ('{0}' * 120).format(${big})|length }}`,
    `{{ ${big}|regex_replace('.+', '\\\\g<0>' * 120)|upper|length }}`,
    `{{ ${big}|regex_findall('(((((.)))))')|length }}`,
    "{{ ('a\\n' * 100000)|indent(5000)|upper|length }}",
    "{{ ('a' * 60000000)|list|length }}",
    "{{ '%.500000000d' % 1 }}",
    "{{ ('[' ~ '[],' * 2000000 ~ '1]')|from_yaml|length }}",
    "{{ ('[' ~ '{},' * 2500000 ~ '1]')|from_json|length }}",
    '{{ []|zip_longest(*([range(100000)] * 10000))|length }}',
    '{{ range(1000000)|product(*([[1]] * 1000))|length }}',
    '{{ ([range(100000)] * 10000)|sum(start=[])|length }}',
    "{{ ([{'a': range(100000)}] * 10000)|subelements('a')|length }}",
    "{{ ([{'a': range(100000)}] * 10000)|combine(list_merge='append')|length }}",
    '{% set l = range(1000000) %}{% set all = [] %}{% for _ in range(999) %}{% set m = [] %}{% do m.extend(l) %}{% do all.append(m) %}{% endfor %}',
    `${lists}{{ n.v }}`,
    `${lists}{{ n.v|flatten }}`,
    `${lists}{{ n.v == n.v }}`,
    `${maps}{{ n.v|to_nice_json }}`,
    `${maps}{{ n.v|to_nice_yaml }}`,
    `${maps}{{ n.v|pprint }}`,
    `${maps}{{ n.v|combine(n.v, recursive=true) }}`,
    "{{ ('a' * 50 ~ '!') is match('(a+)+$') }}",
    "{{ ('a' * 50 ~ '!')|regex_replace('(a+)+$') }}",
  ])('%s is refused', async (text) => {
    expect(await capped(render, text)).toMatch(/^InvalidManifest: .* the limit of /);
  });
});

describe('Helm records', () => {
  const HEAD = '{"info": {"status": "deployed"}, "chart": {"metadata": {"name": "a"}}';
  /** The message or the manifest's length, for each of `count` that are read at once. */
  const decode = (json, count = 1) =>
    capped(
      ({ decodeRecord }, { release, count }) => {
        const holder = {
          apiVersion: 'v1',
          kind: 'ConfigMap',
          metadata: { name: 'a' },
          data: { release },
        };
        const read = () =>
          decodeRecord(holder).then(
            ({ manifest = '' }) => manifest.length,
            ({ message }) => message,
          );
        return Promise.all(Array.from({ length: count }, read));
      },
      { release: gzipSync(json).toString('base64'), count },
    );

  test('forty that unpack hugely are each refused', async () => {
    const results = await decode(`${HEAD}, "manifest": "${'a'.repeat(60e6)}"}`, 40);
    expect(results).toEqual(times(40, () => expect.stringContaining('unpacks to more than')));
  });

  test('eighty large ones are read a few at a time', async () => {
    const results = await decode(`${HEAD}, "manifest": "${'a'.repeat(8e6)}"}`, 80);
    expect(results).toEqual(times(80, () => 8e6));
  });

  test.for([
    ['values', `[${'{},'.repeat(2.5e6)}1]`, 'million values'],
    ['levels', '['.repeat(1e5) + ']'.repeat(1e5), 'levels'],
  ])('one with too many %s is refused', async ([, value, reason]) => {
    expect(await decode(`${HEAD}, "config": {"a": ${value}}}`)).toEqual([
      expect.stringContaining(reason),
    ]);
  });

  test('null is nothing, as it is to helm', async () => {
    expect(await decode(`${HEAD}, "manifest": null, "hooks": null, "config": null}`)).toEqual([0]);
  });

  test.for(['"manifest": 5', '"hooks": {}', '"hooks": [{"events": 1}]', '"config": []'])(
    'one with %s is damaged',
    async (field) => {
      expect(await decode(`${HEAD}, ${field}}`)).toEqual(['ConfigMap a is damaged.']);
    },
  );
});
