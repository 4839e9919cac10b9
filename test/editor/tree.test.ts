import { afterAll, beforeEach, expect, test } from 'vitest';
import {
  configMap,
  definition,
  deployment,
  eventually,
  limitedUser,
  NODES,
  pod,
  startRelay,
  uniqueName,
  useNamespace,
} from '../support';
import { useEditor } from '../support/editor';
import { story } from '../support/story';

const { name: shop, kubectl } = useNamespace('tree');
let limitedToken;
let relay;
afterAll(() => relay.close());

const editor = useEditor(async () => {
  relay = await startRelay();
  const user = await limitedUser(shop, [{ resources: ['configmaps'], verbs: ['list'] }]);
  limitedToken = user.token;
  await kubectl.create([deployment('web'), pod('broken', { image: 'localhost/missing:1' })]);
  const relayed = { host: relay.server, caCert: relay.caCert };
  return {
    settings: {
      'kubeops.showContexts': false,
      'kubeops.namespaces': [shop],
      'kubeops.clusters': {
        limited: { kubeconfig: user.kubeconfig, context: 'limited' },
        refused: { ...relayed, apiKey: 'wrong' },
        relayed: { ...relayed, apiKey: relay.token, namespaces: [shop] },
        whole: { ...relayed, apiKey: relay.token },
      },
    },
  };
});
const { tree, quickInput } = editor;
const inShop = (...path) => ['default', shop, ...path];

beforeEach(async () => {
  await tree.titleAction('Collapse All').catch(() => {});
});

const step = story();

const listed = step('lists aliases without connecting to any', async () => {
  await expect
    .poll(() => tree.children())
    .toEqual(['default', 'limited', 'refused', 'relayed', 'whole']);
  expect(relay.connections).toBe(0);
});

test('gives the current context one row, under either of its names', async ({ onTestFinished }) => {
  const context = (await kubectl('config', 'current-context')).trim();
  await editor.setSetting('kubeops.showContexts', true);
  onTestFinished(() => editor.setSetting('kubeops.showContexts', false));
  await expect.poll(() => editor.command('kubeops.listClusters', {})).toContain(context);
  const web = { cluster: context, namespace: shop, kind: 'Deployment', name: 'web' };
  await editor.command('kubeops.reveal', web);
  await tree.rows(inShop('Deployments', 'web')).and(editor.page.locator('.selected')).waitFor();
  await tree.collapse(['default']);
  expect(await tree.children()).toEqual(['default', 'limited', 'refused', 'relayed', 'whole']);
});

test('goes from a workload to its pods and containers, with their health', async () => {
  await expect
    .poll(() => tree.read(inShop('Deployments', 'web')))
    .toMatchObject({ description: '1/1', icon: 'pass' });
  expect(await tree.read(inShop('Deployments', 'web', /^web-/, 'main'))).toMatchObject({
    description: 'Running · localhost/busybox:1',
  });
  await expect
    .poll(() => tree.read(inShop('Pods', 'broken')))
    .toMatchObject({ description: 'missing image · ErrImageNeverPull · 0/1', icon: 'error' });
  await expect
    .poll(() => tree.children(['default', 'Nodes']))
    .toEqual(expect.arrayContaining([...NODES]));
  const [{ metadata }] = await kubectl.list('pods', '--selector=app=web');
  expect((await tree.read(inShop('Pods', metadata.name))).label).toBe(
    `web-…${metadata.name.slice(-5)}`,
  );
  await expect.poll(() => tree.read(inShop('Secrets'))).toMatchObject({ description: '0' });
  await editor.screenshot('tree');
  await tree.select(inShop('Pods', 'broken'));
  await editor.command('list.showHover');
  const tooltip = editor.page.locator('.monaco-hover:visible');
  await expect.poll(() => tooltip.innerText()).toContain('Health: failed');
  await tooltip.press('Escape');
});

