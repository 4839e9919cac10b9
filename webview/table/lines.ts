import { rankOf, textOf } from './cells';
import type { Line, FilterAndOrder, Update } from './protocol';

/** A line with what sorting and filtering need of it, which is worked out once. */
interface Indexed {
  readonly line: Line;
  words?: string;
  readonly ranks: (number | string | undefined)[];
}

const isUnhealthy = ({ health, cells }: Line) =>
  (health !== undefined && health.state !== 'ready' && health.state !== 'unknown') ||
  cells.some((cell) => typeof cell === 'object' && 'isAlarming' in cell && cell.isAlarming);

/** A table's lines, their order and the selection. It knows no DOM. */
export class Lines {
  columns: readonly string[] = [];
  shown: readonly Line[] = [];
  readonly selected = new Set<string>();
  focused?: string;
  readonly #all = new Map<string, Indexed>();
  /** Where a range that is chosen with Shift starts. */
  #anchor?: string;

  get size(): number {
    return this.#all.size;
  }

  /** False for a line that is only shown because it is held. */
  has(key: string): boolean {
    return this.#all.has(key);
  }

  take({
    columns,
    isWhole,
    changed,
    gone,
  }: Pick<Update, 'columns' | 'isWhole' | 'changed' | 'gone'>): void {
    this.columns = columns;
    if (isWhole) this.#all.clear();
    for (const key of gone) this.#all.delete(key);
    for (const line of changed) this.#all.set(line.key, { line, ranks: [] });
  }

  /** The first `held` lines keep their places, even those that have gone. */
  arrange({ text = '', onlyUnwell, order }: FilterAndOrder, held = 0): void {
    const kept = this.shown.slice(0, held).map((line) => this.#all.get(line.key)?.line ?? line);
    const keptKeys = new Set(kept.map(({ key }) => key));
    const wanted = text.toLowerCase().match(/\S+/g) ?? [];
    const matches = (each: Indexed) =>
      wanted.every((word) => (each.words ??= wordsOf(each.line)).includes(word));
    const rest = [...this.#all.values()].filter(
      (each) =>
        !keptKeys.has(each.line.key) && (!onlyUnwell || isUnhealthy(each.line)) && matches(each),
    );
    const column = Math.max(0, this.columns.indexOf(order?.column ?? ''));
    const sign = order?.isDescending ? -1 : 1;
    rest.sort((a, b) => sign * compareAt(column, a, b) || compareAt(0, a, b) || compareAt(1, a, b));
    this.shown = [...kept, ...rest.map(({ line }) => line)];
  }

  indexOf(key: string | undefined): number {
    return this.shown.findIndex((line) => line.key === key);
  }

  choose(index: number, how: 'only' | 'toggle' | 'range'): void {
    const key = this.shown[Math.min(Math.max(index, 0), this.shown.length - 1)]?.key;
    if (key === undefined) return;
    this.focused = key;
    const start = how === 'range' ? this.indexOf(this.#anchor) : -1;
    if (how !== 'toggle') this.selected.clear();
    if (start < 0) {
      this.#anchor = key;
      if (!this.selected.delete(key)) this.selected.add(key);
      return;
    }
    const end = this.indexOf(key);
    for (const line of this.shown.slice(Math.min(start, end), Math.max(start, end) + 1))
      this.selected.add(line.key);
  }

  chooseAll(): void {
    for (const { key } of this.shown) this.selected.add(key);
  }

  /** The selected lines that exist and that the filter shows: no command acts on what is hidden. */
  get chosen(): Line[] {
    return this.selected.size === 0
      ? []
      : this.shown.filter(({ key }) => this.selected.has(key) && this.has(key));
  }
}

function wordsOf({ cells }: Line): string {
  return cells
    .map((cell) => (typeof cell === 'string' ? textOf(cell) : ''))
    .join('\n')
    .toLowerCase();
}

function compareAt(column: number, a: Indexed, b: Indexed): number {
  const x = (a.ranks[column] ??= rankOf(a.line.cells[column]));
  const y = (b.ranks[column] ??= rankOf(b.line.cells[column]));
  if (typeof x !== typeof y) return typeof x === 'number' ? -1 : 1;
  return x < y ? -1 : Number(x > y);
}
