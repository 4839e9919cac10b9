// Keys on rows, the palette, several rows, and menus under RBAC.
import { beforeEach, expect, test } from 'vitest';
import {
  adminKubeconfig,
  configMap,
  definition,
  deployment,
  kubectl,
  limitedUser,
  pod,
  uniqueName,
  useNamespace,
} from '../support';
import { useEditor } from '../support/editor';

const ns = useNamespace('keys');
const editor = useEditor(async () => {
  await ns.kubectl.create([
    ...['api', 'web'].map((name) => deployment(name, { replicas: 0, unscheduled: true })),
    ...['a', 'b', 'c'].map((name) => configMap(name)),
    pod('waiting', { unscheduled: true }),
  ]);
  const viewer = await limitedUser(ns.name, [
    { resources: ['pods', 'pods/log', 'deployments'], verbs: ['get', 'list', 'watch'] },
    { resources: ['deployments/scale'], verbs: ['get', 'patch'] },
  ]);
  const context = (await kubectl('config', 'current-context')).trim();
  const clusters = {
    dev: { kubeconfig: adminKubeconfig(), context, namespaces: [ns.name] },
    viewer: { kubeconfig: viewer.kubeconfig, context: 'limited' },
  };
  return { settings: { 'kubeops.clusters': clusters }, env: { KUBECONFIG: undefined } };
});
const { tree, quickInput, documents, dialog } = editor;
const row = (...path) => ['dev', ns.name, ...path];
const press = (key) => editor.page.keyboard.press(key);
const activeText = async () => (await documents.active())?.text;

beforeEach(async () => {
  await editor.dismissAll();
  await documents.closeAll();
});

test('a key acts on the row with the focus, which a click leaves there and an arrow moves', async () => {
  await tree.click(row('ConfigMaps', 'a'));
  await expect.poll(activeText).toContain('name: a');
  await press('ArrowDown');
  await press('Delete');
  expect(await dialog.text()).toContain(`Delete ConfigMap ${ns.name}/b on dev?`);
  await dialog.click('Cancel');

  await tree.click(row('Deployments', 'web'));
  await expect.poll(activeText).toContain('name: web');
  await press('d');
  await expect.poll(editor.objectPage.text).toContain(`Deployment ${ns.name}/web on dev`);

  await tree.click(row('Deployments', 'web'), { button: 'right' });
  const hint = editor.page.locator('.monaco-menu .action-item', { hasText: 'Describe' });
  expect(await hint.locator('.keybinding').innerText()).toBe('D');
  await editor.screenshot('keys-in-menu');
});

test('a key works right after a click that expands a row', async () => {
  await tree.click(row('ConfigMaps', 'a'));
  await tree.click(row('Secrets'));
  await press('t');
  await expect.poll(() => documents.tabs()).toContain(`Secrets in ${ns.name} · dev`);

  await (await tree.reveal(row('Deployments', 'api'))).locator('.monaco-tl-twistie').click();
  await press('d');
  await expect.poll(editor.objectPage.text).toContain(`Deployment ${ns.name}/api on dev`);
  await tree.collapse(row('Deployments', 'api'));
  await tree.collapse(row('Secrets'));
});

test('the palette takes the selected row, until the user turns to a text', async () => {
  await editor.command('kubeops.open', { cluster: 'dev', kind: 'cm', name: `${ns.name}/a` });
  await tree.select(row('ConfigMaps', 'c'));
  await editor.palette('Kube Ops: Delete…');
  expect(await dialog.text()).toContain(`Delete ConfigMap ${ns.name}/c on dev?`);
  await dialog.click('Cancel');

  await editor.page.locator('.view-line', { hasText: 'ConfigMap' }).first().click();
  await editor.palette('Kube Ops: Delete…');
  await quickInput.waitFor(`ConfigMap ${ns.name}/a`);
});

test('the palette takes a row that was clicked while its list was being redrawn', async (context) => {
  context.onTestFinished(() => ns.kubectl('delete', 'configmap', 'late'));
  await tree.select();
  const clicked = await tree.reveal(row('ConfigMaps', 'c'));
  await editor.command('kubeops.open', { cluster: 'dev', kind: 'cm', name: `${ns.name}/a` });
  // The page is kept busy, so the extension host hears of the click before the page asks for the new rows.
  await clicked.evaluate((row) =>
    setTimeout(() => {
      for (const end = Date.now() + 3000; Date.now() < end;);
      row.dispatchEvent(new MouseEvent('click', { bubbles: true, ctrlKey: true }));
    }),
  );
  await ns.kubectl.create(configMap('late'));
  await tree.reveal(row('ConfigMaps', 'late'));
  await editor.palette('Kube Ops: Delete…');
  expect(await dialog.text()).toContain(`Delete ConfigMap ${ns.name}/c on dev?`);
  await dialog.click('Cancel');
});

