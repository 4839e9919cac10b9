import * as vscode from 'vscode';
import { writtenPath, type Helm } from '../../ops';

export const HELM_SETTING = 'kubeops.helm.path';

/** It runs in the workspace folder that holds `chart`, or else in the first. */
export function usersHelm(chart?: string): Helm {
  const { workspace } = vscode;
  const program = writtenPath(workspace.getConfiguration().get<string>(HELM_SETTING) || 'helm');
  const own =
    chart === undefined ? undefined : workspace.getWorkspaceFolder(vscode.Uri.file(chart));
  const { uri } = own ?? workspace.workspaceFolders?.[0] ?? {};
  return {
    program,
    trusted: workspace.isTrusted,
    folder: uri?.scheme === 'file' ? uri.fsPath : undefined,
  };
}
