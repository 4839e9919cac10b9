import { getObjects, refuseIfApiChanged, type Cluster } from '../../cluster';
import {
  CRD,
  describeRef,
  groupBy,
  groupKind,
  isAmong,
  isKind,
  KINDS_WITH_CONTENTS,
  listSome,
  OpsError,
  mapInSlices,
  refKey,
  typeKey,
  maskSecret,
  type KubeObject,
  type Notice,
} from '../../model';
import { stagesFor } from '../apply';
import type { Change } from '../change';
import type { Plan } from '../plan';
import {
  judgeOrphans,
  lastCheckOf,
  lostVolumeNotices,
  reasonInKeepMark,
  stayingNotice,
  type Judging,
} from '../pruning';
import { asRequired, writeStage, type Stage } from '../stage';
import { inferOutcome } from './infer';
import { invert, type Inverse, type UndoConflict } from './inverse';
import { mayHaveChanged, type PastChange } from './past';

/** One commit, as the journal has it. */
export interface PastCommit {
  readonly id: string;
  readonly title: string;
  readonly changes: readonly PastChange[];
  /** When it was last seen at work, in milliseconds since 1970. */
  readonly lastSign: number;
  /** How a later commit found each object whose outcome is unknown, by its `refKey`. */
  readonly sightings: ReadonlyMap<string, KubeObject | null>;
  /** For each object that an undo has created again since: its new UID, if known, by its former one. */
  readonly successors: ReadonlyMap<string, string | undefined>;
}

export interface UndoPlan extends Plan {
  /** The id of the commit that it takes back. */
  readonly undoes: string;
  /** How many of that commit's objects it cannot bring back to how they were. */
  readonly leaves: number;
}

/** The `result` of the `Conflict` with which an undo is refused. */
export interface UndoRefusal {
  readonly conflicts: readonly UndoConflict[];
}

const INFERRED: Notice = {
  code: 'OutcomeInferred',
  message: 'Not every outcome was recorded, so what the change did is inferred from its objects.',
};

/** Takes back what a commit did, or nothing at all if any of it has been changed since. */
export async function planUndo(
  cluster: Cluster,
  commit: PastCommit,
  signal: AbortSignal,
): Promise<UndoPlan> {
  const inverses = await invertAll(cluster, commit, signal);
  const conflicts = inverses.flatMap(({ conflict }) => conflict ?? []);
  if (conflicts.length > 0) {
    const reasons = listSome(
      conflicts.map(({ ref, reason }) => `${describeRef(ref)} ${reason}`),
      3,
    );
    const result: UndoRefusal = { conflicts };
    throw new OpsError('Conflict', `"${commit.title}" was not undone: ${reasons}.`, {
      cluster: cluster.alias,
      result,
    });
  }
  const judged = await withoutCollateral(cluster, commit, inverses, signal);
  const warnings = [...new Set(judged.flatMap(({ warning }) => warning ?? []))];
  const changes = judged.flatMap(({ change }) => change ?? []);
  if (changes.length === 0) {
    const why = warnings.slice(0, 3).join(' ') || 'It changed nothing.';
    throw new OpsError('Blocked', `There is nothing to undo in "${commit.title}". ${why}`, {
      cluster: cluster.alias,
    });
  }
  return {
    cluster,
    verb: 'undo',
    title: `Undo "${commit.title}"`,
    undoes: commit.id,
    leaves: judged.filter(({ isPartial }) => isPartial).length,
    stages: inStages(changes),
    notices: [
      ...(commit.changes.some(({ action }) => action === 'unknown') ? [INFERRED] : []),
      ...warnings.map((message): Notice => ({ code: 'NotUndone', message })),
      ...changes.flatMap(({ type, ref, before }) =>
        type === 'delete' && before ? lostVolumeNotices(ref) : [],
      ),
    ],
    validate: changes.length > 1,
  };
}

/** What the change created stays if it is marked to be kept, or if others have come to depend on it. */
async function withoutCollateral(
  cluster: Cluster,
  { changes: made }: PastCommit,
  inverses: readonly Inverse[],
  signal: AbortSignal,
): Promise<Inverse[]> {
  const changes = inverses.flatMap(({ change }) => change ?? []);
  const judging: Judging = {
    cluster,
    survivors: changes.flatMap((change) =>
      change.type === 'restore' ? { ref: change.ref, versions: [change.object] } : [],
    ),
    records: made.flatMap(({ ref, isBookkeeping }) => (isBookkeeping ? ref : [])),
    reasonToKeep: reasonInKeepMark,
    isChosen: () => true,
    pods: 'reverted',
  };
  const going = changes.flatMap(({ type, before }) => (type === 'delete' && before) || []);
  const orphans = await judgeOrphans(going, judging, signal);
  const reasons = new Map(orphans.map(({ ref, reason }) => [refKey(ref), reason]));
  const lastCheck = lastCheckOf(orphans, judging);
  return inverses.map((inverse) => {
    const { change } = inverse;
    if (change?.type !== 'delete') return inverse;
    const reason = reasons.get(refKey(change.ref));
    if (reason) return { warning: stayingNotice(change.ref, reason).message, isPartial: true };
    return holdsOthers(change) ? { change: { ...change, lastCheck } } : inverse;
  });
}

