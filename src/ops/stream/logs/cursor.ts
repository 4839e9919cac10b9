const STAMP = /^\d{4}-\d\d-\d\dT\S+(?= )/;

/** The kubelet's timestamp at the start of a line. They have a fixed width, so they sort as text. */
export function stampOf(line: string): string | undefined {
  return STAMP.exec(line)?.[0];
}

/**
 * Remembers how far a container's log was read, and takes the repeated part out of a second reading.
 *
 * The server can only resume from a whole second, lines can share a timestamp, and those of stdout and
 * stderr can be slightly out of order. So the place is found again by the last line itself.
 */
export class LogCursor {
  #newest = '';
  #last?: string;
  /** How many times in a row `#last` was read. */
  #repeats = 0;
  /** While a reading is still in the old part: how many more times `#last` is due. */
  #due?: number;

  /** Starts a reading. Gives the time to ask for, or undefined if nothing has been read yet. */
  rewind(): string | undefined {
    if (!this.#newest) return undefined;
    this.#due = this.#repeats;
    return new Date(Date.parse(this.#newest) - 1000).toISOString().replace(/\.\d+/, '');
  }

  /** The next reading is of a later run of the container, so the last line will not be in it. */
  nextRun(): void {
    this.#last = undefined;
  }

  /** The lines that are new. `gap` says that the place was not found before them. */
  advance(lines: readonly string[]): { fresh: readonly string[]; gap: boolean } {
    const { start, gap } = this.#skipOld(lines);
    const fresh = start === 0 ? lines : lines.slice(start);
    for (const line of fresh) {
      const stamp = stampOf(line);
      if (stamp === undefined) continue;
      if (stamp > this.#newest) this.#newest = stamp;
      this.#repeats = line === this.#last ? this.#repeats + 1 : 1;
      this.#last = line;
    }
    return { fresh, gap };
  }

  #skipOld(lines: readonly string[]): { start: number; gap: boolean } {
    if (this.#due === undefined) return { start: 0, gap: false };
    for (const [index, line] of lines.entries()) {
      if (line === this.#last && --this.#due === 0) {
        this.#due = undefined;
        return { start: index + 1, gap: false };
      }
      if ((stampOf(line) ?? '') > this.#newest) {
        this.#due = undefined;
        return { start: index, gap: this.#last !== undefined };
      }
    }
    return { start: lines.length, gap: false };
  }
}
