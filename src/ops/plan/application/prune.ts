import type { Cluster } from '../../cluster';
import {
  describeSet,
  hasMarks,
  listSome,
  refOf,
  type ApplySet,
  type KubeObject,
  type Notice,
  type TypeRef,
} from '../../model';
import type { Change } from '../change';
import { changesOf, withNoticesFirst, type Orphan, type Plan } from '../plan';
import { choiceOf, judgeOrphans, lastCheckOf, pruneStages, type Judging } from '../pruning';
import { asRequired, type Stage } from '../stage';
import { listMembers, reasonToKeepIn } from './members';
import {
  parentRef,
  readParent,
  recordScope,
  refuseIfOutOfTurn,
  scopeOf,
  turnAfter,
  uniteScopes,
  type SetScope,
  type Turn,
} from './parent';

export interface PruneOptions {
  /** Of the kinds that hold data, those that are pruned too. */
  readonly pruneKinds?: readonly TypeRef[];
  /** The parts of the source that were not read. Each completes "It is kept, because …", for every orphan. */
  readonly unread?: readonly string[];
  /** Prune only once all that was applied is ready. */
  readonly wait?: boolean;
}

export interface ApplicationInputs {
  readonly type: 'application';
  /** It applies the members, and prunes nothing. */
  readonly plan: Plan;
  readonly set: ApplySet;
  readonly turn: Turn;
  readonly options: PruneOptions;
  /** What a person has ticked, in place of the kinds. */
  readonly ticked?: readonly Orphan[];
}

/** Deletes all that an application has applied. It needs no source. */
export async function planDeleteApplication(
  cluster: Cluster,
  set: ApplySet,
  { pruneKinds }: PruneOptions,
  signal: AbortSignal,
): Promise<Plan> {
  const parent = await readParent(cluster, set, signal);
  const turn = turnAfter(parent);
  const record = { set, turn, scope: scopeOf([]), isAdded: true } as const;
  const stages: Stage[] = parent ? [{ type: 'recordScope', record }] : [];
  const title = `Delete ${describeSet(set)}`;
  const plan = { cluster, verb: 'deleteApplication', title, stages };
  return withPruning({ type: 'application', plan, set, turn, options: { pruneKinds } }, signal);
}

/** `plan`, and then the deletion of the members that it does not apply. Any failure stops it. */
export async function withPruning(inputs: ApplicationInputs, signal: AbortSignal): Promise<Plan> {
  const { plan, set, turn, options, ticked } = inputs;
  const { cluster } = plan;
  const { pruneKinds = [], wait } = options;
  const applied = changesOf(plan);
  const isDeletion = applied.length === 0;
  const ofSource = scopeOf(applied.filter(isMember).map(({ ref }) => ref));
  const parent = await readParent(cluster, set, signal);
  const { members, unread } = await listMembers(cluster, set, parent, ofSource, signal);
  const judging: Judging = {
    cluster,
    survivors: [
      ...applied.map((change) => ({ ref: change.ref, versions: versionsIn(change) })),
      ...(isDeletion ? [] : [{ ref: parentRef(cluster, set), versions: [] }]),
    ],
    records: [parentRef(cluster, set)],
    reasonToKeep: (object) => reasonToKeepIn(set, object) ?? options.unread?.[0],
    isChosen: choiceOf(pruneKinds, ticked),
    pods: wait ? 'awaited' : undefined,
  };
  const orphans = await judgeOrphans(members, judging, signal);
  const lastCheck = lastCheckOf(orphans, judging, { type: 'application', set, turn });
  const deletions = pruneStages(orphans, lastCheck);
  const staying = orphans.filter(({ fate }) => fate !== 'pruned').map(({ ref }) => ref);
  const scope = uniteScopes(ofSource, scopeOf(staying), unread);
  const stages: Stage[] = [
    ...(deletions.length > 0 ? plan.stages.map(asRequired) : plan.stages),
    ...(wait && deletions.length > 0 ? [{ type: 'awaitReady' } as const] : []),
    ...deletions,
    isDeletion
      ? { type: 'deleteParent', set, turn }
      : { type: 'recordScope', record: { set, turn, scope } },
  ];
  const notices = [
    ...unreadNotices(unread),
    ...(deletions.length > 0 && !isDeletion ? nonMemberNotices(set, applied, members) : []),
  ];
  return withNoticesFirst({ ...plan, stages, orphans, madeFrom: { inputs } }, notices);
}

/** What a plan applies besides is the namespace that it has to create first. */
function isMember(change: Change): boolean {
  return change.type === 'apply' && hasMarks(change.object);
}

function versionsIn(change: Change): KubeObject[] {
  return [change.before ?? [], change.type === 'apply' ? change.object : []].flat();
}

/** The parent goes when nothing is left for it to find. */
export async function deleteParent(
  cluster: Cluster,
  { set, turn }: { readonly set: ApplySet; readonly turn: Turn },
  signal: AbortSignal,
): Promise<Change[]> {
  const before = await readParent(cluster, set, signal);
  if (!before) return [];
  refuseIfOutOfTurn(set, turn, before);
  const { members, unread } = await listMembers(cluster, set, before, scopeOf([]), signal);
  const left = members.filter(({ metadata }) => !metadata.deletionTimestamp);
  const scope = uniteScopes(scopeOf(left.map((each) => refOf(cluster.alias, each))), unread);
  if (scope.kinds.length > 0) return recordScope(cluster, { set, turn, scope }, signal);
  const ref = parentRef(cluster, set);
  return [{ type: 'delete', ref, before, propagationPolicy: 'Background', isBookkeeping: true }];
}

function unreadNotices({ kinds }: SetScope): Notice[] {
  if (kinds.length === 0) return [];
  const message = `Not every ${listSome(kinds)} could be listed, so some of the application's may stay.`;
  return [{ code: 'NotListed', message }];
}

/** Two projects that chose one name would prune each other. */
function nonMemberNotices(
  set: ApplySet,
  applied: readonly Change[],
  members: readonly KubeObject[],
): Notice[] {
  const uids = new Set(members.map(({ metadata }) => metadata.uid));
  if (applied.some(({ before }) => before && uids.has(before.metadata.uid))) return [];
  const message = `This source has none of the objects of ${describeSet(set)}. Is it the same application?`;
  return [{ code: 'NothingInCommon', message }];
}
