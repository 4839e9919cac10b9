import { join, posix } from 'node:path';
import * as vscode from 'vscode';
import {
  count,
  LIBRARY_FOLDERS,
  listSome,
  matchSources,
  RUNTIMES,
  type DebugTarget,
  type SourceMatch,
} from '../../ops';
import { fileUri } from '../pods/container-files';
import { notify } from '../ui/notify';
import { choosePaths, pick } from '../ui/prompts';

const MOST_FILES = 100_000;

/** Looks for the program's code in `localRoot`, or else in the workspace. */
export async function findSources(
  target: DebugTarget,
  localRoot: string | undefined,
  signal: AbortSignal,
): Promise<SourceMatch> {
  const { endings } = RUNTIMES[target.runtime];
  if (endings.length === 0) return {};
  const glob = `**/{${endings.map((ending) => `*${ending}`).join(',')}}`;
  const found = await vscode.workspace.findFiles(
    localRoot ? new vscode.RelativePattern(localRoot, glob) : glob,
    `**/{.git,${LIBRARY_FOLDERS.join(',')}}/**`,
    MOST_FILES,
  );
  const files = found.map(({ fsPath }) => fsPath);
  return matchSources(target, files, localRoot && vscode.Uri.file(localRoot).fsPath, signal);
}

/** Says why breakpoints may not stop where they are set. */
export function warnOfSources(
  { runtime, label, access }: DebugTarget,
  { mapping, remoteRoot, differing = [] }: SourceMatch,
  useFolder: (localRoot: string) => unknown,
): void {
  if (RUNTIMES[runtime].endings.length === 0) return;
  const { cluster, ref } = access.permit;
  if (!mapping) {
    const code = remoteRoot ? `the code in ${remoteRoot}` : `the code of ${label}`;
    const message = `No folder of the workspace was found with ${code} of ${ref.name}. Breakpoints in your files may not stop it.`;
    notify('warning', message, {
      'Choose Folder…': async () => {
        const [folder] = await choosePaths({ canSelectFiles: false, canSelectFolders: true });
        await useFolder(folder);
      },
    });
    return;
  }
  const [first, ...others] = differing;
  if (first === undefined) return;
  const compare = async () => {
    const choices = differing.map((path) => ({ label: path, value: path }));
    const path = others.length > 0 ? await pick(choices, { title: 'Compare' }) : first;
    const remote = await fileUri(cluster, {
      cluster: cluster.key,
      namespace: ref.namespace ?? '',
      pod: ref.name,
      container: access.container,
      path: posix.join(mapping.remoteRoot, path),
    });
    const local = vscode.Uri.file(join(mapping.localRoot, path));
    const title = `${posix.basename(path)}: ${ref.name} ↔ workspace`;
    await vscode.commands.executeCommand('vscode.diff', remote, local, title);
  };
  notify(
    'warning',
    `The code in ${ref.name} differs from yours in ${count(differing.length, 'file')}: ${listSome(differing, 3)}. Breakpoints there may stop at the wrong line.`,
    { Compare: compare },
  );
}
