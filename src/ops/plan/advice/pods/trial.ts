import { requestJson, resourcePath, type Cluster } from '../../../cluster';
import { POD, sameKind, toOpsError, type OpsError, type Pod } from '../../../model';
import { podOf } from './pod-of';
import type { PodStart } from './pod-change';

/** What admission made of one pod of a workload. */
export type Trial =
  | { readonly type: 'admitted'; readonly pod: Pod }
  | { readonly type: 'failed'; readonly error: OpsError }
  /** The plan has too many workloads to try them all. */
  | { readonly type: 'skipped' };

/** A workload's own dry run never tries its pods, so this makes the dry run of one. */
export async function tryPod(
  cluster: Cluster,
  { after, namespace }: PodStart,
  signal: AbortSignal,
): Promise<Trial> {
  // A pod that has a UID is the answer to its own dry run.
  if (sameKind(after, POD) && after.metadata.uid) return { type: 'admitted', pod: after };
  try {
    const { body } = await requestJson(cluster.connection.transport, {
      method: 'POST',
      path: resourcePath(await cluster.discovery.require(POD, signal), { namespace }),
      query: { dryRun: 'All' },
      body: podOf(after, namespace),
      signal,
    });
    return { type: 'admitted', pod: body as Pod };
  } catch (error) {
    return { type: 'failed', error: toOpsError(error) };
  }
}
