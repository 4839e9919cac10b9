import * as vscode from 'vscode';
import { LatestQueue, type Outcome, type Source } from '../../ops';
import { ExplicitSaves } from '../window/explicit-saves';
import type { Services } from '../window/services';
import { OpenManifests, sourceOf } from './open-manifests';
import { FileTargets } from './targets';

/** How a file's last save went. */
export type SaveResult =
  | { readonly state: 'applying' }
  | { readonly state: 'applied'; readonly outcomes: readonly Outcome[] }
  | { readonly state: 'held' | 'partial' | 'failed'; readonly reason: string };

/** One save of a file, and its place among the others. */
export interface Save {
  readonly uri: vscode.Uri;
  readonly source: Source;
  readonly isManifest: Promise<boolean>;
  readonly signal: AbortSignal;
  lastResult(): SaveResult | undefined;
  hasNewer(): boolean;
  show(result: SaveResult): void;
  repeat(current: vscode.TextDocument): void;
}

/** Applies a file when the user saves it. Of saves that queue behind one another, the last wins. */
export class ApplyOnSave implements vscode.Disposable {
  readonly #saves = new LatestQueue<string>();
  readonly #results = new Map<string, SaveResult>();
  readonly #changed = new vscode.EventEmitter<void>();
  readonly #stopping = new AbortController();
  readonly #registrations: vscode.Disposable;

  readonly onDidChange = this.#changed.event;

  constructor(private readonly services: Services) {
    const explicitSaves = services.use(ExplicitSaves);
    this.#registrations = vscode.Disposable.from(
      this.#changed,
      vscode.workspace.onDidSaveTextDocument((document) => {
        if (explicitSaves.take(document.uri)) this.#saved(document);
      }),
    );
  }

  resultOf(uri: vscode.Uri): SaveResult | undefined {
    return this.#results.get(uri.toString());
  }

  /** For when the last result says nothing any more: the target changed, or it was applied by hand. */
  forgetResult(uri: vscode.Uri): void {
    this.#show(uri, undefined);
  }

  #saved(document: vscode.TextDocument): void {
    if (!vscode.workspace.isTrusted || !this.services.use(FileTargets).of(document.uri)?.onSave)
      return;
    const { uri } = document;
    const save: Save = {
      uri,
      source: sourceOf(document),
      isManifest: this.services.use(OpenManifests).read(document).then(Boolean),
      signal: this.#stopping.signal,
      lastResult: () => this.resultOf(uri),
      hasNewer: () => this.#saves.hasQueued(uri.toString()),
      show: (result) => this.#show(uri, result),
      repeat: (current) => this.#saved(current),
    };
    const apply = async () => {
      const { SaveAttempt } = await import('../writes/loaded');
      this.#show(uri, await new SaveAttempt(this.services, save).run());
    };
    this.#saves.run(apply, uri.toString());
  }

  #show(uri: vscode.Uri, result: SaveResult | undefined): void {
    if (result) this.#results.set(uri.toString(), result);
    else this.#results.delete(uri.toString());
    this.#changed.fire();
  }

  dispose(): void {
    this.#stopping.abort();
    this.#registrations.dispose();
  }
}
