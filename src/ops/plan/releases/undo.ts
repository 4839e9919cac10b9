import { isDeepStrictEqual } from 'node:util';
import type { Cluster } from '../../cluster';
import { ownersOf } from '../../fields';
import { readRecord, type Helm, type ReleaseRecord, type ReleaseRevision } from '../../helm';
import {
  describeRef,
  listSome,
  OpsError,
  qualifiedName,
  refKey,
  type KubeObject,
  type Ref,
} from '../../model';
import type { Change, HelmEffect } from '../change';
import { changesOf, mapChanges, type Plan } from '../plan';
import { holdsData } from '../pruning';
import {
  describeLoss,
  mayHaveChanged,
  type PastChange,
  type PastCommit,
  type UndoPlan,
} from '../undo';
import { helmManagersOf, withFormerValues } from './fields';
import type { ReleaseOptions } from './run';
import { lastDeployed, stateOf, type ReleaseTarget } from './state';
import { planReleaseRollback, planUninstall } from './withdraw';

export interface ReleaseUndoOptions extends Pick<ReleaseOptions, 'forceConflicts' | 'pruneKinds'> {
  readonly helm: Helm;
}

/** Takes back a run of helm by another. `past` is the commit's change to the release itself. */
export async function planReleaseUndo(
  cluster: Cluster,
  commit: PastCommit,
  past: PastChange,
  { helm, forceConflicts, pruneKinds }: ReleaseUndoOptions,
  signal: AbortSignal,
): Promise<Plan> {
  const { title, changes } = commit;
  if (past.action === 'deleted')
    throw new OpsError(
      'Blocked',
      `"${title}" cannot be undone: the release's history went with it.`,
    );
  const { name, namespace = '' } = past.ref;
  const target: ReleaseTarget = { cluster, helm, name, namespace };
  const { revisions, record } = await stateOf(target, signal);
  const refusal = (why: string) =>
    new OpsError('Conflict', `"${title}" was not undone: ${why}.`, {
      cluster: cluster.alias,
      hint: `Roll release ${qualifiedName(target)} back, or uninstall it.`,
    });
  const made = revisionMadeBy(past, revisions);
  if (!made) throw refusal('no revision of the release is known to come from it');
  // A later change that was itself undone has left a revision with the same content.
  const contentOf = (each?: ReleaseRecord) => [each?.manifest, each?.config];
  const isSame = isDeepStrictEqual(
    contentOf(await readRecord(cluster, made, signal)),
    contentOf(record),
  );
  if (!isSame || revisions.at(-1)?.status === 'uninstalled')
    throw refusal('the release has been changed since');

  const earlier = revisions.slice(0, revisions.indexOf(made));
  const {
    revision: found,
    deployed = await lastDeployed(target, earlier, signal),
  }: Partial<KubeObject> = past.before ?? {};
  const toRevision = typeof deployed === 'number' ? deployed : undefined;
  const there = new Set(changes.filter(wasThereBefore).map(({ ref }) => refKey(ref)));
  const undoing = {
    wasThere: (ref: Ref) => there.has(refKey(ref)),
    complete: (plan: Plan) => completed(plan, commit, found === toRevision),
  };
  return toRevision === undefined
    ? planUninstall(target, { undoing, pruneKinds, keepHistory: earlier.length > 0 }, signal)
    : planReleaseRollback(target, { undoing, pruneKinds, toRevision, forceConflicts }, signal);
}

/** A number alone does not tell: someone may have uninstalled the release, and installed their own. */
function revisionMadeBy(past: PastChange, revisions: readonly ReleaseRevision[]) {
  const { fieldManager, before, after } = past;
  if (fieldManager) return revisions.find(({ creator }) => creator === fieldManager);
  // The journal of 0.2.0 has the record's uid instead. Of a failed run, it has only that of the one before.
  const indexOf = (standIn: PastChange['after']) =>
    revisions.findIndex(({ uid }) => uid !== undefined && uid === standIn?.metadata.uid);
  if (after) return revisions[indexOf(after)];
  const next = indexOf(before) < 0 ? undefined : revisions[indexOf(before) + 1];
  return next?.status === 'deployed' ? undefined : next;
}

/** Of what helm touches, the journal keeps no content. It has null for an object that was absent. */
function wasThereBefore({ before }: PastChange): boolean {
  // One that a hook deleted first has been `created`, and was there all the same.
  return before !== null;
}

/** Keeps what no revision holds: the values that others had set. `isExact` goes to the very revision before. */
function completed(plan: Plan, { id, title, changes }: PastCommit, isExact: boolean): UndoPlan {
  const pasts = new Map(changes.toReversed().map((past) => [refKey(past.ref), past]));
  const restoring = (effect: HelmEffect): HelmEffect => {
    const { before, after } = effect;
    const wasNotReached = pasts.get(refKey(effect.ref))?.action === 'skipped';
    if (isExact && wasNotReached && before && after && !effect.hook && !effect.isReplaced)
      return { ...effect, after: before, conflicts: undefined, isLeftAlone: true };
    const restored = pasts
      .get(refKey(effect.ref))
      ?.overwritten?.filter(
        ({ steps }) =>
          before && ownersOf(before, steps).some((each) => helmManagersOf(before).includes(each)),
      );
    return after && restored?.length
      ? { ...effect, restored, after: withFormerValues(after, restored) }
      : effect;
  };
  const written = new Set(changesOf(plan).map(({ ref }) => refKey(ref)));
  // The change made or altered these, and the undo does not touch them.
  const left = [
    ...(plan.pruning?.orphans ?? []).filter(({ fate }) => fate !== 'pruned'),
    ...changes.filter(({ type, ref }) => type === 'delete' && !written.has(refKey(ref))),
  ]
    .map(({ ref }) => ref)
    .filter((ref) => mayHaveChanged(pasts.get(refKey(ref))?.action ?? 'unknown'));
  const message = `The change to ${listSome(left.map(describeRef))} is not undone.`;
  const losses = changesOf(plan).flatMap((change) => {
    if (change.type !== 'helmEffect' || change.before || !change.after) return [];
    const wasDeleted = pasts.get(refKey(change.ref))?.action === 'deleted';
    return (wasDeleted && holdsData(change.after) && describeLoss(change.ref, change.after)) || [];
  });
  const amend = (change: Change) => (change.type === 'helmEffect' ? restoring(change) : change);
  return {
    ...mapChanges(plan, amend),
    verb: 'undo',
    title: `Undo "${title}"`,
    undoes: id,
    leaves: left.length,
    notices: [
      ...(plan.notices ?? []),
      ...[...(left.length > 0 ? [message] : []), ...losses].map((each) => ({
        code: 'NotUndone',
        message: each,
      })),
    ],
  };
}
