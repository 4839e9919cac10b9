import { chmodSync, existsSync, readFileSync, realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import { runTests } from '@vscode/test-electron';
import { build } from 'esbuild';
import { profileFlags, QUIET_SETTINGS, writeSettings } from '../../../scripts/editor/code-server';
import { findOnPath } from '../../../scripts/machine/processes';
import { adminKubeconfig } from '../cluster';
import { installedExtension } from '../editor/installation';
import { tempFile, tempFolder } from '../files';
import type { HostResult } from './index';

const RUNNER = join(__dirname, 'index.ts');

/** The `code` on PATH is a script that returns at once. The application is near it. */
function desktopEditor(): string | undefined {
  const script = findOnPath('code');
  if (!script || (process.platform === 'linux' && !process.env.DISPLAY)) return undefined;
  return ['../../code', '../../../../MacOS/Code', '../../../../MacOS/Electron']
    .map((path) => join(realpathSync(script), path))
    .find((path) => existsSync(path));
}

function codeServerLauncher(): string {
  const command = [process.execPath, '--import=tsx', join(__dirname, 'launcher.ts')];
  const quoted = command.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ');
  const launcher = tempFile('code', `#!/bin/sh\nexec ${quoted} "$@"\n`);
  chmodSync(launcher, 0o755);
  return launcher;
}

async function bundle(files: string[], outfile: string, report: string): Promise<void> {
  const loaders = files.map(
    (file) => `${JSON.stringify(basename(file))}: () => require(${JSON.stringify(file)})`,
  );
  const contents = `exports.run = () => require('vitest').runFiles({ ${loaders} }, ${JSON.stringify(report)});`;
  await build({
    stdin: { contents, resolveDir: __dirname },
    outfile,
    bundle: true,
    platform: 'node',
    external: ['vscode'],
    alias: { vitest: RUNNER },
  });
}

/** Runs the test files inside the extension host of one editor, with the packaged extension. */
export async function runInExtensionHost(files: string[]): Promise<HostResult[]> {
  const home = tempFolder();
  const [suite, report] = [join(home, 'suite.cjs'), join(home, 'report.json')];
  const profile = { userData: join(home, 'data'), extensions: join(home, 'extensions') };
  await bundle(files, suite, report);
  await writeSettings(profile, QUIET_SETTINGS);
  await runTests({
    vscodeExecutablePath: desktopEditor() ?? codeServerLauncher(),
    extensionDevelopmentPath: installedExtension(),
    extensionTestsPath: suite,
    extensionTestsEnv: { KUBECONFIG: adminKubeconfig() },
    launchArgs: [tempFolder(), ...profileFlags(profile)],
  });
  return JSON.parse(readFileSync(report, 'utf8'));
}
