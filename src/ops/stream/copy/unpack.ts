import { constants, createWriteStream } from 'node:fs';
import { chmod, copyFile, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Header } from 'tar-stream';
import { OpsError } from '../../model';
import { isFitName, onWindows } from './local-system';
import { NameClaims } from './name-claims';
import type { CopyProgress } from './progress';

const WRITE_BYTES = 1024 * 1024;
const TO_LEFT_OUT = 'a link to a name that is left out';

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
  const names = new NameClaims(root, tally);
  for await (const entry of extract) {
    const { header } = entry;
    const steps = stepsOf(header.name);
    if (![...steps, ...(header.type === 'link' ? stepsOf(header.linkname) : [])].every(isFitName)) {
      tally.skip(steps.join('/'), 'Windows does not allow this name');
      entry.resume();
      continue;
    }
    if (!(await makeRoom(header, names))) {
      entry.resume();
      continue;
    }
    const path = join(root, ...steps);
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
    else if (header.type !== 'link') tally.skip(steps.join('/'), 'not a regular file');
    else if (names.isLeftOut(stepsOf(header.linkname))) tally.skip(steps.join('/'), TO_LEFT_OUT);
    else {
      await copyFile(join(root, ...stepsOf(header.linkname)), path, constants.COPYFILE_EXCL);
      tally.result.files++;
    }
  }
  await feeding;
  for (const link of links) await makeLink(root, link, names, tally);
  return folders;
}

/** Says whether the entry has a place. A link claims its own name only when it is made. */
function makeRoom({ name, type }: Header, names: NameClaims): Promise<boolean> {
  const steps = stepsOf(name);
  if (type === 'directory') return names.makeFolder(steps);
  return type === 'symlink' ? names.makeFolder(steps.slice(0, -1)) : names.claim(steps);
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
  names: NameClaims,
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
  if (!(await names.claim(steps))) return;
  if (names.isLeftOut([...steps.slice(0, -1 - climbs), ...target.slice(climbs)])) {
    tally.skip(steps.join('/'), TO_LEFT_OUT);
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
