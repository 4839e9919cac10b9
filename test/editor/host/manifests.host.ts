import assert from 'node:assert/strict';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { eventually, tempFile, tempFolder, useNamespace } from '../../support';
import { test } from '../../support/host';

const { name: namespace, kubectl } = useNamespace('manifests');

const run = async (id, args) => vscode.commands.executeCommand(`kubeops.${id}`, args);
const actions = (outcomes) => outcomes.map(({ action }) => action);
const settings = (name, value = 'one') =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n  a: ${value}\n`;

async function lensesOf(path) {
  const { uri } = await vscode.workspace.openTextDocument(path);
  const lenses = await vscode.commands.executeCommand('vscode.executeCodeLensProvider', uri);
  return lenses
    .filter(({ command }) => /^(Apply|Diff|Reveal)/.test(command.title))
    .map(({ range, command }) => `${range.start.line + 1} ${command.title}`);
}

async function edit(document, text) {
  const change = new vscode.WorkspaceEdit();
  change.replace(document.uri, new vscode.Range(0, 0, document.lineCount, 0), text);
  await vscode.workspace.applyEdit(change);
}

test('readManifest renders a template, needs no cluster, and gives a big integer as text', async () => {
  const manifest = 'apiVersion: v1\nkind: {{ kind }}\nmode: 0644\nbig: 9007199254740993\n';
  const args = { manifest, template: 'jinja', cluster: 'no-such-alias' };
  assert.deepEqual(await run('readManifest', { ...args, templateContext: { kind: 'A' } }), [
    { apiVersion: 'v1', kind: 'A', mode: 420, big: '9007199254740993' },
  ]);
  await assert.rejects(run('readManifest', args), {
    code: 'InvalidManifest',
    message: /line 2.*"kind" is undefined/,
  });
});

test('diff, apply and deleteManifest take a folder', async () => {
  const args = {
    source: tempFolder({ 'a.yaml': settings('a'), 'b/b.yml': settings('b') }),
    namespace,
  };
  await assert.rejects(run('apply', { source: args.source }), /ConfigMap a has no namespace/);
  assert.deepEqual(
    (await run('diff', args)).map(({ action, before }) => [action, before]),
    [
      ['created', null],
      ['created', null],
    ],
  );
  assert.deepEqual(actions(await run('apply', { ...args, wait: true })), ['created', 'created']);
  assert.equal((await kubectl.get('configmap', 'b')).data.a, 'one');
  assert.deepEqual(actions(await run('deleteManifest', { ...args, wait: true })), [
    'deleted',
    'deleted',
  ]);
  assert.deepEqual(actions(await run('deleteManifest', args)), ['absent', 'absent']);
});

test('an outcome carries the warning of a duplicate key', async () => {
  const [{ warnings, object }] = await run('apply', {
    manifest: `${settings('twice')}  a: two\n`,
    namespace,
  });
  assert.deepEqual(
    [object.data, warnings],
    [{ a: 'two' }, ['line 7, column 3: Duplicate key "a": the last one wins.']],
  );
});

test('lenses name the target over each document, and other YAML has none', async () => {
  const folder = tempFolder({
    'two.yaml': `# first\n${settings('a')}---\n${settings('b\n  namespace: own')}`,
    'ci.yaml': 'on: push\njobs: [\n',
    'chart/Chart.yaml': 'apiVersion: v2\nname: chart\n',
    'chart/templates/plain.yaml': `${settings('a')}  a: again\n`,
  });
  const source = join(folder, 'two.yaml');
  await run('chooseTarget', { source, namespace });
  assert.deepEqual(await lensesOf(source), [
    `2 Apply to namespace ${namespace} on cluster default`,
    '2 Diff',
    '2 Reveal in tree',
    '9 Apply to namespace own on cluster default',
    '9 Diff',
    '9 Reveal in tree',
  ]);
  assert.deepEqual(await lensesOf(join(folder, 'ci.yaml')), []);
  assert.deepEqual(vscode.languages.getDiagnostics(vscode.Uri.file(join(folder, 'ci.yaml'))), []);
  // A chart is applied whole, even where a template looks like a plain manifest.
  for (const path of ['chart/Chart.yaml', 'chart/templates/plain.yaml'])
    assert.deepEqual(await lensesOf(join(folder, path)), ['1 Apply…', '1 Diff…']);
});

