import * as vscode from 'vscode';
import { isKustomization, isRecord, type IgnoreOptions } from '../../ops';
import { matchesGlob } from './glob';

export const RULES_SETTING = 'kubeops.applyOnSave';

export interface SaveRule extends IgnoreOptions {
  readonly files: string;
  readonly cluster: string;
  readonly namespace?: string;
  /** It came with the project, so the user may never have read it. */
  readonly fromWorkspace: boolean;
}

/** The first rule of `kubeops.applyOnSave` that matches a file. */
export function ruleFor(uri: vscode.Uri): SaveRule | undefined {
  const found = vscode.workspace.getConfiguration(undefined, uri).inspect(RULES_SETTING);
  const ofWorkspace = found?.workspaceFolderValue ?? found?.workspaceValue;
  const rule = [ofWorkspace ?? found?.globalValue]
    .flat()
    .filter(isRecord)
    .find(({ files }) => matchesFile(files, uri));
  // A cluster that is given wrongly must not become the default one.
  const { files, cluster = 'default', namespace } = rule ?? {};
  if (!rule || typeof files !== 'string' || typeof cluster !== 'string' || !cluster)
    return undefined;
  return {
    files,
    cluster,
    namespace: typeof namespace === 'string' && namespace ? namespace : undefined,
    fromWorkspace: ofWorkspace !== undefined,
    ignoreLabels: textsIn(rule.ignoreLabels),
    ignoreAnnotations: textsIn(rule.ignoreAnnotations),
    ignoreFields: textsIn(rule.ignoreFields),
  };
}

/** A glob is relative to the file's workspace folder. A file outside the workspace matches none. */
function matchesFile(glob: unknown, uri: vscode.Uri): boolean {
  const folder = vscode.workspace.getWorkspaceFolder(uri);
  if (!folder || typeof glob !== 'string' || !glob) return false;
  return matchesGlob(glob, folder.uri.fsPath, uri.fsPath);
}

/**
 * The kustomization whose folder holds a file. A glob easily catches such a file, and applying a
 * base or a patch as it is written would undo what the build made of it.
 */
export async function kustomizationAbove(uri: vscode.Uri): Promise<vscode.Uri | undefined> {
  const root = vscode.workspace.getWorkspaceFolder(uri)?.uri;
  if (!root || isKustomization(uri.path)) return undefined;
  for (let at = uri; at.path.length > root.path.length;) {
    at = vscode.Uri.joinPath(at, '..');
    const entries = await vscode.workspace.fs.readDirectory(at).then(undefined, () => []);
    const [name] = entries.find(([each]) => isKustomization(each)) ?? [];
    if (name) return vscode.Uri.joinPath(at, name);
  }
  return undefined;
}

function textsIn(list: unknown): string[] {
  return [list].flat().filter((item) => typeof item === 'string');
}
