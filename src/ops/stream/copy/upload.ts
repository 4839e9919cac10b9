import { randomUUID } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Entry } from '../exec/process';
import { asOperand, runScript } from '../exec/script';
import { packEmpty, packItem, walk, type LocalItem } from './pack';
import { copyFailure, requireBaseName, Tally, type CopyOptions, type CopyResult } from './tally';

/**
 * Unpacks beside the destination, and moves things into place only once the archive's last entry,
 * `complete`, has arrived: tar takes a stream that is cut between two entries for a whole one.
 * The subshell lives to clean up even where the runtime kills the process that it started.
 */
const UNPACK = `
place() {
  if [ -d "$1" ] && [ ! -L "$1" ] && [ -d "$2" ]; then
    for each in "$1"/* "$1"/.[!.]* "$1"/..?*; do
      if [ -e "$each" ] || [ -L "$each" ]; then place "$each" "$2/\${each##*/}"; fi
    done
  elif [ -d "$2" ] && [ ! -L "$2" ]; then echo "$2 is a folder." >&2; exit 1
  else
    if [ -d "$2" ]; then rm "$2"; fi
    mv -f "$1" "$2"
  fi
}
(
  set -e
  mkdir -p "$1"; cd "$1"; mkdir -m 700 "$3"
  trap 'chmod -R u+w "$stage"; rm -rf "$stage"' EXIT; stage=$3
  tar -xmopf - -C "$stage"
  [ -e "$stage/complete" ] || { echo 'The archive ended early.' >&2; exit 1; }
  place "$stage/item" "./$2"
)
exit $?`;

export async function copyTo(entry: Entry, options: CopyOptions): Promise<CopyResult> {
  const { from, toDirectory, signal, onProgress } = options;
  try {
    const path = resolve(from);
    const name = requireBaseName(basename(path), from);
    const items: LocalItem[] = [];
    for await (const item of walk({ path, name: 'item', stats: await stat(path) }, signal))
      items.push(item);
    const total = items.reduce((sum, { stats }) => sum + (stats.isFile() ? stats.size : 0), 0);
    const tally = new Tally((bytes) => onProgress?.(bytes, total));
    const script = {
      purpose: `take ${name} into ${toDirectory}`,
      source: UNPACK,
      args: [asOperand(toDirectory), name, `.kubeops-${randomUUID()}`],
      needs: 'tar',
      takesInput: true,
    };
    await runScript(entry, script, signal, ({ stdin }) => sendArchive(items, tally, stdin));
    return tally.result;
  } catch (error) {
    throw copyFailure(error, from);
  }
}

async function sendArchive(items: readonly LocalItem[], tally: Tally, to: Writable): Promise<void> {
  const pack = (await import('tar-stream')).pack();
  const fill = async () => {
    for (const item of items) await packItem(pack, item, tally);
    await packEmpty(pack, { name: 'complete' });
    pack.finalize();
  };
  try {
    await Promise.all([fill(), pipeline(pack as AsyncIterable<Buffer>, to)]);
  } finally {
    pack.destroy();
  }
}
