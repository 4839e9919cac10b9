import { readdirSync } from 'node:fs';
import { join } from 'node:path';

/** The folder that the editor unpacked this run's .vsix into. */
export function installedExtension(): string {
  const extensions = process.env.KUBEOPS_TEST_EXTENSIONS!;
  return join(
    extensions,
    readdirSync(extensions).find((name) => name.startsWith('kubeops.kubeops-'))!,
  );
}