test('a question from the palette keeps the focus over a page that is slow to take it back', async (context) => {
  await tree.select();
  await editor.command('kubeops.showTimeline', { cluster: 'dev', namespace: ns.name });
  await editor.webview().locator('.subject').click();
  const slowPorts = await editor.page.evaluateHandle(() => {
    const { postMessage } = MessagePort.prototype;
    const state = { inTransit: 0, end: () => (MessagePort.prototype.postMessage = postMessage) };
    MessagePort.prototype.postMessage = function (...message) {
      state.inTransit++;
      setTimeout(() => {
        postMessage.apply(this, message);
        state.inTransit--;
      }, 500);
    };
    return state;
  });
  context.onTestFinished(() => slowPorts.evaluate(({ end }) => void end()));
  await editor.palette('Kube Ops: Who Can…');
  await quickInput.item('dev').waitFor();
  await expect.poll(() => slowPorts.evaluate(({ inTransit }) => inTransit)).toBe(0);
  await editor.page.keyboard.type('viewer');
  await expect.poll(() => quickInput.items()).toEqual([expect.stringContaining('viewer')]);
});

test('a command acts on all selected rows, or is not offered', async () => {
  const both = [row('Deployments', 'api'), row('Deployments', 'web')];
  await tree.select(...both);
  await expect.poll(() => tree.menuItems(both[0])).not.toContain('Roll Back…');
  expect(await tree.menuItems(both[0])).toEqual(expect.arrayContaining(['Scale…', 'Patch…']));
  expect(await tree.menuItems(row('ConfigMaps', 'a'))).toContain('Describe');

  await tree.select(...both);
  await press('d');
  await editor.notifications.waitFor('Describe takes one row, and 2 rows are selected.');
  await press('s');
  await quickInput.waitFor('Scale 2 Deployment objects on dev');
  await quickInput.answer('1');
  await expect
    .poll(async () => (await ns.kubectl.list('deployments')).map(({ spec }) => spec.replicas))
    .toEqual([1, 1]);
});

test('a filter on a field asks the server for that field', async () => {
  await tree.menu(row('Pods'), 'Filter…');
  await quickInput.answer('status.phase=Pending, app=waiting');
  await expect.poll(async () => (await tree.read(row('Pods'))).description).toContain('filter');
  await expect.poll(() => tree.children(row('Pods'))).toEqual(['waiting']);
  await tree.menu(row('Pods'), 'Clear Filter');
  await tree.collapse(row('Pods'));
});

test('the kind picker knows a new CRD at once', async ({ onTestFinished }) => {
  const group = `${uniqueName('keys')}.example.com`;
  await editor.command('kubeops.list', { cluster: 'dev', kind: 'pods', namespace: ns.name });
  await kubectl.create(definition(group, 'Newcomer'));
  onTestFinished(() => kubectl('delete', 'crd', `newcomers.${group}`, '--wait=false'));
  await expect.poll(() => kubectl('api-resources', `--api-group=${group}`)).toContain('Newcomer');
  const ask = { cluster: 'dev', verb: 'get', namespace: ns.name, interactive: true };
  const asking = editor.command('kubeops.canI', ask);
  await quickInput.type(group);
  await quickInput.pick('Newcomer');
  await asking;
  await editor.notifications.waitFor(`Yes, you are allowed to get newcomers in ${ns.name} on dev.`);
});

test('menus leave out what RBAC forbids, and a namespace says what is allowed', async () => {
  await tree.collapse(['dev']);
  const web = ['viewer', ns.name, 'Deployments', 'web'];
  await expect.poll(() => tree.menuItems(web)).not.toContain('Delete…');
  const items = await tree.menuItems(web);
  expect(items).toEqual(expect.arrayContaining(['Open YAML', 'Show Logs', 'Scale…']));
  for (const forbidden of ['Patch…', 'Restart', 'Forward Port…'])
    expect(items).not.toContain(forbidden);
  await tree.select(web);
  await press('Delete');
  await editor.notifications.waitFor('Your permissions do not allow Delete on web.');

  await tree.menu(['viewer', ns.name], 'What Can I Do Here?');
  await expect.poll(activeText).toContain('get, list, watch, scale\n  Deployment.apps\n');
  await editor.screenshot('permissions');
  const ask = (args) => editor.command('kubeops.canI', { cluster: 'viewer', kind: 'po', ...args });
  expect((await ask({ verb: 'get', subresource: 'log' })).allowed).toBe(true);
  expect((await ask({ verb: 'list', allNamespaces: true })).allowed).toBe(false);
  await tree.collapse(['viewer']);
});
