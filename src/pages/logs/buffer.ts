import { compareLines, indexOf, type Line } from '../../../webview/logs/line';

export interface BufferLimits {
  readonly lines: number;
  readonly bytes: number;
}

/** The newest lines of all sources in order of time, within a number of lines and of bytes. */
export class LogBuffer {
  readonly lines: Line[] = [];
  dropped = 0;
  #bytes = 0;

  constructor(private readonly limits: BufferLimits) {}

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

  remove(isUnwanted: (line: Line) => boolean): void {
    const kept = this.lines.splice(0).filter((line) => !isUnwanted(line));
    this.#bytes = 0;
    this.add(kept);
  }

  clear(): void {
    this.lines.length = this.dropped = this.#bytes = 0;
  }
}

/** Merges sorted `added` into sorted `lines` from the back, comparing few and moving each line once. */
export function mergeInto(lines: Line[], added: readonly Line[]): void {
  let end = lines.length;
  for (const line of added) lines.push(line);
  let free = lines.length;
  for (const line of added.toReversed()) {
    // Its place is mostly near that of the line after it, so the search widens from there.
    let reach = 1;
    while (reach < end && compareLines(lines[end - reach] ?? line, line) > 0) reach *= 2;
    const place = indexOf(lines, line, Math.max(0, end - reach), end);
    while (end > place) lines[--free] = lines[--end] ?? line;
    lines[--free] = line;
  }
}
