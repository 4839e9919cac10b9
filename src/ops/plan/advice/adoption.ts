import { describeRef } from '../../model';
import { changesOf } from '../plan';
import type { Adviser } from './adviser';

export const adoption: Adviser = {
  isForReview: false,
  notices: (plan) =>
    changesOf(plan)
      .filter((change) => change.type === 'apply' && change.adopt)
      .map(({ ref }) => ({
        code: 'Adopted',
        ref,
        message: `${describeRef(ref)} was last applied with client-side kubectl apply. If that set a field which this manifest lacks, the field is removed.`,
      })),
};
