// How an environment of manifests stands: its source's objects, and the other members of its ApplySet.
import { isForbidden, type Lookup } from '../cluster';
import { differences, isStatus, ownersOf, valueIn, type Difference } from '../fields';
import type { ResolvedManifest } from '../manifest';
import {
  CONFIG_MAP,
  controllerOf,
  FIELD_MANAGER,
  groupKind,
  refKey,
  refOf,
  sameKind,
  type ApplySet,
} from '../model';
import {
  membersAmong,
  memberSearches,
  parentRef,
  readParent,
  scopeOf,
  type MemberSearch,
} from '../plan';
import { canCheck, Memo } from './memo';
import { SyncStatuses, type Followed, type IsAlike } from './sync-statuses';
import { withoutMembers, type MemberSyncStatus, type Surveyor } from './survey';

const CONCURRENCY = 16;
/** Those whose fields an apply may remove. */
const OWN_MANAGERS = [FIELD_MANAGER, 'kubectl-client-side-apply'];

type Searches = Awaited<ReturnType<typeof memberSearches>>;

export function surveyManifests(
  set: ApplySet,
  readSource: (signal: AbortSignal) => Promise<readonly ResolvedManifest[]>,
): Surveyor {
  return (observer) => {
    const { cluster } = observer;
    const home = parentRef(cluster, set);
    const source = new Memo<readonly ResolvedManifest[]>(observer);
    const places = new Memo<Searches>(observer);
    const syncStatuses = new SyncStatuses(observer, differsOnlyInOthersKeys, CONCURRENCY);
    return (lookup, edition) => {
      const parent = lookup.each([home])(home);
      // Where an object belongs depends on the kinds that are served.
      const kinds = cluster.discovery.known.length;
      const read = source.get(
        { basis: `${edition} ${kinds}`, check: readSource },
        canCheck(lookup),
      );
      if (!read.value) return withoutMembers(read.error);

      const refs = read.value.map(({ ref }) => ref);
      const scope = scopeOf(refs);
      const check = async (signal: AbortSignal) =>
        memberSearches(cluster, set, await readParent(cluster, set, signal), scope, signal);
      const basis = JSON.stringify([parent?.metadata.resourceVersion, scope, kinds]);
      const where = places.get({ basis, check }, canCheck(lookup));
      if (!where.value) return withoutMembers(where.error);

      const { members, refused } = membersIn(where.value.searches, set, lookup);
      const names = new Set(refs.map(refKey));
      const orphans = members
        .map((live) => ({ ref: refOf(cluster.alias, live), state: 'orphaned' as const, live }))
        .filter(({ ref, live }) => !names.has(refKey(ref)) && !controllerOf(live.metadata));
      const followed = syncStatuses.of(read.value, lookup);
      return {
        members: [...followed.map(memberOf), ...orphans],
        unread: [...new Set([...where.value.silent, ...refused])].sort(),
        isChecking:
          read.isChecking || where.isChecking || followed.some(({ syncStatus }) => !syncStatus),
      };
    };
  };
}

function membersIn(searches: readonly MemberSearch[], set: ApplySet, lookup: Lookup) {
  const lists = searches.map((search) => ({ search, feed: lookup.watch(search) }));
  return {
    members: membersAmong(
      set,
      lists.flatMap(({ feed }) => [...feed.items.values()]),
    ),
    refused: lists
      .filter(({ search, feed }) => isForbidden(feed) && !search.isLongShot)
      .map(({ search }) => groupKind(search.type)),
  };
}

function memberOf({ resolved: { ref }, live, syncStatus }: Followed): MemberSyncStatus {
  if (!syncStatus) return { ref, live, state: 'unknown', error: 'Being checked' };
  const error = syncStatus.state === 'unknown' ? syncStatus.error.message : undefined;
  return { ref, live, state: syncStatus.state, error };
}

/**
 * A heartbeat or a lock changes all the time, in a key that an apply leaves alone. Of any other field,
 * only the server can say whether it is part of a value that an apply replaces whole.
 */
const differsOnlyInOthersKeys: IsAlike = (before, after, written) => {
  const isOthersKey = ({ steps }: Difference) =>
    (/^f:metadata f:(annotations|labels) /.test(steps.join(' ')) ||
      (sameKind(after, CONFIG_MAP) && steps[0] === 'f:data')) &&
    valueIn(written, steps) === undefined &&
    [before, after].every((each) =>
      ownersOf(each, steps).every((owner) => !OWN_MANAGERS.includes(owner)),
    );
  return differences(before, after).every(
    (each) => (isStatus(each) && !('status' in written)) || isOthersKey(each),
  );
};
