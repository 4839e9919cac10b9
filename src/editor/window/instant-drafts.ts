import pLimit from 'p-limit';
import * as vscode from 'vscode';
import { messageOf, Timer } from '../../ops';
import { tabsShowing } from '../ui/read-only-documents';
import type { Services } from './services';

/** Well within the editor's second. Every save ends a step of Undo, so it waits for a pause. */
const PAUSE_MS = 200;

/**
 * The editor writes unsaved text to a plain backup file a second after the last change, and no
 * setting or API stops it. So text that may be secret is saved before then, to a file system that
 * keeps it as a draft in secret storage. Such a file system must neither wait for a person or a
 * cluster, nor refuse the text.
 */
export class InstantDrafts implements vscode.Disposable {
  readonly #covered: ((uri: vscode.Uri) => boolean)[] = [];
  readonly #pause = new Timer((document: vscode.TextDocument) => {
    this.#inTurn(() => this.#keep(document)).catch((error: unknown) => {
      this.services.log.warn(`An edit was not kept as a draft: ${messageOf(error)}`);
    });
  });
  readonly #inTurn = pLimit(1);
  #keeping?: vscode.TextDocument;
  readonly #registrations = vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument((document) => this.#schedule(document)),
    vscode.workspace.onDidChangeTextDocument(({ document }) => this.#schedule(document)),
  );

  constructor(private readonly services: Services) {}

  cover(isSecret: (uri: vscode.Uri) => boolean): void {
    this.#covered.push(isSecret);
  }

  /** Whether the save that is under way only keeps a draft. */
  isKeeping(document: vscode.TextDocument): boolean {
    return document === this.#keeping;
  }

  /** Runs `work` while no draft of the document is being kept. */
  async between(uri: vscode.Uri, work: () => Thenable<unknown>): Promise<void> {
    await (this.#covers(uri) ? this.#inTurn(work) : work());
  }

  #covers(uri: vscode.Uri): boolean {
    return this.#covered.some((isSecret) => isSecret(uri));
  }

  #schedule(document: vscode.TextDocument): void {
    if (this.#covers(document.uri)) this.#pause.debounce(PAUSE_MS, document);
  }

  async #keep(document: vscode.TextDocument): Promise<void> {
    const { version } = document;
    const isDue = () => isUnsaved(document) && document.version === version;
    this.#keeping = document;
    try {
      // Any other save would format the text, and trim a space that has just been typed.
      if (isDue() && document === vscode.window.activeTextEditor?.document)
        await vscode.commands.executeCommand('workbench.action.files.saveWithoutFormatting');
      if (isDue()) await document.save();
    } finally {
      this.#keeping = undefined;
    }
  }

  dispose(): void {
    this.#pause.dispose();
    this.#registrations.dispose();
  }
}

/** After any save `isDirty` is false, even if more was typed while it was under way. */
function isUnsaved({ uri, isDirty, isClosed }: vscode.TextDocument): boolean {
  return !isClosed && (isDirty || tabsShowing(uri).some((tab) => tab.isDirty));
}
