import { getObjects, selectionOf, type Cluster } from '../../cluster';
import { healthOf } from '../../health';
import {
  CRD,
  describeRef,
  groupKind,
  isAmong,
  isKind,
  KINDS_WITH_CONTENTS,
  listSome,
  NAMESPACE,
  OpsError,
  sameKind,
  timeSlicer,
  type KubeObject,
  type Outcome,
} from '../../model';
import type { Change } from '../change';
import type { Plan, Stage } from '../plan';
import { invert, type Inverse, type UndoConflict } from './inverse';
import { isChanging, type PastChange } from './past';

/** One commit, as the journal has it. */
export interface PastCommit {
  readonly id: string;
  readonly title: string;
  readonly changes: readonly PastChange[];
  /** For each object that an undo has created again since: its new UID, by its former one. */
  readonly successors: ReadonlyMap<string, string>;
}

export interface UndoPlan extends Plan {
  /** The id of the commit that it takes back. */
  readonly undoes: string;
}

/** The `result` of the `Conflict` with which an undo is refused. */
export interface UndoRefusal {
  readonly conflicts: readonly UndoConflict[];
}

/** What goes with an object, and may have come long after the change that created it. */
const SWEPT: Record<string, string | undefined> = {
  [groupKind(NAMESPACE)]: 'everything in it, also what others have added since',
  [groupKind(CRD)]: 'every object of its kind, also what others have added since',
  PersistentVolumeClaim: "its volume's data, unless that volume is retained",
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
  const warnings = [...new Set(inverses.flatMap(({ warning }) => warning ?? []))];
  const changes = inverses.flatMap(({ change }) => change ?? []);
  if (changes.length === 0) {
    const why = warnings.slice(0, 3).join(' ') || 'It changed nothing.';
    throw new OpsError('Blocked', `There is nothing to undo of "${commit.title}". ${why}`, {
      cluster: cluster.alias,
    });
  }
  return {
    cluster,
    verb: 'undo',
    title: `Undo "${commit.title}"`,
    undoes: commit.id,
    stages: inStages(cluster, changes),
    warnings: [...warnings, ...changes.flatMap(sweepWarning)],
    validate: changes.length > 1,
  };
}

async function invertAll(
  cluster: Cluster,
  { changes, successors }: PastCommit,
  signal: AbortSignal,
): Promise<Inverse[]> {
  const made = changes
    .filter(({ action }) => isChanging(action) || action === 'unknown')
    .map((past) => ({ ...past, ref: { ...past.ref, cluster: cluster.alias } }));
  const objects = await getObjects(
    cluster,
    made.map(({ ref }) => ref),
    signal,
  );
  const deleted = new Set(
    made.filter(({ action }) => action === 'deleted').map(({ before }) => before?.metadata.uid),
  );
  const isHeir = (uid: string | undefined, live: KubeObject): boolean =>
    uid !== undefined && (uid === live.metadata.uid || isHeir(successors.get(uid), live));
  const inverses: Inverse[] = [];
  const pause = timeSlicer();
  for (const [index, past] of made.entries()) {
    await pause();
    const live = objects[index] ?? null;
    const resource = live && (await cluster.discovery.find(past.ref, signal));
    const isSame = live !== null && isHeir((past.after ?? past.before)?.metadata.uid, live);
    const statusIsApart = resource?.subresources.includes('status') ?? true;
    inverses.push(invert(past, { live, isSame, statusIsApart, deleted }));
  }
  return inverses;
}

function holdsOthers({ ref }: Change): boolean {
  return isAmong(ref, KINDS_WITH_CONTENTS);
}

function sweepWarning({ type, ref, before }: Change): string[] {
  const contents = type === 'delete' && before && SWEPT[groupKind(ref)];
  return contents ? [`Deleting ${describeRef(ref)} deletes ${contents}.`] : [];
}

/** Namespaces and definitions come back before what they hold, and go after it. */
function inStages(cluster: Cluster, changes: readonly Change[]): Stage[] {
  const first = changes.filter((change) => holdsOthers(change) && change.type === 'restore');
  const last = changes.filter((change) => holdsOthers(change) && change.type === 'delete');
  const rest = changes.filter((change) => !holdsOthers(change));
  const stages: Stage[] = [
    {
      changes: first,
      required: true,
      settle: (outcomes, signal) => untilServed(cluster, outcomes, signal),
    },
    {
      changes: rest.map((change) => ({ ...change, needs: neededBy(change, first) })),
      required: true,
    },
    { changes: last },
  ];
  return stages.filter((stage) => stage.changes.length > 0);
}

function neededBy({ ref }: Change, holders: readonly Change[]): string | undefined {
  const holds = (object: KubeObject) =>
    isKind(object, CRD)
      ? `${object.spec.names.kind}.${object.spec.group}` === groupKind(ref)
      : object.metadata.name === ref.namespace;
  const holder = holders.find(
    (change) => change.type === 'restore' && !change.before && holds(change.object),
  );
  return holder && describeRef(holder.ref);
}

async function untilServed(
  cluster: Cluster,
  outcomes: readonly Outcome[],
  signal: AbortSignal,
): Promise<void> {
  const isReady = (items: ReadonlyMap<string, KubeObject>) =>
    [...items.values()].some((object) => healthOf(object).state === 'ready') || undefined;
  for (const { ref } of outcomes) {
    if (sameKind(ref, CRD)) await cluster.store.until(selectionOf(ref), isReady, signal);
  }
}
