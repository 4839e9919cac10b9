import {
  freshnessOf,
  observe,
  selectionOf,
  type Cluster,
  type Feed,
  type Pace,
  type Freshness,
  type Lookup,
} from '../cluster';
import { describeRef, qualifiedName, type KubeObject, type Ref } from '../model';
import { wrap } from './layout';

export interface ReportOptions {
  readonly signal: AbortSignal;
  /** Gets the whole text whenever it may have changed. */
  readonly show: (text: string) => void;
  /** What has to be polled is left alone while this is false. */
  readonly isVisible?: () => boolean;
}

type Lines = string[] | undefined;

/** Slow enough to read, and ages still move on. */
export const READING_PACE: Pace = { shortestMs: 250, longestMs: 10_000 };

/** Keeps a report current until the signal aborts, which is how it always ends. It says so when it is not. */
export function keepCurrent(
  cluster: Cluster,
  title: string,
  { signal, show }: ReportOptions,
  pace: Pace,
  render: (lookup: Lookup, again: () => void) => Lines | Promise<Lines>,
): Promise<never> {
  const round = async (lookup: Lookup, again: () => void) => {
    const lines = await render(lookup, again);
    const doubt = staleness(lookup.freshness);
    if (lines || doubt.length > 0)
      show(`${[`${title} on ${cluster.alias}`, ...doubt, ...(lines ?? [])].join('\n')}\n`);
    return undefined;
  };
  return observe<never>(cluster, signal, round, pace);
}

function staleness(freshness: Freshness): string[] {
  if (freshness.state === 'live') return [];
  const outlook = freshness.state === 'stale' ? 'Reconnecting…' : '';
  return ['', ...wrap(`Not live: ${freshness.reason.message} ${outlook}`)];
}

/** What keeps a feed from ever giving anything. Other faults are told above the report. */
export function refusalOf(feed: Feed<unknown>): string[] {
  const isRefusal = feed.error && freshnessOf([feed]).state === 'live';
  return isRefusal ? ['', ...wrap(`Not available. ${feed.error.message}`)] : [];
}

/** Renders one object, or says why it cannot. */
export async function aboutObject(
  ref: Ref,
  { watch }: Lookup,
  render: (object: KubeObject) => Lines | Promise<Lines>,
): Promise<Lines> {
  const feed = watch(selectionOf(ref));
  if (feed.state === 'loading') return undefined;
  const object = feed.items.get(qualifiedName(ref));
  if (!object) return feed.error ? refusalOf(feed) : ['', `${describeRef(ref)} does not exist.`];
  return render(object);
}
