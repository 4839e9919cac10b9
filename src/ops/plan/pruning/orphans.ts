// The one judge of what may be deleted without being named: by pruning, by helm or by an undo.
import type { Cluster } from '../../cluster';
import {
  controllerOf,
  describeRef,
  isAmong,
  KINDS_WITH_CONTENTS,
  messagesOf,
  refKey,
  refOf,
  type KubeObject,
  type Notice,
  type Outcome,
  type Ref,
  type TypeRef,
} from '../../model';
import { groupByApplyOrder } from '../apply';
import type { DeleteChange } from '../change';
import type { LastCheck } from '../last-check';
import type { Orphan, Plan } from '../plan';
import type { Stage } from '../stage';
import { holds, reasonInContents, type PlannedDeletions } from './contents';
import { holdsData, holdsDataOf } from './data';
import { podsUsing, type UsingPod } from './pods';

export const UNCHOSEN_DATA = 'it holds data and was not chosen';

/** Something that must outlast the plan, with its versions: as it is live, and as it is written. */
interface Survivor {
  readonly ref: Ref;
  readonly versions: readonly KubeObject[];
}

export interface Judging {
  readonly cluster: Cluster;
  readonly survivors: readonly Survivor[];
  /** What only keeps a record of the source, and may go with its Namespace. */
  readonly records: readonly Ref[];
  /** Why an object must stay, by what it says itself. */
  readonly reasonToKeep: PlannedDeletions['reasonToKeep'];
  readonly isChosen: (object: KubeObject) => boolean;
  /**
   * What becomes of the survivors' pods. What they use may go if the plan waits for new ones first, or
   * gives their workloads back the template from before it existed.
   */
  readonly pods?: 'awaited' | 'reverted';
}

/** What a person has ticked, or else all but what holds data of a kind that is not among `pruneKinds`. */
export function choiceOf(
  pruneKinds: readonly TypeRef[],
  ticked: readonly Orphan[] | undefined,
): Judging['isChosen'] {
  const uids = ticked && new Set(ticked.map(({ object }) => uidOf(object)));
  return (object) =>
    uids?.has(uidOf(object)) ?? (!holdsData(object) || holdsDataOf(object, pruneKinds));
}

/** Decides for each candidate that is not among the survivors whether it goes. */
export async function judgeOrphans(
  candidates: readonly KubeObject[],
  judging: Judging,
  signal: AbortSignal,
): Promise<Orphan[]> {
  const { cluster, survivors, isChosen, reasonToKeep } = judging;
  const names = new Set(survivors.map(({ ref }) => refKey(ref)));
  // Two groups may serve one object, which then has two names.
  const uids = new Set(
    survivors.flatMap(({ versions }) => versions.flatMap((v) => uidOf(v) ?? [])),
  );
  const needed = needsOf(survivors);
  let orphans = candidates.flatMap((object): Orphan[] => {
    const ref = refOf(cluster.alias, object);
    if (names.has(refKey(ref)) || uids.has(uidOf(object) ?? '')) return [];
    if (object.metadata.deletionTimestamp) return [];
    const reason = reasonToKeep(object) ?? needed(object);
    if (reason) return [{ ref, object, fate: 'kept', reason }];
    if (isChosen(object)) return [{ ref, object, fate: 'pruned' }];
    const unchosen = holdsData(object) ? UNCHOSEN_DATA : 'it was not chosen';
    return [{ ref, object, fate: 'unchosen', reason: unchosen }];
  });
  const pods = await podsUsing(cluster, refsIn(prunedIn(orphans)), signal);
  const replaced = judging.pods ? uids : new Set<string>();
  // Each one that turns out to stay can be the reason why another must.
  for (;;) {
    const judged = await withoutCascades(orphans, judging, { pods, replaced }, signal);
    if (judged.every((each, index) => each === orphans[index])) break;
    orphans = judged;
  }
  const { uids: going } = goingIn(orphans, judging);
  return orphans.map((each) =>
    reasonInPods(pods, each.ref, going) ? { ...each, isInUse: true } : each,
  );
}

export type Pods = ReadonlyMap<string, readonly UsingPod[]>;

