// An application of kustomize overlays, from adding it to pruning it, and a chart as it is typed.
import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findKubectl } from '../../scripts/machine/programs';
import { printYaml } from '../../src/ops';
import {
  configMap,
  deployment,
  freshNamespace,
  kubectl,
  secret,
  useNamespace,
  writeFiles,
} from '../support';
import { useEditor } from '../support/editor';
import { helms } from '../support/helm';
import { story } from '../support/story';

const [dev, prod] = [useNamespace('dev'), useNamespace('prod')];
const listing = (...resources) => printYaml({ resources });
const overlay = (colour) =>
  printYaml({
    resources: ['../../base'],
    patches: [{ patch: JSON.stringify(configMap('look', { colour })) }],
  });
const talking = (name) => deployment(name, { script: `echo hello from ${name}; exec sleep 86400` });

const editor = useEditor(() => ({
  env: { PATH: [dirname(findKubectl()), '/usr/bin', '/bin'].join(delimiter) },
  settings: {
    'files.autoSave': 'off',
    'kubeops.showContexts': false,
    'kubeops.helm.path': helms[0].program,
  },
  files: {
    'shop/base/kustomization.yaml': listing('look.yaml', 'key.yaml', 'work.yaml'),
    'shop/base/look.yaml': printYaml(configMap('look', { colour: 'grey', size: 'small' })),
    'shop/base/key.yaml': printYaml(secret('key', { key: 'hunter2' })),
    'shop/base/work.yaml': ['api', 'web'].map((name) => printYaml(talking(name))).join('---\n'),
    'shop/overlays/dev/kustomization.yaml': overlay('green'),
    'shop/overlays/prod/kustomization.yaml': overlay('red'),
    'chart/Chart.yaml': 'apiVersion: v2\nname: chart\nversion: 1.0.0\n',
    'chart/values.yaml': 'colour: teal\n',
    'chart/templates/look.yaml': printYaml(configMap('look', { colour: 'X' })).replace(
      'X',
      '{{ .Values.colour }}',
    ),
  },
}));
const { documents, quickInput, review } = editor;
const view = editor.view('Applications');
const shop = (environment) => ({ application: 'shop', environment });
const run = (id: string, args = {}) => editor.command(`kubeops.${id}`, args);
const lookIn = async ({ kubectl }) => (await kubectl.get('configmap', 'look'))?.data;
const accept = () => quickInput.box.getByRole('button', { name: 'OK' }).click();
const textsInSight = () =>
  editor.evaluate(({ window }) =>
    window.visibleTextEditors.map(({ document }) => document.getText()).join(),
  );

async function closeEverything() {
  await editor.dismissAll();
  await documents.closeAll();
}

