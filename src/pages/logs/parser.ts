import type { RunSource } from '../../../webview/logs/line';
import type { MarkKind } from '../../ops';
import { LogEntries, type EntryLine } from './entries';

let nextSerial = 0;

/** Makes the lines of one container. */
export class LineParser {
  readonly #entries = new LogEntries();
  #time = 0;
  /** Parsing a date is slow, and in a flood many lines share their second. */
  #second = { text: '', time: NaN };

  constructor(private source: RunSource) {}

  beginRun(run: string): void {
    this.source = { ...this.source, run };
  }

  /** `raw` starts with the kubelet's timestamp: `2026-01-02T03:04:05.123456789Z`. */
  line(raw: string): EntryLine {
    const stamp = /^\d{4}-/.test(raw) ? raw.slice(0, raw.indexOf(' ') + 1) : '';
    const text = raw.slice(stamp.length, raw.at(-1) === '\r' ? -1 : undefined);
    this.#advance(this.#timeOf(stamp));
    const line = {
      time: this.#time,
      serial: nextSerial++,
      source: this.source,
      text,
      level: undefined,
      entry: undefined,
    };
    this.#entries.add(line);
    return line;
  }

  mark(mark: MarkKind, text: string, time?: string): EntryLine {
    this.#entries.end();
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
    return this.#second.time + microsecondsOf(stamp) / 1000;
  }

  #advance(time: number): void {
    if (time > this.#time) this.#time = time;
  }
}

/** Read digit by digit, which costs far less than making a number of a slice. */
function microsecondsOf(stamp: string): number {
  let microseconds = 0;
  for (let at = 20, worth = 100_000; at < 26; at++, worth /= 10) {
    const digit = stamp.charCodeAt(at) - 48;
    if (!(digit >= 0 && digit <= 9)) break;
    microseconds += digit * worth;
  }
  return microseconds;
}
