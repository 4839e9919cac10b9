// Writing a chart, through the editor's provider commands.
import { afterEach, describe, expect, test } from 'vitest';
import { tempFile, useNamespace } from '../support';
import { useEditor } from '../support/editor';
import { helms } from '../support/helm';
import { SHOP_CHART } from '../support/shop-chart';

const dev = useNamespace('dev');
const [WEB, PROD] = ['shop/templates/web.yaml', 'shop/values-prod.yaml'];
const inFolder = (folder: string, files: object) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]));
const NOTES = {
  'Chart.yaml': 'apiVersion: v2\nname: notes\nversion: 1.0.0\n',
  'values.yaml': 'greeting: Hi\ncolour: teal\n',
  'templates/note.yaml':
    'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: note\ndata:\n  text: {{ .Values.greeting }} in {{ .Values.colour }}\n',
};

const editor = useEditor(() => ({
  settings: {
    'files.autoSave': 'off',
    'kubeops.showContexts': false,
    'kubeops.namespaces': [dev.name],
    'kubeops.helm.path': helms[0].program,
    'kubeops.applications': {
      shop: {
        source: 'shop',
        environments: { prod: { namespace: dev.name, release: 'blue', values: PROD } },
      },
    },
  },
  files: { ...inFolder('shop', SHOP_CHART), ...inFolder('notes', NOTES) },
}));
const { documents } = editor;
afterEach(() => documents.closeAll());

/** Runs a provider's command in the active editor, at the `¦` of a text that it has. */
function ask(provider: 'CompletionItem' | 'Hover' | 'Definition' | 'Reference', marked: string) {
  return editor.evaluate(
    async (vscode, { provider, marked }) => {
      const { document } = vscode.window.activeTextEditor!;
      const offset = document.getText().indexOf(marked.replace('¦', '')) + marked.indexOf('¦');
      const answer = await vscode.commands.executeCommand<never>(
        `vscode.execute${provider}Provider`,
        document.uri,
        document.positionAt(offset),
      );
      if (provider === 'CompletionItem')
        return (answer['items'] as import('vscode').CompletionItem[])
          .filter(({ kind }) => kind !== vscode.CompletionItemKind.Text)
          .map(({ label }) => (typeof label === 'string' ? label : label.label));
      if (provider === 'Hover')
        return (answer as import('vscode').Hover[]).map(({ contents }) => contents[0]['value']);
      const places = (answer as import('vscode').Location[]).map(async ({ uri, range }) => {
        const text = (await vscode.workspace.openTextDocument(uri)).getText(range);
        return `${uri.path.split('/').at(-1)} ${text}`;
      });
      return Promise.all(places);
    },
    { provider, marked },
  );
}

/** The editor keeps a closed document for a while, and so one chart's marks outlast its test. */
const marksOf = (chart: string) => async () =>
  (await editor.problems())
    .filter(({ file }) => file.startsWith('shop/') === (chart === 'shop'))
    .map(({ file, line, message }) => `${file}:${line} ${message}`)
    .sort();
const marks = marksOf('shop');
const untilMarked = (...wanted: RegExp[]) =>
  expect.poll(marks).toEqual(wanted.map((each) => expect.stringMatching(each)));

// Plain text stands for another extension's `helm`, which this editor does not have.
test.each(['plaintext', 'yaml'])(
  'a template in %s completes, explains and leads on',
  async (id) => {
    await documents.open(WEB);
    await editor.evaluate(async ({ languages, window }, id) => {
      await languages.setTextDocumentLanguage(window.activeTextEditor!.document, id);
    }, id);
    expect(await ask('CompletionItem', '.Values.¦replicas')).toContain('logLevel');
    expect(await ask('CompletionItem', '"¦lib.labels')).toContain('shop.probe');
    const fields = await ask('CompletionItem', '¦readinessProbe');
    expect(fields.filter((label) => label === 'livenessProbe')).toHaveLength(1);
    expect(await ask('Hover', '.Values.rep¦licas')).toEqual([
      expect.stringMatching(/replicas: 3[^]*values\\-prod.yaml/),
    ]);
    expect(await ask('Hover', 'readiness¦Probe')).toEqual([expect.stringContaining('Probe')]);
    expect(await ask('Definition', '.Values.rep¦licas')).toEqual(['values-prod.yaml replicas']);
    expect(await ask('Definition', 'lib.im¦age')).toEqual(['_lib.tpl lib.image']);
  },
);

describe.each(helms)('with helm $version', ({ program }) => {
  test('mistakes are marked on their lines as they are typed, and fixed there', async () => {
    await editor.setSetting('kubeops.helm.path', program);
    await documents.open(WEB);
    await documents.replace('PeriodSeconds', 'PeriodSecond');
    await untilMarked(/web.yaml:21 Unknown field "terminationGracePeriodSecond"/);
    await documents.quickFix('terminationGrace', 'terminationGracePeriodSeconds');
    await untilMarked();
    await documents.open('shop/values.yaml');
    await documents.replace('  limits:', '  limts:');
    await untilMarked(/web.yaml:42 Unknown field "limts"/);
    await documents.replace('  limts:', '  limits:');
    await documents.open(WEB);
    await documents.replace('  ports:\n    - port:', '  ports: a:\n    - port:');
    await untilMarked(/web.yaml:51 /);
  });
});

