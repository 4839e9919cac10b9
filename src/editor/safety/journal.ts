import * as vscode from 'vscode';
import { Journal, type JournalSettings } from '../../ops';

export const JOURNAL_DEFAULTS: JournalSettings = { enabled: true, maxDays: 30, maxMegabytes: 100 };

/** Touches no file until it is used. */
export function openJournal({ globalStorageUri }: vscode.ExtensionContext): Journal {
  return new Journal(vscode.Uri.joinPath(globalStorageUri, 'journal').fsPath, () => {
    const settings = vscode.workspace.getConfiguration('kubeops.journal');
    const limit = (name: 'maxDays' | 'maxMegabytes') => {
      const value = settings.get(name);
      return typeof value === 'number' && value >= 1 ? value : JOURNAL_DEFAULTS[name];
    };
    return {
      enabled: settings.get('enabled') !== false,
      maxDays: limit('maxDays'),
      maxMegabytes: limit('maxMegabytes'),
    };
  });
}
