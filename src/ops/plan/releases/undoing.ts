// How an undo differs from the rollback or the uninstall that carries it out.
import { ownersOf } from '../../fields';
import { describeRef, listSome, refKey, type Notice } from '../../model';
import type { Change, HelmEffect } from '../change';
import { changesOf, mapChanges, type Plan } from '../plan';
import { holdsData } from '../pruning';
import { describeLoss, mayHaveChanged, type PastCommit, type UndoPlan } from '../undo';
import { helmManagersOf, withFormerValues } from './fields';

export interface Undoing {
  readonly commit: PastCommit;
  /** It goes to the very revision before the commit. */
  readonly isExact: boolean;
}

/** By `refKey`: the objects that are not the undone change's own work. */
export function thereBefore({ commit }: Undoing): Set<string> {
  // The journal has null for an object that was absent. One that a hook deleted first has been
  // `created`, and was there all the same.
  return new Set(commit.changes.flatMap(({ ref, before }) => (before === null ? [] : refKey(ref))));
}

/** Keeps what no revision holds: the values that others had set. */
export function asUndo(plan: Plan, { commit, isExact }: Undoing): UndoPlan {
  const { id, title, changes } = commit;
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
    ...(plan.orphans ?? []).filter(({ fate }) => fate !== 'pruned'),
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
      ...[...(left.length > 0 ? [message] : []), ...losses].map((each): Notice => ({
        code: 'NotUndone',
        message: each,
      })),
    ],
  };
}
