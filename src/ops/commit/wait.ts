import {
  groupBy,
  OpsError,
  refKey,
  toOpsError,
  withDeadline,
  type Outcome,
  type Ref,
} from '../model';
import type { Plan } from '../plan';
import { awaitRecordingJobs } from '../stream';
import type { RunOptions } from './run';

/** One limit covers both the write and the wait, so it counts from the start of the write. */
interface TimeLimit {
  readonly seconds: number;
  readonly since: number;
}

export function withTimeLimit<T>(
  { seconds, since }: TimeLimit,
  { cluster }: Plan,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const late = () =>
    new OpsError('Timeout', `Timed out after ${seconds} s.`, { cluster: cluster.alias });
  return withDeadline(
    Math.max(0, seconds - (performance.now() - since) / 1000),
    late,
    signal,
    work,
  );
}

/** Waits for each object as long as its own timeout says, or else `limit`. The first failure ends it all. */
export async function wait(
  plan: Plan,
  outcomes: Outcome[],
  limit: TimeLimit,
  { signal, onProgress }: RunOptions,
): Promise<void> {
  const report = (ref: Ref, message: string) => onProgress?.({ type: 'waiting', ref, message });
  const bySeconds = groupBy(
    outcomes,
    ({ ref }) => plan.timeouts?.get(refKey(ref)) ?? limit.seconds,
  );
  const ended = new AbortController();
  try {
    await Promise.all(
      [...bySeconds].map(([seconds, group]) =>
        withTimeLimit(
          { ...limit, seconds },
          plan,
          AbortSignal.any([signal, ended.signal]),
          (limited) => awaitRecordingJobs(plan.cluster, group, { signal: limited, report }),
        ),
      ),
    );
  } catch (error) {
    throw toOpsError(error).with({ outcomes });
  } finally {
    ended.abort();
  }
}
