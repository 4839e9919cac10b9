import { createWriteStream, existsSync } from 'node:fs';
import { chmod, lstat, mkdir, mkdtemp, rm } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { OpsError } from '../../model';
import type { ContainerAccess } from '../exec/process';
import { asOperand, EXIT, readScript, type Script } from '../exec/script';
import { isFitName } from './local-system';
import { place } from './place';
import {
  copyFailure,
  requireBaseName,
  CopyProgress,
  type CopyOptions,
  type CopyResult,
} from './progress';
import { unpack } from './unpack';

/**
 * A link that is named outright is followed, as every key of a mounted ConfigMap is one. GNU tar
 * would read a backslash in the name as an escape, and no other tar reads its variable.
 *
 * Tar takes as much of a file as its size says, which is wrong for those that the kernel makes up as
 * they are read. The numbers are those of proc, sysfs and the two cgroup file systems.
 */
const PACK = `
[ -e "$1/$2" ] || exit ${EXIT.notFound}
case $(stat -f -c %t "$1/$2" 2>/dev/null) in 9fa0|62656572|27e0eb|63677270) made_up=true;; *) made_up=false;; esac
if [ -d "$1/$2" ] && $made_up; then
  echo 'the kernel generates these files when they are read. Copy them one by one.' >&2; exit 1
fi
if [ -f "$1/$2" ]; then
  if $made_up || { [ ! -s "$1/$2" ] && { read -r first || [ -n "$first" ]; } < "$1/$2"; }; then exit ${EXIT.sizeless}; fi
fi
export LC_ALL=C TAR_OPTIONS=--no-unquote
if [ -d "$1/$2" ]; then cd "$1/$2" && exec tar -cf - .; else cd "$1" && exec tar -chf - "./$2"; fi`;

const POUR = 'exec cat "$1/$2"';

/** GNU tar exits with 1 for these, as it does for a file that shrank and which it filled with zeros. */
const COMPLAINT =
  /^tar: (?:\.\/)?(.*): (file changed as we read it|File removed before we read it|socket ignored)$/;

/** A log that is being written is worth having, so such a copy stands, and says what changed. */
function noteChanges(code: number, stderr: string, tally: CopyProgress): boolean {
  const complaints = stderr.split('\n').map((line) => COMPLAINT.exec(line));
  if (code !== 1 || !complaints.every((complaint) => complaint !== null)) return false;
  for (const [, path = '', what = ''] of complaints) {
    if (what.includes('changed')) (tally.result.changed ??= []).push(path);
    else tally.skip(path, what.includes('removed') ? 'removed meanwhile' : 'not a regular file');
  }
  return true;
}

/** All is unpacked beside the destination first, so a copy that fails changes nothing there. */
export async function copyFrom(entry: ContainerAccess, options: CopyOptions): Promise<CopyResult> {
  const { from, toDirectory, signal, onProgress } = options;
  const name = requireBaseName(posix.basename(from), from);
  if (!isFitName(name)) {
    throw new OpsError(
      'InvalidArgument',
      `Windows does not allow the name ${JSON.stringify(name)}.`,
      { hint: 'Copy it to another name in the container first.' },
    );
  }
  const tally = new CopyProgress(onProgress);
  const found = { isSizeless: false };
  const script: Script = {
    purpose: `give ${from}`,
    source: PACK,
    args: [asOperand(posix.dirname(from)), name],
    needs: 'tar',
    tolerates: (code, stderr) =>
      (found.isSizeless = code === EXIT.sizeless) || noteChanges(code, stderr, tally),
  };

  let stage: string | undefined;
  try {
    // Windows refuses to make a drive's root, though it is there.
    if (!existsSync(toDirectory)) await mkdir(toDirectory, { recursive: true });
    stage = await mkdtemp(join(toDirectory, '.kubeops-'));
    const [root, former] = [join(stage, 'new'), join(stage, 'old')];
    for (const folder of [root, former]) await mkdir(folder, { mode: 0o700 });
    const folders = await readScript(entry, script, signal, (archive) =>
      unpack(archive, root, tally),
    );
    const source = folders.has('') ? root : join(root, name);
    if (found.isSizeless) {
      await readScript(entry, { ...script, source: POUR, needs: 'cat' }, signal, (content) =>
        pipeline(tally.file(content), createWriteStream(source)),
      );
    }
    if (source !== root && !(await lstat(source)).isFile()) {
      throw new OpsError('InvalidArgument', `${from} is neither a file nor a folder.`);
    }
    const destination = join(toDirectory, name);
    await place(source, destination, former);
    for (const [path, mode] of [...folders].sort(([a], [b]) => b.length - a.length)) {
      await chmod(join(destination, path), mode);
    }
    return tally.result;
  } catch (error) {
    // It holds files of the user's that could not be put back.
    if (error instanceof OpsError && error.isHalfDone) stage = undefined;
    throw copyFailure(error, from);
  } finally {
    // A replaced file that a program still has open may stay, which does not make the copy a failure.
    if (stage)
      await rm(stage, { recursive: true, force: true, maxRetries: 5 }).catch(() => undefined);
  }
}
