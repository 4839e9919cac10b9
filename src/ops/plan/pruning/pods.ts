// A rollout that sticks leaves the old pods serving, and they cannot restart without what they mount.
import { ancestorsOf, namesIn } from '../../around';
import { lookUpOnce, namedKey, requireLive, type Cluster } from '../../cluster';
import { groupBy, isAmong, isFinished, POD, type Ref } from '../../model';
import { kindsReferringTo } from '../../relations';

export interface UsingPod {
  readonly name: string;
  /** Its own UID and those of its owners. It goes if any of them does. */
  readonly uids: readonly (string | undefined)[];
}

/** By `refKey`: the pods that use each of `refs` and are not on their way out. */
export async function podsUsing(
  cluster: Cluster,
  refs: readonly Ref[],
  signal: AbortSignal,
): Promise<ReadonlyMap<string, readonly UsingPod[]>> {
  const usable = refs.filter((ref) => ref.namespace && isAmong(POD, kindsReferringTo(ref)));
  if (usable.length === 0) return new Map();
  const wanted = new Set(usable.map(namedKey));
  const looked = await lookUpOnce(cluster, signal, (lookup) =>
    [...new Set(usable.map(({ namespace }) => namespace))]
      .flatMap((namespace) => lookup.list(POD, { namespace }))
      .filter((pod) => !pod.metadata.deletionTimestamp && !isFinished(pod))
      .flatMap((pod) => {
        const used = namesIn(pod)
          .map(({ to }) => namedKey(to))
          .filter((key) => wanted.has(key));
        const owners = used.length > 0 ? ancestorsOf(pod, lookup).map(({ object }) => object) : [];
        if (owners.some((owner) => owner === null || owner?.metadata.deletionTimestamp)) return [];
        const uids = [pod, ...owners].flatMap((each) => [
          each?.metadata.uid ?? [],
          each?.metadata.ownerReferences?.map(({ uid }) => uid) ?? [],
        ]);
        return used.map((key) => ({ key, name: pod.metadata.name, uids: uids.flat() }));
      }),
  );
  return groupBy(requireLive(looked).found, ({ key }) => key);
}
