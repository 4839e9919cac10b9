import { copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';
import { ROOT } from '../../../scripts/machine/paths';
import { Wine } from '../../../scripts/machine/wine';
import { adminKubeconfig } from '../cluster';
import { tempFolder } from '../files';
import type { HostResult } from '../host';
import { kubectl } from '../kubectl';
import { serveLinuxPrograms } from './linux-server';

const HOME = 'C:\\kubeops';
const REPORT = `${HOME}\\report.json`;
const KUBECONFIG = `${HOME}\\kubeconfig`;
const TASKKILL = 'C:\\windows\\system32\\taskkill';

async function bundle(files: string[], outdir: string): Promise<void> {
  const options = {
    absWorkingDir: ROOT,
    bundle: true,
    platform: 'node',
    logLevel: 'error',
  } as const;
  const loaders = files.map(
    (file) => `${JSON.stringify(basename(file))}: () => require(${JSON.stringify(file)})`,
  );
  const contents = `require('vitest').runFiles({ ${loaders} }, process.argv[2]).then(() => process.exit());`;
  await build({
    ...options,
    stdin: { contents, resolveDir: __dirname },
    outfile: join(outdir, 'suite.js'),
    alias: { vitest: join(__dirname, '../host/index.ts') },
  });
  const entryPoints = {
    'stand-ins': join(__dirname, 'stand-ins.ts'),
    'yaml-worker': 'src/ops/manifest/yaml/worker.ts',
    'helm-cleanup': 'src/ops/helm/cleanup.ts',
    mcp: 'src/mcp/main.ts',
  };
  await build({ ...options, entryPoints, outdir });
  const schemas = 'built-in-schemas.json';
  copyFileSync(join(ROOT, 'src/ops/schema', schemas), join(outdir, schemas));
}

/** Runs the test files in one process of Windows' Node, on a Windows that is made for this run. */
export async function runUnderWine(files: string[]): Promise<HostResult[]> {
  const folder = tempFolder();
  const wine = new Wine(folder);
  const linux = await serveLinuxPrograms(wine);
  try {
    await wine.boot();
    await bundle(files, wine.pathOf(HOME));
    const kubeconfig = await kubectl(
      `--kubeconfig=${adminKubeconfig()}`,
      'config',
      'view',
      '--minify',
      '--flatten',
    );
    writeFileSync(wine.pathOf(KUBECONFIG), kubeconfig);
    // Wine 8's own taskkill ignores /t.
    rmSync(wine.pathOf(`${TASKKILL}.exe`));
    writeFileSync(
      wine.pathOf(`${TASKKILL}.cmd`),
      `@"${wine.nodePath}" ${HOME}\\stand-ins.js taskkill %*\r\n`,
    );
    await wine.node([`${HOME}\\suite.js`, REPORT], {
      KUBEOPS_TEST_KUBECONFIG: KUBECONFIG,
      KUBEOPS_TEST_LINUX: linux.url,
    });
    return JSON.parse(readFileSync(wine.pathOf(REPORT), 'utf8'));
  } finally {
    linux.close();
    await wine.stop();
    // It takes 700 MB, and other tiers follow.
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
