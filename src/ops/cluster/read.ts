import pLimit from 'p-limit';
import { MOST_IN_FLIGHT } from '../connection';
import {
  collectionKey,
  CRD,
  describeRef,
  groupBy,
  hasCode,
  isBuiltIn,
  OpsError,
  type KubeObject,
  type Ref,
  type Type,
  type TypeRef,
} from '../model';
import { confirmAbsent } from './absence';
import type { Cluster } from './clusters';
import { requestJson } from './json-request';
import { listPages } from './list';
import { resourcePath } from './resource';
import { metadataView, objectView, type Item, type Selection, type View } from './view';

/** A `Ref`, or `{ ...POD, namespace, name }` for a typed answer. */
export type Address<T extends KubeObject = KubeObject> = Type<T> & Pick<Ref, 'namespace' | 'name'>;

/** From this many objects of one kind in one namespace, one list is cheaper than a read of each. */
const WORTH_A_LIST = 20;
/** A list is given up when it holds more than this many objects for each that is wanted. */
const MOST_LISTED_PER_WANTED = 4;

export async function objectPath(
  cluster: Cluster,
  address: Address,
  signal: AbortSignal,
  subresource?: string,
): Promise<string> {
  const resource = await cluster.discovery.require(address, signal);
  return resourcePath(resource, { namespace: address.namespace, name: address.name, subresource });
}

/** Null when there is no such object. */
export async function getObject<T extends KubeObject>(
  cluster: Cluster,
  address: Address<T>,
  signal: AbortSignal,
  subresource?: string,
): Promise<T | null> {
  const path = await objectPath(cluster, address, signal, subresource);
  try {
    return (await requestJson(cluster.connection.transport, { path, signal })).body as T;
  } catch (error) {
    await confirmAbsent(cluster.discovery, address, error, signal);
    return null;
  }
}

export async function requireObject<T extends KubeObject>(
  cluster: Cluster,
  address: Address<T>,
  signal: AbortSignal,
): Promise<T> {
  const object = await getObject(cluster, address, signal);
  if (object) return object;
  const { apiVersion, kind, namespace, name } = address;
  const ref = { cluster: cluster.alias, apiVersion, kind, namespace, name };
  throw new OpsError('NotFound', `${describeRef(ref)} does not exist on ${cluster.alias}.`, {
    cluster: cluster.alias,
    ref,
  });
}

export function listObjects<T extends KubeObject>(
  cluster: Cluster,
  selection: Selection<T>,
  signal: AbortSignal,
): Promise<T[]> {
  return listAs(objectView<T>(), cluster, selection, signal);
}

export async function listAs<T extends Item>(
  view: View<T>,
  cluster: Cluster,
  selection: Selection,
  signal: AbortSignal,
): Promise<T[]> {
  const items: T[] = [];
  for await (const page of await pagesOf(view, cluster, selection, signal)) {
    if (page.first) items.length = 0;
    for (const item of page.items) items.push(item);
  }
  return items;
}

export interface ObjectCount {
  readonly amount: number;
  /** There may be more. The server does not count what a selector matches. */
  readonly isPartial: boolean;
}

/** It reads one object's metadata, as the server says how many more there are. */
export async function countObjects(
  cluster: Cluster,
  selection: Selection,
  signal: AbortSignal,
): Promise<ObjectCount> {
  for await (const page of await pagesOf(metadataView, cluster, selection, signal, 1)) {
    const { items, last, remaining } = page;
    return { amount: items.length + (remaining ?? 0), isPartial: !last && remaining === undefined };
  }
  return { amount: 0, isPartial: true };
}

async function pagesOf<T extends Item>(
  view: View<T>,
  cluster: Cluster,
  selection: Selection,
  signal: AbortSignal,
  expected?: number,
) {
  const resource = await cluster.discovery.require(selection.type, signal);
  const { transport } = cluster.connection;
  return listPages(
    { transport, resource, selection, reader: view.reader(resource) },
    signal,
    expected,
  );
}

/** The live state of each of `refs`, in order. Null if the object, or its whole kind, is absent. */
export async function getObjects(
  cluster: Cluster,
  refs: readonly Ref[],
  signal: AbortSignal,
): Promise<(KubeObject | null)[]> {
  const collections = groupBy(refs, collectionKey);
  const limit = pLimit(MOST_IN_FLIGHT);
  const found = new Map<Ref, KubeObject | null>();
  const readCollection = async (members: readonly [Ref, ...Ref[]]) => {
    const [first] = members;
    if (!(await cluster.discovery.find(first, signal))) return;
    const listed =
      members.length < WORTH_A_LIST
        ? undefined
        : await limit(listAmong, cluster, first, members, signal);
    await Promise.all(
      members.map(async (ref) => {
        found.set(
          ref,
          listed
            ? (listed.get(ref.name) ?? null)
            : await limit(() => getObject(cluster, ref, signal)),
        );
      }),
    );
  };
  await Promise.all([...collections.values()].map(readCollection));
  return refs.map((ref) => found.get(ref) ?? null);
}

/** Undefined if the user may not list, or the collection is far larger than what is wanted of it. */
async function listAmong(
  cluster: Cluster,
  collection: Ref,
  wanted: readonly Ref[],
  signal: AbortSignal,
) {
  const names = new Set(wanted.map(({ name }) => name));
  const selection = { type: collection, namespace: collection.namespace };
  const objects = new Map<string, KubeObject>();
  const most = names.size * MOST_LISTED_PER_WANTED;
  let seen = 0;
  try {
    const pages = await pagesOf(objectView(), cluster, selection, signal, names.size * 2);
    for await (const { items, last, remaining = 0 } of pages) {
      for (const item of items)
        if (names.has(item.metadata.name)) objects.set(item.metadata.name, item);
      seen += items.length;
      if (!last && seen + remaining > most) return undefined;
    }
    return objects;
  } catch (error) {
    if (hasCode(error, 'Forbidden')) return undefined;
    throw error;
  }
}

/** What a custom resource's CRD says of its version. Many who may write one may not read that. */
export async function definedVersion(cluster: Cluster, type: TypeRef, signal: AbortSignal) {
  if (isBuiltIn(type)) return undefined;
  const { plural, group } = await cluster.discovery.require(type, signal);
  const crd = await getObject(cluster, { ...CRD, name: `${plural}.${group}` }, signal).catch(
    () => null,
  );
  return crd?.spec.versions.find(({ name }) => `${group}/${name}` === type.apiVersion);
}
