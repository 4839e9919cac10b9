// Builds dist/. With --debug the bundles stay readable and get source maps. --watch implies it.
import { cp, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build, context } from 'esbuild';
import { thirdPartyNotices } from './scripts/notices.mjs';

const root = import.meta.dirname;
const watching = process.argv.includes('--watch');
const debugging = watching || process.argv.includes('--debug');

const common = {
  absWorkingDir: root,
  bundle: true,
  minify: !debugging,
  sourcemap: debugging,
  metafile: true,
  // The notices file has the licences in full.
  legalComments: 'none',
  logLevel: watching ? 'info' : 'warning',
};

const extension = {
  ...common,
  entryPoints: ['src/extension.ts'],
  outfile: 'dist/extension.js',
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  external: ['vscode'],
};

const webviews = {
  ...common,
  entryPoints: (await readdir(join(root, 'webview'), { recursive: true }))
    .filter((path) => /^[^\\/]+[\\/](main\.ts|worker\.ts|style\.css)$/.test(path))
    .map((path) => join(root, 'webview', path)),
  outbase: 'webview',
  outdir: 'dist/webview',
  format: 'iife',
  target: 'es2022',
  loader: { '.ttf': 'dataurl' },
};

await rm(join(root, 'dist'), { recursive: true, force: true });
// The template engine reads this file from the folder that its own code is in.
const wasm = 'minijinja_js_bg.wasm';
await cp(join(root, 'node_modules/minijinja-js/dist/node', wasm), join(root, 'dist', wasm));

if (watching) {
  for (const options of [extension, webviews]) await (await context(options)).watch();
} else {
  // esbuild has printed the errors by then.
  const results = await Promise.all([build(extension), build(webviews)]).catch(() =>
    process.exit(1),
  );
  const notices = await thirdPartyNotices(
    root,
    results.map(({ metafile }) => metafile),
  );
  await writeFile(join(root, 'dist/THIRD-PARTY-NOTICES.txt'), notices);
}
