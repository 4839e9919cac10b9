// The overview of a namespace and of a cluster.
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { deployment, limitedUser, onSandbox, recordRequests, useNamespace } from '../support';
import { useEditor } from '../support/editor';
import { plantRisks } from '../support/risks';

const ns = useNamespace('shop');

beforeAll(async () => {
  await ns.kubectl.create(
    deployment('checkout', { container: { envFrom: [{ configMapRef: { name: 'payments' } }] } }),
  );
  await plantRisks(ns);
}, 120_000);

const editor = useEditor(() => ({
  settings: {
    'kubeops.showContexts': false,
    'kubeops.namespaces': [ns.name],
    'kubeops.attention.automatic': true,
  },
}));
const section = (title: string) =>
  editor
    .webview()
    .locator('section')
    .filter({ has: editor.webview().getByRole('button', { name: title }) });
const textOf = (title: string) => expect.poll(() => section(title).innerText());

beforeEach(() => editor.documents.closeAll());

test('answers the three questions on one screen, live and after a reload', async () => {
  await editor.tree.menu(['default', ns.name], 'Show Overview');
  await textOf('Needs Attention').toMatch(/checkout.*payments/s);
  await textOf('At Risk').toMatch(
    /shop\.example\.test expires in 5 days.*ConfigMap pages was deleted/s,
  );
  await textOf('Nodes').toMatch(/\d+% \/ \d+%/);
  await textOf('Biggest Users').toMatch(/\d[KM]i/);
  expect(await editor.view('Needs Attention').children()).not.toContain('shop');
  await editor.screenshot('overview');
  const isInSight = (element: Element) => element.getBoundingClientRect().bottom <= innerHeight;
  expect(await section('Nodes').evaluate(isInSight)).toBe(true);

  await ns.kubectl('delete', 'pdb/web');
  await textOf('At Risk').not.toContain('no eviction');
  await editor.reloadWindow();
  await textOf('At Risk').toContain('shop.example.test');
  await section('At Risk').getByRole('link', { name: 'front' }).click();
  await expect.poll(() => editor.documents.tabs()).toContainEqual(expect.stringContaining('front'));
  await editor.documents.closeAll();

  await editor.setSetting('workbench.colorTheme', 'Light Modern');
  await editor.page.locator('.monaco-workbench.vs').waitFor();
  await editor.command('kubeops.showOverview', {});
  await textOf('At Risk').toContain(`${ns.name}/shop`);
  await textOf('Needs Attention').toContain(`${ns.name}/checkout`);
  await editor.screenshot('overview-cluster');
  await editor.webview().getByRole('button', { name: 'Show Nodes' }).click();
  const heading = (name) => editor.webview().getByRole('columnheader', { name, exact: true });
  await heading('CPU requested').waitFor();
  await editor
    .webview()
    .getByRole('gridcell', { name: /^[\d.]+[MG]i/ })
    .first()
    .waitFor();
  const endsInSight = (element: Element) => element.getBoundingClientRect().right <= innerWidth;
  for (const name of ['CPU', 'Memory', 'CPU requested'])
    expect(await heading(name).evaluate(endsInSight), name).toBe(true);
  await editor.documents.closeAll();
});

test.runIf(onSandbox)(
  'works for a user with one namespace, and lets go of the cluster while hidden',
  async () => {
    const { kubeconfig, username } = await limitedUser(ns.name, [
      { resources: ['*'], verbs: ['get', 'list', 'watch'] },
    ]);
    const requests = recordRequests({ username });
    const certificateLists = async () =>
      (await requests()).filter(
        ({ verb, requestURI }) => verb === 'list' && requestURI.includes('%2Ftls'),
      );
    const show = () =>
      editor.command('kubeops.showOverview', { namespace: ns.name, connection: { kubeconfig } });
    await show();
    await textOf('At Risk').toContain('shop.example.test');
    await textOf('Nodes').toContain('not allowed');
    expect(await certificateLists()).toHaveLength(1);
    await editor.command('workbench.action.files.newUntitledFile');
    await expect.poll(() => editor.documents.tabs()).toHaveLength(2);
    await show();
    // Watches that had gone on would need no new list.
    await expect.poll(certificateLists).toHaveLength(2);
  },
);
