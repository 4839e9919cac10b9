import { compareRanks, rankOf, sortable, type Rank } from './cells';
import type { FilterAndOrder, Line, Order, Update } from './protocol';

/** A line with what sorting and filtering need of it, which is worked out as it arrives. */
interface Indexed {
  line: Line;
  words: string;
  /** In the column that the lines are sorted by. */
  rank: Rank;
  readonly name: string;
  readonly identity: string;
  /** In the order of the identities. It decides between equal ranks, at less cost than a text. */
  place: number;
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
  #byIdentity: Indexed[] = [];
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
    if (gone.length > 0) {
      const isLeft = ({ line }: Indexed) => this.has(line.key);
      this.#sorted = this.#sorted.filter(isLeft);
      this.#byIdentity = this.#byIdentity.filter(isLeft);
    }
    const { size } = this;
    for (const line of changed) {
      const known = this.#all.get(line.key);
      const each = known ? Object.assign(known, { line, words: wordsOf(line) }) : this.#add(line);
      each.rank = this.#rankOf(each);
    }
    if (this.size === size) return;
    this.#byIdentity.sort((a, b) => compareRanks(a.identity, b.identity, 1));
    this.#byIdentity.forEach((each, place) => (each.place = place));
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
    const each = { line, words: wordsOf(line), rank: null, name, identity, place: 0 };
    this.#all.set(line.key, each);
    this.#sorted.push(each);
    this.#byIdentity.push(each);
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
      this.#sorted = [...this.#byIdentity];
      const known = new Map<string, Rank>();
      for (const each of this.#sorted) each.rank = this.#rankOf(each, known);
    }
    const sign = chosen?.isDescending ? -1 : 1;
    this.#sorted.sort((a, b) => compareRanks(a.rank, b.rank, sign) || a.place - b.place);
  }

  /** `known` is by text, as most columns have few different ones. */
  #rankOf({ line, name }: Indexed, known?: Map<string, Rank>): Rank {
    const column = this.#rankedBy;
    if (column === undefined) return null;
    if (column === 'Name' && name) return name;
    const cell = line.cells[this.columns.indexOf(column)];
    if (typeof cell !== 'string') return rankOf(cell);
    const rank = known?.get(cell) ?? rankOf(cell);
    known?.set(cell, rank);
    return rank;
  }
}

function wordsOf({ cells }: Line): string {
  return cells
    .filter((cell) => typeof cell === 'string')
    .join('\n')
    .toLowerCase();
}
