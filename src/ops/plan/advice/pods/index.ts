// Whether the pods of a plan will start. A false alarm is worse than a missed one.
import type { Cluster } from '../../../cluster';
import {
  groupBy,
  messageOf,
  OpsError,
  throwIfAborted,
  withDeadline,
  type Notice,
} from '../../../model';
import { noticeOf, unchecked } from './concern';
import { plannedBy, type Effect } from './effects';
import { noticesIn } from './notices';
import { readClusterFacts } from './cluster-facts';
import { podChangeOf } from './pod-change';

export type { Effect } from './effects';
export { mayChangePods } from './relevance';

/** A webhook that hangs must not hold up the change that would repair it. */
const LONGEST_SECONDS = 8;

/** It sends no request unless pods start or stop, and rejects only if `signal` aborts. */
export async function adviseOnPods(
  cluster: Cluster,
  effects: readonly Effect[],
  signal: AbortSignal,
): Promise<Notice[]> {
  const podChanges = effects.flatMap((effect) => podChangeOf(effect) ?? []);
  if (podChanges.length === 0) return [];
  const byNamespace = groupBy(podChanges, ({ namespace }) => namespace);
  const planned = plannedBy(effects);
  const late = () => new OpsError('Timeout', 'the checks took too long');
  try {
    const surroundings = await withDeadline(LONGEST_SECONDS, late, signal, (reading) =>
      readClusterFacts(cluster, byNamespace, planned, reading),
    );
    throwIfAborted(signal);
    return [...byNamespace].flatMap(([namespace, own]) =>
      noticesIn(namespace, own, surroundings, planned),
    );
  } catch (error) {
    // Time may be up, or a manifest that the server could not validate yet may hold anything.
    throwIfAborted(signal);
    const concern = unchecked(`whether they will start (${messageOf(error)})`);
    return podChanges.map(({ ref }) => noticeOf(ref, concern));
  }
}
