import * as vscode from 'vscode';
import { KUSTOMIZE_FLAGS_SETTING } from '../../ops';

export function kustomizeFlags(): readonly string[] {
  const flags = vscode.workspace.getConfiguration().get<unknown>(KUSTOMIZE_FLAGS_SETTING);
  return [flags ?? []].flat().flatMap((flag) => (typeof flag === 'string' && flag ? flag : []));
}

export function usersKustomize() {
  return { trusted: vscode.workspace.isTrusted, kustomizeFlags: kustomizeFlags() };
}
