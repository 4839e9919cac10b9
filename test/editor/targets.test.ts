// Where a file goes as it is moved, saved or applied with its folder, and what is said of it.
import { rmSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { findKubectl } from '../../scripts/machine/programs';
import { printYaml } from '../../src/ops';
import { configMap, deployment, kubectl, service, useNamespace, writeFiles } from '../support';
import { useEditor } from '../support/editor';

const ns = useNamespace('targets');
const fresh = () => `${ns.name}-new`;
const yamlOf = (...objects) => objects.map((each) => printYaml(each)).join('---\n');
const refused = (name, namespace?) => configMap(name, { 'bad key': 'x' }, namespace);
const RED_THEME = { 'built/theme.yaml': yamlOf(configMap('theme', { colour: 'red' })) };

const editor = useEditor(() => ({
  env: { PATH: [dirname(findKubectl()), '/usr/bin', '/bin'].join(delimiter) },
  settings: {
    'files.autoSave': 'off',
    'kubeops.showContexts': false,
    'kubeops.applyOnSave': [
      {
        files: 'ruled/*.yaml',
        cluster: 'default',
        namespace: ns.name,
        ignoreFields: ['/data/tuned'],
      },
    ],
  },
  files: {
    'ruled/knobs.yaml': yamlOf(configMap('knobs', { tuned: 'file', plain: 'file' })),
    'built/kustomization.yaml': `namespace: ${ns.name}\nresources: [theme.yaml]\n`,
    ...RED_THEME,
  },
}));
const { documents, quickInput, notifications, review } = editor;
const status = () => editor.page.locator('.statusbar-item[id$="kubeops.target"]').innerText();
const expectStatus = (text) => expect.poll(async () => (await status()).trim()).toBe(text);
const target = () => `default/${ns.name}`;

const diff = (args) => editor.command('kubeops.diff', { ...args, interactive: true });

async function open(path, ...objects) {
  writeFiles(editor.workspace, { [path]: yamlOf(...objects) });
  await documents.open(path);
}

async function openOnSave(path, ...objects) {
  await open(path, ...objects);
  await editor.command('kubeops.chooseTarget', {
    source: path,
    cluster: 'default',
    namespace: ns.name,
  });
  await editor.command('kubeops.toggleApplyOnSave', { source: path });
  await expectStatus(`${target()} · on save`);
}

beforeEach(async () => {
  await editor.dismissAll();
  await documents.closeAll();
});

describe("a file's target", () => {
  const rename = (...names) =>
    editor.evaluate(async ({ workspace, Uri, WorkspaceEdit }, names) => {
      const [from, to] = names.map((name) => Uri.joinPath(workspace.workspaceFolders[0].uri, name));
      const edit = new WorkspaceEdit();
      edit.renameFile(from, to);
      await workspace.applyEdit(edit);
    }, names);

  test('follows a rename of its folder, and does not pass to a new file of the old name', async () => {
    await openOnSave('old/one.yaml', configMap('one'));
    await rename('old', 'new');
    await open('old/one.yaml', configMap('another'));
    await expectStatus('default');
    await documents.open('new/one.yaml');
    await expectStatus(`${target()} · on save`);
  });

  test('follows a rename that the file watcher sees first', async () => {
    await openOnSave('early.yaml', configMap('early'));
    await editor.evaluate(({ workspace }) => {
      const holding = workspace.onWillRenameFiles(({ waitUntil }) => {
        holding.dispose();
        waitUntil(new Promise((resolve) => (globalThis.goOn = resolve)));
      });
    });
    const renamed = rename('early.yaml', 'late.yaml');
    await expect.poll(() => editor.evaluate(() => 'goOn' in globalThis)).toBe(true);
    rmSync(join(editor.workspace, 'early.yaml'));
    await expectStatus('default');
    writeFiles(editor.workspace, { 'early.yaml': yamlOf(configMap('early')) });
    await editor.evaluate(() => globalThis.goOn());
    await renamed;
    await documents.open('late.yaml');
    await expectStatus(`${target()} · on save`);
  });

  test('goes when the file is deleted outside the editor', async () => {
    await openOnSave('doomed.yaml', configMap('doomed'));
    rmSync(join(editor.workspace, 'doomed.yaml'));
    await expectStatus('default');
    await documents.closeAll();
    await open('doomed.yaml', configMap('heir'));
    await expectStatus('default');
  });

  test('is copied by Save As, which applies nothing', async () => {
    await openOnSave('first.yaml', configMap('first'));
    const saving = editor.command('workbench.action.files.saveAs');
    await quickInput.item('built').waitFor();
    await quickInput.input.fill(join(editor.workspace, 'second.yaml'));
    await quickInput.input.press('Enter');
    await saving;
    await expect.poll(() => documents.tabs()).toEqual(['second.yaml']);
    await expectStatus(target());
    expect(await ns.kubectl.get('configmap', 'first')).toBeNull();
  });
});

test("a folder's apply takes the target and the ignored fields of its files' rule", async () => {
  await ns.kubectl.create(configMap('knobs', { tuned: 'by hand' }), '--field-manager=alice');
  await editor.command('workbench.view.explorer');
  await editor.page.locator('.explorer-item', { hasText: 'ruled' }).click({ button: 'right' });
  await editor.menu.choose('Apply Manifest…');
  await review.click('Apply to default');
  await expect
    .poll(async () => (await ns.kubectl.get('configmap', 'knobs')).data)
    .toEqual({ tuned: 'by hand', plain: 'file' });
});

test('a save that is applied in part says what was written, and offers its undo', async (context) => {
  context.onTestFinished(() => kubectl('delete', 'namespace', fresh(), '--wait=false'));
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: fresh() } };
  await openOnSave('partial.yaml', namespace, refused('partial', fresh()));
  await documents.replace(': x', ': z');
  await documents.save();
  expect(await notifications.waitFor('Applied in part')).toContain(`Namespace ${fresh()} created`);
  await expectStatus(`${target()} · applied in part`);
  expect(await kubectl.get('namespace', fresh())).not.toBeNull();
});

