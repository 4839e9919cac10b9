// The run has packaged the .vsix and installed it with the editor's own installer, outside the checkout.
import { existsSync, readdirSync, readFileSync, renameSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { addBridge } from '../../scripts/editor/window';
import { ROOT } from '../../scripts/machine/paths';
import { output } from '../../scripts/machine/processes';
import { freshNamespace, tempFolder } from '../support';
import { startEditor } from '../support/editor';
import { installedExtension } from '../support/editor/installation';

const folder = installedExtension();
const read = (path: string) => readFileSync(join(folder, path), 'utf8');
const shipped = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) =>
  statSync(join(folder, path)).isFile(),
);

test('the package holds only what runs, and what describes it', () => {
  const runs = /^dist\/.+\.(js|json|css|ttf)$|^media\//;
  const describes =
    /^(package\.json|\.vsixmanifest|readme\.md|changelog\.md|LICENSE\.txt|dist\/THIRD-PARTY-NOTICES\.txt)$/i;
  expect(shipped.filter((path) => !runs.test(path) && !describes.test(path))).toEqual([]);
  expect(read('LICENSE.txt')).toContain('MIT License');
});

test('every file that package.json names is in the package', () => {
  const named = read('package.json').match(/(?<=")(\.\/)?(dist|media)\/[^"]+/g)!;
  expect(named).toContain('media/icon.png');
  expect(named.filter((path) => !existsSync(join(folder, path)))).toEqual([]);
});

test('the notices have the licences of bundled packages, and of no others', () => {
  const notices = read('dist/THIRD-PARTY-NOTICES.txt');
  expect(notices).toMatch(/^yaml [\d.]+ \(ISC\)\n\nCopyright/m);
  expect(notices).toMatch(/^ws [\d.]+ \(MIT\)\n\nCopyright/m);
  expect(notices).not.toMatch(/^vitest /m);
});

/** What `npm install <git URL>` makes of the last commit, as an editor's only extension. */
async function installFromGit() {
  const project = tempFolder({ 'package.json': '{}' });
  const flags = ['--prefer-offline', '--no-audit', '--no-fund'];
  await output('npm', ['install', `--prefix=${project}`, ...flags, `git+${pathToFileURL(ROOT)}`]);
  const extensions = tempFolder();
  const path = join(extensions, 'kubeops');
  renameSync(join(project, 'node_modules/kubeops'), path);
  await addBridge(extensions);
  return { extensions, path };
}

test.for([
  ['the .vsix', async () => ({ extensions: undefined, path: folder })],
  ['a git URL', installFromGit],
])(
  'a clean editor with no kubectl applies the example, installed from %s',
  { timeout: 400_000 },
  async ([, install], context) => {
    const { extensions, path } = await install();
    const { name: namespace, kubectl } = await freshNamespace(context, 'installed');
    const example = (name: string) =>
      readFileSync(join(ROOT, 'examples/k8s', name), 'utf8').replaceAll(
        'namespace: shop',
        `namespace: ${namespace}`,
      );
    const editor = await startEditor(context, {
      files: { 'k8s/pages.yaml': example('pages.yaml'), 'k8s/web.yaml': example('web.yaml') },
      env: { PATH: '' },
      extensions,
    });
    expect(
      await editor.evaluate(
        (vscode) => vscode.extensions.getExtension('kubeops.kubeops')!.extensionPath,
      ),
    ).toBe(path);

    const loaded = await editor.evaluate(async ({ extensions }) => {
      await extensions.getExtension('kubeops.kubeops')!.activate();
      return Object.keys(require.cache);
    });
    // A new profile opens a JSON document of its own, which the manifest layer has a look at.
    const bundles = loaded.filter(
      (file) =>
        file.startsWith(join(path, 'dist')) && !/^ops-(model|manifest)/.test(basename(file)),
    );
    expect(bundles.filter((file) => !basename(file).startsWith('extension'))).toEqual([]);
    const bytes = bundles.reduce((sum, file) => sum + statSync(file).size, 0);
    expect(bytes, 'What activation loads').toBeLessThan(200_000);

    const outcomes = await editor.command('kubeops.apply', {
      source: join(editor.workspace, 'k8s'),
      wait: true,
      timeout: 90,
    });
    expect(outcomes).toMatchObject(Array(4).fill({ action: 'created' }));
    expect(
      await kubectl('exec', 'deployment/web', '--', 'wget', '-qO-', '127.0.0.1:8080'),
    ).toContain('Welcome to the shop');
    await expect
      .poll(() => editor.tree.read(['default', namespace, 'Deployments', 'web']))
      .toMatchObject({ description: expect.stringContaining('2/2') });
  },
);
