// Needs Attention, the live table and metrics.
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import {
  adminKubeconfig,
  configMap,
  deployment,
  eventually,
  limitedUser,
  pod,
  service,
  useNamespace,
} from '../support';
import { useEditor } from '../support/editor';

const ns = useNamespace('overview');
const needing = (name) => ({ container: { envFrom: [{ configMapRef: { name } }] } });
const limited = { container: { resources: { limits: { memory: '64Mi' } } } };

beforeAll(async () => {
  await ns.kubectl.create(deployment('web', limited));
  await ns.kubectl.ready('deployment/web');
});

const editor = useEditor(() => ({
  settings: {
    'kubeops.showContexts': false,
    'kubeops.namespaces': [ns.name],
    'kubeops.attention.automatic': true,
  },
}));
const run = (id: string, args = {}) =>
  editor.command(`kubeops.${id}`, { namespace: ns.name, ...args });

beforeEach(async () => {
  await editor.dismissAll();
  await editor.documents.closeAll();
});

describe('Needs Attention', () => {
  const view = editor.view('Needs Attention');
  /** Other tests may leave a problem with the cluster itself, so the count is not known. */
  const expectBadgeToCountRows = () =>
    eventually(async () => {
      const badge = editor.page.locator(
        '.activitybar [aria-label^="Kube Ops"] .badge-content:visible',
      );
      const marks = view.rows([/^/]).locator('.codicon-error, .codicon-warning');
      expect(Number((await badge.allInnerTexts()).join())).toBe(await marks.count());
    });

  test('has one row for a cause, which the tree leads to, and which goes with it', async () => {
    await ns.kubectl.create([
      deployment('needy', { replicas: 2, ...needing('late') }),
      service('needy'),
    ]);
    await editor.tree.expand(['default', ns.name]);
    await expect
      .poll(() => view.children(['needy']))
      .toEqual(['needy', expect.stringMatching(/^needy-/), expect.stringMatching(/^needy-/)]);
    await expect.poll(async () => (await view.read(['needy'])).description).toContain('late');
    await expectBadgeToCountRows();
    for (const path of [['default'], ['default', ns.name], ['default', ns.name, 'Deployments']])
      await expect
        .poll(async () => (await editor.tree.read(path)).description)
        .toMatch(/\d problem/);

    await view.click(['needy']);
    await expect.poll(editor.objectPage.text).toContain('ConfigMap late');
    await editor.screenshot('needs-attention');
    await editor.page.keyboard.press('s');
    await editor.quickInput.waitFor(`Scale Deployment ${ns.name}/needy`);
    await editor.quickInput.cancel();
    await editor.documents.closeAll();

    await ns.kubectl.create(configMap('late'));
    await expect.poll(() => view.children()).not.toContain('needy');
    await expectBadgeToCountRows();
    await ns.kubectl('delete', 'deployment/needy', 'service/needy', '--cascade=foreground');
  });

  test('a muted row stays away over a reload, and returns when its reason changes', async () => {
    const connect = () => editor.tree.expand(['default']);
    await ns.kubectl.create(deployment('noisy', needing('never')));
    await connect();
    await view.menu(['noisy'], 'Mute Until the Reason Changes');
    await expect.poll(() => view.children(['Muted'])).toEqual(['noisy']);
    await expectBadgeToCountRows();

    await editor.reloadWindow();
    await connect();
    await expect.poll(() => view.children(['Muted'])).toEqual(['noisy']);
    await ns.kubectl('set', 'image', 'deployment/noisy', '*=localhost/absent:1');
    await expect.poll(() => view.children()).toContain('noisy');
    await ns.kubectl('delete', 'deployment/noisy', '--cascade=foreground');
  });

  test('the same problem on two clusters starts with the cluster', async () => {
    await ns.kubectl.create(deployment('twice', needing('never')));
    const context = (await ns.kubectl('config', 'current-context')).trim();
    const twin = { kubeconfig: adminKubeconfig(), context, namespaces: [ns.name] };
    await editor.setSetting('kubeops.clusters', { twin });
    for (const alias of ['twin', 'default']) await editor.tree.expand([alias]);
    const starts = async () =>
      (await view.rows(['twice']).locator('.label-description').allTextContents())
        .map((text) => text.split(' · ')[0])
        .sort();
    await expect.poll(starts).toEqual(['default', 'twin']);
    await editor.setSetting('kubeops.clusters', undefined);
    await ns.kubectl('delete', 'deployment/twice', '--cascade=foreground');
  });
});