test('applying one document leaves the refusals of the others', async () => {
  const immutable = (name, value) => ({
    ...configMap(name, { a: value }, ns.name),
    immutable: true,
  });
  await editor.command('kubeops.apply', { manifest: immutable('fixed', 'old') });
  await open('two.yaml', configMap('fine', {}, ns.name), immutable('fixed', 'new'));
  const refusals = async () =>
    (await editor.problems()).filter(
      ({ file, message }) => file === 'two.yaml' && /immutable/.test(message),
    );
  await diff({ source: 'two.yaml' });
  await expect.poll(refusals).not.toEqual([]);
  const before = await refusals();
  await diff({ source: 'two.yaml', lines: [1, 4] });
  expect(await refusals()).toEqual(before);
});

test('a save and a review that meet an immutable field offer to recreate the object', async () => {
  const selecting = (tier) => {
    const object = deployment('moved', { replicas: 0, labels: { tier } });
    return { ...object, spec: { ...object.spec, selector: { matchLabels: { tier } } } };
  };
  const tier = async () =>
    (await ns.kubectl.get('deployment', 'moved'))?.spec.selector.matchLabels.tier;
  await editor.command('kubeops.apply', { manifest: selecting('old'), namespace: ns.name });
  await openOnSave('moved.yaml', selecting('old'));
  await documents.setText(yamlOf(selecting('new')));
  await documents.save();
  await notifications.click(/Not applied on save.*immutable/, 'Recreate…');
  expect((await review.warnings())[0]).toContain(
    'created again, because spec.selector is immutable',
  );
  expect((await review.rows()).join('\n')).toMatch(/To delete.*\n.*moved.*recreated/i);
  await expect.poll(() => review.focused()).toBe('Cancel');
  await editor.screenshot('recreate-review');
  expect(await tier()).toBe('old');
  await review.click('Apply to default');
  await expect.poll(tier).toBe('new');

  await documents.closeAll();
  const again = { manifest: selecting('newer'), cluster: 'default', namespace: ns.name };
  await editor.command('kubeops.apply', { ...again, interactive: true });
  await notifications.click(/Nothing was changed.*immutable/, 'Recreate…');
  await review.click('Apply to default');
  await expect.poll(tier).toBe('newer');
});

