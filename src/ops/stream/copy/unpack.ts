import { constants, createWriteStream } from 'node:fs';
import { chmod, copyFile, mkdir, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Header } from 'tar-stream';
import { OpsError } from '../../model';
import { isFitName, onWindows } from './local-system';
import type { CopyProgress } from './progress';

const WRITE_BYTES = 1024 * 1024;

/** The modes of folders by their path below the root. They come last, as one may forbid writing. */
type FolderModes = Map<string, number>;

/**
 * Unpacks an archive that nobody vouches for into the empty folder `root`. No link exists until
 * every file has been written, so nothing can be written through one.
 */
export async function unpack(
  archive: AsyncIterable<Buffer>,
  root: string,
  tally: CopyProgress,
): Promise<FolderModes> {
  const extract = (await import('tar-stream')).extract();
  const feeding = pipeline(archive, extract as unknown as NodeJS.WritableStream);
  // Its failure ends the loop below too.
  feeding.catch(() => undefined);
  const folders: FolderModes = new Map();
  const links: Header[] = [];
  for await (const entry of extract) {
    const { header } = entry;
    const steps = stepsOf(header.name);
    if (![...steps, ...(header.type === 'link' ? stepsOf(header.linkname) : [])].every(isFitName)) {
      tally.skip(steps.join('/'), 'Windows does not allow this name');
      entry.resume();
      continue;
    }
    const path = join(root, ...steps);
    await mkdir(header.type === 'directory' ? path : dirname(path), { recursive: true });
    if (header.type === 'file' || header.type === 'contiguous-file') {
      const file = createWriteStream(path, {
        flags: 'wx',
        mode: 0o600,
        highWaterMark: WRITE_BYTES,
      });
      await pipeline(tally.file(entry as AsyncIterable<Buffer>), file);
      await chmod(path, header.mode & 0o777);
      continue;
    }
    entry.resume();
    if (header.type === 'directory') folders.set(steps.join('/'), header.mode & 0o777);
    else if (header.type === 'symlink') links.push(header);
    else if (header.type === 'link') {
      await copyFile(join(root, ...stepsOf(header.linkname)), path, constants.COPYFILE_EXCL);
      tally.result.files++;
    } else tally.skip(steps.join('/'), 'not a regular file');
  }
  await feeding;
  for (const link of links) await makeLink(root, link, tally);
  return folders;
}

function split(path: string): string[] {
  return path.split('/').filter((step) => step !== '' && step !== '.');
}

function stepsOf(name: string): string[] {
  const steps = split(name);
  if (!name.startsWith('/') && !steps.includes('..')) return steps;
  throw new OpsError(
    'Rejected',
    `Nothing was copied: ${JSON.stringify(name)} is not a safe name for a file below the destination.`,
  );
}

/**
 * A link may climb through real folders, no higher than the root, and then only descend. A later
 * `..` could follow another link, and so lead somewhere other than where it seems to.
 */
async function makeLink(
  root: string,
  { name, linkname }: Header,
  tally: CopyProgress,
): Promise<void> {
  const steps = stepsOf(name);
  const target = split(linkname);
  const climbs = target.lastIndexOf('..') + 1;
  const staysInside =
    !linkname.startsWith('/') &&
    climbs < steps.length &&
    target.every((step, index) => (index < climbs ? step === '..' : isFitName(step)));
  if (!staysInside) {
    tally.skip(steps.join('/'), `a link to ${linkname}, outside the copy`);
    return;
  }
  try {
    await symlink(linkname, join(root, ...steps));
  } catch (error) {
    // Windows lets only some users make links.
    if (!onWindows()) throw error;
    tally.skip(steps.join('/'), 'a link');
  }
}
