import { compareLines, indexOf, type Line } from '../../../webview/logs/line';
import type { Pattern, Span } from '../../../webview/logs/pattern';
import type { Filter } from '../../../webview/logs/protocol';
import { LogBuffer, mergeInto, type BufferLimits } from './buffer';
import type { EntryLine } from './entries';
import { isAtLeast } from './levels';
import type { Matcher } from './matcher';

const LINES_PER_JOB = 2000;

type CompiledFilter = Omit<Filter, 'search'> & { readonly pattern?: Pattern };

/**
 * The buffer, and those of its lines that pass the filter. The lines of one entry pass or fail
 * together. Changes take effect in their order.
 */
export class FilteredLog {
  buffer = new LogBuffer({ lines: 0, bytes: 0 });
  shown: Line[] = [];
  filter: CompiledFilter = {};
  /** Resolves when all changes so far have taken effect. */
  settled = Promise.resolve();

  constructor(
    private readonly matcher: Pick<Matcher, 'match' | 'highlight'>,
    private readonly patternFailed: (error: unknown) => void,
  ) {}

  /** Starts again with no lines, and optionally with other limits. */
  clear(limits?: BufferLimits): Promise<void> {
    return this.#enqueue(() => {
      if (limits) this.buffer = new LogBuffer(limits);
      else this.buffer.clear();
      this.shown = [];
    });
  }

  /** `lines` are in their order of arrival. */
  add(lines: EntryLine[]): Promise<void> {
    return this.#enqueue(async () => {
      const earlier = earlierLinesOf(lines).sort(compareLines);
      this.buffer.add(lines.sort(compareLines));
      const sifted = earlier.length > 0 ? [...earlier, ...lines].sort(compareLines) : lines;
      const selected = await this.#select(sifted);
      this.#hide(earlier);
      mergeInto(this.shown, selected ?? []);
      const [oldest] = this.buffer.lines;
      this.shown.splice(0, oldest ? indexOf(this.shown, oldest) : Infinity);
    });
  }

  remove(isUnwanted: (line: Line) => boolean): Promise<void> {
    return this.#enqueue(() => {
      this.buffer.remove(isUnwanted);
      this.shown = this.shown.filter((line) => !isUnwanted(line));
    });
  }

  setFilter(filter: CompiledFilter): Promise<void> {
    this.filter = filter;
    return this.#enqueue(async () => {
      if (filter === this.filter)
        this.shown = (await this.#select(this.buffer.lines)) ?? this.shown;
    });
  }

  async highlight(texts: readonly string[]): Promise<Span[][]> {
    const { pattern } = this.filter;
    if (!pattern) return [];
    return this.matcher.highlight(pattern, texts).catch((error: unknown) => {
      this.#giveUp(pattern, error);
      return [];
    });
  }

  /** No more is asked of the matcher after this. */
  dispose(): void {
    this.filter = {};
  }

  #enqueue(change: () => void | Promise<void>): Promise<void> {
    return (this.settled = this.settled.then(change));
  }

  /** `lines` are sorted, and near the end. */
  #hide(lines: readonly Line[]): void {
    if (!lines[0]) return;
    const hidden = new Set(lines);
    for (const line of this.shown.splice(indexOf(this.shown, lines[0])))
      if (!hidden.has(line)) this.shown.push(line);
  }

  /** Undefined if the filter changed meanwhile, in which case all lines are about to be sifted again. */
  async #select(lines: readonly EntryLine[]): Promise<Line[] | undefined> {
    const { filter } = this;
    const { pattern } = filter;
    const candidates = lines.filter((line) => passes(filter, line));
    if (!pattern) return candidates;
    const matching = new Set<object>();
    try {
      for (let start = 0; start < candidates.length; start += LINES_PER_JOB) {
        const part = candidates.slice(start, start + LINES_PER_JOB);
        const found = await this.matcher.match(
          pattern,
          part.map(({ text }) => text),
        );
        if (filter !== this.filter) return undefined;
        for (const [index, line] of part.entries()) if (found[index]) matching.add(line);
      }
    } catch (error) {
      this.#giveUp(pattern, error);
      return undefined;
    }
    for (const line of candidates) if (line.entry && matching.has(line)) matching.add(line.entry);
    return candidates.filter(
      (line) => line.mark !== undefined || matching.has(line.entry ?? line) !== pattern.exclude,
    );
  }

  /** Goes on without a pattern that could not be run. */
  #giveUp(pattern: Pattern, error: unknown): void {
    if (pattern !== this.filter.pattern) return;
    void this.setFilter({ ...this.filter, pattern: undefined });
    this.patternFailed(error);
  }
}

/** The lines that came before these in their entries. What follows a line can change whether it passes. */
function earlierLinesOf(lines: readonly EntryLine[]): EntryLine[] {
  const first = lines[0]?.serial ?? 0;
  const entries = new Set<readonly EntryLine[]>();
  for (const { entry } of lines) if (entry) entries.add(entry);
  return [...entries].flatMap((entry) => entry.filter(({ serial }) => serial < first));
}

function passes(
  { leastLevel, pods, containers }: CompiledFilter,
  { source, level, mark }: Line,
): boolean {
  if (pods?.length && !pods.includes(source.pod)) return false;
  if (containers?.length && !containers.includes(source.container)) return false;
  return !leastLevel || mark !== undefined || isAtLeast(level, leastLevel);
}
