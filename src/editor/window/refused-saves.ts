import * as vscode from 'vscode';
import { messageOf, Timer } from '../../ops';

/** Another `stat` may come just before that of the save, and must not take its refusal away. */
const LINGER_MS = 500;

/**
 * When a write fails, the editor wraps the reason in a message that quotes the file's whole URI. When
 * the `stat` that ends each save fails, it shows the reason alone, and keeps the text unsaved just
 * the same. So a refusal waits here for that `stat`.
 */
export class RefusedSaves implements vscode.Disposable {
  readonly #refusals = new Map<string, Error>();
  readonly #told = new Set<string>();
  readonly #lingering = new Timer(() => this.#told.forEach((key) => this.#forget(key)));
  readonly #listening = vscode.workspace.onWillSaveTextDocument(({ document }) =>
    this.forget(document.uri),
  );

  /** Only for the save of a document. No `stat` follows any other write. */
  keep(uri: vscode.Uri, refusal: unknown): void {
    this.#refusals.set(uri.toString(), new Error(messageOf(refusal)));
  }

  throwIfRefused(uri: vscode.Uri): void {
    const refusal = this.#refusals.get(uri.toString());
    if (!refusal) return;
    this.#told.add(uri.toString());
    this.#lingering.debounce(LINGER_MS);
    throw refusal;
  }

  /** For what reads the file right after a refusal, as a revert does. */
  forget(uri: vscode.Uri): void {
    this.#forget(uri.toString());
  }

  #forget(key: string): void {
    this.#refusals.delete(key);
    this.#told.delete(key);
  }

  dispose(): void {
    this.#lingering.dispose();
    this.#listening.dispose();
  }
}
