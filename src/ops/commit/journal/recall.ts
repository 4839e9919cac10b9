import type { Cluster } from '../../cluster';
import { OpsError } from '../../model';
import { isChanging, type PastCommit } from '../../plan';
import type { Journal, JournalEntry } from './journal';

export function canUndo({ undone, actions = {} }: JournalEntry): boolean {
  return !undone && Object.keys(actions).some(isChanging);
}

export async function requireEntry(journal: Journal, id: string): Promise<JournalEntry> {
  const entry = (await journal.entries()).find((each) => each.id === id);
  if (entry) return entry;
  throw new OpsError('NotFound', `The journal has no change ${id}.`, { hint: whyMissing(journal) });
}

/** The cluster's latest change that is neither an undo nor undone. */
export async function latestEntry(
  journal: Journal,
  { alias, connection }: Cluster,
): Promise<JournalEntry> {
  const entry = (await journal.entries()).find(
    // One whose end is not known may have changed something, so an older one is not the latest.
    (each) =>
      each.cluster === alias &&
      each.server === connection.server &&
      !each.undoes &&
      (canUndo(each) || !each.actions || each.actions.unknown),
  );
  if (entry) return entry;
  throw new OpsError('NotFound', `The journal has no change on ${alias} to undo.`, {
    cluster: alias,
    hint: whyMissing(journal),
  });
}

function whyMissing(journal: Journal): string {
  const { enabled, maxDays } = journal.settings();
  return enabled
    ? `It keeps changes for at most ${maxDays} days.`
    : 'It is turned off by the setting kubeops.journal.enabled.';
}

/** All that an undo of `entry` on `cluster` needs to know. */
export async function recall(
  journal: Journal,
  entry: JournalEntry,
  { alias, connection }: Cluster,
): Promise<PastCommit> {
  const { id, title, server, time } = entry;
  if (server !== connection.server) {
    throw new OpsError(
      'InvalidArgument',
      `"${title}" was done on ${server}, but ${alias} is ${connection.server}.`,
      { cluster: alias },
    );
  }
  if (entry.undone)
    throw new OpsError('Conflict', `"${title}" is already undone.`, { cluster: alias });
  const successors = new Map<string, string>();
  for (const later of await journal.entries()) {
    if (!later.undoes || !later.actions?.created || later.time < time) continue;
    for (const { formerUid, after } of await journal.changesOf(later)) {
      if (formerUid && after?.metadata.uid) successors.set(formerUid, after.metadata.uid);
    }
  }
  return { id, title, changes: await journal.changesOf(entry), successors };
}

/** `configured`, `2 created, 1 failed` or `undone` */
export function describeOutcome({ running, undone, actions }: JournalEntry): string {
  if (running) return 'in progress';
  if (undone) return 'undone';
  if (!actions) return 'unknown';
  const tally = Object.entries(actions);
  return tally
    .map(([action, amount]) =>
      tally.length === 1 && amount === 1 ? action : `${amount} ${action}`,
    )
    .join(', ');
}
