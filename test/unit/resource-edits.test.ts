import { expect, test } from 'vitest';
import { withResources } from '../../src/ops';

const ref = { apiVersion: 'apps/v1', kind: 'Deployment', namespace: 'shop', name: 'web' };
const manifest = (...lines) =>
  [
    '# The shop.',
    'apiVersion: apps/v1',
    'kind: Deployment',
    'metadata: {name: web}',
    'spec:',
    '  template:',
    '    spec:',
    '      containers:',
    '        - name: proxy',
    '        - name: main # ours',
    ...lines.map((line) => `          ${line}`),
    '',
  ].join('\n');
const edited = (text, edit, container = 'main') =>
  withResources({ text }, ref, { container, ...edit }, new AbortController().signal);

test.for([
  [
    'changes a value',
    ['resources:', '  limits:', "    memory: '64Mi' # measured"],
    { limits: { memory: '1Gi' } },
    ['resources:', '  limits:', "    memory: '1Gi' # measured"],
  ],
  [
    'adds what is missing',
    [],
    { requests: { cpu: '1' }, limits: { memory: '1Gi' } },
    ['resources:', '  requests:', '    cpu: "1"', '  limits:', '    memory: 1Gi'],
  ],
  [
    'fills an empty map',
    ['resources: {}'],
    { limits: { cpu: '5m' } },
    ['resources: {limits: {cpu: 5m}}'],
  ],
  [
    'leaves no empty map',
    ['resources:', '  limits:', '    cpu: 1', '  requests:', '    cpu: 1'],
    { limits: { cpu: null, memory: null } },
    ['resources:', '  requests:', '    cpu: 1'],
  ],
])('the edit of a manifest %s', async ([, before, edit, after]) => {
  expect(await edited(manifest(...before), edit)).toBe(manifest(...after));
});

test('there is no edit for another container or namespace, or through an alias', async () => {
  const edit = { limits: { cpu: '2' } };
  expect(await edited(manifest(), edit, 'absent')).toBeUndefined();
  expect(await edited(manifest().replace('web}', 'web, namespace: other}'), edit)).toBeUndefined();
  const shared = manifest('resources:', '  limits: &both', '    cpu: 1', '  requests: *both');
  expect(await edited(shared, edit)).toBeUndefined();
});
