import { cp, mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { installEditor } from '../../../scripts/editor/browser';
import { installExtension } from '../../../scripts/editor/code-server';
import { packageExtension } from '../../../scripts/editor/vsix';

/** Packages the extension and installs it, once for the whole run. */
export default async function setup() {
  await installEditor();
  const userData = await mkdtemp(join(process.env.KUBEOPS_TEST_TEMP!, 'install-'));
  const extensions = join(userData, 'extensions');
  const vsix = await packageExtension(userData);
  await installExtension({ userData, extensions }, vsix);
  // Without its index, the editor takes every folder here for an installed extension.
  await rm(join(extensions, 'extensions.json'));
  await cp(join(__dirname, '../editor/bridge'), join(extensions, 'kubeops.test-bridge-1.0.0'), {
    recursive: true,
  });
  process.env.KUBEOPS_TEST_VSIX = vsix;
  process.env.KUBEOPS_TEST_EXTENSIONS = extensions;
}
