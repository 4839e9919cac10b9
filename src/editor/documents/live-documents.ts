import * as vscode from 'vscode';
import {
  isSecret,
  messageOf,
  messageWithHint,
  toOpsError,
  type Cluster,
  type Ref,
} from '../../ops';
import { tabsShowing } from '../ui/read-only-documents';
import { ExplicitSaves } from '../window/explicit-saves';
import { InstantDrafts } from '../window/instant-drafts';
import { RefusedSaves } from '../window/refused-saves';
import type { Services } from '../window/services';
import { OBJECT_SCHEME } from '../window/subject';
import { withoutLinks } from '../ui/text';
import { addressOf, clusterAt, documentUri } from './address';
import { LiveDocument } from './live-document';

/** The file system of live documents. */
export class LiveDocuments implements vscode.FileSystemProvider, vscode.Disposable {
  readonly #documents = new Map<string, LiveDocument>();
  /** The URIs that tabs are about to get. */
  readonly #renaming = new Set<string>();
  readonly #fileChanged = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly #changed = new vscode.EventEmitter<vscode.Uri>();
  readonly #registrations: vscode.Disposable;

  readonly onDidChangeFile = this.#fileChanged.event;
  /** Also fires for what is not in the text, such as a draft or a lost connection. */
  readonly onDidChange = this.#changed.event;

  constructor(private readonly services: Services) {
    const { workspace } = vscode;
    services.use(ExplicitSaves).relay(({ scheme }) => scheme === OBJECT_SCHEME);
    services.use(InstantDrafts).cover(showsSecret);
    this.#registrations = vscode.Disposable.from(
      this.#fileChanged,
      this.#changed,
      workspace.registerFileSystemProvider(OBJECT_SCHEME, this, { isCaseSensitive: true }),
      workspace.onDidOpenTextDocument((document) => this.#opened(document)),
      workspace.onDidChangeTextDocument((event) => this.#textChanged(event)),
      workspace.onDidSaveTextDocument(({ uri }) => this.find(uri)?.refresh()),
      workspace.onDidCloseTextDocument(({ uri }) => this.#release(uri)),
      vscode.window.tabGroups.onDidChangeTabs(({ opened, changed, closed }) => {
        for (const { input } of closed)
          if (input instanceof vscode.TabInputText) this.#tabClosed(input.uri);
        this.#relabel([...opened, ...changed]);
      }),
      services.onDidChangeClusters(() => this.#reconnect()),
    );
    for (const document of workspace.textDocuments) this.#opened(document);
  }

  find(uri: vscode.Uri | undefined): LiveDocument | undefined {
    return uri?.scheme === OBJECT_SCHEME ? this.#documents.get(uri.toString()) : undefined;
  }

  /** Rejects with the cause if there is nothing to show, instead of opening a broken tab. */
  async load(cluster: Cluster, ref: Ref, key?: string): Promise<LiveDocument> {
    const document = this.#require(await documentUri(cluster, ref, key));
    if (!document.textDocument) document.object.latest = undefined;
    await document.load().catch((error: unknown) => {
      this.#release(document.uri);
      throw error;
    });
    return document;
  }

  stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    if (this.#renaming.has(uri.toString())) throw vscode.FileSystemError.FileNotFound(uri);
    this.services.use(RefusedSaves).throwIfRefused(uri);
    return this.#serve(uri, async (document) => {
      const readOnly = await document
        .load()
        .then(() => document.whyReadOnly())
        .catch((error: unknown) => {
          // If this fails in a save, the editor tries to make a folder and hides the real cause.
          if (!document.textDocument) throw error;
        });
      // The editor refuses to save a newer file of another size, and a new status would make it one.
      const size = 0;
      const permissions = readOnly ? vscode.FilePermission.Readonly : undefined;
      return { type: vscode.FileType.File, ctime: 0, mtime: document.mtime, size, permissions };
    });
  }

  readFile(uri: vscode.Uri): Promise<Uint8Array> {
    return this.#serve(uri, (document) => document.read());
  }

  async writeFile(uri: vscode.Uri, bytes: Uint8Array): Promise<void> {
    const { services } = this;
    const cause = services.use(ExplicitSaves).takeCause(uri);
    const { saveDocument } = await import('../writes/loaded');
    try {
      await this.#serve(uri, (document) =>
        saveDocument(services, document, Buffer.from(bytes), cause),
      );
    } catch (error) {
      if (!cause) throw error;
      services.use(RefusedSaves).keep(uri, error);
    }
  }

  /** An object is watched for as long as its document is open, whoever asks. */
  watch = () => vscode.Disposable.from();
  readDirectory = () => [];
  delete = refuse;

