import assert from 'node:assert/strict';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as vscode from 'vscode';
import { configMap, deployment, eventually, useNamespace } from '../../support';
import { afterAll, test } from '../../support/host';
import { lineOf, SHOP, shopWith } from '../../support/shop';

const { name: namespace, kubectl } = useNamespace('language');
const folder = join(vscode.workspace.workspaceFolders![0].uri.fsPath, 'language');
afterAll(async () => {
  await execute('workbench.action.closeAllEditors');
  rmSync(folder, { recursive: true, force: true });
});

const execute = async <T>(id: string, ...args: unknown[]) =>
  vscode.commands.executeCommand<T>(id, ...args);

function write(name: string, text: string): string {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text.replaceAll(/^metadata:\n/gm, `metadata:\n  namespace: ${namespace}\n`));
  return path;
}

/** Opens a file, and gives the position of the `¦` in it. */
async function open(name: string, marked: string) {
  const document = await vscode.workspace.openTextDocument(write(name, marked.replace('¦', '')));
  const before = marked.slice(0, marked.indexOf('¦'));
  const line = before.split('\n').length - 1 + (before.match(/^metadata:\n/gm)?.length ?? 0);
  const at = new vscode.Position(line, before.length - before.lastIndexOf('\n') - 1);
  return { document, uri: document.uri, at };
}

async function replace(document: vscode.TextDocument, from: string, to: string) {
  const [edit, start] = [new vscode.WorkspaceEdit(), document.getText().indexOf(from)];
  const range = new vscode.Range(
    document.positionAt(start),
    document.positionAt(start + from.length),
  );
  edit.replace(document.uri, range, to);
  await vscode.workspace.applyEdit(edit);
}

async function labelsAt(uri: vscode.Uri, at: vscode.Position): Promise<string[]> {
  const { items } = await execute<vscode.CompletionList>(
    'vscode.executeCompletionItemProvider',
    uri,
    at,
  );
  return items
    .filter(({ kind }) => kind !== vscode.CompletionItemKind.Text)
    .map(({ label }) => (typeof label === 'string' ? label : label.label));
}

const marksIn = (document: vscode.TextDocument) =>
  vscode.languages
    .getDiagnostics(document.uri)
    .filter(({ code }) => typeof code === 'string' && /^[a-z-]+$/.test(code))
    .map(({ code, range }) => `${code} ${document.getText(range)}`);

const untilMarked = (document: vscode.TextDocument, marks: string[]) =>
  eventually(() => assert.deepEqual(marksIn(document), marks), 30);

test('a suggestion is taken with its indentation, in a text that does not parse', async () => {
  const head = 'apiVersion: v1\nkind: Pod\nspec:\n  os: [\n  containers:\n';
  const { document, at } = await open('new.yaml', `${head}    ¦`);
  await vscode.window.showTextDocument(document, { selection: new vscode.Range(at, at) });
  const { items } = await execute<vscode.CompletionList>(
    'vscode.executeCompletionItemProvider',
    document.uri,
    at,
  );
  const [{ insertText, keepWhitespace, range }] = items;
  assert.equal((insertText as vscode.SnippetString).value, '- name: $1\n      image: $2');
  assert.ok(keepWhitespace && range);
  await execute('workbench.action.closeActiveEditor');
});

test('mistakes are marked as they are typed, and a quick fix ends each', async () => {
  const { document } = await open('typed.yaml', SHOP);
  await replace(document, 'replicas:', 'replica:');
  await replace(document, "'8080'", '8080');
  await replace(document, 'kind: Service', 'knd: Service');
  const marks = ['unknown-field knd', 'unknown-field replica', 'wrong-type 8080'];
  for (; marks.length > 0; marks.shift()) {
    await untilMarked(document, marks);
    const [{ range }] = vscode.languages
      .getDiagnostics(document.uri)
      .filter(({ severity }) => severity === 0);
    const fixes = await execute<vscode.CodeAction[]>(
      'vscode.executeCodeActionProvider',
      document.uri,
      range,
      'quickfix',
    );
    await vscode.workspace.applyEdit(fixes.find(({ edit }) => edit)!.edit!);
  }
  await untilMarked(document, []);
  assert.match(document.getText(), /replicas: 0[^]*value: "8080"[^]*kind: Service/);
  await document.save();
});

test('a slip in the only kind of a file is marked', async () => {
  const { document } = await open('slip.yaml', 'apiVersion: v1\nkidn: Secret\n');
  await untilMarked(document, ['unknown-field kidn']);
});

