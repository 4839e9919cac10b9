import * as vscode from 'vscode';
import {
  listRemoteFiles,
  messageWithHint,
  OpsError,
  POD,
  qualifiedName,
  readRemoteFile,
  statRemoteFile,
  toOpsError,
  writeRemoteFile,
  type Cluster,
  type ContainerAccess,
  type Permit,
  type Ref,
} from '../../ops';
import { ExplicitSaves, type SaveCause } from '../window/explicit-saves';
import { confirm } from '../ui/prompts';
import { RefusedSaves } from '../window/refused-saves';
import type { Services } from '../window/services';
import { aliasIn, asSegment, labelOf, PROTECTION_WORDS, withoutLinks } from '../ui/text';
import { FileVersions, type FileVersion } from './file-versions';

export const FILE_SCHEME = 'kubeops-file';

/** A path in a container. */
export interface FileAddress {
  /** The cluster's `key`. */
  readonly cluster: string;
  readonly namespace: string;
  readonly pod: string;
  readonly container: string;
  readonly path: string;
}

const SEPARATOR = ' · ';

/**
 * The breadcrumbs show a URI's path, so its first folder names the container. Only a cluster whose
 * key cannot be told from its label needs a query.
 */
export async function fileUri(
  cluster: Cluster,
  { cluster: key, namespace, pod, container, path }: FileAddress,
): Promise<vscode.Uri> {
  const label = asSegment(await labelOf(cluster));
  return vscode.Uri.from({
    scheme: FILE_SCHEME,
    path: `/${[label, namespace, pod, container].join(SEPARATOR)}${path}`,
    query: aliasIn(label) === key ? '' : new URLSearchParams({ cluster: key }).toString(),
  });
}

function addressOf(uri: vscode.Uri): FileAddress {
  const [, folder = '', ...steps] = uri.path.split('/');
  const names = folder.split(SEPARATOR);
  const [namespace, pod, container] = names.splice(-3);
  const cluster = new URLSearchParams(uri.query).get('cluster') ?? aliasIn(names.join(SEPARATOR));
  if (!cluster || !namespace || !pod || !container) throw vscode.FileSystemError.FileNotFound(uri);
  return { cluster, namespace, pod, container, path: `/${steps.join('/')}` };
}

function podKey({ cluster, namespace, pod }: Omit<FileAddress, 'container' | 'path'>): string {
  return JSON.stringify([cluster, namespace, pod]);
}

const FILE_TYPES = { folder: 'Directory', file: 'File', other: 'Unknown' } as const;

/** The file system of containers. It reads, and replaces the content of a file on an explicit save. */
export class ContainerFiles implements vscode.FileSystemProvider, vscode.Disposable {
  /** One confirmation covers all reading in a pod, until the settings change. */
  readonly #permits = new Map<string, Promise<Permit>>();
  readonly #explicitSaves: ExplicitSaves;
  readonly #versions = new FileVersions();
  readonly #refused: RefusedSaves;
  readonly #disposed = new AbortController();
  readonly #registrations: vscode.Disposable;
  readonly onDidChangeFile = new vscode.EventEmitter<vscode.FileChangeEvent[]>().event;

  constructor(private readonly services: Services) {
    this.#refused = services.use(RefusedSaves);
    this.#explicitSaves = services.use(ExplicitSaves);
    this.#explicitSaves.relay(({ scheme }) => scheme === FILE_SCHEME);
    this.#registrations = vscode.Disposable.from(
      this.#versions,
      vscode.workspace.registerFileSystemProvider(FILE_SCHEME, this, { isCaseSensitive: true }),
      vscode.window.registerFileDecorationProvider({
        provideFileDecoration: (uri) => this.#decoration(uri),
      }),
      services.onDidChangeClusters(() => this.#permits.clear()),
    );
  }

