import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeEach, describe, expect, test } from 'vitest';
import { ROOT } from '../../scripts/machine/paths';
import { printYaml } from '../../src/ops';
import {
  configMap,
  kubectl,
  kubectlWith,
  pod,
  secret,
  tempFolder,
  useNamespace,
  writeFiles,
} from '../support';
import { useEditor } from '../support/editor';
import { helms } from '../support/helm';
import { asHook } from '../support/releases';
import { story } from '../support/story';

const dev = useNamespace('dev');
/** It does not exist until an apply creates it. */
const prodName = () => `${dev.name}-prod`;
const prod = () => kubectlWith(`--namespace=${prodName()}`);
const helm = helms.at(-1);
const EXTRA = { 'board/manifests/extra.yaml': printYaml(configMap('extra', { a: 'b' })) };

afterAll(() => kubectl('delete', 'namespace', prodName(), '--ignore-not-found', '--wait=false'));

const editor = useEditor(() => ({
  copyOf: join(ROOT, 'examples'),
  files: {
    ...EXTRA,
    'vault/Chart.yaml': 'apiVersion: v2\nname: vault\nversion: 1.0.0\n',
    'vault/templates/key.yaml': printYaml(secret('vault', { key: 'hunter2' })),
    'vault/templates/hook.yaml': printYaml(
      asHook(pod('endless', { unscheduled: true }), 'pre-upgrade'),
    ),
    '.vscode/settings.json': JSON.stringify({
      'kubeops.applications': {
        board: {
          source: 'board/manifests',
          environments: {
            dev: { cluster: 'default', namespace: dev.name, variables: 'board/dev.yaml' },
            prod: { cluster: 'default', namespace: prodName(), variables: 'board/prod.yaml' },
          },
        },
        greeter: {
          source: 'greeter',
          environments: { dev: { cluster: 'default', namespace: dev.name } },
        },
        vault: {
          source: 'vault',
          environments: { dev: { namespace: dev.name }, prod: { namespace: dev.name } },
        },
      },
    }),
  },
  settings: {
    'kubeops.showContexts': false,
    'kubeops.namespaces': [dev.name],
    'kubeops.helm.path': helm.program,
  },
}));
const { quickInput, documents, review } = editor;
const applications = () => editor.view('Applications');
const board = (environment: string) => ({ application: 'board', environment });
const run = (id: string, args: object) => editor.command(`kubeops.${id}`, args);
const descriptionOf = async (path) => (await applications().read(path)).description;

async function clearWindow() {
  await editor.dismissAll();
  await editor.documents.closeAll();
}

beforeEach(clearWindow);

