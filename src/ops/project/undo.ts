import type { Cluster } from '../cluster';
import { isRelease } from '../model';
import {
  planReleaseUndo,
  planUndo,
  type PastCommit,
  type ReleaseUndoOptions,
  type Plan,
} from '../plan';

/** What helm did is taken back by helm, so that the release's record stays true. All else is undone object by object. */
export function planUndoOfCommit(
  cluster: Cluster,
  commit: PastCommit,
  options: ReleaseUndoOptions,
  signal: AbortSignal,
): Promise<Plan> {
  const release = commit.changes.find(({ ref }) => isRelease(ref));
  return release
    ? planReleaseUndo(cluster, commit, release, options, signal)
    : planUndo(cluster, commit, signal);
}