test("what Red Hat's extension says of a line is not said again, and the setting turns checks off", async ({
  onTestFinished,
}) => {
  const { document, uri } = await open('twice.yaml', shopWith('replicas: 0', 'replicas: two'));
  await untilMarked(document, ['wrong-type two']);
  const theirs = vscode.languages.createDiagnosticCollection('theirs');
  onTestFinished(() => theirs.dispose());
  const { range } = document.lineAt(lineOf(document.getText(), 'replicas') - 1);
  const problem = new vscode.Diagnostic(range, 'Incorrect type.');
  theirs.set(uri, [Object.assign(problem, { source: 'yaml-schema: kubernetes' })]);
  await untilMarked(document, []);
  theirs.clear();
  await untilMarked(document, ['wrong-type two']);

  const enable = (value?: boolean) =>
    vscode.workspace.getConfiguration('kubeops').update('schemas.enabled', value, true);
  onTestFinished(() => enable(undefined));
  await enable(false);
  await untilMarked(document, []);
  assert.deepEqual(await labelsAt(uri, new vscode.Position(1, 6)), []);
});

test("a hover shows a CRD's words as text", async () => {
  const { uri, at } = await open(
    'hover.yaml',
    `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: notes.hover.example.com }
spec:
  group: hover.example.com
  names: { kind: Note }
  versions:
    - name: v1
      schema: { openAPIV3Schema: { properties: { text: { type: string, description: '[a](command:b) <i>' } } } }
---
apiVersion: hover.example.com/v1
kind: Note
te¦xt: a`,
  );
  const [{ contents }] = await eventually(async () => {
    const hovers = await execute<vscode.Hover[]>('vscode.executeHoverProvider', uri, at);
    return hovers.length > 0 && hovers;
  });
  const { value } = contents[0] as vscode.MarkdownString;
  assert.match(value, /text: string/);
  assert.ok(value.includes(String.raw`\[a\]\(command:b\) \<i\>`), value);
});

test('names lead to other files and on to the live object, and a missing one is marked', async () => {
  await kubectl.create(configMap('only-live', { colour: 'red' }));
  const [workload] = shopWith('name: settings,', 'name: sh¦ared,').split('---');
  const { document, uri, at } = await open(
    'uses.yaml',
    workload.replace('name: web', 'name: user'),
  );
  await execute('kubeops.get', { kind: 'ConfigMap', name: 'only-live', namespace });
  await untilMarked(document, ['missing-object shared']);

  const other = write(
    'sub/shared.yaml',
    'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: shared\ndata: { level: a }\n',
  );
  await vscode.workspace.openTextDocument(other);
  await untilMarked(document, []);
  const places = async (what: string, from: vscode.Uri, position: vscode.Position) =>
    (await execute<vscode.Location[]>(`vscode.execute${what}Provider`, from, position)).map(
      (place) => [
        place.uri.scheme === 'file' ? place.uri.fsPath : place.uri.path.split(' · ')[1],
        place.range.start.line,
      ],
    );
  assert.deepEqual(await places('Definition', uri, at), [[other, 4]]);
  assert.deepEqual(await places('Reference', vscode.Uri.file(other), new vscode.Position(4, 9)), [
    [uri.fsPath, at.line],
  ]);
  const labels = await labelsAt(uri, at);
  assert.ok(labels.includes('shared') && labels.includes('only-live'), String(labels));

  await replace(document, 'shared', 'only-live');
  assert.deepEqual(await places('Definition', uri, at), [['ConfigMap only-live.yaml', 0]]);
  await untilMarked(document, ['missing-object level']);
  await document.save();

  const [live] = await execute<vscode.Location[]>('vscode.executeDefinitionProvider', uri, at);
  const liveDocument = await vscode.workspace.openTextDocument(live.uri);
  const end = new vscode.Position(liveDocument.lineCount - 1, 0);
  assert.deepEqual(await labelsAt(live.uri, end), ['binaryData', 'immutable']);

  const outline = await execute<vscode.DocumentSymbol[]>(
    'vscode.executeDocumentSymbolProvider',
    uri,
  );
  assert.deepEqual(
    outline.map(({ name, detail }) => [name, detail]),
    [['Deployment/user', namespace]],
  );
  const symbols = await execute<vscode.SymbolInformation[]>(
    'vscode.executeWorkspaceSymbolProvider',
    'deploy/user',
  );
  assert.deepEqual(
    symbols.map(({ name, location }) => [name, location.uri.fsPath]),
    [['deploy/user', uri.fsPath]],
  );
});

test('a kustomization completes its fields and files, and marks a file until it is there', async () => {
  write('overlay/web.yaml', SHOP);
  const fields = await open(
    'overlay/kustomization.yaml',
    'images:\n  - name: a\n    ¦\nresources:\n  - wbe.yaml\n  - later.yaml\n',
  );
  const { document, uri } = fields;
  assert.deepEqual(await labelsAt(uri, fields.at), ['digest', 'newName', 'newTag', 'tagSuffix']);
  const inPath = new vscode.Position(4, 5);
  assert.deepEqual(await labelsAt(uri, inPath), ['web.yaml']);
  await untilMarked(document, ['missing-file wbe.yaml', 'missing-file later.yaml']);

  const [fix] = await execute<vscode.CodeAction[]>(
    'vscode.executeCodeActionProvider',
    uri,
    new vscode.Range(inPath, inPath),
  );
  await vscode.workspace.applyEdit(fix.edit!);
  await untilMarked(document, ['missing-file later.yaml']);
  write('overlay/later.yaml', '');
  await untilMarked(document, []);
  const [place] = await execute<vscode.Location[]>('vscode.executeDefinitionProvider', uri, inPath);
  assert.equal(place.uri.fsPath, join(folder, 'overlay/web.yaml'));
  await document.save();
});

