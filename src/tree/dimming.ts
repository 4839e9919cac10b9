import * as vscode from 'vscode';
import type { TreeNode } from './node';

const SCHEME = 'kubeops-dimmed';
const dimColour = () => new vscode.ThemeColor('disabledForeground');

/** The editor colours a row's label only by a decoration of its URI. */
export const dimmedUri = () => vscode.Uri.from({ scheme: SCHEME, path: '/row' });

export function dimmed(node: TreeNode): TreeNode {
  const icon = node.icon && new vscode.ThemeIcon(node.icon.id, dimColour());
  return { ...node, isDimmed: true, icon };
}

export function decorateDimmedRows(): vscode.Disposable {
  return vscode.window.registerFileDecorationProvider({
    provideFileDecoration: ({ scheme }) =>
      scheme === SCHEME ? new vscode.FileDecoration(undefined, undefined, dimColour()) : undefined,
  });
}