  createDirectory(): void {
    if (this.#renaming.size === 0) refuse();
  }

  rename(_from: vscode.Uri, to: vscode.Uri): void {
    if (!this.#renaming.delete(to.toString())) refuse();
  }

  async #serve<T>(uri: vscode.Uri, work: (document: LiveDocument) => Promise<T>): Promise<T> {
    const document = this.#require(uri);
    try {
      return await work(document);
    } catch (thrown) {
      // The editor shows the error's name too, and that of a FileSystemError is only noise.
      throw new Error(withoutLinks(messageWithHint(toOpsError(thrown))), { cause: thrown });
    }
  }

  #require(uri: vscode.Uri): LiveDocument {
    const known = this.find(uri);
    if (known) return known;
    const address = addressOf(uri);
    if (!address) throw vscode.FileSystemError.FileNotFound(uri);
    const document = new LiveDocument(this.services, uri, address, ({ draft }) => {
      if (!draft) this.#fileChanged.fire([{ type: vscode.FileChangeType.Changed, uri }]);
      this.#changed.fire(uri);
    });
    this.#documents.set(uri.toString(), document);
    return document;
  }

  #opened(text: vscode.TextDocument): void {
    if (!addressOf(text.uri)) return;
    const document = this.#require(text.uri);
    document.noticeText(text.getText());
    void document.object.follow();
  }

  #textChanged({ document: text, contentChanges, reason }: vscode.TextDocumentChangeEvent): void {
    const document = this.find(text.uri);
    if (!document) return;
    if (contentChanges.length > 0) document.noticeText(text.getText(), reason);
    // Undoing every edit leaves text that the server may have moved on from.
    else if (!text.isDirty) document.refresh();
    if (document.exposed && reason)
      void import('../writes/loaded').then(({ discardEdits }) =>
        discardEdits(this.services, document),
      );
    document.keepBase().catch((error: unknown) => {
      this.services.log.warn(`An edit's base version was not kept: ${messageOf(error)}`);
    });
  }

  #reconnect(): void {
    this.#relabel(vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs));
    for (const document of this.#documents.values()) {
      if (document.textDocument) void document.object.follow().then(() => document.refresh());
    }
  }

  /** A tab's name, with the lock of a protected cluster, is in its URI. A rename would drop unsaved text. */
  #relabel(tabs: readonly vscode.Tab[]): void {
    for (const { input, isDirty } of tabs) {
      if (!(input instanceof vscode.TabInputText) || isDirty) continue;
      this.#renameIfStale(input.uri).catch((error: unknown) => {
        this.services.log.warn(`A tab's name was not brought up to date: ${messageOf(error)}`);
      });
    }
  }

  async #renameIfStale(uri: vscode.Uri): Promise<void> {
    const address = addressOf(uri);
    if (!address) return;
    const cluster = await clusterAt(this.services.clusters, address);
    const ref = { cluster: cluster.alias, ...address.object };
    const current = await documentUri(cluster, ref, address.key);
    const name = current.toString();
    if (current.path === uri.path || this.#renaming.has(name)) return;
    if (this.find(uri)?.textDocument?.isDirty) return;
    this.#renaming.add(name);
    try {
      await vscode.workspace.fs.rename(uri, current);
    } finally {
      this.#renaming.delete(name);
    }
  }

  /** A Secret's text is never unsaved, so the editor asks nothing. A renamed tab keeps its query. */
  #tabClosed(uri: vscode.Uri): void {
    const document = this.find(uri);
    const isStillShown = vscode.window.tabGroups.all
      .flatMap(({ tabs }) => tabs)
      .some(({ input }) => input instanceof vscode.TabInputText && input.uri.query === uri.query);
    if (document && showsSecret(uri) && !isStillShown)
      void import('../writes/loaded').then(({ offerToApply }) =>
        offerToApply(this.services, document, 'It is not applied yet, and is kept as a draft.'),
      );
    this.#release(uri);
  }

  #release(uri: vscode.Uri): void {
    const document = this.find(uri);
    if (!document || tabsShowing(uri).length > 0) return;
    if (document.textDocument) {
      // Another extension can keep the text open for minutes after its tab has closed.
      if (document.revealed) document.setRevealed(false);
      return;
    }
    document.dispose();
    this.#documents.delete(uri.toString());
  }

  dispose(): void {
    for (const document of this.#documents.values()) document.dispose();
    this.#registrations.dispose();
  }
}

function showsSecret(uri: vscode.Uri): boolean {
  const address = addressOf(uri);
  return address !== undefined && isSecret(address.object);
}

function refuse(): never {
  throw vscode.FileSystemError.NoPermissions(
    'Use the commands of Kube Ops to create and delete objects.',
  );
}

/** Unlike `showTextDocument`, this lets go of the document, and so of its watch, when the tab closes. */
export async function showDocument(
  { uri }: LiveDocument,
  options?: vscode.TextDocumentShowOptions,
): Promise<void> {
  await vscode.commands.executeCommand('vscode.open', uri, options);
}
