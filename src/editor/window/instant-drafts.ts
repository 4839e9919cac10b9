import pLimit from 'p-limit';
import * as vscode from 'vscode';
import { messageOf, Timer } from '../../ops';
import { tabsShowing } from '../ui/read-only-documents';
import type { Services } from './services';

/** Well within the editor's second. Every save ends a step of Undo, so it waits for a pause. */
const PAUSE_MS = 200;
/** A Ctrl+S that follows a change of tab at once is already on its way here. */
const LINGER_MS = 2000;
const SAVE = 'workbench.action.files.save';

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
  readonly #lingering = new Timer(() => this.#endRelay());
  readonly #inTurn = pLimit(1);
  #keeping?: vscode.TextDocument;
  #relay?: vscode.Disposable;
  readonly #registrations = vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument((document) => this.#schedule(document)),
    vscode.workspace.onDidChangeTextDocument(({ document }) => this.#schedule(document)),
    vscode.window.onDidChangeActiveTextEditor(() => this.#updateRelay()),
  );

  constructor(private readonly services: Services) {}

  cover(isSecret: (uri: vscode.Uri) => boolean): void {
    this.#covered.push(isSecret);
    this.#updateRelay();
  }

  /** The editor calls an extension's save "manual" too. */
  isByHand({ document, reason }: vscode.TextDocumentWillSaveEvent): boolean {
    return reason === vscode.TextDocumentSaveReason.Manual && document !== this.#keeping;
  }

  /** Saves as Ctrl+S does. The editor would drop that if a draft of the same text was under way. */
  async saveByHand(uri: vscode.Uri): Promise<void> {
    await this.between(uri, () => vscode.workspace.save(uri));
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

  /** While such a document is in front, Ctrl+S passes through here. */
  #updateRelay(): void {
    this.#lingering.cancel();
    if (this.#coveredInFront)
      this.#relay ??= vscode.commands.registerCommand(SAVE, () => this.#relaySave());
    else if (this.#relay) this.#lingering.start(LINGER_MS);
  }

  get #coveredInFront(): vscode.Uri | undefined {
    const uri = vscode.window.activeTextEditor?.document.uri;
    return uri && this.#covers(uri) ? uri : undefined;
  }

  async #relaySave(): Promise<void> {
    const uri = this.#coveredInFront;
    if (uri) return this.saveByHand(uri);
    this.#endRelay();
    await vscode.commands.executeCommand(SAVE);
  }

  #endRelay(): void {
    this.#lingering.cancel();
    this.#relay?.dispose();
    this.#relay = undefined;
  }

  dispose(): void {
    this.#pause.dispose();
    this.#registrations.dispose();
    this.#endRelay();
  }
}

/** After any save `isDirty` is false, even if more was typed while it was under way. */
function isUnsaved({ uri, isDirty, isClosed }: vscode.TextDocument): boolean {
  return !isClosed && (isDirty || tabsShowing(uri).some((tab) => tab.isDirty));
}
