import type { Lookup, LookupResult } from '../cluster';
import type { OpsError, Ref } from '../model';
import type { Observer } from './observer';
import type { SyncStatus } from './sync-status';

export interface MemberSyncStatus {
  readonly ref: Ref;
  readonly state: SyncStatus['state'] | 'orphaned';
  readonly live?: LookupResult;
  /** Why its state is unknown. */
  readonly error?: string;
  readonly isHook?: true;
}

/** What an apply of an environment would change. */
export interface DriftSurvey {
  readonly members: readonly MemberSyncStatus[];
  /** The kinds in which orphans could not be looked for. */
  readonly unread: readonly string[];
  /** What is wrong with it as a whole, though each object may be well. */
  readonly fault?: string;
  /** Why it cannot be compared at all. */
  readonly error?: OpsError;
  /** A part of it has yet to be compared. */
  readonly isChecking: boolean;
}

/** Gives a function that answers at once with what is known. `edition` counts the edits of the source. */
export type Surveyor = (observer: Observer) => (lookup: Lookup, edition: number) => DriftSurvey;

export function withoutMembers(error: OpsError | undefined): DriftSurvey {
  return { members: [], unread: [], error, isChecking: !error };
}
