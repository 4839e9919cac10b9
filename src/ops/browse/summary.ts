import type { Column } from '../cluster';
import { shortenMiddle, stringifyJson } from '../model';
import type { Row } from './rows';

/** The server prints these as ages, which would soon be wrong: a row changes only with its object. */
const AGES = new Set(['Age', 'Created At', 'First Seen', 'Last Seen', 'Last Schedule']);
const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, y: 365 * 86_400 };
const EMPTY = new Set(['', '<none>', '<unset>', '<nil>']);
/** Columns whose values say what they are. */
const SELF_EVIDENT = new Set([
  'Status',
  'Phase',
  'Type',
  'Reason',
  'Message',
  'Object',
  'Port(s)',
  'Cluster-IP',
  'Schedule',
  'Hosts',
  'Version',
]);

/** These add nothing to `3/3` while they are 3 too. */
const REPLICA_COUNTS = new Set(['Up-to-date', 'Available']);

export interface Cell {
  readonly column: Column;
  readonly text: string;
}

function isAge({ name, type }: Column, { health }: Row): boolean {
  return (
    AGES.has(name) ||
    type === 'date' ||
    (name === 'Duration' &&
      health !== undefined &&
      health.state !== 'ready' &&
      (health.state !== 'failed' || !!health.mayRecover))
  );
}

/** The cells that say something, those of `kubectl get -o wide` included. */
export function filledCells(row: Row): Cell[] {
  return row.columns
    .map((column, index) => ({ column, text: cellText(column, row.cells[index]) }))
    .filter(
      ({ column, text }) => column.name !== 'Name' && !isAge(column, row) && !EMPTY.has(text),
    );
}

/** One cell as text. An age is the time that it counts from, and a duration has its seconds too. */
export function lastingCell(
  row: Row,
  index: number,
): string | { since: number } | { text: string; value: number } {
  const column = row.columns[index];
  if (!column) return '';
  const text = cellText(column, row.cells[index]);
  if (column.name === 'Age' && row.created) return { since: Date.parse(row.created) };
  const isTime = isAge(column, row) || column.name === 'Duration';
  if (!isTime || !/^(\d+[smhdy])+$/.test(text)) return text.replace(/\s+/g, ' ');
  const seconds = secondsOf(text);
  return isAge(column, row) ? { since: row.readAt - seconds * 1000 } : { text, value: seconds };
}

/** When a pod last restarted, which the server prints as `3 (5m10s ago)`. */
export function lastRestartOf({ columns, cells, readAt }: Row): number | undefined {
  const cell = cells[columns.findIndex(({ name }) => name === 'Restarts')];
  const ago = typeof cell === 'string' ? /\(((?:\d+[smhdy])+) ago\)$/.exec(cell)?.[1] : undefined;
  return ago === undefined ? undefined : readAt - secondsOf(ago) * 1000;
}

function secondsOf(duration: string): number {
  return [...duration.matchAll(/(\d+)(\D)/g)].reduce(
    (sum, [, amount, unit = 's']) => sum + Number(amount) * (SECONDS[unit] ?? 0),
    0,
  );
}

function cellText({ name }: Column, cell: unknown): string {
  if (cell === null || cell === undefined) return '';
  if (typeof cell !== 'string') return stringifyJson(cell);
  return name === 'Restarts' ? cell.replace(/ \(.* ago\)$/, '') : cell;
}

/** The status of `kubectl get` on one line: `Running · 1/1 · restarts 2`. */
export function summarise(row: Row): string {
  const cells = filledCells(row).filter(({ column }) => !column.priority);
  const [, wanted] = cells.find(({ column }) => column.name === 'Ready')?.text.split('/') ?? [];
  const isStatus = ({ column }: Cell) => Number(column.name === 'Status');
  const parts = cells
    .toSorted((a, b) => isStatus(b) - isStatus(a))
    .filter(({ column, text }) => !(REPLICA_COUNTS.has(column.name) && text === wanted))
    .flatMap(({ column: { name }, text }) => {
      if (name === 'Restarts') return text === '0' ? [] : `restarts ${text}`;
      const isRatio = name === 'Ready' && text.includes('/');
      return isRatio || SELF_EVIDENT.has(name) ? text : `${name.toLowerCase()} ${text}`;
    });
  return [row.alert ?? [], parts, row.remarks].flat().join(' · ');
}

/** For a narrow list. A generated pod's name loses its ReplicaSet's hash, and then its middle. */
export function briefPodName(
  { metadata: { name, labels }, controller }: Row,
  most: number,
): string {
  if (!controller) return name;
  const hash = labels?.['pod-template-hash'];
  const brief = hash ? name.replace(`-${hash}-`, '-…') : name;
  return shortenMiddle(brief, most);
}
