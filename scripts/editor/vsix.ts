import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createVSIX } from '@vscode/vsce';
import { ROOT } from '../machine/paths';
import { run } from '../machine/processes';

/** Builds the extension, writes `kubeops-<version>.vsix` into `folder`, and returns its path. */
export async function packageExtension(folder: string, { debug = false } = {}): Promise<string> {
  await run(process.execPath, [join(ROOT, 'esbuild.mjs'), ...(debug ? ['--debug'] : [])]);
  const { name, version, repository } = JSON.parse(
    await readFile(join(ROOT, 'package.json'), 'utf8'),
  ) as {
    name: string;
    version: string;
    repository?: unknown;
  };
  const packagePath = join(folder, `${name}-${version}.vsix`);
  await createVSIX({
    cwd: ROOT,
    packagePath,
    // They are all in the bundle.
    dependencies: false,
    allowMissingRepository: true,
    // The Marketplace can show the README's pictures and pages only from a public repository.
    rewriteRelativeLinks: repository !== undefined,
  });
  return packagePath;
}
