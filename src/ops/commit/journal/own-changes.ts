import type { OwnChange } from '../../around';
import type { Cluster } from '../../cluster';
import type { Ref } from '../../model';
import { mayHaveChanged } from '../../plan';
import type { Journal, JournalEntry } from './journal';
import { describeOutcome } from './recall';

/** Each costs the reading of a file. */
const MOST_RECALLED = 200;

/** The objects of an entry that has ended never change. */
const REFS = new WeakMap<Journal, Map<string, readonly Ref[]>>();

/** The latest commits to a cluster's server, for its timelines. */
export async function ownChanges(journal: Journal, { connection }: Cluster): Promise<OwnChange[]> {
  const known = REFS.get(journal);
  const entries = (await journal.entries())
    .filter(({ server }) => server === connection.server)
    .slice(0, MOST_RECALLED);
  const refsOf = async (entry: JournalEntry) =>
    (await journal.changesOf(entry).catch(() => []))
      .filter(({ action, isBookkeeping }) => mayHaveChanged(action) && !isBookkeeping)
      .map(({ ref }) => ref);
  const kept = new Map<string, readonly Ref[]>();
  const changes: OwnChange[] = [];
  for (const entry of entries) {
    const { id: changeId, time, title, origin, client, ended } = entry;
    const refs = known?.get(changeId) ?? (await refsOf(entry));
    if (ended) kept.set(changeId, refs);
    changes.push({
      changeId,
      time,
      summary: `${title}: ${describeOutcome(entry)}`,
      by: `${client ?? (origin === 'agent' ? 'an agent' : 'you')}, through Kube Ops`,
      refs,
    });
  }
  REFS.set(journal, kept);
  return changes;
}
