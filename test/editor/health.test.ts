import { beforeAll, beforeEach, expect, test } from 'vitest';
import { printYaml } from '../../src/ops';
import {
  configMap,
  deployment,
  IMAGE,
  job,
  NEXT_IMAGE,
  NODES,
  useNamespace,
  workload,
  writeFiles,
} from '../support';
import { useEditor } from '../support/editor';

const shop = useNamespace('health');
beforeAll(async () => {
  const nightly = job('nightly', 'sleep 2; echo no backup volume; exit 5');
  nightly.spec.backoffLimit = 1;
  nightly.spec.template.spec.restartPolicy = 'OnFailure';
  await shop.kubectl.create([
    deployment('web'),
    deployment('api', {
      script: 'echo cannot reach the database; exit 3',
      container: { readinessProbe: { tcpSocket: { port: 80 } } },
    }),
    configMap('flag'),
    workload('StatefulSet', 'db'),
    job('once', 'true'),
    {
      apiVersion: 'batch/v1',
      kind: 'CronJob',
      metadata: { name: 'nightly' },
      spec: { schedule: '0 0 29 2 *', jobTemplate: { spec: nightly.spec } },
    },
  ]);
});
const editor = useEditor(() => ({ settings: { 'kubeops.namespaces': [shop.name] } }));

const page = editor.objectPage;
const row = (kind, name) => ['default', shop.name, kind, name];
const text = async () => (await editor.documents.active())?.text;

beforeEach(async () => {
  await editor.dismissAll();
  await editor.documents.closeAll();
});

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
  await editor.review.click('Roll Back');
  await expect.poll(() => editor.statusBar()).toContain('web on default is ready');
  const { spec, status } = await shop.kubectl.get('deployment', 'web');
  expect([spec.template.spec.containers[0].image, status.replicas]).toEqual([IMAGE, 1]);
  expect((await editor.notifications.texts()).join()).not.toContain('is stuck');
});

test('the notification of a crash loop goes once a rollback has cured it, whoever makes that', async () => {
  const script = 'until [ -e /v/crash ]; do sleep 0.2; done; exit 9';
  const spec = { volumes: [{ name: 'v', emptyDir: {} }] };
  const container = { volumeMounts: [{ name: 'v', mountPath: '/v' }] };
  const name = `${shop.name}/brittle`;
  const shown = async () => (await editor.notifications.texts()).join();
  await shop.kubectl.create(deployment('brittle', { script, spec, container }));
  await shop.kubectl.ready('deployment/brittle');
  await editor.command('kubeops.setImage', { name, image: NEXT_IMAGE, interactive: true });
  await expect.poll(() => editor.statusBar()).toContain('brittle on default is ready');
  await expect.poll(() => shop.kubectl.list('pods', '--selector=app=brittle')).toHaveLength(1);
  // The container may end under the command that ends it.
  await shop.kubectl('exec', 'deployment/brittle', '--', 'touch', '/v/crash').catch(() => {});
  expect(await editor.notifications.waitFor('did not stay ready')).toContain('Roll Back');

  await shop.kubectl('rollout', 'undo', 'deployment/brittle');
  await expect.poll(shown).not.toContain('did not stay ready');
  await shop.kubectl('delete', 'deployment/brittle');
});

test("a StatefulSet's rollback offers to delete the pod in its way, and tells the end", async () => {
  const { notifications, quickInput, review } = editor;
  const db = { kind: 'sts', name: `${shop.name}/db`, interactive: true };
  await shop.kubectl.ready('statefulset/db');
  await editor.command('kubeops.setImage', { ...db, image: 'localhost/absent:1' });
  await notifications.click('is stuck', 'Roll Back');
  await quickInput.pick('Revision 1');
  await review.click('Roll Back');
  await review.waitFor('Delete the pod', 60);
  expect(await review.buttons()).not.toContain('Roll Back');

  await editor.tree.menu(row('StatefulSets', 'db'), 'Roll Back…');
  await quickInput.waitFor(/Revision 3 ?current.*Revision 2 ?its pods are failing/);
  await editor.screenshot('health failed revision');
  await quickInput.cancel();

  await review.click('Delete Blocking Pod');
  await editor.dialog.click('Delete');
  expect(await review.waitFor(/db on default is ready\./, 60)).not.toContain('is stuck');
  await review.click('Close');
  expect((await notifications.texts()).join()).not.toContain('is stuck');
  await notifications.clear();
});

