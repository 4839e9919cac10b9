import { OpsError, qualifiedName, valueAt } from '../../src/ops';
import { Lookup } from '../../src/ops/cluster';
import { matchesSelector } from '../../src/ops/model';

const pairsIn = (selector = '') =>
  selector.split(',').flatMap((pair) => (pair ? [pair.split('=')] : []));

/** A look at literal objects, for the unit tier. Its selectors can only test for equality. */
export function lookupOf(objects, { isStale = false } = {}): Lookup {
  const known = [...new Map(objects.map((each) => [each.kind, each])).values()].map(
    ({ apiVersion, kind, metadata }) => ({
      apiVersion,
      kind,
      namespaced: !!metadata.namespace,
    }),
  );
  const watch = ({ type, labelSelector, fieldSelector }) => {
    const matchLabels = Object.fromEntries(pairsIn(labelSelector));
    const items = objects.filter(
      (each) =>
        each.kind === type.kind &&
        matchesSelector({ matchLabels }, each.metadata.labels) &&
        pairsIn(fieldSelector).every(([path, value]) => valueAt(each, path.split('.')) === value),
    );
    return {
      state: isStale ? 'stale' : 'live',
      error: isStale ? new OpsError('Unreachable', 'The connection was lost.') : undefined,
      items: new Map(items.map((each) => [qualifiedName(each.metadata), each])),
    };
  };
  return new Lookup({ alias: 'test', discovery: { known } } as never, watch as never);
}

/** A manifest as a cluster would hold it, in the namespace `shop`. */
export function stored(manifest, metadata = {}) {
  const uid = `${manifest.kind}-${manifest.metadata.name}`;
  return { ...manifest, metadata: { namespace: 'shop', uid, ...manifest.metadata, ...metadata } };
}

export const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }) => ({
  ownerReferences: [{ apiVersion, kind, name, uid, controller: true }],
});
