const QUIET_MS = 400;

/**
 * A review can appear while someone is typing elsewhere, or still holds Enter from the prompt before
 * it. So Enter and Space count only once the keyboard has been quiet for a moment.
 */
export class StrayKeys {
  #quietFrom = Infinity;

  /** `typing` is told of a character that was meant for something else. */
  constructor(typing: () => void) {
    const sift = (event: KeyboardEvent) => {
      const isEarly = performance.now() < this.#quietFrom;
      if (isEarly && event.type === 'keydown') this.restart();
      const isInField = event.composedPath()[0] instanceof HTMLInputElement;
      if (event.key === 'Enter' || (event.key === ' ' && !isInField)) {
        if (!isEarly && !event.repeat) return;
        event.preventDefault();
        event.stopImmediatePropagation();
      } else if (!isInField && /^(.|Backspace)$/u.test(event.key) && event.type === 'keydown') {
        if (!event.ctrlKey && !event.metaKey && (isEarly || event.key !== 'd')) typing();
        if (isEarly) event.stopImmediatePropagation();
      }
    };
    addEventListener('keydown', sift, true);
    addEventListener('keyup', sift, true);
    addEventListener('focus', () => this.restart());
  }

  restart(): void {
    const quietFrom = (this.#quietFrom = performance.now() + QUIET_MS);
    document.body.classList.remove('settled');
    setTimeout(
      () => document.body.classList.toggle('settled', quietFrom === this.#quietFrom),
      QUIET_MS + 1,
    );
  }
}
