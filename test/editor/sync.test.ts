import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { deployment, pod, useNamespace } from '../support';
import { useEditor } from '../support/editor';

const shop = useNamespace('sync');
beforeAll(async () => {
  const container = { workingDir: '/app' };
  await shop.kubectl.create([
    deployment('web', { replicas: 2, container }),
    pod('box', { container }),
  ]);
  for (const name of ['deployment/web', 'pod/box']) await shop.kubectl.ready(name);
});
const editor = useEditor(() => ({
  files: {
    'api/package.json': '{}',
    'api/main.js': 'one',
    'api/old.js': '',
    'api/a.log': '',
    '.gitignore': '*.log',
  },
  settings: { 'kubeops.namespace': shop.name, 'kubeops.namespaces': [shop.name] },
}));
const { documents, quickInput, objectPage: page } = editor;

const inEachPod = async (script) =>
  Promise.all(
    (await shop.kubectl.list('pods', '--selector=app=web')).map(async ({ metadata }) =>
      (await shop.kubectl('exec', metadata.name, '--', 'sh', '-c', script)).trim(),
    ),
  );
const proposed = () => editor.page.locator('.quick-input-box input').inputValue();
const status = () => expect.poll(async () => String(await editor.statusBar()));

test('a sync starts with three times Enter, follows saves, and leaves a note on the page', async () => {
  await documents.open('api/main.js');
  await editor.tree.menu(
    ['default', shop.name, 'Deployments', 'web'],
    'Develop',
    'Sync Folder on Save…',
  );
  await quickInput.waitFor(/The folder to sync/);
  await editor.page.keyboard.press('Enter');
  await quickInput.waitFor(/gets the files of api/);
  expect(await proposed()).toBe('/app');
  await editor.page.keyboard.press('Enter');
  await quickInput.waitFor(/Leave it empty for none/);
  await editor.page.keyboard.press('Enter');
  await status().toContain('web: 2 pods in sync');
  expect(await inEachPod('echo *')).toEqual(Array(2).fill('main.js old.js package.json'));

  await documents.setText('two');
  await documents.save();
  rmSync(join(editor.workspace, 'api/old.js'));
  await expect
    .poll(() => inEachPod('echo * $(cat main.js)'))
    .toEqual(Array(2).fill('main.js package.json two'));

  await editor.page.getByText('web: 2 pods in sync').click();
  await expect.poll(page.text).toMatch(/2 pods differ from their image.*api are synced to \/app/);
  await editor.screenshot('sync');
  await page.button('Stop Folder Sync').click();
  await status().not.toContain('in sync');

  await editor.reloadWindow();
  await expect.poll(page.text).toMatch(/2 pods differ from their image.*were synced/);
  await shop.kubectl('rollout', 'restart', 'deployment/web');
  await expect.poll(page.text).not.toContain('Synced Files');
  await documents.closeAll();
});

test('Copy to Container proposes the open file and the working folder', async () => {
  await documents.open('api/package.json');
  await editor.tree.menu(['default', shop.name, 'Pods', 'box'], 'More', 'Copy to Container…');
  await quickInput.waitFor(/What to copy/);
  await editor.page.keyboard.press('Enter');
  await quickInput.waitFor(/Folder in the container/);
  await editor.page.keyboard.press('Enter');
  await expect
    .poll(() => shop.kubectl('exec', 'box', '--', 'ls', '/app'))
    .toContain('package.json');
  await documents.closeAll();
});

test('a cluster that becomes read-only ends a sync, and refuses the next', async () => {
  const args = { kind: 'Pod', name: 'box', source: 'api', toDirectory: '/other' };
  const { id, files } = await editor.command('kubeops.sync', args);
  expect(files).toBeGreaterThan(1);
  await editor.setSetting('kubeops.protection', 'readOnly');
  try {
    await editor.notifications.waitFor(/is now read-only\. Closing 1 sync/);
    await expect(editor.command('kubeops.stopSync', { id })).rejects.toMatchObject({
      code: 'NotFound',
    });
    await expect(editor.command('kubeops.sync', args)).rejects.toMatchObject({ code: 'Protected' });
  } finally {
    await editor.setSetting('kubeops.protection', undefined);
  }
});
