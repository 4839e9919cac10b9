import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

/** Activation can be timed only if the editor has not done it by itself. */
export async function leaveInactiveAtStart(extensions: string): Promise<void> {
  for (const name of await readdir(extensions)) {
    if (!name.startsWith('kubeops.kubeops-')) continue;
    const file = join(extensions, name, 'package.json');
    const manifest = JSON.parse(await readFile(file, 'utf8')) as { activationEvents: string[] };
    const activationEvents = manifest.activationEvents.filter((on) => on !== 'onStartupFinished');
    await writeFile(file, JSON.stringify({ ...manifest, activationEvents }));
  }
}
