// What was not named is judged once more, on the very version that would be deleted.
import type { Cluster } from '../cluster';
import { refKey, refOf, type ApplySet, type KubeObject, type Ref } from '../model';
import { readParent, reasonToKeepIn, refuseIfOutOfTurn, type Turn } from './application';
import {
  holdsData,
  podsUsing,
  reasonInContents,
  reasonInPods,
  UNCHOSEN_DATA,
  type PlannedDeletions,
  type Pods,
} from './pruning';
import { reasonToKeepInRelease, type ReleaseSource } from './releases';

/** What the judge knew when the plan was made. The deletions of one plan share it. */
export interface LastCheck {
  /** What the objects have left. An undo has none. */
  readonly source?: ApplicationSource | ReleaseSource;
  readonly going: Omit<PlannedDeletions, 'reasonToKeep'>;
  /** What goes only if the pods that used it have gone by then. */
  readonly awaited: readonly Ref[];
  /** The UIDs of what held no data. */
  readonly dataless: ReadonlySet<string | undefined>;
}

interface ApplicationSource {
  readonly type: 'application';
  readonly set: ApplySet;
  readonly turn: Turn;
}

interface Checking {
  readonly cluster: Cluster;
  readonly dryRun: boolean;
  readonly signal: AbortSignal;
}

/** The reads that a plan's deletions share: of the pods once, and of the parent while it is under way. */
const podReads = new WeakMap<LastCheck, Promise<Pods>>();
const parentReads = new WeakMap<ApplicationSource, Promise<KubeObject | null>>();

/** A reason completes "It is kept, because …". It rejects once another run has taken the application's parent. */
export async function reasonToSpare(
  live: KubeObject,
  check: LastCheck,
  checking: Checking,
): Promise<string | undefined> {
  const { source, dataless } = check;
  const { cluster, dryRun, signal } = checking;
  const going = { ...check.going, reasonToKeep: (each: KubeObject) => reasonToKeep(source, each) };
  const reason =
    going.reasonToKeep(live) ??
    (holdsData(live) && dataless.has(live.metadata.uid) ? UNCHOSEN_DATA : undefined) ??
    (dryRun ? undefined : await reasonInUse(refOf(cluster.alias, live), check, checking)) ??
    (await reasonInContents(cluster, live, going, signal));
  if (source?.type === 'application' && !dryRun) await requireTurn(source, checking);
  return reason;
}

function reasonToKeep(source: LastCheck['source'], object: KubeObject): string | undefined {
  switch (source?.type) {
    case 'application':
      return reasonToKeepIn(source.set, object);
    case 'release':
      return reasonToKeepInRelease(source, object);
    case undefined:
      return undefined;
  }
}

async function reasonInUse(ref: Ref, check: LastCheck, { cluster, signal }: Checking) {
  const key = refKey(ref);
  if (!check.awaited.some((each) => refKey(each) === key)) return undefined;
  const pods = podReads.get(check) ?? podsUsing(cluster, check.awaited, signal);
  podReads.set(check, pods);
  return reasonInPods(await pods, ref, check.going.uids);
}

async function requireTurn(source: ApplicationSource, { cluster, signal }: Checking) {
  const parent =
    parentReads.get(source) ??
    readParent(cluster, source.set, signal).finally(() => parentReads.delete(source));
  parentReads.set(source, parent);
  refuseIfOutOfTurn(source.set, source.turn, await parent);
}
