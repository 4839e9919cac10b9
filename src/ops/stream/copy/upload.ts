import { randomUUID } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import type { Pack } from 'tar-stream';
import type { ContainerAccess } from '../exec/process';
import { asOperand, EXIT, feedScript, type Script } from '../exec/script';
import { packWhole, packItem, walkLocalItems, type LocalItem } from './pack';
import {
  copyFailure,
  requireBaseName,
  CopyProgress,
  type CopyOptions,
  type CopyResult,
} from './progress';

const LEAST_FRAME_BYTES = 64 * 1024;

/**
 * Unpacks beside the destination, and moves things into place only once the archive's last entry,
 * `complete`, has arrived: tar takes a stream that is cut between two entries for a whole one. Every
 * move is checked before the first is made.
 */
const unpacking = (first: string) => `
merge() {
  if [ -d "$2" ] && [ ! -L "$2" ] && [ -d "$3" ]; then
    for each in "$2"/* "$2"/.[!.]* "$2"/..?*; do
      if [ -e "$each" ] || [ -L "$each" ]; then merge "$1" "$each" "$3/\${each##*/}"; fi
    done
  else "$1" "$2" "$3"
  fi
}
check() {
  if [ -d "$2" ] && [ ! -L "$2" ]; then echo "\${2#./} is a folder there."; exit ${EXIT.conflict}; fi
  if [ -d "$1" ] && [ ! -L "$1" ] && { [ -e "$2" ] || [ -L "$2" ]; }; then
    echo "\${2#./} is not a folder there."; exit ${EXIT.conflict}
  fi
  [ -w "\${2%/*}" ] || { echo "\${2#./}: Permission denied"; exit 1; }
}
place() { if [ -d "$2" ]; then rm "$2"; fi; mv -f "$1" "$2"; }
mkdir -p "$1"; cd "$1"; stage=$3; mkdir -m 700 "$stage"
trap 'chmod -R u+w "$stage"; rm -rf "$stage"' EXIT
tar -xmopf - -C "$stage"
[ -e "$stage/complete" ] || { echo 'The archive ended early.'; exit 1; }
${first}
merge check "$stage/item" "./$2"
merge place "$stage/item" "./$2"`;

export async function copyTo(entry: ContainerAccess, options: CopyOptions): Promise<CopyResult> {
  const { from, toDirectory, signal, onProgress } = options;
  try {
    const path = resolve(from);
    const name = requireBaseName(basename(path), from);
    const items: LocalItem[] = [];
    for await (const item of walkLocalItems(
      { path, name: 'item', stats: await stat(path) },
      signal,
    ))
      items.push(item);
    const total = items.reduce((sum, { stats }) => sum + (stats.isFile() ? stats.size : 0), 0);
    const tally = new CopyProgress((bytes) => onProgress?.(bytes, total));
    const purpose = `take ${name} into ${toDirectory}`;
    await unpackIn(entry, { toDirectory, name, purpose }, signal, async (pack) => {
      for (const item of items) await packItem(pack, item, tally);
    });
    return tally.result;
  } catch (error) {
    throw copyFailure(error, from);
  }
}

interface Destination extends Pick<Script, 'purpose'> {
  readonly toDirectory: string;
  /** What the archive's `item` becomes there. */
  readonly name: string;
  /** Fixed shell text that runs in that folder once all has arrived in `$stage`, before any move. */
  readonly first?: string;
}

export function unpackIn(
  entry: ContainerAccess,
  { toDirectory, name, purpose, first = '' }: Destination,
  signal: AbortSignal,
  fill: (pack: Pack) => Promise<void>,
): Promise<void> {
  const args = [asOperand(toDirectory), name, `.kubeops-${randomUUID()}`];
  const script = { purpose, source: unpacking(first), args, needs: 'tar' };
  return feedScript(entry, script, gathered(archiveOf(fill)), signal);
}

/** An archive has three small chunks for each file, and every hop to the pod pays for each frame. */
async function* gathered(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let parts: Buffer[] = [];
  let length = 0;
  for await (const chunk of chunks) {
    parts.push(chunk);
    length += chunk.length;
    if (length < LEAST_FRAME_BYTES) continue;
    yield parts.length === 1 ? chunk : Buffer.concat(parts);
    [parts, length] = [[], 0];
  }
  if (length > 0) yield Buffer.concat(parts);
}

async function* archiveOf(fill: (pack: Pack) => Promise<void>): AsyncGenerator<Buffer> {
  const pack = (await import('tar-stream')).pack();
  const filling = fill(pack)
    .then(() => packWhole(pack, { name: 'complete' }))
    .then(() => pack.finalize())
    .catch((error: unknown) => {
      pack.destroy();
      throw error;
    });
  filling.catch(() => undefined);
  try {
    yield* pack as AsyncIterable<Buffer>;
  } catch (error) {
    // The archive knows only that an entry broke off, and not why.
    await filling;
    throw error;
  }
}
