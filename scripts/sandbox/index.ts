import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { build } from 'esbuild';
import { ROOT } from '../machine/paths';
import { ended, output } from '../machine/processes';
import {
  bundleObstacles,
  debianObstacles,
  installBundle,
  installDebianPackages,
  KUBERNETES,
  prefixOf,
  type CondaBundle,
} from '../machine/programs';
import { removeCgroups } from './cgroups';
import { addressesOf, filesOf, NODES } from './layout';

const DEBIAN_PACKAGES = [
  'busybox-static',
  'containerd',
  'containernetworking-plugins',
  'etcd-server',
  'iptables',
  'openssl',
];

// The shell stays behind as process 1 to reap orphans, which Node does not do.
const IN_NAMESPACES = [
  '--pid',
  '--fork',
  '--mount-proc',
  '--kill-child',
  'sh',
  '-c',
  '"$@"; exit',
  'sh',
];

export interface Sandbox {
  folder: string;
  kubeconfig: string;
  /** Ends every process of the cluster and removes its files. */
  stop: () => Promise<void>;
}

/** Why this machine cannot run a sandbox. Empty if it can. */
export async function sandboxObstacles(): Promise<string[]> {
  if (process.platform !== 'linux') return ['the sandbox cluster runs only on Linux'];
  const obstacles = [...bundleObstacles(KUBERNETES), ...(await debianObstacles(DEBIAN_PACKAGES))];
  if (process.getuid?.() !== 0)
    return ['the sandbox cluster needs root for its kubelets', ...obstacles];
  await output('unshare', [...IN_NAMESPACES, 'true']).catch(() => {
    obstacles.push('unshare cannot make PID and mount namespaces (a container must be privileged)');
  });
  return obstacles;
}

/** Installs what is missing and starts a cluster that lives no longer than this process. */
export async function startSandbox(kubernetes = KUBERNETES, nodes = NODES): Promise<Sandbox> {
  const obstacles = await sandboxObstacles();
  if (obstacles.length > 0) throw new Error(`No sandbox cluster: ${obstacles.join('; ')}.`);
  await installBundle(kubernetes);
  await installDebianPackages(DEBIAN_PACKAGES);

  console.log(
    `Starting a sandbox cluster (Kubernetes ${kubernetes.version} on ${nodes.join(' and ')})`,
  );
  const slot = await freeSlot();
  // Not os.tmpdir(): the folder holds Unix sockets, whose paths must be short.
  const folder = await mkdtemp('/tmp/kubeops-sandbox-');
  const supervisor = await spawnSupervisor(folder, kubernetes, [String(slot), ...nodes]);
  const complaints = text(supervisor.stderr);
  const stop = async () => {
    supervisor.stdin.destroy();
    await ended(supervisor);
    await removeCgroups(folder);
    await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  };

  const failure = await Promise.race([once(supervisor.stdout, 'data'), complaints]);
  if (typeof failure === 'string') {
    const logs = await lastLogLines(folder);
    await stop();
    throw new Error(`The sandbox cluster did not start. ${failure}\n${logs}`);
  }
  return { folder, kubeconfig: filesOf(folder).kubeconfig, stop };
}

async function spawnSupervisor(folder: string, kubernetes: CondaBundle, args: string[]) {
  const script = join(folder, 'supervisor.cjs');
  await mkdir(filesOf(folder).logs);
  await build({
    entryPoints: [join(ROOT, 'scripts/sandbox/supervisor.ts')],
    outfile: script,
    bundle: true,
    platform: 'node',
  });
  const path = [join(prefixOf(kubernetes), 'bin'), process.env.PATH, '/usr/sbin', '/sbin'];
  return spawn('unshare', [...IN_NAMESPACES, process.execPath, script, ...args], {
    cwd: folder,
    // No proxy variables, kubeconfig or ETCD_* settings of the user's.
    env: { PATH: path.join(delimiter), HOME: folder, GOGC: process.env.GOGC },
    // Out of reach of Ctrl-C, so that it is always stop() that ends it.
    detached: true,
  });
}

async function freeSlot(): Promise<number> {
  for (let slot = 1; slot <= 9; slot++) {
    const probe = createServer().listen(addressesOf(slot).etcdPort, '127.0.0.1');
    const listening = await once(probe, 'listening').catch(() => undefined);
    await once(probe.close(), 'close');
    if (listening) return slot;
  }
  throw new Error('Nine sandbox clusters are running already.');
}

async function lastLogLines(folder: string): Promise<string> {
  const { logs } = filesOf(folder);
  const tails = (await readdir(logs)).map(async (name) => {
    const lines = (await readFile(join(logs, name), 'utf8')).trimEnd().split('\n');
    return [`${name}:`, ...lines.slice(-3)].join('\n  ');
  });
  return (await Promise.all(tails)).join('\n');
}
