import * as vscode from 'vscode';

/** The one watcher of the workspace. A folder that comes or goes is one event, with none for its files. */
export class FileWatcher implements vscode.Disposable {
  readonly #watcher = vscode.workspace.createFileSystemWatcher('**');

  readonly onDidCreate = this.#watcher.onDidCreate;
  readonly onDidChange = this.#watcher.onDidChange;
  readonly onDidDelete = this.#watcher.onDidDelete;

  onAnyChange(listener: (uri: vscode.Uri) => unknown): vscode.Disposable {
    return listenToAll(this.#watcher, listener);
  }

  /** Also for a folder outside the workspace. */
  onChangeIn(folder: vscode.Uri, listener: (uri: vscode.Uri) => unknown): vscode.Disposable {
    if (vscode.workspace.getWorkspaceFolder(folder)) return this.onAnyChange(listener);
    const own = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(folder, '**'));
    return vscode.Disposable.from(listenToAll(own, listener), own);
  }

  dispose(): void {
    this.#watcher.dispose();
  }
}

function listenToAll(watcher: vscode.FileSystemWatcher, listener: (uri: vscode.Uri) => unknown) {
  const events = [watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete];
  return vscode.Disposable.from(...events.map((event) => event(listener)));
}
