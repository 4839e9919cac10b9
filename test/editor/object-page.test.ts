import { beforeAll, expect, test } from 'vitest';
import { deployment, limitedUser, NODES, useNamespace } from '../support';
import { useEditor } from '../support/editor';
import { showcase } from '../support/showcase';

const shop = useNamespace('page');
let reader;
beforeAll(async () => {
  reader = await limitedUser(shop.name, [{ resources: ['*'], verbs: ['get', 'list', 'watch'] }]);
  const crashing = { script: 'echo cannot reach the database; exit 3' };
  await shop.kubectl.create([...showcase(), deployment('api', crashing)]);
});
const editor = useEditor(() => ({ settings: { 'kubeops.namespace': shop.name } }));
const { objectPage: page, documents } = editor;

const describe = (kind, name, more = {}) =>
  editor.command('kubeops.describe', { kind, name, ...more });
const shows = (pattern) => expect.poll(page.text).toMatch(pattern);
const addLimitedCluster = () =>
  editor.setSetting('kubeops.clusters', { limited: { kubeconfig: reader.kubeconfig } });
const tabs = () => expect.poll(() => documents.tabs());

test('each kind has a page, all in one tab', async () => {
  await shop.kubectl.ready('deployment/web');
  const [{ metadata: pod }] = await shop.kubectl.list('pods', '--selector=app=web');
  const pages = [
    ['Deployment', 'api', /exit code 3.*Log: cannot reach the database.*Show Logs/],
    ['Deployment', 'web', /Nothing is wrong.*Pods 2.*Exposed by/],
    ['Pod', pod.name, /controlled by ReplicaSet web-.*Running for.*Uses/],
    ['Service', 'web', /80\/TCP 8080 http [\d.]+:8080/],
    ['Ingress', 'shop', /\/cart Prefix web:80 [\d.]+:8080/],
    ['ConfigMap', 'settings', /<b>slow<\/b>.*port = 8080.*Used by/],
    ['Secret', 'shop-tls', /www\.example\.test Issuer O=Shop.*Used by/],
    ['ServiceAccount', 'runner', /deployments\.apps list, watch/],
    ['CronJob', 'yearly', /Last run never/],
    ['PersistentVolumeClaim', 'uploads', /Summary Status Pending/],
    ['Namespace', shop.name, /budget pods \d 17.*96Mi/],
    ['Node', NODES[0], /Requested Limits Allocatable cpu \S+ \(\d+%\)/],
  ] as const;
  for (const [kind, name, pattern] of pages) {
    await describe(kind, name);
    await shows(pattern);
    await editor.screenshot(`page ${kind} ${name === 'api' ? 'failed' : ''}`);
  }
  await tabs().toEqual([`Node ${NODES[0]} · default`]);
}, 200_000);

test('a name is a link, with Back and Forward by button and by key', async () => {
  await describe('Ingress', 'shop');
  await page.link('web:80').click();
  await tabs().toEqual(['Service web · default']);
  await page.link(/^web-/).press('Enter');
  await tabs().toEqual([expect.stringMatching(/^Pod web-/)]);
  await shows(/QoS class/);
  await editor.page.keyboard.press('Alt+ArrowLeft');
  await tabs().toEqual(['Service web · default']);
  await page.button(/^Back/).click();
  await tabs().toEqual(['Ingress shop · default']);
  await page.locator('main').dispatchEvent('mouseup', { button: 4 });
  await tabs().toEqual(['Service web · default']);
});

test('an update keeps the focus and the folds, and Copy as Text has it all', async () => {
  await describe('Deployment', 'web');
  await page.button(/^Environment of main/).click();
  await page.link('settings').focus();
  await shop.kubectl('label', 'deployment/web', 'tier=front');
  await shows(/tier=front/);
  expect(await page.text()).not.toContain('GREETING');
  expect(await page.locator('a:focus').innerText()).toBe('settings');

  await page.button('Copy as Text').click();
  await expect
    .poll(() => editor.evaluate((vscode) => vscode.env.clipboard.readText()))
    .toMatch(/Health: +ready[^]*GREETING +hello[^]*tier=front/);
});

test("a row's keys and menu act on the link with the focus, or else on the object", async () => {
  await describe('Deployment', 'web');
  await page.link('settings').press('Delete');
  expect(await editor.dialog.text()).toContain(`Delete ConfigMap ${shop.name}/settings`);
  await editor.dialog.click('Cancel');

  await page.locator('h1').click();
  await editor.page.keyboard.press('Delete');
  expect(await editor.dialog.text()).toContain(`Delete Deployment ${shop.name}/web`);
  await editor.dialog.click('Cancel');

  await page.button('More Actions…').click();
  await editor.page.locator('.monaco-menu .action-item', { hasText: 'Roll Back…' }).waitFor();
  await editor.page.keyboard.press('Escape');
  await page.button('Logs').click();
  await tabs().toHaveLength(2);
  await documents.closeAll();

  await describe('Namespace', shop.name);
  await page.button('Overview').click();
  await tabs().toContainEqual(expect.stringMatching(`^Overview.*${shop.name}`));
  await documents.closeAll();
});

test('a user with one namespace gets the page, and no button that would be refused', async () => {
  await addLimitedCluster();
  await describe('Deployment', 'web', { cluster: 'limited', namespace: shop.name });
  await shows(/^(?!.*Scale…).*Logs.*Pods 2.*Exposed by.*on limited/);
  await page.link('runner').click();
  await shows(/deployments\.apps list, watch.*Not checked: .*ClusterRoleBinding/);
});

test('the tab comes back after a reload', async () => {
  await addLimitedCluster();
  await describe('ConfigMap', 'settings', { cluster: 'limited', namespace: shop.name });
  await shows(/port = 8080.*ConfigMap \S+settings on limited/);
  await editor.reloadWindow();
  await shows(/port = 8080/);
});
