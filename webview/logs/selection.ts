import { compareLines, indexOf, type Line } from './line';

/** A cursor on one line, and the range from where selecting began. */
export class LineSelection {
  cursor?: Line;
  #origin?: Line;

  moveTo(line: Line | undefined, extend = false): void {
    this.cursor = line;
    if (!extend || !this.#origin) this.#origin = line;
  }

  includes(line: Line): boolean {
    const [first, last] = this.#ends();
    return !!first && !!last && compareLines(first, line) <= 0 && compareLines(line, last) <= 0;
  }

  /** Those of sorted `lines` that are selected. */
  among(lines: readonly Line[]): Line[] {
    const [first, last] = this.#ends();
    if (!first || !last) return [];
    return lines
      .slice(indexOf(lines, first), indexOf(lines, last) + 1)
      .filter((line) => this.includes(line));
  }

  #ends(): Line[] {
    return this.cursor && this.#origin ? [this.cursor, this.#origin].sort(compareLines) : [];
  }
}
