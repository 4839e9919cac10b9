import { join } from 'node:path';
import pLimit from 'p-limit';
import { mayBeInUse, messageOf, onceFree, OpsError, Timer } from '../../model';
import { FILE_CONCURRENCY, readSummary, unlessGone, type Summary } from './files';

const LOOK_AGAIN_MS = 3000;

/** A file of the journal that is there, but could not be read at the last try. */
export interface UnreadableFile {
  readonly name: string;
  readonly error: OpsError;
}

export function fileFault(verb: 'read' | 'deleted', path: string, error: unknown): OpsError {
  const start = `The journal's file ${path} cannot be ${verb}`;
  return mayBeInUse(error)
    ? new OpsError('Blocked', `${start}, probably because another program has it open.`, {
        hint: 'Close it there, and try again.',
      })
    : new OpsError('Blocked', `${start}: ${messageOf(error)}`);
}

/** What each file of a folder says. One that cannot be read keeps no other from it. */
export class Summaries {
  /** By file name. A file that has ended never changes. */
  readonly #ended = new Map<string, Summary>();
  readonly #unreadable = new Map<string, OpsError>();
  readonly #lookingAgain: Timer;

  /** The system does not tell when a file is free again, so `mayBeFree` is called after a while. */
  constructor(
    private readonly folder: string,
    mayBeFree: () => void,
  ) {
    this.#lookingAgain = new Timer(mayBeFree);
  }

  get unreadable(): UnreadableFile[] {
    return [...this.#unreadable]
      .map(([name, error]) => ({ name, error }))
      .sort((a, b) => (a.name < b.name ? 1 : -1));
  }

  /** Undefined stands for a file that is gone, damaged or unreadable. */
  of(names: readonly string[]): Promise<(Summary | undefined)[]> {
    const since = Date.now();
    return pLimit(FILE_CONCURRENCY).map(
      names,
      (name) => this.#ended.get(name) ?? this.#read(name, since),
    );
  }

  keepOnly(names: readonly string[]): void {
    const kept = new Set(names);
    for (const known of [this.#ended, this.#unreadable])
      for (const name of known.keys()) if (!kept.has(name)) known.delete(name);
  }

  async #read(name: string, since: number): Promise<Summary | undefined> {
    const path = join(this.folder, name);
    const read = () => readSummary(path).catch(unlessGone);
    try {
      // A file that stays open must not slow down every reading of the others.
      const summary = await (this.#unreadable.has(name) ? read() : onceFree(read, since));
      this.#unreadable.delete(name);
      if (summary?.ended) this.#ended.set(name, summary);
      return summary;
    } catch (error) {
      this.#unreadable.set(name, fileFault('read', path, error));
      if (mayBeInUse(error)) this.#lookingAgain.start(LOOK_AGAIN_MS);
      return undefined;
    }
  }
}
