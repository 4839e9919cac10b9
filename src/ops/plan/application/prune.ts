import type { Cluster } from '../../cluster';
import {
  describeRef,
  describeSet,
  hasMarks,
  isAmong,
  listSome,
  messagesOf,
  refOf,
  type ApplySet,
  type KubeObject,
  type Notice,
  type Outcome,
  type Ref,
  type TypeRef,
} from '../../model';
import type { Change } from '../change';
import { changesOf, mapChanges, type Orphan, type Plan, type Stage } from '../plan';
import { listMembers } from './members';
import { holdsData, judgeOrphans, pruneStages, type Survivor } from './orphans';
import { parentRef, readParent, recordScope, scopeOf, uniteScopes, type SetScope } from './parent';

export interface PruneOptions {
  /** Of the kinds that hold data, those that are pruned too. */
  readonly pruneKinds?: readonly TypeRef[];
  /** The parts of the source that were not read. Each completes "It stays, as …", for every orphan. */
  readonly unread?: readonly string[];
}

interface Pruner extends PruneOptions {
  /** Comes between the last write and the first deletion, if there is one. */
  readonly gate?: Stage;
  /** The UIDs that a person has chosen, in place of the kinds. */
  readonly chosen?: ReadonlySet<string | undefined>;
}

/** Deletes all that an application has applied. It needs no source. */
export function planDeleteApplication(
  cluster: Cluster,
  set: ApplySet,
  options: PruneOptions,
  signal: AbortSignal,
): Promise<Plan> {
  const title = `Delete ${describeSet(set)}`;
  return withPruning(
    { cluster, verb: 'deleteApplication', title, stages: [] },
    set,
    options,
    signal,
  );
}

/** `plan`, and then the deletion of the members that it does not apply. Any failure stops it. */
export async function withPruning(
  plan: Plan,
  set: ApplySet,
  pruner: Pruner,
  signal: AbortSignal,
): Promise<Plan> {
  const { cluster } = plan;
  const { pruneKinds = [], chosen, gate } = pruner;
  const applied = changesOf(plan);
  const isDeletion = applied.length === 0;
  const ofSource = scopeOf(applied.filter(isMember).map(({ ref }) => ref));
  const parent = await readParent(cluster, set, signal);
  const { members, unread } = await listMembers(cluster, set, parent, ofSource, signal);
  const survivors: Survivor[] = [
    ...applied.map((change) => ({ ref: change.ref, versions: versionsIn(change) })),
    ...(isDeletion ? [] : [{ ref: parentRef(cluster, set), versions: [] }]),
  ];
  const isChosen = (ref: Ref, { metadata }: KubeObject) =>
    chosen ? chosen.has(metadata.uid) : !holdsData(ref) || isAmong(ref, pruneKinds);
  const [gap] = pruner.unread ?? [];
  const orphans = (await judgeOrphans(members, { cluster, set, survivors, isChosen }, signal)).map(
    (each): Orphan => (gap && each.fate !== 'kept' ? { ...each, fate: 'kept', reason: gap } : each),
  );
  const deletions = pruneStages(cluster, set, orphans);
  const staying = orphans.filter(({ fate }) => fate !== 'pruned').map(({ ref }) => ref);
  const scope = uniteScopes(ofSource, scopeOf(staying), unread);
  const closing: Stage = {
    changes: [],
    revise: (reading) =>
      isDeletion
        ? forgetSet(cluster, set, reading)
        : recordScope(cluster, set, () => scope, reading),
  };
  const stages = [
    ...plan.stages.map((stage) => ({ ...stage, required: deletions.length > 0 || stage.required })),
    ...(gate && deletions.length > 0 ? [gate] : []),
    ...deletions,
    closing,
  ];
  const pruning = {
    orphans,
    choosing: (picked: readonly Orphan[], reading: AbortSignal) => {
      const uids = new Set(picked.map(({ object }) => object.metadata.uid));
      return withPruning(plan, set, { ...pruner, chosen: uids }, reading);
    },
  };
  const notices = [
    ...unreadNotices(unread),
    ...(deletions.length > 0 && !isDeletion ? strangerNotices(set, applied, members) : []),
  ];
  return telling({ ...plan, stages, pruning }, notices);
}

/** What a plan applies besides is the namespace that it has to create first. */
function isMember(change: Change): boolean {
  return change.type === 'apply' && hasMarks(change.object);
}

function versionsIn(change: Change): KubeObject[] {
  return [change.before ?? [], change.type === 'apply' ? change.object : []].flat();
}

/** The parent goes when nothing is left for it to find. */
async function forgetSet(cluster: Cluster, set: ApplySet, signal: AbortSignal): Promise<Change[]> {
  const before = await readParent(cluster, set, signal);
  if (!before) return [];
  const { members, unread } = await listMembers(cluster, set, before, scopeOf([]), signal);
  const left = members.filter(({ metadata }) => !metadata.deletionTimestamp);
  const scope = uniteScopes(scopeOf(left.map((each) => refOf(cluster.alias, each))), unread);
  if (scope.kinds.length > 0) return recordScope(cluster, set, () => scope, signal);
  const ref = parentRef(cluster, set);
  return [{ type: 'delete', ref, before, propagationPolicy: 'Background', isBookkeeping: true }];
}

function unreadNotices({ kinds }: SetScope): Notice[] {
  if (kinds.length === 0) return [];
  const message = `Not every ${listSome(kinds)} could be listed, so some of the application's may stay.`;
  return [{ code: 'NotListed', message }];
}

/** Two projects that chose one name would prune each other. */
function strangerNotices(
  set: ApplySet,
  applied: readonly Change[],
  members: readonly KubeObject[],
): Notice[] {
  const uids = new Set(members.map(({ metadata }) => metadata.uid));
  if (applied.some(({ before }) => before && uids.has(before.metadata.uid))) return [];
  const message = `This source has none of the objects of ${describeSet(set)}. Is it the same application?`;
  return [{ code: 'NothingInCommon', message }];
}

/** The notices go with the first change, so that a caller finds them among the outcomes. */
function telling(plan: Plan, notices: readonly Notice[]): Plan {
  const [first] = changesOf(plan);
  if (!first) return { ...plan, notices: [...(plan.notices ?? []), ...notices] };
  return mapChanges(plan, (change) =>
    change === first ? { ...change, notices: [...(change.notices ?? []), ...notices] } : change,
  );
}

/** An outcome for each orphan that a plan leaves, which says why. */
export function leftBy({ pruning }: Plan): Outcome[] {
  return (pruning?.orphans ?? []).flatMap(({ ref, reason }) => {
    if (!reason) return [];
    const notices = [
      { code: 'NotPruned', ref, message: `${describeRef(ref)} stays, as ${reason}.` },
    ];
    return { action: 'skipped', ref, object: null, notices, warnings: messagesOf(notices) };
  });
}
