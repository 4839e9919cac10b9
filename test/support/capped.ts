import { execFile } from 'node:child_process';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { expect } from 'vitest';
import { ROOT } from '../../scripts/machine/paths';
import { tempFile, tempFolder } from './files';

const MOST_MB = 600;
/** On the processor, which other processes do not add to. */
const MOST_SECONDS = 6;
const KILLED_AFTER_MS = 25_000;
const LAYERS = [
  'chart',
  'connection',
  'health',
  'helm/record',
  'language',
  'manifest',
  'project',
  'schema',
];

let bundled: Promise<string> | undefined;

/** One file with the core's layers, as a process that went through tsx would spend its cap on that. */
export function bundledCore(): Promise<string> {
  return (bundled ??= (async () => {
    const outdir = tempFolder();
    const exports = LAYERS.map((layer) => `export * from '${join(ROOT, 'src/ops', layer)}';`);
    const core = tempFile('core.ts', exports.join('\n'));
    const worker = join(ROOT, 'src/ops/manifest/yaml/worker.ts');
    await build({
      entryPoints: { core, 'yaml-worker': worker },
      outdir,
      bundle: true,
      platform: 'node',
    });
    const schemas = 'built-in-schemas.json';
    copyFileSync(join(ROOT, 'src/ops/schema', schemas), join(outdir, schemas));
    return join(outdir, 'core.js');
  })());
}

/**
 * Runs `work(core, argument)` in a process of its own, and fails if that takes too much memory or
 * time. It travels as text, so it sees no variable of the caller. Gives its value, or its error's message.
 */
export async function capped<A>(work: (core, argument: A) => unknown, argument?: A) {
  const script = tempFile(
    'capped.cjs',
    `const core = require(${JSON.stringify(await bundledCore())});
    const signal = new AbortController().signal;
    (async () => (${work})({ ...core, signal }, ${JSON.stringify(argument)}))()
      .catch((error) => (error.code ?? error.name) + ': ' + error.message)
      .then((result) => console.log(JSON.stringify({ result, ...process.resourceUsage() })));`,
  );
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [`--max-old-space-size=${MOST_MB}`, script],
    { timeout: KILLED_AFTER_MS, killSignal: 'SIGKILL' },
  );
  const { result, maxRSS, userCPUTime } = JSON.parse(stdout);
  expect(maxRSS / 1024, 'megabytes').toBeLessThan(MOST_MB);
  expect(userCPUTime / 1e6, 'seconds').toBeLessThan(MOST_SECONDS);
  return result;
}
