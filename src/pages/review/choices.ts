import type { ToHost } from '../../../webview/review/protocol';
import { refKey, type Review, type ReviewAction } from '../../ops';

/** What the person has ticked and chosen on the page. It outlasts the previews that it leads to. */
export class ReviewChoices {
  /** The keys of the contested fields to overwrite. */
  readonly taken = new Set<string>();
  readonly #left = new Set<string>();
  readonly #ticks = new Map<string, boolean>();
  #hasNewTicks = false;

  note(message: ToHost & { type: 'tick' | 'resolve' }): void {
    for (const key of message.keys) {
      if (message.type === 'tick') this.#ticks.set(key, message.isTicked);
      else {
        const [from, to] =
          message.choice === 'take' ? [this.#left, this.taken] : [this.taken, this.#left];
        from.delete(key);
        to.add(key);
      }
    }
    this.#hasNewTicks ||= message.type === 'tick';
  }

  /** The answer that brings a review in line with the choices, if it is behind them. */
  revise({ plan, contested = [] }: Review): ReviewAction | undefined {
    const { orphans = [] } = plan;
    for (const { ref, fate } of orphans)
      if (fate !== 'kept' && !this.#ticks.has(refKey(ref)))
        this.#ticks.set(refKey(ref), fate === 'pruned');
    if (this.#hasNewTicks) {
      this.#hasNewTicks = false;
      return {
        type: 'choose',
        plan,
        chosen: orphans.filter(({ ref }) => this.#ticks.get(refKey(ref))),
      };
    }
    const isBehind = contested.some(({ key, isLeft }) => isLeft !== this.#left.has(key));
    return isBehind ? { type: 'leave', plan, left: new Set(this.#left) } : undefined;
  }
}
