// A deleted object leaves no record. What is left is that something still names it.
import { namedKey, type Named, type LookupResult } from '../cluster';
import { statusesOf } from '../health';
import { DATA_KINDS, groupBy, isAmong, isKind, POD, refOf, type KubeObject } from '../model';
import type { Reference } from '../relations';
import type { EventEntry } from './events';
import { isSpent, namesIn } from './users';

/** Whether a container gets values from a ConfigMap or a Secret in this way. */
export function isUseOfData({ via, to }: Reference): boolean {
  return (via === 'env' || via === 'volume') && isAmong(to, DATA_KINDS);
}

/** The ConfigMaps and Secrets without which the pods of these cannot start. */
export function dataNeededBy(holders: readonly KubeObject[]): { holder: KubeObject; to: Named }[] {
  return holders
    .filter((holder) => !isSpent(holder))
    .flatMap((holder) =>
      namesIn(holder)
        .filter((reference) => isUseOfData(reference) && !reference.optional)
        .map(({ to }) => ({ holder, to })),
    );
}

export function absencesAmong(
  cluster: string,
  needs: ReturnType<typeof dataNeededBy>,
  find: (named: Named) => LookupResult,
): EventEntry[] {
  return [...groupBy(needs, ({ to }) => namedKey(to)).values()].flatMap((all) => {
    const [{ to, holder }] = all;
    if (find(to) !== null) return [];
    const user = `${holder.kind} ${holder.metadata.name}`;
    return {
      ref: { ...to, cluster },
      summary: all.some((each) => hasStarted(each.holder))
        ? `Deleted, though ${user} still needs it`
        : `Deleted or never created, though ${user} needs it`,
      whyNoTool: 'The cluster keeps no record of deletions.',
      isWarning: true,
      neededBy: refOf(cluster, holder),
    };
  });
}

/** It shows that all that the pod needs was once there. */
function hasStarted(holder: KubeObject): boolean {
  const statuses = isKind(holder, POD) ? statusesOf(holder) : [];
  return (
    statuses.length > 0 &&
    statuses.every(
      ({ state, lastState }) => state?.running ?? state?.terminated ?? lastState?.terminated,
    )
  );
}
