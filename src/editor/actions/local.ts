import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { findProgram, mergeVariables, OpsError, runProgram, type Cluster } from '../../ops';
import { labelOf } from '../ui/text';
import { localFolder } from '../window/local-paths';

const MOST_MEGABYTES = 16;

/** The program finds the cluster's context in the files where Kube Ops found it. */
function surroundingsOf({ connection: { context } }: Cluster) {
  const folder = localFolder();
  // Many programs read their settings from the working folder.
  const isUsable = vscode.workspace.isTrusted && folder.scheme === 'file';
  return {
    folder: isUsable ? folder.fsPath : homedir(),
    env: context ? { KUBECONFIG: context.files } : {},
  };
}

function notFound(program: string): OpsError {
  return new OpsError('NotFound', `There is no program "${program}".`, {
    hint: 'Install it, or give its whole path in kubeops.actions.',
  });
}

export async function runLocally(
  cluster: Cluster,
  [program = '', ...args]: readonly string[],
  signal: AbortSignal,
) {
  const { folder, env } = surroundingsOf(cluster);
  const error = () => new OpsError('Failed', `${program} printed more than ${MOST_MEGABYTES} MiB.`);
  const exit = await runProgram(program, args, {
    signal,
    folder,
    env: mergeVariables(process.env, env),
    limit: { bytes: MOST_MEGABYTES * 2 ** 20, error },
  });
  if (!exit) throw notFound(program);
  const { stdout, stderr, code } = exit;
  return { stdout: stdout.toString(), stderr, exitCode: code ?? -1, timedOut: false };
}

/** The program is the terminal's own process, so no shell reads its arguments. */
export async function runInLocalTerminal(
  cluster: Cluster,
  title: string,
  [program = '', ...shellArgs]: readonly string[],
): Promise<void> {
  const { folder, env } = surroundingsOf(cluster);
  const shellPath = await findProgram(program, process.env, folder);
  if (!shellPath) throw notFound(program);
  const name = `${await labelOf(cluster)} · ${title}`;
  vscode.window
    .createTerminal({ name, shellPath, shellArgs, cwd: folder, env, isTransient: true })
    .show();
}
