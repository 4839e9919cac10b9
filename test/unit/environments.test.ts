import { describe, expect, test } from 'vitest';
import { releaseNamesFor } from '../../src/ops/project/release-names';
import { compareEnvironments, namingOf } from '../../src/ops';
import { tempFolder } from '../support/files';

const settings = (name, data = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name },
  data,
});
const pod = (name, uses, labels = {}) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name, labels },
  spec: { containers: [{ name: 'c', envFrom: [{ configMapRef: { name: uses } }] }] },
});
const side = (environment, naming, ...objects) => ({
  environment,
  namespace: environment,
  naming,
  objects: objects.map((each) => ({
    ...each,
    metadata: { ...each.metadata, namespace: environment },
  })),
});
const differing = (one, other) =>
  compareEnvironments(one, other).map(({ name, fields }) => [name, ...fields.map((f) => f.path)]);

describe('two environments', () => {
  test("are paired across a prefix, a suffix and a generator's hash", async () => {
    const folder = tempFolder({
      'kustomization.yaml': 'namePrefix: eu-\nresources: [inner]',
      'inner/kustomization.yaml': 'namePrefix: a-\nnameSuffix: -v2',
    });
    const dev = side(
      'dev',
      await namingOf(folder, 'shop'),
      settings('eu-a-settings-v2-9m2fk7h6bt', { a: '1' }),
      settings('eu-a-settings-v2-2222222222', { a: 'left over' }),
      pod('eu-a-web-v2', 'eu-a-settings-v2-9m2fk7h6bt'),
    );
    const hashed = 'settings-g4hk5t8c7d';
    const prod = side('prod', {}, settings(hashed, { a: '2' }), pod('web', hashed));
    expect(differing(dev, prod)).toEqual([
      ['eu-a-settings-v2-2222222222'],
      ['settings', '/data/a'],
    ]);
  });

  test.each([
    ['blue', 'blue-shop'],
    ['shop-blue', 'shop-blue'],
  ])('are paired across the release names shop and %s', (release, fullName) => {
    const of = (environment, release, name) =>
      side(
        environment,
        { release, chart: 'shop' },
        settings(`${name}-db`),
        pod(name, `${name}-db`, { 'app.kubernetes.io/instance': release, tier: release }),
      );
    expect(differing(of('dev', 'shop', 'shop'), of('prod', release, fullName))).toEqual([
      ['<release>', '/metadata/labels/tier'],
    ]);
  });

  test('differ in a reference to another object, and in objects that only look alike', () => {
    const of = (name, uses, own) =>
      side(
        name,
        {},
        ...[`${name}-a`, `${name}-b`, own].map((each) => settings(each)),
        pod('web', `${name}-${uses}`),
      );
    expect(differing(of('dev', 'a', 'web-cache'), of('prod', 'b', 'web-queue'))).toEqual([
      ['web-cache'],
      ['web-queue'],
      ['web', '/spec/containers/0/envFrom'],
    ]);
  });
});

test('environments of a chart that share a namespace get a release each', () => {
  const names = (application, places) => [
    ...releaseNamesFor(application, new Map(Object.entries(places))).values(),
  ];
  expect(names('shop', { dev: 'a', prod: 'b' })).toEqual([]);
  expect(names('shop', { dev: 'a', QA_1: 'a', 'qa-1': 'a', prod: 'b' })).toEqual([
    'shop-dev',
    'shop-qa-1',
    'shop-qa-1-2',
  ]);
  expect(names('My Shop', { dev: 'a' })).toEqual(['my-shop']);
  expect(names('s'.repeat(53), { dev: 'a', prod: 'a' })[1]).toBe(`${'s'.repeat(48)}-prod`);
});