describe('the table', () => {
  const page = () => editor.webview();
  const rows = () => page().locator('.row');
  const names = () => rows().locator(':nth-child(2 of [role=gridcell])').allInnerTexts();
  const row = (name) => rows().filter({ has: page().getByText(name, { exact: true }) });
  const field = (name) => page().getByRole('textbox', { name });
  const sortBy = (name) => page().getByRole('columnheader', { name, exact: true }).click();
  const open = async (kind, args = {}) => {
    await run('list', { kind, interactive: true, ...args });
    await rows().first().waitFor();
  };
  const labelled = (name, keys, labels) => ({
    ...configMap(name, Object.fromEntries(Array.from({ length: keys }, (_, key) => [key, 'x']))),
    metadata: { name, labels },
  });

  test('follows the cluster, shows usage, and can keep to what is unhealthy', async () => {
    await ns.kubectl.create([pod('alone'), pod('stuck', needing('never'))]);
    await open('Pod');
    await expect.poll(names).toEqual(['alone', 'stuck', expect.stringMatching(/^web-/)]);
    await expect.poll(() => rows().last().innerText()).toMatch(/\d+[KM]i\s+\d+%/);
    await ns.kubectl('delete', 'pod/alone', '--now');
    await expect.poll(names).not.toContain('alone');
    await page().getByRole('button', { name: 'Only Unhealthy' }).click();
    await expect.poll(names).toEqual(['stuck']);
    await ns.kubectl('delete', 'pod/stuck', '--now');
  });

  test('has no usage columns for a user who may not read metrics, and says why', async () => {
    const { kubeconfig } = await limitedUser(ns.name, [
      { apiGroups: [''], resources: ['pods'], verbs: ['list', 'watch'] },
    ]);
    await open('Pod', { connection: { kubeconfig } });
    await page()
      .getByText(/^No CPU or memory: .*forbidden/i)
      .waitFor();
    expect(await page().getByRole('columnheader').allInnerTexts()).not.toContain('CPU');
  });

  test('shows all of a list that is sent to it in parts', async () => {
    const all = Array.from({ length: 150 }, (_, index) =>
      labelled(`many-${index}`, 0, { set: 'many' }),
    );
    await ns.kubectl.create(all);
    await open('ConfigMap', { labelSelector: 'set=many' });
    await page().getByText('150 objects', { exact: true }).waitFor();
    await page().getByRole('grid').press('End');
    await row('many-149').waitFor();
  });

  test('sorts by value, and filters by text, label and field', async () => {
    await ns.kubectl.create([
      labelled('size-a', 10, { set: 'sizes', tier: 'back' }),
      labelled('size-b', 2, { set: 'sizes', tier: 'front' }),
      labelled('size-c', 9, { set: 'sizes', tier: 'back' }),
    ]);
    await open('ConfigMap');
    await field('Filter').fill('size-');
    await sortBy('Data');
    await expect.poll(names).toEqual(['size-b', 'size-c', 'size-a']);
    await sortBy('Data');
    await expect.poll(names).toEqual(['size-a', 'size-c', 'size-b']);
    await field('Label selector').fill('tier=back');
    await expect.poll(names).toEqual(['size-a', 'size-c']);
    await field('Field selector').fill('metadata.name!=size-a');
    await expect.poll(names).toEqual(['size-c']);
    await field('Field selector').fill('colour=red');
    await expect
      .poll(() => page().locator('body').innerText())
      .toMatch(/not supported|not a known/);
  });

  test('shows a label as a column, and copies what is in sight', async () => {
    await ns.kubectl.create(labelled('copied', 1, { set: 'copies' }));
    await open('ConfigMap', { labelSelector: 'set=copies' });
    await page().getByRole('button', { name: 'Choose Columns…' }).click();
    await editor.quickInput.pick('Label set');
    await editor.quickInput.box.getByRole('button', { name: 'OK' }).click();
    await page().getByRole('columnheader', { name: 'Label set' }).waitFor();
    await page().getByRole('button', { name: 'Copy as CSV' }).click();
    await expect
      .poll(() => editor.evaluate(({ env }) => env.clipboard.readText()))
      .toMatch(/^Name,Data,Age,Label set\ncopied,1,\w+,copies\n$/);
  });

  test('keeps its rows still under the pointer, and deletes the selected objects in one review', async () => {
    const create = (...all) =>
      ns.kubectl.create(all.map((name) => labelled(name, 0, { set: 'x' })));
    await create('m', 'n', 'o');
    await open('ConfigMap', { labelSelector: 'set=x' });
    await row('m').click();
    await row('o').click({ modifiers: ['ControlOrMeta'] });
    await create('a');
    await expect.poll(names).toEqual(['m', 'n', 'o', 'a']);
    await page().locator('.status').hover();
    await expect.poll(names).toEqual(['a', 'm', 'n', 'o']);

    await page().getByRole('grid').press('Delete');
    expect(await editor.dialog.text()).toContain('Delete 2 ConfigMap objects');
    await editor.dialog.click('Delete');
    await expect
      .poll(() => ns.kubectl('get', 'configmaps', '--selector=set=x', '--output=name'))
      .toBe('configmap/a\nconfigmap/n\n');
  });
});

test('Describe has usage against the limit, and flags memory that is near it', async () => {
  const script = 'dd if=/dev/zero of=/dev/shm/ballast bs=1M count=29; exec sleep 86400';
  await ns.kubectl.create(
    pod('full', { script, container: { resources: { limits: { memory: '32Mi' } } } }),
  );
  await run('describe', { kind: 'Pod', name: 'full', interactive: true });
  await expect
    .poll(editor.objectPage.text)
    .toMatch(/Memory is near its limit[^]*9\d% of limit 32Mi/);
  await ns.kubectl('delete', 'pod/full', '--now');
});

test('top names the pods that kubectl has metrics for', async () => {
  await expect
    .poll(async () => {
      const [{ ref, memory }] = await run('top', { labelSelector: 'app=web' });
      return (
        memory > 0 && (await ns.kubectl('top', 'pod', '--selector=app=web')).includes(ref.name)
      );
    })
    .toBe(true);
});

test('the first forward leaves the Clusters tree most of the side bar', async () => {
  await editor.tree.show();
  const forward = await run('portForward', { kind: 'deploy', name: 'web', port: 80, localPort: 0 });
  await editor.view('Port Forwards').pane.waitFor();
  const heightOf = async (title) => (await editor.view(title).pane.boundingBox()).height;
  await eventually(async () => (await heightOf('Port Forwards')) > 100);
  expect(await heightOf('Clusters')).toBeGreaterThan(await heightOf('Needs Attention'));
  await editor.command('kubeops.stopForward', forward);
});
