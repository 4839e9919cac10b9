// The table, by keyboard alone. The everyday tasks are pressed as the manual lists them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { ROOT } from '../../scripts/machine/paths';
import {
  adminKubeconfig,
  configMap,
  deployment,
  eventually,
  kubectl,
  limitedUser,
  pod,
  startRelay,
  useNamespace,
} from '../support';
import { useEditor } from '../support/editor';

const ns = useNamespace('shop');
let relay;
afterAll(() => relay.close());

const editor = useEditor(async () => {
  const resources = { requests: { cpu: '10m', memory: '16Mi' }, limits: { memory: '64Mi' } };
  const failsOnce = '[ -e /dev/shm/ran ] || { touch /dev/shm/ran; exit 1; }; exec sleep 86400';
  await ns.kubectl.create([
    deployment('web', { script: 'echo listening; exec sleep 86400', container: { resources } }),
    deployment('checkout-service', { container: { resources } }),
    pod('flaky', { script: failsOnce }),
    pod('waiting', { unscheduled: true }),
    ...['one-a', 'one-b', 'one-c', 'two-a', 'two-b', 'two-c'].map((name) => configMap(name)),
  ]);
  const viewer = await limitedUser(ns.name, [
    { resources: ['pods', 'deployments'], verbs: ['get', 'list', 'watch'] },
  ]);
  relay = await startRelay();
  const context = (await kubectl('config', 'current-context')).trim();
  const admin = { kubeconfig: adminKubeconfig(), context };
  const clusters = {
    dev: admin,
    prod: admin,
    staging: { host: relay.server, caCert: relay.caCert, apiKey: relay.token },
    viewer: { kubeconfig: viewer.kubeconfig, context: 'limited' },
  };
  await ns.kubectl.ready('deployment/web');
  return {
    settings: { 'kubeops.clusters': clusters, 'kubeops.showContexts': false },
    env: { KUBECONFIG: undefined },
  };
});
const { quickInput, dialog, documents } = editor;

const KEYS = { Down: 'ArrowDown', 'Ctrl+D': 'Control+d', 'Ctrl+A': 'Control+a' };

/** Text between backticks is typed, and any other word is a key. */
const strokesOf = (keys: string) =>
  keys.match(/`[^`]+`|\S+/g).flatMap((word) => (word[0] === '`' ? [...word.slice(1, -1)] : word));

/** `waits` holds, by a keystroke's place, what a person would see before pressing it. */
async function press(keys: string, waits = {}) {
  const strokes = strokesOf(keys.replace(' shop`', ` ${ns.name}\``));
  for (const [index, stroke] of strokes.entries()) {
    await waits[index]?.();
    await editor.page.keyboard.press(KEYS[stroke] ?? stroke);
  }
}

const TASKS = readFileSync(join(ROOT, 'docs/from-other-tools.md'), 'utf8')
  .split('## k9s')[1]
  .split('\n## ')[0]
  .match(/^\|.*/gm)
  .slice(2)
  .map((line) =>
    line
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.trim()),
  );
const task = (start, waits?) => press(TASKS.find(([name]) => name.startsWith(start))[3], waits);

const table = () => editor.webview();
const headings = () => table().getByRole('columnheader').allInnerTexts();
const column = async (title) =>
  table()
    .locator(`.row > :nth-child(${(await headings()).indexOf(title) + 2})`)
    .allInnerTexts();
const names = () => column('Name');
const WEB = expect.stringMatching(/^web-/);
const CHECKOUT = expect.stringMatching(/^checkout-/);
const PODS = [CHECKOUT, 'flaky', 'waiting', WEB];
const tableHasFocus = () => table().locator('.grid:focus .row.focused').waitFor();
const dialogOpens = () => dialog.box.waitFor();
const expectNames = (wanted) => expect.poll(names).toEqual(wanted);

async function open(kind, args = {}) {
  await editor.command('kubeops.showTable', { cluster: 'dev', kind, namespace: ns.name, ...args });
  await tableHasFocus();
}

