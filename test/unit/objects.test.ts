import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decodeSecret, defaultPatchType, parseServicePorts, readDataSources } from '../../src/ops';
import { mergeThreeWay } from '../../src/ops/fields';
import { bundledShape } from '../../src/ops/schema';
import { tempFile } from '../support/files';

describe('the three-way merge', () => {
  const named = (...names) => names.map((name) => ({ name }));
  const tree = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, fc.constantFrom('x', 'y', 1), tie('map'), tie('list')),
    map: fc.dictionary(fc.constantFrom('a', 'b', 'c'), tie('value'), { noNullPrototype: true }),
    list: fc.uniqueArray(
      fc.record(
        { name: fc.constantFrom('p', 'q', 'r'), of: tie('value') },
        { noNullPrototype: true },
      ),
      { selector: ({ name }) => name },
    ),
  })).map;

  test('finds the same clashes from either side', () => {
    const clashes = (...sides) => mergeThreeWay(...sides).clashes.toSorted();
    fc.assert(
      fc.property(
        tree,
        tree,
        tree,
        (base, a, b) => void expect(clashes(base, a, b)).toEqual(clashes(base, b, a)),
      ),
      { seed: 1 },
    );
  });

  test('keeps changes to different fields', () => {
    fc.assert(
      fc.property(tree, tree, tree, tree, (left, right, mine, theirs) => {
        const merged = mergeThreeWay(
          { left, right },
          { left: mine, right },
          { left, right: theirs },
        );
        expect(merged).toEqual({ value: { left: mine, right: theirs }, clashes: [] });
      }),
      { seed: 1 },
    );
  });

  test.for([
    [
      'both add a first label',
      {},
      { labels: { a: '1' } },
      { labels: { b: '2' } },
      { labels: { a: '1', b: '2' } },
    ],
    [
      'I remove the last label and they add one',
      { labels: { a: '1' } },
      {},
      { labels: { a: '1', b: '2' } },
      { labels: { b: '2' } },
    ],
    ['both add an item', named('a'), named('a', 'm'), named('a', 't'), named('a', 'm', 't')],
    [
      'they insert first and I remove',
      named('a', 'b'),
      named('a'),
      named('t', 'a', 'b'),
      named('t', 'a'),
    ],
    [
      'I reorder and they add',
      named('a', 'b'),
      named('b', 'a'),
      named('a', 'b', 't'),
      named('b', 'a', 't'),
    ],
  ])('merges when %s', ([, base, mine, theirs, value]) => {
    expect(mergeThreeWay(base, mine, theirs)).toEqual({ value, clashes: [] });
  });

  test.for([
    ['one value', { a: 1 }, { a: 2 }, { a: 3 }, 'a'],
    ['a list without names', { args: ['x'] }, { args: ['x', 'm'] }, { args: ['x', 't'] }, 'args'],
    [
      'an item that one side removed',
      { env: [{ name: 'A', value: '1' }] },
      { env: [] },
      { env: [{ name: 'A', value: '2' }] },
      'env[A]',
    ],
    [
      'the order',
      { init: named('a', 'b', 'c') },
      { init: named('b', 'a', 'c') },
      { init: named('a', 'c', 'b') },
      'init',
    ],
  ])('clashes over %s', ([, base, mine, theirs, field]) => {
    expect(mergeThreeWay(base, mine, theirs)).toEqual({ value: mine, clashes: [field] });
  });
});

describe('merging with the schema', () => {
  const pod = (container) => ({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'p' },
    spec: { containers: [{ name: 'c', ...container }] },
  });
  const merge = (...sides) => mergeThreeWay(...sides.map(pod), bundledShape(pod({})));
  const ports = (...numbers) => ({ ports: numbers.map((containerPort) => ({ containerPort })) });
  const cpu = (amount) => ({ resources: { limits: { cpu: amount } } });

  test('keeps the items that each side added to a list without names', () =>
    expect(merge(ports(80), ports(80, 81), ports(80, 82))).toEqual({
      value: pod(ports(80, 81, 82)),
      clashes: [],
    }));

  test('clashes where both changed the key of an item', () =>
    expect(merge(ports(80), ports(81), ports(82)).clashes).toEqual(['spec.containers[c].ports']));

  test('takes one amount in two spellings as one value', () =>
    expect(merge(cpu('1'), cpu(0.5), cpu('500m'))).toEqual({
      value: pod(cpu(0.5)),
      clashes: [],
    }));
});

