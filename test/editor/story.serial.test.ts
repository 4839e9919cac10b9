// The main job from end to end, by clicks, with kubectl confirming each step.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { ROOT } from '../../scripts/machine/paths';
import { adminKubeconfig, eventually, kubectlWith, limitedUser, NODES } from '../support';
import { useEditor } from '../support/editor';

const ALIAS = 'kubeops-sandbox';
const kubectl = kubectlWith('--namespace=shop');
const liveSpec = async () => (await kubectl.get('deployment', 'web')).spec;
const liveContainer = async () => (await liveSpec()).template.spec.containers[0];
const livePods = async () =>
  (await kubectl.list('pods')).filter(({ metadata }) => !metadata.deletionTimestamp);

const editor = useEditor({ copyOf: join(ROOT, 'examples'), env: { KUBECONFIG: undefined } });
const { tree, quickInput, notifications, documents, terminal, review } = editor;
const web = [ALIAS, 'shop', 'Deployments', 'web'];
const logLines = () => editor.webview().getByRole('listbox', { name: 'Log lines' }).innerText();
const showsLivePods = () =>
  eventually(async () =>
    expect(await tree.children(web)).toEqual([
      ...(await livePods()).map(({ metadata }) => metadata.name),
      'Related',
    ]),
  );
const photograph = (step) => editor.screenshot(`story-${step}`);

async function addCluster() {
  const context = (await kubectl('config', 'current-context')).trim();
  const fields = { kubeconfig: adminKubeconfig(), context, namespaces: ['shop'] };
  await editor.setSetting('kubeops.clusters', { [ALIAS]: fields });
}

/** Where the later chapters begin: the example is running, in its first revision. */
async function shipExample() {
  await addCluster();
  await kubectl('delete', 'deployment/web', '--ignore-not-found', '--cascade=foreground');
  await editor.command('kubeops.apply', { cluster: ALIAS, source: 'k8s', wait: true });
}

beforeEach(async () => {
  await editor.dismissAll();
  await editor.command('workbench.action.terminal.killAll');
  await documents.closeAll();
});

afterAll(async () => {
  await kubectl('uncordon', ...NODES);
  await kubectl('delete', 'namespace', 'shop', '--ignore-not-found', '--wait=false');
});

test('a new user is welcomed, and offered only what works without a cluster', async () => {
  await editor.setSetting('kubeops.clusters', undefined);
  await tree.show();
  await expect.poll(() => tree.pane.innerText()).toContain('No cluster is set up');
  await tree.pane.getByText('Add Cluster').click();
  await quickInput.waitFor('How do you log in?');
  await photograph('add-cluster');
  await quickInput.cancel();
  await tree.pane.getByText('Take the tour').click();
  await editor.page.getByText('Protect production').first().waitFor();
  // VS Code does not always name the tab after the walkthrough, but it must not name another.
  await expect.poll(() => documents.tabs()).toEqual([expect.stringMatching(/^Welcome$|Kube Ops/)]);
  await photograph('welcome');
  await editor.command('workbench.action.quickOpen', '>Kube Ops: ');
  await quickInput.waitFor('Add Cluster');
  expect(await quickInput.text()).not.toContain('Apply Manifest');
  await quickInput.cancel();
  await documents.closeAll();

  await addCluster();
  await expect.poll(() => tree.children()).toEqual([ALIAS]);
});

test('a developer ships the example, scales and patches it, and looks inside', async () => {
  await kubectl('delete', 'namespace', 'shop', '--ignore-not-found');
  await addCluster();
  await editor.command('workbench.view.explorer');
  await editor.page.getByRole('treeitem', { name: 'k8s', exact: true }).click({ button: 'right' });
  await editor.menu.choose('Apply Manifest…');
  await review.waitFor(/To create 5\b/);
  await photograph('preview');
  expect(await kubectl.get('namespace', 'shop')).toBeNull();
  await review.click(`Apply to ${ALIAS}`);
  await expect.poll(() => tree.read(web)).toMatchObject({ description: '2/2', icon: 'pass' });
  await showsLivePods();

  await tree.menu(web, 'Scale…');
  await quickInput.answer('3');
  await expect.poll(() => tree.read(web)).toMatchObject({ description: '3/3' });
  expect((await liveSpec()).replicas).toBe(3);

  await tree.menu(web, 'Patch…');
  await quickInput.answer(
    'spec: {template: {spec: {containers: [{name: web, env: [{name: GREETING, value: Ahoy}]}]}}}',
  );
  await review.waitFor(`Patch on ${ALIAS}`);
  await photograph('patch');
  await review.click(`Patch on ${ALIAS}`);
  await expect
    .poll(async () => (await liveContainer()).env)
    .toEqual([{ name: 'GREETING', value: 'Ahoy' }]);
  await kubectl.ready('deployment/web');
  await showsLivePods();

  await tree.inline(web, 'Show Logs');
  await expect.poll(logLines).toContain('WARN stock is running low');
  const [pod] = await tree.children(web);
  await tree.inline([...web, pod], 'Open Terminal');
  await expect.poll(() => terminal.text()).toContain('#');
  await terminal.run('echo "$GREETING from $HOSTNAME" | tee /tmp/typed');
  await expect.poll(() => terminal.text()).toContain(`Ahoy from ${pod}`);
  expect(await kubectl('exec', pod, '--', 'cat', '/tmp/typed')).toBe(`Ahoy from ${pod}\n`);
  await photograph('logs');
});

