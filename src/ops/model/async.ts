import { setImmediate as breathe, setTimeout as sleep } from 'node:timers/promises';
import { toOpsError } from './errors';

/** The longest delay that a timer takes. A longer one would fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;
const SLICE_MS = 10;

export interface Disposable {
  dispose(): void;
}

export function throwIfAborted(signal: AbortSignal): void {
  if (signal.aborted) throw toOpsError(signal.reason);
}

export async function delay(ms: number, signal: AbortSignal): Promise<void> {
  await sleep(ms, undefined, { signal }).catch(() => throwIfAborted(signal));
}

/** Lets timers and I/O run. After I/O, one `setImmediate` would still end within the same turn of the event loop. */
export async function nextTurn(): Promise<void> {
  await breathe();
  await breathe();
}

/** Gives a function for a long loop to await. When a slice of time is used up, other work runs. */
export function timeSlicer(): () => Promise<void> {
  let sliceStart = performance.now();
  // Loops that run side by side share the next slice. With one each, nothing would run between those.
  let next: Promise<void> | undefined;
  return async () => {
    if (performance.now() - sliceStart < SLICE_MS) return;
    await (next ??= nextTurn().then(() => {
      [sliceStart, next] = [performance.now(), undefined];
    }));
  };
}

/** `items.map`, which lets other work run between its slices if it takes long. */
export async function mapInSlices<T, R>(
  items: readonly T[],
  map: (item: T, index: number) => R | Promise<R>,
): Promise<R[]> {
  const results: R[] = [];
  const pause = timeSlicer();
  for (const item of items) {
    results.push(await map(item, results.length));
    await pause();
  }
  return results;
}

/** Calls `listener` when the signal aborts, or at once if it has. */
export function onAbort(signal: AbortSignal, listener: () => void): Disposable {
  if (signal.aborted) listener();
  else signal.addEventListener('abort', listener, { once: true });
  return { dispose: () => signal.removeEventListener('abort', listener) };
}

/** Lets one caller stop waiting for work that others share. */
export function abortable<T>(shared: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const listening = onAbort(signal, () => reject(toOpsError(signal.reason)));
    void shared.then(resolve, reject).finally(() => listening.dispose());
  });
}

/** Runs `work` with a signal that also aborts, with `reason()`, once the time is up. */
export async function withDeadline<T>(
  seconds: number,
  reason: () => Error,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const timer = setTimeout(
    () => controller.abort(reason()),
    Math.min(seconds * 1000, MAX_TIMER_MS),
  );
  const listening = onAbort(signal, () => controller.abort(signal.reason));
  try {
    return await work(controller.signal);
  } finally {
    clearTimeout(timer);
    listening.dispose();
  }
}

/** Doubling delays with jitter, so that clients that lost one server do not return in step. */
export function backoffMs(attempt: number, firstMs = 250, longestMs = 10_000): number {
  return Math.min(longestMs, firstMs * 2 ** attempt) * (0.5 + Math.random() / 2);
}

export class Emitter<T = void> {
  readonly #listeners = new Set<(value: T) => void>();

  readonly event = (listener: (value: T) => void): Disposable => {
    const own = (value: T) => listener(value);
    this.#listeners.add(own);
    return { dispose: () => this.#listeners.delete(own) };
  };

  fire(value: T): void {
    for (const listener of [...this.#listeners]) listener(value);
  }
}
