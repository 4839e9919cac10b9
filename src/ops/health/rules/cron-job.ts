import { controllerOf, type CronJob, type Job } from '../../model';
import { failing, ready, type Health } from '../health';
import { jobHealth } from './workloads';

/** One Job of a CronJob, scheduled or started by hand. */
interface JobRun {
  readonly metadata: { readonly name: string };
  readonly created?: string;
  readonly health?: Health;
  readonly controller?: { readonly uid: string };
}

const timeOf = (timestamp: string | undefined) => Date.parse(timestamp ?? '') || 0;

/** Newest first. Of two that began in one second, one that did not fail counts as the later. */
function latestFirst<T extends JobRun>(runs: readonly T[]): T[] {
  const hasFailed = ({ health }: T) => Number(health?.state === 'failed');
  return runs.toSorted(
    (a, b) => timeOf(b.created) - timeOf(a.created) || hasFailed(a) - hasFailed(b),
  );
}

export function jobRunsOf({ metadata }: CronJob, jobs: Iterable<Job>) {
  return latestFirst(
    [...jobs]
      .filter((job) => controllerOf(job.metadata)?.uid === metadata.uid)
      .map((job) => ({
        job,
        metadata: job.metadata,
        created: job.metadata.creationTimestamp,
        health: jobHealth(job),
      })),
  );
}

/**
 * A failure stands until a later run succeeds. The status alone misses runs started by hand, and the
 * Jobs alone miss those that were cleaned up.
 */
export function cronJobHealth(
  { status = {} }: Pick<CronJob, 'status'>,
  runs: readonly JobRun[] = [],
): Health {
  const [scheduled, succeeded] = [
    timeOf(status.lastScheduleTime),
    timeOf(status.lastSuccessfulTime),
  ];
  const ended = latestFirst(runs).find(({ health }) => health?.final ?? health?.state === 'failed');
  if (ended?.health?.state === 'failed' && timeOf(ended.created) > succeeded)
    return failing(`Its last run, ${ended.metadata.name}, failed: ${ended.health.reason}`);
  if (status.active?.length || runs.some(({ health }) => health?.state === 'progressing'))
    return ready('It has a Job running');
  if (scheduled > Math.max(succeeded, timeOf(ended?.created)))
    return failing('Its last scheduled run did not succeed');
  return ready(ended || succeeded ? 'Its last run succeeded' : 'It has not run yet');
}

/** Whether a later run of a failed Job's CronJob, or a copy of it as Run Again names it, has succeeded. */
export function hasLaterSuccess(failure: JobRun, jobs: readonly JobRun[]): boolean {
  const stem = `${failure.metadata.name.replace(/-rerun-\w{5}$/, '')}-rerun-`;
  const isSameWork = ({ metadata, controller }: JobRun) =>
    failure.controller
      ? controller?.uid === failure.controller.uid
      : metadata.name.startsWith(stem);
  return jobs.some(
    (job) => job.health?.final && isSameWork(job) && timeOf(job.created) >= timeOf(failure.created),
  );
}

/** A run that was started by hand and has since been cleaned up shows only as a success. */
export function lastRunTime(
  status: CronJob['status'],
  runs: readonly JobRun[],
): string | undefined {
  const starts = [status?.lastScheduleTime, ...runs.map(({ created }) => created)];
  return starts.filter(Boolean).sort().at(-1) ?? status?.lastSuccessfulTime;
}
