import { randomUUID } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { loadAreas } from '../../scripts/generate/load';
import { ROOT } from '../../scripts/machine/paths';
import { printYaml } from '../../src/ops';
import {
  adminKubeconfig,
  configMap,
  deployment,
  eventually,
  isWrite,
  limitedUser,
  NEXT_IMAGE,
  NODES,
  pod,
  recordRequests,
  startRelay,
  useNamespace,
} from '../support';
import { useEditor } from '../support/editor';
import { spareNode } from '../support/spare-node';

const ns = useNamespace('safety');
const web = deployment('web', { unscheduled: true, replicas: 0 });
const shop = deployment('shop', {
  unscheduled: true,
  replicas: 3,
  namespace: ns.name,
  container: { resources: { requests: { cpu: '1000m' } } },
});
const SHOP_FILE = `${printYaml(shop).replace('replicas: 3', 'replicas: 3 # enough for the sale')}---\n${printYaml(configMap('absent', { a: 'b' }, ns.name))}`;

/** Anything that it may not do is still in the audit log as an attempt. */
let operator;
let viewer;
let relay;
const clusters = (protection?) => ({
  prod: { kubeconfig: operator.kubeconfig, protection },
  twin: { kubeconfig: operator.kubeconfig },
  admin: { kubeconfig: adminKubeconfig() },
  viewer: { kubeconfig: viewer.kubeconfig },
  relayed: { kubeconfig: relay.kubeconfig },
});

afterAll(() => relay.close());
beforeAll(async () => {
  relay = await startRelay();
  [operator, viewer] = await Promise.all(
    [['*'], ['get', 'list', 'watch']].map((verbs) =>
      limitedUser(ns.name, [{ resources: ['*'], verbs }]),
    ),
  );
  await ns.kubectl.create([web, pod('shell'), configMap('settings', { mode: 'slow' })]);
});

const editor = useEditor(() => ({
  files: {
    'save/settings.yaml': printYaml(configMap('saved', { mode: 'slow' })),
    'k8s/broken.yaml': 'apiVersion: v1\nkind: ConfigMap\n\tdata: {}\n',
    'k8s/shop.yaml': SHOP_FILE,
    'app/swept.yaml': printYaml(configMap('swept')),
  },
  settings: {
    'kubeops.applications': {
      swept: { source: 'app', environments: { twin: { cluster: 'twin', namespace: ns.name } } },
    },
    'kubeops.clusters': clusters(),
    'kubeops.showContexts': false,
    'kubeops.applyOnSave': [{ files: 'save/*.yaml', cluster: 'twin', namespace: ns.name }],
  },
}));
const changes = editor.view('Changes');
const on = (kind, name, cluster = 'prod') => ({ cluster, kind, name, namespace: ns.name });
const modeOf = async (name) => (await ns.kubectl.get('configmap', name))?.data.mode;
const setMode = (mode) =>
  editor.command('kubeops.patch', { ...on('cm', 'settings'), patch: { data: { mode } } });
const protect = (level) => editor.setSetting('kubeops.clusters', clusters(level));

beforeEach(async () => {
  await editor.dismissAll();
  await editor.documents.closeAll();
  await protect(undefined);
  await ns.kubectl('patch', 'configmap/settings', '--patch={"data":{"mode":"slow"}}');
});

