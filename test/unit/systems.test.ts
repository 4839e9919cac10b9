import { readdirSync } from 'node:fs';
import { posix, win32 } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pack } from 'tar-stream';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { StoredByFile } from '../../src/editor/manifests/stored-by-file';
import { Workspace } from '../../src/ops/language/workspace';
import { isSameFile } from '../../src/ops/model';
import { applicationsFrom, environmentOfFile } from '../../src/ops/project';
import { tempFolder } from '../support/files';

const { platform } = process;
const bePlatform = (value) => Object.defineProperty(process, 'platform', { value });

/** Loads a module as that system would: with its name, and with Node's own path rules for it. */
function on(system: 'win32' | 'darwin', module: string) {
  bePlatform(system);
  vi.resetModules();
  vi.doMock('node:path', () => (system === 'win32' ? win32 : posix));
  return import(/* @vite-ignore */ `../../src/${module}`);
}

afterEach(() => {
  bePlatform(platform);
  vi.doUnmock('node:path');
  vi.doUnmock('node:fs');
  // Later files share this worker, and would get the modules that were loaded for another system.
  vi.resetModules();
});

const PLACES = {
  win32: { home: String.raw`C:\Users\Zoë Doe`, workspace: String.raw`d:\my work` },
  darwin: { home: '/Users/Zoë Doe', workspace: '/Volumes/my work' },
};

describe('paths in settings', () => {
  test.for([
    ['win32', String.raw`~\.kube\config`, [String.raw`C:\Users\Zoë Doe\.kube\config`]],
    ['win32', '~/.kube/config', [String.raw`C:\Users\Zoë Doe\.kube\config`]],
    ['win32', String.raw`C:\a b\one;E:/two;`, [String.raw`C:\a b\one`, String.raw`E:\two`]],
    ['win32', String.raw`\\nas\team\config`, [String.raw`\\nas\team\config`]],
    ['win32', String.raw`k8s\..\dev`, [String.raw`d:\my work\dev`]],
    ['win32', '${workspaceFolder}/dev', [String.raw`d:\my work\dev`]],
    ['win32', '${env:APPDATA}\\$&', [String.raw`C:\App Data\$&`]],
    ['win32', String.raw`"C:\a;b\one";"E:\two"`, [String.raw`C:\a;b\one`, String.raw`E:\two`]],
    ['win32', String.raw`%AppData%\k`, [String.raw`C:\App Data\k`]],
    ['win32', String.raw`C:\%NOT_SET%\k`, [String.raw`C:\%NOT_SET%\k`]],
    ['darwin', '/%APPDATA%/"k"', ['/%APPDATA%/"k"']],
    ['darwin', '~/Library/Application Support/k', ['/Users/Zoë Doe/Library/Application Support/k']],
    ['darwin', '/a;b:dev', ['/a;b', '/Volumes/my work/dev']],
    ['darwin', '~old/config', ['/Volumes/my work/~old/config']],
  ])('on %s, %s', async ([system, kubeconfig, expected]) => {
    const { settingsLayer } = await on(system, 'ops/connection/settings/layers.ts');
    const { home, workspace } = PLACES[system];
    const place = { home, workspaceFolder: () => workspace, env: { APPDATA: 'C:\\App Data' } };
    expect(settingsLayer({ kubeconfig }, 'user', place).fields.kubeconfig.value).toEqual(expected);
  });

  test.for([
    ['win32', {}, [String.raw`C:\Users\Zoë Doe\.kube\config`]],
    ['win32', { KUBECONFIG: String.raw`C:\a;D:\b` }, [String.raw`C:\a`, String.raw`D:\b`]],
    ['darwin', {}, ['/Users/Zoë Doe/.kube/config']],
    ['darwin', { KUBECONFIG: '/a:/b' }, ['/a', '/b']],
  ])('on %s, the usual kubeconfig with %o', async ([system, env, expected]) => {
    const { KubeconfigLoader } = await on(system, 'ops/connection/kubeconfig/loader.ts');
    const read = vi.fn();
    const host = { env, home: PLACES[system].home, workspaceFolder: () => undefined };
    await new KubeconfigLoader(host, { read }).load({});
    expect(read.mock.calls.map(([path]) => path)).toEqual(expected);
  });

  test.for([
    [['home', 'drive', 'profile'], 'home'],
    [['drive', 'profile'], 'drive'],
    [['profile'], 'profile'],
    [[], 'home'],
  ])(
    "on win32, with a kubeconfig in %j, kubectl's home folder is %s",
    async ([holding, expected]) => {
      const configIn = (name) => `C:\\${name}\\.kube\\config`;
      const existsSync = (path) => !path.endsWith('config') || holding.map(configIn).includes(path);
      vi.doMock('node:fs', () => ({ existsSync }));
      const { homeKubeconfig } = await on('win32', 'ops/connection/kubeconfig/home.ts');
      const env = {
        HOME: 'C:\\home',
        HOMEDRIVE: 'C:',
        HOMEPATH: '\\drive',
        USERPROFILE: 'C:\\profile',
      };
      expect(homeKubeconfig({ env, home: env.USERPROFILE })).toBe(configIn(expected));
    },
  );
});

