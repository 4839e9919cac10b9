import { format } from 'prettier';
import type { Traffic } from './tools/distance';

/** The first row is the heading. */
export type Table = readonly (readonly string[])[];

type Unit = 'ms' | 'MB' | 'count';

/** The samples of one measure. Less is always better. */
export interface Figure {
  readonly what: string;
  /** Default: ms. */
  readonly unit?: Unit;
  readonly ours: readonly number[];
  readonly peers?: Readonly<Record<string, readonly number[]>>;
  /** A `ratio` is to the best peer, and `atMost` is in the figure's unit. */
  readonly target?:
    { readonly ratio: number } | { readonly atMost: number } | { readonly roundTrips: number };
  readonly traffic?: readonly Traffic[];
  /** For each run, the longest hold of the extension host. */
  readonly holds?: readonly number[];
}

const LONGEST_HOLD_MS = 100;

export function median(samples: readonly number[]): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

export function whole(value: number): string {
  return Math.round(value).toLocaleString('en-US');
}

export function amount(value: number, unit: Unit): string {
  if (unit === 'count') return whole(value);
  if (unit === 'MB') return `${value < 10 ? value.toFixed(2) : whole(value)} MB`;
  return value < 1000 ? `${whole(value)} ms` : `${(value / 1000).toFixed(2)} s`;
}

/** The `ours` and `holds` of a figure. */
export function timings(runs: readonly { ms: number; hold: number }[]) {
  return { ours: runs.map(({ ms }) => ms), holds: runs.map(({ hold }) => hold) };
}

function judged(text: string, met: boolean): string {
  return met ? text : `${text} **missed**`;
}

export function holdCell(ms: number): string {
  return judged(amount(ms, 'ms'), ms <= LONGEST_HOLD_MS);
}

function usual(traffic: readonly Traffic[], measure: keyof Traffic): number {
  return median(traffic.map((run) => run[measure]));
}

function trafficCells({ traffic }: Figure): string[] {
  if (!traffic) return ['', '', ''];
  const kilobytes = `${whole(usual(traffic, 'bytes') / 1000)} kB`;
  return [whole(usual(traffic, 'roundTrips')), whole(usual(traffic, 'connections')), kilobytes];
}

function targetCell({ target, ours, unit = 'ms', traffic = [] }: Figure, ratio: number): string {
  if (!target) return '';
  if ('roundTrips' in target)
    return judged(
      `≤ ${target.roundTrips} round trips`,
      usual(traffic, 'roundTrips') <= target.roundTrips,
    );
  if ('ratio' in target) return judged(`≤ ${target.ratio} ×`, ratio <= target.ratio);
  return judged(`≤ ${amount(target.atMost, unit)}`, median(ours) <= target.atMost);
}

function figureRow(figure: Figure): string[] {
  const { what, unit = 'ms', ours, peers = {}, holds } = figure;
  const others = Object.entries(peers).map(([name, samples]) => ({ name, value: median(samples) }));
  const ratio = median(ours) / Math.min(...others.map(({ value }) => value));
  const hold = holds && median(holds);
  return [
    what,
    amount(median(ours), unit),
    others.map(({ name, value }) => `${name} ${amount(value, unit)}`).join(', '),
    others.length > 0 ? `${ratio.toFixed(2)} ×` : '',
    ...trafficCells(figure),
    targetCell(figure, ratio),
    hold === undefined ? '' : holdCell(hold),
  ];
}

export function figureTable(figures: readonly Figure[]): Table {
  const rows = figures.map(figureRow);
  const used = (_: string, column: number) => rows.some((row) => row[column]);
  const heading = [
    'Work',
    'Kube Ops',
    'Peers',
    'Ratio',
    'Round trips',
    'New connections',
    'Bytes',
    'Target',
    'Longest hold',
  ];
  return [heading, ...rows].map((row) => row.filter(used));
}

export function markdown([heading = [], ...rows]: Table): Promise<string> {
  const lines = [heading, heading.map(() => '-'), ...rows].map((row) => `|${row.join(' | ')} |`);
  return format(lines.join('\n'), { parser: 'markdown' });
}

/** `page` with `table` right below the heading that ends in the scenario's name, in place of any that is there. */
export function withTable(page: string, scenario: string, table: string): string {
  const section = new RegExp(`^(## .*\`${scenario}\`\n)(?:\n(?:\\|.*\n)+)?`, 'm');
  if (!section.test(page)) throw new Error(`The page has no heading for this table:\n\n${table}`);
  return page.replace(section, (_, heading: string) => `${heading}\n${table}`);
}
