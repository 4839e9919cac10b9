import * as vscode from 'vscode';

/** The one watcher of the workspace. A folder that comes or goes is one event, with none for its files. */
export class FileWatcher implements vscode.Disposable {
  readonly #watcher = vscode.workspace.createFileSystemWatcher('**');

  readonly onDidCreate = this.#watcher.onDidCreate;
  readonly onDidChange = this.#watcher.onDidChange;
  readonly onDidDelete = this.#watcher.onDidDelete;

  onAnyChange(listener: (uri: vscode.Uri) => unknown): vscode.Disposable {
    const events = [this.onDidCreate, this.onDidChange, this.onDidDelete];
    return vscode.Disposable.from(...events.map((event) => event(listener)));
  }

  dispose(): void {
    this.#watcher.dispose();
  }
}