describe('paths in a kubeconfig', () => {
  const user = (system, values) => ({ values, label: 'user', folder: PLACES[system].home });

  test.for([
    ['win32', 'gke-gcloud-auth-plugin', 'gke-gcloud-auth-plugin'],
    ['win32', String.raw`.\bin\login.cmd`, String.raw`C:\Users\Zoë Doe\bin\login.cmd`],
    ['win32', 'C:/Program Files/aws.exe', String.raw`C:\Program Files\aws.exe`],
    ['darwin', './bin/log in', '/Users/Zoë Doe/bin/log in'],
    ['darwin', '/opt/homebrew/bin/aws', '/opt/homebrew/bin/aws'],
  ])('on %s, the plugin %s', async ([system, command, expected]) => {
    const { identityOf } = await on(system, 'ops/connection/kubeconfig/user.ts');
    const args = ['a b', '"%PATH%"', '$(id)', ''];
    const exec = { apiVersion: 'client.authentication.k8s.io/v1', command, args };
    expect(identityOf(user(system, { exec })).authorization.value.plugin).toMatchObject({
      command: expected,
      args,
    });
  });

  test.for([
    ['win32', String.raw`..\token`, String.raw`C:\Users\token`],
    ['win32', String.raw`\token`, String.raw`C:\token`],
    ['darwin', 'a\\b', '/Users/Zoë Doe/a\\b'],
  ])('on %s, the file %s', async ([system, tokenFile, file]) => {
    const { identityOf } = await on(system, 'ops/connection/kubeconfig/user.ts');
    expect(identityOf(user(system, { tokenFile })).authorization.value.token.value).toEqual({
      file,
    });
  });
});

test.for([
  ['win32', 'k8s/**/*.yaml', String.raw`d:\my work\k8s\a\web.yaml`, true],
  ['win32', 'k8s/*.yaml', String.raw`d:\my work\k8s\a\web.yaml`, false],
  ['win32', 'D:/My Work/k8s/*.yaml', String.raw`d:\my work\k8s\web.yaml`, true],
  ['darwin', 'k8s/**/*.yaml', '/Volumes/my work/k8s/.hidden/web.yaml', true],
  ['darwin', 'k8s/*.yaml', '/Volumes/my work/k8s\\web.yaml', false],
  ['win32', String.raw`k8s\**\*.yaml`, String.raw`d:\my work\k8s\a\web.yaml`, true],
  ['win32', String.raw`k8s\*.yaml`, String.raw`d:\my work\k8s\a\web.yaml`, false],
  ['darwin', 'K8s/Zoë/*.yaml', '/Volumes/My Work/k8s/zoe\u0308/web.yaml', true],
  ['darwin', String.raw`\[dev\]/*.yaml`, '/Volumes/my work/[dev]/web.yaml', true],
])('on %s, the rule %s for %s is %s', async ([system, glob, file, expected]) => {
  const { matchesGlob } = await on(system, 'ops/project/save-rules.ts');
  expect(matchesGlob(glob, PLACES[system].workspace, file)).toBe(expected);
});

