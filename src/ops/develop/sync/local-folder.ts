import { lstatSync, readFileSync, type Stats } from 'node:fs';
import { readdir, readFile, readlink, stat } from 'node:fs/promises';
import { join, posix, relative, sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import {
  isWithinFolder,
  messageOf,
  OpsError,
  throwIfAborted,
  timeSlicer,
  valueAt,
} from '../../model';
import { digestOf } from '../../stream';
import { IgnoreRules, isIgnoreFile } from './ignore-rules';

const MOST_SYNCED = { files: 20_000, bytesOfAFile: 50_000_000 };
/** Up to this size, reading a file at once takes less of the event loop than the thread pool's four turns. */
const SMALL_FILE_BYTES = 64 * 1024;
const SETTLED_MS = 2000;
const MOST_KEPT_BYTES = 32_000_000;

/** A file or a link as it was read, with the digest of exactly that. */
export interface FileContent {
  readonly stats: Stats;
  /** A link's is its target. */
  readonly bytes: Buffer;
  readonly digest: string;
}

type Known = ({ readonly digest: string } | { readonly whyNot: string }) & {
  /** While it stays the same, the file need not be read again. */
  readonly stamp?: string;
};

/** The files of a local folder that are to be synced. Their names are relative, with slashes. */
export class LocalFolder {
  /** Digests by name. A change replaces the map. */
  files: ReadonlyMap<string, string> = new Map();
  #known = new Map<string, Known>();
  /** What `refresh` has read, so that it need not be read again for each pod. */
  readonly #kept = new Map<string, FileContent>();
  #keptBytes = 0;
  readonly #pause = timeSlicer();

  constructor(
    readonly path: string,
    /** The workspace's folder, up to which ignore files count outside a repository. */
    private readonly top?: string,
  ) {}

  /** What cannot be synced, each with the reason. */
  get skipped(): string[] {
    return [...this.#known].flatMap(([name, known]) =>
      'whyNot' in known ? `${name} (${known.whyNot})` : [],
    );
  }

  /** What must be read again after a change to this local path: a name, `''` for all, or nothing. */
  nameAffectedBy(path: string): string | undefined {
    if (isIgnoreFile(path) && isWithinFolder(this.path, join(path, '..'))) return '';
    if (!isWithinFolder(path, this.path)) return undefined;
    return relative(this.path, isIgnoreFile(path) ? join(path, '..') : path).replaceAll(sep, '/');
  }

  /** Reads these files or folders again. Whatever is no longer there leaves `files`. */
  async refresh(names: ReadonlySet<string>, signal: AbortSignal): Promise<void> {
    // A folder that was moved away, or is being built anew, must not empty the containers.
    if (!(await stat(this.path).catch(() => undefined))?.isDirectory())
      throw new OpsError('NotFound', `There is no folder ${this.path}.`);
    const isNamed = (name: string) =>
      names.has('') || [name, ...foldersOf(name)].some((each) => names.has(each));
    const onTheWay = new Set([...names].flatMap(foldersOf));
    const found = new Set<string>();
    const walk = async (folder: string, rules: IgnoreRules): Promise<void> => {
      throwIfAborted(signal);
      const children = await unlessGone(() =>
        readdir(join(this.path, folder), { withFileTypes: true }),
      );
      for (const child of children ?? []) {
        const name = posix.join(folder, child.name);
        if (!onTheWay.has(name) && !isNamed(name)) continue;
        if (rules.excludes(child.name, child.isDirectory())) continue;
        if (child.isDirectory()) await walk(name, rules.within(child.name));
        else if (found.add(name).size > MOST_SYNCED.files) throw this.#tooMany();
      }
    };
    await walk('', IgnoreRules.of(this.path, this.top));
    const all = new Map([...this.#known].filter(([name]) => !isNamed(name)));
    if (all.size + found.size > MOST_SYNCED.files) throw this.#tooMany();
    this.forgetContents();
    for (const name of found) {
      throwIfAborted(signal);
      const known = await this.#learn(name);
      if (known) all.set(name, known);
    }
    this.#known = all;
    const files = new Map(
      [...all].flatMap(([name, known]) => ('digest' in known ? [[name, known.digest]] : [])),
    );
    if (!isDeepStrictEqual(files, this.files)) this.files = files;
  }

  /** Undefined if it has gone since it was listed. */
  async read(name: string): Promise<FileContent | undefined> {
    const kept = this.#kept.get(name);
    if (kept) return kept;
    const stats = await this.#statsOf(name);
    return stats && !whyNotSynced(name, stats) ? this.#contentOf(name, stats) : undefined;
  }

  /** Frees the memory of what was kept for `read`. */
  forgetContents(): void {
    this.#kept.clear();
    this.#keptBytes = 0;
  }

  /** What has left `files` may only have become ignored. */
  async has(name: string, asFolder: boolean): Promise<boolean> {
    return (await this.#statsOf(name))?.isDirectory() === asFolder;
  }

  async #statsOf(name: string): Promise<Stats | undefined> {
    await this.#pause();
    return unlessGone(() => lstatSync(join(this.path, name)));
  }

  async #contentOf(name: string, stats: Stats): Promise<FileContent | undefined> {
    const path = join(this.path, name);
    const bytes = await unlessGone<Buffer>(() => {
      if (stats.isSymbolicLink()) return readlink(path, 'buffer');
      return stats.size > SMALL_FILE_BYTES ? readFile(path) : readFileSync(path);
    });
    return bytes && { stats, bytes, digest: digestOf(stats, bytes) };
  }

  async #learn(name: string): Promise<Known | undefined> {
    const stats = await this.#statsOf(name);
    if (!stats) return undefined;
    const stamp = [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join();
    const known = this.#known.get(name);
    if (known?.stamp === stamp) return known;
    const whyNot = whyNotSynced(name, stats);
    if (whyNot) return { whyNot };
    // A file system's clock is coarse, so a file that was just written may change and keep its stamp.
    const isSettled = Date.now() - stats.ctimeMs > SETTLED_MS;
    try {
      const content = await this.#contentOf(name, stats);
      if (!content) return undefined;
      this.#keptBytes += content.bytes.length;
      if (this.#keptBytes <= MOST_KEPT_BYTES) this.#kept.set(name, content);
      return { digest: content.digest, stamp: isSettled ? stamp : undefined };
    } catch (error) {
      return { whyNot: messageOf(error) };
    }
  }

  #tooMany(): OpsError {
    const most = MOST_SYNCED.files.toLocaleString('en-US');
    return new OpsError('InvalidArgument', `${this.path} has more than ${most} files to sync.`, {
      hint: 'Choose a smaller folder, or list what the container does not need in .dockerignore.',
    });
  }
}

/** `a/b/c` is in `a` and `a/b`. */
export function foldersOf(name: string): string[] {
  return [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index));
}

function whyNotSynced(name: string, stats: Stats): string | undefined {
  if (name.includes('\n')) return 'its name has a line break';
  if (!stats.isFile() && !stats.isSymbolicLink()) return 'not a regular file';
  return stats.size > MOST_SYNCED.bytesOfAFile
    ? `larger than ${MOST_SYNCED.bytesOfAFile / 1e6} MB`
    : undefined;
}

async function unlessGone<T>(read: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await read();
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(String(valueAt(error, ['code'])))) return undefined;
    throw error;
  }
}