test("a CronJob's row shows a failed run, and a Job that ends well is complete", async () => {
  const { notifications, tree } = editor;
  await tree.menu(row('CronJobs', 'nightly'), 'Run Now');
  await notifications.waitFor(/Started Job \S+nightly-manual-\w+ on default.*Show Logs/);
  await editor.screenshot('run now');
  await notifications.waitFor(/failed\. BackoffLimitExceeded.*exit code 5.*deleted its pod/);
  await editor.command('kubeops.showLogs', { kind: 'CronJob', name: `${shop.name}/nightly` });
  const view = () => editor.webview().locator('body').innerText();
  await expect
    .poll(view)
    .toMatch(/no backup volume[^]*Exited with code 5[^]*Ended[^]*Latest Job: nightly-manual-/);
  await editor.screenshot('logs of a deleted pod');
  await editor.documents.closeAll();
  await expect
    .poll(() => tree.read(row('CronJobs', 'nightly')))
    .toMatchObject({ icon: 'error', description: expect.stringMatching(/^last run failed/) });
  expect(await tree.menuItems(row('CronJobs', 'nightly'))).toContain('Why Is This Not Ready?');
  await notifications.clear();

  await editor.command('kubeops.runAgain', { name: `${shop.name}/once`, interactive: true });
  await notifications.click(/Job .*once-rerun-.* is complete/, 'Show Logs');
  await expect.poll(() => editor.documents.tabs()).toEqual([expect.stringContaining('once-rerun')]);
  await editor.documents.closeAll();
  await tree.collapse(['default', shop.name, 'CronJobs']);
});

test('Why Is This Not Ready? gives the cause, its evidence and a way to the logs', async () => {
  await expect
    .poll(() => editor.tree.menuItems(row('Deployments', 'web')))
    .not.toContain('Why Is This Not Ready?');
  await editor.tree.menu(row('Deployments', 'api'), 'Why Is This Not Ready?');
  await expect
    .poll(page.text)
    .toMatch(/crash loop: it ends with exit code 3.*Log: cannot reach the database.*Show Logs/);
  expect(await page.text()).not.toContain('Roll Back');
  await editor.screenshot('health diagnosis');
  await page.button('Show Logs').click();
  await expect
    .poll(() => editor.documents.tabs())
    .toContainEqual(expect.stringMatching(/api-.*main/));
  await editor.documents.closeAll();
});

test('Describe is live, has one tab, and starts afresh once closed', async () => {
  const describe = () => editor.tree.menu(row('Deployments', 'web'), 'Describe');
  await describe();
  await expect.poll(page.text).toMatch(/^web ready .*Conditions.*ScalingReplicaSet/);
  await editor.screenshot('health describe');
  await shop.kubectl('label', 'deployment/web', 'tier=front');
  await expect.poll(page.text).toContain('tier=front');
  await describe();
  expect(await editor.documents.tabs()).toHaveLength(1);

  await editor.documents.closeAll();
  await shop.kubectl('label', 'deployment/web', 'tier=back', '--overwrite');
  await describe();
  await expect.poll(page.text).toContain('tier=back');
});

test("a node's Describe sets requests against what is allocatable", async () => {
  await editor.command('kubeops.describe', { kind: 'node', name: NODES[0] });
  await expect.poll(page.text).toMatch(/Requested Limits Allocatable cpu \S+ \(\d+%\)/);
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

test('a pod that fits no node offers Set Resources, for its manifest or for the cluster', async () => {
  const { quickInput, review } = editor;
  const asking = (memory) =>
    deployment('greedy', { container: { resources: { requests: { memory } } } });
  const fileWith = (memory) => `# Keep this.\n${printYaml(asking(memory))}`;
  const request = async () =>
    (await shop.kubectl.get('deployment', 'greedy')).spec.template.spec.containers[0].resources
      .requests.memory;
  writeFiles(editor.workspace, { 'greedy.yaml': fileWith('900Gi') });
  await shop.kubectl.apply(asking('8Mi'));
  await shop.kubectl.ready('deployment/greedy');
  await shop.kubectl.apply(asking('900Gi'));
  await editor.dismissAll();
  await editor.command('kubeops.findProblems', { cluster: 'default', interactive: true });
  await expect
    .poll(() =>
      editor.command('kubeops.top', { namespace: shop.name, labelSelector: 'app=greedy' }),
    )
    .toHaveLength(1);

  await editor.view('Needs Attention').inline(['greedy'], 'Set Resources…');
  await quickInput.waitFor(/Memory request\s*900Gi · uses \d/);
  await quickInput.pick('Memory request');
  await quickInput.waitFor(/Now: request 900Gi, limit none, uses \d/);
  await quickInput.type('16MB');
  await quickInput.waitFor('"16MB" is not a quantity');
  await quickInput.answer('16Mi');
  await quickInput.waitFor('900Gi → 16Mi');
  await editor.screenshot('set-resources');
  await quickInput.pick('Continue');
  await quickInput.pick('Change greedy.yaml');
  await expect.poll(text).toBe(fileWith('16Mi'));
  expect(await request()).toBe('900Gi');
  await editor.documents.save();

  const suggested = {
    name: `${shop.name}/greedy`,
    requests: { memory: '24Mi' },
    interactive: true,
  };
  const setting = editor.command('kubeops.setResources', suggested);
  await quickInput.pick('Change it on default');
  await review.waitFor(/900Gi\s*→\s*24Mi/);
  await review.click('Apply to default');
  await setting;
  expect(await request()).toBe('24Mi');
});
