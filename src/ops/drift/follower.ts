import { isDeepStrictEqual } from 'node:util';
import type { Cluster, Currency, Looked } from '../cluster';
import type { Health } from '../health';
import type { ResolvedManifest } from '../manifest';
import { OpsError, withoutServerFields, type Disposable } from '../model';
import { Observer } from './observer';
import type { Standing } from './standing';
import { Standings, type Followed, type IsAlike } from './standings';

const CONCURRENCY = 4;
/** A slow check must not leave the last answer on show. */
const LONGEST_WAIT_MS = 2000;

export type LiveStanding = Standing & {
  readonly health?: Health;
  /** Unless it is live, this is the last that was known. */
  readonly currency?: Currency;
};

/** A new status changes the health, but never the drift. */
const hasSameContent: IsAlike = (before, after) =>
  isDeepStrictEqual(withoutServerFields(before), withoutServerFields(after));

/** How the manifests of one file stand, for as long as it is open. */
export class DriftFollower implements Disposable {
  readonly #observer: Observer;
  readonly #standings: Standings;

  /** `changed` says that `compare` may now give something else. */
  constructor(
    readonly cluster: Cluster,
    changed: () => void,
  ) {
    this.#observer = new Observer(cluster, { changed });
    this.#standings = new Standings(this.#observer, hasSameContent, CONCURRENCY);
  }

  compare(batch: readonly ResolvedManifest[], signal: AbortSignal): Promise<LiveStanding[]> {
    const deadline = Date.now() + LONGEST_WAIT_MS;
    const decide = ({ found, currency }: Looked<Followed[]>) => {
      const isAwaited = currency.state === 'live' && found.some(({ standing }) => !standing);
      if (!isAwaited || Date.now() >= deadline)
        return found.map((each) => this.#judged(each, currency));
      this.#observer.wakeAt(deadline);
      return undefined;
    };
    return this.#observer.until((lookup) => this.#standings.of(batch, lookup), decide, signal);
  }

  dispose(): void {
    this.#observer.dispose();
  }

  #judged({ resolved: { manifest, ref }, live, standing }: Followed, currency: Currency) {
    const error =
      currency.state === 'live' ? new OpsError('Timeout', 'It is being checked.') : currency.reason;
    if (!standing) return { manifest, ref, state: 'unknown', error } as const;
    const health = live ? this.#observer.judge(live, currency).health : undefined;
    return { ...standing, health, currency };
  }
}
