import { beforeAll, expect, test } from 'vitest';
import {
  configMap,
  deployment,
  freshNamespace,
  IMAGE,
  service,
  useNamespace,
  writeFiles,
} from '../support';
import { useEditor } from '../support/editor';

const shop = useNamespace('shop');
const NEXT_IMAGE = 'localhost/busybox:2';
const CLAIM = {
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  metadata: { name: 'uploads', annotations: { 'kubeops/skip-wait': 'true' } },
  spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
};
const secret = (password) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name: 'db' },
  stringData: { password },
});

function web({ image = IMAGE, replicas = 1, memory = '32Mi', level = 'info' } = {}) {
  const container = {
    image,
    env: [{ name: 'LOG_LEVEL', value: level }],
    resources: { limits: { memory } },
  };
  return deployment('web', { replicas, container });
}

const editor = useEditor(() => ({
  files: { 'shop/all.json': '' },
  settings: {
    'kubeops.namespaces': [shop.name],
    'kubeops.showContexts': false,
    'kubeops.applications': {
      shop: { source: 'shop', environments: { dev: { cluster: 'default', namespace: shop.name } } },
    },
  },
}));
const { review } = editor;
const press = (key) => editor.page.keyboard.press(key);
const names = async (kind) => (await shop.kubectl.list(kind)).map(({ metadata }) => metadata.name);
const live = async () => (await shop.kubectl.get('deployment', 'web')).spec;

function apply(items, args = { interactive: true }) {
  writeFiles(editor.workspace, {
    'shop/all.json': JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
  });
  const target = { application: 'shop', environment: 'dev', prune: true };
  return editor.command('kubeops.applyApplication', { ...target, ...args });
}

async function photograph(name) {
  for (const [theme, kind] of [
    ['Light Modern', 'light'],
    ['Default High Contrast', 'high-contrast'],
    ['Dark Modern', 'dark'],
  ]) {
    await editor.setSetting('workbench.colorTheme', theme);
    await (await review.open()).locator(`body.vscode-${kind}`).waitFor();
    await editor.screenshot(kind === 'dark' ? name : `${name} ${kind}`);
  }
}

const SITE = service('web');
/** Puts the application back as each test expects it. */
async function reset(...more) {
  await editor.documents.closeAll();
  await apply([web(), SITE, secret('hunter2-old'), ...more], { forceConflicts: true });
}

beforeAll(async () => {
  await editor.tree.expand(['default', shop.name, 'Deployments']);
  // A tree that has the focus takes it back when it is redrawn, even from a page that is loading.
  await editor.command('workbench.action.focusActiveEditorGroup');
});

test('says what will happen, takes ticks and keys, and follows the rollout to its end', async () => {
  await reset(configMap('legacy-flags'), CLAIM);
  const next = web({ image: NEXT_IMAGE, replicas: 2, memory: '64Mi', level: 'debug' });
  const applied = apply([next, SITE, secret('hunter2-new'), configMap('features')]);
  await expect
    .poll(() => review.rows())
    .toEqual([
      expect.stringMatching(/^To delete 1 of 2/),
      'ConfigMap legacy-flags',
      'PersistentVolumeClaim uploadsholds data It is kept unless you tick it.',
      'To change 2',
      'Deployment webrestarts pods replicas 1 → 2 image 1 → 2 env[LOG_LEVEL] info → debug limits.memory 32Mi → 64Mi',
      'Secret db data.password changed',
      'To create 1',
      'ConfigMap features',
      'Unchanged 1',
    ]);
  const text = await review.text();
  expect(text).toContain(`On cluster default, in namespace ${shop.name}Not protected`);
  expect(text).not.toMatch(/hunter2|tracking|applyset/);
  expect(await review.focused()).toBe('Apply to default');
  await photograph('review');

  await review.showDiff('Deployment web');
  await expect.poll(async () => (await editor.documents.diff())?.modified).toContain(NEXT_IMAGE);
  expect((await editor.documents.diff()).modified).not.toContain('tracking-id');
  await review.closeDiff();

  await review.tick('PersistentVolumeClaim uploads');
  await review.tick('ConfigMap legacy-flags', false);
  await review.open();
  await press('Control+Enter');
  await applied;
  await review.waitFor(/on default are ready\./, 60);
  await editor.screenshot('review ready');
  expect([(await live()).replicas, await names('pvc')]).toEqual([2, []]);
  expect(await names('configmaps')).toEqual(expect.arrayContaining(['features', 'legacy-flags']));
  expect(await review.buttons()).toEqual(['Show Logs', 'Undo', 'Close']);
  await press('Escape');
  await expect.poll(() => editor.documents.tabs()).toEqual([]);
});

