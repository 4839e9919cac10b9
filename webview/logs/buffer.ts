import { mergeInto, type Line } from './line';
import type { Limits } from './protocol';

/** The newest lines of all sources in order of time, within a number of lines and of bytes. */
export class LogBuffer {
  readonly lines: Line[] = [];
  dropped = 0;
  #bytes = 0;

  constructor(private readonly limits: Limits) {}

  /** `added` must be sorted. */
  add(added: readonly Line[]): void {
    mergeInto(this.lines, added);
    for (const { text } of added) this.#bytes += text.length;
    let excess = 0;
    for (const { text } of this.lines) {
      const kept = this.lines.length - excess;
      if (kept === 1 || (kept <= this.limits.lines && this.#bytes <= this.limits.bytes)) break;
      this.#bytes -= text.length;
      excess++;
    }
    this.lines.splice(0, excess);
    this.dropped += excess;
  }

  clear(): void {
    this.lines.length = this.dropped = this.#bytes = 0;
  }
}