test('counts each kind, dims the empty ones, and shows a quota and the pinned kinds', async () => {
  const countOf = async (kind) => (await tree.read(inShop(kind))).description;
  const colourOf = async (kind) =>
    (await tree.reveal(inShop(kind)))
      .locator('.label-name')
      .evaluate((label) => getComputedStyle(label).color);
  await expect.poll(() => countOf('Pods')).toBe('2');
  await expect.poll(() => countOf('Services')).toBe('0');
  await expect
    .poll(async () => (await colourOf('Services')) !== (await colourOf('Pods')))
    .toBe(true);
  expect(await tree.children(inShop())).not.toContain('ResourceQuotas');

  const quota = { apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name: 'room' } };
  await editor.command('kubeops.apply', { manifest: quota, namespace: shop });
  await expect.poll(() => countOf('ResourceQuotas')).toBe('1');

  await tree.menu(inShop('Other Kinds', 'apps', 'ReplicaSets'), 'Pin Kind');
  await tree.collapse(inShop('Other Kinds'));
  await expect.poll(async () => (await tree.children(inShop()))[0]).toBe('ReplicaSets');
  await tree.menu(inShop('ReplicaSets'), 'Unpin Kind');
  await expect.poll(() => tree.children(inShop())).not.toContain('ReplicaSets');
});

test('menus offer only what the kind supports', async () => {
  expect(await tree.menuItems(inShop('Deployments', 'web'))).toContain('Scale…');
  expect(await tree.menuItems(inShop('Pods', 'broken'))).not.toContain('Scale…');
});

test('keeps expansion and selection while rows come and go', async () => {
  const container = inShop('Deployments', 'web', /^web-/, 'main');
  await tree.select(container);
  await kubectl.create(deployment('api', { unscheduled: true }));
  await expect.poll(() => tree.children(inShop('Deployments'))).toEqual(['api', 'web']);
  await kubectl('delete', 'deployment', 'api');
  await expect.poll(() => tree.children(inShop('Deployments'))).toEqual(['web']);
  expect(await tree.rows(container).getAttribute('aria-selected')).toBe('true');
});

test('filters by name and by label, and copies the selected names', async () => {
  const pods = inShop('Pods');
  await tree.inline(pods, 'Filter…');
  await quickInput.answer('BROK');
  await expect.poll(() => tree.children(pods)).toEqual(['broken']);
  await tree.inline(pods, 'Filter…');
  await quickInput.answer('app=web');
  await expect.poll(() => tree.children(pods)).toEqual([expect.stringMatching(/^web-/)]);
  await tree.inline(pods, 'Clear Filter');
  await tree.select([...pods, 'broken'], [...pods, /^web-/]);
  await tree.menu([...pods, 'broken'], 'Copy Name');
  await expect
    .poll(() => editor.evaluate((vscode) => vscode.env.clipboard.readText()))
    .toBe(`broken\n${(await kubectl.list('pods', '--selector=app=web'))[0].metadata.name}`);
});

test('pages a long list, and goes to a resource beyond the page', async () => {
  await kubectl.create(Array.from({ length: 210 }, (_, index) => configMap(`map-${1000 + index}`)));
  await tree.select(inShop('Pods', 'broken'));
  await editor.palette('Kube Ops: Go to Resource…');
  await quickInput.waitFor('Go to Resource on default');
  await quickInput.waitFor('deploy/web');
  await quickInput.type(`cm/${shop}/map-1205`);
  await quickInput.pick(`${shop}/map-1205`);
  await expect.poll(() => editor.documents.tabs()).toEqual([expect.stringContaining('map-1205')]);
  const maps = inShop('ConfigMaps');
  await expect
    .poll(() => tree.rows([...maps, 'map-1205']).getAttribute('aria-selected'))
    .toBe('true');
  expect(await tree.read([...maps, 'Show More'])).toMatchObject({
    description: '201 of 211 shown',
  });
  await tree.click([...maps, 'Show More']);
  await tree.reveal([...maps, 'map-1209']);
  await tree.inline(maps, 'Filter…');
  await quickInput.answer('1100');
  await expect.poll(() => tree.children(maps)).toEqual(['map-1100']);
  await editor.documents.closeAll();
});

