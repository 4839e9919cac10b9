// Windows' own Node, under Wine.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, open, readFile, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import {
  bundleObstacles,
  debianObstacles,
  installBundle,
  installDebianPackages,
  programOf,
  WINDOWS_NODE,
} from './programs';

const PACKAGES = ['wine', 'wine64'];
const LONGEST_RUN_MS = 300_000;

export async function wineObstacles(): Promise<string[]> {
  if (process.platform !== 'linux' || process.arch !== 'x64')
    return ['Wine is run only on Linux for x86-64'];
  return [...(await debianObstacles(PACKAGES)), ...bundleObstacles(WINDOWS_NODE)];
}

export async function installWine(): Promise<void> {
  await installDebianPackages(PACKAGES);
  await installBundle(WINDOWS_NODE);
}

/** A Windows of its own in an empty folder, with the drives C: and D:. */
export class Wine {
  /** The drive Z: is this machine's root. */
  readonly nodePath = `Z:${programOf(WINDOWS_NODE, 'node.exe').replaceAll('/', '\\')}`;

  constructor(private readonly folder: string) {}

  /** Where a Windows path is on this machine. */
  pathOf(path: string): string {
    const drive = `drive_${path.charAt(0).toLowerCase()}`;
    return join(this.folder, 'prefix', drive, path.slice(2).replaceAll('\\', '/'));
  }

  async boot(): Promise<void> {
    // The first command makes the whole Windows. Node refuses to start on the Windows 7 that Wine 8 claims to be.
    await this.#run('wine', ['winecfg', '/v', 'win10']);
    await mkdir(this.pathOf('D:'));
    await symlink('../drive_d', join(this.folder, 'prefix/dosdevices/d:'));
  }

  node(args: string[], env: Record<string, string>): Promise<void> {
    return this.#run('wine', [this.nodePath, ...args], env);
  }

  /** Ends every process of this Windows, and waits until its server has gone. */
  async stop(): Promise<void> {
    // It fails if the server has already ended by itself.
    await this.#run('wineserver', ['--kill']).catch(() => undefined);
    await this.#run('wineserver', ['--wait']);
  }

  async #run(program: string, args: string[], variables = {}): Promise<void> {
    const env = {
      PATH: process.env.PATH,
      HOME: this.folder,
      TMPDIR: this.folder,
      LANG: 'C.UTF-8',
      WINEPREFIX: join(this.folder, 'prefix'),
      WINEDEBUG: '-all',
      // Wine would offer to download .NET and a browser, and add itself to the desktop's menus.
      WINEDLLOVERRIDES: 'mscoree,mshtml,winemenubuilder.exe=',
      // Nor may it ask this machine's services for printers and disks.
      CUPS_SERVER: join(this.folder, 'none'),
      DBUS_SYSTEM_BUS_ADDRESS: `unix:path=${join(this.folder, 'none')}`,
      ...variables,
    };
    // Node under Wine cannot use a Unix pipe as a standard stream.
    const logFile = join(this.folder, 'wine.log');
    const log = await open(logFile, 'a');
    const child = spawn(program, args, {
      cwd: this.folder,
      env,
      stdio: ['ignore', log.fd, log.fd],
      timeout: LONGEST_RUN_MS,
      killSignal: 'SIGKILL',
    });
    const [code, signal] = (await once(child, 'exit').finally(() => log.close())) as unknown[];
    if (code === 0) return;
    const said = await readFile(logFile, 'utf8');
    throw new Error(`${program} ${args.join(' ')} ended with ${String(code ?? signal)}.\n${said}`);
  }
}
