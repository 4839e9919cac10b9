// Runs *.windows.ts in Windows' own Node under Wine, then reports each result as a test.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runUnderWine } from '../support/windows/run';

const wanted = process.env.KUBEOPS_TEST_WINDOWS ?? '';
const files = readdirSync(__dirname)
  .filter((name) => name.endsWith('.windows.ts') && name.includes(wanted))
  .map((name) => join(__dirname, name));

for (const { file, name, milliseconds, failure } of await runUnderWine(files)) {
  test(`${file}: ${name} (${milliseconds} ms)`, () => {
    if (failure) expect.fail(failure);
  });
}
