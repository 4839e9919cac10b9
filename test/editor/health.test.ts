import { beforeAll, expect, test } from 'vitest';
import { configMap, deployment, IMAGE, NODES, useNamespace } from '../support';
import { useEditor } from '../support/editor';

const shop = useNamespace('health');
beforeAll(async () => {
  await shop.kubectl.create([
    deployment('web'),
    deployment('api', {
      script: 'echo cannot reach the database; exit 3',
      container: { readinessProbe: { tcpSocket: { port: 80 } } },
    }),
    configMap('flag'),
  ]);
});
const editor = useEditor(() => ({ settings: { 'kubeops.namespaces': [shop.name] } }));

const row = (kind, name) => ['default', shop.name, kind, name];
const text = async () => (await editor.documents.active())?.text;

test('a stalled rollout says why, and Roll Back cures it', async () => {
  await shop.kubectl.ready('deployment/web');
  await editor.command('kubeops.setImage', {
    name: `${shop.name}/web`,
    image: 'localhost/absent:1',
    interactive: true,
  });
  await editor.notifications.waitFor(/Waiting for Deployment .*web on default/);
  expect(await editor.notifications.waitFor('is stuck')).toContain(
    'needs the image localhost/absent:1',
  );
  await editor.screenshot('health stalled rollout');

  await editor.notifications.click('is stuck', 'Roll Back');
  await editor.quickInput.pick(/\b1\b/);
  await editor.quickInput.pick('Roll Back');
  await expect.poll(() => editor.statusBar()).toContain('web on default is ready');
  const { spec, status } = await shop.kubectl.get('deployment', 'web');
  expect([spec.template.spec.containers[0].image, status.replicas]).toEqual([IMAGE, 1]);
});

test('Why Is This Not Ready? gives the cause, its evidence and a way to the logs', async () => {
  await expect
    .poll(() => editor.tree.menuItems(row('Deployments', 'web')))
    .not.toContain('Why Is This Not Ready?');
  await editor.tree.menu(row('Deployments', 'api'), 'Why Is This Not Ready?');
  await expect
    .poll(text)
    .toMatch(/crash loop: it ends with exit code 3[^]*Log: cannot reach the database/);
  await editor.page.locator('.codelens-decoration a:visible').first().waitFor();
  expect(await editor.page.locator('.codelens-decoration').innerText()).not.toContain('Roll Back');
  await editor.screenshot('health diagnosis');
  await editor.documents.clickCodeLens('Show Logs');
  await expect
    .poll(() => editor.documents.tabs())
    .toContainEqual(expect.stringMatching(/api-.*main/));
  await editor.documents.closeAll();
});

test('Describe is live, has one tab, and starts afresh once closed', async () => {
  const describe = () => editor.tree.menu(row('Deployments', 'web'), 'Describe');
  await describe();
  await expect.poll(text).toMatch(/Health: +ready[^]*Conditions[^]*ScalingReplicaSet/);
  await editor.screenshot('health describe');
  await shop.kubectl('label', 'deployment/web', 'tier=front');
  await expect.poll(text).toContain('tier=front');
  await describe();
  expect(await editor.documents.tabs()).toHaveLength(1);

  await editor.documents.closeAll();
  await shop.kubectl('label', 'deployment/web', 'tier=back', '--overwrite');
  await describe();
  await expect.poll(text).toContain('tier=back');
});

test("a node's Describe sets requests against what is allocatable", async () => {
  await editor.command('kubeops.describe', { kind: 'node', name: NODES[0] });
  await expect.poll(text).toMatch(/REQUESTED +LIMITS +ALLOCATABLE\n +cpu +\S+ \(\d+%\)/);
  await editor.screenshot('health node');
});

test("a namespace's events arrive as they happen", async () => {
  await editor.tree.menu(['default', shop.name], 'Show Events');
  await expect.poll(text).toMatch(/Warning +BackOff +Pod api-/);
  await shop.kubectl.create(deployment('fresh', { unscheduled: true }));
  await expect.poll(text).toMatch(/ScalingReplicaSet +Deployment fresh/);
  await editor.screenshot('health events');
});

test('Notify Me When… tells of a value', async () => {
  await editor.tree.menu(row('ConfigMaps', 'flag'), 'More', 'Notify Me When…');
  await editor.quickInput.pick('Has a Value…');
  await editor.quickInput.answer('.data.state');
  await editor.quickInput.waitFor('The value of');
  await editor.quickInput.answer('/^o[nk]$/');
  await editor.notifications.waitFor('Nothing at .data.state');
  await shop.kubectl('patch', 'configmap/flag', '--patch={"data":{"state":"on"}}');
  await editor.notifications.waitFor(/flag on default has the expected value at \.data\.state/);
});
