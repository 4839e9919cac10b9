import type * as vscode from 'vscode';
import { refKey, type SyncTrace } from '../../ops';

const KEY = 'syncs';
const MOST_KEPT = 20;

/** Its command is left out, as that may hold a password. */
export type StoredSync = Omit<SyncTrace, 'running'>;

/** The latest is first. Every window knows them, as each may show the workload's page. */
export function storedSyncs({ globalState }: vscode.ExtensionContext): StoredSync[] {
  return globalState.get(KEY, []);
}

/** Two syncs with one key would write over each other's files. */
export function syncKey({ ref, container, toDirectory }: Omit<StoredSync, 'containerIds'>): string {
  return JSON.stringify([refKey(ref), container, toDirectory]);
}

export function storeSync(context: vscode.ExtensionContext, sync: StoredSync): void {
  const others = storedSyncs(context).filter((each) => syncKey(each) !== syncKey(sync));
  void context.globalState.update(KEY, [sync, ...others].slice(0, MOST_KEPT));
}