describe('an application of templates', () => {
  async function applyToDev() {
    await run('applyApplication', { ...board('dev'), forceConflicts: true });
    await expect.poll(() => descriptionOf(['board', 'dev'])).toContain('in sync');
  }

  beforeEach(() => {
    rmSync(join(editor.workspace, 'board/manifests/off.yaml.j2'), { force: true });
    writeFiles(editor.workspace, EXTRA);
  });

  test('is applied from its row after a review, and then shows as in sync and ready', async () => {
    await dev.kubectl('delete', 'deploy/board', 'cm/board', 'cm/extra', '--ignore-not-found');
    await applications().menu(['board', 'dev'], 'Apply Application…');
    await review.waitFor(/To create 3\b/);
    await editor.screenshot('application-review');
    await review.click('Apply to default');
    await expect.poll(() => descriptionOf(['board', 'dev'])).toMatch(/^in sync · ready/);
    expect((await dev.kubectl.get('configmap', 'board')).data.notice).toBe('Under construction');
    await applications().expand(['board', 'dev']);
    await editor.screenshot('applications');
  });

  test("follows someone else's change", async () => {
    await applyToDev();
    await dev.kubectl('patch', 'configmap/extra', '--patch={"data":{"a":"theirs"}}');
    await expect.poll(() => descriptionOf(['board', 'dev'])).not.toContain('in sync');
    const { objects, freshness } = await run('applicationStatus', board('dev'));
    expect(freshness).toBe('live');
    expect(objects.filter(({ state }) => state !== 'inSync')).toMatchObject([
      { ref: { name: 'extra' }, state: 'differs' },
    ]);
    await applyToDev();
  });

  test('takes its variables as they are saved, as it does its manifests', async () => {
    await applyToDev();
    await documents.open('board/dev.yaml');
    await documents.replace('Under construction', 'Half typed');
    await run('applyApplication', board('dev'));
    expect((await dev.kubectl.get('configmap', 'board')).data.notice).toBe('Under construction');
    await applications().menu(['board', 'dev'], 'Apply Application…');
    await editor.notifications.waitFor(/board\/dev\.yaml has unsaved changes/);
    await editor.notifications.clear();
    await documents.closeAll();
  });

  test('prunes nothing while a file is broken, and lists the deletion once it is gone', async () => {
    await applyToDev();
    writeFiles(editor.workspace, {
      'board/manifests/extra.yaml': 'kind: ConfigMap\nmetadata: {name: extra}\n',
    });
    await expect(run('applyApplication', { ...board('dev'), prune: true })).rejects.toThrow(
      /apiVersion/,
    );
    writeFiles(editor.workspace, {
      'board/manifests/extra.yaml': '$ANSIBLE_VAULT;1.1;AES256\n6231\n',
    });
    await expect(run('applyApplication', { ...board('dev'), prune: true })).rejects.toThrow(
      /extra\.yaml/,
    );
    expect(await dev.kubectl.get('configmap', 'extra')).not.toBeNull();

    writeFiles(editor.workspace, { 'board/manifests/extra.yaml': '' });
    expect(await run('applyApplication', { ...board('dev'), prune: true })).toContainEqual(
      expect.objectContaining({
        action: 'skipped',
        warnings: [
          expect.stringContaining('because board/manifests/extra.yaml contains no objects'),
        ],
      }),
    );
    expect(await dev.kubectl.get('configmap', 'extra')).not.toBeNull();

    rmSync(join(editor.workspace, 'board/manifests/extra.yaml'));
    // This cannot have held a ConfigMap.
    writeFiles(editor.workspace, {
      'board/manifests/off.yaml.j2': '{% if false %}\nkind: Ingress\n{% endif %}',
    });
    await applications().menu(['board', 'dev'], 'Apply Application…');
    await review.waitFor(/To delete 1 ConfigMap extra/);
    await editor.screenshot('application-prune');
    await review.click('Apply to default');
    await expect
      .poll(() => dev.kubectl('get', 'configmaps', '--output=name'))
      .not.toContain('extra');
  });

  describe('in two environments', () => {
    const step = story(clearWindow);

    step(
      'creates a missing namespace, and two environments differ only in their variables',
      async () => {
        await applyToDev();
        await run('applyApplication', { ...board('prod'), wait: true });
        expect((await prod().get('deployment', 'board')).status.readyReplicas).toBe(2);
        expect(
          await run('compareEnvironments', { application: 'board', from: 'dev', to: 'prod' }),
        ).toEqual([
          {
            kind: 'ConfigMap',
            name: 'board',
            fields: [{ path: '/data/notice', from: 'Under construction', to: 'Open all day' }],
          },
          {
            kind: 'Deployment',
            name: 'board',
            fields: [{ path: '/spec/replicas', from: 1, to: 2 }],
          },
        ]);
      },
    );

    step('is deleted from one environment alone', async () => {
      await run('deleteApplication', { ...board('prod'), wait: true });
      expect(await prod().list('deployments')).toEqual([]);
      expect(await dev.kubectl.get('deployment', 'board')).not.toBeNull();
    });

    step('is compared by what is live, whoever applied it', async () => {
      const compare = () =>
        run('compareEnvironments', { application: 'board', from: 'dev', to: 'prod' });
      await run('deleteApplication', { ...board('dev'), wait: true });
      await expect(compare()).rejects.toThrow('Neither environment has an object');
      await dev.kubectl.create(configMap('board', { notice: 'Here' }));
      await prod().create(configMap('board', { notice: 'There' }));
      expect(await compare()).toEqual([
        {
          kind: 'ConfigMap',
          name: 'board',
          fields: [{ path: '/data/notice', from: 'Here', to: 'There' }],
        },
      ]);
    });
  });
});

