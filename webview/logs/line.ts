import type { LogSource, MarkKind } from './protocol';

export const LEVELS = ['debug', 'info', 'warning', 'error'] as const;
export type Level = (typeof LEVELS)[number];

export interface Line {
  /** Milliseconds. It never falls within one source, so sorting keeps each container's own order. */
  readonly time: number;
  /** The order of arrival, which breaks ties. */
  readonly serial: number;
  readonly source: LogSource;
  readonly text: string;
  readonly level?: Level;
  readonly mark?: MarkKind;
}

export function compareLines(a: Line, b: Line): number {
  return a.time - b.time || a.serial - b.serial;
}

/** The index of `line` in sorted `lines`, or of the first one after it. */
export function indexOf(lines: readonly Line[], line: Line, low = 0, high = lines.length): number {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (compareLines(lines[middle] ?? line, line) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Merges sorted `added` into sorted `lines` from the back, comparing few and moving each line once. */
export function mergeInto(lines: Line[], added: readonly Line[]): void {
  let end = lines.length;
  for (const line of added) lines.push(line);
  let free = lines.length;
  for (const line of added.toReversed()) {
    // Its place is mostly near that of the line after it, so the search widens from there.
    let reach = 1;
    while (reach < end && compareLines(lines[end - reach] ?? line, line) > 0) reach *= 2;
    const place = indexOf(lines, line, Math.max(0, end - reach), end);
    while (end > place) lines[--free] = lines[--end] ?? line;
    lines[--free] = line;
  }
}

const SEARCHED_FOR_LEVEL = 500;
/** A field called `level` or the like, klog's initial, or a level's name in capitals or brackets. */
const LEVEL_FIELD =
  /\b(?:level|lvl|severity|levelname)(?:":\s*|=)"?(trace|debug|info|notice|warn|err|crit|fatal|panic|[1-6]0\b)/i;
const LEVEL_WORD =
  /^([IWEF])\d{4} |(?:\b|(?<=\dm))(TRACE|DEBUG|DBG|INFO|INF|NOTICE|WARN|WARNING|WRN|ERROR|ERR|FATAL|CRITICAL|PANIC)\b|[[\t](trace|debug|info|notice|warn|warning|error|crit|emerg|fatal)[\]\t]|^(panic|[Ee]rror|[Ww]arning|[Ff]atal):/;
const CONTINUATION = /^(?:\s|Caused by:)/;

/** By the first letter of a level's name, or the first digit of pino's and Bunyan's numbers. */
const LEVEL_INITIALS: Record<Level, string> = {
  debug: 'td12',
  info: 'in3',
  warning: 'w4',
  error: 'efcp56',
};

export function levelOf(text: string): Level | undefined {
  const head = text.slice(0, SEARCHED_FOR_LEVEL);
  const name = (LEVEL_FIELD.exec(head) ?? LEVEL_WORD.exec(head))?.slice(1).join('');
  const initial = name?.charAt(0).toLowerCase();
  return initial ? LEVELS.find((level) => LEVEL_INITIALS[level].includes(initial)) : undefined;
}

let nextSerial = 0;

/** Makes the `Line`s of one container. */
export class LineParser {
  #time = 0;
  #level?: Level;
  /** Parsing a date is slow, and in a flood many lines share their second. */
  #second = { text: '', time: NaN };

  constructor(private readonly source: LogSource) {}

  /** `raw` starts with the kubelet's timestamp: `2026-01-02T03:04:05.123456789Z`. */
  line(raw: string): Line {
    const stamp = /^\d{4}-\S+ /.exec(raw)?.[0] ?? '';
    const text = raw.slice(stamp.length, raw.endsWith('\r') ? -1 : undefined);
    this.#advance(this.#timeOf(stamp));
    // The lines of a stack trace share the level of the one that starts it.
    this.#level = levelOf(text) ?? (CONTINUATION.test(text) ? this.#level : undefined);
    return {
      time: this.#time,
      serial: nextSerial++,
      source: this.source,
      text,
      level: this.#level,
    };
  }

  mark(mark: MarkKind, text: string, time?: string): Line {
    this.#advance(Date.parse(time ?? ''));
    return {
      time: this.#time || Date.now(),
      serial: nextSerial++,
      source: this.source,
      text,
      mark,
    };
  }

  #timeOf(stamp: string): number {
    if (stamp[19] !== '.') return Date.parse(stamp.trimEnd());
    const text = stamp.slice(0, 19);
    if (text !== this.#second.text)
      this.#second = { text, time: Date.parse(stamp.replace(/\.\d+| $/g, '')) };
    return this.#second.time + Number(stamp.slice(20, 26)) / 1000;
  }

  #advance(time: number): void {
    if (time > this.#time) this.#time = time;
  }
}
