// The configuration files of MCP clients.
import * as vscode from 'vscode';
import { isRecord, messageOf, OpsError } from '../../ops';
import { showTextDiff } from '../review/diffs';
import { pick } from '../ui/prompts';
import type { Services } from '../window/services';
import type { ServerCommand } from './launcher';

export interface Client {
  readonly name: string;
  /** From the workspace's folder. */
  readonly file: string;
  /** What is left to do once the file is written. */
  readonly next: string;
}

export const CLIENTS: readonly Client[] = [
  {
    name: 'Claude Code',
    file: '.mcp.json',
    next: 'Start Claude Code in this folder, and approve the kubeops server.',
  },
  {
    name: 'Cursor',
    file: '.cursor/mcp.json',
    next: "Turn on the kubeops server in Cursor's MCP settings.",
  },
];

/** The text of a configuration with our server in it, and all else as it was. */
export function withServer(text: string, launch: ServerCommand, file: string): string {
  const refusal = (why: string) =>
    new OpsError('InvalidConfig', `${file} was not changed, because ${why}.`, {
      hint: 'Correct it, or choose "Another Client" and paste the server in.',
    });
  let config: unknown;
  try {
    config = JSON.parse(text.trim() || '{}');
  } catch (error) {
    throw refusal(`it is not valid JSON: ${messageOf(error)}`);
  }
  const servers = isRecord(config) && (config.mcpServers ?? {});
  if (!isRecord(config) || !isRecord(servers)) throw refusal('it has no "mcpServers" object');
  const own = isRecord(servers.kubeops) ? servers.kubeops : {};
  const kubeops = { ...own, ...launch, env: { ...(isRecord(own.env) && own.env), ...launch.env } };
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? 2;
  return `${JSON.stringify({ ...config, mcpServers: { ...servers, kubeops } }, null, indent)}\n`;
}

/** Shows what the client's file would become. Gives the function that writes it, once the person agrees. */
export async function reviewConfiguration(
  services: Services,
  { name, file }: Client,
  folder: vscode.Uri,
  launch: ServerCommand,
): Promise<() => Promise<void>> {
  const uri = vscode.Uri.joinPath(folder, file);
  const open = () => vscode.workspace.openTextDocument(uri);
  const read = async () => (await open().then(undefined, () => undefined))?.getText() ?? '';
  const before = await read();
  const texts = [{ name: file, before, after: withServer(before, launch, file) }];
  // A quick pick covers the top of the window, and would hide the start of the diff.
  await vscode.commands.executeCommand('workbench.action.newGroupBelow');
  const diff = await showTextDiff(services, `${file} for ${name}`, texts);
  const write = { label: `Write ${file}`, iconPath: new vscode.ThemeIcon('save'), value: true };
  await pick([write], {
    title: `Connect ${name}`,
    placeholder:
      'The file contains no credentials. Its paths only work on this machine, so do not commit it.',
    sticky: true,
  }).finally(() => diff.close());

  return async () => {
    const [creation, edit] = [new vscode.WorkspaceEdit(), new vscode.WorkspaceEdit()];
    creation.createFile(uri, { ignoreIfExists: true });
    await vscode.workspace.applyEdit(creation);
    // The file may have changed while its diff was shown.
    const document = await open();
    const whole = new vscode.Range(0, 0, document.lineCount, 0);
    edit.replace(uri, whole, withServer(document.getText(), launch, file));
    await vscode.workspace.applyEdit(edit);
    if (document.isDirty && !(await document.save()))
      throw new OpsError('Failed', `${file} could not be saved.`);
  };
}
