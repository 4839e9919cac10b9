// How an application's environment stands: what an apply would change, and how its objects are.
import type { Row } from '../browse';
import type { Cluster, Freshness, LookupSnapshot } from '../cluster';
import type { Health, HealthState } from '../health';
import type { Disposable } from '../model';
import { Observer } from './observer';
import type { DriftSurvey, MemberSyncStatus, Surveyor } from './survey';

const WORST_FIRST: readonly HealthState[] = ['failed', 'progressing', 'terminating', 'unknown'];

interface MemberStatus extends MemberSyncStatus {
  /** With its verdict. Null if it is not there, and undefined if that is not known. */
  readonly row?: Row | null;
  readonly health?: Health;
}

export interface ApplicationStatus extends DriftSurvey {
  /** The worst of its objects', where one that is absent counts as unknown. */
  readonly health: HealthState;
  readonly members: readonly MemberStatus[];
  /** Unless it is live, the health is unknown and no member is in sync. */
  readonly freshness: Freshness;
  /** The first verdict on some of its objects is on its way. */
  readonly isJudging: boolean;
}

interface Following {
  readonly signal: AbortSignal;
  /** Says that the source has changed. */
  readonly onDidEdit?: (listener: () => void) => Disposable;
  /** For a single answer, which must not lag behind a write that was just made. */
  readonly isPrivate?: boolean;
}

/** Gives `show` each new status, until that returns something. */
export async function followApplication<R>(
  cluster: Cluster,
  surveyor: Surveyor,
  show: (status: ApplicationStatus) => R | undefined,
  { signal, onDidEdit, isPrivate }: Following,
): Promise<R> {
  const observer = new Observer(cluster, { isPrivate });
  const survey = surveyor(observer);
  let edition = 0;
  const editing = onDidEdit?.(() => {
    edition++;
    observer.wake();
  });
  try {
    return await observer.until(
      (lookup) => survey(lookup, edition),
      (looked) => show(statusOf(looked, observer)),
      signal,
    );
  } finally {
    editing?.dispose();
    observer.dispose();
  }
}

/** The first status that is whole, or that says why there can be none. Rejects if the source is at fault. */
export function readApplication(
  cluster: Cluster,
  surveyor: Surveyor,
  signal: AbortSignal,
): Promise<ApplicationStatus> {
  const decide = (status: ApplicationStatus) => {
    if (status.freshness.state !== 'live') return status;
    if (status.error) throw status.error;
    return status.isChecking || status.isJudging ? undefined : status;
  };
  return followApplication(cluster, surveyor, decide, { signal, isPrivate: true });
}

function statusOf(
  { found, freshness }: LookupSnapshot<DriftSurvey>,
  observer: Observer,
): ApplicationStatus {
  const isLive = freshness.state === 'live';
  const members = found.members.map((member): MemberStatus => {
    const { live, state } = member;
    return {
      ...member,
      ...(live ? observer.judge(live, freshness) : { row: live }),
      ...(!isLive && state === 'inSync' && { state: 'unknown', error: 'Not up to date' }),
    };
  });
  const states = new Set(
    members
      .filter(({ state, isHook }) => state !== 'orphaned' && !isHook)
      .map(({ health }) => health?.state ?? 'unknown'),
  );
  const { isJudging } = observer;
  if (found.fault) states.add('failed');
  if (found.error || found.isChecking || isJudging) states.add('unknown');
  const health = isLive ? (WORST_FIRST.find((state) => states.has(state)) ?? 'ready') : 'unknown';
  return { ...found, health, members, freshness, isJudging };
}
