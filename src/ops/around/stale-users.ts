import { isDeepStrictEqual } from 'node:util';
import { namedKey, type Lookup } from '../cluster';
import {
  DATA_KINDS,
  isAmong,
  KINDS_WITH_HISTORY,
  podSpecOf,
  valueAt,
  valuesAt,
  type KubeObject,
  type Ref,
} from '../model';
import { usersOf, type Referrer } from './users';

/** Two versions of an object. */
export interface DataChange {
  readonly ref: Ref;
  readonly before: KubeObject | null;
  readonly after: KubeObject | null;
}

type Use = Referrer['references'][number];

/**
 * The workloads whose running pods will not see new values of ConfigMaps or Secrets. The kubelet
 * updates a mounted folder, but neither the environment nor a file that is mounted by `subPath`.
 */
export function workloadsToRestart(changes: readonly DataChange[], lookup: Lookup): Ref[] {
  const changed = changes.filter((each) => isAmong(each.ref, DATA_KINDS) && differs(each));
  const usersOfData = usersOf(
    changed.map(({ ref }) => ref),
    lookup,
  );
  const templateOf = (version: KubeObject | null) => valueAt(version, ['spec', 'template']);
  const rolling = new Set(
    changes
      .filter(({ before, after }) => !isDeepStrictEqual(templateOf(before), templateOf(after)))
      .map(({ ref }) => namedKey(ref)),
  );
  const stale = changed.flatMap((change) =>
    usersOfData(change.ref).filter(
      ({ named, object, references }) =>
        isAmong(named, KINDS_WITH_HISTORY) &&
        !valueAt(object, ['spec', 'paused']) &&
        !rolling.has(namedKey(named)) &&
        references.some((use) => isReadOnce(use) && takesChanged(use, change)),
    ),
  );
  const refs = stale.map(({ named }) => ({ cluster: lookup.cluster.alias, ...named }));
  return [...new Map(refs.map((ref) => [namedKey(ref), ref])).values()];
}

function differs({ before, after }: DataChange, ...key: string[]): boolean {
  return ['data', 'binaryData'].some(
    (field) =>
      !isDeepStrictEqual(valueAt(before, [field, ...key]), valueAt(after, [field, ...key])),
  );
}

function takesChanged({ keys }: Use, change: DataChange): boolean {
  return keys.length === 0 || keys.some(({ value }) => differs(change, value));
}

/** Whether a running pod took the values when it started, and will see no later ones. */
export function isReadOnce({ via, path, holder }: Use): boolean {
  // A template alone reads nothing: only a pod that has started holds old values.
  if (valueAt(holder, ['status', 'phase']) !== 'Running') return false;
  if (via !== 'volume') return via === 'env';
  const volume = valueAt(holder, [...path.slice(0, path.indexOf('volumes') + 2), 'name']);
  return ['containers', 'initContainers']
    .flatMap((list) => valuesAt(podSpecOf(holder), `${list}[].volumeMounts[]`))
    .some(
      ({ value: mount }) =>
        valueAt(mount, ['name']) === volume &&
        (valueAt(mount, ['subPath']) ?? valueAt(mount, ['subPathExpr'])),
    );
}