beforeEach(async () => {
  await editor.dismissAll();
  await documents.closeAll();
});

test('the manual counts the keystrokes of ten tasks, and ours take no more', () => {
  expect(TASKS).toHaveLength(10);
  for (const [name, theirs, theirCount, ours, ourCount] of TASKS) {
    expect(
      [theirs, ours].map((keys) => String(strokesOf(keys).length)),
      name,
    ).toEqual([theirCount, ourCount]);
    expect(Number(ourCount), name).toBeLessThanOrEqual(Number(theirCount));
  }
});

test('opens from the palette, changes its kind in place, goes to the pods and back', async () => {
  await press('F1');
  await quickInput.input.waitFor();
  await press('`List as a Table`');
  await quickInput.item('Kube Ops: List as a Table…').waitFor();
  await press('Enter');
  await quickInput.item('prod').waitFor();
  await press('`dev` Enter');
  await quickInput.item('Pod').waitFor();
  for (const [word, kind] of [
    ['services', 'Service'],
    ['ns', 'Namespace'],
    ['pods', 'Pod'],
  ]) {
    await press(`Ctrl+A \`${word}\``);
    await expect
      .poll(() => quickInput.box.locator('.monaco-list-row.focused .label-name').allInnerTexts())
      .toEqual([kind]);
  }
  await press('Enter');
  await tableHasFocus();

  await task('List the Deployments');
  await expectNames(['checkout-service', 'web']);
  await task('Find a Deployment');
  await expectNames([WEB]);
  await expect.poll(() => documents.tabs()).toEqual([`Pods of web in ${ns.name} · dev`]);
  await press('Escape');
  await expectNames(['web']);
  await press('Escape');
  await expectNames(['checkout-service', 'web']);

  const [{ spec, metadata }] = await ns.kubectl.list('pods', '--selector=app=web');
  await press(`\`:no /${spec.nodeName}\` Enter`);
  await expectNames([spec.nodeName]);
  await press('Enter');
  await expect.poll(() => documents.tabs()).toEqual([`Pods on ${spec.nodeName} · dev`]);
  await press(`\`/${metadata.name}\` Enter`);
  await expectNames([metadata.name]);

  await press('`:teacups` Enter');
  await table().getByText('Cluster dev has no kind "teacups".').waitFor();
  await press('Ctrl+A `po` Enter');
  await expectNames(PODS);
  await task('Go to another cluster');
  await expect.poll(() => documents.tabs()).toEqual([`Pods in ${ns.name} · prod`]);
});

test('fits its columns beside the sidebar, and sorts blank cells last', async () => {
  await editor.tree.show();
  await open('po');
  await expect
    .poll(() => column('Restarts'))
    .toEqual(['0', expect.stringMatching(/^1 \(\w+ ago\)$/), '0', '0']);
  await expect.poll(async () => (await column('Memory')).filter(Boolean)).toHaveLength(3);
  const pods = await ns.kubectl.list('pods');
  expect(await column('Node')).toEqual(pods.map(({ spec }) => spec.nodeName ?? '<none>'));
  const memory = table().getByRole('columnheader', { name: 'Memory', exact: true });
  for (const direction of ['descending', 'ascending']) {
    await task('Sort by memory');
    await expect.poll(() => memory.getAttribute('aria-sort')).toBe(direction);
    expect((await names()).at(-1)).toBe('waiting');
  }
  await press('Shift+N `:`');
  await table()
    .getByRole('option', { name: /^Deployments/ })
    .waitFor();
  await press('Escape');
  await editor.screenshot('table');
  await press(`\`:po ${ns.name} kube-public\` Enter`);
  await expect.poll(headings).toEqual(expect.arrayContaining(['Namespace', 'Memory', 'Node']));
  const hidden = await table()
    .getByRole('grid')
    .evaluate((grid) => grid.scrollWidth - grid.clientWidth);
  expect(hidden).toBe(0);
  await press('`0`');
  await expect.poll(() => documents.tabs()).toEqual(['Pods · dev']);
});

