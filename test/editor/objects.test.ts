import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterEach, describe, expect, test } from 'vitest';
import {
  adminKubeconfig,
  configMap,
  deployment,
  eventually,
  kubectl,
  onSandbox,
  pod,
  podTemplate,
  sandbox,
  secret,
  startRelay,
  uniqueName,
  useNamespace,
  writeFiles,
} from '../support';
import { useEditor } from '../support/editor';
import { placesHolding } from '../support/editor/profile';

const shop = useNamespace('documents');
const scratch = uniqueName('scratch');
const staging = {
  kubeconfig: adminKubeconfig(),
  context: (await kubectl('config', 'current-context')).trim(),
  namespaces: [shop.name],
};
const editor = useEditor(() => ({
  files: { 'app.env': 'export TOKEN="a b" # note\n' },
  settings: {
    'kubeops.showContexts': false,
    'kubeops.namespaces': [shop.name, scratch],
    'kubeops.clusters': { staging },
    'files.autoSave': 'off',
    'files.autoSaveDelay': 100,
  },
}));
const { documents, quickInput, notifications, dialog, tree, review } = editor;

const row = (...rest) => ['default', shop.name, ...rest];
const base64 = (text) => Buffer.from(text).toString('base64');
const text = async () => (await documents.active())?.text;
const dataOf = async (kind, name) => (await shop.kubectl.get(kind, name))?.data;
const change = (kind, name, patch) =>
  shop.kubectl('patch', kind, name, '-p', JSON.stringify(patch));
const DRAFT_FILE = /drafts.\w{64}$/;
/** The content of the editor's own files whose paths match. */
const stored = (pattern) =>
  readdirSync(editor.home, { recursive: true, encoding: 'utf8' })
    .filter((path) => pattern.test(path))
    .map((path) => readFileSync(join(editor.home, path), 'utf8'));
const lenses = async () =>
  (await editor.page.locator('.codelens-decoration:visible').allInnerTexts())
    .join()
    .replace(/\s/g, ' ');
const settled = (...parts) =>
  eventually(
    async () =>
      expect(await documents.active()).toMatchObject({
        dirty: false,
        text: expect.stringMatching(parts.join('[^]*')),
      }),
    30,
  );

async function open(manifest) {
  await shop.kubectl.create(manifest);
  await editor.command('kubeops.open', {
    kind: manifest.kind,
    name: manifest.metadata.name,
    namespace: shop.name,
  });
  await settled(`name: ${manifest.metadata.name}`);
}

/** Runs `undo` or `redo`, and waits for the text that it should bring. */
async function step(command, expected) {
  await editor.command('workbench.action.focusActiveEditorGroup');
  await editor.command(command);
  await expect.poll(text).toMatch(expected);
}

async function chooseFile(title, path) {
  await quickInput.waitFor(title);
  await quickInput.chooseFile(path, 'app.env');
}

afterEach(async ({ task }) => {
  if (task.result?.state === 'fail') return;
  await documents.closeAll();
  await notifications.clear();
});

