import * as vscode from 'vscode';
import { isRecord, messageOf, OpsError, valueAt, withValueAt, type Settings } from '../../ops';

export type SettingScope = 'Global' | 'Workspace';
export const SCOPES: readonly SettingScope[] = ['Global', 'Workspace'];

/** An untrusted workspace's connection settings are ignored, so they are not written either. */
export function trustedScopes(): readonly SettingScope[] {
  return vscode.workspace.isTrusted ? SCOPES : ['Global'];
}

/** What one scope itself says of a setting. */
export function settingIn(scope: SettingScope, key: string): unknown {
  const scopes = vscode.workspace.getConfiguration('kubeops').inspect(key);
  return scope === 'Global' ? scopes?.globalValue : scopes?.workspaceValue;
}

export function clustersIn(scope: SettingScope): Settings {
  const clusters = settingIn(scope, 'clusters');
  return isRecord(clusters) ? clusters : {};
}

export function clusterIn(scope: SettingScope, alias: string): Settings | undefined {
  const entry = valueAt(clustersIn(scope), [alias]);
  return isRecord(entry) ? entry : undefined;
}

export async function writeSetting(
  scope: SettingScope,
  key: string,
  value: unknown,
): Promise<void> {
  try {
    await vscode.workspace
      .getConfiguration('kubeops')
      .update(key, value, vscode.ConfigurationTarget[scope]);
  } catch (error) {
    throw new OpsError('Failed', `kubeops.${key} could not be saved: ${messageOf(error)}`);
  }
}

/** Without an entry, it removes the alias. */
export function writeCluster(scope: SettingScope, alias: string, entry?: Settings): Promise<void> {
  const clusters = withValueAt(clustersIn(scope), [alias], entry) as Settings;
  return writeSetting(scope, 'clusters', Object.keys(clusters).length > 0 ? clusters : undefined);
}
