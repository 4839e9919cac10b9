import assert from 'node:assert/strict';
import { mkdtempSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { isChart, renderChart } from '../../src/ops/helm';
import { readInput } from '../../src/ops/manifest';
import { originOf } from '../../src/ops/manifest/origins';
import {
  applicationsFrom,
  deployerOf,
  environmentOfFile,
  loadBatch,
  saveRuleFor,
  targetOfFile,
  unsavedNotices,
} from '../../src/ops/project';
import { configMap, tempFolder, useNamespace, writeFiles } from '../support';
import { commitOne, signal, useCluster } from '../support/ops';
import { putOnPath, shimOf, test } from '../support/windows';

const ns = useNamespace('windows');
const held = useCluster();

const manifest = (name, data = {}) => stringify(configMap(name, data)).replaceAll('\n', '\r\n');
/** The editor writes a drive's letter in lower case. */
const asInEditor = (path: string) => path.replace(/^\w/, (drive) => drive.toLowerCase());

const CHART = {
  'chart/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
  'chart/values.yaml': 'stage: dev\n',
  'chart/values-prod.yaml': 'stage: prod\n',
  'chart/templates/settings.yaml': manifest('from-chart', { stage: '{{ .Values.stage }}' }),
};

function projectOf(folder: string, written: object, unsaved: string[] = []) {
  const applications = applicationsFrom([{ name: 'shop', written, folder: asInEditor(folder) }]);
  const environmentOf = (file) => environmentOfFile(applications, file, () => undefined);
  const host = {
    isTrusted: () => true,
    applications: () => applications,
    targetOf: (file) => targetOfFile(file, {}, undefined, environmentOf(file)),
    dialect: () => undefined,
    kustomizeFlags: () => [],
    savedVariablesOf: async () => ({}),
    unsavedFiles: () => unsaved,
    displayPath: (file) => file,
    helm: () => ({ program: 'helm', trusted: true, folder }),
  };
  const apply = async (environment) =>
    commitOne((await deployerOf(host, environment, held.cluster).planApply({}, signal)).plan);
  return { host, environmentOf, apply, environments: applications[0].environments };
}

test("a values file is its environment's, however the setting spells it", (context) => {
  const folder = tempFolder(CHART);
  process.env.SHOP_HOME = folder;
  context.onTestFinished(() => delete process.env.SHOP_HOME);
  const file = join(folder, 'chart/values-prod.yaml');
  for (const values of [
    'Chart/values-Prod.yaml',
    'chart\\values-prod.yaml',
    file,
    `"${file}"`,
    '%SHOP_HOME%\\chart\\values-prod.yaml',
  ]) {
    const environments = { dev: { namespace: 'dev' }, prod: { namespace: 'prod', values } };
    const { environmentOf } = projectOf(folder, { source: 'chart', environments });
    assert.equal(environmentOf(asInEditor(file))?.environment, 'prod', values);
  }
});

test('a chart is installed through helm.cmd', async (context) => {
  putOnPath(context, { 'helm.cmd': shimOf('helm') });
  const environments = { prod: { namespace: ns.name, values: 'Chart\\values-Prod.yaml' } };
  const project = projectOf(tempFolder(CHART), { source: 'Chart', environments });
  await project.apply(project.environments[0]);
  assert.deepEqual((await ns.kubectl.get('configmap', 'from-chart')).data, { stage: 'prod' });
});

test('an ampersand in a path reaches helm.cmd, and is no command', async (context) => {
  putOnPath(context, { 'helm.cmd': shimOf('helm') });
  const folder = join(tempFolder(), 'R&D team');
  writeFiles(folder, { ...CHART, 'chart/a, b.yaml': '' });
  const chart = join(folder, 'chart');
  const render = (values: string) =>
    renderChart(
      { program: 'helm', trusted: true },
      {
        folder: chart,
        release: 'shop',
        namespace: ns.name,
        valueFiles: [join(chart, values)],
        unsaved: new Map(),
      },
      signal,
    );
  assert.match((await render('values-prod.yaml')).text, /stage: .?prod/);
  // Helm needs quotes around a comma, and with those Microsoft's cmd.exe would run "D".
  await assert.rejects(render('a, b.yaml'), { code: 'InvalidArgument', message: /helm\.cmd.*&/i });
});

test('a preview of a chart takes unsaved values, and its errors do not quote them', async (context) => {
  putOnPath(context, { 'helm.cmd': shimOf('helm') });
  const failing = '{{ if contains "hunter2" .Values.stage }}{{ fail .Values.stage }}{{ end }}';
  const folder = join(tempFolder({ ...CHART, 'chart/templates/check.yaml': failing }), 'chart');
  const render = (text) =>
    renderChart(
      { program: 'helm', trusted: true },
      {
        folder,
        release: 'shop',
        namespace: ns.name,
        valueFiles: [join(folder, 'Values-Prod.yaml')],
        unsaved: new Map([[asInEditor(join(folder, 'values-prod.yaml')), text]]),
      },
      signal,
    );
  assert.match((await render('stage: unsaved\n')).text, /stage: .?unsaved/);
  const { message } = (await render('stage: hunter2-hunter2\n')).error!;
  assert.match(message, /check\.yaml/);
  assert.doesNotMatch(message, /hunter2/);
});

test('a manifest named chart.yaml does not make its folder a chart', async () => {
  const folder = tempFolder({ 'chart.yaml': manifest('not-a-chart') });
  assert.equal(isChart(folder), false);
  const project = projectOf(folder, { source: '.', environments: { dev: { namespace: ns.name } } });
  await project.apply(project.environments[0]);
  assert.ok(await ns.kubectl.get('configmap', 'not-a-chart'));
});

const OVERLAY = {
  'base/kustomization.yaml': 'resources: [settings.yaml]\n',
  'base/settings.yaml': manifest('settings'),
  'prod/kustomization.yaml': 'namePrefix: prod-\nresources: [../base]\n',
};

test('a kustomization is built by kustomize.cmd, and joins its application', async (context) => {
  putOnPath(context, { 'kustomize.cmd': shimOf('kustomize') });
  const folder = tempFolder(OVERLAY);
  const environments = { prod: { namespace: ns.name, source: join(folder, 'Prod') } };
  const { host } = projectOf(folder, { environments });
  const source = { paths: [asInEditor(join(folder, 'prod/kustomization.yaml'))] };
  const request = { source, targetOf: host.targetOf, open: () => held.cluster };
  const { environment, objects } = await loadBatch(host, request, signal);
  assert.equal(environment?.environment, 'prod');
  assert.deepEqual(
    objects.map(({ ref }) => ref.name),
    ['prod-settings'],
  );
});

test('an unsaved file is warned of, however its source is spelt', async () => {
  const folder = tempFolder({ ...OVERLAY, 'plain/a.yaml': manifest('a') });
  const unsaved = ['plain/a.yaml', 'base/settings.yaml'].map((each) =>
    asInEditor(join(folder, each)),
  );
  const { host } = projectOf(folder, { environments: {} }, unsaved);
  const notices = await unsavedNotices(host, [join(folder, 'Plain'), join(folder, 'Prod')]);
  assert.equal(notices.length, 2);
});

test('Kustomization.yaml is a kustomization', async (context) => {
  // Linux's kustomize would not find a file of this name.
  putOnPath(context, { 'kustomize.cmd': '@type "%~2\\built.txt"\r\n' });
  const folder = tempFolder({
    'Kustomization.yaml': 'resources: [raw.yaml]\n',
    'raw.yaml': manifest('raw'),
    'built.txt': manifest('built'),
  });
  for (const path of [folder, join(folder, 'Kustomization.yaml')]) {
    const read = await readInput({ paths: [path], trusted: true }, signal);
    assert.deepEqual(
      read.map(({ object }) => object.metadata.name),
      ['built'],
    );
  }
});

test('a folder named kustomization is only a folder', () => {
  const folder = tempFolder({ 'a.yaml': manifest('a'), 'kustomization/b.yaml': manifest('b') });
  const { host } = projectOf(folder, { source: '.', environments: { dev: { namespace: 'dev' } } });
  assert.equal(host.targetOf(join(folder, 'a.yaml')).isPartOfBuild, false);
});

test("an object's origin is found on another drive than TEMP's, and nothing is left there", async (context) => {
  putOnPath(context, { 'kustomize.cmd': shimOf('kustomize') });
  const folder = mkdtempSync('D:\\project-');
  writeFiles(folder, OVERLAY);
  const before = readdirSync('D:\\');
  const [built] = await readInput({ paths: [join(folder, 'prod')], trusted: true }, signal);
  assert.equal((await originOf(built))?.document.source.file, join(folder, 'base/settings.yaml'));
  assert.deepEqual(readdirSync('D:\\'), before);
});

test("a rule's glob may have backslashes", () => {
  const matches = (files: string, file: string) =>
    saveRuleFor(file, { rules: [{ files }], folder: 'd:\\my work' }) !== undefined;
  for (const glob of [
    'k8s\\**\\*.yaml',
    '.\\k8s\\dev\\*.yaml',
    'D:\\My Work\\k8s\\dev\\web.yaml',
  ]) {
    assert.ok(matches(glob, 'd:\\my work\\k8s\\dev\\web.yaml'), glob);
    assert.ok(!matches(glob, 'd:\\my work\\other\\dev\\web.yaml'), glob);
  }
});
