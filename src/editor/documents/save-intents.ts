import * as vscode from 'vscode';
import { tabsShowing } from '../ui/read-only-documents';
import { InstantDrafts } from '../window/instant-drafts';
import type { Services } from '../window/services';
import { OBJECT_SCHEME } from '../window/subject';

/** What a save of a live document is for. Only `apply` writes to the cluster. */
type SaveIntent = 'apply' | 'ask' | 'draft';

/** The editor's commands that save every document. */
const SAVING_ALL = [
  'saveAll',
  'workbench.action.files.saveAll',
  'workbench.action.files.saveFiles',
  'workbench.files.action.saveAllInGroup',
  'debug.startFromConfig',
  'workbench.action.debug.start',
  'workbench.action.debug.run',
  'workbench.action.debug.restart',
];

/**
 * Tells a save that is meant for one live document from one that only takes it along. The editor
 * calls both "manual". For a document in the background the answer is plain. While an edited one is
 * in front, and only then, the commands that save everything pass through here on their way.
 */
export class SaveIntents implements vscode.Disposable {
  readonly #intents = new Map<string, SaveIntent>();
  readonly #applying = new Set<string>();
  #savingAll = 0;
  #relays?: vscode.Disposable;
  readonly #registrations = vscode.Disposable.from(
    vscode.workspace.onWillSaveTextDocument((event) => this.#willSave(event)),
    vscode.workspace.onDidChangeTextDocument(() => this.#updateRelays()),
    vscode.window.onDidChangeActiveTextEditor(() => this.#updateRelays()),
  );

  constructor(private readonly services: Services) {}

  /** "Save without Formatting" is not announced, and so counts as Auto Save does. */
  take(uri: vscode.Uri): SaveIntent {
    const intent = this.#intents.get(uri.toString()) ?? 'draft';
    this.#intents.delete(uri.toString());
    return intent;
  }

  /** Saves a document to its cluster, wherever its tab is. */
  async apply(uri: vscode.Uri): Promise<void> {
    if (tabsShowing(uri).length === 0) await vscode.commands.executeCommand('vscode.open', uri);
    this.#applying.add(uri.toString());
    try {
      await this.services.use(InstantDrafts).saveByHand(uri);
    } finally {
      this.#applying.delete(uri.toString());
    }
  }

  #willSave(event: vscode.TextDocumentWillSaveEvent): void {
    const { uri } = event.document;
    if (uri.scheme !== OBJECT_SCHEME) return;
    const key = uri.toString();
    const isMeant = this.#applying.has(key) || (this.#savingAll === 0 && isInFront(uri));
    if (!this.services.use(InstantDrafts).isByHand(event)) this.#intents.delete(key);
    else this.#intents.set(key, isMeant ? 'apply' : 'ask');
  }

  #updateRelays(): void {
    const document = vscode.window.activeTextEditor?.document;
    if (document?.uri.scheme === OBJECT_SCHEME && document.isDirty && this.#savingAll === 0) {
      this.#relays ??= vscode.Disposable.from(
        ...SAVING_ALL.map((id) =>
          vscode.commands.registerCommand(id, (...args: unknown[]) => this.#relay(id, args)),
        ),
      );
    } else {
      this.#relays?.dispose();
      this.#relays = undefined;
    }
  }

  async #relay(id: string, args: unknown[]): Promise<unknown> {
    this.#savingAll++;
    this.#updateRelays();
    try {
      return await vscode.commands.executeCommand(id, ...args);
    } finally {
      this.#savingAll--;
      this.#updateRelays();
    }
  }

  dispose(): void {
    this.#registrations.dispose();
    this.#relays?.dispose();
  }
}

function isInFront(uri: vscode.Uri): boolean {
  return vscode.window.activeTextEditor?.document.uri.toString() === uri.toString();
}