test.for([
  ['win32', String.raw`D:\My Work\k8s`, { same: true, within: true }],
  ['win32', String.raw`d:\my work\k8s\web.yaml`, { same: false, within: true }],
  ['win32', String.raw`e:\my work\k8s\web.yaml`, { same: false, within: false }],
  ['darwin', '/Volumes/My Work/K8s', { same: true, within: true }],
  ['darwin', '/Volumes/My Work/K8s/web.yaml', { same: false, within: true }],
  ['darwin', '/Volumes/my work/k8s/', { same: true, within: true }],
  ['darwin', '/Volumes/my work/k8s/..data', { same: false, within: true }],
  ['darwin', '/Volumes/my work/k8s-old/web.yaml', { same: false, within: false }],
])("on %s, %s against the workspace's k8s is %j", async ([system, path, expected]) => {
  const { isSameFile, isWithinFolder } = await on(system, 'ops/model/paths.ts');
  const folder = `${PLACES[system].workspace}/k8s`;
  expect({ same: isSameFile(path, folder), within: isWithinFolder(path, folder) }).toEqual(
    expected,
  );
});

test.for([
  ['win32', String.raw`d:\base\kustomization.yaml`],
  ['win32', String.raw`d:\base\Kustomization.yaml`],
  ['darwin', '/base/Kustomization'],
  ['darwin', '/base/Kustomization.yaml'],
])('on %s, %s is a kustomization', async ([system, file]) => {
  const { isKustomization } = await on(system, 'ops/manifest/kustomization-file.ts');
  expect([isKustomization(file), isKustomization(`${file}.bak`)]).toEqual([true, false]);
});

describe('on macOS, one file under two spellings', () => {
  const [ONE, OTHER] = ['/w/Chart/values-Zoë.yaml', '/w/chart/values-zoe\u0308.yaml'];
  beforeEach(() => void bePlatform('darwin'));

  test("is its own environment's", () => {
    const environments = { dev: { namespace: 'dev' }, prod: { namespace: 'prod', values: ONE } };
    const written = { source: 'chart', environments };
    const applications = applicationsFrom([{ name: 'shop', written, folder: '/w' }]);
    expect(environmentOfFile(applications, OTHER, () => undefined)?.environment).toBe('prod');
  });

  test('is indexed once, and is a patch under both', async () => {
    const workspace = new Workspace();
    for (const file of [ONE, OTHER])
      await workspace.set(file, 'apiVersion: v1\nkind: Pod\nmetadata: {name: web}\n');
    await workspace.set('/w/kustomization.yaml', 'patches:\n- path: Chart/values-Zoë.yaml\n');
    expect([workspace.all().length, workspace.roleOf(OTHER)]).toEqual([1, 'patch']);
    workspace.delete('/w/CHART', { isFolder: true });
    expect(workspace.all()).toEqual([]);
  });

  test('keeps what was stored for it, under the key that it had', async () => {
    const state = new Map([['target:file:///w/Zo%C3%AB.yaml', 'prod']]);
    const memento = {
      get: (key) => state.get(key),
      keys: () => [...state.keys()],
      update: (key, value) => state.set(key, value),
    };
    const stored = new StoredByFile(memento, 'target');
    expect(stored.get('file:///W/zoe%CC%88.yaml')).toBe('prod');
    await stored.set('file:///w/zo%C3%AB.yaml', 'dev');
    expect([...state]).toEqual([['target:file:///w/Zo%C3%AB.yaml', 'dev']]);
    bePlatform('linux');
    expect(stored.get('file:///w/zo%C3%AB.yaml')).toBeUndefined();
  });

  test('is two files on Linux', () => {
    bePlatform('linux');
    expect(isSameFile(ONE, OTHER)).toBe(false);
  });
});

