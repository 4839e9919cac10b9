import { lstat, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { CopyProgress } from './progress';

/**
 * Gives each name of an archive its place below an empty folder. Many disks take `README` and
 * `readme` for one name. Only the disk knows its rules, so it is asked, and the first name wins.
 */
export class NameClaims {
  /** Whether each path, as the archive spells it, has got its place. */
  readonly #paths = new Map<string, boolean>();
  readonly #folders = new Set<string>();

  constructor(
    private readonly root: string,
    private readonly tally: CopyProgress,
  ) {}

  /** Makes the folders above the path, and says whether the path is free to be written. */
  async claim(steps: readonly string[]): Promise<boolean> {
    if (steps.length === 0) return true;
    if (!(await this.makeFolder(steps.slice(0, -1)))) return false;
    const path = steps.join('/');
    const known = this.#paths.get(path);
    if (known !== undefined) return known;
    const isFree = !(await lstat(join(this.root, ...steps)).catch(() => undefined));
    this.#paths.set(path, isFree);
    if (!isFree) this.tally.skip(path, 'this disk cannot tell its name from another in the copy');
    return isFree;
  }

  /** Says whether it is there now. */
  async makeFolder(steps: readonly string[]): Promise<boolean> {
    const path = steps.join('/');
    if (steps.length === 0 || this.#folders.has(path)) return true;
    if (!(await this.claim(steps))) return false;
    await mkdir(join(this.root, ...steps));
    this.#folders.add(path);
    return true;
  }

  /** A link to such a path would give the content of the other name. */
  isLeftOut(steps: readonly string[]): boolean {
    return steps.some((_, last) => this.#paths.get(steps.slice(0, last + 1).join('/')) === false);
  }
}