describe('a chart', () => {
  const release = () => ({ name: 'greeter', namespace: dev.name });
  const row = () => ['default', dev.name, 'Helm Releases', 'greeter'];
  const step = story(clearWindow);

  step('is installed as a release, which has a live row with its objects', async () => {
    await applications().menu(['greeter', 'dev'], 'Apply Application…');
    await review.click('Apply to default');
    await expect
      .poll(() => helm.json(dev.name, 'list'))
      .toMatchObject([{ name: 'greeter', status: 'deployed' }]);
    await expect.poll(() => descriptionOf(['greeter', 'dev'])).toMatch(/^in sync · ready/);
    await helm.run(
      dev.name,
      'upgrade',
      'greeter',
      join(ROOT, 'examples/greeter'),
      '--set=greeting=Hi',
    );
    await expect
      .poll(async () => (await editor.tree.read(row())).description)
      .toMatch(/^deployed · greeter.* · revision 2$/);
    await expect.poll(() => editor.tree.children(row())).toContain('greeter');
    expect(await run('managedBy', { ...release(), kind: 'Deployment' })).toMatchObject({
      tool: 'helm',
      name: 'greeter',
    });
  });

  step('saving its edited values is an upgrade, and undo takes that back', async () => {
    const values = () => helm.json(dev.name, 'get', 'values', 'greeter');
    await editor.tree.menu(row(), 'Open Helm Release…');
    await quickInput.pick('User-Supplied Values');
    await expect.poll(async () => (await documents.active())?.text).toContain('greeting: Hi');
    await documents.replace('Hi', 'Howdy');
    const saved = documents.save();
    await review.waitFor('Upgrade on default');
    await editor.screenshot('helm-upgrade');
    await review.click('Upgrade on default');
    await saved;
    await expect.poll(() => editor.statusBar()).toMatch(/Upgrade release .*: \d+ configured/);
    expect(await values()).toEqual({ greeting: 'Howdy' });
    await review.click('Close');
    await expect.poll(async () => (await documents.active())?.dirty).toBe(false);

    await run('undo', {});
    expect(await values()).toEqual({ greeting: 'Hi' });
    expect((await run('releaseHistory', release())).map(({ revision }) => revision)).toEqual([
      1, 2, 3, 4,
    ]);
  });

  step('any two of its revisions are compared', async () => {
    await editor.tree.menu(row(), 'Helm Release History…');
    await quickInput.pick('Revision 3');
    await quickInput.waitFor('Compare revision 3 with');
    await quickInput.pick('Revision 1');
    await expect
      .poll(() => documents.diff())
      .toEqual({
        original: expect.stringContaining('Hello'),
        modified: expect.stringContaining('Howdy'),
      });
  });

  step(
    'its values outlive a failed upgrade, another language and a reload, but not a newer revision',
    async () => {
      const newest = async () => (await helm.json(dev.name, 'history', 'greeter')).at(-1);
      const upgradeTo = async (text) => {
        await documents.setText(text);
        await documents.save();
        await review.click('Upgrade on default');
      };
      const chart = tempFolder({
        'Chart.yaml': 'apiVersion: v2\nname: greeter\nversion: 2.0.0\n',
        'templates/a.yaml': printYaml(configMap('a', { a: 'X' })).replace('X', '{{ .Values.a }}'),
        // The server refuses this hook once the upgrade has begun.
        'templates/hook.yaml': `{{ if eq .Values.a "bad" }}
apiVersion: v1
kind: ConfigMap
metadata: {name: Not_Valid, annotations: {helm.sh/hook: post-upgrade}}
{{ end }}`,
      });
      await helm.run(dev.name, 'upgrade', 'greeter', chart, '--set=a=first');
      await documents.closeAll();
      await editor.tree.menu(row(), 'Open Helm Release…');
      await quickInput.pick('User-Supplied Values');
      await expect.poll(async () => (await documents.active())?.text).toBe('a: first\n');
      await upgradeTo('a: bad\n');
      await expect.poll(newest).toMatchObject({ revision: 6, status: 'failed' });
      await review.waitFor(/Not_Valid/);
      await review.click('Close');
      await expect.poll(async () => (await documents.active())?.text).toBe('a: bad\n');

      await editor.evaluate(async ({ languages, window }) => {
        await languages.setTextDocumentLanguage(window.activeTextEditor.document, 'plaintext');
      });
      await editor.reloadWindow();
      await expect.poll(async () => (await documents.active())?.text).toBe('a: bad\n');
      await upgradeTo('a: good\n');
      await expect.poll(() => editor.statusBar()).toMatch(/Upgrade release .*: \d+ configured/);
      expect(await helm.json(dev.name, 'get', 'values', 'greeter')).toEqual({ a: 'good' });

      await helm.run(dev.name, 'upgrade', 'greeter', chart, '--set=a=theirs');
      await expect.poll(async () => (await documents.active())?.text).toBe('a: good\n');
      await documents.setText('a: mine\n');
      await documents.save();
      await editor.notifications.waitFor(/These values are of revision 7/);
      await documents.closeAll();
      await editor.dialog.click('Discard');
    },
  );

  step(
    'a damaged newest record shows on its row, and its history leads to a rollback',
    async () => {
      const { revision } = (await helm.json(dev.name, 'history', 'greeter')).at(-1);
      const record = `secret/sh.helm.release.v1.greeter.v${revision}`;
      await dev.kubectl('patch', record, '--patch={"stringData":{"release":"cut off"}}');
      await expect
        .poll(async () => (await editor.tree.read(row())).description)
        .toBe(`damaged · revision ${revision}`);
      await editor.tree.menu(row(), 'Helm Release History…');
      await quickInput.pick(`Revision ${revision}`);
      await quickInput.waitFor('Roll greeter back to');
      await quickInput.item(`Revision ${revision - 1}`).waitFor();
      await quickInput.cancel();
    },
  );
});

