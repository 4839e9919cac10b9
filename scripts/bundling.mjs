/**
 * An esbuild plugin that leaves `libraries` out of a bundle. Each is read from `<name>.js` beside
 * it: on `import()`, or for a static import, when one of its exports is first used.
 */
export function loadOnFirstUse(libraries) {
  return {
    name: 'first-use',
    setup(build) {
      build.onResolve({ filter: /^[^.]/ }, ({ path, kind }) => {
        if (!libraries.includes(path)) return undefined;
        return kind === 'dynamic-import'
          ? { path: `./${path}.js`, external: true }
          : { path, namespace: 'first-use' };
      });
      build.onResolve({ filter: /^\./, namespace: 'first-use' }, ({ path }) => ({
        path,
        external: true,
      }));
      build.onLoad({ filter: /^/, namespace: 'first-use' }, async ({ path }) => ({
        contents: `
          let library;
          for (const name of ${JSON.stringify(Object.keys(await import(path)))}) {
            const get = () => (library ??= require('./${path}.js'))[name];
            Object.defineProperty(exports, name, { enumerable: true, get });
          }`,
      }));
    },
  };
}

/**
 * An esbuild plugin that routes every import of an external module through one file. Otherwise each
 * `import * as` would make its own copy of all the exports, and `vscode` has hundreds.
 */
export function importOnce(name) {
  return {
    name: 'import-once',
    setup(build) {
      build.onResolve({ filter: new RegExp(`^${name}$`) }, ({ path, namespace }) =>
        namespace === 'import-once' ? { path, external: true } : { path, namespace: 'import-once' },
      );
      build.onLoad({ filter: /^/, namespace: 'import-once' }, () => ({
        contents: `export * from '${name}';`,
      }));
    },
  };
}
