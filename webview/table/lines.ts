import { compareRanks, rankOf, sortable, type Rank } from './cells';
import type { FilterAndOrder, Line, Order, Update } from './protocol';

/** A line with what sorting and filtering need of it, which is worked out as it arrives. */
interface Indexed {
  line: Line;
  words: string;
  /** In the column that the lines are sorted by. */
  rank: Rank;
  readonly name: string;
  /** Orders the lines whose ranks are equal. */
  readonly identity: string;
}

const isUnhealthy = ({ health, cells }: Line) =>
  (health !== undefined && health.state !== 'ready' && health.state !== 'unknown') ||
  cells.some((cell) => typeof cell === 'object' && 'isAlarming' in cell && cell.isAlarming);

/** A table's lines and their order. It knows no DOM. */
export class Lines {
  columns: readonly string[] = [];
  shown: readonly Line[] = [];
  readonly #all = new Map<string, Indexed>();
  /** It is kept between updates, as an array that is nearly in order sorts in one pass. */
  #sorted: Indexed[] = [];
  #rankedBy?: string;

  get size(): number {
    return this.#all.size;
  }

  /** False for a line that is only shown because it is held. */
  has(key: string): boolean {
    return this.#all.has(key);
  }

  take({ columns, changed, gone }: Pick<Update, 'columns' | 'changed' | 'gone'>): void {
    if (columns.join() !== this.columns.join()) this.#reshape(columns);
    for (const key of gone) this.#all.delete(key);
    if (gone.length > 0) this.#sorted = this.#sorted.filter(({ line }) => this.has(line.key));
    for (const line of changed) {
      const known = this.#all.get(line.key);
      const each = known ? Object.assign(known, { line, words: wordsOf(line) }) : this.#add(line);
      each.rank = this.#rankOf(each);
    }
  }

  /** The first `held` lines keep their places, even those that have gone. */
  arrange({ text = '', onlyUnwell, order }: FilterAndOrder, held = 0): void {
    this.#sort(order);
    const shown = this.shown.slice(0, held).map((line) => this.#all.get(line.key)?.line ?? line);
    const kept = new Set(shown.map(({ key }) => key));
    const wanted = text.toLowerCase().match(/\S+/g) ?? [];
    for (const { line, words } of this.#sorted) {
      const matches = wanted.every((word) => words.includes(word));
      if (matches && !kept.has(line.key) && (!onlyUnwell || isUnhealthy(line))) shown.push(line);
    }
    this.shown = shown;
  }

  indexOf(key: string | undefined): number {
    return key === undefined ? -1 : this.shown.findIndex((line) => line.key === key);
  }

  #add(line: Line): Indexed {
    const [namespace, name = '', cluster] = ['Namespace', 'Name', 'Cluster'].map((title) => {
      const cell = line.cells[this.columns.indexOf(title)];
      return typeof cell === 'string' ? sortable(cell) : '';
    });
    const identity = [namespace, name, cluster].join('\n');
    const each = { line, words: wordsOf(line), rank: null, name, identity };
    this.#all.set(line.key, each);
    this.#sorted.push(each);
    return each;
  }

  /** A new column is blank until the host has sent each line again. */
  #reshape(columns: readonly string[]): void {
    const sources = columns.map((title) => this.columns.indexOf(title));
    for (const each of this.#sorted)
      each.line = { ...each.line, cells: sources.map((index) => each.line.cells[index] ?? '') };
    this.columns = columns;
  }

  #sort(order: Order | undefined): void {
    const [first] = this.columns;
    const chosen = order && this.columns.includes(order.column) ? order : undefined;
    // Events start with their time.
    const column = chosen?.column ?? (first === 'Name' ? undefined : first);
    if (column !== this.#rankedBy) {
      this.#rankedBy = column;
      for (const each of this.#sorted) each.rank = this.#rankOf(each);
    }
    const sign = chosen?.isDescending ? -1 : 1;
    this.#sorted.sort(
      (a, b) => compareRanks(a.rank, b.rank, sign) || compareRanks(a.identity, b.identity, 1),
    );
  }

  #rankOf({ line, name }: Indexed): Rank {
    const column = this.#rankedBy;
    if (column === undefined) return null;
    return (column === 'Name' && name) || rankOf(line.cells[this.columns.indexOf(column)]);
  }
}

function wordsOf({ cells }: Line): string {
  return cells
    .filter((cell) => typeof cell === 'string')
    .join('\n')
    .toLowerCase();
}