test("opens a pod's log, page, YAML and shell, and takes keys again when their tabs close", async () => {
  const closeTab = async () => {
    await press('Control+w');
    await expect.poll(() => documents.tabs()).toHaveLength(1);
    await tableHasFocus();
  };
  await open('po', { labelSelector: 'app=web' });
  await task("Follow a pod's log");
  await eventually(() => editor.webview().getByText('listening').isVisible());
  await closeTab();
  await task('Describe');
  await expect.poll(editor.objectPage.text).toContain(`Pod ${ns.name}/web-`);
  await closeTab();
  await press('Enter');
  await expect.poll(async () => (await documents.active())?.text).toContain('kind: Pod');
  await closeTab();
  await task('Open a shell');
  await expect.poll(() => editor.terminal.text()).toMatch(/[#$]$/);
  await press('`echo $((6*7))` Enter');
  await expect.poll(() => editor.terminal.text()).toContain('42');
  await editor.command('workbench.action.terminal.killAll');
});

test('shows several clusters, and names one that is silent or down', async () => {
  await expect(open('po', { clusters: ['prod'] })).rejects.toThrow('without "cluster"');
  relay.goSilent();
  await open('po', { cluster: undefined, clusters: ['staging', 'dev', 'prod'] });
  await expectNames(PODS.flatMap((name) => [name, name]));
  await table().getByText('staging: No answer yet').waitFor();
  await relay.refuse();
  await table().locator('.banner', { hasText: 'staging: ' }).waitFor();
  await expect.poll(headings).toContain('Memory');
  await editor.screenshot('table-clusters');
  await relay.heal();
  await press('`/flaky` Enter');
  await expect.poll(() => column('Cluster')).toEqual(['dev', 'prod', 'staging']);
  await press('Down Delete');
  expect(await dialog.text()).toContain(`Delete Pod ${ns.name}/flaky on prod?`);
  await press('Escape');
});

test('deletes marked rows, and never one that the filter hides', async () => {
  const left = async () =>
    (await ns.kubectl.list('configmaps')).map(({ metadata }) => metadata.name).slice(1);
  await open('cm');
  await press('`/one-` Enter');
  await task('Delete the first', { 5: dialogOpens });
  await expect.poll(left).toEqual(['one-b', 'two-a', 'two-b', 'two-c']);

  await expectNames(['one-b']);
  await tableHasFocus();
  await press('Space `/x` Ctrl+A `two-` Enter Ctrl+A Delete');
  expect(await dialog.text()).toContain('Delete 3 ConfigMap objects');
  await press('Enter');
  await expect.poll(left).toEqual(['one-b']);
});

test('a user with one namespace starts there, and gets no key that the menu hides', async () => {
  await open('deploy', { cluster: 'viewer', namespace: undefined, allNamespaces: true });
  await expectNames(['checkout-service', 'web']);
  await table().getByRole('button', { name: ns.name }).waitFor();
  // The rules may come later than the first key.
  await eventually(async () => {
    if (await dialog.box.isVisible()) await press('Escape');
    await press('Delete');
    await editor.page
      .getByText('Your permissions do not allow Delete on checkout-service.')
      .first()
      .waitFor({ timeout: 5000 });
  });
  expect(await dialog.box.count()).toBe(0);
});

test('scales and restarts a Deployment', async (context) => {
  context.onTestFinished(async () => {
    await ns.kubectl('scale', 'deployment/checkout-service', '--replicas=1');
    await ns.kubectl.ready('deployment/checkout-service');
    await eventually(async () => expect(await ns.kubectl.list('pods')).toHaveLength(PODS.length));
  });
  const spec = async () => (await ns.kubectl.get('deployment', 'checkout-service')).spec;
  await open('deploy');
  await task('Scale', { 1: () => quickInput.waitFor('It is set to 1 replica') });
  await expect.poll(async () => (await spec()).replicas).toBe(2);
  await tableHasFocus();
  await task('Restart', { 1: dialogOpens });
  await expect
    .poll(async () => (await spec()).template.metadata.annotations)
    .toHaveProperty(['kubectl.kubernetes.io/restartedAt']);
});
