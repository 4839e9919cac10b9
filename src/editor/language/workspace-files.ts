import pLimit from 'p-limit';
import * as vscode from 'vscode';
import { decodeText, mapInSlices, readSmallFiles, readTextFile, Workspace } from '../../ops';
import { fileOf, openDocumentOf } from '../manifests/open-manifests';
import { FileWatcher } from '../window/file-watcher';
import type { Services } from '../window/services';

const FILES = '**/{*.yaml,*.yml,Kustomization}';
const ONE_OF_FILES = /(?:\.ya?ml|\/Kustomization)$/;
const LEFT_OUT = /\/(?:node_modules|\.git)\//;
const LARGEST_BYTES = 8 * 2 ** 20;
const CONCURRENCY = 16;

/** Keeps the objects of the workspace's YAML files, and of the texts in editors, at hand. */
export class WorkspaceFiles implements vscode.Disposable {
  readonly workspace = new Workspace();

  readonly #changed = new vscode.EventEmitter<void>();
  readonly #inTurn = pLimit(CONCURRENCY);
  readonly #registrations: vscode.Disposable;
  /** Settles when the files that were read together are in. What has happened since comes after that. */
  #batch: Promise<unknown> = Promise.resolve();

  readonly onDidChange = this.#changed.event;

  constructor(services: Services) {
    const watcher = services.use(FileWatcher);
    const written = (uri: vscode.Uri) => ONE_OF_FILES.test(uri.path) && void this.#read(uri);
    this.#registrations = vscode.Disposable.from(
      this.#changed,
      watcher.onDidCreate(written),
      watcher.onDidChange(written),
      watcher.onDidCreate((uri) => void this.#readIfFolder(uri)),
      watcher.onDidDelete((uri) => void this.#forget(uri)),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.#closed(uri)),
      vscode.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
        for (const { uri } of removed) void this.#forget(uri);
        for (const { uri } of added) void this.#readIfFolder(uri);
      }),
    );
    this.workspace.filling = this.#readAll(FILES)
      .catch(() => undefined)
      .then(() => {
        this.workspace.filling = undefined;
        this.#changed.fire();
      });
  }

  /** Takes an editor's text in place of what is on disk. */
  async update(document: vscode.TextDocument): Promise<void> {
    const { uri } = document;
    const text = document.getText();
    await this.learnRoleOf(uri);
    await this.#set(uri, text);
  }

  /** Whether a file is a patch is in a kustomization, which may be unread yet, or outside the workspace. */
  async learnRoleOf(uri: vscode.Uri): Promise<void> {
    const isListed = !this.workspace.filling && vscode.workspace.getWorkspaceFolder(uri);
    if (uri.scheme === 'file' && !isListed) await this.workspace.addKustomizationsAbove(uri.fsPath);
  }

  async #readAll(pattern: vscode.GlobPattern): Promise<void> {
    const uris = await vscode.workspace.findFiles(pattern, '**/{node_modules,.git}/**');
    const left = this.#batch.then(() => this.#readTogether(uris)).catch(() => uris);
    this.#batch = left;
    await Promise.all((await left).map((uri) => this.#read(uri)));
  }

  /** Gives those that have yet to be read. */
  async #readTogether(uris: readonly vscode.Uri[]): Promise<vscode.Uri[]> {
    const local = uris.filter(({ scheme, path }) => scheme === 'file' && !LEFT_OUT.test(path));
    const texts = await readSmallFiles(local.map(fileOf));
    await mapInSlices(local, async (uri) => {
      const saved = texts.get(fileOf(uri));
      if (saved !== undefined) await this.#setSaved(uri, saved);
    });
    return uris.filter((uri) => !texts.has(fileOf(uri)));
  }

  async #readIfFolder(uri: vscode.Uri): Promise<void> {
    if (LEFT_OUT.test(`${uri.path}/`)) return;
    const stats = await vscode.workspace.fs.stat(uri).then(undefined, () => undefined);
    if (stats?.type === vscode.FileType.Directory)
      await this.#readAll(new vscode.RelativePattern(uri, FILES));
  }

  async #read(uri: vscode.Uri): Promise<void> {
    if (LEFT_OUT.test(uri.path)) return;
    await this.#batch;
    const read = async () => this.#setSaved(uri, await savedTextOf(uri));
    await this.#inTurn(read).catch(() => this.#forget(uri));
  }

  #setSaved(uri: vscode.Uri, saved: string): Promise<void> {
    const open = openDocumentOf(fileOf(uri));
    return this.#set(uri, open?.isDirty ? open.getText() : saved);
  }

  async #set(uri: vscode.Uri, text: string): Promise<void> {
    const isChanged = await this.workspace.set(
      fileOf(uri),
      text.length > LARGEST_BYTES ? '' : text,
    );
    if (isChanged && !this.workspace.filling) this.#changed.fire();
  }

  #closed(uri: vscode.Uri): void {
    if (!this.workspace.has(fileOf(uri))) return;
    if (vscode.workspace.getWorkspaceFolder(uri)) void this.#read(uri);
    else void this.#forget(uri);
  }

  async #forget(uri: vscode.Uri): Promise<void> {
    await this.#batch;
    if (!LEFT_OUT.test(uri.path) && this.workspace.delete(fileOf(uri), { isFolder: true }))
      this.#changed.fire();
  }

  dispose(): void {
    this.#inTurn.clearQueue();
    this.#registrations.dispose();
  }
}

/** The editor's file system costs several times as much for each file as Node's. */
async function savedTextOf(uri: vscode.Uri): Promise<string> {
  if (uri.scheme === 'file') return readTextFile(uri.fsPath, { skipAbove: LARGEST_BYTES });
  const { size } = await vscode.workspace.fs.stat(uri);
  return size > LARGEST_BYTES ? '' : decodeText(await vscode.workspace.fs.readFile(uri));
}
