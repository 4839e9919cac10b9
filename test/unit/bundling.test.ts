import { createRequire } from 'node:module';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { loadOnFirstUse } from '../../scripts/bundling.mjs';
import { tempFolder } from '../support/files';

test('a library in a bundle of its own loads on first use, by any form of import', async () => {
  const folder = tempFolder({
    'main.ts': `
      import picomatch, { isMatch } from 'picomatch';
      export const matches = () => [picomatch('*.a')('x.a'), isMatch('x.b', '*.a')];`,
  });
  await build({
    entryPoints: { main: join(folder, 'main.ts'), picomatch: 'picomatch' },
    outdir: folder,
    bundle: true,
    platform: 'node',
    plugins: [loadOnFirstUse({ picomatch: 'picomatch' })],
  });
  const require = createRequire(join(folder, 'main.js'));
  const isLoaded = () => require.resolve('./picomatch.js') in require.cache;
  const { matches } = require('./main.js');
  expect(isLoaded()).toBe(false);
  expect(matches()).toEqual([true, false]);
  expect(isLoaded()).toBe(true);
});