describe('a live document', () => {
  test('opens by a click, follows the server, and saves past what others changed', async () => {
    await shop.kubectl.create(deployment('web', { replicas: 0, unscheduled: true }));
    await tree.click(row('Deployments', 'web'));
    await expect.poll(documents.tabs.bind(documents)).toEqual(['default · Deployment web.yaml']);
    await shop.kubectl('label', 'deployment', 'web', 'first=1');
    await settled('first: "1"');
    await expect.poll(lenses).toContain('Live on default');
    await editor.screenshot('live document');

    await documents.replace('revisionHistoryLimit: 10', 'revisionHistoryLimit: 3');
    await shop.kubectl('scale', 'deployment', 'web', '--replicas=1');
    await shop.kubectl('wait', 'deployment/web', '--for=jsonpath={.status.replicas}=1');
    await shop.kubectl('annotate', 'deployment', 'web', 'kubeops/skip-wait=true');
    await documents.save();
    await settled('replicas: 1', 'revisionHistoryLimit: 3');
    expect((await shop.kubectl.get('deployment', 'web')).spec).toMatchObject({
      replicas: 1,
      revisionHistoryLimit: 3,
    });
  });

  test('keeps the text after a refusal or a clash, and shows the clash', async () => {
    await open(configMap('clash', { a: 'one', b: 'one' }));
    await documents.replace('a: one', 'a a: one');
    await documents.save();
    const refusal = await notifications.waitFor('a valid config key');
    expect(refusal).not.toMatch(/Unable to write|cluster=/);
    expect((await documents.active()).dirty).toBe(true);
    const line = (await text()).split('\n').indexOf('  a a: one') + 1;
    await expect.poll(() => editor.problems()).toMatchObject([{ line, severity: 'Error' }]);
    await editor.screenshot('refused save');
    await notifications.clear();

    await documents.replace('a a: one', 'a: mine');
    await change('configmap', 'clash', { data: { a: 'theirs', b: 'theirs' } });
    await documents.save();
    await expect
      .poll(() => documents.diff())
      .toEqual({
        original: expect.stringContaining('a: theirs'),
        modified: expect.stringContaining('a: mine'),
      });
    await notifications.waitFor('Nothing was written');
    await editor.screenshot('clash');
    expect(await dataOf('configmap', 'clash')).toEqual({ a: 'theirs', b: 'theirs' });
    await notifications.click('Nothing was written', 'Save Mine');
    await settled('a: mine', 'b: theirs');
    expect(await dataOf('configmap', 'clash')).toEqual({ a: 'mine', b: 'theirs' });

    await notifications.clear();
    await documents.replace('a: mine', 'a: dropped');
    await change('configmap', 'clash', { data: { a: 'kept' } });
    await documents.save();
    await notifications.click('Nothing was written', 'Discard Mine');
    await settled('a: kept');
    await expect.poll(() => documents.tabs()).toEqual(['default · ConfigMap clash.yaml']);
  });

  test.for([
    ['ConfigMap', configMap, (value) => value],
    ['Secret', secret, base64],
  ])(
    "does not take back someone's change to a %s that Undo hides",
    async ([kind, make, stored]) => {
      await open(make('undone', { a: 'one', b: 'one', c: 'one' }));
      if (kind === 'Secret') await documents.clickCodeLens('Reveal Values');
      await settled('b: one');
      await change(kind, 'undone', { data: { b: stored('theirs') } });
      await settled('b: theirs');
      await documents.replace('a: one', 'a: typed');
      await step('undo', 'a: one');
      await step('undo', 'b: one');
      await documents.replace('c: one', 'c: mine');
      await documents.save();
      await settled('b: theirs', 'c: mine');
      expect(await dataOf(kind, 'undone')).toEqual({
        a: stored('one'),
        b: stored('theirs'),
        c: stored('mine'),
      });
    },
  );

  test('writes what Undo takes back of an edit that was saved, and nothing else', async () => {
    await open(configMap('regretted', { a: 'one', b: 'one' }));
    const { resourceVersion } = (await shop.kubectl.get('cm', 'regretted')).metadata;
    await documents.replace('a: one', 'a: two');
    await change('cm', 'regretted', { data: { b: 'theirs' } });
    await documents.save();
    await settled('a: two', 'b: theirs');
    await step('undo', `"${resourceVersion}"`);
    await step('redo', 'b: theirs');
    await step('undo', 'b: one');
    await step('undo', 'a: one');
    await documents.save();
    await settled('a: one', 'b: theirs');
    expect(await dataOf('cm', 'regretted')).toEqual({ a: 'one', b: 'theirs' });
  });

  test('does not let Undo bring back the values that were hidden', async () => {
    await open(secret('hidden', { password: 's3cret' }));
    await documents.clickCodeLens('Reveal Values');
    await settled('password: s3cret');
    await documents.clickCodeLens('Hide Values');
    await settled('password: "\\*');
    const version = () => editor.evaluate(({ window }) => window.activeTextEditor.document.version);
    const hidden = await version();
    await editor.command('workbench.action.focusActiveEditorGroup');
    await editor.command('undo');
    await expect.poll(version).toBeGreaterThan(hidden);
    await settled('password: "\\*');
    await expect.poll(() => stored(DRAFT_FILE)).toEqual([]);
  });

  test.for([
    ['in-front', 'workbench.action.files.saveAll'],
    ['behind', 'workbench.action.files.saveAll'],
    ['debugged', 'workbench.action.debug.start'],
  ])('asks before a save of all files writes it: %s', async ([name, command]) => {
    await open(configMap(name, { a: 'one' }));
    await documents.replace('a: one', 'a: two');
    if (name === 'behind') await documents.open('app.env');
    await editor.evaluate(({ commands }, id) => void commands.executeCommand(id), command);
    // Debugging goes on to offer a search for a debugger.
    if (name === 'debugged') await dialog.click('Cancel');
    await notifications.waitFor(`Apply your edit of ConfigMap ${shop.name}/${name} to default?`);
    await editor.screenshot(`save all ${name}`);
    expect(await dataOf('cm', name)).toEqual({ a: 'one' });
    await notifications.click('Apply your edit', 'Apply');
    await expect.poll(() => dataOf('cm', name)).toEqual({ a: 'two' });
    await expect.poll(() => stored(DRAFT_FILE)).toEqual([]);
  });

  test.for(['all', 'one', 'secret'])(
    'asks before a save by another extension writes it: %s',
    async (how) => {
      const name = `taken-${how}`;
      const manifest =
        how === 'secret' ? secret(name, { a: 'one' }) : configMap(name, { a: 'one' });
      await open(manifest);
      const version = async () => (await shop.kubectl.get(manifest.kind, name)).metadata;
      const before = await version();
      await editor.evaluate(async ({ window, workspace, Position }, how) => {
        const { document } = window.activeTextEditor;
        const below = document.positionAt(document.getText().indexOf('metadata:')).line + 1;
        await window.activeTextEditor.edit((edit) =>
          edit.insert(new Position(below, 0), '  labels: {half: edited}\n'),
        );
        if (how !== 'secret') await (how === 'one' ? document.save() : workspace.saveAll());
      }, how);
      await eventually(async () => {
        // A Secret's text is kept as a draft at once, and a save that meets that one is dropped.
        if (how === 'secret')
          await editor.evaluate(({ window, workspace }) =>
            workspace.save(window.activeTextEditor.document.uri),
          );
        const question = `Apply your edit of ${manifest.kind} ${shop.name}/${name}`;
        expect((await notifications.texts()).join()).toContain(question);
      }, 30);
      expect(await version()).toEqual(before);
      await documents.save();
      await expect.poll(version).toMatchObject({ labels: { half: 'edited' } });
      await notifications.clear();
      await expect.poll(() => stored(DRAFT_FILE)).toEqual([]);
    },
  );

  test('saves text that hot exit restored past what others changed meanwhile', async () => {
    await open(configMap('restored', { a: 'one', b: 'one' }));
    await documents.replace('a: one', 'a: unsaved');
    await expect.poll(() => stored(/Backups.\S+kubeops.[-\w]+$/).join()).toContain('a: unsaved');
    await change('configmap', 'restored', { data: { b: 'theirs' } });
    await editor.reload();
    // The browser stores its tabs only now and then, so earlier ones may come back too.
    await editor.page.locator('.tabs-container .tab', { hasText: 'restored.yaml' }).click();
    await expect.poll(text).toContain('a: unsaved');
    await documents.save();
    await settled('a: unsaved', 'b: theirs');
    expect(await dataOf('configmap', 'restored')).toEqual({ a: 'unsaved', b: 'theirs' });
    await expect.poll(() => stored(DRAFT_FILE)).toEqual([]);
  });

  test('opens although another document closes while it loads', async () => {
    await shop.kubectl.create(configMap('slow'));
    await editor.evaluate(async ({ commands, languages, workspace }, namespace) => {
      const other = await workspace.openTextDocument({ content: '' });
      let done = false;
      const opening = Promise.resolve(
        commands.executeCommand('kubeops.open', { kind: 'cm', name: 'slow', namespace }),
      ).finally(() => (done = true));
      let times = 0;
      // A change of language is reported as a close.
      while (!done) await languages.setTextDocumentLanguage(other, times++ % 2 ? 'ini' : 'xml');
      await opening;
    }, shop.name);
    await settled('name: slow');
  });

  test('shows a value that is not text, or is immutable, as read-only', async () => {
    const openKey = (name, key) =>
      editor.command('kubeops.openKey', { kind: 'cm', name, namespace: shop.name, key });
    const latin1 = Buffer.from('café', 'latin1').toString('base64');
    await shop.kubectl.create([
      { ...configMap('binary'), binaryData: { latin1, zeros: '/wAAAP4A' } },
      { ...configMap('frozen', { a: 'one' }), immutable: true },
    ]);
    await openKey('binary', 'latin1');
    await expect.poll(lenses).toContain('this value is not text');
    await openKey('frozen', 'a');
    await expect.poll(lenses).toContain('this ConfigMap is immutable');
    await openKey('binary', 'zeros');
    await editor.page.locator('.editor-instance', { hasText: 'binary or uses' }).waitFor();
  });

  test('keeps what Auto Save writes as a draft, even across a reload, until it is saved by hand', async () => {
    await editor.setSetting('files.autoSave', 'afterDelay');
    await open(configMap('draft', { a: 'one', b: 'one' }));
    await documents.replace('a: one', 'a: discarded');
    await expect.poll(() => editor.statusBar()).toContain('Draft, not applied');
    await documents.clickCodeLens('Discard');
    await dialog.click('Discard');
    await settled('a: one');

    await documents.replace('a: one', 'a: drafted');
    await settled('a: drafted');
    await expect.poll(lenses).toContain('Draft, not applied to default');
    await editor.screenshot('draft');
    await change('configmap', 'draft', { data: { b: 'theirs' } });
    await editor.reload();
    await editor.command('kubeops.open', {
      kind: 'ConfigMap',
      name: 'draft',
      namespace: shop.name,
    });
    await settled('a: drafted', 'b: one');
    await expect.poll(() => editor.statusBar()).toContain('Draft, not applied');
    expect(await dataOf('configmap', 'draft')).toEqual({ a: 'one', b: 'theirs' });

    await documents.save();
    await settled('a: drafted', 'b: theirs');
    expect(await dataOf('configmap', 'draft')).toEqual({ a: 'drafted', b: 'theirs' });
    await expect.poll(() => editor.statusBar()).not.toContain('Draft');
    await editor.setSetting('files.autoSave', 'off');
  });

  test('masks a Secret until it is revealed, and opens a key as a file', async () => {
    await open(secret('login', { password: 's3cret', 'app.json': '{"a": 1}' }));
    expect(await text()).toContain('password: "***"');
    await expect.poll(lenses).toContain('undo cannot bring back old values');
    await documents.replace('password: "***"', `password: "***"\n  user: ${base64('me')}`);
    await documents.save();
    await settled('user: "\\*');
    await documents.clickCodeLens('Reveal Values');
    await settled('password: s3cret', 'user: me');
    await editor.screenshot('revealed secret');
    // As other extensions do. It keeps the text open after its tab has closed.
    await editor.evaluate(async ({ window, workspace }) => {
      await workspace.openTextDocument(window.activeTextEditor.document.uri);
    });

    await documents.clickCodeLens('Open a Key…');
    await quickInput.pick('app.json');
    await expect.poll(text).toBe('{"a": 1}');
    await documents.replace('1', '2');
    await documents.save();
    await expect
      .poll(() => dataOf('secret', 'login'))
      .toEqual({ password: base64('s3cret'), user: base64('me'), 'app.json': base64('{"a": 2}') });

    await documents.closeAll();
    await editor.command('kubeops.open', { kind: 'Secret', name: 'login', namespace: shop.name });
    await settled('password: "\\*');
  });

  test("keeps a Secret's draft off the disk, and gives it back when the key is opened again", async () => {
    await shop.kubectl('create', 'secret', 'generic', 'drafted', '--from-literal=token=old');
    const openKey = () =>
      editor.command('kubeops.openKey', {
        kind: 'Secret',
        name: 'drafted',
        namespace: shop.name,
        key: 'token',
      });
    await openKey();
    await settled('^old$');
    await documents.replace('old', 'typed');
    await editor.command('workbench.action.files.saveWithoutFormatting');
    await expect.poll(() => editor.statusBar()).toContain('Draft, not applied');
    expect(stored(DRAFT_FILE)).toEqual(['']);

    await documents.closeAll();
    await openKey();
    await settled('^typed$');
    expect(await dataOf('secret', 'drafted')).toEqual({ token: base64('old') });
    await documents.clickCodeLens('Apply');
    await expect.poll(() => dataOf('secret', 'drafted')).toEqual({ token: base64('typed') });
  });

  test('is not saved to another server that its alias comes to mean', async (context) => {
    const relay = await startRelay(context);
    await shop.kubectl.create(configMap('moved', { a: 'one' }));
    await editor.command('kubeops.open', {
      cluster: 'staging',
      kind: 'cm',
      name: `${shop.name}/moved`,
    });
    await settled('a: one');
    await documents.replace('a: one', 'a: two');
    await editor.setSetting('kubeops.clusters', {
      staging: { host: relay.server, apiKey: relay.token, verifySsl: false },
    });
    await expect.poll(lenses).toContain('staging now points to a different server');
    await documents.save();
    await notifications.waitFor('a different server');
    expect(await dataOf('configmap', 'moved')).toEqual({ a: 'one' });

    await editor.setSetting('kubeops.clusters', { staging });
    await expect.poll(lenses).toContain('Live on staging');
    await documents.save();
    await expect.poll(() => dataOf('configmap', 'moved')).toEqual({ a: 'two' });
  });

  test('asks before it saves to a protected cluster, and cannot be edited on a read-only one', async () => {
    await editor.setSetting('kubeops.protection', 'confirm');
    await open(configMap('guarded', { a: 'one' }));
    expect(await documents.tabs()).toEqual(['🔒 default · ConfigMap guarded.yaml']);
    await documents.replace('a: one', 'a: two');
    await documents.save();
    await review.waitFor('Confirm on default');
    expect(await dataOf('configmap', 'guarded')).toEqual({ a: 'one' });
    await review.click('Confirm on default');
    await expect.poll(() => dataOf('configmap', 'guarded')).toEqual({ a: 'two' });
    await settled('a: two');

    await editor.setSetting('kubeops.protection', 'readOnly');
    await expect.poll(lenses).toContain('the cluster is read-only');
    await expect
      .poll(() =>
        editor.evaluate(
          async ({ window, workspace }) =>
            (await workspace.fs.stat(window.activeTextEditor.document.uri)).permissions,
        ),
      )
      .toBe(1);
    await editor.page.locator('.editor-instance .view-lines').click();
    await editor.page.keyboard.type('x');
    await editor.page.locator('.monaco-editor-overlaymessage', { hasText: 'read-only' }).waitFor();
    await editor.screenshot('read-only document');
    await editor.setSetting('kubeops.protection', undefined);
  });

  test('keeps a cancelled save as a draft, and has a lock only while it is protected', async () => {
    await open(configMap('relabelled', { a: 'one' }));
    const tabs = () => documents.tabs();
    await editor.setSetting('kubeops.protection', 'confirm');
    await expect.poll(tabs).toEqual(['🔒 default · ConfigMap relabelled.yaml']);
    await settled('a: one');
    await documents.replace('a: one', 'a: two');
    await documents.save();
    await review.click('Cancel');
    await expect.poll(lenses).toContain('Draft, not applied');
    await expect.poll(() => notifications.texts()).toEqual([]);
    expect(await dataOf('cm', 'relabelled')).toEqual({ a: 'one' });

    await editor.setSetting('kubeops.protection', undefined);
    await expect.poll(tabs).toEqual(['default · ConfigMap relabelled.yaml']);
    await settled('a: two');
    await documents.save();
    await expect.poll(() => dataOf('cm', 'relabelled')).toEqual({ a: 'two' });
  });
});

