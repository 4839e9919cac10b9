import type { Disposable } from './async';

/** Runs a task later, once for any number of requests. Each key has a timer of its own. */
export class Timer<Key = void> implements Disposable {
  readonly #pending = new Map<Key, NodeJS.Timeout>();
  #isDisposed = false;

  constructor(private readonly task: (key: Key) => void) {}

  /** A run that is already pending keeps its time. */
  start(ms: number, key: Key): void {
    if (this.#isDisposed || this.#pending.has(key)) return;
    const run = () => {
      this.#pending.delete(key);
      this.task(key);
    };
    this.#pending.set(key, setTimeout(run, ms));
  }

  /** Replaces a run that is pending, so the task waits until the requests stop. */
  debounce(ms: number, key: Key): void {
    this.cancel(key);
    this.start(ms, key);
  }

  cancel(key: Key): void {
    clearTimeout(this.#pending.get(key));
    this.#pending.delete(key);
  }

  dispose(): void {
    this.#isDisposed = true;
    for (const key of this.#pending.keys()) this.cancel(key);
  }
}

/** Runs a task as soon as it is wanted, but pauses after each run. */
export class Throttler implements Disposable {
  readonly #timer = new Timer(() => this.#run());
  #wantedAt = Infinity;
  #pausedUntil = 0;

  constructor(
    private readonly task: () => void,
    public pauseMs: number,
  ) {}

  /** Only the earliest time is kept, so each run asks again for those that it still needs. */
  request(time = 0): void {
    if (time >= this.#wantedAt) return;
    this.#wantedAt = time;
    this.#setTimer();
  }

  dispose(): void {
    this.#timer.dispose();
  }

  #run(): void {
    this.#wantedAt = Infinity;
    this.task();
    this.#pausedUntil = Date.now() + this.pauseMs;
    if (this.#wantedAt < Infinity) this.#setTimer();
  }

  #setTimer(): void {
    this.#timer.debounce(Math.max(0, Math.max(this.#wantedAt, this.#pausedUntil) - Date.now()));
  }
}

/** For each key, one task runs and one is queued. A newer task takes the place of the queued one. */
export class LatestQueue<Key = void> {
  /** A key has an entry for as long as one of its tasks runs. */
  readonly #queued = new Map<Key, (() => Promise<void>) | undefined>();

  /** A task that fails does not hold up the next, and its rejection is unhandled. */
  run(task: () => Promise<void>, key: Key): void {
    const isBusy = this.#queued.has(key);
    this.#queued.set(key, isBusy ? task : undefined);
    if (isBusy) return;
    void task().finally(() => {
      const next = this.#queued.get(key);
      this.#queued.delete(key);
      if (next) this.run(next, key);
    });
  }

  hasQueued(key: Key): boolean {
    return this.#queued.get(key) !== undefined;
  }
}