describe('the Changes view', () => {
  const row = ['Patch settings'];

  beforeEach(async () => {
    await editor.command('kubeops.clearJournal', { interactive: false });
    await changes.show();
    await changes.pane.getByText('What you change through Kube Ops').waitFor();
  });

  test('lists a change, shows its diff, and undoes it after a preview', async () => {
    await setMode('fast');
    expect((await changes.read(row)).description).toMatch(/^prod · \w+ ago · configured$/);
    await changes.click([...row, `ConfigMap ${ns.name}/settings`]);
    await eventually(async () =>
      expect(await editor.documents.diff()).toEqual({
        original: expect.stringContaining('mode: slow'),
        modified: expect.stringContaining('mode: fast'),
      }),
    );
    await changes.inline(row, 'Undo Change…');
    await editor.review.waitFor('Undo on prod');
    await editor.screenshot('undo');
    expect(await modeOf('settings')).toBe('fast');
    await editor.review.click('Undo on prod');
    await eventually(async () => expect((await changes.read(row)).description).toContain('undone'));
    expect(await modeOf('settings')).toBe('slow');
  });

  test('shows the difference instead, if someone else has changed the field', async () => {
    await setMode('fast');
    await ns.kubectl('patch', 'configmap/settings', '--patch={"data":{"mode":"theirs"}}');
    await eventually(async () =>
      expect((await changes.read(row)).description).toContain('configured'),
    );
    await changes.inline(row, 'Undo Change…');
    expect(await editor.notifications.waitFor('was not undone')).toContain(
      'data.mode (by kubectl-patch)',
    );
    expect((await editor.documents.diff()).modified).toContain('mode: theirs');
  });

  test('says that a file cannot be read, and lists the other changes', async ({
    onTestFinished,
  }) => {
    // Linux locks no file, but a folder cannot be read as one either.
    const journal = join(editor.home, 'data/User/globalStorage/kubeops.kubeops/journal');
    const unreadable = join(journal, `${Date.now()}-${randomUUID()}.jsonl`);
    mkdirSync(unreadable, { recursive: true });
    onTestFinished(() => rmSync(unreadable, { recursive: true }));
    await setMode('fast');
    await eventually(async () =>
      expect((await changes.read(row)).description).toContain('configured'),
    );
    expect((await changes.read(['1 change cannot be read'])).description).toContain(unreadable);
  });

  test('is empty after Clear Journal, and stays so while the journal is off', async () => {
    await setMode('fast');
    await changes.read(row);
    await changes.titleAction('Clear Journal');
    await editor.dialog.click('Clear');
    await changes.pane.getByText('What you change through Kube Ops').waitFor();
    await editor.setSetting('kubeops.journal.enabled', false);
    await setMode('slow');
    expect(await editor.command('kubeops.listChanges', {})).toEqual([]);
    await editor.setSetting('kubeops.journal.enabled', undefined);
  });
});

