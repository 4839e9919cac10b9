import * as vscode from 'vscode';
import { InstantDrafts } from './instant-drafts';
import type { Services } from './services';

/**
 * Tells a save that the user asked for from Auto Save, which must never write to a cluster. Only
 * the event before a save says which it is, so this must exist before the first one.
 */
export class ExplicitSaves implements vscode.Disposable {
  readonly #uris = new Set<string>();
  readonly #listening: vscode.Disposable;

  constructor(services: Services) {
    const drafts = services.use(InstantDrafts);
    this.#listening = vscode.workspace.onWillSaveTextDocument((event) => {
      const key = event.document.uri.toString();
      if (drafts.isByHand(event)) this.#uris.add(key);
      else this.#uris.delete(key);
    });
  }

  /** True once for each explicit save. */
  take(uri: vscode.Uri): boolean {
    return this.#uris.delete(uri.toString());
  }

  dispose(): void {
    this.#listening.dispose();
  }
}
