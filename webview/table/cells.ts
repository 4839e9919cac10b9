import { parseQuantity } from '../../src/ops/model/quantity';
import { age } from '../../src/ops/model/words';
import type { Cell } from './protocol';

const QUANTITY = /^-?\d+(\.\d+)?([numkMGTPE]|[KMGTPE]i)?$/;
/** What the server prints for no value. */
const BLANKS = new Set(['', '<none>', '<unknown>', '<unset>', '<nil>']);

export function textOf(cell: Cell | undefined = '', now = Date.now()): string {
  if (typeof cell === 'string') return cell;
  if ('text' in cell) return cell.text;
  const ageOf = (time: number) => age(new Date(time).toISOString(), now);
  return 'since' in cell ? ageOf(cell.since) : `${cell.times} (${ageOf(cell.last)} ago)`;
}

/** Null for a blank cell. */
export type Rank = number | string | null;

/** What a cell is sorted by. Numbers come before texts. */
export function rankOf(cell: Cell | undefined = ''): Rank {
  if (typeof cell !== 'string')
    return 'since' in cell ? -cell.since : 'times' in cell ? cell.times : cell.value;
  if (BLANKS.has(cell)) return null;
  if (QUANTITY.test(cell)) return parseQuantity(cell);
  const [, ready, wanted] = /^(\d+)\/(\d+)$/.exec(cell) ?? [];
  // `0/0` lacks nothing. Among equal shares the larger comes later.
  if (wanted) return (Number(wanted) ? Number(ready) / Number(wanted) : 1) + Number(wanted) * 1e-12;
  return sortable(cell);
}

/** Padding sorts `web-2` before `web-10`, at a fraction of a collator's cost. */
export function sortable(text: string): string {
  return text.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(12, '0'));
}

/** Blank cells come last in both directions. */
export function compareRanks(a: Rank, b: Rank, sign: 1 | -1): number {
  if (a === b) return 0;
  if (a === null || b === null) return a === null ? 1 : -1;
  if (typeof a !== typeof b) return typeof a === 'number' ? -sign : sign;
  return a < b ? -sign : sign;
}

/** For a spreadsheet, which would run a cell that looks like a formula. */
export function delimited(rows: readonly (readonly string[])[], separator: ',' | '\t'): string {
  const field = (text: string) => {
    const inert = /^\s*[=+\-@]/.test(text) && !/^-?[\d.]+$/.test(text) ? `'${text}` : text;
    return /["\t\r\n]/.test(inert) || inert.includes(separator) || /^\s/.test(inert)
      ? `"${inert.replaceAll('"', '""')}"`
      : inert;
  };
  return rows.map((row) => `${row.map(field).join(separator)}\n`).join('');
}
