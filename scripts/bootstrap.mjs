// Installs the dependencies if they are missing or outdated, then runs the script that is
// its first argument. It has to work in a fresh clone, so it imports only Node's own modules.
import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

const root = join(import.meta.dirname, '..');
const modules = join(root, 'node_modules');

function packagesIn(lockFile) {
  return existsSync(lockFile) ? JSON.parse(readFileSync(lockFile, 'utf8')).packages : {};
}

function needsInstalling() {
  // A linked folder belongs to another checkout, and `npm ci` would empty it.
  if (lstatSync(modules, { throwIfNoEntry: false })?.isSymbolicLink()) return false;
  const installed = packagesIn(join(modules, '.package-lock.json'));
  return Object.entries(packagesIn(join(root, 'package-lock.json'))).some(
    ([path, { version, optional }]) => path && !optional && installed[path]?.version !== version,
  );
}

if (needsInstalling()) {
  console.log('Installing the dependencies with npm ci');
  const install = 'npm ci --include=dev --ignore-scripts --no-audit --no-fund';
  const { status } = spawnSync(install, { cwd: root, shell: true, stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

const [script] = process.argv.splice(2, 1);
await import('tsx');
await import(pathToFileURL(join(root, script)).href);
