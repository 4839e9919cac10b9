import { cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { installExtension } from '../../../scripts/editor/code-server';
import { tempFolder } from '../files';

/** Installs `vsix` as a user would, into a new extensions folder, and puts the bridge beside it. */
export async function installWithBridge(vsix: string): Promise<string> {
  const extensions = tempFolder();
  await installExtension({ userData: tempFolder(), extensions }, vsix);
  // Without its index, the editor takes every folder here for an installed extension.
  rmSync(join(extensions, 'extensions.json'));
  cpSync(join(__dirname, 'bridge'), join(extensions, 'kubeops.test-bridge-1.0.0'), {
    recursive: true,
  });
  return extensions;
}

/** The folder that the editor unpacked this run's .vsix into. */
export function installedExtension(): string {
  const extensions = process.env.KUBEOPS_TEST_EXTENSIONS!;
  return join(
    extensions,
    readdirSync(extensions).find((name) => name.startsWith('kubeops.kubeops-'))!,
  );
}
