import { expect, test } from 'vitest';
import { deployment, IMAGE, NEXT_IMAGE, startRelay, useNamespace } from '../support';
import { useEditor } from '../support/editor';
import { spareNode } from '../support/spare-node';

const namespace = useNamespace('rollouts');
const editor = useEditor(() => ({ settings: { 'kubeops.namespaces': [namespace.name] } }));
const { tree, quickInput, dialog, notifications, documents, review } = editor;
const web = () => ['default', namespace.name, 'Deployments', 'web'];
const liveSpec = async () => (await namespace.kubectl.get('deployment', 'web')).spec;
const liveImage = async () => (await liveSpec()).template.spec.containers[0].image;
const page = async () => (await documents.active())?.text;

test('a drain is previewed, unblocked by its options, cancelled under a budget, and finished', async (context) => {
  const spare = await spareNode(context);
  await Promise.all([
    spare.replicas('web', 1).then(() => spare.budget('web', { minAvailable: 1 })),
    spare.kubectl.create(spare.podHere('loose')),
    spare.daemonSet('agent'),
  ]);
  const node = ['default', 'Nodes', spare.node];

  await tree.menu(node, 'Drain…');
  await quickInput.waitFor('Blocked by 1 pod');
  await quickInput.waitFor(/loose.*no controller.*Needs Force/);
  await quickInput.waitFor(/web-0.*PodDisruptionBudget web.*The only ready replica/);
  await editor.screenshot('drain blocked');
  await quickInput.pick('Blocked by 1 pod');
  await quickInput.pick('Force: off');
  await quickInput.waitFor('Evictions cannot be undone');
  await quickInput.box.getByRole('button', { name: 'Set Time Limit' }).click();
  await quickInput.answer('120');
  await quickInput.waitFor(/evict 2 pods and skip 1.*Time limit: 120 s/);
  await editor.screenshot('drain preview');
  expect(await spare.spec()).not.toHaveProperty('unschedulable');

  await quickInput.pick(`Drain Node ${spare.node}`);
  await notifications.waitFor(/1 of 2 pods gone.*waiting for PodDisruptionBudget web/);
  await expect.poll(page).toMatch(/gone +\S+loose/);
  await editor.screenshot('drain progress');
  await notifications.click('Draining', 'Cancel');
  await notifications.waitFor('1 pod evicted and 1 remaining');
  await expect.poll(page).toMatch(/remains +\S+web-0/);
  await editor.screenshot('drain cancelled');
  expect((await spare.spec()).unschedulable).toBe(true);
  await notifications.click('1 remaining', 'Uncordon');
  await expect.poll(spare.spec).not.toHaveProperty('unschedulable');

  await tree.menu(node, 'Drain…');
  await quickInput.pick('Disable Eviction: off');
  await quickInput.pick(`Drain Node ${spare.node}`);
  await expect.poll(page).toContain('1 pod evicted.');
  expect(await spare.podNames()).toEqual([expect.stringMatching(/^agent-/)]);
  await documents.closeAll();
});

test('a drain by call returns verdicts, and a refusal carries its result', async (context) => {
  const spare = await spareNode(context);
  await spare.kubectl.create(spare.podHere('loose'));
  const [name, pod] = [spare.node, `${spare.namespace}/loose`];
  const verdicts = [{ pod, verdict: 'block', allowedBy: ['force'] }];
  expect(await editor.command('kubeops.drain', { name, dryRun: true })).toMatchObject({ verdicts });
  await expect(editor.command('kubeops.drain', { name })).rejects.toMatchObject({
    code: 'Blocked',
    result: { node: name, evicted: [], errors: [{ pod }], verdicts },
  });

  const node = ['default', 'Nodes', name];
  await tree.menu(node, 'Add Taint…');
  await quickInput.answer('a.io/k=v');
  await quickInput.pick('NoExecute');
  expect(await dialog.text()).toContain(`evicts 1 pod: ${pod}`);
  await dialog.click('Cancel');
  await editor.command('kubeops.taint', { name, key: 'k', effect: 'NoSchedule', timeout: 0 });
  await tree.menu(node, 'Remove Taint…');
  await quickInput.pick('k:NoSchedule');
  await expect
    .poll(async () => (await spare.spec()).taints.filter(({ key }) => key.endsWith('k')))
    .toEqual([]);

  expect(await editor.command('kubeops.drain', { name, force: true, timeout: 0 })).toMatchObject({
    evicted: [pod],
    skipped: [],
    errors: [],
  });
});

