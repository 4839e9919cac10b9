import * as vscode from 'vscode';
import { count, describeRefOn, type FolderSync, type SyncState } from '../../ops';
import { commandLink, leftOutNotes, notify, runInteractively } from '../ui/notify';
import { withoutIcons } from '../ui/text';

const ICONS: Record<SyncState['type'], string> = {
  current: 'sync',
  syncing: 'sync~spin',
  waiting: 'watch',
  failed: 'sync-ignored',
};

/** One sync in the status bar. A failure is also said in a notification, once. */
export class SyncStatusItem implements vscode.Disposable {
  readonly #item: vscode.StatusBarItem;
  #hasFailed = false;

  constructor(private readonly sync: FolderSync) {
    const { cluster, ref } = sync.request.permit;
    this.#item = vscode.window.createStatusBarItem('kubeops.sync', vscode.StatusBarAlignment.Left);
    this.#item.name = 'Kube Ops: Sync';
    this.#item.command = commandLink('Describe', 'describe', { ...ref, cluster: cluster.key });
    this.update();
    this.#item.show();
  }

  update(): void {
    const { id, state, request } = this.sync;
    const { permit, folder, toDirectory } = request;
    const lines = [
      `${count(folder.files.size, 'file')} of ${folder.path} go to ${toDirectory} in ${describeRefOn(permit.ref)}.`,
      ...state.reasons,
      ...leftOutNotes(folder.skipped),
    ];
    const isFailed = state.type === 'failed';
    this.#item.text = `$(${ICONS[state.type]}) ${withoutIcons(permit.ref.name)}: ${state.headline}`;
    this.#item.tooltip = lines.join('\n');
    this.#item.backgroundColor = isFailed
      ? new vscode.ThemeColor('statusBarItem.errorBackground')
      : undefined;
    if (isFailed && !this.#hasFailed)
      notify('warning', `Sync to ${describeRefOn(permit.ref)}: ${state.reasons[0] ?? ''}`, {
        'Stop Folder Sync': () => runInteractively('stopSync', { id }),
      });
    if (state.type !== 'syncing') this.#hasFailed = isFailed;
  }

  dispose(): void {
    this.#item.dispose();
  }
}
