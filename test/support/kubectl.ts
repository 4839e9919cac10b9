import { execFile, execFileSync } from 'node:child_process';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findKubectl } from '../../scripts/machine/programs';
import { adminKubeconfig } from './cluster';
import { onLinux } from './windows/linux';

export const KUBECTL = findKubectl() ?? 'kubectl';

function environment() {
  return {
    ...process.env,
    KUBECONFIG: adminKubeconfig(),
    KUBECACHEDIR: join(process.env.KUBEOPS_TEST_TEMP ?? tmpdir(), 'kubectl-cache'),
    KUBERC: 'off',
  };
}

function run(args: string[], stdin: string | Uint8Array = ''): Promise<string> {
  if (process.env.KUBEOPS_TEST_LINUX) return runFromWine(args, String(stdin));
  const env = environment();
  return new Promise((resolve, reject) => {
    const child = execFile(KUBECTL, args, { env, maxBuffer: Infinity }, (error, stdout) =>
      error ? reject(Object.assign(error, { stdout })) : resolve(stdout),
    );
    // kubectl may end without reading its input. Its exit code tells the story then.
    child.stdin!.on('error', () => {}).end(stdin);
  });
}

async function runFromWine(args: string[], stdin: string): Promise<string> {
  const { code, stdout, stderr } = await onLinux({ program: 'kubectl', args, stdin });
  if (code !== 0) throw new Error(`kubectl ${args.join(' ')}: ${stderr}`);
  return stdout;
}

/** Objects, or YAML or JSON text. */
type Manifest = object | object[] | string;

function textOf(manifest: Manifest): string {
  if (typeof manifest === 'string') return manifest;
  return JSON.stringify(
    Array.isArray(manifest) ? { apiVersion: 'v1', kind: 'List', items: manifest } : manifest,
  );
}

/** kubectl as the administrator, with `flags` before every call's own arguments. */
export function kubectlWith(...flags: string[]) {
  const call = (...args: string[]) => run([...flags, ...args]);
  const stdin = (input: string | Uint8Array, ...args: string[]) => run([...flags, ...args], input);
  const json = async (...args: string[]) =>
    JSON.parse((await call(...args, '--output=json')) || 'null');
  return Object.assign(call, {
    stdin,
    json,
    /** Holds this process, and so all of its streams, until kubectl has ended. */
    blocking: (...args: string[]) =>
      execFileSync(KUBECTL, [...flags, ...args], { env: environment(), encoding: 'utf8' }),
    /** The object, or null. */
    get: (kind: string, name: string, ...args: string[]) =>
      json('get', kind, name, '--ignore-not-found', ...args),
    list: async (kind: string, ...args: string[]) => (await json('get', kind, ...args)).items,
    /** Client-side, unless `args` has `--server-side`. */
    apply: (manifest: Manifest, ...args: string[]) =>
      stdin(textOf(manifest), 'apply', '--filename=-', '--validate=false', ...args),
    create: (manifest: Manifest, ...args: string[]) =>
      stdin(textOf(manifest), 'create', '--filename=-', '--validate=false', ...args),
    /** Waits for `pod/NAME` to be ready, or for a workload such as `deployment/NAME` to roll out. */
    ready: (target: string) =>
      /^pods?\//.test(target)
        ? call('wait', target, '--for=condition=Ready', '--timeout=100s')
        : call('rollout', 'status', target, '--timeout=100s'),
  });
}

/** The judge of what happened. It gives stdout, and rejects with stderr in the error's message. */
export const kubectl = kubectlWith();
