import { count } from '../../src/ops/model/words';
import type { LogState, Range } from './protocol';

export interface ViewState extends LogState, Range {
  readonly following: boolean;
}

export type Activity =
  'Connecting' | 'Following' | 'Paused' | 'Waiting' | 'Reconnecting' | 'Ended' | 'Stopped';

export function activityOf(state: ViewState): Activity {
  const { sources, listed, following, previous, stopped, ending } = state;
  const states = new Set(sources.map(({ state }) => state));
  if (stopped) return 'Stopped';
  if (!listed) return 'Connecting';
  if (states.has('reconnecting')) return 'Reconnecting';
  if (states.has('streaming')) return following ? 'Following' : 'Paused';
  if (states.has('waiting') || (states.size === 0 && !previous && !ending)) return 'Waiting';
  return states.has('failed') ? 'Stopped' : 'Ended';
}

/** What the reader must know in order to trust what is shown. */
export function problemOf({ sources, problem, stopped }: ViewState): string | undefined {
  const troubled = sources.find(({ state }) => state === 'reconnecting' || state === 'failed');
  return stopped ?? problem ?? troubled?.reason;
}

export function countsOf({ shown, kept }: ViewState): string {
  return shown === kept
    ? count(kept, 'line')
    : `${shown.toLocaleString('en-US')} of ${count(kept, 'line')}`;
}

/** The older lines that the view lacks. Those left on the server matter only to a filter. */
export function omissionOf(state: ViewState): { text: string; hint: string } | undefined {
  const { dropped, shown, kept, isTailReached } = state;
  if (dropped > 0)
    return {
      text: `${count(dropped, 'older line')} dropped`,
      hint: 'The limits are the settings kubeops.logs.maxLines and maxMegabytes.',
    };
  return isTailReached && shown < kept
    ? { text: 'older lines not read', hint: blindSpotOf(state) }
    : undefined;
}

/** Why there is nothing to see, if that is so. */
export function emptinessOf(state: ViewState): string | undefined {
  const { sources, listed, shown, kept, previous, ending } = state;
  if (shown > 0 || !listed || problemOf(state)) return undefined;
  if (kept > 0) return ['No line matches the filter.', blindSpotOf(state)].join(' ').trim();
  if (sources.length === 0 && ending) return `${ending} Its pods are gone, and so are their logs.`;
  if (sources.length === 0) return 'No pod or container matches. Logs will appear when one does.';
  if (previous)
    return activityOf(state) === 'Ended'
      ? 'There is no previous instance: nothing has restarted.'
      : undefined;
  const waiting = sources.find(({ state, reason }) => state === 'waiting' && reason);
  return waiting
    ? `Container ${waiting.container} is not running: ${waiting.reason ?? ''}.`
    : 'No output in this range yet.';
}

/** What a filter has not seen. */
function blindSpotOf({ dropped, isTailReached, tailLines = 0 }: ViewState): string {
  if (dropped > 0)
    return `It did not search the ${count(dropped, 'older line')} that the view dropped.`;
  if (!isTailReached) return '';
  return `Only the last ${count(tailLines, 'line')} of each container were read: choose a longer tail.`;
}
