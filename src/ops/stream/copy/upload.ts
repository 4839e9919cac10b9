import { randomUUID } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import type { ContainerAccess } from '../exec/process';
import { asOperand, EXIT, feedScript } from '../exec/script';
import { packEmpty, packItem, walkLocalItems, type LocalItem } from './pack';
import {
  copyFailure,
  requireBaseName,
  CopyProgress,
  type CopyOptions,
  type CopyResult,
} from './progress';

/**
 * Unpacks beside the destination, and moves things into place only once the archive's last entry,
 * `complete`, has arrived: tar takes a stream that is cut between two entries for a whole one. Every
 * move is checked before the first is made.
 */
const UNPACK = `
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
    const script = {
      purpose: `take ${name} into ${toDirectory}`,
      source: UNPACK,
      args: [asOperand(toDirectory), name, `.kubeops-${randomUUID()}`],
      needs: 'tar',
    };
    await feedScript(entry, script, archiveOf(items, tally), signal);
    return tally.result;
  } catch (error) {
    throw copyFailure(error, from);
  }
}

async function* archiveOf(
  items: readonly LocalItem[],
  tally: CopyProgress,
): AsyncGenerator<Buffer> {
  const pack = (await import('tar-stream')).pack();
  const fill = async () => {
    for (const item of items) await packItem(pack, item, tally);
    await packEmpty(pack, { name: 'complete' });
    pack.finalize();
  };
  const filling = fill().catch((error: unknown) => {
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
