// Relations, the map, the timeline, blame, and what others have added or manage.
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { printYaml } from '../../src/ops';
import { configMap, deployment, ingress, NEXT_IMAGE, service, useNamespace } from '../support';
import { useEditor } from '../support/editor';

const ns = useNamespace('around');
const envFrom = [{ configMapRef: { name: 'settings' } }];
const filed = () => deployment('filed', { replicas: 0, namespace: ns.name });

beforeAll(async () => {
  const metadata = {
    name: 'charted',
    labels: { 'app.kubernetes.io/managed-by': 'Helm' },
    annotations: { 'meta.helm.sh/release-name': 'shop' },
  };
  await ns.kubectl.create([
    configMap('settings', { mode: 'slow' }),
    deployment('web', { replicas: 2, container: { envFrom }, spec: { dnsPolicy: 'Default' } }),
    deployment('needy', { replicas: 0, spec: { imagePullSecrets: [{ name: 'gone' }] } }),
    { ...deployment('charted', { replicas: 0, unscheduled: true }), metadata },
    service('web'),
    // Its grace passes while other tests run.
    service('search'),
  ]);
  await ns.kubectl.ready('deployment/web');
});

const editor = useEditor(() => ({
  files: { 'filed.yaml': printYaml(filed()) },
  settings: { 'kubeops.showContexts': false, 'kubeops.namespaces': [ns.name] },
}));
const { documents, tree, quickInput, notifications, review } = editor;
const run = (id: string, args = {}) =>
  editor.command(`kubeops.${id}`, { namespace: ns.name, ...args });
const show = (id: string, args) => run(id, { ...args, interactive: true });
const row = (...path) => ['default', ns.name, ...path];
const web = { kind: 'Deployment', name: 'web' };
const settings = { kind: 'ConfigMap', name: 'settings' };
const page = () => editor.webview().locator('body').innerText();
const activeText = async () => (await documents.active())?.text;
const restoreSettings = () => ns.kubectl.apply(configMap('settings', { mode: 'slow' }));

beforeEach(async () => {
  await editor.dismissAll();
  await documents.closeAll();
});

describe('relations', () => {
  test('go both ways for a caller', async () => {
    const relations = async (of) =>
      (await run('related', of)).map(({ ref, relation }) => `${relation} ${ref.kind} ${ref.name}`);
    expect(await relations(web)).toEqual(
      expect.arrayContaining(['uses ConfigMap settings', 'selectedBy Service web']),
    );
    expect(await run('related', web)).toContainEqual(
      expect.objectContaining({ relation: 'selectedBy', health: 'ready' }),
    );
    expect(await relations(settings)).toContain('usedBy Deployment web');
  });

  test('are in the tree and in Describe, with what is missing marked', async () => {
    const says = async (...path) => (await tree.read(row(...path))).description;
    expect(await says('Deployments', 'needy', 'Related', 'gone')).toMatch(
      /^missing.*Uses · Secret/,
    );
    await tree.collapse(row('Deployments'));
    expect(await says('ConfigMaps', 'settings', 'web')).toMatch(/^Used by · Deployment/);
    await show('describe', web);
    await expect
      .poll(editor.objectPage.text)
      .toMatch(/Uses[^]*settings[^]*Exposed by[^]*Service web ready/);
    await editor.screenshot('relations');
    await tree.collapse(row('ConfigMaps'));
  });

  test('are links in a live document', async () => {
    await show('get', web);
    await expect
      .poll(() =>
        editor.evaluate(async ({ commands, window, workspace }) => {
          const { document } = window.activeTextEditor;
          const links = await commands.executeCommand('vscode.executeLinkProvider', document.uri);
          const link = links.find(({ range }) => document.getText(range) === 'settings');
          return link && (await workspace.openTextDocument(link.target)).getText();
        }),
      )
      .toContain('mode: slow');
  });

  test('are drawn live on the map, whose nodes fold, open and take keys', async () => {
    const node = (kind) => editor.webview().locator(`.node[title^="${kind} "]`);
    await show('showMap', web);
    await node('ConfigMap').waitFor();
    expect(await node('Pod').count()).toBe(1);
    await ns.kubectl('create', 'ingress', 'door', '--default-backend=web:80');
    await node('Ingress').waitFor();
    await node('Service').press('d');
    await expect.poll(editor.objectPage.text).toContain(`Service ${ns.name}/web`);
    await show('showMap', web);
    await node('ConfigMap').click();
    await expect.poll(activeText).toContain('mode: slow');
  });

  test('are marked on the map where they are broken', async () => {
    const door = ingress('shop', 'web');
    const paths = ['admin', 'search', 'renamed'].map((name) => ({
      path: `/${name}`,
      pathType: 'Prefix',
      backend: { service: { name, port: { number: 80 } } },
    }));
    await ns.kubectl.create([
      service('admin', { selector: { app: 'web' }, ports: [{ port: 80, targetPort: 'htttp' }] }),
      { ...door, spec: { ...door.spec, rules: [{ http: { paths } }] } },
    ]);
    await show('showMap', { kind: 'Ingress', name: 'shop' });
    const texts = (selector) => editor.webview().locator(selector).allInnerTexts();
    await expect
      .poll(async () => (await texts('.link .fault')).sort(), { timeout: 40_000 })
      .toEqual(['missing', 'no pods', 'no port htttp']);
    expect(await texts('.link')).toContainEqual(expect.stringContaining('80 → htttp'));
    await expect
      .poll(() => texts('.node.failed'))
      .toContainEqual(expect.stringMatching(/^admin[^]*missing port[^]*none of its pods has/));
    await editor.screenshot('map');
    await ns.kubectl('delete', 'ingress/shop', 'service/admin', 'service/search');
  });

  test('warn before a deletion, and offer a restart after a change', async (context) => {
    context.onTestFinished(restoreSettings);
    await tree.menu(row('ConfigMaps', 'settings'), 'Delete…');
    expect(await editor.dialog.text()).toContain('still used by Deployment web');
    await editor.dialog.click('Cancel');

    await show('get', settings);
    await expect.poll(activeText).toContain('mode: slow');
    await documents.replace('mode: slow', 'mode: steady');
    await documents.save();
    await notifications.click('The pods of Deployment web', 'Restart');
    await expect
      .poll(() => ns.kubectl('exec', 'deployment/web', '--', 'sh', '-c', 'echo $mode'))
      .toBe('steady\n');
    await ns.kubectl.ready('deployment/web');
  });
});

