// Helm reads a release's objects one after another, which from afar costs a round trip for each.
import { getObjects, objectPath, type Cluster } from '../cluster';
import { refOf, type KubeObject } from '../model';
import type { ReleaseRecord } from './record';
import { objectsOfRelease } from './releases';

/** By path, those of a revision's objects that exist. Helm itself meets any fault in reading them. */
export async function liveObjectsOf(
  cluster: Cluster,
  record: ReleaseRecord | undefined,
  signal: AbortSignal,
): Promise<ReadonlyMap<string, KubeObject>> {
  const objects = new Map<string, KubeObject>();
  if (!record) return objects;
  try {
    const listed = await objectsOfRelease(cluster, record, signal);
    const refs = listed.map((each) => refOf(cluster.alias, each)).filter(({ name }) => name);
    for (const live of await getObjects(cluster, refs, signal))
      if (live) objects.set(await objectPath(cluster, refOf(cluster.alias, live), signal), live);
    return objects;
  } catch {
    return objects;
  }
}
