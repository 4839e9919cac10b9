import { delay, onAbort, throwIfAborted, type KubeObject } from '../model';
import type { Cluster } from './clusters';
import type { ItemChange } from './feed';
import { LiveLookup } from './live-lookup';
import type { Lookup } from './lookup';

export interface Pace {
  /** Changes that come faster than this are taken together. */
  readonly shortestMs: number;
  /** What `check` makes of things can also change with time alone. */
  readonly longestMs: number;
}

/** While something loads, the usual pause would only delay the first answer. */
const LOADING_PAUSE_MS = 10;
const PROMPT: Pace = { shortestMs: 20, longestMs: 1000 };

/**
 * Calls `check` whenever something that it has looked at changes, or it calls `again`, until it gives a
 * result or throws. Its watches are private. `passed` has the states that objects have left since the
 * last call, which it may never have seen.
 */
export async function observe<R>(
  cluster: Cluster,
  signal: AbortSignal,
  check: (
    lookup: Lookup,
    again: () => void,
    passed: readonly KubeObject[],
  ) => R | undefined | Promise<R | undefined>,
  pace = PROMPT,
): Promise<R> {
  let wake: () => void = () => undefined;
  const again = () => wake();
  const passed: KubeObject[] = [];
  const onChange = (changes: readonly ItemChange<KubeObject>[]) => {
    for (const { before } of changes) if (before) passed.push(before);
    again();
  };
  const live = new LiveLookup(cluster, onChange, { isPrivate: true });
  const held = onAbort(signal, again);
  const clock = setInterval(again, pace.longestMs);
  try {
    for (;;) {
      throwIfAborted(signal);
      const changed = new Promise<void>((resolve) => (wake = resolve));
      const lookup = live.begin();
      const result = await check(lookup, again, passed.splice(0));
      if (result !== undefined) return result;

      await Promise.all([
        changed,
        delay(lookup.isLoading ? LOADING_PAUSE_MS : pace.shortestMs, signal),
      ]);
    }
  } finally {
    clearInterval(clock);
    held.dispose();
    live.dispose();
  }
}
