// The MCP server's files. They are kept in global storage, as the extension's own folder has its
// version in its name, and an agent's configuration must outlive an update.
import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { TOOLS_FILE, WINDOWS_FOLDER, type ToolList } from '../../mcp/wire';
import { replaceFile } from './replace-file';

const PROGRAM = 'mcp.cjs';
const SCRIPT = 'mcp.sh';

/** How a client starts the server. */
export interface ServerCommand {
  readonly command: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
}

export function mcpHome({ globalStorageUri }: vscode.ExtensionContext): string {
  return join(globalStorageUri.fsPath, 'agents');
}

export function workspaceFolders(): string[] {
  return (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath);
}

/** Except on Windows, the editor's own path can change when it is updated, so a script stands between. */
export function serverCommandOf(context: vscode.ExtensionContext): ServerCommand {
  const [home, workspace] = [mcpHome(context), workspaceFolders().slice(0, 1)];
  if (process.platform !== 'win32')
    return { command: '/bin/sh', args: [join(home, SCRIPT), ...workspace], env: {} };
  const args = [join(home, PROGRAM), ...workspace];
  return { command: process.execPath, args, env: { ELECTRON_RUN_AS_NODE: '1' } };
}

export async function installServer(
  context: vscode.ExtensionContext,
  offer: ToolList,
): Promise<void> {
  const home = mcpHome(context);
  await mkdir(join(home, WINDOWS_FOLDER), { recursive: true, mode: 0o700 });
  const command = [process.execPath, join(home, PROGRAM)]
    .map((word) => `'${word.replaceAll("'", "'\\''")}'`)
    .join(' ');
  const files = {
    [TOOLS_FILE]: JSON.stringify(offer),
    [PROGRAM]: await readFile(context.asAbsolutePath('dist/mcp.js'), 'utf8'),
    [SCRIPT]: `export ELECTRON_RUN_AS_NODE=1\nexec ${command} "$@"\n`,
  };
  for (const [name, text] of Object.entries(files)) {
    const path = join(home, name);
    if (text !== (await readFile(path, 'utf8').catch(() => ''))) await replaceFile(path, text);
  }
}
