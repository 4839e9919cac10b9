import { element, setChildren } from '../shared/dom';
import { indexOf, placeOf, START, type Line, type Place } from './line';
import type { Excerpt, VisibleRange } from './protocol';
import { Scrollbar } from './scrollbar';

/** No row is lower than this, so a height says how many rows can be needed to fill it. */
const LEAST_ROW_HEIGHT = 16;
const LONGEST_STEP = 4000;

interface ListModel {
  /** Asks for an excerpt. */
  look(visibleRange: VisibleRange): void;
  /** The elements for these lines, which are all that will be in the page. */
  rows(lines: readonly Line[]): HTMLElement[];
  drawn(): void;
}

/**
 * Draws only the rows in sight. Its position is a line and not a number of pixels, so rows may have
 * any height, and lines that come and go above it do not move what is being read. It holds only
 * an excerpt of the lines, and asks for another as it moves.
 */
export class VirtualList {
  readonly viewport = element('div', 'viewport');
  readonly element: HTMLElement;
  readonly #content = element('div', 'rows');
  readonly #scrollbar = new Scrollbar((position) => {
    if (position < 1) void this.jump(position * (1 - this.inSight.length / this.#total));
    else this.following = true;
  });
  lines: readonly Line[] = [];
  #above = 0;
  #total = 0;
  /** The lines of the latest excerpt by serial, also if that came too late to be shown. */
  #received = new Map<number, Line>();
  #asked = '';
  #landings: (() => void)[] = [];
  /** The first line in sight and how much of it is above the edge. Undefined while following. */
  #top?: { line: Place; offset: number };
  #drawn: { line: Line; row: HTMLElement }[] = [];
  #scheduled = false;

  constructor(private readonly model: ListModel) {
    this.viewport.append(this.#content);
    this.element = element('div', 'list', this.viewport, this.#scrollbar.element);
    this.element.addEventListener('wheel', (event) => this.#wheel(event), { passive: true });
    new ResizeObserver(() => this.invalidate()).observe(this.viewport);
  }

  get following(): boolean {
    return !this.#top;
  }

  set following(on: boolean) {
    if (on) this.#top = undefined;
    else if (!this.#top) this.#anchor();
    this.#look();
    this.invalidate();
  }

  /** The lines that are at least partly in sight. */
  get inSight(): Line[] {
    const { scrollTop, clientHeight } = this.viewport;
    return this.#drawn
      .filter(
        ({ row }) =>
          row.offsetTop + row.offsetHeight > scrollTop && row.offsetTop < scrollTop + clientHeight,
      )
      .map(({ line }) => line);
  }

  lineAt(target: EventTarget | null): Line | undefined {
    return this.#drawn.find(({ row }) => target instanceof Node && row.contains(target))?.line;
  }

  show({ isEnd, jumpedTo, above, lines }: Excerpt, total: number): void {
    const whole = lines.flatMap((line) =>
      typeof line === 'number' ? (this.#received.get(line) ?? []) : line,
    );
    this.#received = new Map(whole.map((line) => [line.serial, line]));
    if (jumpedTo) this.#top = { line: jumpedTo, offset: 0 };
    if (isEnd === this.following) [this.lines, this.#above, this.#total] = [whole, above, total];
    if (jumpedTo) this.#landings.shift()?.();
    this.invalidate();
  }

  /** Goes a fraction of the way through all lines, and resolves when it has those there. */
  jump(fraction: number): Promise<void> {
    this.#asked = '';
    this.model.look({ at: fraction, rows: this.#page });
    return new Promise((resolve) => this.#landings.push(resolve));
  }

  /** Draws in the next frame. */
  invalidate(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    requestAnimationFrame(() => {
      this.#scheduled = false;
      this.#draw();
      this.#look();
      this.#showPosition();
      this.model.drawn();
    });
  }

  /** Scrolls as little as brings `line` into sight, and stops following. */
  reveal(line: Line): void {
    this.#draw(LEAST_ROW_HEIGHT);
    if (!this.#drawn.some((each) => each.line === line)) {
      this.#top = { line, offset: 0 };
      this.#draw();
    }
    const row = this.#drawn.find((each) => each.line === line)?.row;
    const { viewport } = this;
    if (row) {
      const least = row.offsetTop + row.offsetHeight - viewport.clientHeight;
      viewport.scrollTop = Math.min(row.offsetTop, Math.max(viewport.scrollTop, least));
    }
    this.#anchor();
    this.invalidate();
  }

  #wheel({ deltaX, deltaY, deltaMode, shiftKey, ctrlKey }: WheelEvent): void {
    if (shiftKey || ctrlKey || Math.abs(deltaY) <= Math.abs(deltaX)) return;
    const pixels = deltaMode === WheelEvent.DOM_DELTA_PIXEL ? deltaY : deltaY * LEAST_ROW_HEIGHT;
    const step = Math.max(-LONGEST_STEP, Math.min(LONGEST_STEP, pixels));
    this.#draw(Math.abs(step));
    const { viewport } = this;
    if (viewport.scrollHeight <= viewport.clientHeight) return;
    viewport.scrollTop += step;
    this.#anchor();
    const atEnd =
      this.#above + this.lines.length === this.#total &&
      this.#drawn.at(-1)?.line === this.lines.at(-1) &&
      viewport.scrollTop + viewport.clientHeight >= viewport.scrollHeight - 1;
    this.following = step > 0 && atEnd;
  }

  get #page(): number {
    return Math.ceil(this.viewport.clientHeight / LEAST_ROW_HEIGHT) + 1;
  }

  #look(): void {
    const visibleRange: VisibleRange = {
      at: this.#top ? placeOf(this.#top.line) : 'end',
      rows: this.#page,
    };
    const asked = JSON.stringify(visibleRange);
    if (asked === this.#asked || this.#landings.length > 0) return;
    this.#asked = asked;
    this.model.look(visibleRange);
  }

  /** Draws what is in sight, and `margin` pixels' worth of rows around it. */
  #draw(margin = 0): void {
    const { lines } = this;
    const page = this.#page;
    const extra = Math.ceil(margin / LEAST_ROW_HEIGHT);
    const top = this.#top ? indexOf(lines, this.#top.line) : lines.length;
    const start = Math.max(0, Math.min(top, lines.length - page) - extra);
    const wanted = lines.slice(start, top + page + extra);
    const rows = this.model.rows(wanted);
    setChildren(this.#content, rows);
    this.#drawn = rows.flatMap((row, index) => (wanted[index] ? { line: wanted[index], row } : []));
    const first = rows[top - start];
    this.viewport.scrollTop = first
      ? first.offsetTop + (this.#top?.offset ?? 0)
      : this.viewport.scrollHeight;
  }

  #anchor(): void {
    const { scrollTop } = this.viewport;
    const first = this.#drawn.find(({ row }) => row.offsetTop + row.offsetHeight > scrollTop);
    this.#top = { line: first?.line ?? START, offset: scrollTop - (first?.row.offsetTop ?? 0) };
  }

  #showPosition(): void {
    const { inSight, lines } = this;
    const hiddenCount = this.#total - inSight.length;
    const above = this.#above + (inSight[0] ? indexOf(lines, inSight[0]) : 0);
    if (hiddenCount > 0) this.#scrollbar.show(above / hiddenCount, inSight.length / this.#total);
    else this.#scrollbar.show(0, 1);
  }
}
