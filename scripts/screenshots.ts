/** Remakes the README's pictures. They are steps of the story test, so they show what really runs. */
import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ROOT } from './machine/paths';
import { main, run } from './machine/processes';

const STEPS = ['logs', 'patch'];

main(async () => {
  await run(process.execPath, [
    join(ROOT, 'node_modules/vitest/vitest.mjs'),
    'run',
    'test/editor/story.serial.test.ts',
  ]);
  for (const step of STEPS) {
    await copyFile(
      join(ROOT, 'test-results', `story-${step}.png`),
      join(ROOT, 'docs/images', `${step}.png`),
    );
  }
});
