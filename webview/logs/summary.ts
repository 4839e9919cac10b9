import { count } from '../../src/ops/model/words';
import type { Sources } from './sources';

export interface ViewState {
  readonly sources: Sources;
  readonly following: boolean;
  readonly previous: boolean;
  readonly shown: number;
  readonly kept: number;
  readonly dropped: number;
  /** Why the reading is over, if it is. */
  readonly stopped?: string;
}

export type Activity =
  'Connecting' | 'Following' | 'Paused' | 'Waiting' | 'Reconnecting' | 'Ended' | 'Stopped';

export function activityOf({ sources, following, previous, stopped }: ViewState): Activity {
  const states = new Set(sources.all.map(({ state }) => state));
  if (stopped) return 'Stopped';
  if (!sources.listed) return 'Connecting';
  if (states.has('reconnecting')) return 'Reconnecting';
  if (states.has('streaming')) return following ? 'Following' : 'Paused';
  if (states.has('waiting') || (states.size === 0 && !previous)) return 'Waiting';
  return states.has('failed') ? 'Stopped' : 'Ended';
}

/** What the reader must know in order to trust what is shown. */
export function problemOf({ sources, stopped }: ViewState): string | undefined {
  const troubled = sources.all.find(({ state }) => state === 'reconnecting' || state === 'failed');
  return stopped ?? sources.problem ?? troubled?.reason;
}

export function countsOf({ shown, kept }: ViewState): string {
  return shown === kept
    ? count(kept, 'line')
    : `${shown.toLocaleString('en-US')} of ${count(kept, 'line')}`;
}

/** Why there is nothing to see, if that is so. */
export function emptinessOf(state: ViewState): string | undefined {
  const { sources, shown, kept, previous } = state;
  if (shown > 0 || !sources.listed || problemOf(state)) return undefined;
  if (kept > 0) return 'No line matches the filter.';
  if (sources.all.length === 0)
    return 'No pod or container matches. Logs will appear when one does.';
  if (previous)
    return activityOf(state) === 'Ended'
      ? 'There is no previous instance: nothing has restarted.'
      : undefined;
  const waiting = sources.all.find(({ state, reason }) => state === 'waiting' && reason);
  return waiting
    ? `Container ${waiting.container} is not running: ${waiting.reason ?? ''}.`
    : 'No output in this range yet.';
}