test('selected nodes are cordoned and drained together, and a protected cluster asks first', async (context) => {
  const spares = await Promise.all([spareNode(context), spareNode(context)]);
  await Promise.all(spares.map((spare) => spare.replicas('web', 1)));
  const rows = spares.map(({ node }) => ['default', 'Nodes', node]);
  const cordons = () => Promise.all(spares.map(async ({ spec }) => (await spec()).unschedulable));
  const pods = async () => (await Promise.all(spares.map(({ podNames }) => podNames()))).flat();
  const shown = () => Promise.all(rows.map((row) => tree.rows(row).innerText()));

  await tree.select(...rows);
  await tree.menu(rows[0], 'Cordon');
  await expect.poll(cordons).toEqual([true, true]);
  await expect.poll(shown).toEqual(rows.map(() => expect.stringContaining('SchedulingDisabled')));
  await tree.menu(rows[1], 'Uncordon');
  await expect.poll(cordons).toEqual([undefined, undefined]);

  await editor.setSetting('kubeops.protection', 'confirm');
  context.onTestFinished(() => editor.setSetting('kubeops.protection', undefined));
  await expect.poll(() => tree.read(['default'])).toMatchObject({ icon: 'shield' });
  const refused = editor.command('kubeops.drain', { name: spares[0].node }).catch((error) => error);
  await review.waitFor(/On cluster default.*Protected.*Evictions cannot be undone.*web-0/);
  await review.click('Cancel');
  expect(await refused).toMatchObject({ code: 'Cancelled', result: { cordoned: false } });

  await tree.select(...rows);
  await tree.menu(rows[0], 'Drain…');
  await quickInput.pick(`Drain Nodes ${spares[0].node}, ${spares[1].node}`);
  await review.waitFor(/On cluster default.*Protected/);
  expect([await cordons(), await pods()]).toEqual([
    [undefined, undefined],
    ['web-0', 'web-0'],
  ]);
  await review.click('Confirm on default');
  await expect.poll(page).toContain('2 pods evicted.');
  for (const { node } of spares) expect(await page()).toContain(`${node}: drained, with 1 pod`);
  expect([await cordons(), await pods()]).toEqual([[true, true], []]);
  await documents.closeAll();
});

test("a row's button takes the selection along only if the row is in it, and says so", async () => {
  const names = ['first', 'second'];
  await namespace.kubectl.create(names.map((name) => deployment(name, { replicas: 0 })));
  const rows = names.map((name) => ['default', namespace.name, 'Deployments', name]);
  await tree.select(...rows);
  await tree.inline(rows[1], 'Scale…');
  await quickInput.waitFor('Scale 2 Deployment objects');
  await quickInput.cancel();
  await tree.select(rows[0]);
  await tree.inline(rows[1], 'Scale…');
  await quickInput.waitFor(`Scale Deployment ${namespace.name}/second`);
  await quickInput.cancel();
});

test('a command run from a live document does not follow its alias to another server', async ({
  onTestFinished,
}) => {
  const relays = await Promise.all([startRelay(), startRelay()]);
  onTestFinished(async () => {
    await documents.closeAll();
    await editor.setSetting('kubeops.clusters', undefined);
    await Promise.all(relays.map((relay) => relay.close()));
  });
  const pointAt = async (relay) => {
    const moving = { host: relay.server, caCert: relay.caCert, apiKey: relay.token };
    await editor.setSetting('kubeops.clusters', { moving });
    const isUsed = async () =>
      (await editor.command('kubeops.ping', { cluster: 'moving' })) && relay.connections > 0;
    await expect.poll(isUsed).toBe(true);
  };
  await namespace.kubectl.create(deployment('pinned', { replicas: 0 }));
  await pointAt(relays[0]);
  await editor.command('kubeops.open', {
    cluster: 'moving',
    kind: 'deploy',
    name: `${namespace.name}/pinned`,
  });
  await pointAt(relays[1]);
  await editor.evaluate((vscode) =>
    vscode.commands.executeCommand('kubeops.pause', vscode.window.activeTextEditor.document.uri),
  );
  await notifications.waitFor('moving now points to a different server');
  expect((await namespace.kubectl.get('deployment', 'pinned')).spec).not.toHaveProperty('paused');
});

