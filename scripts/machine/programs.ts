import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { CACHE } from './paths';
import { findOnPath, output, run } from './processes';

/** Pinned conda-forge packages, installed together into one folder of the cache. */
export interface CondaBundle {
  name: string;
  version: string;
  packages: string[];
  programs: string[];
  /** Set if it is not for this machine. */
  platform?: 'win-64';
}

export const KUBERNETES: CondaBundle = {
  name: 'kubernetes',
  version: '1.34.3',
  packages: ['kubernetes-server', 'kubernetes-node', 'kubernetes-client'],
  programs: ['kube-apiserver', 'kubelet', 'kubectl'],
};

export const CODE_SERVER: CondaBundle = {
  name: 'code-server',
  version: '4.114.0',
  packages: ['code-server'],
  programs: ['code-server'],
};

/** The oldest that conda-forge has of the versions that Kube Ops supports. */
export const OLDEST = {
  kubernetes: { ...KUBERNETES, version: '1.29.4' },
  codeServer: { ...CODE_SERVER, version: '4.99.4' },
};

/** Each major version that Kube Ops runs. */
export const HELMS: readonly CondaBundle[] = ['3.19.0', '4.2.0'].map((version) => ({
  name: 'helm',
  version,
  packages: ['kubernetes-helm'],
  programs: ['helm'],
}));

export const WINDOWS_NODE: CondaBundle = {
  name: 'node-windows',
  version: '20.20.0',
  packages: ['nodejs'],
  programs: ['node.exe'],
  platform: 'win-64',
};

const single = (name: string, version: string, program: string): CondaBundle => ({
  name,
  version,
  packages: [name],
  programs: [program],
});

/** The debug servers that Attach Debugger is tested with, and the compiler of a program for Delve. */
export const DEBUGGERS = {
  debugpy: single('debugpy', '1.8.22', 'python'),
  delve: single('delve', '1.26.0', 'dlv'),
  go: single('go-nocgo', '1.25.10', 'go'),
  java: single('openjdk', '21.0.10', 'java'),
};

export function prefixOf({ name, version }: CondaBundle): string {
  return join(CACHE, `${name}-${version}`);
}

export function programOf(bundle: CondaBundle, program: string): string {
  return join(prefixOf(bundle), bundle.platform ? '' : 'bin', program);
}

function isInstalled(bundle: CondaBundle): boolean {
  return bundle.programs.every((program) => existsSync(programOf(bundle, program)));
}

/** The pinned kubectl if it is installed, else the user's. */
export function findKubectl(): string | undefined {
  return isInstalled(KUBERNETES) ? programOf(KUBERNETES, 'kubectl') : findOnPath('kubectl');
}

/** What stands in the way of `installBundle`, in words. */
export function bundleObstacles(bundle: CondaBundle): string[] {
  if (isInstalled(bundle) || findOnPath('micromamba')) return [];
  return [`micromamba is not on PATH, and it is needed to install ${bundle.name}`];
}

export async function installBundle(bundle: CondaBundle): Promise<void> {
  if (isInstalled(bundle)) return;
  const prefix = prefixOf(bundle);
  const pins = bundle.packages.map((name) => `${name}=${bundle.version}`);
  console.log(`Installing ${pins.join(', ')} from conda-forge into ${prefix}`);
  // micromamba refuses a folder that an interrupted installation has left.
  await rm(prefix, { recursive: true, force: true });
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  const platform = bundle.platform ? ['--platform', bundle.platform] : [];
  await run('micromamba', [
    'create',
    '--yes',
    '--prefix',
    prefix,
    ...channel,
    ...platform,
    ...pins,
  ]);
}

async function absentDebianPackages(names: string[]): Promise<string[]> {
  const states = await Promise.all(
    names.map((name) =>
      output('dpkg-query', ['--show', '--showformat=${db:Status-Status}', name]).catch(() => ''),
    ),
  );
  return names.filter((_, index) => states[index] !== 'installed');
}

/** What stands in the way of `installDebianPackages`, in words. */
export async function debianObstacles(names: string[]): Promise<string[]> {
  const absent = (await absentDebianPackages(names)).join(', ');
  if (!absent) return [];
  if (!findOnPath('apt-get')) return [`there is no apt-get to install ${absent}`];
  return process.getuid?.() === 0 ? [] : [`installing ${absent} with apt-get needs root`];
}

export async function installDebianPackages(names: string[]): Promise<void> {
  const absent = await absentDebianPackages(names);
  if (absent.length === 0) return;
  console.log(`Installing ${absent.join(', ')} with apt-get`);
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  await run('apt-get', ['update', '--quiet'], { env });
  await run('apt-get', ['install', '--yes', '--quiet', '--no-install-recommends', ...absent], {
    env,
  });
}

/**
 * Gives the folder of a Debian package's programs. The package is unpacked into the cache and not
 * installed, because installing a server would also start it as a service.
 */
export async function unpackDebianPackage(name: string): Promise<string> {
  const prefix = join(CACHE, `debian-${name}`);
  if (!existsSync(prefix)) {
    console.log(`Unpacking Debian's ${name} into ${prefix}`);
    await mkdir(CACHE, { recursive: true });
    const folder = await mkdtemp(`${prefix}-`);
    const download = () => output('apt-get', ['download', name], folder);
    try {
      // A new machine has no lists of packages yet.
      await download().catch(() => run('apt-get', ['update', '--quiet']).then(download));
      await output('dpkg-deb', ['--extract', ...(await readdir(folder)), 'files'], folder);
      await rename(join(folder, 'files'), prefix);
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }
  return join(prefix, 'usr/bin');
}
