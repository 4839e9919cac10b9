// The walkthrough's working day, on the example's broken workload, with no mouse.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../../scripts/machine/paths';
import { eventually, useNamespace } from '../support';
import { useEditor } from '../support/editor';

const ns = useNamespace('day');
const mailer = () =>
  readFileSync(join(ROOT, 'examples/broken/mailer.yaml'), 'utf8').replace('shop', ns.name);
const editor = useEditor(() => ({
  files: { 'mailer.yaml': mailer() },
  settings: {
    'kubeops.showContexts': false,
    'kubeops.namespaces': [ns.name],
    'files.autoSave': 'off',
  },
}));
const { documents, quickInput, review } = editor;
const press = (key) => editor.page.keyboard.press(key);
const focused = (within) => editor.page.locator(`${within} .monaco-list-row.focused`);

/** Presses Enter once the open prompt has this entry under its cursor. */
async function accept(entry: string) {
  await focused('.quick-input-widget:visible').filter({ hasText: entry }).waitFor();
  await press('Enter');
}

/** Presses Enter once the review has the focus on this button. */
async function confirm(button: string) {
  await expect.poll(() => review.focused()).toBe(button);
  await review.open();
  await press('Enter');
}

async function search(key: string, text: string) {
  await press(key);
  await quickInput.input.pressSequentially(text);
  await accept(text);
}

test('a fault is found, explained, fixed in its file, applied and undone', async () => {
  await ns.kubectl.apply(mailer(), '--server-side', '--field-manager=kubeops');
  const attention = editor.view('Needs Attention');
  await search('F1', 'Kube Ops: Find Problems');
  await attention.rows(['mailer']).waitFor();
  await editor.screenshot('day-found');
  await eventually(async () => {
    await press('Home');
    return (await attention.rows(['mailer']).getAttribute('class')).includes('focused');
  });
  await press('Enter');
  await expect.poll(editor.objectPage.text).toContain('needs the ConfigMap mail-settings');

  await search('ControlOrMeta+p', 'mailer.yaml');
  await documents.waitForLens('In sync');
  await expect
    .poll(() => editor.problems())
    .toMatchObject([{ line: 24, message: expect.stringContaining('mail-settings') }]);
  await editor.screenshot('day-file');
  await press('ControlOrMeta+End');
  await editor.page.keyboard.insertText(
    `---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: mail-settings, namespace: ${ns.name}}\n`,
  );
  await search('F1', 'Kube Ops: Apply Manifest');
  await review.waitFor(/To create 1\b/);
  await editor.screenshot('day-review');
  await confirm('Apply to default');
  await ns.kubectl.ready('deployment/mailer');
  await attention.rows(['mailer']).waitFor({ state: 'detached' });

  await search('F1', 'Kube Ops: Undo Change');
  await accept('Apply 2 objects');
  await editor.notifications.waitFor(/mail-settings is kept, because Pod mailer-\S+ still uses it/);
  await ns.kubectl('delete', 'deployment/mailer', '--cascade=foreground');
  await search('F1', 'Kube Ops: Undo Change');
  await accept('Apply 2 objects');
  await confirm('Undo on default');
  await expect.poll(() => ns.kubectl.get('configmap', 'mail-settings')).toBeNull();
});

test('the walkthrough shows its first page however often it is opened', async () => {
  await documents.open('mailer.yaml');
  for (const isClosedFirst of [false, true, false]) {
    if (isClosedFirst) await editor.command('workbench.action.closeActiveEditor');
    await editor.command('kubeops.getStarted');
    await editor.webview().getByText('You never switch clusters').waitFor();
  }
  await documents.closeAll();
});