test('revisions are compared, and a failed rollout is rolled back from its notification', async () => {
  await namespace.kubectl.apply(deployment('web'), '--server-side');
  await tree.menu(web(), 'More', 'Set Image…');
  await quickInput.answer(NEXT_IMAGE);
  await expect.poll(liveImage).toBe(NEXT_IMAGE);
  await namespace.kubectl.ready('deployment/web');

  await editor.notifications.clear();
  await tree.menu(web(), 'Rollout History');
  await quickInput.waitFor(/Revision 2 ?current/);
  await editor.screenshot('history');
  await quickInput.pick('Revision 1');
  await quickInput.pick('Compare with Revision 2');
  const showing = (original, modified) => ({
    original: expect.stringContaining(original),
    modified: expect.stringContaining(modified),
  });
  await expect.poll(() => documents.diff()).toEqual(showing(IMAGE, NEXT_IMAGE));
  await documents.closeAll();

  await tree.menu(web(), 'More', 'Set Image…');
  await quickInput.answer('localhost/missing:1');
  await notifications.click('missing', 'Roll Back');
  await quickInput.pick('Revision 1');
  expect(await review.diff('Deployment web')).toEqual(showing('localhost/missing:1', IMAGE));
  await editor.screenshot('rollback');
  expect(await liveImage()).toBe('localhost/missing:1');
  await review.click('Roll Back');
  await expect.poll(liveImage).toBe(IMAGE);
  await review.waitFor('is ready', 60);
  await expect.poll(() => editor.statusBar()).toContain('is ready');
  const revisions = await editor.command('kubeops.history', { name: `${namespace.name}/web` });
  expect(revisions).toMatchObject([
    { revision: 2 },
    { revision: 3 },
    { revision: 4, images: [IMAGE] },
  ]);
});

test('the scale prompt starts from the count, checks it, warns of an autoscaler and confirms 0', async (context) => {
  context.onTestFinished(() =>
    namespace.kubectl('delete', 'hpa/web', 'deployment/web', '--cascade=foreground'),
  );
  await namespace.kubectl.apply(deployment('web'), '--server-side');
  await namespace.kubectl('autoscale', 'deployment/web', '--min=1', '--max=3');
  await tree.menu(web(), 'Scale…');
  await expect.poll(() => quickInput.input.inputValue()).toBe('1');
  await quickInput.type('1.5');
  await quickInput.waitFor('a whole number');
  await quickInput.type('2');
  await quickInput.waitFor('HorizontalPodAutoscaler web will undo this');
  await quickInput.answer('0');
  expect(await dialog.text()).toContain('All of its pods stop');
  expect((await liveSpec()).replicas).toBe(1);
  await dialog.click('Scale to 0');
  await expect.poll(async () => (await liveSpec()).replicas).toBe(0);

  await tree.menu(web(), 'More', 'Pause Rollout');
  await expect.poll(async () => (await tree.read(web())).description).toContain('paused');
  await tree.menu(web(), 'Roll Back…');
  await notifications.waitFor('is paused');
  await tree.menu(web(), 'Resume');
  await expect.poll(liveSpec).not.toHaveProperty('paused');
  await tree.menu(web(), 'Restart');
  await dialog.click('Restart');
  await expect
    .poll(async () => (await liveSpec()).template.metadata.annotations)
    .toHaveProperty(['kubectl.kubernetes.io/restartedAt']);
});