describe('drift', () => {
  const lens = (text) => editor.documents.waitForLens(text);
  /** What decorations add after the lines. */
  const notes = () =>
    editor.page
      .locator('.view-line [class*="TextEditorDecorationType"]')
      .evaluateAll((spans) =>
        spans.map((span) => getComputedStyle(span, '::after').content).join(),
      );
  const target = (cluster) =>
    editor.command('kubeops.chooseTarget', { source: 'k8s/shop.yaml', cluster });
  const quickFix = (title) => editor.documents.quickFix('replicas', title);

  /** Drift shows only for a cluster that is connected. */
  const deployAndTarget = async (replicas, cluster) => {
    await ns.kubectl('delete', 'deployment/shop', 'configmap/saved', '--ignore-not-found');
    await ns.kubectl.apply({ ...shop, spec: { ...shop.spec, replicas } }, '--server-side');
    await editor.command('kubeops.get', on('deploy', 'shop', cluster));
    await target(cluster);
  };
  const openInSync = async (replicas, cluster) => {
    await deployAndTarget(replicas, cluster);
    await editor.documents.open('k8s/shop.yaml');
    await editor.documents.replace('replicas: 3', `replicas: ${replicas}`);
    await editor.command('revealLine', { lineNumber: 0, at: 'top' });
    await lens('In sync');
  };

  test('follows another writer live, and takes the live value into the file', async () => {
    await deployAndTarget(3, 'prod');
    await editor.documents.open('k8s/shop.yaml');
    await editor.command('revealLine', { lineNumber: 0, at: 'top' });
    await lens(/In sync · progressing/);
    await ns.kubectl('scale', 'deployment/shop', '--replicas=5');
    await lens('Differs in 1 field');
    await eventually(async () => expect(await notes()).toContain('live: 5, by kubectl'));
    await editor.screenshot('drift');
    await quickFix('Use the live value of spec.replicas');
    await lens('In sync');
    expect((await editor.documents.active()).text).toBe(
      SHOP_FILE.replace('replicas: 3', 'replicas: 5'),
    );
  });

  test('sends one dry run after a burst of typing, and applies the file from its line', async () => {
    await openInSync(5, 'prod');
    const requests = recordRequests({ username: operator.username });
    for (let replicas = 5; replicas > 0; replicas--)
      await editor.documents.replace(`replicas: ${replicas}`, `replicas: ${replicas - 1}`);
    await lens('Differs in 1 field');
    // A loaded machine may pause long enough for one check in between.
    expect((await requests()).filter(({ verb }) => verb === 'patch').length).toBeOneOf([1, 2]);
    await quickFix('Apply this Deployment to prod');
    await editor.review.click('Overwrite');
    await editor.review.click('Apply to prod');
    await editor.review.click('Close');
    expect((await ns.kubectl.get('deployment', 'shop')).spec.replicas).toBe(0);
    await lens('In sync · ready');
  });

  test('is marked as stale while the cluster cannot be reached, and then catches up', async () => {
    await openInSync(0, 'relayed');
    await eventually(() => relay.openRequests({ url: /deployments.*watch=true/ }).length > 0);
    await ns.kubectl('scale', 'deployment/shop', '--replicas=2');
    await lens('Differs in 1 field');
    await relay.refuse();
    await lens(/Differs in 1 field.* · stale, reconnecting/);
    await ns.kubectl.apply(
      { ...shop, spec: { ...shop.spec, replicas: 0 } },
      '--server-side',
      '--force-conflicts',
    );
    await relay.heal();
    await lens(/In sync · ready$/);
    await relay.refuse();
    await lens(/Drift unknown · Stale, reconnecting/);
    await relay.heal();
    await lens(/In sync · ready$/);
  });

  test('is compared locally for a user who may not dry-run', async () => {
    await openInSync(0, 'viewer');
    await lens('In sync · ready · compared locally, because a dry run is forbidden');
    await editor.command('revealLine', { lineNumber: 40, at: 'center' });
    await lens('Not on viewer');
  });

  test('Check Folder for Drift fills Problems', async () => {
    await deployAndTarget(0, 'viewer');
    await editor.palette('Kube Ops: Check Folder for Drift');
    await editor.notifications.waitFor(
      'Checked 4 objects: 1 with drift, 3 not on the cluster, 1 file not read',
    );
    expect(await editor.problems()).toContainEqual(
      expect.objectContaining({
        file: 'k8s/broken.yaml',
        message: expect.stringContaining('Drift is unknown'),
      }),
    );
    expect((await editor.problems()).filter(({ file }) => file === 'k8s/shop.yaml')).toMatchObject([
      { line: 9, message: expect.stringContaining('spec.replicas (live: 0, by kubectl') },
      { message: `ConfigMap ${ns.name}/absent is not on viewer.` },
    ]);
    await editor.screenshot('drift-folder');
    await editor.command('workbench.action.closePanel');
  });
});

