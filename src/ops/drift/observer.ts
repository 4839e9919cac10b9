import { setMaxListeners } from 'node:events';
import type { Row } from '../browse';
import { LiveLookup, type Cluster, type Currency, type Looked, type Lookup } from '../cluster';
import { asOf, healthOf, type Health } from '../health';
import { abortable, OpsError, throwIfAborted, type Disposable, type KubeObject } from '../model';
import { Verdicts } from '../problems';

/** Changes that come faster than this are taken together. */
const PACE_MS = 150;
/** The transport waits out a server that stalls or throttles, which takes longer than anyone would. */
const LONGEST_LOAD_MS = 10_000;
/** When watches that gave up start again: soon if nothing is known without them. */
const RETRY_MS = { live: 60_000, stale: 60_000, unknown: 5000 };

export interface Judged {
  readonly row: Row;
  readonly health: Health;
}

/** The watches and verdicts behind a comparison that is kept current, and the clock for its next look. */
export class Observer implements Disposable {
  readonly #stopped = new AbortController();
  readonly stopped = this.#stopped.signal;
  readonly #live: LiveLookup;
  readonly #discovering: Disposable;
  readonly #waiting: (() => void)[] = [];
  #verdicts: Verdicts;
  #state: Currency['state'] = 'live';
  #timer?: NodeJS.Timeout;
  #wakesAt = Infinity;
  #wokeAt = 0;
  #retriedAt = Date.now();
  #loadingSince?: number;

  constructor(
    readonly cluster: Cluster,
    private readonly options: { readonly changed?: () => void; readonly isPrivate?: boolean },
  ) {
    setMaxListeners(0, this.stopped);
    this.#live = new LiveLookup(cluster, this.wake, options);
    this.#verdicts = new Verdicts(cluster, this.wake, options);
    this.#discovering = cluster.discovery.onDidChange(() => {
      this.#retriedAt = 0;
      this.wake();
    });
  }

  /** Whether a verdict that it gave may yet turn out otherwise. */
  get isJudging(): boolean {
    return this.#verdicts.isChecking;
  }

  readonly wake = (): void => this.wakeAt(0);

  /** Only the earliest time is kept, so each look asks again for those that it still needs. */
  wakeAt(wanted: number): void {
    const time = Math.max(wanted, this.#wokeAt + PACE_MS);
    if (time >= this.#wakesAt || this.stopped.aborted) return;
    clearTimeout(this.#timer);
    this.#wakesAt = time;
    this.#timer = setTimeout(
      () => {
        [this.#wakesAt, this.#wokeAt] = [Infinity, Date.now()];
        for (const resume of this.#waiting.splice(0)) resume();
        this.options.changed?.();
      },
      Math.max(0, time - Date.now()),
    );
  }

  /** Looks again after each change, until `decide` makes something of what was found. */
  async until<T, R>(
    find: (lookup: Lookup) => T,
    decide: (looked: Looked<T>) => R | undefined,
    signal: AbortSignal,
  ): Promise<R> {
    for (;;) {
      throwIfAborted(signal);
      const looked = this.#look(find);
      const result = looked && decide(looked);
      if (result !== undefined) return result;
      await abortable(new Promise<void>((resume) => this.#waiting.push(resume)), signal);
    }
  }

  judge(object: KubeObject, currency: Currency): Judged {
    const row = this.#verdicts.ofObject(object, currency);
    return { row, health: row.health ?? asOf(healthOf(object), currency) };
  }

  dispose(): void {
    this.#stopped.abort();
    clearTimeout(this.#timer);
    for (const each of [this.#discovering, this.#live, this.#verdicts]) each.dispose();
  }

  #look<T>(find: (lookup: Lookup) => T): Looked<T> | undefined {
    if (Date.now() >= this.#retriedAt + RETRY_MS[this.#state]) {
      this.#retriedAt = Date.now();
      this.#live.retryFailed();
    }
    let partial: Looked<T> | undefined;
    const whole = this.#live.look((lookup) => (partial = lookup.answer(find(lookup))).found);
    this.#loadingSince = whole ? undefined : (this.#loadingSince ?? Date.now());
    const overdueAt = (this.#loadingSince ?? Infinity) + LONGEST_LOAD_MS;
    const looked = whole ?? (partial && Date.now() >= overdueAt ? overdue(partial) : undefined);
    if (looked) this.#note(looked.currency);
    this.wakeAt(looked ? this.#retriedAt + RETRY_MS[this.#state] : overdueAt);
    return looked;
  }

  #note({ state }: Currency): void {
    // The watches behind the verdicts may have given up as well.
    if (state === 'live' && this.#state !== 'live') {
      this.#verdicts.dispose();
      this.#verdicts = new Verdicts(this.cluster, this.wake, this.options);
    }
    this.#state = state;
  }
}

function overdue<T>(looked: Looked<T>): Looked<T> {
  const reason = new OpsError(
    'Timeout',
    'The server is slow to answer, or is turning requests away.',
  );
  return { ...looked, currency: { state: 'unknown', reason } };
}
