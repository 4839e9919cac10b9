import { isDeepStrictEqual } from 'node:util';

export interface Visit<Place> {
  readonly id: number;
  readonly place: Place;
}

const MOST_VISITS = 100;

/** Back and Forward, as in a browser. */
export class PageHistory<Place> {
  #behind: Visit<Place>[] = [];
  #ahead: Visit<Place>[] = [];
  #lastId = 0;
  current: Visit<Place>;

  constructor(place: Place) {
    this.current = { id: this.#lastId, place };
  }

  canGo(step: -1 | 1): boolean {
    return (step < 0 ? this.#behind : this.#ahead).length > 0;
  }

  /** Notes how the current place is left, to come back to. */
  amend(place: Place): void {
    this.current = { ...this.current, place };
  }

  /** Whether that is anywhere else than here. */
  visit(place: Place): boolean {
    if (isDeepStrictEqual(place, this.current.place)) return false;
    this.#behind = [...this.#behind, this.current].slice(-MOST_VISITS);
    this.#ahead = [];
    this.current = { id: ++this.#lastId, place };
    return true;
  }

  /** Whether there was anywhere to go. */
  go(step: -1 | 1): boolean {
    const [from, to] = step < 0 ? [this.#behind, this.#ahead] : [this.#ahead, this.#behind];
    const next = from.pop();
    if (!next) return false;
    to.push(this.current);
    this.current = next;
    return true;
  }
}