test("kustomize gets the setting's flags", async ({ onTestFinished }) => {
  const settings = vscode.workspace.getConfiguration();
  onTestFinished(() => settings.update('kubeops.kustomize.flags', undefined, true));
  write('flags/outside.yaml', JSON.stringify(configMap('outside', {})));
  const source = write('flags/app/kustomization.yaml', 'resources: [../outside.yaml]');
  const diff = () =>
    execute<{ action: string }[]>('kubeops.apply', { source, namespace, dryRun: true });
  await assert.rejects(diff(), /is not in or below/);
  await settings.update(
    'kubeops.kustomize.flags',
    ['--load-restrictor=LoadRestrictionsNone'],
    true,
  );
  assert.equal((await diff()).length, 1);
  assert.deepEqual(await execute('kubeops.validateManifest', { source, offline: true }), []);
});

test('a Jinja template is marked on its own lines, with the variables that it has now', async ({
  onTestFinished,
}) => {
  const settings = vscode.workspace.getConfiguration();
  onTestFinished(() => settings.update('kubeops.templateContext', undefined, true));
  const { document, uri } = await open(
    'ports.yaml.j2',
    `apiVersion: v1
kind: Service
metadata: { name: a }
spec:
  ports:
{% for port in ports %}
    - name: p{{ loop.index }}
      port: {{ port }}
      protocl: TCP
{% endfor %}
`,
  );
  await untilMarked(document, ['syntax ports']);
  await settings.update('kubeops.templateContext', { ports: [80, 70000] }, true);
  await untilMarked(document, ['unknown-field protocl', 'bad-value {{ port }}']);
  const [fix] = await execute<vscode.CodeAction[]>(
    'vscode.executeCodeActionProvider',
    uri,
    new vscode.Range(8, 7, 8, 7),
  );
  await vscode.workspace.applyEdit(fix.edit!);
  await untilMarked(document, ['bad-value {{ port }}']);
  await document.save();
});

test('validateManifest gives a caller what the editor marks', async () => {
  const text = shopWith('replicas: 0', 'replicas: two')
    .replace('name: settings,', 'name: nowhere,')
    .replace('kind: Service', 'kind: Widget')
    .replace('apiVersion: v1', 'apiVersion: example.com/v1');
  const { document, uri } = await open('called.yaml', text);
  const validate = (more: object) =>
    execute<{ severity: string }[]>('kubeops.validateManifest', { source: uri.fsPath, ...more });
  const findings = await validate({});
  await untilMarked(document, ['wrong-type two', 'missing-object nowhere', 'unknown-kind Widget']);
  assert.deepEqual(
    findings,
    vscode.languages.getDiagnostics(uri).map(({ severity, message, range }) => ({
      severity: vscode.DiagnosticSeverity[severity].toLowerCase(),
      message,
      file: uri.fsPath,
      line: range.start.line + 1,
    })),
  );
  const severities = async (more: object) => (await validate(more)).map((each) => each.severity);
  assert.deepEqual(await severities({ offline: true, cluster: 'none' }), ['error', 'hint']);
  const connection = { host: 'https://127.0.0.1:1' };
  assert.deepEqual(await severities({ connection }), ['error', 'hint', 'hint']);
});

test('in a live document a reference is a link, and a patch editor knows its kind', async () => {
  const workload = deployment('linked', { replicas: 0 });
  workload.spec.template.spec.containers[0].envFrom = [{ configMapRef: { name: 'target' } }];
  await kubectl.create([workload, configMap('target', { colour: 'green' })]);
  const target = { kind: 'Deployment', name: 'linked', namespace, interactive: true };
  await execute('kubeops.get', target);
  const { document } = vscode.window.activeTextEditor!;
  const links = await execute<vscode.DocumentLink[]>('vscode.executeLinkProvider', document.uri);
  const link = links.find(({ range }) => document.getText(range) === 'target');
  const opened = await vscode.workspace.openTextDocument(link!.target!);
  assert.match(opened.getText(), /colour: green/);

  const asking = execute('kubeops.patch', target);
  const editor = await eventually(async () => {
    await execute('workbench.action.acceptSelectedQuickOpenItem');
    return vscode.window.activeTextEditor?.document.isUntitled && vscode.window.activeTextEditor;
  });
  await asking;
  const patch = editor.document;
  await replace(patch, patch.getText(), 'spec:\n  ');
  assert.ok((await labelsAt(patch.uri, new vscode.Position(1, 2))).includes('replicas'));
  await execute('workbench.action.revertAndCloseActiveEditor');
});