test('the developer breaks it, learns why, and rolls back', async () => {
  await shipExample();
  await kubectl('set', 'env', 'deployment/web', 'GREETING=Ahoy');
  await kubectl.ready('deployment/web');
  await tree.menu(web, 'More', 'Set Image…');
  await quickInput.answer('localhost/busybox:3');
  await notifications.waitFor('localhost/busybox:3');
  await tree.menu(web, /^Why Is This Not Ready/);
  await expect
    .poll(editor.objectPage.text)
    .toMatch(/needs the image localhost\/busybox:3.*Roll Back/);
  await photograph('diagnosis');
  await notifications.clear();
  await documents.closeAll();

  await tree.menu(web, 'Roll Back…');
  await quickInput.pick('Revision 2');
  await review.waitFor('Roll Back');
  await photograph('rollback');
  await review.click('Roll Back');
  await expect
    .poll(liveContainer)
    .toMatchObject({ image: 'localhost/busybox:1', env: [{ value: 'Ahoy' }] });
  await kubectl.ready('deployment/web');
});

test('an operator cordons a node, drains it under the budget, and uncordons it', async () => {
  await shipExample();
  const name = (await livePods())[0].spec.nodeName;
  const node = [ALIAS, 'Nodes', name];
  const podsOnNode = () =>
    kubectl.list('pods', '--all-namespaces', `--field-selector=spec.nodeName=${name}`);
  // A pod that an earlier test left to be deleted would block the drain.
  await expect
    .poll(async () => (await podsOnNode()).filter(({ metadata }) => !metadata.ownerReferences))
    .toEqual([]);

  await tree.menu(node, 'Cordon');
  await expect
    .poll(async () => (await tree.read(node)).description)
    .toContain('SchedulingDisabled');
  expect((await kubectl.get('node', name)).spec.unschedulable).toBe(true);

  await tree.menu(node, 'Drain…');
  await quickInput.waitFor('shop/web-');
  await photograph('drain');
  await quickInput.pick(`Drain Node ${name}`);
  await expect.poll(async () => (await documents.active())?.text).toMatch(/pods? evicted\./);
  expect((await podsOnNode()).filter(({ metadata }) => metadata.namespace === 'shop')).toEqual([]);
  await photograph('drained');

  await tree.menu(node, 'Uncordon');
  await expect
    .poll(async () => (await kubectl.get('node', name)).spec)
    .not.toHaveProperty('unschedulable');
  await tree.collapse([ALIAS, 'Nodes']);
});

test('a saved manifest arrives, and a refusal lands in Problems', async ({ onTestFinished }) => {
  await shipExample();
  await editor.command('kubeops.scale', { cluster: ALIAS, name: 'shop/web', replicas: 3 });
  onTestFinished(async () => {
    const original = join(ROOT, 'examples/k8s/web.yaml');
    cpSync(original, join(editor.workspace, 'k8s/web.yaml'));
    await eventually(
      async () => (await documents.active()).text === readFileSync(original, 'utf8'),
    );
  });
  await documents.open('k8s/web.yaml');
  await documents.replace('value: Hello', 'value: Welcome');
  await documents.save();
  await notifications.click('on every save', 'Allow and Apply');
  await expect.poll(() => editor.statusBar()).toContain('· applied');
  expect(await liveSpec()).toMatchObject({
    replicas: 2,
    template: { spec: { containers: [{ env: [{ value: 'Welcome' }] }] } },
  });
  await photograph('saved');

  await documents.replace('replicas: 2', 'replicas: -1');
  await documents.save();
  await expect
    .poll(() => editor.problems())
    .toContainEqual(expect.objectContaining({ file: 'k8s/web.yaml', line: 9, severity: 'Error' }));
  expect((await liveSpec()).replicas).toBe(2);
  await photograph('refused');
});

test('a user with rights to one namespace reads logs and opens a shell', async () => {
  await shipExample();
  const { kubeconfig } = await limitedUser('shop', [
    { resources: ['pods', 'pods/log'], verbs: ['get', 'list', 'watch'] },
    { resources: ['pods/exec'], verbs: ['get', 'create'] },
  ]);
  await editor.setSetting('kubeops.clusters', { team: { kubeconfig, context: 'limited' } });
  const pod = ['team', 'shop', 'Pods', (await livePods())[0].metadata.name];
  // The rows are redrawn once the user's rights are known.
  await expect.poll(async () => (await tree.menuItems(pod)).join()).not.toContain('Delete');
  await tree.inline(pod, 'Show Logs');
  await expect.poll(logLines).toContain('accepted');
  await tree.inline(pod, 'Open Terminal');
  await expect.poll(() => terminal.text()).toContain('#');
  await terminal.run('echo $((6 * 7))');
  await expect.poll(() => terminal.text()).toContain('42');
  await photograph('limited');
});
