import pLimit, { type LimitFunction } from 'p-limit';
import type { Lookup, LookupResult } from '../cluster';
import type { ResolvedManifest } from '../manifest';
import { stringifyJson, type KubeObject } from '../model';
import { checkDrift, type Drift } from './check';
import { Matches } from './matches';
import { canCheck, Memo } from './memo';
import type { Observer } from './observer';
import { syncStatusFrom, type SyncStatus } from './sync-status';

/** How long a sync status lasts when no watch can say that its object has changed. */
const UNWATCHED_MS = 15_000;

export interface Followed {
  readonly resolved: ResolvedManifest;
  readonly live: LookupResult;
  /** Undefined while it is being checked. */
  readonly syncStatus?: SyncStatus;
}

/** Whether a manifest stands to the second version of its object as it did to the first. */
export type IsAlike = (before: KubeObject, after: KubeObject, written: KubeObject) => boolean;

/** Keeps manifests compared with a cluster. One is compared again only if it or its object changed. */
export class SyncStatuses {
  readonly #limit: LimitFunction;
  readonly #keys = new WeakMap<ResolvedManifest, string>();
  /** By the object as it is written, with what is ignored in it. */
  #memos = new Map<string, Memo<Drift>>();

  constructor(
    private readonly observer: Observer,
    private readonly isAlike: IsAlike,
    concurrency: number,
  ) {
    this.#limit = pLimit(concurrency);
  }

  of(batch: readonly ResolvedManifest[], lookup: Lookup): Followed[] {
    const get = lookup.each(batch.map(({ ref }) => ref).filter(({ name }) => name));
    const watched = batch.map(({ ref }) => (ref.name ? get(ref) : null));
    const mayCheck = canCheck(lookup);
    const former = this.#memos;
    this.#memos = new Map();
    return batch.map((resolved, index) => {
      const key = this.#keyOf(resolved);
      const memo = this.#memos.get(key) ?? former.get(key) ?? new Memo(this.observer);
      this.#memos.set(key, memo);
      const live = watched[index];
      const { value, error, isChecking } = memo.get(this.#question(resolved, live), mayCheck);
      const { manifest, ref } = resolved;
      if (error) return { resolved, live, syncStatus: { manifest, ref, state: 'unknown', error } };
      const syncStatus = value && !isChecking ? syncStatusFrom(resolved, value) : undefined;
      return { resolved, live: live === undefined ? value?.live : live, syncStatus };
    });
  }

  #keyOf(resolved: ResolvedManifest): string {
    const key = this.#keys.get(resolved) ?? stringifyJson([resolved.object, resolved.ignored]);
    this.#keys.set(resolved, key);
    return key;
  }

  #question(resolved: ResolvedManifest, watched: LookupResult) {
    const { observer } = this;
    const [matches, written] = [Matches.on(observer.cluster), this.#keyOf(resolved)];
    const check = async (signal: AbortSignal) => {
      const drift = await this.#limit(
        checkDrift,
        observer.cluster,
        resolved,
        signal,
        watched ?? undefined,
      );
      matches.note(written, drift);
      return drift;
    };
    if (watched === undefined) {
      const period = Math.floor(Date.now() / UNWATCHED_MS);
      observer.wakeAt((period + 1) * UNWATCHED_MS);
      return { basis: period, check };
    }
    const holds = ({ live }: Drift) =>
      live && watched ? this.isAlike(live, watched, resolved.object) : live === watched;
    const recall = () => (watched ? matches.recall(written, watched) : undefined);
    return { basis: watched, holds, recall, check };
  }
}
