import * as vscode from 'vscode';
import { groupKind, type Resource } from '../ops';

export const PINNED_KINDS = 'kubeops.pinnedKinds';

/** As `Kind.group`, in the order in which they were pinned. */
export function pinnedNames(): string[] {
  const stored = vscode.workspace.getConfiguration().get(PINNED_KINDS);
  return Array.isArray(stored) ? stored.filter((name) => typeof name === 'string') : [];
}

export function pinnedAmong(kinds: readonly Resource[]): Resource[] {
  return [...new Set(pinnedNames())].flatMap((name) =>
    kinds.filter((each) => groupKind(each) === name),
  );
}

export function onDidChangePins(listener: () => void): vscode.Disposable {
  return vscode.workspace.onDidChangeConfiguration(
    (event) => event.affectsConfiguration(PINNED_KINDS) && listener(),
  );
}
