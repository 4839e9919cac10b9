import { isDeepStrictEqual } from 'node:util';
import type { Cluster, Freshness, LookupSnapshot } from '../cluster';
import type { Health } from '../health';
import type { ResolvedManifest } from '../manifest';
import { OpsError, withoutServerFields, type Disposable } from '../model';
import { Observer } from './observer';
import type { SyncStatus } from './sync-status';
import { SyncStatuses, type Followed, type IsAlike } from './sync-statuses';

const CONCURRENCY = 4;
/** A slow check must not leave the last answer on show. */
const LONGEST_WAIT_MS = 2000;

export type LiveSyncStatus = SyncStatus & {
  readonly health?: Health;
  /** Unless it is live, this is the last that was known. */
  readonly freshness?: Freshness;
};

/** A new status changes the health, but never the drift. */
const hasSameContent: IsAlike = (before, after) =>
  isDeepStrictEqual(withoutServerFields(before), withoutServerFields(after));

/** How the manifests of one file stand, for as long as it is open. */
export class DriftFollower implements Disposable {
  readonly #observer: Observer;
  readonly #syncStatuses: SyncStatuses;

  /** `changed` says that `compare` may now give something else. */
  constructor(
    readonly cluster: Cluster,
    changed: () => void,
  ) {
    this.#observer = new Observer(cluster, { changed });
    this.#syncStatuses = new SyncStatuses(this.#observer, hasSameContent, CONCURRENCY);
  }

  compare(batch: readonly ResolvedManifest[], signal: AbortSignal): Promise<LiveSyncStatus[]> {
    const deadline = Date.now() + LONGEST_WAIT_MS;
    const decide = ({ found, freshness }: LookupSnapshot<Followed[]>) => {
      const isAwaited = freshness.state === 'live' && found.some(({ syncStatus }) => !syncStatus);
      if (!isAwaited || Date.now() >= deadline)
        return found.map((each) => this.#judged(each, freshness));
      this.#observer.wakeAt(deadline);
      return undefined;
    };
    return this.#observer.until((lookup) => this.#syncStatuses.of(batch, lookup), decide, signal);
  }

  dispose(): void {
    this.#observer.dispose();
  }

  #judged({ resolved: { manifest, ref }, live, syncStatus }: Followed, freshness: Freshness) {
    const error =
      freshness.state === 'live'
        ? new OpsError('Timeout', 'It is being checked.')
        : freshness.reason;
    if (!syncStatus) return { manifest, ref, state: 'unknown', error } as const;
    const health = live ? this.#observer.judge(live, freshness).health : undefined;
    return { ...syncStatus, health, freshness };
  }
}
