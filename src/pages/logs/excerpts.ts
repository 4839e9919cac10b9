import { indexOf, type Level, type Line } from '../../../webview/logs/line';
import type { Excerpt, VisibleRange } from '../../../webview/logs/protocol';
import { LONGEST_DRAWN, LONGEST_JSON } from '../../../webview/logs/segments';

/** The lines on each side of those in sight, for scrolling until the next excerpt arrives. */
const PAUSED_MARGIN = 300;

/** Cuts what the page needs out of the lines that pass the filter. A line that it has is only named. */
export class Excerpts {
  #visibleRange: VisibleRange = { at: 'end', rows: 100 };
  /** Of the last excerpt, by serial. A line is sent again when its trace raises its level. */
  #sent = new Map<number, Level | undefined>();

  look(visibleRange: VisibleRange): void {
    this.#visibleRange = visibleRange;
  }

  next(shown: readonly Line[]): Excerpt {
    const { at, rows } = this.#visibleRange;
    const lastPage = Math.max(0, shown.length - rows);
    const jumpedTo =
      typeof at === 'number' ? shown[Math.round(at * Math.max(0, shown.length - 1))] : undefined;
    const place = typeof at === 'object' ? at : jumpedTo;
    const top = place ? Math.min(lastPage, indexOf(shown, place)) : lastPage;
    const margin = at === 'end' ? rows : PAUSED_MARGIN;
    const above = Math.max(0, top - margin);
    const lines = shown.slice(above, top + rows + margin);

    const former = this.#sent;
    const isKnown = ({ serial, level }: Line) => former.has(serial) && former.get(serial) === level;
    this.#sent = new Map(lines.map(({ serial, level }) => [serial, level]));
    const { time = 0, serial = 0 } = jumpedTo ?? {};
    if (typeof at === 'number') this.#visibleRange = { at: { time, serial }, rows };
    return {
      isEnd: at === 'end',
      jumpedTo: typeof at === 'number' ? { time, serial } : undefined,
      above,
      lines: lines.map((line) => (isKnown(line) ? line.serial : drawable(line))),
    };
  }
}

function drawable({ time, serial, source, text, level, mark }: Line): Line {
  const mayBeJson = text.startsWith('{') && text.length <= LONGEST_JSON;
  const kept = mayBeJson ? text : text.slice(0, LONGEST_DRAWN);
  return { time, serial, source, level, mark, text: kept, cut: text.length - kept.length };
}
