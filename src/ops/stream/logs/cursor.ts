const STAMP = /^\d{4}-\d\d-\d\dT\S+(?= )/;

/** The kubelet's timestamp at the start of a line. They have a fixed width, so they sort as text. */
export function stampOf(line: string): string | undefined {
  return STAMP.exec(line)?.[0];
}

/**
 * Remembers how far a container's log was read, and takes the repeated part out of a second reading.
 *
 * The server can only resume from a whole second, lines can share a timestamp, and those of stdout and
 * stderr can be slightly out of order. So the place is the first line with the newest timestamp, and a
 * number of lines from there.
 */
export class LogCursor {
  #newest = '';
  #linesFromNewest = 0;
  /** While a reading is still in the old part: how many of those lines it has passed. */
  #passed?: number;

  /** Starts a reading. Gives the time to ask for, or undefined if nothing has been read yet. */
  rewind(): string | undefined {
    if (!this.#newest) return undefined;
    this.#passed = 0;
    return new Date(Date.parse(this.#newest) - 1000).toISOString().replace(/\.\d+/, '');
  }

  /** The next reading is of a later run of the container, so the place will not be in it. */
  nextRun(): void {
    this.#linesFromNewest = 0;
  }

  /** The lines that are new. `gap` says that the place was not found before them. */
  advance(lines: readonly string[]): { fresh: readonly string[]; gap: boolean } {
    const { start, gap } = this.#skipOld(lines);
    const fresh = start === 0 ? lines : lines.slice(start);
    for (const line of fresh) {
      const stamp = stampOf(line) ?? '';
      if (stamp > this.#newest) {
        this.#newest = stamp;
        this.#linesFromNewest = 0;
      }
      this.#linesFromNewest++;
    }
    return { fresh, gap };
  }

  #skipOld(lines: readonly string[]): { start: number; gap: boolean } {
    if (this.#passed === undefined) return { start: 0, gap: false };
    for (const [index, line] of lines.entries()) {
      const stamp = stampOf(line) ?? '';
      if (stamp > this.#newest) {
        this.#passed = undefined;
        return { start: index, gap: this.#linesFromNewest > 0 };
      }
      if (
        (this.#passed > 0 || stamp === this.#newest) &&
        ++this.#passed === this.#linesFromNewest
      ) {
        this.#passed = undefined;
        return { start: index + 1, gap: false };
      }
    }
    return { start: lines.length, gap: false };
  }
}
