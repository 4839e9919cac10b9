import { homedir } from 'node:os';
import { isAbsolute, resolve } from 'node:path';
import * as vscode from 'vscode';
import { OpsError } from '../../ops';

/** Where a file dialog starts. */
export function localFolder(): vscode.Uri {
  return vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir());
}

/** A relative path counts from the first workspace folder. */
export function workspacePath(path: string): string {
  if (isAbsolute(path)) return path;
  const folder = vscode.workspace.workspaceFolders?.[0];
  if (folder) return resolve(folder.uri.fsPath, path);
  throw new OpsError('InvalidArgument', `The path ${path} is relative, and no folder is open.`);
}

/** The local file in front, if there is one. */
export function openFile(): string | undefined {
  const uri = vscode.window.activeTextEditor?.document.uri;
  return uri?.scheme === 'file' ? uri.fsPath : undefined;
}
