// The last step of a copy out of a container: all of it gets into place, or none of it.
import { lstat, readdir, rename } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { mayBeInUse, messageOf, onceFree, OpsError } from '../../model';

interface Move {
  readonly from: string;
  readonly to: string;
  readonly replaces: boolean;
}

/**
 * Merges `source` into `destination`. Each file that is replaced goes into the empty folder `former`
 * first, so that it can come back. The error has `isHalfDone` if one could not.
 */
export async function place(source: string, destination: string, former: string): Promise<void> {
  const moves = await movesFor(source, destination);
  const made: (readonly [from: string, to: string])[] = [];
  const move = async (from: string, to: string) => {
    await onceFree(() => rename(from, to));
    made.push([from, to]);
  };
  for (const [index, { from, to, replaces }] of moves.entries()) {
    try {
      if (replaces) await move(to, join(former, `${index}-${basename(to)}`.slice(0, 60)));
      await move(from, to);
    } catch (error) {
      const cause = mayBeInUse(error)
        ? `another program has ${to} open, or you may not change it.`
        : `${to} cannot be written: ${messageOf(error)}`;
      if (await takeBack(made)) throw new OpsError('Failed', `Nothing was copied: ${cause}`);
      throw new OpsError('Failed', `Only a part was copied: ${cause}`, {
        hint: `The files that it replaced are in ${former}.`,
        isHalfDone: true,
      });
    }
  }
}

async function takeBack(made: readonly (readonly [string, string])[]): Promise<boolean> {
  let isWhole = true;
  for (const [from, to] of made.toReversed())
    await onceFree(() => rename(to, from)).catch(() => (isWhole = false));
  return isWhole;
}

/** A link at the destination is replaced, never followed. */
async function movesFor(from: string, to: string): Promise<Move[]> {
  const existing = await lstat(to).catch(() => undefined);
  if (!existing) return [{ from, to, replaces: false }];
  const isFolder = (await lstat(from)).isDirectory();
  if (isFolder !== existing.isDirectory()) {
    throw new OpsError(
      'Conflict',
      `Nothing was copied: ${to} exists, and is ${isFolder ? 'not ' : ''}a folder.`,
    );
  }
  if (!isFolder) return [{ from, to, replaces: true }];
  const moves = [];
  for (const child of await readdir(from))
    moves.push(await movesFor(join(from, child), join(to, child)));
  return moves.flat();
}
