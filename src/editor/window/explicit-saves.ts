import * as vscode from 'vscode';
import { Timer } from '../../ops';
import { InstantDrafts } from './instant-drafts';
import type { Services } from './services';

/**
 * `own` is File > Save on this very document, and is known only of those that are `relayed`. `other`
 * is any other that someone asked for: Save All, the closing of a tab, or another extension's.
 */
export type SaveCause = 'own' | 'other' | 'automatic';

/** A Ctrl+S that follows a change of tab at once is already on its way here. */
const LINGER_MS = 2000;
const SAVE = 'workbench.action.files.save';

/**
 * Tells why a document is being saved, as only the person's own save may write to a cluster without
 * a question. Only the event before a save says anything, so this must exist before the first one.
 * That event calls an extension's save "manual" too, so Ctrl+S passes through here on its way.
 */
export class ExplicitSaves implements vscode.Disposable {
  readonly #causes = new Map<string, SaveCause>();
  /** Own saves that the editor has not announced yet. */
  readonly #started = new Set<{ readonly key: string }>();
  readonly #relayed: ((uri: vscode.Uri) => boolean)[] = [];
  readonly #lingering = new Timer(() => this.#endRelay());
  readonly #drafts: InstantDrafts;
  #relay?: vscode.Disposable;
  readonly #listening = vscode.Disposable.from(
    vscode.workspace.onWillSaveTextDocument((event) =>
      this.#causes.set(event.document.uri.toString(), this.#causeOf(event)),
    ),
    vscode.window.onDidChangeActiveTextEditor(() => this.#updateRelay()),
  );

  constructor(services: Services) {
    this.#drafts = services.use(InstantDrafts);
  }

  /** While such a document is in front, Ctrl+S passes through here. */
  relay(isRelayed: (uri: vscode.Uri) => boolean): void {
    this.#relayed.push(isRelayed);
    this.#updateRelay();
  }

  /** Once for each save. Nothing for a write that was not announced, as in Save without Formatting. */
  takeCause(uri: vscode.Uri): SaveCause | undefined {
    const cause = this.#causes.get(uri.toString());
    this.#causes.delete(uri.toString());
    return cause;
  }

  /** True once for each save that someone asked for. */
  take(uri: vscode.Uri): boolean {
    return (this.takeCause(uri) ?? 'automatic') !== 'automatic';
  }

  /** Saves as Ctrl+S does. The editor would drop that if a draft of the same text was under way. */
  save(uri: vscode.Uri): Promise<void> {
    return this.#drafts.between(uri, async () => {
      const started = { key: uri.toString() };
      this.#started.add(started);
      try {
        await vscode.workspace.save(uri);
      } finally {
        this.#started.delete(started);
      }
    });
  }

  #causeOf({ document, reason }: vscode.TextDocumentWillSaveEvent): SaveCause {
    if (reason !== vscode.TextDocumentSaveReason.Manual || this.#drafts.isKeeping(document))
      return 'automatic';
    const started = [...this.#started].find(({ key }) => key === document.uri.toString());
    return started && this.#started.delete(started) ? 'own' : 'other';
  }

  #updateRelay(): void {
    this.#lingering.cancel();
    if (this.#relayedInFront)
      this.#relay ??= vscode.commands.registerCommand(SAVE, () => this.#relaySave());
    else if (this.#relay) this.#lingering.start(LINGER_MS);
  }

  get #relayedInFront(): vscode.Uri | undefined {
    const uri = vscode.window.activeTextEditor?.document.uri;
    return uri && this.#relayed.some((isRelayed) => isRelayed(uri)) ? uri : undefined;
  }

  async #relaySave(): Promise<void> {
    const uri = this.#relayedInFront;
    if (uri) return this.save(uri);
    this.#endRelay();
    await vscode.commands.executeCommand(SAVE);
  }

  #endRelay(): void {
    this.#lingering.cancel();
    this.#relay?.dispose();
    this.#relay = undefined;
  }

  dispose(): void {
    this.#listening.dispose();
    this.#endRelay();
  }
}