test('takes no key that was meant for something else, and lets one look at other files', async () => {
  await reset();
  await editor.documents.open('shop/all.json');
  const applied = apply([web({ replicas: 3 }), SITE, secret('hunter2-old')]).catch(
    (error) => error,
  );
  await review.open();
  await editor.page.keyboard.type('more words\n\n');
  await editor.documents.open('shop/all.json');
  expect(await editor.documents.tabs()).toContainEqual(expect.stringMatching(/^Review: /));
  await editor.documents.closeAll();
  await applied;
  expect((await live()).replicas).toBe(1);
});

test('gives the focus back to the file when it closes', async () => {
  await reset();
  await editor.documents.open('shop/all.json');
  const applied = apply([web({ replicas: 3 }), SITE, secret('hunter2-old')]).catch(() => {});
  await review.waitFor('To change');
  await expect.poll(() => review.focused()).toBeDefined();
  await press('Escape');
  await applied;
  await expect
    .poll(() => editor.page.locator('.monaco-editor.focused').count(), { timeout: 20_000 })
    .toBe(1);
});

test('shows a protection that is set while it is open', async (context) => {
  await reset();
  const applied = apply([web({ replicas: 3 }), SITE, secret('hunter2-old')]).catch(() => {});
  await review.waitFor('Not protected');
  context.onTestFinished(() => editor.setSetting('kubeops.protection', undefined));
  await editor.setSetting('kubeops.protection', 'confirm');
  await review.waitFor('Protected', 20);
  await review.click('Cancel');
  await applied;
});

test('asks about each conflict, and writes just what was chosen', async () => {
  await reset();
  await shop.kubectl('scale', 'deployment/web', '--replicas=2');
  await shop.kubectl('set', 'env', 'deployment/web', 'LOG_LEVEL=trace');
  const applied = apply([web({ replicas: 3, level: 'warn' }), SITE, secret('hunter2-old')]);
  await review.waitFor(/web, replicas was set to 2 by kubectl\. This change sets it to 3\./);
  await editor.screenshot('review conflicts');
  await press('Control+Enter');
  await review.waitFor('Choose what to do about each conflict first.');

  const conflict = async (field) => (await review.open()).locator('.conflict', { hasText: field });
  await (await conflict('replicas')).getByText('Keep Live Value').click();
  await expect
    .poll(() => review.rows())
    .toContain('Deployment webrestarts pods env[LOG_LEVEL] trace → warn');
  await (await conflict('LOG_LEVEL')).getByText('Overwrite').click();
  await expect.poll(() => review.focused()).toBe('Apply to default');
  await press('Enter');
  await applied;
  const { replicas, template } = await live();
  expect([replicas, template.spec.containers[0].env[0].value]).toEqual([2, 'warn']);
});

test('says why a rollout is stuck, and Undo on the same page cures it', async () => {
  await reset();
  await shop.kubectl.ready('deployment/web');
  const applied = apply([web({ image: 'localhost/absent:1' }), SITE, secret('hunter2-old')]);
  await review.click('Apply to default');
  await applied;
  await review.waitFor(/is stuck.*needs the image localhost\/absent:1/, 60);
  const marks = (await review.open()).locator('.row.change .health');
  expect(await marks.getAttribute('class')).toContain('failed');
  await editor.screenshot('review stuck');
  expect(await review.buttons()).toEqual([
    'Roll Back',
    'Show Logs',
    'Show Evidence',
    'Undo',
    'Stop Watching',
  ]);
  expect((await editor.notifications.texts()).join()).not.toContain('is stuck');

  await review.click('Undo');
  await review.click('Undo on default');
  await review.waitFor(/on default (is|are) ready\./, 60);
  expect((await live()).template.spec.containers[0].image).toBe(IMAGE);
  expect(await editor.documents.tabs()).toHaveLength(1);
});

