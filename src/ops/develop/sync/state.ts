import type { Feed } from '../../cluster';
import { count, messageWithHint, type OpsError, type Pod } from '../../model';

export interface PodProgress {
  readonly pod: string;
  readonly isBusy: boolean;
  readonly problem?: OpsError;
  readonly commandFailure?: string;
}

export interface SyncState {
  /** `current` is said only when every pod is known to have the folder's files. */
  readonly type: 'current' | 'syncing' | 'waiting' | 'failed';
  /** A few words, for the status bar. */
  readonly headline: string;
  /** Whole sentences, on what went wrong or is awaited. */
  readonly reasons: readonly string[];
}

interface SyncFacts {
  readonly feed: Feed<Pod>;
  /** The pods in which the container runs. */
  readonly runs: readonly PodProgress[];
  readonly isReading: boolean;
  readonly isEmpty: boolean;
  readonly folderProblem?: OpsError;
}

export function syncStateOf(facts: SyncFacts): SyncState {
  const { feed, runs, isReading, isEmpty, folderProblem } = facts;
  const state = (type: SyncState['type'], headline: string, ...reasons: string[]) => ({
    type,
    headline,
    reasons,
  });
  if (folderProblem) return state('failed', 'sync failed', messageWithHint(folderProblem));
  if (isReading || feed.state === 'loading' || runs.some(({ isBusy }) => isBusy))
    return state('syncing', 'syncing');
  const problems = runs.flatMap(({ problem }) => (problem ? messageWithHint(problem) : []));
  if (problems.length > 0)
    return state(
      'failed',
      `${problems.length} of ${count(runs.length, 'pod')} not in sync`,
      ...new Set(problems),
    );
  const failures = runs.flatMap(({ pod, commandFailure }) =>
    commandFailure ? `${pod}: ${commandFailure}` : [],
  );
  if (failures.length > 0) return state('failed', 'command failed', ...failures);
  if (isEmpty)
    return state(
      'waiting',
      'no files to sync',
      'The folder is empty, or .gitignore or .dockerignore excludes each file in it.',
    );
  if (feed.error)
    return state(
      'waiting',
      'pods unknown',
      `New pods cannot be seen. ${messageWithHint(feed.error)}`,
    );
  const live = [...feed.items.values()].filter(
    ({ metadata, status }) =>
      !metadata.deletionTimestamp && !['Succeeded', 'Failed'].includes(status?.phase ?? ''),
  );
  if (runs.length === 0)
    return state('waiting', 'no pod runs', 'Each pod gets the files when its container starts.');
  if (live.length > runs.length)
    return state(
      'waiting',
      `${runs.length} of ${count(live.length, 'pod')} in sync`,
      'The others get the files when their containers start.',
    );
  return state('current', `${count(runs.length, 'pod')} in sync`);
}