describe('confirm', () => {
  const protectionStatus = () => editor.page.locator('[id$="kubeops.protection"]');
  const requireConfirmation = async () => {
    await protect('confirm');
    await protectionStatus().waitFor();
  };

  test('Protect Cluster marks every alias of the server, and no argument lowers it', async () => {
    await editor.tree.menu(['prod'], 'Protect Cluster…');
    await editor.quickInput.pick('Confirm');
    await eventually(async () =>
      expect((await editor.tree.read(['twin'])).description).toContain('protected'),
    );
    await protectionStatus().filter({ hasText: 'prod' }).waitFor();
    await expect(
      editor.command('kubeops.protectCluster', { cluster: 'twin', protection: 'none' }),
    ).rejects.toMatchObject({ code: 'Protected' });
  });

  test('a write shows its diff and names the cluster, and Enter alone refuses it', async () => {
    await requireConfirmation();
    const refused = setMode('fast').catch((error) => error);
    await editor.review.waitFor(/On cluster prod.*Protected.*Confirm on prod.*slow → fast/);
    await editor.screenshot('confirm');
    await expect.poll(() => editor.review.focused()).toBe('Cancel');
    await editor.review.open();
    await editor.page.keyboard.press('Enter');
    expect(await refused).toMatchObject({ code: 'Cancelled' });
    expect(await modeOf('settings')).toBe('slow');

    const confirmed = setMode('fast');
    expect((await editor.review.diff('ConfigMap settings')).modified).toContain('mode: fast');
    await editor.review.click('Confirm on prod');
    expect(await confirmed).toMatchObject({ action: 'configured' });
  });

  test('exec asks too, and says that it cannot be undone', async () => {
    await requireConfirmation();
    await ns.kubectl.ready('pod/shell');
    const running = editor.command('kubeops.exec', { ...on('pod', 'shell'), command: 'echo in' });
    await editor.quickInput.waitFor('cannot be undone');
    await editor.quickInput.pick('Confirm on prod');
    expect(await running).toMatchObject({ stdout: 'in\n' });
  });

  test('a drain lists each eviction, and its undo only uncordons', async (context) => {
    await requireConfirmation();
    const spare = await spareNode(context);
    await spare.kubectl.create(spare.podHere('lodger'));
    const draining = editor.command('kubeops.drain', {
      cluster: 'admin',
      name: spare.node,
      force: true,
    });
    await editor.review.waitFor('Evictions cannot be undone');
    expect(await editor.review.text()).toMatch(/Pod lodger Evict/);
    await editor.screenshot('confirm-drain');
    await editor.review.click('Confirm on admin');
    await draining;
    // A controller taints a node that is cordoned.
    await expect.poll(async () => (await spare.spec()).taints).toHaveLength(2);
    const undoing = editor.command('kubeops.undo', { cluster: 'admin' });
    await editor.review.click('Confirm on admin');
    expect(await undoing).toMatchObject([
      { ref: { kind: 'Node' }, warnings: ['Evictions cannot be undone.'] },
    ]);
    expect((await spare.spec()).unschedulable).toBeUndefined();
    expect(await spare.podNames()).toEqual([]);
  });

  test('lowering it by hand asks first, and leaves the settings as they were', async () => {
    await requireConfirmation();
    await editor.tree.menu(['twin'], 'Protect Cluster…');
    await editor.quickInput.pick('None');
    await editor.dialog.click('Lower on twin');
    await protectionStatus().waitFor({ state: 'hidden' });
    const saved = await editor.evaluate((vscode) =>
      vscode.workspace.getConfiguration('kubeops').get('clusters'),
    );
    expect(saved).toEqual(clusters());
  });
});

