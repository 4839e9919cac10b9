import { groupBy, refKey, Timer } from '../../model';
import type { Change } from '../../plan';
import type { Attempt } from '../write';
import type { EntryWriter } from './files';
import type { Line, ActionCounts } from './format';
import { changeLine, outcomeLine } from './lines';

/** Outcomes that come within this time share one write. A kill loses them, and undo infers them. */
const GATHER_MS = 50;

/** Writes down what becomes of a commit's changes, as they end. */
export class JournalRecording {
  /** The indexes of the planned changes that have no outcome yet, by object, with the next one last. */
  readonly #waiting: Map<string, number[]>;
  readonly #actions: ActionCounts = {};
  readonly #known = new Set<Attempt>();
  readonly #timer = new Timer(() => this.#write(this.#progressLines()));
  #gathered: Attempt[] = [];
  #open: number;
  #nextIndex: number;
  /** Once it has failed nothing more is written, as it may have left half a line. */
  #writing = Promise.resolve();

  constructor(
    private readonly writer: EntryWriter,
    private readonly planned: readonly Change[],
  ) {
    const groups = groupBy([...planned.entries()].reverse(), ([, { ref }]) => refKey(ref));
    this.#waiting = new Map([...groups].map(([key, all]) => [key, all.map(([index]) => index)]));
    this.#open = this.#nextIndex = planned.length;
  }

  add(attempt: Attempt): void {
    if (this.#known.has(attempt)) return;
    this.#known.add(attempt);
    this.#gathered.push(attempt);
    this.#timer.start(GATHER_MS);
  }

  /** `attempts` are all of the commit's. Rejects if any line could not be written. */
  end(attempts: readonly Attempt[]): Promise<void> {
    for (const attempt of attempts) this.add(attempt);
    this.#write(this.#closingLines());
    return this.#writing;
  }

  #write(lines: Iterable<Line>): void {
    this.#timer.cancel();
    this.#writing = this.#writing.then(() => this.writer.append(lines));
    // `end` reports it.
    this.#writing.catch(() => undefined);
  }

  *#progressLines(): Generator<Line> {
    yield* this.#outcomeLines();
    const unknown = (this.#actions.unknown ?? 0) + this.#open;
    if (this.#open > 0) yield { line: 'progress', actions: { ...this.#actions, unknown } };
  }

  *#closingLines(): Generator<Line> {
    yield* this.#outcomeLines();
    for (const index of [...this.#waiting.values()].flat())
      yield { line: 'outcome', index, action: 'skipped' };
    yield { line: 'end', time: new Date().toISOString(), actions: this.#actions };
  }

  /** A stage that was revised may have changes that were not planned. */
  *#outcomeLines(): Generator<Line> {
    const attempts = this.#gathered;
    this.#gathered = [];
    for (const attempt of attempts) {
      const index = this.#waiting.get(refKey(attempt.change.ref))?.pop() ?? this.#nextIndex++;
      const planned = this.planned[index];
      if (planned) this.#open--;
      else yield changeLine(attempt.change, index);
      const outcome = outcomeLine(attempt, index, (planned ?? attempt.change).before);
      if (!attempt.change.isBookkeeping || 'error' in attempt)
        this.#actions[outcome.action] = (this.#actions[outcome.action] ?? 0) + 1;
      yield outcome;
    }
  }
}
