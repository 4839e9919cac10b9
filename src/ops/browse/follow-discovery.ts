import { tableReader, type Cluster, type Item, type View } from '../cluster';
import { CRD, delay, hasCode, type Disposable } from '../model';

/** Discovery lags a moment behind a CRD, so it is read after each of these pauses. */
const PAUSES_MS = [300, 1000, 3000];
const POLL_SECONDS = 60;

const names: View<Item> = {
  id: 'names',
  reader: (resource) =>
    tableReader(resource, 'Metadata', ({ object }) => ({
      metadata: { name: object.metadata.name },
    })),
};

/**
 * Keeps a cluster's discovery current. A watch of the CRDs does that at once, and a slow poll covers
 * aggregated APIs and users who may not see CRDs.
 */
export function followDiscovery(
  { store, discovery }: Cluster,
  pollSeconds = POLL_SECONDS,
): Disposable {
  const stopped = new AbortController();
  // After a failure the known kinds stay, and the tree shows the fault in its rows.
  const refresh = async (pauseMs = 0) => {
    try {
      await delay(pauseMs, stopped.signal);
      await discovery.refresh(stopped.signal);
    } catch (error) {
      if (hasCode(error, 'Unauthorized') && !error.awaitsLogin) clearInterval(poll);
    }
  };
  const poll = setInterval(() => void refresh(), pollSeconds * 1000);

  let pauses: number[] = [];
  let reading = false;
  const read = async () => {
    reading = true;
    while (pauses.length > 0) await refresh(pauses.shift());
    reading = false;
  };
  const subscription = store.subscribeAs(names, { type: CRD }, ({ state }) => {
    if (state !== 'live') return;
    pauses = [...PAUSES_MS];
    if (!reading) void read();
  });
  return {
    dispose: () => {
      stopped.abort();
      clearInterval(poll);
      subscription.dispose();
    },
  };
}