test('a removed API version is flagged, and its quick fix gives what the server accepts', async () => {
  const document = await vscode.workspace.openTextDocument(
    tempFile(
      'old.yaml',
      `apiVersion: extensions/v1beta1 # kept
kind: Deployment
metadata: { name: old }
spec:
  template:
    metadata: { labels: { app: old } }
    spec: { containers: [{ name: a, image: "localhost/busybox:1" }] }
`,
    ),
  );
  const removals = () =>
    vscode.languages.getDiagnostics(document.uri).filter(({ code }) => code === 'removed-api');
  const { message, range } = await eventually(() => removals()[0] ?? false, 20);
  assert.match(message, /removed in Kubernetes 1\.16\. Use apps\/v1/);
  const fixes = await vscode.commands.executeCommand(
    'vscode.executeCodeActionProvider',
    document.uri,
    range,
  );
  await vscode.workspace.applyEdit(fixes.find(({ title }) => title === 'Move to apps/v1').edit);
  await document.save();
  assert.match(document.getText(), /^apiVersion: apps\/v1 # kept/);
  assert.deepEqual(actions(await run('diff', { manifest: document.getText(), namespace })), [
    'created',
  ]);
  await eventually(() => removals().length === 0, 20);
});

test('of quick saves the last wins, and a removed document deletes nothing', async () => {
  const source = tempFile('saved.yaml', '');
  const document = await vscode.workspace.openTextDocument(source);
  const valueOf = async (name) => (await kubectl.get('configmap', name))?.data.a;
  await run('toggleApplyOnSave', { source, namespace });
  await edit(document, `${settings('saved')}---\n${settings('dropped')}`);
  await document.save();
  await eventually(async () => (await valueOf('dropped')) === 'one', 30);
  for (let round = 1; round <= 6; round++) {
    await edit(document, settings('saved', `v${round}`));
    await document.save();
  }
  await eventually(async () => (await valueOf('saved')) === 'v6', 30);
  assert.deepEqual([await valueOf('dropped'), await valueOf('saved')], ['one', 'v6']);
});

test('a long document, which another thread reads, gives what a short one does', async () => {
  const read = (manifest: string) =>
    vscode.commands.executeCommand('kubeops.readManifest', { manifest });
  const padding = `# ${'x'.repeat(60_000)}\n`;
  const text =
    'apiVersion: v1\nkind: A\nx: &x {__proto__: 1, id: 9007199254740993}\nz: *x\n---\n{apiVersion: v1, kind: B}\n';
  assert.equal(JSON.stringify(await read(padding + text)), JSON.stringify(await read(text)));
  assert.match(
    JSON.stringify(await read(text)),
    /"z":\{"__proto__":1,"id":"9007199254740993"\}.*"B"/,
  );
  await assert.rejects(async () => read(`${padding}${text}bad: [`), {
    code: 'InvalidManifest',
    message: /^line 8, column/,
  });
});

test('in a long List, whose places another thread finds, selections and faults have their lines', async () => {
  const item = (name, type = 'apiVersion: v1, kind: ConfigMap') =>
    `- { ${type}, metadata: { name: ${name} } }\n`;
  const filler = Array.from({ length: 1500 }, (_, index) => item(`item-${index}`)).join('');
  const head = `${settings('first')}---\napiVersion: v1\nkind: List\nitems:\n${filler}`;
  const last = head.split('\n').length;
  const old = item('old', 'kind: Deployment, apiVersion: extensions/v1beta1');
  const source = tempFile('list.yaml', head + old + item('untyped', 'kind: Secret'));

  const selected = await run('readManifest', { source, lines: [last - 1, last] });
  assert.deepEqual(
    selected.map(({ metadata }) => metadata.name),
    ['item-1499', 'old'],
  );
  const document = await vscode.workspace.openTextDocument(source);
  const shown = () => vscode.languages.getDiagnostics(document.uri);
  await eventually(() => shown().length > 0, 20);
  assert.deepEqual(
    shown().map(({ range }) => [range.start.line + 1, document.getText(range)]),
    [
      [last + 1, '{ kind: Secret, metadata: { name: untyped } }'],
      [last, 'apiVersion: extensions/v1beta1'],
    ],
  );
});