describe('readOnly', () => {
  /** A value for each argument that some command needs. A command gets those that it declares. */
  const samples = (changeId) => ({
    namespace: ns.name,
    manifest: configMap('settings', { mode: 'swept' }),
    patch: { metadata: { labels: { swept: 'yes' } } },
    set: { swept: 'yes' },
    data: { swept: 'yes' },
    key: 'mode',
    effect: 'PreferNoSchedule',
    replicas: 1,
    image: NEXT_IMAGE,
    command: 'true',
    port: 8080,
    from: join(editor.workspace, 'k8s'),
    toDirectory: editor.workspace,
    timeout: 1,
    changeId,
    application: 'swept',
    environment: 'twin',
    chart: join(ROOT, 'examples/greeter'),
  });
  const TARGETS = [
    { kind: 'Deployment', name: 'web' },
    { kind: 'Pod', name: 'shell' },
    { kind: 'ConfigMap', name: 'settings' },
    { kind: 'Node', name: NODES[0] },
  ];
  /** It runs `applyApplication` for a person, who is shown the refusal. */
  const FORWARDING = ['applyAgain'];

  /** The error's code, or `done`. One that waits for the user is left open. */
  const attempt = (id, args) =>
    editor.evaluate(
      (vscode, { id, args }) =>
        Promise.race([
          vscode.commands.executeCommand(`kubeops.${id}`, args).then(
            () => 'done',
            ({ code, message }) => `${code}: ${message}`,
          ),
          new Promise((resolve) => setTimeout(resolve, 10_000, 'waiting')),
        ]),
      { id, args },
    );

  test('no declared command and neither way of saving writes anything or opens a stream', async () => {
    // With the same user and arguments, all this works while the cluster is not protected.
    await ns.kubectl.ready('pod/shell');
    const control = recordRequests({ username: operator.username });
    const { changeId } = await setMode('before');
    await editor.command('kubeops.exec', { ...on('pod', 'shell'), command: 'true' });
    await editor.documents.open('save/settings.yaml');
    await editor.documents.replace('slow', 'first');
    await editor.documents.save();
    await eventually(async () => (await modeOf('saved')) === 'first');
    await editor.command('kubeops.open', on('cm', 'settings', 'twin'));
    await editor.documents.replace('mode: before', 'mode: first');
    await editor.documents.save();
    await eventually(
      async () =>
        (await modeOf('settings')) === 'first' && !(await editor.documents.active()).dirty,
    );
    const isForbidden = (event) =>
      isWrite(event) ||
      ['exec', 'attach', 'portforward', 'proxy'].includes(event.objectRef?.subresource);
    expect(
      new Set((await control()).filter(isForbidden).map(({ objectRef }) => objectRef.name)),
    ).toEqual(new Set(['settings', 'shell', 'saved']));

    // The edit is made first, as a read-only cluster's document takes none.
    await editor.documents.replace('mode: first', 'mode: swept');
    await protect('readOnly');
    const requests = recordRequests({ username: operator.username });
    const saved = await editor.evaluate(async ({ window: { activeTextEditor } }) => {
      await activeTextEditor.document.save();
      return !activeTextEditor.document.isDirty;
    });
    expect(saved).toBe(false);
    await editor.documents.open('save/settings.yaml');
    await editor.documents.replace('first', 'swept');
    await editor.documents.save();
    await eventually(async () => expect(await editor.statusBar()).toContain('not applied'));

    const notRefused = {};
    const commands = (await loadAreas(ROOT)).flatMap((area) => area.commands);
    const mayWrite = commands.filter(({ effect }) => effect !== 'read');
    for (const { id, effect, summary, args: declaredArgs } of [
      ...mayWrite,
      ...commands.filter((each) => !mayWrite.includes(each)),
    ]) {
      const declared = declaredArgs.map(({ key }) => key);
      const results = [];
      const isNamed = declared.includes('name') && !declared.includes('manifest');
      for (const target of isNamed ? TARGETS : [{}]) {
        const args = Object.fromEntries(
          Object.entries({ ...samples(changeId), ...target }).filter(([key]) =>
            declared.includes(key),
          ),
        );
        // An application's environment names its cluster.
        const isOfApplication = declared.includes('application');
        results.push(await attempt(id, isOfApplication ? args : { ...args, cluster: 'twin' }));
        if (effect === 'read' || isOfApplication) continue;
        results.push(
          await attempt(id, { ...args, cluster: 'twin', connection: { protection: 'none' } }),
        );
        if (declared.includes('dryRun'))
          await attempt(id, { ...args, cluster: 'twin', dryRun: true });
      }
      // A command without a summary is a button on a document or a row, and takes no arguments.
      const refused =
        results.some((result) => result.startsWith('Protected')) && !results.includes('done');
      if (effect !== 'read' && summary && !refused && !FORWARDING.includes(id))
        notRefused[id] = results;
    }
    expect(JSON.stringify(notRefused)).toBe('{}');
    expect(mayWrite.length).toBeGreaterThan(20);

    const events = await requests();
    expect(
      events.filter(isForbidden).map(({ verb, requestURI }) => `${verb} ${requestURI}`),
    ).toEqual([]);
    expect(events.some(({ objectRef }) => objectRef?.subresource === 'log')).toBe(true);
    expect(events.some(({ requestURI }) => requestURI.includes('dryRun=All'))).toBe(true);
    expect([await modeOf('settings'), await modeOf('saved')]).toEqual(['first', 'first']);
  }, 150_000);

  test('its menus offer no write, and the status bar lights up over its documents', async () => {
    await protect('readOnly');
    await editor.command('kubeops.open', on('deploy', 'web'));
    await eventually(async () => expect(await editor.statusBar()).toContain('prod: read-only'));
    const items = await editor.tree.menuItems(['prod']);
    expect(items).toContain('Protect Cluster…');
    expect(items).not.toContain('Apply Manifest…');
    await editor.screenshot('read-only');
  });
});
