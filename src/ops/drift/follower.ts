import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { LiveLookup, type Cluster, type Currency, type Sought } from '../cluster';
import { healthOf, type Health } from '../health';
import type { ResolvedManifest } from '../manifest';
import { stringifyJson, withoutServerFields, type Disposable, type KubeObject } from '../model';
import { standingOf, type Standing } from './standing';

/** How long a standing lasts when no watch can say that its object has changed. */
const UNWATCHED_MS = 15_000;
const CONCURRENCY = 4;

export type LiveStanding = Standing & {
  readonly health?: Health;
  /** The cluster cannot be reached, so this is the last that is known. */
  readonly isStale?: boolean;
};

interface Remembered {
  readonly standing: Standing;
  readonly time: number;
}

/** Keeps manifests compared with a cluster. One is compared again only if it or its object changed. */
export class DriftFollower implements Disposable {
  readonly #live: LiveLookup;
  /** By the object as it is written, with what is ignored in it. */
  #remembered = new Map<string, Remembered>();
  #expiry?: NodeJS.Timeout;

  /** `changed` says that `compare` may now give something else. */
  constructor(
    readonly cluster: Cluster,
    private readonly changed: () => void,
  ) {
    this.#live = new LiveLookup(cluster, changed);
  }

  async compare(batch: readonly ResolvedManifest[], signal: AbortSignal): Promise<LiveStanding[]> {
    signal.throwIfAborted();
    const refs = batch.map(({ ref }) => ref).filter(({ name }) => name);
    const { found: watched, currency = { state: 'live' } as const } =
      this.#live.look((lookup) => {
        const get = lookup.each(refs);
        return new Map(refs.map((ref) => [ref, get(ref)]));
      }) ?? {};
    const remembered = new Map<string, Remembered>();
    const standings = await pLimit(CONCURRENCY).map(batch, (each) =>
      this.#standingOf(each, { object: watched?.get(each.ref), currency }, remembered, signal),
    );
    this.#remembered = remembered;
    return standings;
  }

  async #standingOf(
    resolved: ResolvedManifest,
    { object, currency }: { object: Sought; currency: Currency },
    remembered: Map<string, Remembered>,
    signal: AbortSignal,
  ): Promise<LiveStanding> {
    const key = stringifyJson([resolved.object, resolved.ignored]);
    const isStale = currency.state !== 'live';
    let known = this.#remembered.get(key);
    if (!known || !(isStale || stillHolds(known, object)))
      known = { standing: await standingOf(this.cluster, resolved, signal), time: Date.now() };
    remembered.set(key, known);
    const standing = { ...known.standing, manifest: resolved.manifest, isStale };
    if (standing.state === 'unknown' || object === undefined) this.#expireSoon();
    if (standing.state === 'unknown' || !standing.drift.live) return standing;
    return { ...standing, health: healthOf(object ?? standing.drift.live) };
  }

  #expireSoon(): void {
    clearTimeout(this.#expiry);
    this.#expiry = setTimeout(this.changed, UNWATCHED_MS);
  }

  dispose(): void {
    clearTimeout(this.#expiry);
    this.#live.dispose();
  }
}

/** A new status changes the health, but never the drift. */
function stillHolds({ standing, time }: Remembered, watched: KubeObject | null | undefined) {
  if (standing.state === 'unknown' || watched === undefined)
    return Date.now() - time < UNWATCHED_MS;
  const { live } = standing.drift;
  return isDeepStrictEqual(
    live && withoutServerFields(live),
    watched && withoutServerFields(watched),
  );
}