describe('secret text', () => {
  const namespace = () => ({ cluster: 'default', namespace: shop.name });
  const start = (id, args) => editor.command(id, { ...namespace(), interactive: true, ...args });
  const showTab = (name) => editor.page.locator('.tabs-container .tab', { hasText: name }).click();
  async function typeAtEnd(typed) {
    await editor.command('workbench.action.focusActiveEditorGroup');
    await editor.command('cursorBottom');
    await editor.page.keyboard.type(typed);
    await expect.poll(text).toContain(typed);
  }
  function releaseRecord(name, config) {
    const chart = { metadata: { name, version: '1.0.0' } };
    const info = { status: 'deployed' };
    const record = { name, namespace: shop.name, version: 1, info, chart, config, manifest: '' };
    const { metadata, ...rest } = secret(`sh.helm.release.v1.${name}.v1`, {
      release: gzipSync(JSON.stringify(record)).toString('base64'),
    });
    const labels = { owner: 'helm', name, version: '1', ...info };
    return { ...rest, type: 'helm.sh/release.v1', metadata: { ...metadata, labels } };
  }

  test('reaches no file of the profile, and outlives a reload', async () => {
    const planted = { password: 'planted-stored', token: 'planted-key' };
    await shop.kubectl.create(releaseRecord('vault', { password: 'planted-helm' }));
    await open(secret('planted', planted));
    await documents.clickCodeLens('Reveal Values');
    await settled('planted-stored');
    await documents.replace('token: planted-key', 'a b: planted-refused');
    await documents.save();
    await notifications.waitFor('a valid config key');

    await start('kubeops.openKey', { kind: 'Secret', name: 'planted', key: 'token' });
    await settled('^planted-key$');
    await typeAtEnd('-typed');

    const patching = start('kubeops.patch', { kind: 'Secret', name: 'planted' });
    await quickInput.answer('');
    await patching;
    await typeAtEnd('stringData: {more: planted-patch}');

    await editor.command('kubeops.newResource', { ...namespace(), kind: 'Secret' });
    await typeAtEnd('# planted-starter');
    await documents.waitForLens(`Apply to namespace ${shop.name} on cluster default`);

    const opening = start('kubeops.getRelease', { name: 'vault' });
    await quickInput.pick('User-Supplied Values');
    await opening;
    await settled('planted-helm');
    await typeAtEnd('more: planted-value');
    await editor.screenshot('secret drafts');

    // Backups are made in the order of the edits, so this one comes after any of the others.
    await documents.open('app.env');
    await typeAtEnd('ordinary-text');
    await expect.poll(() => placesHolding(editor, 'ordinary-text')).not.toEqual([]);
    expect(await placesHolding(editor, 'planted-')).toEqual([]);
    await editor.command('workbench.action.revertAndCloseActiveEditor');

    await editor.reloadWindow();
    for (const [tab, kept] of [
      ['Secret planted.yaml', 'planted-refused'],
      ['planted · token', 'planted-key-typed'],
      ['Patch of planted', 'planted-patch'],
      ['New Secret', 'planted-starter'],
      ['values.yaml', 'planted-value'],
    ]) {
      await showTab(tab);
      await settled(kept);
    }
    expect(await placesHolding(editor, 'planted-')).toEqual([]);
    expect(await dataOf('secret', 'planted')).toEqual({
      password: base64(planted.password),
      token: base64(planted.token),
    });

    await editor.command('workbench.action.closeActiveEditor');
    await dialog.click('Cancel');
    await settled('planted-value');
    for (const tab of ['values.yaml', 'New Secret', 'Patch of planted']) {
      await showTab(tab);
      await editor.command('workbench.action.closeActiveEditor');
      await dialog.click('Discard');
    }
    await showTab('Secret planted.yaml');
    await documents.clickCodeLens('Discard');
    await dialog.click('Discard');
    await settled('password: "\\*');
    await showTab('planted · token');
    await editor.command('workbench.action.closeActiveEditor');
    await notifications.click('is not applied', 'Apply');
    await expect
      .poll(() => dataOf('secret', 'planted'))
      .toMatchObject({ token: base64('planted-key-typed') });
    await expect.poll(() => stored(DRAFT_FILE)).toEqual([]);
  });

  test('is written by a save at any moment after typing, without what is typed later', async () => {
    await shop.kubectl.create(secret('timed', { token: 'v' }));
    await start('kubeops.openKey', { kind: 'Secret', name: 'timed', key: 'token' });
    await settled('^v$');
    const address = async () => (await documents.active())?.uri;
    const written = (value) =>
      expect.poll(() => dataOf('secret', 'timed')).toEqual({ token: base64(value) });
    // The key is held for as long as it takes the save to meet the keeping of the draft.
    for (const delay of [0, 200, 220, 250]) {
      await typeAtEnd('');
      await editor.page.keyboard.press('x', { delay });
      await editor.page.keyboard.press('ControlOrMeta+s');
      await written(await text());
      await expect.poll(() => stored(DRAFT_FILE)).toEqual([]);
    }

    await editor.setSetting('files.trimTrailingWhitespace', true);
    await editor.page.keyboard.type(' a b ', { delay: 220 });
    await expect.poll(() => editor.page.locator('.tab.dirty').count()).toBe(0);
    expect(await text()).toBe('vxxxx a b ');
    await editor.setSetting('files.trimTrailingWhitespace', undefined);

    await editor.setSetting('kubeops.protection', 'confirm');
    await expect.poll(address).toContain('🔒');
    await settled('^vxxxx a b $');
    await documents.setText('saved');
    await documents.save();
    await review.waitFor('Confirm on default');
    await editor.evaluate(async ({ workspace, WorkspaceEdit, Range }) => {
      const { uri } = workspace.textDocuments.find((each) => each.getText() === 'saved');
      const edit = new WorkspaceEdit();
      edit.replace(uri, new Range(0, 0, 1, 0), 'later');
      await workspace.applyEdit(edit);
    });
    await expect.poll(() => editor.page.locator('.tab.dirty').count()).toBe(0);
    await review.click('Confirm on default');
    await written('saved');
    await editor.setSetting('kubeops.protection', undefined);
    await expect.poll(address).toContain('/default · timed');
    await settled('^later$');
    await documents.save();
    await written('later');
    await expect.poll(() => stored(DRAFT_FILE)).toEqual([]);

    await documents.setText('mine');
    await settled('^mine$');
    await change('secret', 'timed', { data: { token: base64('theirs') } });
    await documents.save();
    await notifications.click('Nothing was written', 'Save Mine');
    await written('mine');
    await expect.poll(() => documents.tabs()).toEqual(['default · timed · token']);
  });

  test('is sent from a patch editor', async () => {
    await shop.kubectl.create(secret('amended', {}));
    const patching = start('kubeops.patch', { kind: 'Secret', name: 'amended' });
    await quickInput.answer('');
    await patching;
    await typeAtEnd('stringData: {a: typed}');
    await documents.waitForLens('Preview and Patch');
    await editor.page.keyboard.press('ControlOrMeta+Enter');
    await review.click('Patch on default');
    await expect.poll(() => dataOf('secret', 'amended')).toEqual({ a: base64('typed') });
    await documents.closeAll();
    await dialog.click('Discard');
  });
});