describe('an .env file', () => {
  const read = async (content) =>
    Object.fromEntries(
      [...(await readDataSources({ envFile: tempFile('.env', content) }))].map(([key, value]) => [
        key,
        String(value),
      ]),
    );
  const clean = 'A=one\nB=é #two\n';

  test.for([
    ['Windows line ends', clean.replaceAll('\n', '\r\n')],
    ['old Mac line ends', clean.replaceAll('\n', '\r')],
    ['a byte order mark', `\ufeff${clean}`],
    ['UTF-16', Buffer.from(`\ufeff${clean}`, 'utf16le')],
    ['no last line end', clean.trimEnd()],
    ['spaces, comments and export', '\n  # note\n\texport A = one  \n \nB="é" # two\n'],
  ])('reads the same with %s', async ([, content]) =>
    expect(await read(content)).toEqual({ A: 'one', B: 'é' }),
  );

  test.for([
    ['A=', ''],
    ['A= # nothing', ''],
    ['A=#fff', '#fff'],
    ['A=p#ss=w"rd', 'p#ss=w"rd'],
    ['A=$HOME', '$HOME'],
    ["A='a\\nb # c'", 'a\\nb # c'],
    ['A="a\\nb \\"c\\" \\d"', 'a\nb "c" \\d'],
    ['A="first\n  second"', 'first\n  second'],
  ])('reads %j', async ([content, value]) => expect(await read(content)).toEqual({ A: value }));

  test.for([
    [Buffer.from('A=1\nB=hunter2é', 'latin1'), 'line 2: the file is not UTF-8'],
    ['A=1\nhunter2\n', 'line 2: expected KEY=value'],
    ['A=1\n\nA=hunter2', 'line 3: A is set a second time'],
    ['A="hunter2\nB=2', 'line 1: the quote that opens the value of A is never closed'],
    ["A='it's hunter2'", 'line 1: there is text after the closing quote of A'],
  ])('is refused without being quoted: %#', async ([content, problem]) => {
    const { message } = await read(content).catch((error) => error);
    expect(message).toContain(problem);
    expect(message).not.toContain('hunter2');
  });
});

test.for([
  [{ data: { a: '1' }, encodedData: { a: 'MQ==' } }, 'The key "a" is given twice.'],
  [{ data: { 'a b': '1' } }, '"a b" is not a valid key'],
  [{ encodedData: { a: 'not base64' } }, 'encodedData.a is not base64.'],
  [{ data: { a: 'x'.repeat(2 ** 20), b: 'x' } }, 'With "b" the data is larger than 1 MiB'],
  [{ files: [{ path: 'no-such-file' }] }, 'There is no file or folder no-such-file.'],
])('data is refused: %#', ([sources, problem]) =>
  expect(readDataSources(sources)).rejects.toThrow(problem),
);

test('a decoded Secret keeps what is not text apart', () => {
  const secret = {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'a' },
    data: { text: 'w6k=', blob: '/wD+' },
  };
  expect(decodeSecret(secret)).toMatchObject({ data: { text: 'é' }, binaryData: { blob: '/wD+' } });
});

test('a custom resource under k8s.io gets a merge patch too', () => {
  expect(
    defaultPatchType({ apiVersion: 'gateway.networking.k8s.io/v1', kind: 'Gateway' }, {}),
  ).toBe('merge');
  expect(defaultPatchType({ apiVersion: 'networking.k8s.io/v1', kind: 'Ingress' }, {})).toBe(
    'strategic',
  );
});

describe("a Service's ports", () => {
  test('are named only when there are several', () => {
    expect(parseServicePorts(' 80 : http ')).toEqual([
      { port: 80, targetPort: 'http', protocol: 'TCP' },
    ]);
    expect(parseServicePorts('53, 53/UDP 443,').map(({ name }) => name)).toEqual([
      'tcp-53',
      'udp-53',
      'tcp-443',
    ]);
  });

  test.for([
    ['', 'at least one'],
    ['0', 'between'],
    ['80:70000', 'between'],
    ['http', 'not a port'],
    ['80, 80:81', 'twice'],
  ])('cannot be %j', ([text, problem]) => {
    expect(() => parseServicePorts(text)).toThrow(problem);
  });
});
