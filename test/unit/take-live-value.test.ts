import { expect, test } from 'vitest';
import { takeLiveValue } from '../../src/ops';
import { driftFields } from '../../src/ops/drift';
import { differences } from '../../src/ops/fields';
import { parseManifests } from '../../src/ops/manifest';

const HEAD = 'apiVersion: example.com/v1\nkind: Widget\nmetadata:\n  name: w # the name\n';
const managedFields = [
  { manager: 'kubectl', fieldsV1: { 'f:spec': { 'f:env': { 'k:{"name":"A"}': {} } } } },
];

/** The text after taking the first field in which the live `spec` differs. */
async function take(text: string, spec: object) {
  const manifest = parseManifests(text).manifests.at(-1);
  const live = { ...manifest.object, metadata: { name: 'w', managedFields }, spec };
  const [field] = driftFields(differences(live, manifest.object), live, manifest.object);
  const edit = await takeLiveValue(manifest, field, live, new AbortController().signal);
  return edit && text.slice(0, edit.start) + edit.text + text.slice(edit.end);
}

const [A, B] = [
  { name: 'A', value: 'x' },
  { name: 'B', value: 'yes' },
];

test.for([
  ['a number', '  replicas:   3  # why\n', { replicas: 5 }, '  replicas:   5  # why\n'],
  ['double quotes', '  a: "x"\n', { a: 'z' }, '  a: "z"\n'],
  ['single quotes', "  a: 'x'\n", { a: "it's" }, "  a: 'it''s'\n"],
  ['text that needs quotes', '  a: x\n', { a: 'on' }, '  a: "on"\n'],
  ['an empty value', '  a:\n  b: 1\n', { a: 'x', b: 1 }, '  a: x\n  b: 1\n'],
  [
    'a block of text',
    '  a: |\n    x\n  # next\n  b: 1\n',
    { a: 'p\nq\n', b: 1 },
    '  a: |\n    p\n    q\n  # next\n  b: 1\n',
  ],
  ['a flow list', '  args: [a, b] # why\n', { args: ['c', 'd e'] }, '  args: [c, "d e"] # why\n'],
  [
    'a value in a flow map',
    '  a: {b: x, c: 1}\n',
    { a: { b: 'p, q', c: 1 } },
    '  a: {b: "p, q", c: 1}\n',
  ],
  [
    'a block list',
    '  args:\n    - a\n  b: 1\n',
    { args: ['c', 'd'], b: 1 },
    '  args:\n    - c\n    - d\n  b: 1\n',
  ],
  [
    'a field that is not live',
    '  a: 1 # goes\n  # stays\n  b: 2\n',
    { b: 2 },
    '  # stays\n  b: 2\n',
  ],
  [
    'an item that is not live',
    '  env:\n  - name: B\n    value: "yes"\n  # stays\n  - name: A\n    value: x\n',
    { env: [A] },
    '  env:\n  # stays\n  - name: A\n    value: x\n',
  ],
  [
    'the only item, if it is not live',
    '  env:\n  - name: A\n  b: 1 # stays\n',
    { b: 1 },
    '  b: 1 # stays\n',
  ],
  [
    'the key beside a dash',
    '  env:\n  - value: x\n    name: A\n',
    { env: [{ name: 'A' }] },
    '  env:\n  - name: A\n',
  ],
  [
    'a field that is only live',
    '  a: 1 # why\n',
    { a: 1, b: { c: 2 } },
    '  a: 1 # why\n  b:\n    c: 2\n',
  ],
  [
    'an item that is only live',
    '  env:\n    - name: A # why\n      value: x\n  b: 1\n',
    { env: [A, B], b: 1 },
    '  env:\n    - name: A # why\n      value: x\n    - name: B\n      value: "yes"\n  b: 1\n',
  ],
])('%s is taken, and the rest stays as written', async ([, from, spec, to]) => {
  const file = (body) => `${HEAD}---\n# second\n${HEAD}spec:\n${body}`;
  expect(await take(file(from), spec)).toBe(file(to));
  const windows = (body) => `\uFEFF${file(body).replaceAll('\n', '\r\n')}`;
  expect(await take(windows(from), spec)).toBe(windows(to));
});

test('JSON stays JSON', async () => {
  const file = (a) =>
    JSON.stringify(
      { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'w' }, spec: { a } },
      null,
      2,
    );
  expect(await take(file(1), { a: 'x' })).toBe(file('x'));
});

test.for([
  [
    'a block',
    '\n    - value: x # why\n      name: A\n',
    '\n    - valueFrom:\n        ref: r # why\n      name: A\n',
  ],
  ['a flow map', ' [{name: A, value: x}] # why\n', ' [{name: A, valueFrom: {ref: r}}] # why\n'],
])('a key that the cluster has replaced is replaced in %s', async ([, from, to]) => {
  const file = (env) => `apiVersion: v1\nkind: Pod\nmetadata: {name: w}\nspec:\n  env:${env}`;
  expect(await take(file(from), { env: [{ name: 'A', valueFrom: { ref: 'r' } }] })).toBe(file(to));
});

test('a value that an alias repeats is not taken, as that would change another field', async () => {
  expect(await take(`${HEAD}spec:\n  a: &n 1 # why\n  b: *n\n`, { a: 2, b: 1 })).toBeUndefined();
});
