import type { Lines } from './lines';
import type { Line } from './protocol';

/** `step` is an arrow key, which leaves marks alone. `focus` leaves any selection alone. */
export type Choosing = 'only' | 'step' | 'focus' | 'toggle' | 'range';

/** The line with the focus, and the selected ones. It never holds a line that is not shown. */
export class Selection {
  focused?: string;
  /** Lines were marked with Space, and stay selected while the focus moves. */
  isMarking = false;
  /** False while the first line is selected only because it is the first. */
  isDeliberate = false;
  #keys = new Set<string>();
  /** Where a range that is chosen with Shift starts. */
  #anchor?: string;
  #focusedIndex = 0;

  constructor(private readonly lines: Lines) {}

  has(key: string): boolean {
    return this.#keys.has(key);
  }

  /** In the order in which they are shown. */
  get chosen(): Line[] {
    const { lines } = this;
    return lines.shown.filter(({ key }) => this.#keys.has(key) && lines.has(key));
  }

  choose(index: number, how: Choosing): void {
    const { shown } = this.lines;
    const at = Math.min(Math.max(index, 0), shown.length - 1);
    const key = shown[at]?.key;
    if (key === undefined) return;
    if (how === 'toggle' && !this.isDeliberate) this.#keys.clear();
    [this.focused, this.#focusedIndex, this.isDeliberate] = [key, at, true];
    if (how === 'focus') this.isMarking = this.#keys.size > 0;
    if (how === 'focus' || (how === 'step' && this.isMarking)) return;
    const start = how === 'range' ? this.lines.indexOf(this.#anchor) : -1;
    if (how === 'only') this.isMarking = false;
    if (how !== 'toggle' && !this.isMarking) this.#keys.clear();
    if (start >= 0) {
      for (const line of shown.slice(Math.min(start, at), Math.max(start, at) + 1))
        this.#keys.add(line.key);
      return;
    }
    this.#anchor = key;
    if (!this.#keys.delete(key)) this.#keys.add(key);
  }

  /** Marks the line with the focus, or takes its mark away. */
  mark(): void {
    const key = this.focused;
    if (key === undefined) return;
    if (!this.isMarking || !this.#keys.delete(key)) this.#keys.add(key);
    [this.#anchor, this.isMarking, this.isDeliberate] = [key, true, true];
    if (this.#keys.size === 0) this.collapse();
  }

  chooseAll(): void {
    this.#keys = new Set(this.lines.shown.map(({ key }) => key));
    this.isDeliberate = true;
  }

  /** Leaves only the line with the focus selected. False if that is how it was. */
  collapse(): boolean {
    if (!this.isMarking && this.#keys.size <= 1) return false;
    this.choose(this.#focusedIndex, 'only');
    return true;
  }

  /**
   * Call it whenever the lines were arranged. If the focused line has gone, its neighbour gets the
   * focus but is not selected, as a key that is already on its way was not meant for it.
   */
  catchUp(): void {
    const { lines } = this;
    this.#keys = new Set(this.chosen.map(({ key }) => key));
    this.isMarking &&= this.#keys.size > 0;
    const at = lines.indexOf(this.focused);
    this.#focusedIndex = at >= 0 ? at : Math.min(this.#focusedIndex, lines.shown.length - 1);
    this.focused = lines.shown[this.#focusedIndex]?.key;
  }

  /** Gives the keys a line to act on, unless the user has chosen some that are still shown. */
  startAtTop(): void {
    if (this.isDeliberate && this.#keys.size > 0) return;
    this.choose(0, 'only');
    this.isDeliberate = false;
  }
}