describe('from the tree', () => {
  test('an object is patched in an editor, listed and labelled', async () => {
    await shop.kubectl.create(configMap('patched', { a: 'one' }));
    await tree.menu(row('ConfigMaps', 'patched'), 'Patch…');
    await quickInput.answer('');
    await expect.poll(text).toContain('# Patch ConfigMap');
    await editor.page.keyboard.type('data:\n  b: two');
    await expect.poll(lenses).toContain('Preview and Patch');
    await editor.screenshot('patch editor');
    await editor.page.keyboard.press('ControlOrMeta+Enter');
    await review.click('Patch on default');
    await expect.poll(() => dataOf('configmap', 'patched')).toEqual({ a: 'one', b: 'two' });

    await tree.menu(row('ConfigMaps', 'patched'), 'More', 'Labels…');
    await quickInput.type('example.com/tier=web');
    await quickInput.pick('Set example.com/tier to "web"');
    await expect
      .poll(async () => (await shop.kubectl.get('configmap', 'patched')).metadata.labels)
      .toEqual({ 'example.com/tier': 'web' });
  });

  test('a Job is deleted without its pods', async () => {
    const template = podTemplate('task', { unscheduled: true, spec: { restartPolicy: 'Never' } });
    await shop.kubectl.create({
      apiVersion: 'batch/v1',
      kind: 'Job',
      metadata: { name: 'task' },
      spec: { template },
    });
    await tree.menu(row('Jobs', 'task'), 'Delete…');
    expect(await dialog.text()).toContain(`Delete Job ${shop.name}/task on default?`);
    await dialog.click('Delete, Keep Its Pods');
    await expect.poll(() => shop.kubectl.get('job', 'task')).toBeNull();
    expect(await shop.kubectl.list('pods', '-lapp=task')).toHaveLength(1);
  });

  test('several objects are deleted at once', async () => {
    const names = ['a-first', 'a-second'];
    await shop.kubectl.create(names.map((name) => configMap(name)));
    await tree.select(...names.map((name) => row('ConfigMaps', name)));
    await tree.menu(row('ConfigMaps', 'a-second'), 'Delete…');
    expect(await dialog.text()).toMatch(
      /Delete 2 ConfigMap objects on default[^]*a-first[^]*a-second/,
    );
    await dialog.click('Delete');
    for (const name of names) await expect.poll(() => shop.kubectl.get('cm', name)).toBeNull();
  });

  test('a pod that is stuck terminating is deleted without waiting', async () => {
    await shop.kubectl.create(pod('stuck', { spec: { terminationGracePeriodSeconds: 600 } }));
    await shop.kubectl('wait', 'pod/stuck', '--for=condition=Ready', '--timeout=60s');
    await shop.kubectl('delete', 'pod', 'stuck', '--wait=false');
    await tree.menu(row('Pods', 'stuck'), 'Delete…');
    expect(await dialog.text()).toContain('is already being deleted');
    await dialog.click('Delete Without Waiting for Its Node');
    await expect.poll(() => shop.kubectl.get('pod', 'stuck')).toBeNull();
  });

  test('a namespace is created, and deleted only by its name', async ({ onTestFinished }) => {
    onTestFinished(() =>
      kubectl('delete', 'namespace', scratch, '--ignore-not-found', '--wait=false').then(() => {}),
    );
    await tree.menu(['default'], 'Create Namespace…');
    await quickInput.answer(scratch);
    await eventually(() => kubectl('get', 'serviceaccount', 'default', '-n', scratch));
    const deleting = editor.command('kubeops.delete', {
      cluster: 'default',
      kind: 'ns',
      name: scratch,
      interactive: true,
    });
    expect(await dialog.text()).toMatch(/is deleted with it: .*1 serviceaccount/);
    await editor.screenshot('delete namespace');
    await dialog.click('Delete');
    await quickInput.answer('another');
    await quickInput.waitFor(`Type ${scratch}`);
    expect((await kubectl.get('namespace', scratch)).status.phase).toBe('Active');
    await quickInput.answer(scratch);
    await deleting;
    expect((await kubectl.get('namespace', scratch))?.status.phase).not.toBe('Active');
  });

  test('a Secret is made step by step, from a value and an .env file', async () => {
    await tree.menu(row('Secrets'), 'Create Secret…');
    await quickInput.answer('made');
    await quickInput.pick('Opaque');
    await quickInput.pick('Add a Value…');
    await quickInput.answer('user');
    await quickInput.waitFor('The value of user');
    await quickInput.answer('me');
    await quickInput.pick('Add an .env File…');
    await chooseFile('An .env file', join(editor.workspace, 'app.env'));
    await quickInput.waitFor('2 keys');
    await editor.screenshot('secret wizard');
    await quickInput.pick('Create');
    await expect
      .poll(() => dataOf('secret', 'made'))
      .toEqual({ user: base64('me'), TOKEN: base64('a b') });
  });

  test('a registry login keeps its answers when its name is taken', async () => {
    await shop.kubectl('create', 'secret', 'generic', 'taken');
    await tree.menu(row('Secrets'), 'Create Secret…');
    await quickInput.answer('taken');
    await quickInput.pick('Docker Registry');
    for (const [prompt, answer] of [
      ['server', 'localhost:5000'],
      ['user name', 'me'],
      ['password', 'p:w'],
      ['taken already exists', 'pull'],
    ]) {
      await quickInput.waitFor(prompt);
      await quickInput.answer(answer);
    }
    const data = await eventually(async () => (await dataOf('secret', 'pull')) ?? false);
    expect(JSON.parse(atob(data['.dockerconfigjson'])).auths).toEqual({
      'localhost:5000': { username: 'me', password: 'p:w', auth: base64('me:p:w') },
    });
  });

  test('a Secret keeps its answers when its namespace does not exist', async () => {
    const args = { interactive: true, cluster: 'default', namespace: 'mistyped', name: 'moved' };
    const creating = editor.command('kubeops.createSecret', args);
    await quickInput.pick('Opaque');
    await quickInput.pick('Add a Value…');
    await quickInput.answer('user');
    await quickInput.waitFor('The value of user');
    await quickInput.answer('me');
    await quickInput.pick('Create');
    await quickInput.waitFor('Namespace mistyped does not exist');
    await quickInput.pick(shop.name);
    await creating;
    expect(await dataOf('secret', 'moved')).toEqual({ user: base64('me') });
  });

  test.runIf(onSandbox)('a TLS Secret is made from two files', async () => {
    const [certificate, key] = [sandbox().clientCert, sandbox().clientKey].map((path) =>
      readFileSync(path),
    );
    writeFiles(editor.workspace, { 'site.crt': certificate, 'site.key': key });
    await tree.menu(row('Secrets'), 'Create Secret…');
    await quickInput.answer('site');
    await quickInput.item('TLS').waitFor();
    // As the tree does when a redraw ends between two prompts.
    await tree.pane.locator('.monaco-list').focus();
    await quickInput.pick('TLS');
    await chooseFile('The certificate', join(editor.workspace, 'site.crt'));
    await chooseFile('Its private key', join(editor.workspace, 'site.key'));
    await expect
      .poll(() => shop.kubectl.get('secret', 'site'))
      .toMatchObject({
        type: 'kubernetes.io/tls',
        data: { 'tls.crt': base64(certificate), 'tls.key': base64(key) },
      });
  });

  test('a starter has tab stops, and goes to the cluster that was clicked', async () => {
    await tree.menu(['staging', shop.name, 'Deployments'], 'New Resource…');
    await expect.poll(text).toContain(`namespace: ${shop.name}`);
    for (const key of ['a', 'p', 'i', 'Tab', 'Tab', '0']) await editor.page.keyboard.press(key);
    await expect.poll(text).toContain('replicas: 0');
    await expect.poll(lenses).toContain(`Apply to namespace ${shop.name} on cluster staging`);
    await editor.screenshot('starter');
    await shop.kubectl.create(await text(), '--dry-run=server');
    expect((await text()).match(/: api$/gm)).toHaveLength(4);
  });

  test('a workload is exposed', async () => {
    await shop.kubectl.create(deployment('exposed', { replicas: 0 }));
    await tree.menu(row('Deployments', 'exposed'), 'More', 'Expose as a Service…');
    await quickInput.answer('80:8080, 443');
    await quickInput.pick('ClusterIP');
    await quickInput.answer('front');
    await expect
      .poll(async () =>
        (await shop.kubectl.get('service', 'front'))?.spec.ports.map(({ name }) => name),
      )
      .toEqual(['tcp-80', 'tcp-443']);
  });
});
