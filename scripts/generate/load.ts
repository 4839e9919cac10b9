import { createRequire } from 'node:module';
import { join } from 'node:path';
import { compileFunction } from 'node:vm';
import { build } from 'esbuild';
import type { Area } from '../../src/commands/framework';

/** Declarations import `vscode` for their bodies, which never run here, so any value will do. */
function inert(): unknown {
  return new Proxy(
    function () {
      /* Callable, constructible and extendable. */
    },
    {
      get: (target, key) =>
        key === 'prototype'
          ? (target.prototype as unknown)
          : key === Symbol.toPrimitive
            ? () => ''
            : inert(),
      apply: inert,
      construct: () => inert() as object,
      getPrototypeOf: () => inert() as object,
    },
  );
}

export async function loadAreas(root: string): Promise<readonly Area[]> {
  const { outputFiles } = await build({
    entryPoints: [join(root, 'src/commands/index.ts')],
    bundle: true,
    write: false,
    platform: 'node',
    format: 'cjs',
    packages: 'external',
    logLevel: 'error',
  });
  const requireInstalled = createRequire(join(root, 'package.json'));
  const require = (id: string): unknown => (id === 'vscode' ? inert() : requireInstalled(id));
  const module = { exports: { AREAS: [] as Area[] } };
  const run = compileFunction(outputFiles.map(({ text }) => text).join(''), [
    'require',
    'module',
    '__dirname',
  ]);
  Reflect.apply(run, undefined, [require, module, root]);
  return module.exports.AREAS;
}
