import pLimit from 'p-limit';
import { getObjects, type Cluster } from '../cluster';
import { MOST_IN_FLIGHT } from '../connection';
import type { Manifest, ResolvedManifest } from '../manifest';
import {
  collectionKey,
  groupBy,
  throwIfAborted,
  toOpsError,
  type KubeObject,
  type OpsError,
  type Ref,
} from '../model';
import { checkDrift, type Drift } from './check';

/** How one manifest stands to its cluster, or why that cannot be told. */
export type SyncStatus = { readonly manifest: Manifest } & (
  | { readonly state: 'inSync' | 'differs' | 'absent'; readonly ref: Ref; readonly drift: Drift }
  | { readonly state: 'unknown'; readonly ref?: Ref; readonly error: OpsError }
);

export function syncStatusFrom({ manifest, ref }: ResolvedManifest, drift: Drift): SyncStatus {
  const state = !drift.live ? 'absent' : drift.fields.length > 0 ? 'differs' : 'inSync';
  return { manifest, ref, state, drift };
}

/** One fault, such as a kind that may not be read, must not hide how the other objects stand. */
export async function readSyncStatuses(
  cluster: Cluster,
  manifests: readonly ResolvedManifest[],
  signal: AbortSignal,
  onChecked: () => void,
): Promise<SyncStatus[]> {
  const limit = pLimit(MOST_IN_FLIGHT);
  const statusOf = async (resolved: ResolvedManifest, listed?: KubeObject | null) => {
    const { manifest, ref } = resolved;
    try {
      return syncStatusFrom(resolved, await checkDrift(cluster, resolved, signal, listed));
    } catch (error) {
      throwIfAborted(signal);
      return { manifest, ref, state: 'unknown', error: toOpsError(error) } as const;
    } finally {
      onChecked();
    }
  };
  const collections = [...groupBy(manifests, ({ ref }) => collectionKey(ref)).values()];
  const statuses = collections.map(async (members) => {
    const refs = members.map(({ ref }) => ref);
    // After a failure each object is read by itself, and has its own reason.
    const listed = await getObjects(cluster, refs, signal).catch(() => []);
    return limit.map(members, (each, index) => statusOf(each, listed[index]));
  });
  return (await Promise.all(statuses)).flat();
}