function withoutCascades(
  orphans: readonly Orphan[],
  judging: Judging,
  { pods, replaced }: { pods: Pods; replaced: ReadonlySet<string> },
  signal: AbortSignal,
): Promise<Orphan[]> {
  const going = goingIn(orphans, judging);
  const leaving = new Set([...going.uids, ...replaced]);
  // What a controller owns goes with that controller, or else neither of them ever would.
  const needed = needsOf(
    orphans
      .filter(({ fate }) => fate !== 'pruned')
      .filter(({ object }) => holdsData(object) || !controllerOf(object.metadata))
      .map(({ ref, object }) => ({ ref, versions: [object] })),
  );
  return Promise.all(
    orphans.map(async (orphan): Promise<Orphan> => {
      const { ref, fate, object } = orphan;
      if (fate !== 'pruned') return orphan;
      const reason =
        needed(object) ??
        reasonInPods(pods, ref, leaving) ??
        (await reasonInContents(judging.cluster, object, going, signal));
      return reason ? { ...orphan, fate: 'kept', reason } : orphan;
    }),
  );
}

export function reasonInPods(
  pods: Pods,
  ref: Ref,
  leaving: PlannedDeletions['uids'],
): string | undefined {
  const user = pods.get(refKey(ref))?.find(({ uids }) => !uids.some((uid) => leaving.has(uid)));
  return user && `Pod ${user.name} still uses it`;
}

/** Gives a function that says which of the survivors an object would take with it. */
function needsOf(survivors: readonly Survivor[]): (object: KubeObject) => string | undefined {
  const dependents = new Map<string | undefined, Ref>();
  for (const { ref, versions } of survivors) {
    for (const { uid } of versions.flatMap(({ metadata }) => metadata.ownerReferences ?? []))
      dependents.set(uid, ref);
  }
  return (object) => {
    const owned = dependents.get(uidOf(object));
    if (owned) return `it owns ${describeRef(owned)}`;
    if (!isAmong(object, KINDS_WITH_CONTENTS)) return undefined;
    const held = survivors.find(({ ref }) => holds(object, ref));
    return held && `it holds ${describeRef(held.ref)}`;
  };
}

export function lastCheckOf(
  orphans: readonly Orphan[],
  judging: Judging,
  source?: LastCheck['source'],
): LastCheck {
  const { uids, names, records } = goingIn(orphans, judging);
  const inUse = prunedIn(orphans).filter(({ isInUse }) => isInUse);
  return {
    source,
    going: { uids, names, records },
    awaited: judging.pods === 'awaited' ? refsIn(inUse) : [],
    dataless: new Set(orphans.flatMap(({ object }) => (holdsData(object) ? [] : uidOf(object)))),
  };
}

/** The deletions, in the reverse of the order of applying. */
export function pruneStages(orphans: readonly Orphan[], lastCheck: LastCheck): Stage[] {
  const changes = prunedIn(orphans).map(({ ref, object: before }): DeleteChange => {
    return { type: 'delete', ref, before, propagationPolicy: 'Background', lastCheck };
  });
  return groupByApplyOrder(changes)
    .reverse()
    .map((group) => ({ type: 'write', changes: group, required: true }));
}

/** An outcome for each orphan that a plan leaves, which says why. */
export function leftBy({ orphans = [] }: Plan): Outcome[] {
  return orphans.flatMap(({ ref, reason, isReplaced }) => {
    if (!reason || isReplaced) return [];
    const notices = [stayingNotice(ref, reason)];
    return { action: 'skipped', ref, object: null, notices, warnings: messagesOf(notices) };
  });
}

export function stayingNotice(ref: Ref, reason: string): Notice {
  return { code: 'NotPruned', ref, message: `${describeRef(ref)} is kept, because ${reason}.` };
}

function goingIn(orphans: readonly Orphan[], { records, reasonToKeep }: Judging): PlannedDeletions {
  const pruned = prunedIn(orphans);
  return {
    uids: new Set(pruned.map(({ object }) => uidOf(object))),
    names: new Set(refsIn(pruned).map(refKey)),
    records: new Set(records.map(refKey)),
    reasonToKeep,
  };
}

const prunedIn = (orphans: readonly Orphan[]) => orphans.filter(({ fate }) => fate === 'pruned');
const refsIn = (orphans: readonly Orphan[]) => orphans.map(({ ref }) => ref);
const uidOf = ({ metadata }: KubeObject) => metadata.uid;
