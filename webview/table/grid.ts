import {
  elementScroll,
  observeElementOffset,
  observeElementRect,
  Virtualizer,
} from '@tanstack/virtual-core';
import { element, icon, setChildren, svg } from '../shared/dom';
import { healthMark } from '../shared/marks';
import { askForMenu, openRow } from '../shared/rows';
import { textOf } from './cells';
import type { Lines } from './lines';
import type { Cell, Line, Order } from './protocol';

const ROW_PX = 22;
const WIDEST_CH = 60;
const TREND = { width: 48, height: 14, ch: 7 };

interface Listeners {
  sortBy(column: string): void;
  selectionChanged(): void;
  /** The pointer has left the rows, so they may move again. */
  released(): void;
}

/** Draws the lines that are in sight, and turns clicks and keys into a selection. */
export class Grid {
  readonly #head = element('div', 'head');
  readonly #body = element('div', 'body');
  readonly element = element('div', 'grid', this.#head, this.#body);
  readonly #list: Virtualizer<HTMLElement, HTMLElement>;
  readonly #rows = new WeakMap<Line, HTMLElement>();
  /** They only grow, so that a column does not twitch as lines come and go. */
  #widths = new Map<string, number>();
  #headings = '';
  #isPointedAt = false;

  constructor(
    private readonly lines: Lines,
    private readonly listeners: Listeners,
  ) {
    const grid = this.element;
    Object.assign(grid, {
      role: 'grid',
      tabIndex: 0,
      ariaMultiSelectable: 'true',
      ariaLabel: 'Objects',
    });
    this.#head.role = 'row';
    this.#list = new Virtualizer<HTMLElement, HTMLElement>({
      count: 0,
      overscan: 8,
      // The heading takes this much of what is in sight.
      scrollPaddingEnd: ROW_PX + 2,
      estimateSize: () => ROW_PX,
      getScrollElement: () => grid,
      scrollToFn: elementScroll,
      observeElementRect,
      observeElementOffset,
      onChange: () => this.#drawRows(),
    });
    grid.addEventListener('keydown', (event) => this.#press(event));
    grid.addEventListener('contextmenu', (event) => this.#openMenu(event));
    this.#body.addEventListener('click', (event) => this.#click(event));
    this.#body.addEventListener('dblclick', () => lines.focused && openRow(lines.focused));
    this.#body.addEventListener('pointerenter', () => (this.#isPointedAt = true));
    this.#body.addEventListener('pointerleave', () => {
      this.#isPointedAt = false;
      listeners.released();
    });
    setInterval(() => this.#tick(), 1000);
  }

  /** How many lines must stay where they are, as the pointer is over them. */
  get held(): number {
    return this.#isPointedAt ? (this.#list.range?.endIndex ?? 0) + 1 : 0;
  }

  measure(changed: readonly Line[]): void {
    for (const [index, title] of this.lines.columns.entries()) {
      const widest = changed.reduce(
        (most, { cells }) => Math.max(most, widthOf(cells[index])),
        this.#widths.get(title) ?? title.length + 1,
      );
      this.#widths.set(title, Math.min(widest, WIDEST_CH));
    }
    const widths = this.lines.columns.map((title) => `${(this.#widths.get(title) ?? 0) + 3}ch`);
    this.element.style.setProperty('--columns', ['28px', ...widths].join(' '));
  }

