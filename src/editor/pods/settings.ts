import * as vscode from 'vscode';

export const POD_DEFAULTS = {
  'logs.tailLines': 1000,
  'logs.maxLines': 200_000,
  'logs.maxMegabytes': 64,
  'debug.image': 'busybox:1.37',
  'nodeShell.privileged': false,
};

/** The editor only warns of a value of the wrong type, so such a one gives way to the default here. */
export function podSetting<Key extends keyof typeof POD_DEFAULTS>(
  key: Key,
): (typeof POD_DEFAULTS)[Key] {
  const fallback = POD_DEFAULTS[key];
  const value = vscode.workspace.getConfiguration('kubeops').get(key, fallback);
  return typeof value === typeof fallback ? value : fallback;
}
