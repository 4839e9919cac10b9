import { writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { findKubectl } from '../../scripts/machine/programs';
import { printYaml } from '../../src/ops';
import { configMap, deployment, eventually, secret, startRelay, useNamespace } from '../support';
import { useEditor } from '../support/editor';
import { story } from '../support/story';

const ns = useNamespace('manifests');
const CONFLICT = /Conflicts 1 .*data\.colour was set to \S*theirs\S* by alice/;
const settingsOf = (name, value) => printYaml(configMap(name, { colour: value }));
const twoMaps = (colour) => `${settingsOf('settings', colour)}---\n${settingsOf('second', 'red')}`;
const greedy = (cpu) => {
  const container = { resources: { requests: { cpu }, limits: { cpu: '1500m' } } };
  return printYaml(deployment('greedy', { replicas: 0, namespace: ns.name, container }));
};

const editor = useEditor(() => {
  const rule = { files: 'live/**/*.yaml', cluster: 'default', namespace: ns.name };
  return {
    trusted: false,
    env: { PATH: [dirname(findKubectl()), '/usr/bin', '/bin'].join(delimiter) },
    settings: {
      'files.autoSave': 'off',
      'kubeops.showContexts': false,
      'kubeops.applyOnSave': [rule],
      'kubeops.templateContext': { colour: 'teal' },
    },
    files: {
      '.vscode/settings.json': JSON.stringify({ 'kubeops.applyOnSave': [rule] }),
      'live/settings.yaml': twoMaps('red'),
      'live/needy.yaml': printYaml(
        deployment('needy', {
          unscheduled: true,
          container: { envFrom: [{ configMapRef: { name: 'settings' } }] },
        }),
      ),
      'live/foreign.yaml': settingsOf('foreign', 'red'),
      'live/built/kustomization.yaml': 'namePrefix: dev-\nresources: [parts/theme.yaml]\n',
      'live/built/parts/theme.yaml': settingsOf('theme', 'red'),
      'shop/web.yaml': printYaml(deployment('web', { replicas: 0, unscheduled: true })),
      'slow.yaml': printYaml(deployment('slow', { replicas: 0, unscheduled: true })),
      'shop/key.yaml': printYaml(secret('key', { key: 'hunter2' })),
      'page.yaml.j2': settingsOf('page', 'COLOUR').replace('COLOUR', '{{ colour }}-{{ shade }}'),
      'pair.yaml': ['left', 'right']
        .map((name) => printYaml(configMap(name, { colour: 'red' }, ns.name)))
        .join('---\n'),
      'greedy.yaml': greedy('2'),
      'variables.yaml': 'shade: dark\n',
    },
  };
});
const { documents, quickInput, notifications, review } = editor;

const colourOf = async (name) => (await ns.kubectl.get('configmap', name))?.data.colour;
const statusSays = (text) =>
  eventually(async () => expect(await editor.statusBar()).toContain(text), 30);
const problemsIn = async (file) =>
  (await editor.problems()).filter((each) => each.file === file && each.severity === 'Error');

async function saveWith(from, to) {
  await documents.replace(from, to);
  await documents.save();
  await eventually(async () => !(await documents.active()).dirty);
}

/** Opens `live/settings.yaml`, and has a save create both of its ConfigMaps. */
async function openApplied(colour) {
  await ns.kubectl('delete', 'cm/settings', 'cm/second', '--ignore-not-found');
  await documents.open('live/settings.yaml');
  await documents.setText(twoMaps(colour));
  await documents.save();
  await expect
    .poll(() => Promise.all(['settings', 'second'].map(colourOf)))
    .toEqual([colour, 'red']);
  await statusSays('· applied');
}

async function chooseNamespace() {
  await quickInput.waitFor('Namespace on default');
  await quickInput.type(ns.name);
  await quickInput.pick(ns.name);
}

const step = story();

const allowed = step(
  'an untrusted workspace applies nothing on save, and its rule asks once it is trusted',
  async () => {
    await documents.open('live/settings.yaml');
    await statusSays(`default/${ns.name}`);
    await saveWith('red', 'grey');
    expect(await editor.statusBar()).not.toContain('on save');
    await editor.trustWorkspace();
    await documents.closeAll();

    await documents.open('live/settings.yaml');
    await statusSays('on save');
    await saveWith('grey', 'green');
    await notifications.waitFor("This workspace's settings apply live/**/*.yaml");
    expect(await colourOf('settings')).toBeUndefined();
    await editor.screenshot('manifests consent');
    await notifications.click("This workspace's settings", 'Allow and Apply');
    await statusSays('· applied');
    expect(await colourOf('settings')).toBe('green');
  },
);

describe('in a trusted workspace', () => {
  beforeEach(async (context) => {
    await allowed(context);
    await editor.dismissAll();
    await documents.closeAll();
  });

  test('a save whose pods cannot start is applied, and says why', async () => {
    await documents.open('live/needy.yaml');
    await saveWith('name: settings', 'name: setings');
    await notifications.waitFor(
      /No new pod of .*needy can start: ConfigMap setings does not exist/,
    );
    await ns.kubectl('delete', 'deployment/needy');
  });

  test('a save validates first, and puts a refusal on its line', async () => {
    await openApplied('green');
    await documents.replace('green', 'blue');
    await saveWith('colour: red', 'colour: 7');
    await statusSays('· failed');
    // The mark from typing gives way to the server's.
    await expect
      .poll(() => problemsIn('live/settings.yaml'))
      .toMatchObject([{ line: 13, message: expect.stringContaining('expected string') }]);
    expect(await colourOf('settings')).toBe('green');
    await editor.command('workbench.actions.view.problems');
    await editor.page.locator('.markers-panel .monaco-list-row').first().waitFor();
    await editor.screenshot('manifests refusal');
    await editor.command('workbench.action.closePanel');
    await saveWith('colour: 7', 'colour: red');
    await statusSays('· applied');
    expect(await colourOf('settings')).toBe('blue');
    await expect.poll(() => problemsIn('live/settings.yaml')).toEqual([]);
  });

  test('a refusal goes when it is mended in the other field, or on disk', async () => {
    const refusals = () => problemsIn('greedy.yaml');
    const refuse = async () => {
      await documents.open('greedy.yaml');
      await documents.clickCodeLens('Diff');
      await expect
        .poll(refusals)
        .toMatchObject([{ message: expect.stringContaining('cpu limit') }]);
      await documents.closeAll();
    };
    await editor.command('kubeops.chooseTarget', { source: 'greedy.yaml', cluster: 'default' });
    await refuse();
    await documents.open('greedy.yaml');
    await saveWith('1500m', '2500m');
    await expect.poll(refusals).toEqual([]);

    await saveWith('2500m', '1500m');
    await refuse();
    writeFileSync(join(editor.workspace, 'greedy.yaml'), greedy('1'));
    await expect.poll(refusals).toEqual([]);
  });

  test('an auto-save applies nothing', async () => {
    await openApplied('blue');
    await editor.setSetting('files.autoSave', 'afterDelay');
    await documents.replace('blue', 'pink');
    await eventually(async () => !(await documents.active()).dirty);
    await editor.setSetting('files.autoSave', 'off');
    expect(await colourOf('settings')).toBe('blue');
    await documents.save();
    await eventually(async () => (await colourOf('settings')) === 'pink', 30);
  });

  test('a save takes no field from another owner, and offers the preview that can', async () => {
    await openApplied('pink');
    await ns.kubectl(
      'patch',
      'cm/settings',
      '-p',
      '{"data":{"colour":"theirs"}}',
      '--field-manager=alice',
    );
    await saveWith('colour: red', 'colour: plum');
    await notifications.click('data.colour is owned by alice', 'Preview');
    await review.waitFor(CONFLICT);
    await editor.screenshot('manifests conflict');
    expect(await colourOf('second')).toBe('red');
    await review.click('Keep Live Value');
    await review.click('Apply to default');
    await eventually(async () => (await colourOf('second')) === 'plum', 30);
    expect(await colourOf('settings')).toBe('theirs');

    await documents.open('live/settings.yaml');
    await documents.clickCodeLens(`Apply to namespace ${ns.name} on cluster default`);
    await review.waitFor(CONFLICT);
    expect(await review.diff('ConfigMap settings')).toEqual({
      original: expect.stringContaining('colour: theirs'),
      modified: expect.stringContaining('colour: pink'),
    });
    await review.click('Overwrite');
    await review.click('Apply to default');
    await eventually(async () => (await colourOf('settings')) === 'pink', 30);
  });

  test('a save adopts nothing, and Diff shows what adopting would remove', async () => {
    await ns.kubectl.apply(configMap('foreign', { colour: 'red', left: 'over' }));
    await documents.open('live/foreign.yaml');
    await saveWith('red', 'gold');
    await notifications.waitFor('client-side kubectl apply manages it');
    await documents.clickCodeLens('Diff');
    await expect
      .poll(() => documents.tabs())
      .toContainEqual(expect.stringContaining(`Diff ConfigMap ${ns.name}/foreign on default`));
    const { original, modified } = await documents.diff();
    expect(original).toContain('left: over');
    expect(modified).toContain('colour: gold');
    expect(modified).not.toContain('left');
    expect(await colourOf('foreign')).toBe('red');
  });

  test('a kustomization is applied as it is built, and a save of one of its parts is held', async () => {
    await documents.open('live/built/parts/theme.yaml');
    await saveWith('red', 'navy');
    await statusSays('· not applied');
    await documents.open('live/built/kustomization.yaml');
    await documents.clickCodeLens(`Apply to namespace ${ns.name} on cluster default`);
    await review.click('Apply to default');
    await eventually(async () => (await colourOf('dev-theme')) === 'navy', 30);
    expect(await colourOf('theme')).toBeUndefined();
  });

  test('a save stops when the alias comes to mean another server, or a protected one', async (context) => {
    const relay = await startRelay(context);
    context.onTestFinished(async () => {
      await editor.setSetting('kubeops.protection', undefined);
      await editor.setSetting('kubeops.kubeconfig', undefined);
    });
    await openApplied('pink');
    await editor.setSetting('kubeops.kubeconfig', relay.kubeconfig);
    await saveWith('pink', 'sand');
    await notifications.waitFor('Apply-on-save has stopped');
    expect(await colourOf('settings')).toBe('pink');
    await notifications.click('Apply-on-save has stopped', 'Allow and Apply');
    await statusSays('· applied');

    await editor.setSetting('kubeops.protection', 'confirm');
    await saveWith('sand', 'lime');
    await statusSays('· not applied');
    expect(await colourOf('settings')).toBe('sand');

    await editor.setSetting('kubeops.protection', undefined);
    await editor.setSetting('kubeops.kubeconfig', undefined);
    await saveWith('lime', 'pink');
    await notifications.click('Apply-on-save has stopped', 'Allow and Apply');
    await expect.poll(() => colourOf('settings')).toBe('pink');
  });

  test("a save's result is not shown for another namespace or server", async (context) => {
    const relay = await startRelay(context);
    const setRules = (rules) => editor.setSetting('kubeops.applyOnSave', rules, 'workspace');
    const rule = { files: 'live/**/*.yaml', cluster: 'default', namespace: ns.name };
    context.onTestFinished(async () => {
      await editor.setSetting('kubeops.applyOnSave', [rule]);
      await setRules([rule]);
      await editor.setSetting('kubeops.kubeconfig', undefined);
    });
    await openApplied('plum');
    await editor.setSetting('kubeops.kubeconfig', relay.kubeconfig);
    await statusSays(`${ns.name} · on save`);
    await editor.setSetting('kubeops.kubeconfig', undefined);
    await statusSays(`${ns.name} · applied`);
    await editor.setSetting('kubeops.applyOnSave', undefined);
    await setRules([{ ...rule, namespace: 'elsewhere' }]);
    await statusSays('elsewhere · on save');
  });

  test('allowing saves while the file has unsaved changes says to save it', async (context) => {
    const relay = await startRelay(context);
    await openApplied('mint');
    await editor.setSetting('kubeops.kubeconfig', relay.kubeconfig);
    context.onTestFinished(() => editor.setSetting('kubeops.kubeconfig', undefined));
    await saveWith('mint', 'rust');
    await notifications.waitFor('Apply-on-save has stopped');
    await documents.replace('rust', 'jade');
    await notifications.click('Apply-on-save has stopped', 'Allow and Apply');
    await notifications.waitFor('The file has unsaved changes');
    expect(await colourOf('settings')).toBe('mint');
    await documents.save();
    await expect.poll(() => colourOf('settings')).toBe('jade');

    await editor.setSetting('kubeops.kubeconfig', undefined);
    await saveWith('jade', 'mint');
    await notifications.click('Apply-on-save has stopped', 'Allow and Apply');
    await expect.poll(() => colourOf('settings')).toBe('mint');
  });

  test('a folder is applied from the Explorer, after a preview that masks Secrets', async () => {
    await editor.command('workbench.view.explorer');
    await editor.page.locator('.explorer-item', { hasText: 'shop' }).click({ button: 'right' });
    await editor.menu.choose('Apply Manifest…');
    await chooseNamespace();
    await review.waitFor(/To create 2\b/);
    expect(await documents.tabs()).toEqual([expect.stringMatching(/Apply 2 objects.*default/)]);
    expect(await review.text()).not.toMatch(/hunter2|aHVudGVyMg/);
    await review.showDiff();
    await expect
      .poll(() => documents.tabs())
      .toContainEqual(expect.stringContaining('Apply 2 objects on default'));
    const shown = () =>
      editor.evaluate(({ workspace }) =>
        workspace.textDocuments
          .filter(({ uri }) => uri.scheme === 'kubeops-view')
          .map((each) => each.getText())
          .join(),
      );
    for (const text of ['key: "***"', 'kind: Deployment']) await expect.poll(shown).toContain(text);
    expect(await shown()).not.toMatch(/hunter2|aHVudGVyMg|managedFields|status:/);
    await editor.screenshot('manifests preview');
    await review.closeDiff();
    expect(await ns.kubectl.get('deployment', 'web')).toBeNull();
    await review.click('Apply to default');
    await eventually(async () => (await ns.kubectl.get('deployment', 'web')) !== null, 30);
  });

  test('the status bar sets a target, and a rollout is followed until the user stops watching', async () => {
    await documents.open('slow.yaml');
    await editor.page.locator('.statusbar-item[id$="kubeops.target"]').click();
    await quickInput.pick('Choose Cluster and Namespace…');
    await chooseNamespace();
    await documents.replace('replicas: 0', 'replicas: 1');
    await documents.clickCodeLens(`Apply to namespace ${ns.name} on cluster default`);
    await review.click('Apply to default');
    await review.waitFor(/Waiting for Deployment .*slow/);
    await review.click('Stop Watching');
    await review.waitFor('Its rollout is no longer watched');
    expect((await ns.kubectl.get('deployment', 'slow')).spec.replicas).toBe(1);
  });

  test('a selection applies its object, which is then revealed and deleted', async () => {
    await documents.open('pair.yaml');
    await editor.evaluate((vscode) => {
      vscode.window.activeTextEditor.selection = new vscode.Selection(10, 0, 11, 3);
    });
    await editor.palette('Kube Ops: Apply Manifest…');
    await review.click('Apply to default');
    await eventually(async () => (await colourOf('right')) === 'red', 30);
    expect(await colourOf('left')).toBeUndefined();

    await editor.page
      .locator('.codelens-decoration a:visible', { hasText: 'Reveal in tree' })
      .nth(1)
      .click();
    await editor.page.locator('.sidebar .monaco-list-row.selected', { hasText: 'right' }).waitFor();
    await documents.open('pair.yaml');
    await editor.palette('Kube Ops: Delete Manifest from Cluster…');
    await review.click('Delete from default');
    await eventually(async () => (await colourOf('right')) === undefined, 30);
  });

  test('a template is previewed with variables from the setting and from a file', async () => {
    const rendered = () => documents.rendered();
    await documents.open('page.yaml.j2');
    await documents.clickCodeLens('Preview');
    await expect.poll(rendered).toContain('"shade" is undefined');
    await expect.poll(() => problemsIn('page.yaml.j2')).toMatchObject([{ line: 6 }]);
    await editor.palette('Kube Ops: Choose Template Variables…');
    await quickInput.pick('variables.yaml');
    await expect.poll(rendered).toContain('colour: teal-dark');
    await expect.poll(() => problemsIn('page.yaml.j2')).toEqual([]);
    await notifications.clear();
    await editor.screenshot('manifests template');
  });
});
