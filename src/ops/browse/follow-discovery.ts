import { tableReader, type Cluster, type Item, type View } from '../cluster';
import { CRD, delay, type Disposable } from '../model';

/** Discovery lags a moment behind a definition, so it is read after each of these pauses. */
const PAUSES_MS = [300, 1000, 3000];

const names: View<Item> = {
  id: 'names',
  reader: (resource) =>
    tableReader(resource, 'Metadata', ({ object }) => ({
      metadata: { name: object.metadata.name },
    })),
};

/** Keeps a cluster's discovery current as CRDs come and go, for a user who may watch them. */
export function followDiscovery({ store, discovery }: Cluster): Disposable {
  const stopped = new AbortController();
  let pauses: number[] = [];
  let reading = false;
  const read = async () => {
    reading = true;
    for (let pause = pauses.shift(); pause !== undefined; pause = pauses.shift()) {
      // A failure here changes nothing: the known kinds stay, and the tree shows the fault.
      await delay(pause, stopped.signal)
        .then(() => discovery.refresh(stopped.signal))
        .catch(() => undefined);
    }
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
      subscription.dispose();
    },
  };
}
