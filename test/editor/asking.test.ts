// What a command need not ask, and what it offers first.
import { beforeEach, expect, test } from 'vitest';
import { adminKubeconfig, configMap, deployment, kubectl, useNamespace } from '../support';
import { useEditor } from '../support/editor';
import { helms } from '../support/helm';

const ns = useNamespace('asking');
const editor = useEditor(async () => {
  await ns.kubectl.create(deployment('web'));
  await ns.kubectl.stdin(JSON.stringify(configMap('applied', { mode: 'slow' })), 'apply', '-f-');
  const context = (await kubectl('config', 'current-context')).trim();
  const alias = { kubeconfig: adminKubeconfig(), context, namespaces: [ns.name] };
  return {
    files: {
      'greeter/Chart.yaml': 'apiVersion: v2\nname: greeter\nversion: 1.0.0\n',
      'greeter/values-dev.yaml': 'word: hello\n',
      'greeter/templates/map.yaml': JSON.stringify(
        configMap('greeting', { word: '{{ .Values.word }}' }),
      ),
    },
    settings: {
      'kubeops.clusters': { dev: alias, staging: { ...alias, namespace: ns.name } },
      'kubeops.helm.path': helms[0].program,
    },
    env: { KUBECONFIG: undefined },
  };
});
const { tree, quickInput, documents } = editor;
const press = (key) => editor.page.keyboard.press(key);
const activeText = async () => (await documents.active())?.text;
const firstItem = async () => (await quickInput.items())[0];

beforeEach(async () => {
  await editor.dismissAll();
  await documents.closeAll();
});

test("last time's cluster comes first, until it is forgotten", async () => {
  await editor.palette('Kube Ops: Go to Resource…');
  await quickInput.pick('staging');
  await quickInput.waitFor('Go to Resource on staging');
  await quickInput.cancel();

  await editor.palette('Kube Ops: Go to Resource…');
  await expect.poll(firstItem).toMatch(/^staging.*recently used/);
  await quickInput.cancel();

  await editor.command('kubeops.clearRecent');
  await editor.palette('Kube Ops: Go to Resource…');
  await expect.poll(firstItem).toMatch(/^dev/);
});

test('an upgrade takes the open values file and its chart, and asks once the second time', async () => {
  const word = async () => (await ns.kubectl.get('configmap', 'greeting'))?.data.word;
  await documents.open('greeter/values-dev.yaml');
  await editor.palette('Kube Ops: Install or Upgrade Helm Release…');
  await quickInput.pick('staging');
  await quickInput.pick(ns.name);
  await quickInput.waitFor(`with values-dev.yaml in ${ns.name} on staging`);
  await quickInput.type('greeter');
  await quickInput.pick('greeter');
  await editor.review.click('Run Helm on staging');
  await expect.poll(word).toBe('hello');
  await expect.poll(() => documents.tabs()).toEqual(['values-dev.yaml']);

  await documents.open('greeter/values-dev.yaml');
  await documents.replace('hello', 'goodbye');
  await documents.save();
  await editor.palette('Kube Ops: Install or Upgrade Helm Release…');
  await expect.poll(firstItem).toContain('on staging, as last time');
  await press('Enter');
  await editor.review.click('Run Helm on staging');
  await expect.poll(word).toBe('goodbye');
});

test('a live document has no copy of itself, and says where a command is meant', async () => {
  const target = { cluster: 'dev', kind: 'cm', name: `${ns.name}/applied` };
  const before = await ns.kubectl.get('configmap', 'applied');
  expect(JSON.stringify(before.metadata.annotations)).toContain('last-applied');
  await editor.command('kubeops.open', target);
  await expect.poll(activeText).toContain('mode: slow');
  expect(await activeText()).not.toContain('last-applied');

  await editor.palette('Kube Ops: Create ConfigMap…');
  await quickInput.waitFor('Create ConfigMap on dev');
  await quickInput.cancel();
  await editor.palette('Kube Ops: Describe');
  await expect.poll(editor.objectPage.text).toContain(`ConfigMap ${ns.name}/applied on dev`);
});

test('the palette still asks after the page with the selected row has closed', async () => {
  await editor.command('kubeops.showTable', { cluster: 'dev', kind: 'deploy', namespace: ns.name });
  await editor.webview().locator('.row.focused').waitFor();
  await documents.closeAll();
  await editor.palette('Kube Ops: Scale…');
  await quickInput.item('staging').waitFor();
});

test('a document in front wins over a selected row of the same name on another cluster', async () => {
  await editor.command('kubeops.open', { cluster: 'staging', kind: 'deploy', name: 'web' });
  await editor.command('workbench.action.keepEditor');
  await tree.select(['dev']);
  await tree.click(['dev', ns.name, 'Deployments', 'web']);
  await expect.poll(() => documents.tabs()).toHaveLength(2);
  await editor.palette('Kube Ops: Scale…');
  await quickInput.waitFor(`Scale Deployment ${ns.name}/web on dev`);
  await quickInput.cancel();

  await editor.page.getByRole('tab', { name: /^staging/ }).click();
  await editor.palette('Kube Ops: Scale…');
  await expect.poll(() => quickInput.text()).toContain('on staging, open in the editor');
});

test('a workload has a terminal, and Run Command offers what was run before', async () => {
  await ns.kubectl.ready('deployment/web');
  const [{ metadata }] = await ns.kubectl.list('pods');
  const web = ['dev', ns.name, 'Deployments', 'web'];
  await tree.select(web);
  await editor.palette('Kube Ops: Run Command in Container…');
  await quickInput.waitFor(`Run a Command in ${ns.name}/${metadata.name} on dev`);
  await editor.page.keyboard.type('echo in $(hostname)');
  await press('Enter');
  await expect.poll(activeText).toContain(`in ${metadata.name}`);
  await documents.closeAll();

  await tree.select(web);
  await editor.palette('Kube Ops: Run Command in Container…');
  await expect.poll(firstItem).toMatch(/^echo in/);
  await press('Enter');
  await expect.poll(activeText).toContain(`in ${metadata.name}`);

  await tree.select(web);
  await press('t');
  await editor.terminal.run('echo at $(hostname)');
  await expect.poll(() => editor.terminal.text()).toContain(`at ${metadata.name}`);
});
