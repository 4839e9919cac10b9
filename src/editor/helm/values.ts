import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type { ReleaseRevision, ReleaseTarget } from '../../ops';
import { serverOf } from '../documents/address';
import { asSegment } from '../ui/text';
import { ExplicitSaves } from '../window/explicit-saves';
import type { Services } from '../window/services';
import type { ValuesAddress, ValuesEdit } from './values-edit';

export const VALUES_SCHEME = 'kubeops-values';
const ENDING = ' · values.yaml';

function addressOf({ scheme, path, query }: vscode.Uri): ValuesAddress | undefined {
  const fields = Object.fromEntries(new URLSearchParams(query));
  const { cluster, server, namespace, name, revision, uid, tab } = fields;
  // Other extensions look for neighbours such as .editorconfig by changing only the path.
  if (scheme !== VALUES_SCHEME || !path.endsWith(ENDING)) return undefined;
  if (!cluster || !server || !namespace || !name || !tab) return undefined;
  return { cluster, server, namespace, name, revision: Number(revision), uid, tab };
}

const urisOf = (tabs: readonly vscode.Tab[]) =>
  tabs.flatMap(({ input }) => (input instanceof vscode.TabInputText ? input.uri : []));

/** A release's given values as a document. Saving it proposes an upgrade with just those values. */
export class ReleaseValues implements vscode.FileSystemProvider, vscode.Disposable {
  /** By the URI's query. */
  readonly #edits = new Map<string, Promise<ValuesEdit>>();
  readonly onDidChangeFile = new vscode.EventEmitter<vscode.FileChangeEvent[]>().event;
  readonly #registrations: vscode.Disposable;
  readonly #saves: ExplicitSaves;

  constructor(private readonly services: Services) {
    this.#saves = services.use(ExplicitSaves);
    this.#registrations = vscode.Disposable.from(
      vscode.workspace.registerFileSystemProvider(VALUES_SCHEME, this),
      // The document is also closed when its language changes, so only the tab tells.
      vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
        for (const uri of urisOf(closed).filter(addressOf)) void this.#discardIfClosed(uri);
      }),
    );
  }

  /** The URI says all that is needed to read the values again after a reload. */
  uriOf(
    { cluster, namespace, name }: ReleaseTarget,
    { revision, uid }: ReleaseRevision,
  ): vscode.Uri {
    const query = new URLSearchParams({
      cluster: cluster.key,
      server: serverOf(cluster),
      namespace,
      name,
      revision: String(revision),
      ...(uid && { uid }),
      tab: randomUUID(),
    });
    const path = `/${asSegment(`${name} · ${cluster.alias}`)}${ENDING}`;
    return vscode.Uri.from({ scheme: VALUES_SCHEME, path, query: query.toString() });
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    const edit = await this.#editOf(uri);
    const { length: size } = await edit.read();
    return { type: vscode.FileType.File, ctime: 0, mtime: edit.mtime, size };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    return (await this.#editOf(uri)).read();
  }

  /** The text is kept whatever becomes of the upgrade, so that a refusal loses no edit. */
  async writeFile(uri: vscode.Uri, content: Uint8Array): Promise<void> {
    const isExplicit = this.#saves.take(uri);
    const edit = await this.#editOf(uri);
    await edit.write(content);
    if (isExplicit) edit.propose();
  }

  #editOf(uri: vscode.Uri): Promise<ValuesEdit> {
    const address = addressOf(uri);
    if (!address) throw vscode.FileSystemError.FileNotFound(uri);
    const edit =
      this.#edits.get(uri.query) ??
      import('./values-edit').then(({ ValuesEdit }) => new ValuesEdit(this.services, address));
    this.#edits.set(uri.query, edit);
    return edit;
  }

  async #discardIfClosed(uri: vscode.Uri): Promise<void> {
    const open = urisOf(vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs));
    if (open.some(({ query }) => query === uri.query)) return;
    const edit = this.#editOf(uri);
    this.#edits.delete(uri.query);
    await (await edit).discard();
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