async function invertAll(
  cluster: Cluster,
  commit: PastCommit,
  signal: AbortSignal,
): Promise<Inverse[]> {
  const { successors } = commit;
  // Later applies rely on what an application's parent has recorded, so that stays.
  const made = (await withLiveObjects(cluster, commit, signal)).filter(
    ({ past }) => mayHaveChanged(past.action) && !(past.isBookkeeping && past.type !== 'delete'),
  );
  const deleted = new Set(
    made.flatMap(({ past }) => (past.action === 'deleted' ? past.before?.metadata.uid : [])),
  );
  const laterUidsOf = (uid: string | undefined): (string | undefined)[] =>
    uid !== undefined && successors.has(uid) ? [uid, ...laterUidsOf(successors.get(uid))] : [uid];
  const statusIsOwn = new Set<string>();
  for (const [type, [{ past }]] of groupBy(made, ({ past }) => typeKey(past.ref))) {
    const resource = await cluster.discovery.find(past.ref, signal);
    if (resource?.subresources.includes('status') === false) statusIsOwn.add(type);
  }
  return mapInSlices(made, ({ past, live }) => {
    const laterUids = laterUidsOf((past.after ?? past.before)?.metadata.uid);
    return invert(past, {
      live,
      isSame: live !== null && laterUids.includes(live.metadata.uid),
      mayBeSame: laterUids.includes(undefined),
      wasUndoBegun: successors.has(past.before?.metadata.uid ?? ''),
      statusIsApart: !statusIsOwn.has(typeKey(past.ref)),
      deleted,
    });
  });
}

/** The changes that may have been made, with their objects as they are now and what these tell of them. */
async function withLiveObjects(
  cluster: Cluster,
  { changes, sightings, lastSign }: PastCommit,
  signal: AbortSignal,
): Promise<{ past: PastChange; live: KubeObject | null }[]> {
  const pasts = changes
    .filter(({ action }) => mayHaveChanged(action))
    .map((past) => ({ ...past, ref: { ...past.ref, cluster: cluster.alias } }));
  // A name that the server was to choose is lost with its answer.
  const refs = pasts.map(({ ref }) => ref).filter(({ name }) => name !== '');
  for (const [, [ref]] of groupBy(refs, typeKey))
    await refuseIfApiChanged(cluster.discovery, ref, signal);
  const objects = await getObjects(cluster, refs, signal);
  const lives = new Map(refs.map((ref, index) => [ref, objects[index]]));
  return mapInSlices(pasts, (past) => {
    const live = lives.get(past.ref) ?? null;
    if (past.action !== 'unknown' || !lives.has(past.ref)) return { past, live };
    const sighting = sightings.get(refKey(past.ref));
    const seen = sighting === undefined ? live && maskSecret(live) : sighting;
    return { past: inferOutcome(past, seen, lastSign), live };
  });
}

function holdsOthers({ ref }: Change): boolean {
  return isAmong(ref, KINDS_WITH_CONTENTS);
}

/** Namespaces and CRDs come back before what they hold, and go after it. */
function inStages(changes: readonly Change[]): Stage[] {
  const first = changes.filter((change) => holdsOthers(change) && change.type === 'restore');
  const last = changes.filter((change) => holdsOthers(change) && change.type === 'delete');
  const rest = changes.filter((change) => !holdsOthers(change));
  const stages = stagesFor([first, withNeeds(rest, first)]).map(asRequired);
  return last.length > 0 ? [...stages, writeStage(last)] : stages;
}

function withNeeds(changes: readonly Change[], holders: readonly Change[]): Change[] {
  const namespaces = new Map<string | undefined, string>();
  const kinds = new Map<string, string>();
  for (const holder of holders) {
    if (holder.type !== 'restore' || holder.before) continue;
    const { object, ref } = holder;
    if (isKind(object, CRD))
      kinds.set(`${object.spec.names.kind}.${object.spec.group}`, describeRef(ref));
    else namespaces.set(ref.name, describeRef(ref));
  }
  return changes.map((change) => ({
    ...change,
    needs: namespaces.get(change.ref.namespace) ?? kinds.get(groupKind(change.ref)),
  }));
}
