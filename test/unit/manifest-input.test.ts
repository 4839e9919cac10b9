import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  holdsManifests,
  mayHoldManifests,
  migrationOf,
  readInput,
  scanManifests,
} from '../../src/ops';
import { inputTestOf, parseManifests } from '../../src/ops/manifest';
import { tempFile, tempFolder } from '../support/files';

const signal = new AbortController().signal;
const named = (name) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n`;
const namesIn = async (input) =>
  (await readInput(input, signal)).map(({ object }) => object.metadata.name);

describe('files and folders', () => {
  const text = `${named('é')}data:\n  a: |\n    x\n    z`;
  const wide = Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');

  test.each([
    ['a byte order mark', `\ufeff---\n${text}`],
    ['UTF-16LE with CRLF', wide],
    ['UTF-16BE', Buffer.from(wide).swap16()],
  ])('a file with %s reads like a clean one', async (_, content) => {
    const [{ object }] = await readInput({ paths: [tempFile('a.yaml', content)] }, signal);
    expect([object.metadata.name, object.data]).toEqual(['é', { a: 'x\nz\n' }]);
  });

  test('a folder of many files reads as one of few does, and as it is now', async () => {
    const names = Array.from({ length: 300 }, (_, index) => `m${1000 + index}`);
    const folder = tempFolder({
      ...Object.fromEntries(names.map((name) => [`${name}.yaml`, named(name)])),
      'x-large.yaml': `${named('large')}${'# a comment\n'.repeat(10_000)}`,
      'y-open.yaml': named('saved'),
      'z-wide.yaml': wide,
    });
    const openText = (file) => (file.endsWith('y-open.yaml') ? named('unsaved') : undefined);
    const input = { paths: [folder], openText };
    expect(await namesIn(input)).toEqual([...names, 'large', 'unsaved', 'é']);
    writeFileSync(join(folder, 'm1000.yaml'), named('edited'));
    expect((await namesIn(input))[0]).toBe('edited');
    symlinkSync(join(folder, 'nowhere'), join(folder, 'gone.yaml'));
    await expect(namesIn(input)).rejects.toThrow(/no file or folder .*gone\.yaml/);
  }, 60_000);

  test('a folder gives its manifests by name, and says what it skipped', async () => {
    const folder = tempFolder({
      'b.yml': named('b'),
      'a.json': '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}',
      'c/d.yaml.j2': named('{{ "d" }}'),
      'chart/Chart.yaml': 'name: chart',
      'chart/templates/e.yaml': named('{{ .Values.name }}'),
      '.github/f.yaml': named('f'),
      'values.yaml': 'replicas: 1',
      'notes.txt': named('g'),
    });
    expect(await namesIn({ paths: [folder] })).toEqual(['a', 'b', 'd']);
    expect(await namesIn({ paths: [folder], recursive: false })).toEqual(['a', 'b']);
    const [{ warnings }] = await readInput({ paths: [folder] }, signal);
    expect(warnings.map(({ location }) => location.file)).toEqual([
      join(folder, 'chart'),
      join(folder, 'values.yaml'),
    ]);
  });

  test.each(['a: [', 'apiVersion: v1\nmetadata: {name: b}', `${named('b')}---\nstray: 1`])(
    'a folder with %j is refused whole',
    async (broken) => {
      const folder = tempFolder({ 'a.yaml': named('a'), 'b.yaml': broken });
      await expect(namesIn({ paths: [folder] })).rejects.toMatchObject({
        location: { file: join(folder, 'b.yaml') },
      });
    },
  );

  test('a folder with nothing but a chart says so', async () => {
    const folder = tempFolder({ 'Chart.yaml': 'name: chart' });
    await expect(namesIn({ paths: [folder] })).rejects.toThrow(`${folder} is a Helm chart`);
  });

  test('a part of a template does not stand for all of it', async () => {
    const part = { text: named('a'), file: 'a.yaml.j2', selection: { start: 0, end: 1 } };
    await expect(namesIn({ texts: [part] })).rejects.toThrow('can only be read whole');
  });

  test('a missing path is named', async () => {
    await expect(namesIn({ paths: [join(tempFolder(), 'none.yaml')] })).rejects.toThrow(
      /no file.*none\.yaml/,
    );
  });

  test('a selection stands for the whole objects that it touches', async () => {
    const items = ['c', 'd'].map(
      (name) => `- {apiVersion: v1, kind: A, metadata: {name: ${name}}}\n`,
    );
    const text = `broken: [\n---\n${named('b')}---\napiVersion: v1\nkind: List\nitems:\n${items.join('')}`;
    const selection = { start: text.indexOf('name: b'), end: text.indexOf('name: c') };
    expect(await namesIn({ texts: [{ text, selection }] })).toEqual(['b', 'c']);
  });
});

describe('what is a manifest', () => {
  const isManifest = async (text) =>
    mayHoldManifests(text) && holdsManifests({ text }, await scanManifests({ text }, signal));

  test.each([
    [true, named('a')],
    [true, `${named('a')}data:\n  alert: "{{ $labels.job }} is down"\n`],
    [true, `${named('a')}data:\n\tbeing: typed\n`],
    [true, '{"kind": "Pod", "apiVersion": "v1"}'],
    [false, named('"{{ .Release.Name }}"')],
    [false, named('{{ template "name" . }}')],
    [
      false,
      'on: push\njobs:\n  a:\n    steps:\n      - run: |\n          apiVersion: v1\n          kind: Pod\n',
    ],
    [false, 'kind: DaemonSet\nextra:\n  - {apiVersion: v1, kind: Pod}\n'],
    [false, 'apiVersion: v2\nname: chart\n'],
    [false, 'kind: pipeline\nname: default\n'],
    [false, 'apiVersion: v1\nkind: Config\nclusters: []\n'],
    [false, 'apiVersion: skaffold/v4beta1\nkind: Config\n'],
  ])('%s: %j', async (expected, text) => {
    expect(await isManifest(text)).toBe(expected);
  });
});

describe('moving off a removed API version', () => {
  async function migrate(text) {
    const edits = (await migrationOf(parseManifests(text).manifests[0]))?.edits;
    return edits
      ?.toSorted((a, b) => b.start - a.start)
      .reduce((all, edit) => all.slice(0, edit.start) + edit.text + all.slice(edit.end), text);
  }
  const template = '    # the pods\n    template: {metadata: {labels: {app: "on"}}}\n';

  test.each(['\n', '\r\n'])('adds the selector and keeps comments, with %j', async (newline) => {
    const lines = (text) => text.replaceAll('\n', newline);
    expect(
      await migrate(
        lines(`apiVersion: "apps/v1beta1" # old\nkind: Deployment\nspec: # what\n${template}`),
      ),
    ).toBe(
      lines(
        `apiVersion: "apps/v1" # old\nkind: Deployment\nspec: # what\n    selector:\n      matchLabels:\n        app: "on"\n${template}`,
      ),
    );
  });

  test('keeps JSON valid, and a DaemonSet from starting to replace its pods', async () => {
    const spec = { template: { metadata: { labels: { a: 'b' } } } };
    const text = JSON.stringify(
      { spec, apiVersion: 'extensions/v1beta1', kind: 'DaemonSet' },
      null,
      2,
    );
    expect(JSON.parse(await migrate(text))).toEqual({
      apiVersion: 'apps/v1',
      kind: 'DaemonSet',
      spec: {
        ...spec,
        selector: { matchLabels: { a: 'b' } },
        updateStrategy: { type: 'OnDelete' },
      },
    });
  });

  test.each([
    'apiVersion: extensions/v1beta1\nkind: Ingress\n',
    'apiVersion: policy/v1beta1\nkind: PodSecurityPolicy\n',
    'apiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nspec: {selector: {}}\n',
    'apiVersion: apps/v1beta1\nkind: Deployment\nspec: {template: {}}\n',
    'apiVersion: apps/v1\nkind: Deployment\n',
  ])('offers nothing for %j', async (text) => {
    expect(await migrate(text)).toBeUndefined();
  });
});

