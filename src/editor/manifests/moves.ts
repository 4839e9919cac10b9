// What is stored about a file follows the file, and never passes to the next one of its name.
import * as vscode from 'vscode';
import type { FileWatcher } from '../window/file-watcher';
import type { StoredMap } from './stored';
import { uriKey } from './stored-by-file';

/** Keeps a map whose keys are URIs in step with renames, Save As and deletions. */
export function followingFiles<T>(
  watcher: FileWatcher,
  map: StoredMap<T>,
  changed: () => void,
  copyOf = (value: T) => value,
): vscode.Disposable {
  const entriesUnder = (uri: vscode.Uri) =>
    map
      .keys()
      .filter((key) => `${uriKey(key)}/`.startsWith(`${uriKey(uri.toString())}/`))
      .map((key) => [key, map.get(key)] as const);
  const move = async (from: vscode.Uri, to: vscode.Uri | undefined, moved = entriesUnder(from)) => {
    const depth = from.toString().split('/').length;
    // The old key goes first, as a new name that differs only in case is the same key.
    await Promise.all(
      moved.flatMap(([key, value]) =>
        [
          map.set(key, undefined),
          to ? map.set([to.toString(), ...key.split('/').slice(depth)].join('/'), value) : [],
        ].flat(),
      ),
    );
    if (moved.length > 0) changed();
  };
  // The watcher may report the old name as deleted before the editor reports the rename.
  const renaming = new Map<string, ReturnType<typeof entriesUnder>>();
  return vscode.Disposable.from(
    vscode.workspace.onWillRenameFiles(({ files }) =>
      files.forEach(({ oldUri }) => renaming.set(oldUri.toString(), entriesUnder(oldUri))),
    ),
    vscode.workspace.onDidRenameFiles(({ files }) =>
      files.forEach(({ oldUri, newUri }) => {
        void move(oldUri, newUri, renaming.get(oldUri.toString()));
        renaming.delete(oldUri.toString());
      }),
    ),
    vscode.workspace.onDidDeleteFiles(({ files }) =>
      files.forEach((uri) => void move(uri, undefined)),
    ),
    // Git and some editors replace a file by deleting it first, so it must still be gone.
    watcher.onDidDelete((uri) => {
      if (entriesUnder(uri).length > 0)
        vscode.workspace.fs.stat(uri).then(undefined, () => move(uri, undefined));
    }),
    // Every new untitled file is "Untitled-1".
    vscode.workspace.onDidCloseTextDocument(
      ({ uri, isUntitled }) => isUntitled && move(uri, undefined),
    ),
    onDidSaveAs(async (from, to) => {
      const value = map.get(from.toString());
      if (value === undefined) return;
      await map.set(to.toString(), copyOf(value));
      changed();
    }),
  );
}

/** The editor has no event for it. It saves a document that no tab shows, with the text of the active one. */
export function onDidSaveAs(
  listener: (from: vscode.Uri, to: vscode.Uri) => unknown,
): vscode.Disposable {
  return vscode.workspace.onDidSaveTextDocument((saved) => {
    const active = vscode.window.activeTextEditor?.document;
    const isShown = vscode.window.tabGroups.all
      .flatMap(({ tabs }) => tabs)
      .some(
        ({ input }) =>
          input instanceof vscode.TabInputText && input.uri.toString() === saved.uri.toString(),
      );
    if (active && !isShown && active.getText().trim() === saved.getText().trim())
      listener(active.uri, saved.uri);
  });
}
