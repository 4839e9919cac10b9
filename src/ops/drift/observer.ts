import { setMaxListeners } from 'node:events';
import type { Row } from '../browse';
import {
  LiveLookup,
  type Cluster,
  type Freshness,
  type LookupSnapshot,
  type Lookup,
} from '../cluster';
import { asOf, healthOf, type Health } from '../health';
import { abortable, Throttler, throwIfAborted, type Disposable, type KubeObject } from '../model';
import { Verdicts } from '../problems';

/** Changes that come faster than this are taken together. */
const PACE_MS = 150;
/** Someone who waits for a single answer needs no pace, as long as looking takes little of the time. */
const PAUSE_PER_LOOK = 5;

interface Judged {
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
  readonly #wakes = new Throttler(() => {
    for (const resume of this.#waiting.splice(0)) resume();
    this.options.changed?.();
  }, PACE_MS);
  #verdicts: Verdicts;
  #state: Freshness['state'] = 'live';

  constructor(
    readonly cluster: Cluster,
    private readonly options: { readonly changed?: () => void; readonly isPrivate?: boolean },
  ) {
    setMaxListeners(0, this.stopped);
    this.#live = new LiveLookup(cluster, this.wake, options);
    this.#verdicts = new Verdicts(cluster, this.wake, options);
    this.#discovering = cluster.discovery.onDidChange(() => {
      this.#live.retryFailed();
      this.wake();
    });
  }

  /** Whether a verdict that it gave may yet turn out otherwise. */
  get isJudging(): boolean {
    return this.#verdicts.isChecking;
  }

  readonly wake = (): void => this.wakeAt(0);

  /** Only the earliest time is kept, so each look asks again for those that it still needs. */
  wakeAt(time: number): void {
    this.#wakes.request(time);
  }

  /** Looks again after each change, until `decide` makes something of what was found. */
  async until<T, R>(
    find: (lookup: Lookup) => T,
    decide: (looked: LookupSnapshot<T>) => R | undefined,
    signal: AbortSignal,
  ): Promise<R> {
    for (;;) {
      throwIfAborted(signal);
      const started = performance.now();
      const looked = this.#live.look(find);
      if (looked) this.#note(looked.freshness);
      const result = looked && decide(looked);
      if (result !== undefined) return result;
      if (this.options.isPrivate)
        this.#wakes.pauseMs = Math.min(PACE_MS, PAUSE_PER_LOOK * (performance.now() - started));
      await abortable(new Promise<void>((resume) => this.#waiting.push(resume)), signal);
    }
  }

  judge(object: KubeObject, freshness: Freshness): Judged {
    const row = this.#verdicts.ofObject(object, freshness);
    return { row, health: row.health ?? asOf(healthOf(object), freshness) };
  }

  dispose(): void {
    this.#stopped.abort();
    for (const each of [this.#wakes, this.#discovering, this.#live, this.#verdicts]) each.dispose();
  }

  #note({ state }: Freshness): void {
    // The watches behind the verdicts may have given up as well.
    if (state === 'live' && this.#state !== 'live') {
      this.#verdicts.dispose();
      this.#verdicts = new Verdicts(this.cluster, this.wake, this.options);
    }
    this.#state = state;
  }
}
