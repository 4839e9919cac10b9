import { LogBuffer } from './buffer';
import { compareLines, indexOf, LEVELS, mergeInto, type Level, type Line } from './line';
import type { Matcher } from './matcher';
import type { Pattern } from './pattern';
import type { Limits } from './protocol';

const LINES_PER_JOB = 2000;

/** An empty set of pods or containers stands for all. */
export interface Filter {
  readonly pattern?: Pattern;
  readonly leastLevel?: Level;
  readonly pods: ReadonlySet<string>;
  readonly containers: ReadonlySet<string>;
}

export const NO_FILTER: Filter = { pods: new Set(), containers: new Set() };

/** The buffer, and those of its lines that pass the filter. Changes take effect in their order. */
export class FilteredLog {
  buffer = new LogBuffer({ lines: 0, bytes: 0 });
  shown: Line[] = [];
  filter = NO_FILTER;
  #queue = Promise.resolve();

  constructor(
    private readonly matcher: Pick<Matcher, 'keep'>,
    private readonly listener: {
      changed(added: number): void;
      patternFailed(error: unknown): void;
    },
  ) {}

  /** Starts again with no lines, and optionally with other limits. */
  clear(limits?: Limits): Promise<void> {
    return this.#enqueue(() => {
      if (limits) this.buffer = new LogBuffer(limits);
      else this.buffer.clear();
      this.shown = [];
    });
  }

  add(lines: Line[]): Promise<void> {
    return this.#enqueue(async () => {
      this.buffer.add(lines.sort(compareLines));
      mergeInto(this.shown, (await this.#select(lines)) ?? []);
      const [oldest] = this.buffer.lines;
      if (oldest) this.shown.splice(0, indexOf(this.shown, oldest));
    }, lines.length);
  }

  setFilter(filter: Filter): Promise<void> {
    this.filter = filter;
    return this.#enqueue(async () => {
      if (filter === this.filter)
        this.shown = (await this.#select(this.buffer.lines)) ?? this.shown;
    });
  }

  #enqueue(change: () => void | Promise<void>, added = 0): Promise<void> {
    this.#queue = this.#queue.then(change).then(() => this.listener.changed(added));
    return this.#queue;
  }

  /** Undefined if the filter changed meanwhile, in which case all lines are about to be sifted again. */
  async #select(lines: readonly Line[]): Promise<Line[] | undefined> {
    const { filter } = this;
    const candidates = lines.filter((line) => passes(filter, line));
    if (!filter.pattern) return candidates;
    const selected: Line[] = [];
    try {
      for (let start = 0; start < candidates.length; start += LINES_PER_JOB) {
        const part = candidates.slice(start, start + LINES_PER_JOB);
        const kept = await this.matcher.keep(
          filter.pattern,
          part.map(({ text }) => text),
        );
        if (filter !== this.filter) return undefined;
        selected.push(...part.filter((line, index) => line.mark === 'gap' || kept[index]));
      }
      return selected;
    } catch (error) {
      this.giveUp(filter.pattern, error);
      return undefined;
    }
  }

  /** Goes on without a pattern that could not be run. */
  giveUp(pattern: Pattern, error: unknown): void {
    if (pattern !== this.filter.pattern) return;
    void this.setFilter({ ...this.filter, pattern: undefined });
    this.listener.patternFailed(error);
  }
}

function passes({ leastLevel, pods, containers }: Filter, { source, level, mark }: Line): boolean {
  if (pods.size > 0 && !pods.has(source.pod)) return false;
  if (containers.size > 0 && !containers.has(source.container)) return false;
  if (!leastLevel || mark) return true;
  return LEVELS.indexOf(level ?? 'info') >= LEVELS.indexOf(leastLevel);
}
