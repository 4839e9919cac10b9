import type { Cluster } from '../../cluster';
import { OpsError, refKey, type KubeObject } from '../../model';
import { mayHaveChanged, type PastChange, type PastCommit } from '../../plan';
import { timeOfFile } from './format';
import type { Journal, JournalEntry } from './journal';

/** One whose outcomes are not all known may have changed something, which its undo finds out. */
function stands({ undone, partlyUndone, actions = { unknown: 1 } }: JournalEntry): boolean {
  return !undone && !partlyUndone && Object.keys(actions).some(mayHaveChanged);
}

export function canUndo(entry: JournalEntry): boolean {
  return stands(entry) && !entry.running;
}

export async function requireEntry(journal: Journal, id: string): Promise<JournalEntry> {
  const entry = (await journal.entries()).find((each) => each.id === id);
  if (entry) return entry;
  throw (
    journal.unreadable.find(({ name }) => name.includes(`-${id}.`))?.error ??
    new OpsError('NotFound', `The journal has no change ${id}.`, { hint: whyMissing(journal) })
  );
}

/** The cluster's latest change that is neither an undo nor undone. */
export async function latestEntry(
  journal: Journal,
  { alias, connection }: Cluster,
): Promise<JournalEntry> {
  const entry = (await journal.entries()).find(
    (each) =>
      each.cluster === alias && each.server === connection.server && !each.undoes && stands(each),
  );
  // A file that cannot be read may hold a later change, or the undo of this one.
  const [unread] = journal.unreadable;
  if (unread && (!entry || (timeOfFile(unread.name) ?? 0) >= Date.parse(entry.time)))
    throw unread.error;
  if (!entry) {
    throw new OpsError('NotFound', `The journal has no change on ${alias} to undo.`, {
      cluster: alias,
      hint: whyMissing(journal),
    });
  }
  if (!(await journal.hasGapAfter(entry))) return entry;
  throw new OpsError(
    'Blocked',
    `The latest change on ${alias} may not have been recorded, so nothing was undone.`,
    {
      cluster: alias,
      hint: `The latest in the journal is "${entry.title}". To undo that, give its changeId: ${entry.id}.`,
    },
  );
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
  if (entry.running)
    throw new OpsError('Blocked', `"${title}" is still in progress.`, { cluster: alias });
  if (entry.undone || entry.partlyUndone) {
    const extent = entry.undone ? '' : ', except for the parts that cannot be undone';
    throw new OpsError('Conflict', `"${title}" is already undone${extent}.`, { cluster: alias });
  }
  const changes = await journal.undoableChangesOf(entry);
  const later = (await journal.entries())
    .filter((each) => each.server === server && each.time > time)
    .reverse();
  return {
    id,
    title,
    changes,
    lastSign: await journal.lastSignOf(entry),
    sightings: await laterVersionsIn(journal, later, changes),
    successors: await successorsIn(journal, later),
  };
}

async function laterVersionsIn(
  journal: Journal,
  later: readonly JournalEntry[],
  changes: readonly PastChange[],
): Promise<PastCommit['sightings']> {
  const unknown = changes.filter(({ action }) => action === 'unknown');
  const wanted = new Set(unknown.map(({ ref }) => refKey(ref)));
  const sightings = new Map<string, KubeObject | null>();
  for (const entry of later) {
    if (wanted.size === 0) break;
    for (const { ref, before } of await journal.changesOf(entry)) {
      const key = refKey(ref);
      if (before !== undefined && wanted.delete(key)) sightings.set(key, before);
    }
  }
  return sightings;
}

async function successorsIn(
  journal: Journal,
  later: readonly JournalEntry[],
): Promise<PastCommit['successors']> {
  const successors = new Map<string, string | undefined>();
  for (const entry of later) {
    const { undoes, actions = { unknown: 1 } } = entry;
    if (!undoes || !(actions.created ?? actions.configured ?? actions.unknown)) continue;
    for (const { formerUid, action, after } of await journal.changesOf(entry)) {
      if (formerUid && mayHaveChanged(action)) successors.set(formerUid, after?.metadata.uid);
    }
  }
  return successors;
}

/** `configured`, `2 created, 1 failed` or `undone` */
export function describeOutcome({ running, undone, partlyUndone, actions }: JournalEntry): string {
  if (running) return 'in progress';
  if (undone) return 'undone';
  if (partlyUndone) return 'partly undone';
  if (!actions) return 'unknown';
  const tally = Object.entries(actions);
  return tally
    .map(([action, amount]) =>
      tally.length === 1 && amount === 1 ? action : `${amount} ${action}`,
    )
    .join(', ');
}
