// Actions, Copy as kubectl, permissions, a PVC's files and a node's shell.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import {
  adminKubeconfig,
  deployment,
  freshNamespace,
  IMAGE,
  KUBECTL,
  kubectl,
  NODES,
  pod,
  tempFolder,
  useNamespace,
  writeFiles,
} from '../support';
import { useEditor } from '../support/editor';
import { boundClaim, mounting } from '../support/volumes';

const NOTE = 'a&b=c d; $(id)';
const ns = useNamespace('own');

const workspaceActions = (file) => ({
  '.vscode/settings.json': JSON.stringify({
    'kubeops.actions': { Theirs: { local: ['touch', file], readOnly: true } },
  }),
});
let kubeContext;

const editor = useEditor(async () => {
  const web = deployment('web');
  await ns.kubectl.create({ ...web, metadata: { ...web.metadata, annotations: { note: NOTE } } });
  kubeContext = (await kubectl('config', 'current-context')).trim();
  const dev = {
    kubeconfig: adminKubeconfig(),
    context: kubeContext,
    namespace: ns.name,
    namespaces: [ns.name],
  };
  const get = ['kubectl', '--context=${context}', '-n', '${namespace}', 'get', '${kind}/${name}'];
  const actions = {
    Dashboard: {
      kinds: ['deploy'],
      url: 'https://dashboard.test/d?note=${annotations.note}',
    },
    Get: { local: get, key: 'shift+g', readOnly: true },
    Say: { labelSelector: 'app=web', exec: ['echo', 'said', '${annotations.note}'] },
    Top: { local: ['tail', '-f', '${name}.txt'], terminal: true },
    Database: { labelSelector: 'app=db', exec: ['psql'] },
  };
  return {
    files: { ...workspaceActions('first'), 'web.txt': 'followed locally\n' },
    settings: {
      'kubeops.clusters': { dev },
      'kubeops.showContexts': false,
      'kubeops.actions': actions,
      'kubeops.debug.image': IMAGE,
    },
    env: { KUBECONFIG: undefined, PATH: `${dirname(KUBECTL)}:/usr/bin:/bin` },
  };
});
const { tree, quickInput, documents, dialog } = editor;
const WEB = ['dev', ns.name, 'Deployments', 'web'];
const press = (key) => editor.page.keyboard.press(key);
const activeText = async () => (await documents.active())?.text;
const run = (id, args = {}) => editor.command(`kubeops.${id}`, { cluster: 'dev', ...args });
const act = (action, args = {}) =>
  run('runAction', { kind: 'deploy', name: 'web', action, ...args });
const clipboard = () => editor.evaluate((vscode) => vscode.env.clipboard.readText());
const helpers = () => ns.kubectl.list('pods', '--selector=kubeops/helper');

async function choose(label) {
  await quickInput.item(label).waitFor();
  await editor.page.keyboard.type(label);
  await expect.poll(async () => (await quickInput.items())[0]).toContain(label);
  await press('Enter');
}

beforeEach(async () => {
  await editor.dismissAll();
  await documents.closeAll();
  await editor.command('workbench.action.terminal.killAll');
});

test('a row offers its own actions, and a key runs one', async () => {
  await ns.kubectl.ready('deployment/web');
  await tree.select(WEB);
  await press('Shift+G');
  await expect.poll(activeText).toMatch(/web +1\/1/);

  await tree.select(WEB);
  await press('x');
  await quickInput.item('Say').waitFor();
  await editor.screenshot('actions');
  expect((await quickInput.items()).join()).not.toContain('Database');
  await choose('Say');
  await expect.poll(() => editor.terminal.text()).toContain(`said ${NOTE}`);

  await act('Top');
  await expect.poll(() => editor.terminal.text()).toContain('followed locally');
  await expect(act('Database')).rejects.toMatchObject({ code: 'InvalidArgument' });
});

