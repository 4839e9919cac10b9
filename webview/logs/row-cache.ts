import type { FilteredLog } from './filtered-log';
import type { Line } from './line';
import type { Matcher } from './matcher';
import { createRow, type Row, type RowStyle } from './rows';

/** Keeps the rows that are in the page from one frame to the next, and has new ones highlighted. */
export class RowCache {
  #rows = new Map<Line, Row>();
  readonly #expanded = new WeakSet<Line>();
  readonly #unmarked = new Set<Row>();
  #highlighting = false;

  constructor(
    private readonly log: FilteredLog,
    private readonly matcher: Matcher,
    private readonly style: () => Omit<RowStyle, 'expanded'>,
  ) {}

  rowOf(line: Line): Row {
    const known = this.#rows.get(line);
    if (known) return known;
    const row = createRow(line, { ...this.style(), expanded: this.#expanded.has(line) });
    this.#rows.set(line, row);
    this.#unmarked.add(row);
    return row;
  }

  /** Forgets the rows of all other lines. */
  keepOnly(lines: readonly Line[]): void {
    this.#rows = new Map(lines.map((line) => [line, this.rowOf(line)]));
    const kept = new Set(this.#rows.values());
    for (const row of this.#unmarked) if (!kept.has(row)) this.#unmarked.delete(row);
    void this.#highlight();
  }

  toggleExpanded(line: Line): void {
    if (!this.#expanded.delete(line)) this.#expanded.add(line);
    this.#rows.delete(line);
  }

  async #highlight(): Promise<void> {
    if (this.#highlighting) return;
    const rows = [...this.#unmarked];
    this.#unmarked.clear();
    const { pattern } = this.log.filter;
    if (!pattern || pattern.exclude || rows.length === 0) return;
    this.#highlighting = true;
    try {
      const spans = await this.matcher.highlight(
        pattern,
        rows.map(({ text }) => text),
      );
      for (const [index, row] of rows.entries()) row.highlight(spans[index] ?? []);
    } catch (error) {
      this.log.giveUp(pattern, error);
    }
    this.#highlighting = false;
    await this.#highlight();
  }
}