test("the server's refusal goes to the template's line, until a later Diff passes", async () => {
  const saveWith = async (from: string, to: string) => {
    await documents.open(PROD);
    await documents.replace(from, to);
    await editor.command('workbench.action.files.save');
  };
  const diff = () =>
    editor.command('kubeops.diffApplication', {
      application: 'shop',
      environment: 'prod',
      interactive: true,
    });
  const FAULT = 'resources: { claims: [{ name: none }] }\nreplicas';
  await saveWith('replicas', FAULT);
  try {
    await documents.open(WEB);
    await documents.clickCodeLens(/Diff \(/);
    await untilMarked(/web.yaml:42 .*resources.claims/);
  } finally {
    await editor.dismissAll();
    await saveWith(FAULT, 'replicas');
  }
  await diff();
  await untilMarked();
});

test("the preview has the environment's release, and a misspelt value is marked", async () => {
  await documents.open(WEB);
  await documents.waitForLens('Apply shop');
  await documents.clickCodeLens('Preview');
  const previewed = () =>
    editor.evaluate(({ window }) => window.visibleTextEditors.at(-1)?.document.getText());
  await expect.poll(previewed).toMatch(/name: blue\n[^]*replicas: 3/);
  await documents.open(WEB);
  await documents.replace('.Values.replicas', '.Values.replica');
  await documents.replace('PeriodSeconds', 'PeriodSecond');
  await expect.poll(marks).toContainEqual(expect.stringMatching(/web.yaml:7 No values file sets/));
  await editor.command('workbench.action.closeSidebar');
  await editor.command('workbench.actions.view.problems');
  await expect.poll(marks).toContainEqual(expect.stringMatching(/web.yaml:21 Unknown field/));
  await editor.evaluate(({ window, Selection }) => {
    window.activeTextEditor!.selection = new Selection(6, 23, 6, 23);
  });
  await editor.command('workbench.action.focusActiveEditorGroup');
  await editor.command('editor.action.triggerSuggest');
  await editor.page.locator('.suggest-widget .monaco-list-row', { hasText: 'logLevel' }).waitFor();
  await editor.screenshot('chart');
  await editor.page.keyboard.press('Escape');
});

test('a values file completes, finds uses and keeps to its schema, without helm', async (context) => {
  context.onTestFinished(() => editor.setSetting('kubeops.helm.path', helms[0].program));
  await editor.setSetting('kubeops.helm.path', 'no-such-helm');
  await documents.open(PROD);
  await documents.setText('replicas: many\nsessions:\n  polcy: newest\n');
  await untilMarked(
    /Chart.yaml:1 Not checked: .* needs helm/,
    /prod.yaml:1 replicas must be of type integer/,
    /prod.yaml:3 No template reads sessions.polcy. Did you mean "policy"/,
  );
  expect(await ask('CompletionItem', '¦polcy')).toEqual(expect.arrayContaining(['policy', 'size']));
  expect(await ask('Reference', 'rep¦licas')).toEqual(['web.yaml replicas']);
});

test("a release's values get the same help, from the chart that it keeps", async () => {
  const release = { cluster: 'default', namespace: dev.name, name: 'notes' };
  await documents.open('notes/templates/note.yaml');
  await documents.waitForLens('Apply…');
  await editor.command('kubeops.upgradeRelease', {
    ...release,
    chart: 'notes',
    set: { greeting: 'Yo' },
  });
  const opening = editor.command('kubeops.getRelease', { ...release, interactive: true });
  await editor.quickInput.pick('User-Supplied Values');
  await opening;
  await expect.poll(async () => (await documents.active())?.text).toContain('greeting: Yo');
  await documents.setText('greeting: Yo\ncolor: red\n');
  await expect
    .poll(marksOf('notes'))
    .toEqual([expect.stringMatching(/:2 No template reads color. Did you mean "colour"/)]);
  expect(await ask('CompletionItem', '¦color')).toEqual(['colour']);
  expect(await ask('Hover', 'gree¦ting')).toEqual([
    expect.stringContaining("the release's values, over values.yaml"),
  ]);
  expect(await ask('Reference', 'gree¦ting')).toEqual(['note.yaml greeting']);
  await documents.closeAll();
  await editor.dialog.click('Discard');
  await expect.poll(marksOf('notes')).toEqual([]);
});

test('validateManifest takes a chart and its values', async () => {
  const validate = (args: object) =>
    editor.command('kubeops.validateManifest', { source: 'shop', offline: true, ...args });
  expect(await validate({})).toEqual([]);
  const values = tempFile('wrong.yaml', 'town: York\nresources: { limts: {} }\nreplica: 2\n');
  expect(await validate({ values: [values] })).toEqual(
    expect.arrayContaining([
      expect.objectContaining({
        severity: 'error',
        file: expect.stringMatching(/web.yaml$/),
        line: 42,
      }),
      expect.objectContaining({ severity: 'hint', file: values, line: 3 }),
    ]),
  );
});