  /** Reads in a pod without a question, because the user has just answered one. */
  accept(permit: Permit): void {
    const { namespace = '', name: pod } = permit.ref;
    this.#permits.set(
      podKey({ cluster: permit.cluster.key, namespace, pod }),
      Promise.resolve(permit),
    );
  }

  async entryFor(address: FileAddress): Promise<ContainerAccess> {
    const key = podKey(address);
    const permit = this.#permits.get(key) ?? this.#ask(address);
    this.#permits.set(key, permit);
    permit.catch(() => this.#permits.delete(key));
    return { permit: await permit, container: address.container };
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    this.#refused.throwIfRefused(uri);
    return this.#serve(uri, async (address, signal) => {
      const { kind, size, modified, writable } = await statRemoteFile(
        await this.entryFor(address),
        address.path,
        signal,
      );
      const permissions = writable ? undefined : vscode.FilePermission.Readonly;
      return {
        type: vscode.FileType[FILE_TYPES[kind]],
        ctime: 0,
        mtime: modified,
        size,
        permissions,
      };
    });
  }

  readDirectory(uri: vscode.Uri): Promise<[string, vscode.FileType][]> {
    return this.#serve(uri, async (address, signal) => {
      const files = await listRemoteFiles(await this.entryFor(address), address.path, signal);
      return files.map(({ name, kind }) => [name, vscode.FileType[FILE_TYPES[kind]]]);
    });
  }

  readFile(uri: vscode.Uri): Promise<Uint8Array> {
    return this.#serve(uri, async (address, signal) => {
      const version = await versionOf(await this.entryFor(address), address.path, signal);
      this.#versions.read(uri, version);
      return version.content;
    });
  }

  async writeFile(uri: vscode.Uri, bytes: Uint8Array): Promise<void> {
    const cause = this.#explicitSaves.takeCause(uri);
    try {
      await this.#write(uri, bytes, cause);
    } catch (error) {
      if (!cause) throw error;
      this.#refused.keep(uri, error);
    }
  }

  #write(uri: vscode.Uri, bytes: Uint8Array, cause: SaveCause = 'automatic'): Promise<void> {
    return this.#serve(uri, async (address, signal) => {
      // After a refusal the editor leaves the file unsaved, and stops trying by itself.
      if (cause === 'automatic') {
        throw new OpsError('Blocked', 'Auto Save does not write into containers.', {
          hint: 'Use File > Save.',
        });
      }
      if (cause === 'other') await this.#confirmWrite(address);
      const { container, path } = address;
      const entry = { permit: await this.#ask(address), container };
      const content = Buffer.from(bytes);
      await this.#versions.admit(uri, path, content, await versionOf(entry, path, signal));
      await writeRemoteFile(entry, path, content, signal);
      const { modified } = await statRemoteFile(entry, path, signal);
      this.#versions.written(uri, { content, modified });
    });
  }

  watch = () => vscode.Disposable.from();
  createDirectory = refuse;
  delete = refuse;
  rename = refuse;

  dispose(): void {
    this.#disposed.abort();
    this.#registrations.dispose();
  }

  async #ask({ cluster: key, namespace, pod }: FileAddress): Promise<Permit> {
    const cluster = await this.services.clusters.reopen(key);
    const ref: Ref = { cluster: cluster.alias, ...POD, namespace, name: pod };
    return this.services.policy.permit(cluster, 'files', ref, this.#disposed.signal);
  }

  async #confirmWrite({ cluster: key, namespace, pod, path }: FileAddress): Promise<void> {
    const cluster = await labelOf(await this.services.clusters.reopen(key));
    const where = `Pod ${qualifiedName({ namespace, name: pod })} on ${cluster}`;
    await confirm(`Write ${path} into ${where}?`, 'Write', [
      'This save did not come from File > Save. If you cancel, the file stays unsaved.',
    ]);
  }

  async #decoration(uri: vscode.Uri): Promise<vscode.FileDecoration | undefined> {
    if (uri.scheme !== FILE_SCHEME) return undefined;
    const { cluster: key, namespace, pod } = addressOf(uri);
    const { alias, connection } = await this.services.clusters.reopen(key);
    const words = PROTECTION_WORDS[await connection.protection()];
    if (!words) return undefined;
    const where = `In ${qualifiedName({ namespace, name: pod })} on ${alias}, which is ${words}`;
    return new vscode.FileDecoration('🔒', where, new vscode.ThemeColor('list.warningForeground'));
  }

  async #serve<T>(
    uri: vscode.Uri,
    work: (address: FileAddress, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const address = addressOf(uri);
    try {
      return await work(address, this.#disposed.signal);
    } catch (thrown) {
      const error = toOpsError(thrown);
      const message = withoutLinks(messageWithHint(error));
      if (error.code === 'NotFound') throw vscode.FileSystemError.FileNotFound(message);
      // The editor shows the error's name too, and that of a FileSystemError is only noise.
      throw new Error(message, { cause: thrown });
    }
  }
}

async function versionOf(
  entry: ContainerAccess,
  path: string,
  signal: AbortSignal,
): Promise<FileVersion> {
  const [content, { modified }] = await Promise.all([
    readRemoteFile(entry, path, signal),
    statRemoteFile(entry, path, signal),
  ]);
  return { content, modified };
}

function refuse(): never {
  throw vscode.FileSystemError.NoPermissions(
    'Use a terminal to create, rename and delete files in a container.',
  );
}
