import * as vscode from 'vscode';
import { isRecord, saveRuleFor, type SaveRule } from '../../ops';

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
