import { element, icon, setChildren } from '../shared/dom';
import { askForMenu } from '../shared/rows';
import { shortcutOf } from '../shared/shortcuts';
import { Lines } from './lines';
import type { Line, Order, Update } from './protocol';
import { rowOf, tick } from './row';
import { Selection, type Choosing } from './selection';
import { Widths } from './widths';

const ROW_PX = 22;
const OVERSCAN = 3;

interface Listeners {
  sortBy(column: string): void;
  open(key: string): void;
  selectionChanged(): void;
  /** The pointer has left the rows, so they may move again. */
  released(): void;
}

/** Draws the lines that are in sight, and turns clicks and keys into a selection. */
export class Grid {
  lines = new Lines();
  selection = new Selection(this.lines);
  readonly #head = element('div', 'head');
  readonly #body = element('div', 'body');
  readonly element = element('div', 'grid', this.#head, this.#body);
  #rows = new Map<Line, HTMLElement>();
  #widths = new Widths();
  #headings: readonly string[] = [];
  #drawn = { headings: '', template: '', firstWidth: 0 };
  /** Kept here, as asking the element would force a layout in the middle of a drawing. */
  readonly #sight = { top: 0, width: innerWidth, height: innerHeight };
  #isPointedAt = false;

  constructor(private readonly listeners: Listeners) {
    const grid = this.element;
    Object.assign(grid, {
      role: 'grid',
      tabIndex: 0,
      ariaMultiSelectable: 'true',
      ariaLabel: 'Objects',
    });
    this.#head.role = 'row';
    new ResizeObserver(() => {
      if (grid.clientWidth === 0) return;
      Object.assign(this.#sight, { width: grid.clientWidth, height: grid.clientHeight });
      this.#fit();
      this.#drawRows();
    }).observe(grid);
    grid.addEventListener('scroll', () => {
      this.#sight.top = grid.scrollTop;
      this.#drawRows();
    });
    grid.addEventListener('keydown', (event) => this.#press(event));
    grid.addEventListener('contextmenu', (event) => this.#openMenu(event));
    this.#body.addEventListener('click', (event) => this.#click(event));
    this.#body.addEventListener('dblclick', () => this.#open());
    // A pointer that merely rests where rows appear holds none of them.
    this.#body.addEventListener('pointermove', () => (this.#isPointedAt = true));
    this.#body.addEventListener('pointerleave', () => {
      this.#isPointedAt = false;
      listeners.released();
    });
    setInterval(() => this.#rows.forEach(tick), 1000);
  }

  /** How many lines must stay where they are, as the pointer is over them. */
  get held(): number {
    const { top, height } = this.#sight;
    return this.#isPointedAt ? Math.ceil((top + height) / ROW_PX) : 0;
  }

  clear(): void {
    this.lines = new Lines();
    this.selection = new Selection(this.lines);
    this.#widths = new Widths();
    this.#isPointedAt = false;
    this.#sight.top = 0;
    this.element.scrollTo(0, 0);
  }

  take(update: Update): void {
    this.lines.take(update);
    this.#headings = update.headings;
    this.#widths.measure(update.columns, update.changed);
    this.#fit();
  }

  draw(order: Order | undefined): void {
    const { columns, shown } = this.lines;
    const headings = JSON.stringify([columns, this.#headings, order]);
    if (headings !== this.#drawn.headings) {
      const hadFocus = [...this.#head.children].indexOf(document.activeElement ?? this.element);
      this.#head.replaceChildren(
        element('span', ''),
        ...columns.map((title, index) => this.#heading(title, this.#headings[index], order)),
      );
      (this.#head.children[hadFocus] as HTMLElement | undefined)?.focus();
    }
    this.#drawn.headings = headings;
    this.element.ariaRowCount = String(shown.length + 1);
    this.#body.style.height = `${shown.length * ROW_PX}px`;
    this.#drawRows();
  }

  /** Scrolls as little as brings the line with the focus into sight. */
  showFocused(): void {
    const start = Math.max(0, this.lines.indexOf(this.selection.focused)) * ROW_PX;
    const { top, height } = this.#sight;
    // The heading covers one row.
    const wanted = Math.min(start, Math.max(top, start + 2 * ROW_PX + 1 - height));
    if (wanted !== top) this.element.scrollTop = this.#sight.top = wanted;
    this.#drawRows();
  }

  #fit(): void {
    const { lines, element: grid } = this;
    const fit = this.#widths.fit(lines.columns, this.#headings, this.#sight.width);
    const template = fit.widths.map((width) => `${width}px`).join(' ');
    grid.classList.toggle('charted', fit.hasCharts);
    grid.classList.toggle('overflowing', fit.overflows);
    if (template === this.#drawn.template) return;
    grid.style.setProperty('--columns', template);
    grid.style.setProperty('--width', `${fit.widths.reduce((sum, each) => sum + each)}px`);
    const [, firstWidth = 0] = fit.widths;
    if (firstWidth !== this.#drawn.firstWidth) this.#rows.clear();
    Object.assign(this.#drawn, { template, firstWidth });
  }

  #heading(title: string, text: string | undefined, order: Order | undefined): HTMLElement {
    const direction = order?.column === title && (order.isDescending ? 'descending' : 'ascending');
    const arrow = direction ? [icon(direction === 'ascending' ? 'arrow-up' : 'arrow-down')] : [];
    const button = element('button', '', text ?? title, ...arrow);
    const ariaSort = direction || 'none';
    Object.assign(button, { role: 'columnheader', title, ariaLabel: title, ariaSort });
    button.addEventListener('click', () => this.listeners.sortBy(title));
    return button;
  }

  #drawRows(): void {
    const { lines, selection } = this;
    const { top, height } = this.#sight;
    const inSight = Math.ceil(height / ROW_PX);
    const scrolled = Math.min(Math.floor(top / ROW_PX), lines.shown.length - inSight);
    const first = Math.max(0, scrolled - OVERSCAN);
    const shorten = (name: string) => this.#widths.shorten(name, this.#drawn.firstWidth);
    let focusedId = '';
    const rows = lines.shown.slice(first, first + inSight + 2 * OVERSCAN).map((line, offset) => {
      const row = this.#rows.get(line) ?? rowOf(line, shorten);
      const index = first + offset;
      if (row.id !== `row-${index}`) {
        row.id = `row-${index}`;
        row.ariaRowIndex = String(index + 2);
        row.style.top = `${index * ROW_PX}px`;
      }
      const isSelected = String(selection.has(line.key));
      if (row.ariaSelected !== isSelected) row.ariaSelected = isSelected;
      if (row.classList.toggle('focused', line.key === selection.focused)) focusedId = row.id;
      row.classList.toggle('gone', !lines.has(line.key));
      return [line, row] as const;
    });
    this.#rows = new Map(rows);
    setChildren(this.#body, [...this.#rows.values()]);
    this.element.classList.toggle('marking', selection.isMarking);
    this.element.setAttribute('aria-activedescendant', focusedId);
  }

  #choose(index: number, how: Choosing): void {
    this.selection.choose(index, how);
    this.#drawRows();
    this.listeners.selectionChanged();
  }

  #open(): void {
    const { focused } = this.selection;
    if (focused !== undefined) this.listeners.open(focused);
  }

  #click(event: MouseEvent): void {
    const isToggle = event.ctrlKey || event.metaKey;
    const index = indexAt(event);
    if (index >= 0) this.#choose(index, event.shiftKey ? 'range' : isToggle ? 'toggle' : 'only');
  }

  /** From the keyboard the event is the grid's own, and is about the selection. */
  #openMenu(event: MouseEvent): void {
    const index = indexAt(event);
    const line = this.lines.shown[index];
    if (line && !this.selection.has(line.key)) this.#choose(index, 'only');
    askForMenu(event);
  }

  #press(event: KeyboardEvent): void {
    const { lines, selection } = this;
    if (event.target !== this.element) {
      if (event.key.length === 1 || event.key === 'Delete') event.stopPropagation();
      return;
    }
    if (event.altKey) return;
    const withControl = event.ctrlKey || event.metaKey;
    const at = lines.indexOf(selection.focused);
    const page = Math.floor(this.#sight.height / ROW_PX) - 2;
    const moves: Record<string, number | undefined> = {
      ArrowDown: at + 1,
      ArrowUp: at - 1,
      Home: 0,
      End: Infinity,
      // With Ctrl, these are the editor's.
      ...(!withControl && { PageDown: at + page, PageUp: at - page, j: at + 1, k: at - 1 }),
    };
    const to = moves[event.key];
    if (to !== undefined)
      selection.choose(to, event.shiftKey ? 'range' : withControl ? 'focus' : 'step');
    else if (event.key === 'Enter') this.#open();
    else if (event.key === ' ') selection.mark();
    else if (shortcutOf(event) === 'Ctrl+a') selection.chooseAll();
    else if (event.key !== 'Escape' || !selection.collapse()) return;
    this.showFocused();
    this.listeners.selectionChanged();
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

function indexAt({ target }: MouseEvent): number {
  return Number((target as Element).closest('.row')?.ariaRowIndex ?? 1) - 2;
}
