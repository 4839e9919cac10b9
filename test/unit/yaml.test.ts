import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseJson, parseValue, locate, printYaml } from '../../src/ops';
import { parseManifests } from '../../src/ops/manifest';
import { readOrdinary } from '../../src/ops/manifest/yaml/ordinary';
import { parseSyntax } from '../../src/ops/manifest/yaml/syntax';
import cases from '../fixtures/yaml-cases.json';
import { jsonValue } from '../support/json-values';

const HEAD = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\n';
const objectsOf = (text) => parseManifests(text).manifests.map(({ object }) => object);

function faultOf(text) {
  try {
    return parseManifests(text, 'a.yaml');
  } catch (error) {
    return error;
  }
}

describe('reads what kubectl 1.34.3 read', () => {
  test.each(cases)('$name', ({ yaml, json, error }) => {
    if (error) expect(faultOf(yaml)).toMatchObject({ code: 'InvalidManifest' });
    else expect(objectsOf(yaml)).toEqual(parseJson(json));
  });

  test('an integer beyond 64 bits is a float', () => {
    expect(parseValue('[18446744073709551615, -9223372036854775809]')).toEqual([
      2 ** 64,
      -(2 ** 63),
    ]);
  });
});

describe('the quick reader', () => {
  // An anchor sends a document to the full reader.
  const readFully = (text) => parseValue(`&whole\n${text}`);

  test('takes an everyday manifest', () => {
    const text = `${HEAD}data: # note\r\n  mode: 0644\n  "on": yes\n  run: |\n    x && y\nlist: [{a: b}]`;
    expect(readOrdinary(text)).toEqual(readFully(text));
  });

  test.each([
    '[a]: b',
    'a: {{ b }}',
    '~: a',
    '1.0: a',
    '<<: {a: b}',
    'a: .inf',
    'a: !!str 1',
    'a:\n- b:\n  -\n- c',
    'a: [b:]',
  ])('leaves %j to the full one', (text) => expect(readOrdinary(text)).toBeUndefined());

  test('gives what the full one gives', () => {
    const agree = (value) => {
      const text = printYaml({ value });
      const quick = readOrdinary(text);
      fc.pre(quick !== undefined);
      expect(quick).toEqual(readFully(text));
    };
    fc.assert(fc.property(jsonValue, agree), { seed: 4, numRuns: 300 });
  });
});

describe('faults', () => {
  test.each([
    [`${HEAD}---\n${HEAD}data:\n\ta: b\n`, 'a.yaml:11:1: Tabs are not allowed'],
    [`${HEAD}data:\r\n  a: b: c\r\n`, 'a.yaml:6:6: A key cannot start here'],
    [`${HEAD}---\n# note\napiVersion: v1\n`, 'a.yaml:7:1: The object has no kind'],
    ['```yaml\n' + HEAD, 'a.yaml:1:1: This is a Markdown fence'],
    [HEAD.replace(' ', '\u00a0'), 'a.yaml:1:1: This line has a no-break space'],
    ['apiVersion: v1\nkind: List\nitems:\n- 3\n', 'a.yaml:4:3: Expected a Kubernetes object'],
    ['{"kind": "A",\n "a": [1 }', 'a.yaml:2:10:'],
  ])('%j has its file, line and column', (text, start) => {
    expect(faultOf(text).message.slice(0, start.length)).toBe(start);
  });

  test.each([
    '*hunter2',
    '|hunter2',
    '"a" hunter2',
    '!!int hunter2',
    '!hunter2!x a',
    '[a] hunter2',
  ])('the message for %s does not quote the value', (value) => {
    const { code, message } = faultOf(`${HEAD}stringData:\n  key: ${value}\n`);
    expect([code, message]).toEqual(['InvalidManifest', expect.not.stringContaining('hunter2')]);
  });

  test.each([
    [`${HEAD}data:\n  a: x\n  a: z\n`, 7, 'Duplicate key "a"'],
    ['{"apiVersion": "v1", "kind": "A",\n"kind": "B"}', 2, 'Duplicate key "kind"'],
    [`${HEAD}data:\n\u00a0\u00a0a: b\n`, 6, 'no-break space'],
    [`${HEAD}...\nlost: true\n`, 6, 'This is ignored'],
    [`${HEAD}note: caf\ufffd\n`, 5, 'not valid UTF-8'],
  ])('%j warns', (text, line, words) => {
    expect(parseManifests(text).warnings).toMatchObject([
      { message: expect.stringContaining(words), location: { line } },
    ]);
  });

  test('any jumble of syntax gives a value or an error with a place', () => {
    const jumble = fc.string({
      unit: fc.constantFrom(...'[]{},,::--  \n\na"\'\\*&!|>?#'),
      maxLength: 14,
    });
    const ends = (text) => {
      try {
        parseValue(text);
      } catch (error) {
        expect(error).toMatchObject({ code: 'InvalidManifest', location: {} });
      }
    };
    fc.assert(fc.property(jumble, ends), { seed: 4, numRuns: 3000 });
  });

  test('one value is wanted where there are two', () => {
    expect(() => parseValue('a: 1\n---\nb: 2\n')).toThrow(
      'line 3, column 1: Expected one document',
    );
  });
});

