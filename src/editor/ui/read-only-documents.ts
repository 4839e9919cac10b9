import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type { Disposable } from '../../ops';
import { asSegment } from './text';

const SCHEME = 'kubeops-view';

/** Starts producing a document's text. It is disposed when the document's tab closes. */
export type TextSource = (update: (text: string) => void) => Disposable;

interface Entry {
  text: string;
  source?: Disposable;
}

/** Generated text in ordinary editors: reports, descriptions and the sides of a diff. */
export class ReadOnlyDocuments implements vscode.Disposable {
  readonly #entries = new Map<string, Entry>();
  readonly #changed = new vscode.EventEmitter<vscode.Uri>();
  readonly #registrations = vscode.Disposable.from(
    this.#changed,
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      onDidChange: this.#changed.event,
      provideTextDocumentContent: ({ query }) =>
        this.#entries.get(query)?.text ??
        'This view is no longer available. Run its command again.\n',
    }),
    // VS Code drops a change that comes while the document is being opened.
    vscode.workspace.onDidOpenTextDocument(({ uri }) => {
      if (uri.scheme === SCHEME && this.#entries.get(uri.query)?.source) this.#changed.fire(uri);
    }),
    vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
      for (const uri of closed.flatMap(urisOf))
        if (tabsShowing(uri).length === 0) this.release(uri);
    }),
  );

  /** `name` is the tab's title, and its extension chooses the language. */
  add(name: string, content: string | TextSource): vscode.Uri {
    const uri = vscode.Uri.from({
      scheme: SCHEME,
      path: `/${asSegment(name)}`,
      query: randomUUID(),
    });
    const entry: Entry = { text: typeof content === 'string' ? content : 'Loading…\n' };
    this.#entries.set(uri.query, entry);
    if (typeof content !== 'string') {
      entry.source = content((text) => {
        if (text === entry.text) return;
        entry.text = text;
        this.#changed.fire(uri);
      });
    }
    return uri;
  }

  async show(name: string, content: string | TextSource): Promise<vscode.TextEditor> {
    return vscode.window.showTextDocument(this.add(name, content), { preview: false });
  }

  release(uri: vscode.Uri): void {
    if (uri.scheme !== SCHEME) return;
    this.#entries.get(uri.query)?.source?.dispose();
    this.#entries.delete(uri.query);
  }

  dispose(): void {
    for (const { source } of this.#entries.values()) source?.dispose();
    this.#registrations.dispose();
  }
}

function urisOf({ input }: vscode.Tab): vscode.Uri[] {
  if (input instanceof vscode.TabInputText) return [input.uri];
  if (input instanceof vscode.TabInputTextDiff) return [input.original, input.modified];
  // The multi-file diff's input has no type in the stable API.
  const { textDiffs = [] } = (input ?? {}) as { textDiffs?: vscode.TabInputTextDiff[] };
  return textDiffs.flatMap(({ original, modified }) => [original, modified]);
}

export function tabsShowing(uri: vscode.Uri): vscode.Tab[] {
  const isIt = (other: vscode.Uri) => other.toString() === uri.toString();
  return vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .filter((tab) => urisOf(tab).some(isIt));
}