test('picks up a new custom kind by itself', async ({ onTestFinished }) => {
  const group = `${uniqueName('a')}.example.com`;
  await tree.expand(inShop('Other Kinds'));
  onTestFinished(() => kubectl('delete', 'crd', `teapots.${group}`, '--wait=false'));
  await kubectl.create(definition(group, 'TeaPot'));
  await tree.expand(inShop('Other Kinds', group, 'TeaPots'));
  await eventually(() =>
    kubectl.apply({ apiVersion: `${group}/v1`, kind: 'TeaPot', metadata: { name: 'brown' } }),
  );
  await tree.reveal(inShop('Other Kinds', group, 'TeaPots', 'brown'));
});

test('a limited user sees their namespace, is told what is forbidden, and can add another', async () => {
  await expect
    .poll(() => tree.children(['limited']))
    .toEqual(['Nodes', 'Cluster Resources', shop, 'Add Namespace…']);
  expect(await tree.read(['limited', shop, 'Pods', 'Forbidden'])).toMatchObject({
    description: expect.stringContaining('cannot list resource "pods"'),
  });
  await tree.click(['limited', 'Add Namespace…']);
  await quickInput.waitFor('Namespace on limited');
  await quickInput.type('elsewhere');
  await quickInput.pick('elsewhere');
  await expect.poll(() => tree.read(['limited', 'elsewhere'])).toMatchObject({ icon: 'star-full' });
});

test('Go to Resource says why it is empty, and looks in a namespace that is typed', async (context) => {
  await listed(context);
  context.onTestFinished(() => kubectl('delete', 'configmap/only-mine'));
  await kubectl.apply(configMap('only-mine'));
  // This alias does not know the user's namespace.
  const connection = { host: relay.server, caCert: relay.caCert, apiKey: limitedToken };
  void editor
    .command('kubeops.goToResource', { cluster: 'whole', connection, interactive: true })
    .catch(() => {});
  await quickInput.waitFor('Type a namespace first');
  await editor.screenshot('go to resource forbidden');
  await quickInput.type(`${shop}/only-mine`);
  await quickInput.item(`${shop}/only-mine`).waitFor();
  await quickInput.type('elsewhere/only-mine');
  await quickInput.waitFor('You are not allowed to list these in elsewhere');
  await quickInput.cancel();
});

test('names a refused credential, an unreachable server and stale rows, and recovers', async (context) => {
  await listed(context);
  expect(await tree.read(['refused', 'Not signed in'])).toMatchObject({
    description: expect.stringContaining('did not accept'),
  });
  const deployments = ['relayed', shop, 'Deployments'];
  await tree.reveal([...deployments, 'web']);
  await relay.refuse();
  await expect.poll(() => tree.children(deployments)).toEqual(['Stale, reconnecting…', 'web']);
  expect(await tree.read(['whole', 'Unreachable'])).toMatchObject({
    description: expect.stringMatching(/refused/i),
  });
  await editor.screenshot('tree-faults');
  await relay.heal();
  await expect.poll(() => tree.children(deployments)).toEqual(['web']);
  await tree.reveal(['whole', 'kube-system']);
});

test('follows a change of settings, and releases the watches of what is collapsed', async (context) => {
  await listed(context);
  context.onTestFinished(() => editor.setSetting('kubeops.namespaces', [shop]));
  await tree.reveal(['relayed', shop, 'Deployments', 'web']);
  const watches = { url: /deployments.*watch=true/ };
  await eventually(() => relay.openRequests(watches).length === 1);
  await tree.collapse(['relayed']);
  await editor.setSetting('kubeops.namespaces', ['kube-public']);
  await expect
    .poll(() => tree.children(['default']))
    .toEqual(['Nodes', 'Cluster Resources', 'kube-public']);
  await eventually(() => relay.openRequests(watches).length === 0);
  await tree.reveal(['relayed', shop, 'Deployments', 'web']);
});
