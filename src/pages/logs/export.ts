import * as vscode from 'vscode';
import type { Line } from '../../../webview/logs/line';
import type { Destination } from '../../../webview/logs/protocol';
import { withoutAnsi } from '../../../webview/logs/segments';
import { mapInSlices } from '../../ops';
import { localFolder } from '../../editor/window/local-paths';
import { announce, notify } from '../../editor/ui/notify';

const VERBS: Record<Destination, string> = { clipboard: 'copy', document: 'open', file: 'save' };

interface ExportOptions {
  readonly name: string;
  readonly timestamps: boolean;
  readonly withOrigin: boolean;
}

export async function exportLog(
  to: Destination,
  lines: readonly Line[],
  { name, timestamps, withOrigin }: ExportOptions,
): Promise<void> {
  if (lines.length === 0) {
    notify('info', `There are no lines to ${VERBS[to]}.`);
    return;
  }
  const texts = await mapInSlices(lines, ({ time, source, text, mark }) => {
    const stamp = timestamps ? `${new Date(time).toISOString()} ` : '';
    const origin = withOrigin ? `[${source.pod}/${source.container}] ` : '';
    return `${stamp}${origin}${mark ? `--- ${text} ---` : withoutAnsi(text)}\n`;
  });
  const content = texts.join('');
  switch (to) {
    case 'clipboard':
      await vscode.env.clipboard.writeText(content);
      announce('Copied');
      return;
    case 'document':
      await vscode.window.showTextDocument(
        await vscode.workspace.openTextDocument({ content, language: 'log' }),
      );
      return;
    case 'file': {
      const defaultUri = vscode.Uri.joinPath(
        localFolder(),
        `${name.replace(/[^\w.-]+/g, '-')}.log`,
      );
      const file = await vscode.window.showSaveDialog({ defaultUri, title: 'Save Logs' });
      if (!file) return;
      await vscode.workspace.fs.writeFile(file, Buffer.from(content));
      announce(`Saved ${vscode.workspace.asRelativePath(file)}`);
    }
  }
}
