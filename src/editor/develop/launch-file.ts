import * as vscode from 'vscode';
import { modify, parse, type ParseError } from 'jsonc-parser';
import { isRecord, OpsError, valueAt } from '../../ops';

/** A configuration in a folder's `.vscode/launch.json`. */
export interface LaunchEntry {
  readonly document: vscode.TextDocument;
  readonly folder: vscode.WorkspaceFolder;
  readonly name: string;
  readonly type: string;
}

/** Those that start a program. Unsaved text counts. */
export async function launchEntries(): Promise<LaunchEntry[]> {
  const ofFolders = (vscode.workspace.workspaceFolders ?? []).map(async (folder) => {
    const uri = vscode.Uri.joinPath(folder.uri, '.vscode', 'launch.json');
    const document = await vscode.workspace.openTextDocument(uri).then(undefined, () => undefined);
    if (!document) return [];
    return configurationsIn(document)
      .filter(isRecord)
      .filter(({ request }) => request === 'launch')
      .map(({ name, type }) => ({ document, folder, name: String(name), type: String(type) }));
  });
  return (await Promise.all(ofFolders)).flat();
}

function configurationsIn(document: vscode.TextDocument): unknown[] {
  const errors: ParseError[] = [];
  const options = { allowTrailingComma: true, allowEmptyContent: true };
  const list = valueAt(parse(document.getText(), errors, options), ['configurations']);
  if (!errors[0]) return Array.isArray(list) ? list : [];
  const file = document.uri.fsPath;
  const line = document.positionAt(errors[0].offset).line + 1;
  throw new OpsError('InvalidArgument', `${file}, line ${line}: this is not valid JSON.`, {
    location: { file, line, column: 1 },
  });
}

/** Keeps the file's comments. It is saved unless it had unsaved changes, which are the user's to save. */
export async function writeLaunchKey({ document, name }: LaunchEntry, key: object): Promise<void> {
  const index = configurationsIn(document).findIndex((each) => valueAt(each, ['name']) === name);
  if (index < 0) throw new OpsError('NotFound', `launch.json no longer has "${name}".`);
  const { isDirty } = document;
  const text = document.getText();
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length };
  const edits = modify(text, ['configurations', index, 'kubeops'], key, { formattingOptions });
  const change = new vscode.WorkspaceEdit();
  for (const { offset, length, content } of edits) {
    const range = new vscode.Range(
      document.positionAt(offset),
      document.positionAt(offset + length),
    );
    change.replace(document.uri, range, content);
  }
  const isWritten =
    (await vscode.workspace.applyEdit(change)) && (isDirty || (await document.save()));
  if (!isWritten) throw new OpsError('Failed', `${document.uri.fsPath} could not be written.`);
}
