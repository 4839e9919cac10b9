import { createReadStream, type Stats } from 'node:fs';
import { lstat, readdir, readlink } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Header, Pack } from 'tar-stream';
import { modeOf, withSlashes } from './local-system';
import type { CopyProgress } from './progress';

const READ_BYTES = 256 * 1024;

export interface LocalItem {
  readonly path: string;
  /** Its name in the archive. */
  readonly name: string;
  readonly stats: Stats;
}

/** `root` and all below it, parents first. Links are listed and not followed. */
export async function* walkLocalItems(
  root: LocalItem,
  signal: AbortSignal,
): AsyncGenerator<LocalItem> {
  signal.throwIfAborted();
  yield root;
  if (!root.stats.isDirectory()) return;
  for (const child of await readdir(root.path)) {
    const path = join(root.path, child);
    yield* walkLocalItems(
      { path, name: `${root.name}/${child}`, stats: await lstat(path) },
      signal,
    );
  }
}

export async function packItem(
  pack: Pack,
  { path, name, stats }: LocalItem,
  tally: CopyProgress,
): Promise<void> {
  const header = { name, mode: modeOf(stats), mtime: stats.mtime };
  if (stats.isDirectory()) await packWhole(pack, { ...header, type: 'directory' });
  else if (stats.isSymbolicLink())
    await packWhole(pack, {
      ...header,
      type: 'symlink',
      linkname: withSlashes(await readlink(path)),
    });
  else if (!stats.isFile()) tally.skip(path, 'not a regular file');
  else {
    const entry = pack.entry({ ...header, size: stats.size }) as unknown as NodeJS.WritableStream;
    await pipeline(tally.file(contentOf(path, stats.size)), entry);
  }
}

export function packWhole(
  pack: Pack,
  header: Partial<Header> & { name: string },
  content: Buffer | string = '',
): Promise<void> {
  return new Promise((resolve, reject) => {
    pack.entry(header, content, (error) => (error ? reject(error) : resolve())).on('error', reject);
  });
}

/** A file that is still growing, such as a log, is taken up to the size that it had. */
async function* contentOf(path: string, size: number): AsyncGenerator<Buffer> {
  if (size === 0) return;
  const file = createReadStream(path, { end: size - 1, highWaterMark: READ_BYTES });
  yield* file as AsyncIterable<Buffer>;
  if (file.bytesRead < size) throw new Error(`${path} shrank while it was being read.`);
}
