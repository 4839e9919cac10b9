// Gives the advisers on pods what they go by: each object as the server says that it will be.
import type { Cluster } from '../../cluster';
import { withValueAt, type KubeObject, type Notice } from '../../model';
import {
  adviseOnPods,
  changesOf,
  isDeletion,
  keepsDependents,
  mayChangePods,
  type Change,
  type Effect,
  type Plan,
} from '../../plan';
import { beforeOf } from '../outcomes';
import { dryRunChanges } from '../run';
import type { Attempt } from '../write';

/** For a plan whose dry run has been made. One that the server refuses starts no pods. */
export async function podNoticesAfter(
  cluster: Cluster,
  attempts: readonly Attempt[],
  signal: AbortSignal,
): Promise<Notice[]> {
  if (attempts.some((attempt) => 'error' in attempt)) return [];
  return adviseOnPods(cluster, attempts.flatMap(effectOf), signal);
}

/** For a plan that has no dry run of its own. It gets one only if it may change pods. */
export async function podNoticesOf(plan: Plan, signal: AbortSignal): Promise<Notice[]> {
  const changes = changesOf(plan);
  if (!changes.some(mayChangePods)) return [];
  const predicted = changes.flatMap((change) => predictedAttempt(change) ?? []);
  const open = changes.filter((change) => !predictedAttempt(change));
  const tried = await dryRunChanges(plan.cluster, open, { signal });
  return podNoticesAfter(plan.cluster, [...predicted, ...tried], signal);
}

/** What could not be checked is no reason to interrupt someone who would otherwise be shown nothing. */
export function ifAlarming(notices: readonly Notice[]): readonly Notice[] {
  return notices.some(({ code }) => code !== 'PodsUnchecked') ? notices : [];
}

/** Where a dry run could tell nothing new. */
function predictedAttempt(change: Change): Attempt | undefined {
  if (change.type === 'delete')
    return { change, result: { action: 'deleted', object: change.before, warnings: [] } };
  if (change.type !== 'scale') return undefined;
  const object = withValueAt(change.before, ['spec', 'replicas'], change.replicas) as KubeObject;
  return { change, result: { action: 'configured', object, warnings: [] } };
}

function effectOf(attempt: Attempt): Effect | Effect[] {
  if ('error' in attempt || attempt.change.type === 'release') return [];
  const { change, result } = attempt;
  const { ref } = change;
  // A hook is created anew each time, however like the last one it is.
  if (change.type === 'helmEffect' && change.hook)
    return { ref, before: null, after: change.after };
  // There is no rolling update, and so no surge: the old pods go before the new ones come.
  if (result.recreated && !keepsDependents(ref))
    return [
      { ref, before: change.before, after: null },
      { ref, before: null, after: result.object },
    ];
  const keepsPods = change.type === 'delete' && change.propagationPolicy === 'Orphan';
  if (keepsPods || !['created', 'configured', 'deleted'].includes(result.action)) return [];
  return { ref, before: beforeOf(attempt), after: isDeletion(change) ? null : result.object };
}
