import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import { onAbort, throwIfAborted, toOpsError } from '../../model';
import { MOST_IN_FLIGHT } from '../connection';

/** Enough to keep a server that is close by busy. */
const IN_FLIGHT_NEARBY = 16;
/** What a server gets through in a millisecond, so what each one of distance adds to keep it busy. */
const IN_FLIGHT_PER_MS = 0.65;
const FEWEST_IN_FLIGHT = 2;
const GROWTH_PER_ANSWER = 0.1;
/** A laptop moves, so the quickest answer stands for the round trip only this long. */
const ROUND_TRIP_LASTS_MS = 60_000;

/** Reads have turns of their own, as an admission webhook can hold every write up. */
type Lane = 'read' | 'write';

/** Decides how many requests are in flight: more at a distance, and fewer when the server says 429. */
export class Throttle {
  roundTripMs = 0;
  readonly #lanes = { read: pLimit(IN_FLIGHT_NEARBY), write: pLimit(IN_FLIGHT_NEARBY) };
  #measuredAt = -Infinity;
  #tolerated = Infinity;
  #shrunkAt = -Infinity;

  inTurn<T>(lane: Lane, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    setMaxListeners(0, signal);
    return new Promise((resolve, reject) => {
      const queued = onAbort(signal, () => reject(toOpsError(signal.reason)));
      const enqueue = this.#lanes[lane];
      enqueue(() => {
        // From here on, only the work knows whether an abort lost an answer.
        queued.dispose();
        throwIfAborted(signal);
        return work();
      }).then(resolve, reject);
    });
  }

  /** `sentAt` is by `performance.now()`. */
  answered(sentAt: number): void {
    const now = performance.now();
    if (now - sentAt < this.roundTripMs || now - this.#measuredAt > ROUND_TRIP_LASTS_MS) {
      this.roundTripMs = now - sentAt;
      this.#measuredAt = now;
    }
    this.#tolerated += GROWTH_PER_ANSWER;
    this.#adjust();
  }

  /** Requests that were in flight together are turned away together, and count as one. */
  turnedAway(sentAt: number): void {
    if (sentAt < this.#shrunkAt) return;
    this.#shrunkAt = performance.now();
    this.#tolerated = Math.max(FEWEST_IN_FLIGHT, this.#lanes.write.concurrency / 2);
    this.#adjust();
  }

  #adjust(): void {
    const useful = Math.max(IN_FLIGHT_NEARBY, this.roundTripMs * IN_FLIGHT_PER_MS);
    const inFlight = Math.floor(Math.min(useful, this.#tolerated, MOST_IN_FLIGHT));
    for (const lane of Object.values(this.#lanes)) {
      if (lane.concurrency !== inFlight) lane.concurrency = inFlight;
    }
  }
}
