import { randomUUID } from 'node:crypto';
import { OpsError, readBounded } from '../../model';
import type { ContainerAccess } from '../exec/process';
import { asOperand, EXIT, feedScript, readScript, type Script } from '../exec/script';

const MOST_BYTES = 32 * 1024 * 1024;

export type FileKind = 'folder' | 'file' | 'other';

export interface RemoteFile {
  readonly name: string;
  /** For a link, that of its target. */
  readonly kind: FileKind;
  readonly isLink: boolean;
}

interface RemoteStat {
  readonly kind: FileKind;
  readonly size: number;
  readonly modified: number;
  readonly writable: boolean;
}

const MUST_EXIST = `[ -e "$1" ] || exit ${EXIT.notFound}`;
const KIND_OF =
  'kind_of() { if [ -d "$1" ]; then kind=folder; elif [ -f "$1" ]; then kind=file; else kind=other; fi; }';

/** `/` separates the entries, as the one printable character that no name has. */
const LIST = `${MUST_EXIST}; ${KIND_OF}
cd "$1" || exit
[ -r . ] || { echo 'Permission denied' >&2; exit 1; }
for each in ./* ./.[!.]* ./..?*; do
  if [ -L "$each" ]; then link=link; elif [ -e "$each" ]; then link=real; else continue; fi
  kind_of "$each"; printf '%s %s %s/' $kind $link "\${each#./}"
done`;

const STAT = `${MUST_EXIST}; ${KIND_OF}
kind_of "$1"; [ -w "$1" ] && access=write || access=read
stat -Lc "$kind $access %s %Y" "$1"`;

const READ = `${MUST_EXIST}
[ -f "$1" ] || { echo 'it is not a regular file.' >&2; exit 1; }
exec cat "$1"`;

/**
 * The content goes to a copy of the file, which has its mode, and only a whole copy takes its place.
 * Where that cannot be, as for a mounted file or another user's, it is poured into the file instead.
 */
const WRITE = `${MUST_EXIST}
file=$(readlink -f "$1"); copy=\${file%/*}/$3
trap 'rm -f "$copy"' EXIT
umask 077
if true 2>/dev/null > "$copy"; then cp -p "$file" "$copy"; else copy=\${TMPDIR:-/tmp}/$3; fi
cat > "$copy"
[ $(wc -c < "$copy") -eq "$2" ] || { echo 'The content ended early.'; exit 1; }
alike() { [ "$(stat -c '%d %u %g %a %h' "$copy")" = "$(stat -c '%d %u %g %a %h' "$file")" ]; }
{ alike && mv -f "$copy" "$file"; } 2>/dev/null || cat "$copy" > "$file"`;

/** A container without these tools gives nothing, which is no failure. */
const SIZES = `cd "$1" && find . -mindepth 1 -maxdepth 1 -exec stat -c '%s %Y %n/' {} + 2>/dev/null; true`;
const USAGE = 'df -Pk "$1" 2>/dev/null; true';

/** In bytes. What is reserved for root counts as neither. */
export interface FileSystemUsage {
  readonly used: number;
  readonly available: number;
}

export async function readFileSystemUsage(
  entry: ContainerAccess,
  path: string,
  signal: AbortSignal,
): Promise<FileSystemUsage | undefined> {
  const script = { purpose: 'measure', source: USAGE, needs: 'printf' };
  const output = await outputOf(entry, script, path, signal);
  const [, used, available] = / \d+ +(\d+) +(\d+) +\d+% /.exec(output.toString()) ?? [];
  return used ? { used: 1024 * Number(used), available: 1024 * Number(available) } : undefined;
}

/** Of a folder's entries, by name. */
export async function readFileSizes(
  entry: ContainerAccess,
  folder: string,
  signal: AbortSignal,
): Promise<Map<string, Pick<RemoteStat, 'size' | 'modified'>>> {
  const script = { purpose: 'list', source: SIZES, needs: 'printf' };
  const output = await outputOf(entry, script, folder, signal);
  return new Map(
    [...output.toString().matchAll(/(\d+) (\d+) \.\/([^/]+)\//g)].map(
      ([, size, seconds, name = '']) => [
        name,
        { size: Number(size), modified: 1000 * Number(seconds) },
      ],
    ),
  );
}

/** Folders first, and `2` before `10`. */
export function inListingOrder(files: readonly RemoteFile[]): RemoteFile[] {
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  const rank = ({ kind }: RemoteFile) => Number(kind !== 'folder');
  return files.toSorted((a, b) => rank(a) - rank(b) || compare(a.name, b.name));
}

export async function listRemoteFiles(
  entry: ContainerAccess,
  folder: string,
  signal: AbortSignal,
): Promise<RemoteFile[]> {
  const output = await outputOf(
    entry,
    { purpose: 'list', source: LIST, needs: 'printf' },
    folder,
    signal,
  );
  return [...output.toString().matchAll(/(folder|file|other) (link|real) ([^/]+)\//g)].map(
    ([, kind, link, name = '']) => ({
      name,
      kind: kind as FileKind,
      isLink: link === 'link',
    }),
  );
}

export async function statRemoteFile(
  entry: ContainerAccess,
  path: string,
  signal: AbortSignal,
): Promise<RemoteStat> {
  const output = await outputOf(
    entry,
    { purpose: 'look at', source: STAT, needs: 'stat' },
    path,
    signal,
  );
  const [kind, access, size, seconds] = output.toString().split(' ');
  return {
    kind: kind as FileKind,
    size: Number(size),
    modified: Number(seconds) * 1000,
    writable: access === 'write',
  };
}

export function readRemoteFile(
  entry: ContainerAccess,
  path: string,
  signal: AbortSignal,
): Promise<Buffer> {
  return outputOf(entry, { purpose: 'read', source: READ, needs: 'cat' }, path, signal);
}

/** Replaces the content of a file that exists. */
export async function writeRemoteFile(
  entry: ContainerAccess,
  path: string,
  content: Uint8Array,
  signal: AbortSignal,
): Promise<void> {
  const args = [asOperand(path), String(content.length), `.kubeops-${randomUUID()}`];
  await feedScript(
    entry,
    { purpose: `write ${path}`, source: WRITE, args, needs: 'cat' },
    [content],
    signal,
  );
}

function outputOf(
  entry: ContainerAccess,
  script: Omit<Script, 'args'>,
  path: string,
  signal: AbortSignal,
): Promise<Buffer> {
  const tooLong = () =>
    new OpsError('Failed', `${path} is larger than 32 MiB.`, {
      hint: 'Use "Copy from Container" for it.',
    });
  return readScript(
    entry,
    { ...script, purpose: `${script.purpose} ${path}`, args: [asOperand(path)] },
    signal,
    (output) => readBounded(output, MOST_BYTES, tooLong),
  );
}
