import { nextTurn, qualifiedName, throwIfAborted, toOpsError, type KubeObject } from '../model';
import type { Cluster } from './clusters';
import type { Feed } from './feed';
import { Lookup, type LookupSnapshot } from './lookup';
import { getObject, listAs } from './read';
import { selectionKey, type Watch } from './store';
import { viewOf, type Selection } from './view';

export type LookUp = <T>(find: (lookup: Lookup) => T) => Promise<LookupSnapshot<T>>;

/** Reads what `find` asks for, side by side and with no watch, until it asks for nothing new. */
export function lookUpOnce<T>(
  cluster: Cluster,
  signal: AbortSignal,
  find: (lookup: Lookup) => T,
): Promise<LookupSnapshot<T>> {
  return sharingReads(cluster, signal)(find);
}

/** `lookUpOnce` for several questions about one moment. What one has read, the others do not read again. */
export function sharingReads(cluster: Cluster, signal: AbortSignal): LookUp {
  const feeds = new Map<string, Feed<KubeObject>>();
  const readings = new Map<string, Promise<unknown>>();
  const fetch = ([key, selection]: [string, Selection]) => {
    const reading =
      readings.get(key) ?? read(cluster, selection, signal).then((feed) => feeds.set(key, feed));
    readings.set(key, reading);
    return reading;
  };
  return async (find) => {
    await cluster.discovery.resources(signal);
    for (;;) {
      const wanted = new Map<string, Selection>();
      const watch = (selection: Selection): Feed<KubeObject> => {
        const feed = feeds.get(selectionKey(selection));
        if (!feed) wanted.set(selectionKey(selection), selection);
        return feed ?? { state: 'loading', items: new Map() };
      };
      const lookup = new Lookup(cluster, watch as Watch);
      const found = find(lookup);
      if (wanted.size === 0) return lookup.answer(found);
      await Promise.all([...wanted].map(fetch));
      // Parsing the answers has held the event loop already.
      await nextTurn();
    }
  };
}

/** For an answer that has no place for a caveat. It lacks only what the user could never be shown. */
export function requireLive<T>(looked: LookupSnapshot<T>): LookupSnapshot<T> {
  if (looked.freshness.state !== 'live') throw looked.freshness.reason;
  return looked;
}

async function read(
  cluster: Cluster,
  selection: Selection,
  signal: AbortSignal,
): Promise<Feed<KubeObject>> {
  const { type, namespace, name } = selection;
  try {
    const objects = name
      ? [(await getObject(cluster, { ...type, namespace, name }, signal)) ?? []].flat()
      : await listAs(viewOf(selection), cluster, selection, signal);
    const items = new Map(objects.map((object) => [qualifiedName(object.metadata), object]));
    return { state: 'live', items };
  } catch (thrown) {
    throwIfAborted(signal);
    return { state: 'failed', error: toOpsError(thrown), items: new Map() };
  }
}
