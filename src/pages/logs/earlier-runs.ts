import { compareLines } from '../../../webview/logs/line';
import type { Range, SourceStatus } from '../../../webview/logs/protocol';
import { groupBy, type LogEvent } from '../../ops';
import type { EntryLine } from './entries';
import { LogReader } from './reader';

/**
 * The lines that a view had before its range was changed, by run of their container. The server has
 * only a container's latest runs, and nothing of a pod that is gone, so they cannot be read again.
 */
export class EarlierRuns {
  #byRun = new Map<string | undefined, EntryLine[]>();

  /** Keeps what `reading` has brought, out of the lines that the view holds, up to `most` in all. */
  keep(reading: LogReader, held: readonly EntryLine[], most: number): void {
    const others = [...this.#byRun].flatMap(([run, lines]) => (reading.runs.has(run) ? [] : lines));
    const own = held.filter(({ source }) => reading.runs.has(source.run));
    const lines = [...others, ...own].sort(compareLines).slice(-most);
    this.#byRun = groupBy(lines, ({ source }) => source.run);
  }

  /** Keeps the runs of a recording that are new to it and to `reading`, and gives their lines. */
  adopt(events: readonly LogEvent[], reading: LogReader): EntryLine[] {
    const replay = new LogReader();
    for (const event of events) if (event.type !== 'recording') replay.accept(event);
    const fresh = replay
      .take()
      .filter(({ source: { run } }) => !this.#byRun.has(run) && !reading.runs.has(run));
    for (const [run, lines] of groupBy(fresh, ({ source }) => source.run))
      this.#byRun.set(run, lines);
    return fresh;
  }

  has(run: string): boolean {
    return this.#byRun.has(run);
  }

  /** In place of the news that the node has lost a run, that run's lines, if it was read to its end. */
  mend<T extends LogEvent>(event: T, range: Range): T | Extract<LogEvent, { type: 'lines' }> {
    if (event.type !== 'mark' || !event.lostRun) return event;
    const kept = this.#byRun.get(event.lostRun) ?? [];
    const output = kept.filter(({ mark }) => !mark);
    const hasEnded = kept.some(({ mark }) => mark === 'ended' || mark === 'problem');
    if (!hasEnded || output.length === 0) return event;
    const lines = linesInRange({ ...range, previous: false }, output).map(
      ({ time, text }) => `${new Date(time).toISOString()} ${text}`,
    );
    return { type: 'lines', source: event.source, lines };
  }

  get lines(): EntryLine[] {
    return [...this.#byRun.values()].flat();
  }

  /** The containers that it has lines of, and that are not among `known`. */
  sourcesBeside(known: readonly SourceStatus[]): SourceStatus[] {
    const nameOf = ({ pod, container }: Pick<SourceStatus, 'pod' | 'container'>) =>
      `${pod}/${container}`;
    const sources = [...this.#byRun.values()].flatMap(([first]) => first?.source ?? []);
    const byName = new Map(sources.map((source) => [nameOf(source), source]));
    for (const source of known) byName.delete(nameOf(source));
    return [...byName.values()].map((source) => ({ ...source, state: 'ended' }));
  }
}

export function linesInRange(
  { previous, sinceSeconds }: Range,
  lines: readonly EntryLine[],
): EntryLine[] {
  const earliest = sinceSeconds ? Date.now() - sinceSeconds * 1000 : 0;
  return previous ? [] : lines.filter(({ time }) => time >= earliest);
}