describe('copying', () => {
  const ODD = ['..\\..\\up', '10:00.log', 'C:', 'NUL.txt', 'com1', 'end.', 'end ', 'why?'];
  const PLAIN = ['-a b', 'console.log', "it's"];

  // The disk is this machine's, so only the system's name changes.
  test.for([
    ['win32', PLAIN, ODD],
    ['darwin', [...PLAIN, ...ODD], []],
  ])(
    'out to %s leaves out and lists the names that it cannot have',
    async ([system, kept, left]) => {
      const { unpack } = await import('../../src/ops/stream/copy/unpack');
      const { CopyProgress } = await import('../../src/ops/stream/copy/progress');
      const archive = pack();
      for (const name of [...ODD, ...PLAIN]) archive.entry({ name }, 'content');
      archive.finalize();
      const [root, tally] = [tempFolder(), new CopyProgress()];
      bePlatform(system);
      await unpack(Readable.from([await buffer(archive)]), root, tally);
      expect(readdirSync(root).sort()).toEqual(kept.toSorted());
      expect(tally.result.skipped ?? []).toEqual(
        left.map((name) => `${name} (Windows does not allow this name)`),
      );
    },
  );

  test('out to Windows refuses a folder whose own name would lead out of the destination', async () => {
    const { copyFrom } = await on('win32', 'ops/stream/copy/download.ts');
    await expect(
      copyFrom(undefined, { from: '/srv/..\\..\\Startup', toDirectory: 'd:\\in' }),
    ).rejects.toMatchObject({
      code: 'InvalidArgument',
      message: expect.stringContaining('Windows'),
    });
  });

  test.for([
    ['win32', [0o755, 0o644], '../lib/a'],
    ['darwin', [0o666, 0o666], '..\\lib\\a'],
  ])('in from %s gives modes and links that work in a container', async ([system, modes, link]) => {
    const { modeOf, withSlashes } = await on(system, 'ops/stream/copy/local-system.ts');
    expect(
      [true, false].map((folder) => modeOf({ mode: 0o100666, isDirectory: () => folder })),
    ).toEqual(modes);
    expect(withSlashes('..\\lib\\a')).toBe(link);
  });
});

describe('on darwin, another spelling of a path', () => {
  test("is the same file of values, also when it is a subchart's", async () => {
    const { ChartChecker, completeInValues, findingsInChart } = await on(
      'darwin',
      'ops/chart/index.ts',
    );
    const folder = tempFolder({
      'Chart.yaml': 'name: shop',
      'charts/db/Chart.yaml': 'name: db',
      'charts/db/values.yaml': '',
    });
    const read = async (file, text) => {
      const unsaved = new Map([[`${folder}/${file}`, text]]);
      const valueFiles = [`${folder}/${file.toUpperCase()}`];
      return new ChartChecker(folder).read({ valueFiles, unsaved });
    };
    expect(findingsInChart(await read('charts/db/values.yaml', 'a: ['))).toHaveLength(1);

    const source = { file: `${folder}/prod.yaml`, text: 'size: lar' };
    const values = await read('prod.yaml', source.text);
    expect(completeInValues({ values, source, offset: 9 }).suggestions).toEqual([]);
  });

  test('is not offered again in a kustomization', async () => {
    const { pathCompletion } = await on('darwin', 'ops/language/kustomization.ts');
    const file = `${tempFolder({ 'web.yaml': '', 'db.yaml': '' })}/kustomization.yaml`;
    const text = 'resources:\n- Web.yaml\n- ';
    const { suggestions } = await pathCompletion({ file, text }, text.length);
    expect(suggestions.map(({ label }) => label)).toEqual(['db.yaml']);
  });

  test('is the folder of the code that is debugged', async () => {
    const { matchBuildPaths } = await on('darwin', 'ops/develop/debugger/sources.ts');
    const { mapping } = await matchBuildPaths(
      ['/src/main.go'],
      ['/work/app/main.go'],
      '/Work/App/',
    );
    expect(mapping?.remoteRoot).toBe('/src');
  });
});