test('with onFault, a file that cannot be read is reported and the others are read', async () => {
  const folder = tempFolder({
    'a.yaml': 'apiVersion: v1\nkind: [',
    'b.yaml.j2': '{% if %}',
    'c.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}',
  });
  const faults = [];
  const onFault = ({ code }, path) => faults.push([code, path]);
  const manifests = await readInput({ paths: [folder], onFault }, signal);
  expect(manifests).toMatchObject([{ object: { metadata: { name: 'c' } } }]);
  expect(faults).toEqual(
    ['a.yaml', 'b.yaml.j2'].map((name) => ['InvalidManifest', join(folder, name)]),
  );
});

describe('the parts of a source that may have held an object, and gave none', () => {
  const ENC = 'ENC[AES256_GCM,data:a/b=,iv:c=,tag:d=,type:str]';
  const sops = { mac: ENC, version: '3.9.0' };
  const asBinary = JSON.stringify({ data: ENC, sops });
  const asYaml = `apiVersion: ${ENC}\nkind: ${ENC}\nsops: ${JSON.stringify(sops)}\n`;
  async function unreadIn(files, prepare?: (folder: string) => void) {
    const folder = tempFolder({ 'a.yaml': named('a'), ...files });
    prepare?.(folder);
    const parts = [];
    const onUnread = (part) => parts.push({ ...part, path: relative(folder, part.path) });
    expect(await namesIn({ paths: [folder], refusesPlainText: true, onUnread })).toContain('a');
    return parts;
  }

  test.each([
    ['db', 'is a Helm chart', { 'db/Chart.yaml': 'name: db' }],
    ['b.yaml', 'is encrypted', { 'b.yaml': asBinary }],
    ['b.yaml', 'is encrypted', { 'b.yaml': `${asYaml}---\n${asYaml}` }],
    ['b.json', 'is encrypted', { 'b.json': JSON.stringify({ apiVersion: ENC, kind: ENC, sops }) }],
    ['b.yaml.enc', 'is encrypted', { 'b.yaml.enc': asBinary }],
    ['b.sops', 'is encrypted', { 'b.sops': asBinary }],
    ['.db', 'is hidden', { '.db/deep/b.yaml': named('b') }],
    ['.b.yaml', 'is hidden', { '.b.yaml': named('b') }],
    ...['', '# kind: Pod\n---\n', '{}', '[]', 'apiVersion: v1\nkind: List\nitems: []'].map(
      (text) => ['b.yaml', 'contains no objects', { 'b.yaml': text }],
    ),
  ])('%s %s: %j', async (path, reason, files) => {
    expect(await unreadIn(files)).toEqual([{ path, reason: expect.stringContaining(reason) }]);
  });

  test('a template that renders nothing, with the kinds that it can render', async () => {
    const off = (text) => `{% if false %}\n${text}{% endif %}`;
    const files = {
      'b.yaml.j2': off(named('b')),
      'c.yaml.j2': off(`${named('c')}kind: {{ k }}\n`),
    };
    expect(await unreadIn(files)).toEqual([
      { path: 'b.yaml.j2', reason: 'renders no object', kinds: ['ConfigMap'] },
      { path: 'c.yaml.j2', reason: 'renders no object' },
    ]);
  });

  test.each([
    ['b.yaml', 'data: { a: b }', ['ConfigMap', 'Secret']],
    ['b.yaml', 'rules: [{ verbs: [get] }]', ['Role', 'ClusterRole']],
    ['b.yaml', 'data: {}\n---\nspec: { replicas: 1 }', undefined],
    ['b.yaml.bak', named('b'), ['ConfigMap']],
    ['b.yaml~', named('b'), ['ConfigMap']],
    ['b.yaml.tpl', `${named('b')}data: {{ .Values.data }}\n`, ['ConfigMap']],
    ['b.yaml.tpl', 'apiVersion: v1\nkind: $KIND\n', undefined],
  ])('%s, which has lost its head or its name: %j', async (path, text, kinds) => {
    expect(await unreadIn({ [path]: text })).toEqual([{ path, reason: expect.any(String), kinds }]);
  });

  test('a linked folder, a broken link and an empty folder', async () => {
    const parts = await unreadIn({}, (folder) => {
      symlinkSync(tempFolder({ 'b.yaml': named('b') }), join(folder, 'linked'));
      symlinkSync(join(folder, 'gone'), join(folder, 'broken'));
      mkdirSync(join(folder, 'submodule'));
    });
    expect(parts.map(({ path }) => path)).toEqual(['broken', 'linked', 'submodule']);
  });

  test('an ordinary project has none', async () => {
    const files = {
      'README.md': named('example'),
      'dev.yaml': 'replicas: 1',
      'values.yaml': '# None yet.',
      'passwords.yaml': JSON.stringify({ password: ENC, sops }),
      'tls.key.enc': asBinary,
      'a.yaml.enc': asBinary,
      'a.yaml.bak': named('a'),
      'dev.yaml.example': 'replicas: 1',
      'lint.yaml': 'rules: [{ id: a }]',
      'catalog.yaml': 'apiVersion: backstage.io/v1alpha1\nkind: Component\nspec: {}',
      'skaffold.yaml': 'apiVersion: skaffold/v4beta1\nkind: Config',
      '.sops.yaml': 'creation_rules: []',
      '.circleci/config.yml': 'version: 2',
      '.git/b.yaml': named('b'),
      'node_modules/b/b.yaml': named('b'),
      'later/.gitkeep': '',
    };
    const parts = await unreadIn(files, (folder) => {
      symlinkSync(tempFile('b.yaml', named('b')), join(folder, 'b.yaml'));
      symlinkSync(tempFolder({ 'guide.md': '' }), join(folder, 'docs'));
      symlinkSync(folder, join(folder, 'loop'));
      symlinkSync('me@host.1', join(folder, '.#a.yaml'));
    });
    expect(parts).toEqual([]);
  });
});

test.each([
  ['plain', ['plain/a.yaml'], ['plain/README.md', 'base/a.yaml']],
  ['dev', ['dev/kustomization.yaml', 'base/a.yaml', 'base/b.conf'], ['base/unlisted.yaml']],
  ['chart', ['chart/values.yaml', 'chart/templates/_a.tpl'], ['chart/values-prod.yaml']],
])('the files that %s is made from are known', async (source, inputs, others) => {
  const folder = tempFolder({
    ...Object.fromEntries([...inputs, ...others].map((file) => [file, ''])),
    'dev/kustomization.yaml': 'resources: [../base, https://example.invalid/remote]',
    'base/kustomization.yaml': 'resources: [a.yaml]\nconfigMapGenerator: [{files: [k=b.conf]}]',
    'chart/Chart.yaml': 'name: chart',
  });
  const isInput = await inputTestOf([join(folder, source)]);
  expect([...inputs, ...others].filter((file) => isInput(join(folder, file)))).toEqual(inputs);
});
