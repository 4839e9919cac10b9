import * as vscode from 'vscode';
import { isKustomization, isRecord, saveRuleFor, type SaveRule } from '../../ops';

export const RULES_SETTING = 'kubeops.applyOnSave';

/** A file outside the workspace has none. */
export function ruleFor(uri: vscode.Uri): SaveRule | undefined {
  const found = vscode.workspace.getConfiguration(undefined, uri).inspect(RULES_SETTING);
  const ofWorkspace = found?.workspaceFolderValue ?? found?.workspaceValue;
  const rules = [ofWorkspace ?? found?.globalValue].flat().filter(isRecord);
  const folder = vscode.workspace.getWorkspaceFolder(uri)?.uri.fsPath;
  if (!folder || rules.length === 0) return undefined;
  return saveRuleFor(uri.fsPath, { rules, folder, fromWorkspace: ofWorkspace !== undefined });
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
    const [name] =
      entries.find(
        ([each, type]) => !(type & vscode.FileType.Directory) && isKustomization(each),
      ) ?? [];
    if (name) return vscode.Uri.joinPath(at, name);
  }
  return undefined;
}
