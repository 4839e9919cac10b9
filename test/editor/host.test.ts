// Runs host/*.host.ts through @vscode/test-electron, then reports each result as a test.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runInExtensionHost } from '../support/host/run';

const folder = join(__dirname, 'host');
const files = readdirSync(folder)
  .filter((name) => name.endsWith('.host.ts') && name.includes(process.env.KUBEOPS_TEST_HOST ?? ''))
  .map((name) => join(folder, name));

for (const { file, name, milliseconds, failure } of await runInExtensionHost(files)) {
  test(`${file}: ${name} (${milliseconds} ms)`, () => {
    if (failure) expect.fail(failure);
  });
}
