import { qualifiedName, throwIfAborted, toOpsError, type KubeObject } from '../model';
import type { Cluster } from './clusters';
import type { Feed } from './feed';
import { Lookup, type LookupSnapshot } from './lookup';
import { getObject, listAs } from './read';
import { selectionKey, type Watch } from './store';
import { viewOf, type Selection } from './view';

/** Reads what `find` asks for, side by side and with no watch, until it asks for nothing new. */
export async function lookUpOnce<T>(
  cluster: Cluster,
  signal: AbortSignal,
  find: (lookup: Lookup) => T,
): Promise<LookupSnapshot<T>> {
  await cluster.discovery.resources(signal);
  const feeds = new Map<string, Feed<KubeObject>>();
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
    await Promise.all(
      [...wanted].map(async ([key, each]) => feeds.set(key, await read(cluster, each, signal))),
    );
  }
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
