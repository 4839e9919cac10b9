// Paths of values, kept so that asking costs the same however many there are.
import { ANY, type ValuePath } from './values';

export class PathTree {
  readonly #below = new Map<string, PathTree>();
  #isEnd = false;

  add([key, ...rest]: ValuePath): void {
    if (key === undefined) {
      this.#isEnd = true;
      return;
    }
    const tree = this.#below.get(key) ?? new PathTree();
    this.#below.set(key, tree);
    tree.add(rest);
  }

  /** Whether the path starts with one of them. */
  hasAbove([key, ...rest]: ValuePath): boolean {
    if (this.#isEnd || key === undefined) return this.#isEnd;
    const trees =
      key === ANY ? [...this.#below.values()] : [this.#below.get(key), this.#below.get(ANY)];
    return trees.some((tree) => tree?.hasAbove(rest));
  }
}