  draw(order: Order | undefined): void {
    const { columns, shown } = this.lines;
    const headings = JSON.stringify([columns, order]);
    if (headings !== this.#headings) {
      const hadFocus = [...this.#head.children].indexOf(document.activeElement ?? this.element);
      this.#head.replaceChildren(
        element('span', ''),
        ...columns.map((title) => this.#heading(title, order)),
      );
      (this.#head.children[hadFocus] as HTMLElement | undefined)?.focus();
    }
    this.#headings = headings;
    this.element.ariaRowCount = String(shown.length + 1);
    this.#list.setOptions({ ...this.#list.options, count: shown.length });
    this.#list._willUpdate();
    this.#drawRows();
  }

  #heading(title: string, order: Order | undefined): HTMLElement {
    const direction = order?.column === title && (order.isDescending ? 'descending' : 'ascending');
    const arrow = direction ? [icon(direction === 'ascending' ? 'arrow-up' : 'arrow-down')] : [];
    const button = element('button', '', title, ...arrow);
    Object.assign(button, { role: 'columnheader', ariaSort: direction || 'none' });
    button.addEventListener('click', () => this.listeners.sortBy(title));
    return button;
  }

  #drawRows(): void {
    const { lines } = this;
    this.#body.style.height = `${this.#list.getTotalSize()}px`;
    const rows = this.#list.getVirtualItems().flatMap(({ index, start }) => {
      const line = lines.shown[index];
      if (!line) return [];
      const row = this.#rows.get(line) ?? rowOf(line);
      this.#rows.set(line, row);
      row.style.top = `${start}px`;
      row.id = `row-${index}`;
      row.ariaRowIndex = String(index + 2);
      row.ariaSelected = String(lines.selected.has(line.key));
      row.classList.toggle('focused', line.key === lines.focused);
      row.classList.toggle('gone', !lines.has(line.key));
      return row;
    });
    setChildren(this.#body, rows);
    const focused = rows.find(({ classList }) => classList.contains('focused'));
    this.element.setAttribute('aria-activedescendant', focused?.id ?? '');
    this.#tick();
  }

  #tick(): void {
    for (const cell of this.#body.querySelectorAll<HTMLElement>('[data-since]')) {
      const text = textOf({ since: Number(cell.dataset.since) });
      if (cell.textContent !== text) cell.textContent = text;
    }
  }

  #choose(index: number, how: Parameters<Lines['choose']>[1]): void {
    this.lines.choose(index, how);
    this.#drawRows();
    this.listeners.selectionChanged();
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
    if (line && !this.lines.selected.has(line.key)) this.#choose(index, 'only');
    askForMenu(event);
  }

  #press(event: KeyboardEvent): void {
    const { lines } = this;
    if (event.target !== this.element) {
      if (event.key.length === 1 || event.key === 'Delete') event.stopPropagation();
      return;
    }
    const at = lines.indexOf(lines.focused);
    const page = Math.floor(this.element.clientHeight / ROW_PX) - 2;
    const moves: Record<string, number | undefined> = {
      ArrowDown: at + 1,
      ArrowUp: at - 1,
      PageDown: at + page,
      PageUp: at - page,
      Home: 0,
      End: Infinity,
    };
    const to = moves[event.key];
    if (to !== undefined) {
      this.#choose(to, event.shiftKey ? 'range' : 'only');
      this.#list.scrollToIndex(lines.indexOf(lines.focused));
    } else if (event.key === 'Enter' && lines.focused) openRow(lines.focused);
    else if (event.key === ' ') this.#choose(at, 'toggle');
    else if (event.key === 'a' && (event.ctrlKey || event.metaKey)) {
      lines.chooseAll();
      this.#drawRows();
      this.listeners.selectionChanged();
    } else return;
    event.preventDefault();
    event.stopPropagation();
  }
}

function indexAt({ target }: MouseEvent): number {
  return Number((target as Element).closest('.row')?.ariaRowIndex ?? 1) - 2;
}

function widthOf(cell: Cell | undefined = ''): number {
  if (typeof cell === 'string') return cell.length;
  return 'since' in cell ? 4 : cell.text.length + (cell.trend ? TREND.ch : 0);
}

function rowOf({ health, cells }: Line): HTMLElement {
  const mark = element('span', '', ...(health ? [healthMark(health)] : []));
  const row = element('div', 'row', mark, ...cells.map(cellOf));
  row.role = 'row';
  for (const cell of row.children) cell.role = 'gridcell';
  return row;
}

function cellOf(cell: Cell): HTMLElement {
  const made = element('span', '', textOf(cell));
  if (typeof cell === 'string') {
    if (cell.length > WIDEST_CH) made.title = cell;
  } else if ('since' in cell) made.dataset.since = String(cell.since);
  else {
    made.className = cell.isAlarming ? 'gauge alarming' : 'gauge';
    made.title = cell.hint ?? '';
    if (cell.isAlarming) made.append(icon('warning'));
    if (cell.trend && cell.trend.length > 1) made.append(chartOf(cell.trend));
  }
  return made;
}

function chartOf(heights: readonly number[]): SVGElement {
  const { width, height } = TREND;
  const points = heights.map(
    (share, index) => `${(width * index) / (heights.length - 1)},${1 + (height - 2) * (1 - share)}`,
  );
  return svg(
    'svg',
    { width, height, 'aria-hidden': 'true' },
    svg('polyline', { points: points.join(' ') }),
  );
}
