// The checks of a kustomization, with kubectl's kustomize as the judge.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  buildKustomization,
  computeCompletion,
  KUSTOMIZATION,
  kustomizationFindings,
  pathCompletion,
  printYaml,
  validateInput,
} from '../../src/ops';
import { KUSTOMIZATION_SCHEMA, type Schema } from '../../src/ops/schema';
import { configMap, kubectl, tempFolder } from '../support';
import { atCursor, surroundingsFor } from '../support/language';
import { signal } from '../support/ops';

const FILES = {
  'map.yaml': printYaml(configMap('a')),
  'a.env': 'A=b\n',
  'base/kustomization.yaml': 'resources: [b.yaml]',
  'base/b.yaml': printYaml(configMap('b')),
  'broken/kustomization.yaml': '# Two lines\nresources: [gone.yaml]',
  'outward/kustomization.yaml': 'resources: [../map.yaml]',
  'plain/c.yaml': 'a: b',
};

function project(text: string) {
  const folder = tempFolder({ ...FILES, 'kustomization.yaml': text });
  return { folder, source: { text, file: join(folder, 'kustomization.yaml') } };
}

test.for<[text: string, marked?: string]>([
  ['---\nresources: [map.yaml, ./base/]'],
  ['resources: [map.yaml]\nnameprefix: a-'],
  ['configMapGenerator: [{ name: a, files: [key=a.env], envs: [a.env] }]'],
  [
    'resources: [map.yaml]\npatchesStrategicMerge:\n  - |\n    apiVersion: v1\n    kind: ConfigMap\n    metadata: { name: a }',
  ],
  ['resources: [mpa.yaml]', 'mpa.yaml'],
  ['resources: ["*.yaml"]', '"*.yaml"'],
  ['resources: [plain]', 'plain'],
  ['resorces: [map.yaml]', 'resorces'],
  ['components: [gone]', 'gone'],
  ['patches: [{ path: base }]', 'base'],
  ['patches: [map.yaml]', 'map.yaml'],
  ['secretGenerator: [{ name: a, files: [key=b.env] }]', 'key=b.env'],
  ['images: [{ name: a, newTag: 1.20 }]', '1.20'],
])('what is marked does not build: %s', async ([text, marked]) => {
  const { folder, source } = project(text);
  const builds = await kubectl('kustomize', folder).then(
    () => true,
    () => false,
  );
  const findings = await kustomizationFindings(source);
  expect(findings.map(({ start, end }) => text.slice(start, end))).toEqual(marked ? [marked] : []);
  expect(builds).toBe(!marked);
});

test('an address is not taken for a file', async () => {
  const addresses = [
    'https://example.com/a.yaml',
    'example.com/a/b//c?ref=v1',
    'git@example.com:a/b',
  ];
  expect(await kustomizationFindings(project(printYaml({ resources: addresses })).source)).toEqual(
    [],
  );
});

test("Flux's kind of the same name is left alone", async () => {
  const text =
    'apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nspec: { path: ./a }';
  expect(await kustomizationFindings(project(text).source)).toEqual([]);
});

test('kustomize knows every field that is offered', async () => {
  const filled = ({ type, fields, items }: Schema): unknown => {
    if (items) return [filled(items)];
    if (type === 'object')
      return Object.fromEntries([...fields].map(([key, field]) => [key, filled(field)]));
    return { string: '', boolean: false, integer: 0 }[type as string] ?? {};
  };
  const { folder } = project(JSON.stringify(filled(KUSTOMIZATION_SCHEMA)));
  const said = await kubectl('kustomize', folder).catch(String);
  expect(said).not.toMatch(/unknown field|cannot unmarshal/);
});

test('fields, their values and paths are completed', async () => {
  const around = await surroundingsFor('', { type: KUSTOMIZATION });
  const offered = async (marked: string) => {
    const [text, offset] = atCursor(marked);
    const {
      suggestions = [],
      start = 0,
      end = 0,
    } = (await pathCompletion(project(text).source, offset)) ??
    computeCompletion(text, offset, around) ??
    {};
    return suggestions.map(({ label }) => text.slice(0, start) + label + text.slice(end));
  };
  expect(await offered('¦')).toContain('configMapGenerator');
  expect(await offered('kind: ¦')).toEqual(['kind: Kustomization', 'kind: Component']);
  expect(await offered('resources: [base/¦]')).toEqual(['resources: [base/b.yaml]']);
  expect(await offered('resources:\n- ¦')).toContain('resources:\n- map.yaml');
  expect(await offered('resources: [map.yaml, ¦]')).not.toContainEqual(
    expect.stringMatching(/, map|a.env/),
  );
  expect(await offered('secretGenerator: [{ files: ["k=a¦"] }]')).toContain(
    'secretGenerator: [{ files: ["k=a.env"] }]',
  );
});

describe('a build that fails', () => {
  async function failure(text: string, kustomizeFlags: string[] = []) {
    const { folder } = project(text);
    const said = await buildKustomization(folder, { trusted: true, kustomizeFlags }, signal).then(
      () => 'It was built.',
      ({ message, hint }) => `${message} ${hint ?? ''}`,
    );
    return said
      .replaceAll(folder, '.')
      .replace(/^.* failed for \.: /, '')
      .trim();
  }

  test.for([
    [
      'resources: [mpa.yaml]',
      './kustomization.yaml:1:13: There is no file or folder mpa.yaml. Did you mean "map.yaml"?',
    ],
    [
      'resources: [broken]',
      './broken/kustomization.yaml:2:13: There is no file or folder gone.yaml.',
    ],
    [
      'resources: [plain]',
      './kustomization.yaml:1:13: The folder plain has no kustomization.yaml.',
    ],
    ['resources: [plain/c.yaml]', 'plain/c.yaml: missing Resource metadata'],
    [
      'helmCharts: [{ name: a, valuesInline: { password: hunter2 } }]',
      'trouble configuring builtin HelmChartInflationGenerator: must specify --enable-helm To allow this, add --enable-helm to the setting kubeops.kustomize.flags.',
    ],
  ])('gives only the cause: %s', async ([text, cause]) => {
    expect(await failure(text)).toBe(cause);
  });

  test('may need a flag', async () => {
    const [text, flag] = ['resources: [outward]', '--load-restrictor=LoadRestrictionsNone'];
    expect(await failure(text)).toMatch(
      new RegExp(`^in outward: ../map.yaml: security;.* add ${flag} `),
    );
    expect(await failure(text, [flag])).toBe('It was built.');
    expect(await failure(text, [flag, '-o', 'out.yaml'])).toContain('cannot have --output');
  });

  test("is a finding on its own line, also in a base's kustomization", async () => {
    const findingsOf = (text: string) =>
      validateInput({ paths: [project(text).folder], trusted: true }, {}, signal);
    expect(await findingsOf('resources:\n- a.yaml\n- b.yaml')).toMatchObject([
      { line: 2 },
      { line: 3 },
    ]);
    expect(await findingsOf('resources: [broken]')).toEqual([
      {
        severity: 'error',
        message: 'There is no file or folder gone.yaml.',
        file: expect.stringMatching(/broken.kustomization.yaml$/),
        line: 2,
      },
    ]);
  });
});
