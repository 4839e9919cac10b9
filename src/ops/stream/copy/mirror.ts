// Changes some files of a container's folder at once, and leaves the others alone.
import { createHash } from 'node:crypto';
import type { Stats } from 'node:fs';
import { OpsError, timeSlicer } from '../../model';
import type { ContainerAccess } from '../exec/process';
import { exec } from '../exec/run';
import { asOperand } from '../exec/script';
import { modeOf, withSlashes } from './local-system';
import { packWhole } from './pack';
import { unpackIn } from './upload';

const SURVEY_SECONDS = 120;

/** A name comes back bare if it is absent. Files are hashed in batches, as a process for each would take seconds. */
const SURVEY = `cd "$1" 2>/dev/null || { cat || while read -r name; do :; done; exit; }
set --
while IFS= read -r name; do
  if [ -L "$name" ]; then :
  elif [ -f "$name" ]; then set -- "$@" "$name"; [ ! -x "$name" ] || printf 'runs  %s\\n' "$name"
  elif [ ! -e "$name" ]; then printf '%s\\n' "$name"
  fi
  if [ $# -ge 200 ]; then sha256sum "$@"; set --; fi
done
[ $# = 0 ] || sha256sum "$@"`;

/** A file that holds something else by now was changed in the container, and so it stays. */
const REMOVE = `while IFS= read -r line; do
  digest=\${line%% *}; name=\${line#* }
  case $digest in
    folder) rmdir "$name" 2>/dev/null || true ;;
    link:*) [ "$(printf %s "$(readlink "$name")" | sha256sum)" != "\${digest#*:}  -" ] || rm "$name" ;;
    *) [ -L "$name" ] || [ ! -f "$name" ] || [ "$(sha256sum < "$name")" != "\${digest#*:}  -" ] || rm -f "$name" ;;
  esac
done < "$stage/removals"
keep_mode() { if [ -f "$2" ] && [ -x "$2" ] && [ ! -L "$1" ]; then chmod +x "$1"; fi; }
[ ! -d "$stage/item" ] && exit
merge keep_mode "$stage/item" .`;

export const ABSENT = 'absent';
export const EXECUTABLE = 'executable:';

/** As `sha256sum` prints it, after `link:` or `EXECUTABLE` if it is one of those. */
export function digestOf(stats: Stats, bytes: Buffer): string {
  const hash = createHash('sha256').update(bytes).digest('hex');
  if (stats.isSymbolicLink()) return `link:${hash}`;
  return modeOf(stats) & 0o100 ? EXECUTABLE + hash : hash;
}

/**
 * By name, the digest of those that are files in `folder`, and `ABSENT` for those that do not exist.
 * Of any other, such as a folder or a file that cannot be read, it says nothing.
 */
export async function surveyRemoteFiles(
  entry: ContainerAccess,
  folder: string,
  names: readonly string[],
  signal: AbortSignal,
): Promise<Map<string, string>> {
  const command = ['/bin/sh', '-c', SURVEY, 'sh', asOperand(folder)];
  const stdin = names.map((name) => `./${name}\n`).join('');
  const { stdout, timedOut } = await exec(
    entry,
    { command, stdin, timeout: SURVEY_SECONDS },
    signal,
  );
  if (timedOut) throw new OpsError('Timeout', `Reading ${folder} took over ${SURVEY_SECONDS} s.`);
  const found = new Map<string, string>();
  const executables = new Set<string>();
  for (const line of stdout.split('\n')) {
    // GNU's sha256sum starts a line with a backslash if it has escaped the name.
    const [, escapes, word, text = ''] = /^(\\?)(\w+) {2}\.\/(.*)/s.exec(line) ?? [];
    const name = escapes
      ? text.replace(/\\[\\r]/g, (sign) => (sign === '\\r' ? '\r' : '\\'))
      : text;
    if (line.startsWith('./')) found.set(line.slice(2), ABSENT);
    else if (word === 'runs') executables.add(name);
    else if (word) found.set(name, executables.has(name) ? EXECUTABLE + word : word);
  }
  return found;
}

export interface RemoteEdit {
  /** In their order. Each is a folder, which goes if it is empty, or a file with the digest that it must have. */
  readonly removals: readonly (readonly [name: string, digestOrFolder: string])[];
  /** A link's bytes are its target. A file that can be run in the container stays so. */
  readonly writes: AsyncIterable<{ name: string; stats: Stats; bytes: Buffer }>;
}

export function editRemoteFolder(
  entry: ContainerAccess,
  folder: string,
  { removals, writes }: RemoteEdit,
  signal: AbortSignal,
): Promise<void> {
  const destination = { toDirectory: folder, name: '.', purpose: `change the files in ${folder}` };
  return unpackIn(entry, { ...destination, first: REMOVE }, signal, async (pack) => {
    const lines = removals.map(([name, what]) => `${what} ./${name}\n`);
    await packWhole(pack, { name: 'removals' }, lines.join(''));
    const pause = timeSlicer();
    for await (const { name, stats, bytes } of writes) {
      await pause();
      const header = { name: `item/${name}`, mode: modeOf(stats) };
      if (!stats.isSymbolicLink()) await packWhole(pack, header, bytes);
      else
        await packWhole(pack, { ...header, type: 'symlink', linkname: withSlashes(String(bytes)) });
    }
  });
}