describe('two environments of a chart in one namespace', () => {
  const vault = (environment) => ({ application: 'vault', environment });
  const statuses = async () =>
    (await helm.json(dev.name, 'history', 'vault')).map(({ status }) => status);
  const step = story(clearWindow);

  step('do not delete the release of the other, and taking it over is a question', async () => {
    await run('applyApplication', vault('prod'));
    await expect(run('deleteApplication', vault('dev'))).rejects.toThrow(
      'belongs to the application vault/prod',
    );
    await applications().menu(['vault', 'dev'], 'Apply Application…');
    expect(await editor.dialog.text()).toMatch(/Take over Release \S+vault for vault\/dev/);
    await editor.dialog.click('Take Over');
    await review.waitFor(
      /Apply vault\/dev: Upgrade release.*belongs to the application vault\/prod/,
    );
    await editor.screenshot('helm-take-over');
    await review.click('Apply to default');
    await dev.kubectl('wait', 'pod/endless', '--for=create');

    // A reload during that hook.
    expect(await statuses()).toEqual(['deployed', 'pending-upgrade']);
    await editor.reloadWindow();
    await expect.poll(statuses).toEqual(['deployed', 'failed']);
  });

  step("a person's uninstall keeps a Secret that is not ticked", async () => {
    const uninstalled = run('uninstallRelease', {
      name: 'vault',
      namespace: dev.name,
      interactive: true,
    });
    await review.waitFor(/Secret vault ?holds data It is kept unless you tick it/);
    await review.click('Run Helm on default');
    await uninstalled;
    expect(await dev.kubectl('get', 'secrets', '--output=name')).toMatch(/^secret\/vault$/m);
    await expect(statuses()).rejects.toThrow('not found');
  });
});
