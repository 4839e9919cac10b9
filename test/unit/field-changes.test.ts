import { expect, test } from 'vitest';
import { fieldChanges, maskPair } from '../../src/ops';
import { withMarks } from '../../src/ops/model';

function workload(container = {}, spec = {}, others = []) {
  const containers = [
    { name: 'web', image: 'registry.test/web:1.4', resources: {}, ...container },
    ...others,
  ];
  const template = { metadata: { labels: { app: 'web' } }, spec: { containers } };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'web' },
    spec: { replicas: 2, template, ...spec },
  };
}

const data = (kind, data) => ({ apiVersion: 'v1', kind, metadata: { name: 'x' }, data });
const said = (before, after) =>
  fieldChanges(before, after).map(({ type, field, from, to }) =>
    [field, from ?? type, to].filter((word) => word !== undefined).join(' '),
  );

test.for([
  [{ image: 'registry.test/web:1.5' }, {}, ['image 1.4 1.5']],
  [{ image: 'other.test/web:1.5' }, {}, ['image registry.test/web:1.4 other.test/web:1.5']],
  [{}, { replicas: 3 }, ['replicas 2 3']],
  [{ env: [{ name: 'MODE', value: 'fast' }] }, {}, ['env[MODE] added fast']],
  [{ resources: { limits: { memory: '1Gi' } } }, {}, ['limits.memory added 1Gi']],
  [{ livenessProbe: { tcpSocket: { port: 80 }, periodSeconds: 5 } }, {}, ['livenessProbe added']],
])('a changed workload reads in a line: %j %j', ([container, spec, words]) => {
  expect(said(workload(), workload(container, spec))).toEqual(words);
});

test('a container is named only where there are several', () => {
  const proxy = (image) => [{ name: 'proxy', image }];
  expect(said(workload({}, {}, proxy('p:1')), workload({}, {}, proxy('p:2')))).toEqual([
    'image of proxy 1 2',
  ]);
});

test('a new workload gives its image and replicas', () => {
  expect(said(null, workload())).toEqual(['image added registry.test/web:1.4', 'replicas added 2']);
});

test("an application's marks and a controller's status are no changes", () => {
  const set = { application: 'shop', environment: 'dev', namespace: 'shop' };
  const after = { ...withMarks(workload({}, { replicas: 3 }), set, 'id'), status: { replicas: 1 } };
  expect(said(workload(), after)).toEqual(['replicas 2 3']);
});

test('long values, and those of a Secret, are not quoted', () => {
  const long = 'x'.repeat(80);
  const [before, after] = [
    { a: `${long}1`, b: 'one\ntwo', c: 'old' },
    { a: `${long}2`, b: 'one\nthree', d: 'new' },
  ];
  expect(said(data('ConfigMap', before), data('ConfigMap', after)).sort()).toEqual([
    'data.a changed',
    'data.b changed',
    'data.c removed',
    'data.d added new',
  ]);
  const masked = maskPair(data('Secret', { a: 'YQ==' }), data('Secret', { a: 'Yg==', b: 'Yw==' }));
  expect(said(...masked)).toEqual(['data.a changed', 'data.b added']);
});
