import * as vscode from 'vscode';
import { LatestQueue, type Outcome, type Source } from '../../ops';
import { ExplicitSaves } from '../window/explicit-saves';
import type { Services } from '../window/services';
import { OpenManifests, sourceOf } from './open-manifests';
import { placeOf, shownTarget } from './shown-target';
import { FileTargets } from './targets';

/** How a file's last save went. */
export type SaveResult =
  | { readonly state: 'applying' }
  | { readonly state: 'applied'; readonly outcomes: readonly Outcome[] }
  | { readonly state: 'held' | 'partial' | 'failed'; readonly reason: string };

/** A result says nothing about another namespace or server. */
type PlacedResult = SaveResult & { readonly place: string };

/** One save of a file, and its place among the others. */
export interface Save {
  readonly uri: vscode.Uri;
  readonly source: Source;
  readonly isManifest: Promise<boolean>;
  readonly signal: AbortSignal;
  lastResult(): SaveResult | undefined;
  hasNewer(): boolean;
  show(result: SaveResult | undefined): void;
  repeat(current: vscode.TextDocument): void;
}

/** Applies a file when the user saves it. Of saves that queue behind one another, the last wins. */
export class ApplyOnSave implements vscode.Disposable {
  readonly #saves = new LatestQueue<string>();
  readonly #results = new Map<string, PlacedResult>();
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

  resultOf(uri: vscode.Uri): PlacedResult | undefined {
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
    const source = sourceOf(document);
    const isManifest = this.services.use(OpenManifests).read(document).then(Boolean);
    const apply = async () => {
      const { SaveAttempt } = await import('../writes/loaded');
      const place = placeOf(await shownTarget(this.services, uri));
      const save: Save = {
        uri,
        source,
        isManifest,
        signal: this.#stopping.signal,
        lastResult: () => this.resultOf(uri),
        hasNewer: () => this.#saves.hasQueued(uri.toString()),
        show: (result) => this.#show(uri, result && { ...result, place }),
        repeat: (current) => this.#saved(current),
      };
      save.show(await new SaveAttempt(this.services, save).run());
    };
    this.#saves.run(apply, uri.toString());
  }

  #show(uri: vscode.Uri, result: PlacedResult | undefined): void {
    if (result) this.#results.set(uri.toString(), result);
    else this.#results.delete(uri.toString());
    this.#changed.fire();
  }

  dispose(): void {
    this.#stopping.abort();
    this.#registrations.dispose();
  }
}