describe('an application of overlays', () => {
  const step = story(closeEverything);

  step('is added from its folder, with an environment for each', async () => {
    await editor.command('workbench.view.explorer');
    await editor.page.locator('.explorer-item', { hasText: 'shop' }).click({ button: 'right' });
    await editor.menu.choose('Add Application…');
    await quickInput.waitFor('The name of the application');
    await editor.page.keyboard.press('Enter');
    await quickInput.item('prod').waitFor();
    await accept();
    for (const [environment, { name }] of Object.entries({ dev, prod })) {
      await quickInput.waitFor(`where does ${environment} go?`);
      await quickInput.type(name);
      await quickInput.pick(name);
    }
    await expect.poll(() => view.children(['shop'])).toEqual(['dev', 'prod']);
    const written = readFileSync(join(editor.workspace, '.vscode/settings.json'), 'utf8');
    expect(JSON.parse(written)['kubeops.applications'].shop.environments.prod).toEqual({
      cluster: 'default',
      namespace: prod.name,
      source: 'shop/overlays/prod',
    });
  });

  step(
    'shows the drift of the whole build over a saved base, and is applied again by a key',
    async () => {
      await view.menu(['shop', 'dev'], 'Apply Application…');
      await review.click('Apply to default');
      await expect.poll(() => lookIn(dev)).toEqual({ colour: 'green', size: 'small' });
      await expect
        .poll(async () => (await view.read(['shop', 'dev'])).description)
        .toMatch(/^in sync · ready/);

      await documents.open('shop/base/look.yaml');
      await documents.waitForLens('Diff (in sync)');
      await documents.replace('small', 'large');
      await documents.waitForLens('Diff Saved Files (in sync)');
      await documents.save();
      await documents.waitForLens('Diff (1 differs)');
      await view.menu(['shop', 'prod'], 'Apply Application…');
      await review.waitFor(/To create 4\b/);
      await review.click('Cancel');
      await expect.poll(() => documents.tabs()).toEqual(['look.yaml']);
      await editor.command('workbench.action.focusActiveEditorGroup');
      await editor.page.keyboard.press('ControlOrMeta+Alt+a');
      await review.click('Apply to default');
      await expect.poll(() => lookIn(dev)).toEqual({ colour: 'green', size: 'large' });
      expect(await lookIn(prod)).toBeUndefined();
    },
  );

  step('gives a file the environment that is chosen in the status bar', async () => {
    await documents.open('shop/base/look.yaml');
    await expect.poll(() => editor.statusBar()).toContain(`dev: default/${dev.name}`);
    await editor.page.locator('.statusbar-item[id$="kubeops.target"]').click();
    await quickInput.pick('shop/prod');
    await expect.poll(() => editor.statusBar()).toContain(`prod: default/${prod.name}`);
    await documents.waitForLens('Diff (4 not applied)');
    await editor.screenshot('environment');
  });

  step('has the logs of all its workloads in one view', async () => {
    await view.menu(['shop', 'dev'], 'Show Application Logs');
    const shown = () => editor.webview().locator('body').innerText();
    for (const name of ['api', 'web']) await expect.poll(shown).toContain(`hello from ${name}`);
  });

  step(
    "compares two environments with a Secret's changed key named, and its values masked",
    async () => {
      await run('applyApplication', shop('prod'));
      await prod.kubectl('patch', 'secret/key', '-p', '{"stringData":{"key":"swordfish"}}');
      const between = { application: 'shop', from: 'dev', to: 'prod' };
      const differing = JSON.stringify(await run('compareEnvironments', between));
      expect(differing).toContain('/data/key');
      await run('compareEnvironments', { ...between, interactive: true });
      await expect.poll(textsInSight).toMatch(/colour: red[^]*key: "\*\*\*/);
      await editor.screenshot('environments-compared');
      expect(differing + (await textsInSight())).not.toMatch(/hunter2|aHVudGVy|swordfish|c3dvcmRm/);
    },
  );

  step('warns of an unsaved base, and of an overlay for another namespace', async () => {
    const file = 'shop/overlays/dev/kustomization.yaml';
    writeFiles(editor.workspace, { [file]: `${overlay('green')}namespace: ${dev.name}-other\n` });
    await kubectl('create', 'namespace', `${dev.name}-other`);
    onTestFinished(async () => {
      await kubectl('delete', 'namespace', `${dev.name}-other`, '--wait=false');
    });
    await documents.open('shop/base/look.yaml');
    await documents.replace('size', 'half typed');
    await view.menu(['shop', 'dev'], 'Apply Application…');
    await review.waitFor('shop/base/look.yaml has unsaved changes');
    await review.waitFor(`${file} puts its objects in namespace ${dev.name}-other`);
    await review.click('Cancel');
    writeFiles(editor.workspace, { [file]: overlay('green') });
  });

  step('prunes a Secret only once it is ticked', async () => {
    rmSync(join(editor.workspace, 'shop/base/key.yaml'));
    writeFiles(editor.workspace, {
      'shop/base/kustomization.yaml': listing('look.yaml', 'work.yaml'),
    });
    expect(await run('diffApplication', { ...shop('dev'), prune: true })).toContainEqual(
      expect.objectContaining({ action: 'skipped', ref: expect.objectContaining({ name: 'key' }) }),
    );
    await view.menu(['shop', 'dev'], 'Apply Application…');
    await review.waitFor('To delete 0 of 1');
    await review.tick('Secret key');
    await review.waitFor('To delete 1 Secret key');
    await review.click('Apply to default');
    await expect.poll(() => dev.kubectl.get('secret', 'key')).toBeNull();
    expect(await prod.kubectl.get('secret', 'key')).not.toBeNull();
  });
});

test("an environment's row says why its status is unknown, until that is mended", async (context) => {
  const { name: namespace } = await freshNamespace(context, 'paint');
  const setApplications = (value) => editor.setSetting('kubeops.applications', value, 'workspace');
  const before = await editor.evaluate(({ workspace }) =>
    workspace.getConfiguration().get('kubeops.applications'),
  );
  context.onTestFinished(async () => {
    await editor.setSetting('kubeops.helm.path', helms[0].program);
    await setApplications(before);
  });
  await editor.setSetting('kubeops.helm.path', 'no-such-helm');
  const environments = {
    here: { cluster: 'default', namespace },
    nowhere: { cluster: 'nope', namespace },
  };
  await setApplications({ paint: { source: 'chart', environments } });
  await run('list', { kind: 'ConfigMap', namespace: dev.name });
  const rowOf = (name) => expect.poll(async () => (await view.read(['paint', name])).description);
  await rowOf('here').toMatch(/^unknown: .*no-such-helm/);
  await editor.setSetting('kubeops.helm.path', helms[0].program);
  await rowOf('here').toMatch(/^1 not applied/);
  await rowOf('nowhere').toMatch(/^unknown: There is no cluster "nope"/);

  const installedLater = join(editor.workspace, 'later-helm');
  await editor.setSetting('kubeops.helm.path', installedLater);
  await rowOf('here').toMatch(/^unknown: .*later-helm/);
  symlinkSync(helms[0].program, installedLater);
  await editor.command('kubeops.refresh');
  await rowOf('here').toMatch(/^1 not applied/);
});

test("a chart is rendered as it is typed, with helm's error on the template's line", async () => {
  await closeEverything();
  await documents.open('chart/templates/look.yaml');
  await editor.palette('Kube Ops: Preview Rendered Manifest');
  await expect.poll(textsInSight).toContain('colour: teal');
  await documents.replace('.Values.colour', '.Values.colour | upper');
  await expect.poll(textsInSight).toContain('colour: TEAL');
  await documents.replace('upper', 'nonsense');
  await expect
    .poll(() => editor.problems())
    .toContainEqual(
      expect.objectContaining({
        file: 'chart/templates/look.yaml',
        line: 6,
        message: expect.stringContaining('nonsense'),
      }),
    );
});
