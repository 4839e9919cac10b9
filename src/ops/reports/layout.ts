import { stripVTControlCharacters } from 'node:util';
import { wrapWords } from '../model';

export type ReportCell = string | number | bigint | undefined;
export type ReportField = readonly [label: string, value: ReportCell | readonly string[]];

const PROSE_WIDTH = 100;
/** It stands beside a label. */
export const HEALTH_WIDTH = 84;

/** Text from the cluster must not break a row in two, or pass for a line of the report. */
function oneLine(cell: ReportCell): string {
  return stripVTControlCharacters(String(cell ?? ''))
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
}

export function table(
  heading: readonly string[],
  rows: readonly (readonly ReportCell[])[],
): string[] {
  return rows.length === 0 ? [] : aligned([heading.map((name) => name.toUpperCase()), ...rows]);
}

/** Labelled values, a list taking a line for each item. What is empty is left out. */
export function fields(entries: readonly ReportField[]): string[] {
  return aligned(
    entries.flatMap(([label, value]) =>
      [value]
        .flat()
        .filter((item) => item !== undefined && item !== '')
        .map((item, index) => [index === 0 ? `${label}:` : '', item]),
    ),
  );
}

function aligned(rows: readonly (readonly ReportCell[])[]): string[] {
  const texts = rows.map((row) => row.map(oneLine));
  const widths: number[] = [];
  for (const row of texts)
    for (const [column, text] of row.entries())
      widths[column] = Math.max(widths[column] ?? 0, text.length);
  return texts.map((row) =>
    row
      .map((text, column) => (column < row.length - 1 ? text.padEnd(widths[column] ?? 0) : text))
      .join('  ')
      .trimEnd(),
  );
}

export const indent = (lines: readonly string[]) => lines.map((line) => line && `  ${line}`);

export function section(title: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : ['', oneLine(title), ...indent(lines)];
}

export function wrap(prose: string, width = PROSE_WIDTH): string[] {
  return wrapWords(oneLine(prose), width);
}

export function pairs(map: Record<string, string> | undefined): string[] {
  return Object.entries(map ?? {}).map(([key, value]) => `${key}=${value}`);
}

/** The first `most` rows of a table, and how many are left out. */
export function someRows<T>(
  heading: readonly string[],
  items: readonly T[],
  most: number,
  row: (item: T) => readonly ReportCell[],
): string[] {
  const rest =
    items.length > most ? [`… and ${(items.length - most).toLocaleString('en-US')} more`] : [];
  return [...table(heading, items.slice(0, most).map(row)), ...rest];
}
