import type { Cluster } from '../cluster';
import type { Manifest, ResolvedManifest } from '../manifest';
import { throwIfAborted, toOpsError, type OpsError, type Ref } from '../model';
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
export async function readSyncStatus(
  cluster: Cluster,
  resolved: ResolvedManifest,
  signal: AbortSignal,
): Promise<SyncStatus> {
  const { manifest, ref } = resolved;
  try {
    return syncStatusFrom(resolved, await checkDrift(cluster, resolved, signal));
  } catch (error) {
    throwIfAborted(signal);
    return { manifest, ref, state: 'unknown', error: toOpsError(error) };
  }
}
