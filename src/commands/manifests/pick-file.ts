import * as vscode from 'vscode';
import { answersTo } from '../../editor/ui/answers';
import { pick } from '../../editor/ui/prompts';
import { cancelled } from '../../ops';
import type { Call } from '../framework';

const MOST_LISTED = 2000;
const MANIFEST_FILES = '**/*.{yaml,yml,yaml.j2,yml.j2}';

/** One of the workspace's files, or any other through the system's dialog. */
export async function pickFile(
  { title, services }: Call,
  glob = MANIFEST_FILES,
): Promise<vscode.Uri> {
  const load = async () => {
    const uris = await vscode.workspace.findFiles(glob, '**/node_modules/**', MOST_LISTED);
    const files = uris.map((uri) => ({ label: vscode.workspace.asRelativePath(uri), value: uri }));
    return [
      ...files.sort((a, b) => a.label.localeCompare(b.label)),
      { label: 'Browse…', iconPath: new vscode.ThemeIcon('folder-opened'), value: undefined },
    ];
  };
  const listed = await pick<vscode.Uri | undefined>(load, {
    title,
    placeholder: 'File',
    answers: answersTo(services, 'file', glob),
  });
  const uri = listed ?? (await vscode.window.showOpenDialog({ title }))?.[0];
  if (!uri) throw cancelled();
  return uri;
}