test.for([
  ['whole', {}, ['first', 'fixed']],
  ['selected', { lines: [1, 3] }, ['fixed']],
])('Recreate… reads the file again: %s', async ([label, part, expected]) => {
  const named = (name, value) => configMap(`${label}-${name}`, { value }, ns.name);
  const fixed = (value) => ({ ...named('fixed', value), immutable: true });
  const source = `${label}.yaml`;
  await editor.command('kubeops.apply', { manifest: fixed('live') });
  await open(source, fixed('refused'));
  await editor.command('kubeops.apply', { source, ...part, cluster: 'default', interactive: true });
  await documents.setText(yamlOf(named('first', 'added'), fixed('mended')));
  await documents.save();
  await notifications.click(/Nothing was changed.*immutable/, 'Recreate…');
  await review.waitFor(/live\s*→\s*mended/);
  const rows = (await review.rows()).join('\n');
  expect(rows.match(new RegExp(`(?<=${label}-)(first|fixed)`, 'g')).sort()).toEqual(expected);
});

test("a healthy Service's lens says nothing of unknown health", async () => {
  await ns.kubectl.create(deployment('door', { replicas: 0 }));
  await open('door.yaml', { ...service('door'), metadata: { name: 'door', namespace: ns.name } });
  await editor.command('kubeops.apply', { source: 'door.yaml' });
  await documents.waitForLens(/In sync( · ready)?$/);
});

test('a review covers none of its diff', async () => {
  await open('asked.yaml', configMap('asked', { a: 'b' }, ns.name));
  await documents.clickCodeLens(`Apply to namespace ${ns.name} on cluster default`);
  await review.showDiff();
  await editor.page.locator('.monaco-diff-editor:visible').waitFor();
  const covers = editor.page.locator('iframe.webview:visible').or(quickInput.box);
  await expect.poll(() => covers.count()).toBe(0);
  await review.closeDiff();
  expect(await review.buttons()).toContain('Apply to default');
});

describe('a kustomization', () => {
  test('has a rendered preview that follows its parts', async () => {
    const rendered = () => documents.rendered();
    await documents.open('built/kustomization.yaml');
    await editor.palette('Kube Ops: Preview Rendered Manifest');
    await expect.poll(rendered).toContain('colour: red');
    writeFiles(editor.workspace, {
      'built/theme.yaml': yamlOf(configMap('theme', { colour: 'blue' })),
    });
    await expect.poll(rendered).toContain('colour: blue');
  });

  test('leads from a refusal to the line that it came from, unless a patch wrote that', async () => {
    const refusals = async () =>
      (await editor.problems())
        .filter(({ file, message }) => file.startsWith('layers/') && message.startsWith('data['))
        .map(({ file, line }) => `${file}:${line}`)
        .sort();
    const diffWith = (patch) => {
      const patches = [{ patch: JSON.stringify(patch) }];
      const overlay = { namespace: ns.name, namePrefix: 'dev-', resources: ['../base'], patches };
      writeFiles(editor.workspace, { 'layers/dev/kustomization.yaml': printYaml(overlay) });
      return diff({ source: 'layers/dev' });
    };
    writeFiles(editor.workspace, {
      'layers/base/kustomization.yaml': 'resources: [maps.yaml]\n',
      'layers/base/maps.yaml': yamlOf(configMap('sound', { a: 'b' }), refused('faulty')),
    });
    await diffWith(refused('sound'));
    await expect
      .poll(refusals)
      .toEqual(['layers/base/maps.yaml:13', 'layers/dev/kustomization.yaml:1']);
    await diffWith({ ...configMap('faulty'), data: { 'bad key': null } });
    await expect.poll(refusals).toEqual([]);
  });

  test('has Go to Line for its refusal', async (context) => {
    context.onTestFinished(() => writeFiles(editor.workspace, RED_THEME));
    writeFiles(editor.workspace, { 'built/theme.yaml': yamlOf(refused('theme')) });
    await documents.open('built/kustomization.yaml');
    await documents.clickCodeLens(/^Apply to .*cluster default/);
    await notifications.click('bad key', 'Go to Line');
    await expect.poll(async () => (await documents.active()).uri).toMatch(/theme\.yaml$/);
  });
});
