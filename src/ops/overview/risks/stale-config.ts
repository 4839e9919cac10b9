import type { Named } from '../../cluster';
import { keysWrittenSince } from '../../develop';
import { count, groupBy, listSome } from '../../model';
import type { DataSummary } from '../data';
import type { ConfigUse, PodSummary } from '../pods';
import { byWorkload, type Risk } from './risk';

/** Null if it does not exist, and undefined if that is not known. */
export type FindData = (named: Named) => DataSummary | null | undefined;

export function staleConfigRisks(pods: readonly PodSummary[], find: FindData): Risk<Named>[] {
  const stale = pods.flatMap((pod) =>
    pod.config.flatMap((use) => {
      const data = find(use.to);
      const isDeleted = data === null && !use.optional;
      const missing = data ? missingKeys(use, data) : [];
      const isStale = isDeleted || missing.length > 0 || (data && isOutdated(use, data));
      return isStale ? { pod, to: use.to, isDeleted, missing } : [];
    }),
  );
  return byWorkload(stale).map((all) => {
    const sentences = [...groupBy(all, ({ to }) => `${to.kind} ${to.name}`)].map(([data, uses]) => {
      const lacking = uses.filter(({ missing }) => missing.length > 0);
      const pods = new Set((lacking.length > 0 ? lacking : uses).map(({ pod }) => pod));
      const users = count(pods.size, 'pod');
      const keys = [...new Set(lacking.flatMap(({ missing }) => missing))];
      if (keys.length > 0)
        return `${data} has no ${keys.length > 1 ? 'keys' : 'key'} ${listSome(keys)}, so ${users} could not start again.`;
      return uses[0].isDeleted
        ? `${data} was deleted, so ${users} could not start again.`
        : `${data} has changed, and ${users} may still use the old values.`;
    });
    return { ref: all[0].pod.workload, cause: 'staleConfig', reason: sentences.join(' ') };
  });
}

function missingKeys({ optional, keys }: ConfigUse, { keys: present }: DataSummary): string[] {
  return optional || !present ? [] : keys.filter((key) => !present.includes(key));
}

function isOutdated({ readAt, keys }: ConfigUse, { writes }: DataSummary): boolean {
  if (readAt === undefined) return false;
  const written = keysWrittenSince(readAt, writes);
  return keys.length === 0 ? written.size > 0 : keys.some((key) => written.has(key));
}
