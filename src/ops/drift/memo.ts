import type { Lookup } from '../cluster';
import { toOpsError, type OpsError } from '../model';
import type { Observer } from './observer';

/** What keeps changing is checked less and less often, within these bounds. */
const SHORTEST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 4000;
const QUIET_MS = 2000;
/** How long the last result may stand in for one that is on its way. */
const PATIENCE_MS = 3000;
const RETRY_MS = 30_000;

interface Remembered<T> {
  readonly value?: T;
  /** Why the last check gave no value. */
  readonly error?: OpsError;
  /** There is no result yet, or only one that is overdue. */
  readonly isChecking: boolean;
}

interface Question<T> {
  /** What the result depends on. It is compared by identity. */
  readonly basis: unknown;
  /** Whether a value is still right, though its basis has changed. */
  readonly holds?: (value: T) => boolean;
  /** The value, if it is known without a check. */
  readonly recall?: () => T | undefined;
  readonly check: (signal: AbortSignal) => Promise<T>;
}

/** On the strength of watches that are loading or behind, a check would only have to be made again. */
export function canCheck(lookup: Lookup): boolean {
  return !lookup.isLoading && lookup.freshness.state === 'live';
}

/** The result of one check, which is made again in the background when its basis changes. */
export class Memo<T> {
  #result?: { basis: unknown; readonly value?: T; readonly error?: OpsError };
  #startedAt?: number;
  #endedAt = 0;
  #pauseMs = 0;
  #retryAt = Infinity;

  constructor(private readonly observer: Observer) {}

  get(question: Question<T>, mayCheck: boolean): Remembered<T> {
    // What failed during an outage deserves another try as soon as that is over.
    if (!mayCheck && this.#result?.error) this.#retryAt = 0;
    if (mayCheck && this.#startedAt === undefined) {
      const known = this.#result ? undefined : question.recall?.();
      if (known !== undefined) this.#result = { basis: question.basis, value: known };
      const dueAt = Math.max(
        this.#holds(question) ? this.#retryAt : 0,
        this.#endedAt + this.#pauseMs,
      );
      if (dueAt > Date.now()) this.observer.wakeAt(dueAt);
      else void this.#check(question);
    }
    const overdueAt = (this.#startedAt ?? Infinity) + PATIENCE_MS;
    const isOverdue = overdueAt <= Date.now();
    if (!isOverdue) this.observer.wakeAt(overdueAt);
    const { value, error } = this.#result ?? {};
    return { value, error, isChecking: !error && (!this.#result || isOverdue) };
  }

  #holds({ basis, holds }: Question<T>): boolean {
    const result = this.#result;
    if (!result) return false;
    if (result.basis !== basis && result.value !== undefined && holds?.(result.value))
      result.basis = basis;
    return result.basis === basis;
  }

  async #check({ basis, check }: Question<T>): Promise<void> {
    this.#startedAt = Date.now();
    const isQuiet = this.#startedAt > this.#endedAt + this.#pauseMs + QUIET_MS;
    const longer = Math.min(Math.max(2 * this.#pauseMs, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS);
    this.#pauseMs = isQuiet ? 0 : longer;
    this.#result = await check(this.observer.stopped).then(
      (value) => ({ basis, value }),
      (error: unknown) => ({ basis, error: toOpsError(error) }),
    );
    this.#startedAt = undefined;
    this.#endedAt = Date.now();
    this.#retryAt = this.#result.error ? this.#endedAt + RETRY_MS : Infinity;
    this.observer.wake();
  }
}
