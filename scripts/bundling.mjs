import { writeFile } from 'node:fs/promises';
import { relative, resolve } from 'node:path';
import { transform } from 'esbuild';

/**
 * An esbuild plugin that leaves parts out of a bundle. `parts` gives each one's entry (a package, or
 * the absolute path of a folder) by the name of its own bundle, which lies beside this one. A part
 * is read on `import()`, or for a static import, when one of its exports is first used.
 */
export function loadOnFirstUse(parts) {
  const names = new Map(Object.entries(parts).map(([name, entry]) => [entry, name]));
  return {
    name: 'first-use',
    setup(plugin) {
      plugin.onResolve({ filter: /^/, namespace: 'first-use' }, ({ path }) => ({
        path,
        external: true,
      }));
      plugin.onResolve({ filter: /^/ }, ({ path, kind, resolveDir }) => {
        const name = names.get(path.startsWith('.') ? resolve(resolveDir, path) : path);
        if (!name || kind === 'entry-point') return undefined;
        return kind === 'dynamic-import'
          ? { path: `./${name}.js`, external: true }
          : { path: name, namespace: 'first-use' };
      });
      // The exports are inherited, or else each file that imports them would wrap them in getters of
      // its own. Once read, one is a plain value, so a call across parts costs no more than any other.
      plugin.onLoad({ filter: /^/, namespace: 'first-use' }, ({ path: name }) => ({
        contents: `
          const get = (_, name) => {
            const part = require('./${name}.js');
            const value = name === 'default' && !part.__esModule ? part : part[name];
            Object.defineProperty(shared, name, { value });
            return value;
          };
          const shared = Object.create(new Proxy({}, { get }), { __esModule: { value: true } });
          module.exports = Object.create(shared);`,
      }));
    },
  };
}

/**
 * An esbuild plugin that makes the exports of an external module inherited ones. Otherwise each
 * `import * as` would make its own copy of them all, and `vscode` has hundreds.
 */
export function importUncopied(name) {
  return {
    name: 'uncopied',
    setup(build) {
      build.onResolve({ filter: new RegExp(`^${name}$`) }, ({ path, namespace }) =>
        namespace === 'uncopied' ? { path, external: true } : { path, namespace: 'uncopied' },
      );
      build.onLoad({ filter: /^/, namespace: 'uncopied' }, () => ({
        contents: `module.exports = Object.create(require('${name}'));`,
      }));
    },
  };
}

/**
 * An esbuild plugin that gives each `import()` of our own code a file of its own. esbuild splits only
 * ES modules, which an extension host cannot load, so each file is turned into CommonJS afterwards.
 */
export function splitCommonJs() {
  return {
    name: 'split-common-js',
    setup(plugin) {
      const { absWorkingDir, minify, target } = plugin.initialOptions;
      Object.assign(plugin.initialOptions, {
        format: 'esm',
        splitting: true,
        write: false,
        supported: {},
        chunkNames: 'extension-[hash]',
      });
      // esbuild makes a file for each set of importers. If all of them import the main entry, then
      // what that needs is one file, where it would be dozens.
      const [main] = plugin.initialOptions.entryPoints;
      plugin.onResolve({ filter: /^\./ }, ({ path, kind, resolveDir }) =>
        kind === 'dynamic-import'
          ? { path: relative(absWorkingDir, resolve(resolveDir, path)), namespace: 'later' }
          : undefined,
      );
      plugin.onLoad({ filter: /^/, namespace: 'later' }, ({ path }) => ({
        contents: `import './${main}'; export * from ${JSON.stringify(`./${path}`)};`,
        resolveDir: absWorkingDir,
      }));
      plugin.onEnd(async ({ outputFiles = [] }) => {
        for (const { path, text } of outputFiles) {
          const options = {
            format: 'cjs',
            platform: 'node',
            supported: { 'dynamic-import': false },
            minify,
            target,
          };
          await writeFile(path, (await transform(text, options)).code);
        }
      });
    },
  };
}

/** An esbuild plugin that leaves out zod's messages in other languages, which are half of its size. */
export function zodInEnglish() {
  return {
    name: 'zod-in-english',
    setup(plugin) {
      plugin.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
        contents: "export { default as en } from './en.js';",
      }));
    },
  };
}
