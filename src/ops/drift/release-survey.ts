// How an environment of a chart stands. It is rendered again only when its source or its release changes.
import type { Lookup } from '../cluster';
import { RECORD_TYPES, recordSelection } from '../helm';
import type { KubeObject, ReleaseName } from '../model';
import { differsFromChart, type Wanted } from './chart-member';
import { readWants, type ChartSource, type ChartWants } from './chart-wants';
import { canCheck, Memo } from './memo';
import { withoutMembers, type MemberSyncStatus, type Surveyor } from './survey';

const COMPARED = new WeakMap<Wanted, { live: KubeObject; differs: boolean }>();

export function surveyRelease(
  release: ReleaseName,
  folder: string,
  planUpgrade: ChartSource['planUpgrade'],
): Surveyor {
  const check = (signal: AbortSignal) => readWants({ release, folder, planUpgrade }, signal);
  return (observer) => {
    const memo = new Memo<ChartWants>(observer);
    return (lookup, edition) => {
      const basis = [edition, ...recordVersions(release, lookup)].join();
      const { value, error, isChecking } = memo.get({ basis, check }, canCheck(lookup));
      if (!value) return withoutMembers(error);
      return { members: membersOf(value, lookup), unread: [], fault: value.fault, isChecking };
    };
  };
}

/** Every run of helm writes or deletes a record, whoever starts it. */
function recordVersions(release: ReleaseName, lookup: Lookup): string[] {
  return RECORD_TYPES.flatMap((type) => {
    const { items } = lookup.watch({ ...recordSelection(type, release), metadataOnly: true });
    return [...items.values()].map(({ metadata }) => metadata.resourceVersion ?? '');
  }).sort();
}

function membersOf(wants: ChartWants, lookup: Lookup): MemberSyncStatus[] {
  const { members, changedHooks, orphans } = wants;
  const get = lookup.each([...members.map(({ ref }) => ref), ...orphans]);
  const standingOf = (member: (typeof members)[number]): MemberSyncStatus => {
    const { ref } = member;
    const live = get(ref);
    if (live === undefined)
      return { ref, state: 'unknown', error: lookup.unread.get(ref.kind)?.message };
    return { ref, live, state: !live ? 'absent' : differs(live, member) ? 'differs' : 'inSync' };
  };
  return [
    ...members.map(standingOf),
    ...changedHooks.map(
      ({ ref, before }) => ({ ref, state: 'differs', live: before, isHook: true }) as const,
    ),
    ...orphans
      .map((ref) => ({ ref, state: 'orphaned', live: get(ref) }) as const)
      .filter(({ live }) => live !== null),
  ];
}

function differs(live: KubeObject, wanted: Wanted): boolean {
  let known = COMPARED.get(wanted);
  if (known?.live !== live) known = { live, differs: differsFromChart(live, wanted) };
  COMPARED.set(wanted, known);
  return known.differs;
}
