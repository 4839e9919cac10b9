import * as vscode from 'vscode';
import {
  Emitter,
  FolderSync,
  LocalFolder,
  OpsError,
  type SyncRequest,
  type SyncTrace,
} from '../../ops';
import { OpenSessions } from '../pods/open-sessions';
import { FileWatcher } from '../window/file-watcher';
import type { Services } from '../window/services';
import { storedSyncs, storeSync, syncKey, type StoredSync } from './stored-syncs';
import { SyncStatusItem } from './sync-status';

export const HAS_SYNCS = 'kubeops.hasSyncs';

type Request = Omit<SyncRequest, 'folder'> & { readonly source: string };

/** The window's syncs. Each ends with the window, and the next window does not start it again. */
export class Syncs implements vscode.Disposable {
  readonly #running = new Map<FolderSync, vscode.Disposable>();
  readonly #changed = new Emitter();
  readonly onDidChange = this.#changed.event;

  constructor(private readonly services: Services) {}

  get all(): FolderSync[] {
    return [...this.#running.keys()];
  }

  get traces(): SyncTrace[] {
    const running = new Map(this.all.map((sync) => [syncKey(traceOf(sync)), sync]));
    return storedSyncs(this.services.context).map((stored) => {
      const sync = running.get(syncKey(stored));
      return { ...stored, running: sync && { id: sync.id, state: sync.state } };
    });
  }

  /** It takes the place of a sync to the same folder of the same container. */
  async start({ source, ...request }: Request, signal: AbortSignal): Promise<FolderSync> {
    const uri = vscode.Uri.file(source);
    const folder = new LocalFolder(source, vscode.workspace.getWorkspaceFolder(uri)?.uri.fsPath);
    const sync = new FolderSync({ ...request, folder });
    const key = syncKey(traceOf(sync));
    for (const other of this.all) if (syncKey(traceOf(other)) === key) this.stop(other.id);
    const earlier = storedSyncs(this.services.context).find((each) => syncKey(each) === key);
    // Listening comes first, so that nothing that is saved during the first copy is missed.
    const listening = vscode.Disposable.from(
      this.services.use(FileWatcher).onChangeIn(uri, ({ fsPath }) => sync.noteChange(fsPath)),
      vscode.workspace.onDidSaveTextDocument(({ uri }) => {
        if (uri.scheme === 'file') sync.noteChange(uri.fsPath, true);
      }),
      sync.onDidChange(this.#remembering(sync, earlier?.containerIds ?? [])),
      sync,
    );
    await sync.start(signal).catch((error: unknown) => {
      listening.dispose();
      throw error;
    });
    const status = new SyncStatusItem(sync);
    sync.onDidChange(() => status.update());
    const { cluster } = request.permit;
    const listed = this.services
      .use(OpenSessions)
      .add({ kind: 'sync', cluster, close: () => this.stop(sync.id) });
    this.#running.set(sync, vscode.Disposable.from(listening, status, listed));
    this.#publish();
    return sync;
  }

  stop(id: string): void {
    const sync = this.all.find((each) => each.id === id);
    if (!sync) throw new OpsError('NotFound', `No sync has the id ${id}.`);
    this.#running.get(sync)?.dispose();
    this.#running.delete(sync);
    this.#publish();
  }

  dispose(): void {
    for (const held of this.#running.values()) held.dispose();
  }

  /** A container that an earlier sync has changed still differs from its image, though this one sends it nothing. */
  #remembering(sync: FolderSync, earlier: readonly string[]): () => void {
    let stored: string | undefined;
    return () => {
      const containerIds = sync.containers
        .filter(({ id, isTouched }) => isTouched || earlier.includes(id))
        .map(({ id }) => id);
      const isKnown = containerIds.length > 0 || sync.state.type === 'current';
      if (isKnown && containerIds.join() !== stored) {
        stored = containerIds.join();
        storeSync(this.services.context, { ...traceOf(sync), containerIds });
      }
      this.#changed.fire();
    };
  }

  #publish(): void {
    void vscode.commands.executeCommand('setContext', HAS_SYNCS, this.#running.size > 0);
    this.#changed.fire();
  }
}

function traceOf({ request }: FolderSync): Omit<StoredSync, 'containerIds'> {
  const { permit, container, folder, toDirectory } = request;
  return { ref: permit.ref, container, source: folder.path, toDirectory };
}
