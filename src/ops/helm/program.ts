// The user's own helm.
import { mkdtemp, rm } from 'node:fs/promises';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { mergeVariables, OpsError } from '../model';
import { runProgram } from '../programs';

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
  /** Told what helm printed before it failed. */
  readonly onFailure?: (printed: string) => void;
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
    await rm(scratch, { recursive: true, force: true, maxRetries: 5 });
  }
}

async function execute(
  { program, folder }: Helm,
  { args, stdin = '', driver }: HelmCall,
  scratch: string,
  { server, signal, onStart, onFailure }: Running,
): Promise<string> {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(HELM_(KUBE|NAMESPACE|DEBUG)|KUBERNETES_)/i.test(name),
  );
  const env = mergeVariables(Object.fromEntries(inherited), {
    KUBECONFIG: devNull,
    KUBECACHEDIR: scratch,
    HELM_KUBEAPISERVER: server,
    HELM_DRIVER: driver,
  });
  const argv = await args(scratch);
  // A cancelled helm is killed. A gentler signal would gain nothing: only `install` and `upgrade`
  // handle one, and never on Windows.
  const exit = await runProgram(program, argv, {
    folder: folder ?? scratch,
    env,
    stdin,
    signal,
    onStart: (pid) => onStart?.({ pid, scratch }),
  });
  if (!exit) throw notInstalled(program);
  if (exit.code === 0) return exit.stdout.toString();
  onFailure?.(exit.stdout.toString());
  const said = exit.stderr;
  const cause = said
    .slice(Math.max(0, said.search(/^Error: /m)))
    .replace(/^Error: /, '')
    .trim();
  throw new OpsError(
    'Failed',
    `helm ${argv[0] ?? ''}: ${server ? cause.replaceAll(server, '') : cause}`,
  );
}

function notInstalled(program: string): OpsError {
  return new OpsError('InvalidConfig', `This needs helm, and there is no program "${program}".`, {
    hint: 'Install helm 3 or 4, or name it in the setting "kubeops.helm.path".',
  });
}