test('starts on Cancel if it deletes data or recreates an object', async () => {
  const fixed = (value) => ({ ...configMap('fixed', { value }), immutable: true });
  const value = async () => (await shop.kubectl.get('configmap', 'fixed')).data.value;
  const rest = [web(), SITE, secret('hunter2-old')];
  await reset(fixed('old'));
  const manifest = secret('hunter2-old');
  const where = { cluster: 'default', namespace: shop.name, interactive: true };
  const deleted = editor.command('kubeops.deleteManifest', { manifest, ...where });
  await expect.poll(() => review.focused()).toBe('Cancel');
  expect((await review.text()).match(/keeps no Secret values/g)).toHaveLength(1);
  await press('Enter');
  await deleted;
  expect(await names('secrets')).toContain('db');

  await apply([...rest, fixed('new')]);
  await editor.notifications.click(/immutable/, 'Recreate…');
  await review.waitFor('recreated');
  await expect.poll(() => review.focused()).toBe('Cancel');
  await press('Control+Enter');
  await expect.poll(() => value().catch(() => 'absent')).toBe('new');

  const outcomes = await apply([...rest, fixed('newer')], { recreate: true });
  expect(outcomes.filter(({ recreated }) => recreated)).toMatchObject([{ ref: { name: 'fixed' } }]);
  expect(await value()).toBe('newer');
});

test('deletes a Namespace only once its name is typed', async (context) => {
  const { name } = await freshNamespace(context, 'doomed');
  const manifest = { apiVersion: 'v1', kind: 'Namespace', metadata: { name } };
  const phase = async () => (await shop.kubectl.get('namespace', name))?.status.phase;
  const deleted = editor.command('kubeops.deleteManifest', { manifest, interactive: true });
  await review.waitFor(`Type ${name} to delete this Namespace`);
  await review.typeName('another');
  await press('Control+Enter');
  await review.waitFor('Type the name first.');
  await editor.screenshot('review namespace');
  expect(await phase()).toBe('Active');
  await review.typeName(name);
  await review.click('Delete from default');
  await deleted;
  expect(await phase()).not.toBe('Active');
});

test('stops saying that an object is not checked once it is written', async (context) => {
  const name = `${shop.name}-new`;
  context.onTestFinished(() => shop.kubectl('delete', 'namespace', name, '--wait=false'));
  const inside = configMap('inside');
  inside.metadata.namespace = name;
  const items = [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name } }, inside];
  await editor.documents.closeAll();
  const manifest = { apiVersion: 'v1', kind: 'List', items };
  const applied = editor.command('kubeops.apply', { manifest, interactive: true });
  await review.waitFor('Not checked by the server yet');
  await review.click('Apply to default');
  await applied;
  await expect.poll(() => review.buttons()).toContain('Undo');
  expect(await review.text()).not.toContain('Not checked');
});

test('holds 2,000 objects, and finds one of them', async () => {
  await reset();
  const many = Array.from({ length: 2000 }, (_, index) => configMap(`page-${index}`));
  const applied = apply([web(), SITE, secret('hunter2-old'), ...many]).catch((error) => error);
  const page = await review.open(90);
  expect(await page.locator('.row.create').count()).toBe(2000);
  await page.getByRole('textbox', { name: 'Filter objects' }).fill('page-1999');
  await expect.poll(() => page.locator('.row').count()).toBe(1);
  await press('Escape');
  await applied;
  expect(await names('configmaps')).not.toContain('page-0');
});
