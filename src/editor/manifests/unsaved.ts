import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import * as vscode from 'vscode';
import { inputTestOf, type Notice } from '../../ops';

/**
 * A warning for each file of these sources that has unsaved changes. A source is a file, a folder, a
 * kustomization or a chart. One that is not on disk, such as a chart of a repository, is left out.
 */
export async function unsavedNotices(sources: readonly (string | undefined)[]): Promise<Notice[]> {
  const unsaved = vscode.workspace.textDocuments.filter(
    ({ isDirty, uri }) => isDirty && uri.scheme === 'file',
  );
  if (unsaved.length === 0) return [];
  const isInput = await inputTestOf(
    sources.flatMap((path) => (path && isAbsolute(path) && existsSync(path) ? path : [])),
  );
  return unsaved
    .filter(({ uri }) => isInput(uri.fsPath))
    .map(({ uri }) => ({
      code: 'Unsaved',
      message: `${vscode.workspace.asRelativePath(uri)} has unsaved changes, which are not applied.`,
    }));
}
