// The user's own helm.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onPath } from '../manifest';
import { onAbort, OpsError, throwIfAborted } from '../model';

const HAS_PROCESS_GROUPS = process.platform !== 'win32';

export interface Helm {
  /** A path, or a name on the PATH. */
  readonly program: string;
  /** Whether it may be run. */
  readonly trusted: boolean;
  /** The project's folder. A version manager such as asdf or mise chooses the program by it. */
  readonly folder?: string;
}

export interface HelmCall {
  /** `scratch` is the run's own folder, and is removed after it. */
  readonly args: (scratch: string) => readonly string[] | Promise<readonly string[]>;
  readonly stdin?: string;
  /** Where the release's records are. */
  readonly driver?: string;
}

export interface HelmProcess {
  readonly pid?: number;
  readonly scratch: string;
}

interface Running {
  readonly signal: AbortSignal;
  /** The relay's URL. Without it, helm can reach no cluster. */
  readonly server?: string;
  readonly onStart?: (process: HelmProcess) => void;
}

/** Gives what helm prints. Its error may quote values. */
export async function runHelm(helm: Helm, call: HelmCall, running: Running): Promise<string> {
  if (!helm.trusted)
    throw new OpsError('Blocked', 'Helm is run only in a trusted workspace.', {
      hint: 'Trust the workspace with "Workspaces: Manage Workspace Trust".',
    });
  const scratch = await mkdtemp(join(tmpdir(), 'kubeops-helm-'));
  try {
    return await execute(helm, call, scratch, running);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

async function execute(
  { program, folder }: Helm,
  { args, stdin = '', driver }: HelmCall,
  scratch: string,
  { server, signal, onStart }: Running,
): Promise<string> {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(HELM_(KUBE|NAMESPACE|DEBUG)|KUBERNETES_)/i.test(name),
  );
  const env = {
    ...Object.fromEntries(inherited),
    KUBECONFIG: devNull,
    KUBECACHEDIR: scratch,
    HELM_KUBEAPISERVER: server,
    HELM_DRIVER: driver,
  };
  const argv = await args(scratch);
  throwIfAborted(signal);
  const path = onPath(program);
  if (!path) throw notInstalled(program);
  const child = spawn(path, argv, { cwd: folder ?? scratch, env, detached: HAS_PROCESS_GROUPS });
  onStart?.({ pid: child.pid, scratch });
  const stopping = onAbort(signal, () => killHelm(child.pid));
  child.stdin.on('error', () => undefined).end(stdin);
  const [printed, said] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ])
    .catch((error: unknown) => {
      throw (error as NodeJS.ErrnoException).code === 'ENOENT' ? notInstalled(program) : error;
    })
    .finally(() => stopping.dispose());
  if (child.exitCode === 0) return printed;
  throwIfAborted(signal);
  const cause = said
    .slice(Math.max(0, said.search(/^Error: /m)))
    .replace(/^Error: /, '')
    .trim();
  throw new OpsError(
    'Failed',
    `helm ${argv[0] ?? ''}: ${server ? cause.replaceAll(server, '') : cause}`,
  );
}

/**
 * Also ends what it has started, as the program may be a wrapper. A gentler signal would gain nothing:
 * only `install` and `upgrade` handle one, and never on Windows.
 */
export function killHelm(pid: number | undefined): void {
  try {
    if (pid) process.kill(HAS_PROCESS_GROUPS ? -pid : pid, 'SIGKILL');
  } catch {
    // It has just ended by itself.
  }
}

function notInstalled(program: string): OpsError {
  return new OpsError('InvalidConfig', `This needs helm, and there is no program "${program}".`, {
    hint: 'Install helm 3 or 4, or name it in the setting "kubeops.helm.path".',
  });
}