describe('limits', () => {
  const nested = (depth, inside = '') => '['.repeat(depth) + inside + ']'.repeat(depth);

  test('size', () => {
    expect(() => parseValue('a'.repeat(2 ** 26 + 1))).toThrow('limit of 64 MB');
  });

  test('tokens', () => {
    const text = 'a: b\n'.repeat(1000);
    const document = { source: { text }, start: 0, end: text.length };
    expect(parseSyntax(document, 8000).root.items).toHaveLength(1000);
    expect(() => parseSyntax(document, 6000)).toThrow('limit of 6,000 tokens');
  });

  test('depth, by brackets, dashes, JSON or aliases', () => {
    expect(parseValue(nested(200, '1')).flat(200)).toEqual([1]);
    const aliased = `a: &a ${nested(150, '1')}\nb: ${nested(150, '*a')}`;
    for (const text of [
      nested(201, '1'),
      nested(1e5),
      '- '.repeat(1e5),
      `{"a":${nested(1e5)}}`,
      aliased,
    ]) {
      expect(() => parseValue(text)).toThrow('limit of 200 levels');
    }
  });

  test('alias expansion', () => {
    const levels = Array.from({ length: 30 }, (_, n) => `- &a${n + 1} [${`*a${n},`.repeat(9)}]`);
    expect(() => parseValue(['- &a0 x', ...levels].join('\n'))).toThrow('Aliases expand to more');
    expect(parseValue(`- &a {b: c}\n${'- *a\n'.repeat(2000)}`)).toHaveLength(2001);
  });
});

describe('places', () => {
  const text = `${HEAD}---
apiVersion: v1
kind: Pod
metadata:
  labels: {app.kubernetes.io/name: web}
spec:
  containers:
    - name: a
    - name: "c]"
      image: second
      ports: [{containerPort: 53, protocol: UDP}, {containerPort: 53}]
  finalizers: [x, z]
`;
  const [, pod] = parseManifests(text).manifests;

  test.each([
    ['spec.containers[1].image', 'second'],
    ['.spec.containers[name="c]"].image', 'second'],
    ['spec.containers.image', 'second'],
    ['metadata.labels[app.kubernetes.io/name]', 'web'],
    ['.metadata.labels.app.kubernetes.io/name', 'web'],
    ['.spec.containers[1].ports[containerPort=53,protocol="TCP"]', '{containerPort: 53}'],
    ['.spec.finalizers[="z"]', 'z'],
  ])('%s', async (field, written) => {
    const { exact, value } = (await locate(pod)).placeOf(field);
    expect([exact, text.slice(value.start, value.end)]).toEqual([true, written]);
  });

  test('a field that is not written is at its nearest parent', async () => {
    const { placeOf, startOf } = await locate(pod);
    expect(placeOf('spec.containers[0].image').exact).toBe(false);
    expect(startOf(['spec', 'containers', 0, 'image'])).toMatchObject({ line: 12, column: 7 });
    expect(placeOf(['metadata', 'labels', 'constructor']).exact).toBe(false);
  });
});

describe('printing', () => {
  test('has the layout of kubectl', () => {
    const value = {
      a: [{ b: 'yes', c: ['0644', [1]] }],
      d: { e: 'x\n\n  z\n', f: {} },
      g: 2n ** 63n - 1n,
    };
    expect(printYaml(value)).toBe(
      'a:\n- b: "yes"\n  c:\n  - "0644"\n  - - 1\nd:\n  e: |\n    x\n\n      z\n  f: {}\ng: 9223372036854775807\n',
    );
  });

  test('reads back the same', () => {
    const roundTrip = (value) => void expect(parseValue(printYaml(value))).toEqual(value);
    fc.assert(fc.property(jsonValue, roundTrip), { seed: 4, numRuns: 1500 });
    roundTrip({ ['k'.repeat(2000)]: [1] });
  });
});
