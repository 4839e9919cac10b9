import type { LogSource, MarkKind } from '../../src/ops/stream/logs/events';

export const LEVELS = ['debug', 'info', 'warning', 'error'] as const;
export type Level = (typeof LEVELS)[number];

/** Where a line is in the order of all lines. */
export interface Place {
  /** Milliseconds. It never falls within one source, so sorting keeps each container's own order. */
  readonly time: number;
  /** The order of arrival, which breaks ties. */
  readonly serial: number;
}

/** From the first to the last, both included. */
export type Stretch = readonly [Place, Place];

export const START: Place = { time: 0, serial: -1 };

export interface RunSource extends LogSource {
  /** Which life of the container. */
  readonly run?: string;
}

export interface Line extends Place {
  readonly source: RunSource;
  readonly text: string;
  /** How many more characters it has than the page was given. */
  readonly cut?: number;
  readonly level?: Level;
  readonly mark?: MarkKind;
}

export function placeOf({ time, serial }: Place): Place {
  return { time, serial };
}

export function compareLines(a: Place, b: Place): number {
  return a.time - b.time || a.serial - b.serial;
}

/** The index of `line` in sorted `lines`, or of the first one after it. */
export function indexOf(
  lines: readonly Place[],
  line: Place,
  low = 0,
  high = lines.length,
): number {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (compareLines(lines[middle] ?? line, line) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function between(lines: readonly Line[], [first, last]: Stretch): Line[] {
  return lines.slice(indexOf(lines, first), indexOf(lines, { ...last, serial: last.serial + 1 }));
}
