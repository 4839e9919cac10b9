import { describeUnread, lookUpOnce, namedKey } from '../../cluster';
import { usersOf, type Referrer } from '../../around';
import {
  describeRef,
  isAmong,
  listSome,
  NAMESPACE,
  NODE,
  type Notice,
  type Ref,
} from '../../model';
import { kindsReferringTo, referencesOf } from '../../relations';
import { changesOf, deletedBy, isDeletion, type Plan } from '../plan';
import type { Adviser } from './adviser';

/** What still names an object that is to be deleted, whether or not a pod of it is running. */
export const inUse: Adviser = {
  isForReview: true,
  async notices(plan, signal) {
    const going = deletedBy(plan)
      .flatMap(({ ref, isReplaced }) => (isReplaced ? [] : ref))
      .filter((ref) => !isAmong(ref, [NODE, NAMESPACE]) && kindsReferringTo(ref).length > 0);
    if (going.length === 0) return [];
    const { found: usersOfOne, unread } = await lookUpOnce(plan.cluster, signal, (lookup) =>
      usersOf(going, lookup),
    );
    const staysWith = usesAfter(plan);
    const notices = going.flatMap((ref): Notice[] => {
      const users = usersOfOne(ref).filter((user) => staysWith(user, ref));
      if (users.length === 0) return [];
      const names = listSome(users.map(({ named }) => `${named.kind} ${named.name}`));
      return [{ code: 'InUse', ref, message: `${describeRef(ref)} is still used by ${names}.` }];
    });
    const gap = describeUnread({ unread });
    return gap
      ? [...notices, { code: 'UsersUnknown', message: `Other objects may still use it. ${gap}` }]
      : notices;
  },
};

/** The same plan may delete a user, or write it without the reference. */
function usesAfter(plan: Plan): (user: Referrer, used: Ref) => boolean {
  const changes = new Map(changesOf(plan).map((change) => [namedKey(change.ref), change]));
  return ({ named }, used) => {
    const change = changes.get(namedKey(named));
    if (change && isDeletion(change)) return false;
    const written =
      change?.type === 'helmEffect' ? change.after : change && 'object' in change && change.object;
    return !written || referencesOf(written).some(({ to }) => namedKey(to) === namedKey(used));
  };
}
