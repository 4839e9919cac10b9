import { element, icon, svg } from '../shared/dom';
import { healthMark } from '../shared/marks';
import { textOf } from './cells';
import type { Cell, Line } from './protocol';
import { CHART } from './widths';

/** A shorter text fits any column. */
const LONGEST_WITHOUT_HINT = 7;

/** `shortenFirst` cuts the first cell to fit its column. */
export function rowOf(
  { health, cells }: Line,
  shortenFirst: (text: string) => string,
): HTMLElement {
  const mark = element('span', '', ...(health ? [healthMark(health)] : []));
  const made = cells.map(cellOf);
  if (made[0] && typeof cells[0] === 'string') made[0].textContent = shortenFirst(cells[0]);
  const row = element('div', 'row', mark, ...made);
  row.role = 'row';
  for (const cell of row.children) cell.role = 'gridcell';
  return row;
}

/** Brings the ages in a line's row up to date. */
export function tick(row: HTMLElement, { cells }: Line): void {
  for (const [index, cell] of cells.entries()) {
    if (typeof cell === 'string' || 'text' in cell) continue;
    const [shown, text] = [row.children[index + 1], textOf(cell)];
    if (shown && shown.textContent !== text) shown.textContent = text;
  }
}

function cellOf(cell: Cell): HTMLElement {
  const made = element('span', '', textOf(cell));
  if (typeof cell === 'string') {
    if (cell.length > LONGEST_WITHOUT_HINT) made.title = cell;
  } else if ('text' in cell) {
    made.className = cell.isAlarming ? 'gauge alarming' : 'gauge';
    made.title = cell.hint ?? '';
    if (cell.isAlarming) made.append(icon('warning'));
    if (cell.trend && cell.trend.length > 1) made.append(chartOf(cell.trend));
  }
  return made;
}

function chartOf(heights: readonly number[]): SVGElement {
  const { width, height } = CHART;
  const points = heights.map(
    (share, index) => `${(width * index) / (heights.length - 1)},${1 + (height - 2) * (1 - share)}`,
  );
  return svg(
    'svg',
    { width, height, 'aria-hidden': 'true' },
    svg('polyline', { points: points.join(' ') }),
  );
}
