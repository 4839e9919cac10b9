// Builds dist/. With --debug the bundles stay readable and get source maps. --watch implies it.
import { cp, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build, context } from 'esbuild';
import {
  importUncopied,
  loadOnFirstUse,
  splitCommonJs,
  zodInEnglish,
} from './scripts/bundling.mjs';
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

const LIBRARIES = [
  'cronstrue',
  'cross-spawn',
  'fastest-levenshtein',
  'js-yaml',
  'picomatch',
  're2js',
  'socks',
  'zod',
  'tar-stream',
  'ws',
  'yaml',
];

const layers = (await readdir(join(root, 'src/ops'), { withFileTypes: true }))
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => name);

/** Each is a bundle of its own, as even code that never runs would be parsed during activation. */
const parts = Object.fromEntries([
  ...LIBRARIES.map((name) => [name, name]),
  ...layers.map((name) => [`ops-${name}`, join(root, 'src/ops', name)]),
]);

const core = {
  ...common,
  entryPoints: {
    'yaml-worker': 'src/ops/manifest/yaml/worker.ts',
    'helm-cleanup': 'src/ops/helm/cleanup.ts',
    'log-worker': 'src/pages/logs/worker.ts',
    ...parts,
  },
  outdir: 'dist',
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  // Its main file finds its parts in a way that no bundler can follow.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  // `import()` becomes `require()`, which every extension host supports.
  supported: { 'dynamic-import': false },
  plugins: [loadOnFirstUse(parts), zodInEnglish()],
};

const extension = {
  ...core,
  entryPoints: ['src/extension.ts'],
  // One file keeps its source map.
  plugins: [importUncopied('vscode'), ...core.plugins, ...(debugging ? [] : [splitCommonJs()])],
};

/** It is copied out of the extension's folder, so it is one file that needs no other. */
const mcp = { ...core, entryPoints: { mcp: 'src/mcp/main.ts' }, plugins: [] };

const webviews = {
  ...common,
  entryPoints: (await readdir(join(root, 'webview'), { recursive: true }))
    .filter((path) => /^[^\\/]+[\\/]((main|charts)\.ts|(style|charts)\.css)$/.test(path))
    .map((path) => join(root, 'webview', path)),
  outbase: 'webview',
  outdir: 'dist/webview',
  format: 'iife',
  target: 'es2022',
  // All pages share the icons' font, and none waits for it.
  loader: { '.ttf': 'file' },
};

const builds = [extension, core, mcp, webviews];

await rm(join(root, 'dist'), { recursive: true, force: true });
const schemas = 'built-in-schemas.json';
await cp(join(root, 'src/ops/schema', schemas), join(root, 'dist', schemas));
// Or else Node would parse the extension's long package.json to learn this.
await writeFile(join(root, 'dist/package.json'), '{ "type": "commonjs" }\n');

if (watching) {
  for (const options of builds) await (await context(options)).watch();
} else {
  // esbuild has printed the errors by then.
  const results = await Promise.all(builds.map((options) => build(options))).catch(() =>
    process.exit(1),
  );
  const notices = await thirdPartyNotices(
    root,
    results.map(({ metafile }) => metafile),
  );
  await writeFile(join(root, 'dist/THIRD-PARTY-NOTICES.txt'), notices);
}