describe('who changed what', () => {
  test('is in the timeline, which is live and opens the diff of a revision', async (context) => {
    context.onTestFinished(restoreSettings);
    await show('showTimeline', web);
    await expect.poll(page).toContain('Events are kept for about an hour');
    await ns.kubectl('scale', 'deployment/web', '--replicas=1');
    await ns.kubectl('set', 'image', 'deployment/web', `*=${NEXT_IMAGE}`);
    await run('patch', { ...settings, patch: { metadata: { labels: { seen: 'yes' } } } });
    await ns.kubectl.ready('deployment/web');
    expect(await run('timeline', web)).toContainEqual(
      expect.objectContaining({ source: 'journal', ref: expect.objectContaining(settings) }),
    );
    const revision = editor.webview().locator('.entry', { hasText: '1 → 2' });
    await revision.waitFor();
    await ns.kubectl('delete', 'configmap/settings');
    await expect
      .poll(page)
      .toMatch(/ConfigMap settings\s+Deleted, [^]*Not known. The cluster keeps no/);
    expect(await page()).toMatch(
      /Time not recorded\s+Deployment web\s+Scaled to 1 replica\s+kubectl/,
    );
    await editor.screenshot('timeline');
    const fold = editor.webview().locator('.fold');
    const routine = editor.webview().locator('.entry', { hasText: 'Scheduled:' });
    expect(await routine.count()).toBe(0);
    await fold.press('Enter');
    await routine.first().waitFor();
    await fold.click();
    await expect.poll(() => routine.count()).toBe(0);
    await revision.press('Enter');
    await expect
      .poll(() => documents.diff())
      .toEqual({
        original: expect.stringContaining('busybox:1'),
        modified: expect.stringContaining('busybox:2'),
      });
  });

  test("is in a live document's margin and hover, and in a caller's result", async () => {
    const needy = { kind: 'Deployment', name: 'needy' };
    await ns.kubectl('set', 'image', 'deployment/needy', `*=${NEXT_IMAGE}`);
    expect((await run('blame', needy)).find(({ path }) => path.endsWith('/image'))).toMatchObject({
      managers: [{ name: 'kubectl-set' }],
    });
    await show('blame', needy);
    const margins = () =>
      editor.page
        .locator('.view-line [class*="TextEditorDecorationType"]')
        .evaluateAll((spans) =>
          spans.map((span) => getComputedStyle(span, '::before').content).join(),
        );
    await expect.poll(margins).toMatch(/kubectl-create[^]*kubectl-set/);
    await editor.screenshot('blame');
    const hovers = await editor.evaluate(async ({ commands, window }) => {
      const { document } = window.activeTextEditor;
      const at = document.positionAt(document.getText().indexOf('image:'));
      const found = await commands.executeCommand('vscode.executeHoverProvider', document.uri, at);
      return found.flatMap(({ contents }) => contents.map(({ value }) => value));
    });
    expect(hovers.join()).toMatch(/kubectl\\?-set/);
  });

  test('is over a file whose object was added to, with both ways out', async () => {
    const add = (spec) => ns.kubectl('patch', 'deployment/filed', '-p', JSON.stringify({ spec }));
    await run('apply', { manifest: filed() });
    await documents.open('filed.yaml');
    await add({ minReadySeconds: 7 });
    await documents.waitForLens('In sync · 1 field added by kubectl-patch');
    await documents.quickFix('spec:', 'Remove spec.minReadySeconds');
    await review.click(/^Remove/);
    await review.click('Close');
    await documents.waitForLens('In sync · ready');
    expect((await ns.kubectl.get('deployment', 'filed')).spec.minReadySeconds).toBeUndefined();

    await documents.open('filed.yaml');
    await add({ minReadySeconds: 8 });
    await documents.waitForLens('1 field added');
    await documents.quickFix('spec:', 'Take spec.minReadySeconds into the file');
    await expect.poll(activeText).toMatch(/^ {2}minReadySeconds: 8$/m);
    await documents.waitForLens('In sync · ready');
  });
});

test("an object's manager is over its document, in Describe and before a write", async () => {
  const charted = { kind: 'Deployment', name: 'charted' };
  await show('get', charted);
  await expect
    .poll(() => editor.page.locator('.codelens-decoration').allInnerTexts())
    .toContainEqual(expect.stringContaining('Managed by Helm release shop'));
  await show('describe', charted);
  await expect.poll(editor.objectPage.text).toMatch(/Managed by:? +Helm release shop/);
  await tree.menu(row('Deployments', 'charted'), 'Scale…');
  await quickInput.answer('1');
  expect(await editor.dialog.text()).toContain('With Helm 4, it fails with a conflict');
  await editor.dialog.click('Cancel');
});
