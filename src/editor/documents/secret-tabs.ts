import { basename } from 'node:path/posix';
import * as vscode from 'vscode';
import { onDidSaveAs } from '../manifests/moves';
import { askInDialog } from '../ui/dialog';
import { showError } from '../ui/notify';
import { tabsShowing } from '../ui/read-only-documents';
import { ExplicitSaves } from '../window/explicit-saves';
import { InstantDrafts } from '../window/instant-drafts';
import type { Services } from '../window/services';
import { draftDecoration } from './drafts';

/** What one tab holds. */
export interface TabText {
  readonly mtime: number;
  read(): Promise<Uint8Array>;
  write(content: Uint8Array): Promise<void>;
  /** Whether closing the tab would lose something that was typed. */
  isDraft(): Promise<boolean>;
  /** Follows a save by hand. */
  propose?(): void;
  discard(): Promise<void>;
}

/** A file system whose texts are in secret storage, each for as long as its tab is open. */
export class SecretTabs implements vscode.FileSystemProvider, vscode.Disposable {
  /** By the URI's query. */
  readonly #texts = new Map<string, Promise<TabText>>();
  /** The queries of the tabs that Save As is replacing. */
  readonly #savedElsewhere = new Set<string>();
  readonly #written = new vscode.EventEmitter<vscode.Uri | undefined>();
  readonly onDidChangeFile = new vscode.EventEmitter<vscode.FileChangeEvent[]>().event;
  readonly #registrations: vscode.Disposable;
  readonly #saves: ExplicitSaves;

  /** `opener` gives nothing for a URI that is not a tab's. */
  constructor(
    services: Services,
    scheme: string,
    private readonly opener: (uri: vscode.Uri) => (() => Promise<TabText>) | undefined,
  ) {
    const isOurs = (uri: vscode.Uri) => uri.scheme === scheme && opener(uri) !== undefined;
    this.#saves = services.use(ExplicitSaves);
    this.#saves.relay(isOurs);
    services.use(InstantDrafts).cover(isOurs);
    this.#registrations = vscode.Disposable.from(
      this.#written,
      vscode.workspace.registerFileSystemProvider(scheme, this),
      vscode.window.registerFileDecorationProvider({
        onDidChangeFileDecorations: this.#written.event,
        provideFileDecoration: async (uri) =>
          isOurs(uri) && (await (await this.#textOf(uri)).isDraft())
            ? draftDecoration()
            : undefined,
      }),
      onDidSaveAs((from) => isOurs(from) && this.#savedElsewhere.add(from.query)),
      // The document is also closed when its language changes, so only the tab tells.
      vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
        for (const { input } of closed) {
          if (input instanceof vscode.TabInputText && isOurs(input.uri))
            this.#closed(input.uri).catch((error: unknown) => showError(services, error));
        }
      }),
    );
  }

  /** Brings the mark on a tab up to date. */
  redecorate(uri: vscode.Uri): void {
    this.#written.fire(uri);
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    const text = await this.#textOf(uri);
    const { length: size } = await text.read();
    return { type: vscode.FileType.File, ctime: 0, mtime: text.mtime, size };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    return (await this.#textOf(uri)).read();
  }

  /** The text is kept whatever becomes of the proposal, so that a refusal loses no edit. */
  async writeFile(uri: vscode.Uri, content: Uint8Array): Promise<void> {
    const isExplicit = this.#saves.take(uri);
    const text = await this.#textOf(uri);
    await text.write(content);
    this.#savedElsewhere.delete(uri.query);
    this.redecorate(uri);
    if (isExplicit) text.propose?.();
  }

  #textOf(uri: vscode.Uri): Promise<TabText> {
    const open = this.opener(uri);
    if (!open) throw vscode.FileSystemError.FileNotFound(uri);
    const text = this.#texts.get(uri.query) ?? open();
    this.#texts.set(uri.query, text);
    return text;
  }

  /** The editor takes the text to be saved, and so does not ask. */
  async #closed(uri: vscode.Uri): Promise<void> {
    if (tabsShowing(uri).length > 0) return;
    const text = await this.#textOf(uri);
    if (!this.#savedElsewhere.delete(uri.query) && (await text.isDraft())) {
      const answer = await askInDialog(
        `Discard what you typed in ${basename(uri.path)}?`,
        'If you cancel, the tab opens again.',
        ['Discard'],
      );
      if (!answer) return vscode.commands.executeCommand('vscode.open', uri, { preview: false });
    }
    this.#texts.delete(uri.query);
    await text.discard();
  }

  watch = () => new vscode.Disposable(() => undefined);
  readDirectory = refuse;
  createDirectory = refuse;
  delete = refuse;
  rename = refuse;

  dispose(): void {
    this.#registrations.dispose();
  }
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}
