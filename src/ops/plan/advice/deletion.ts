import { controllerOf, describeRef, isSecret } from '../../model';
import { changesOf, deletedBy } from '../plan';
import { secretLost } from '../undo/past';
import type { Adviser } from './adviser';

export const lostSecret: Adviser = {
  isForReview: true,
  notices: (plan) =>
    // Helm keeps the values of earlier revisions itself.
    (changesOf(plan).some((each) => each.type === 'release' && each.after) ? [] : deletedBy(plan))
      .filter(({ ref, isReplaced }) => isSecret(ref) && !isReplaced)
      .map(({ ref }) => ({
        code: 'SecretLost',
        ref,
        message: secretLost(ref),
      })),
};

/** Why a deletion may not be the end of an object. */
export const deletionEffects: Adviser = {
  isForReview: true,
  notices: (plan) =>
    deletedBy(plan).flatMap(({ ref, object: { metadata } }) => {
      const { deletionTimestamp, finalizers = [] } = metadata;
      if (deletionTimestamp) {
        const held =
          finalizers.length > 0 ? `, and waits for its finalizers: ${finalizers.join(', ')}` : '';
        return {
          code: 'AlreadyDeleting',
          ref,
          message: `${describeRef(ref)} is already being deleted${held}.`,
        };
      }
      const owner = controllerOf(metadata);
      if (!owner) return [];
      const message = `${describeRef(ref)} belongs to ${owner.kind} ${owner.name}, which may replace it.`;
      return { code: 'Controlled', ref, message };
    }),
};
