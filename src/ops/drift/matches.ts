import { createHash } from 'node:crypto';
import type { Cluster } from '../cluster';
import type { KubeObject } from '../model';
import type { Drift } from './check';

/** Nothing tells of a new webhook or default, which can change what an apply does. */
const LASTS_MS = 5 * 60_000;

const OF_CLUSTERS = new WeakMap<Cluster, Matches>();

/**
 * The versions of objects that a dry run has lately found to match their manifests. It keeps only
 * hashes, and no difference or refusal, so those are always checked again.
 */
export class Matches {
  /** When each was found, the oldest first. */
  readonly #foundAt = new Map<string, number>();

  private constructor(private readonly cluster: Cluster) {}

  static on(cluster: Cluster): Matches {
    const matches = OF_CLUSTERS.get(cluster) ?? new Matches(cluster);
    OF_CLUSTERS.set(cluster, matches);
    return matches;
  }

  /** `written` is the manifest as text, with what is ignored in it. */
  note(written: string, { live, fields, added, refusal }: Drift): void {
    if (!live || refusal || fields.length + added.length > 0) return;
    this.#forgetOld();
    const key = this.#keyOf(written, live);
    this.#foundAt.delete(key);
    this.#foundAt.set(key, Date.now());
  }

  recall(written: string, live: KubeObject): Drift | undefined {
    this.#forgetOld();
    const isKnown = live.metadata.resourceVersion && this.#foundAt.has(this.#keyOf(written, live));
    return isKnown ? { live, fields: [], added: [] } : undefined;
  }

  #keyOf(written: string, { metadata: { uid, resourceVersion } }: KubeObject): string {
    return createHash('sha256')
      .update(JSON.stringify([this.cluster.connection.revision, uid, resourceVersion]))
      .update(written)
      .digest('base64');
  }

  #forgetOld(): void {
    for (const [key, foundAt] of this.#foundAt) {
      if (Date.now() - foundAt < LASTS_MS) return;
      this.#foundAt.delete(key);
    }
  }
}