test('a URL reaches the browser with its value whole', async () => {
  const browser = editor.page.context();
  const visits = [];
  await browser.route('https://dashboard.test/d?*', (route) => {
    visits.push(new URL(route.request().url()));
    return route.fulfill({ body: '' });
  });
  // The editor asks before it opens a site that it does not know.
  await Promise.all([act('Dashboard'), dialog.click('Open')]);
  await expect.poll(() => visits).toHaveLength(1);
  for (const page of browser.pages()) if (page !== editor.page) await page.close();
  expect([...visits[0].searchParams]).toEqual([['note', NOTE]]);
});

test("a workspace's action needs consent, again after an edit, and protection holds", async () => {
  const exists = (name) => existsSync(join(editor.workspace, name));
  const first = act('Theirs');
  expect(await dialog.text()).toMatch(/from this workspace's settings[^]*"touch", "first"/);
  expect(exists('first')).toBe(false);
  await dialog.click('Allow');
  expect(await first).toMatchObject({ exitCode: 0 });
  expect(exists('first')).toBe(true);

  const readOnly = { connection: { protection: 'readOnly' } };
  for (const action of ['Theirs', 'Say', 'Top'])
    await expect(act(action, readOnly)).rejects.toMatchObject({ code: 'Protected' });
  expect((await act('Get', readOnly)).stdout).toContain('web');

  writeFiles(editor.workspace, workspaceActions('second'));
  const written = ({ workspace }) => JSON.stringify(workspace.getConfiguration('kubeops.actions'));
  await expect.poll(() => editor.evaluate(written)).toContain('second');
  const second = expect(act('Theirs')).rejects.toMatchObject({ code: 'Cancelled' });
  expect(await dialog.text()).toContain('has changed');
  await dialog.click('Cancel');
  await second;
  expect(exists('second')).toBe(false);
});

test("a row's verb, a log view and a table are copied as kubectl", async () => {
  const start = `kubectl --kubeconfig=${adminKubeconfig()} --context=${kubeContext} -n ${ns.name}`;
  await tree.select(WEB);
  await editor.palette('Kube Ops: Copy as kubectl…');
  await quickInput.item('scale').waitFor();
  await editor.screenshot('as-kubectl');
  await choose('rollout restart');
  await expect.poll(clipboard).toBe(`${start} rollout restart deployment/web`);

  await run('showLogs', { kind: 'deploy', name: 'web', sinceSeconds: 60 });
  await editor.page.getByRole('button', { name: 'Copy View as kubectl' }).click();
  await expect.poll(clipboard).toMatch(/ logs --selector=app=web .* --since=60s --tail=-1$/);

  await run('showTable', { kind: 'pods', namespace: ns.name, labelSelector: 'app in (web)' });
  await editor.webview().getByText(/^web-/).first().waitFor();
  await editor.palette('Kube Ops: Copy View as kubectl');
  await expect.poll(clipboard).toBe(`${start} get pods '--selector=app in (web)'`);
});

test('a ServiceAccount is told why it may not, and who may', async () => {
  await ns.kubectl('create', 'serviceaccount', 'app');
  await ns.kubectl('create', 'role', 'reader', '--verb=get', '--resource=pods');
  await ns.kubectl(
    'create',
    'rolebinding',
    'reads',
    '--role=reader',
    `--serviceaccount=${ns.name}:app`,
  );
  const as = `system:serviceaccount:${ns.name}:app`;
  const binding = expect.objectContaining({ kind: 'RoleBinding', name: 'reads' });
  expect((await run('canI', { verb: 'get', kind: 'po', as })).reason).toContain('"reads/');
  expect(await run('whoCan', { verb: 'get', kind: 'po' })).toContainEqual({
    subject: { kind: 'ServiceAccount', name: 'app', namespace: ns.name },
    binding,
    role: expect.objectContaining({ kind: 'Role', name: 'reader' }),
  });
  expect((await run('showPermissions', { as })).kinds).toContainEqual({
    kind: 'Pod',
    allowed: ['get'],
    bindings: [binding],
  });

  await tree.select(WEB);
  await editor.palette('Kube Ops: Check a Permission…');
  await choose(`${ns.name}/app`);
  await quickInput.waitFor('Kind');
  await quickInput.type('Pod');
  await quickInput.pick('Pod');
  await choose('exec');
  await editor.notifications.click(
    `No, ${as} is not allowed to create pods/exec`,
    'Show Permissions',
  );
  await expect
    .poll(activeText)
    .toMatch(/RBAC's answer only[^]*reads\s+Gives Role reader[^]*get +pods/);
  await editor.screenshot('permissions');

  await tree.select(WEB);
  await editor.palette('Kube Ops: Who Can…');
  await choose('scale');
  await expect.poll(activeText).toMatch(/deployments\/scale web[^]*Group system:masters/);
  await editor.screenshot('who-can');
});

test("a PVC's files are browsed through a helper pod, which goes with its tab", async () => {
  const files = { 'conf/app.ini': 'mode=slow\n', 'dump.sql': 'x'.repeat(2048) };
  const folder = await boundClaim(ns, 'data', files);
  const browsing = run('browseVolume', { name: 'data', interactive: true });
  expect(await dialog.text()).toContain('Mount PersistentVolumeClaim');
  expect(await helpers()).toEqual([]);
  await dialog.click('Start Pod');
  await browsing;
  const page = editor.webview();
  const text = () => page.locator('body').innerText();
  await expect.poll(text).toMatch(/\d+% full[^]*conf[^]*dump\.sql\s+2Ki[^]*helper pod/);
  await editor.screenshot('volume');
  await page.locator('.file:focus').waitFor();
  await press('Enter');
  await page.locator('.file:focus', { hasText: 'app.ini' }).waitFor();
  await press('Enter');
  await expect.poll(activeText).toBe('mode=slow\n');
  await documents.replace('slow', 'fast');
  await documents.save();
  await expect.poll(() => readFileSync(join(folder, 'conf/app.ini'), 'utf8')).toBe('mode=fast\n');
  await documents.closeAll();
  await expect.poll(helpers).toEqual([]);

  await ns.kubectl.create(pod('db', mounting('data')));
  await ns.kubectl.ready('pod/db');
  expect(await run('browseVolume', { name: 'data' })).toMatchObject({ pod: { name: 'db' } });
  await expect.poll(() => editor.webview().locator('body').innerText()).toContain('dump.sql');
  expect(await helpers()).toEqual([]);
});

test("a node's shell sees the node's files, and its pod goes with the terminal", async () => {
  const folder = tempFolder({ mark: 'only on the node\n' });
  await tree.select(['dev', 'Nodes', NODES[0]]);
  await press('t');
  expect(await dialog.text()).toContain(`The shell is root on Node ${NODES[0]}`);
  await dialog.click('Open Shell');
  await expect.poll(() => editor.terminal.text()).toContain('cannot be undone');
  expect(await helpers()).toMatchObject([{ spec: { nodeName: NODES[0] } }]);
  await editor.terminal.run(`cat ${folder}/mark`);
  await expect.poll(() => editor.terminal.text()).toContain('only on the node');
  await editor.screenshot('node-shell');
  await editor.command('workbench.action.terminal.kill');
  await expect.poll(helpers).toEqual([]);
});

test('a node shell that Pod Security refuses offers another namespace', async (context) => {
  const strict = await freshNamespace(context);
  await kubectl('label', 'ns', strict.name, 'pod-security.kubernetes.io/enforce=baseline');
  const target = { name: NODES[0], namespace: strict.name, interactive: true };
  await Promise.all([run('nodeShell', target), dialog.click('Open Shell')]);
  await editor.notifications.click('violates PodSecurity', 'Use Another Namespace…');
  await quickInput.pick(ns.name);
  expect(await dialog.text()).toContain(`in ${ns.name} on dev`);
  await dialog.click('Cancel');
});
