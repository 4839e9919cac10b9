import type { Cluster } from '../../cluster';
import type { Job, Ref } from '../../model';
import type { LogEvent, LogSource } from './events';

const MOST_JOBS = 10;
const MOST_CONTAINERS = 10;
/** Of each container. */
const MOST_LINES = 1000;
const LONGEST_LINE = 2000;

interface Recorded {
  readonly source: LogSource;
  readonly events: LogEvent[];
  lines: number;
  isOver: boolean;
}

const RECORDINGS = new WeakMap<Cluster, LogRecording[]>();

/** The end of the log of each of a Job's latest containers, held in memory. */
export class LogRecording {
  readonly #bySource = new Map<number, Recorded>();

  constructor(
    cluster: Cluster,
    readonly job: Job,
  ) {
    RECORDINGS.set(cluster, [this, ...(RECORDINGS.get(cluster) ?? [])].slice(0, MOST_JOBS));
  }

  get containers(): readonly Readonly<Recorded>[] {
    return [...this.#bySource.values()];
  }

  accept(event: LogEvent): void {
    if (event.type === 'pods' || event.type === 'recording') return;
    if (event.type === 'source') {
      const { source, state } = event;
      const recorded = this.#bySource.get(source.id) ?? {
        source,
        events: [],
        lines: 0,
        isOver: false,
      };
      recorded.isOver = state === 'ended' || state === 'failed';
      this.#bySource.set(source.id, recorded).delete(source.id - MOST_CONTAINERS);
      return;
    }
    const recorded = this.#bySource.get(event.source);
    if (!recorded) return;
    if (event.type !== 'lines') recorded.events.push(event);
    else addLines(recorded, event.lines);
  }
}

function addLines(recorded: Recorded, lines: readonly string[]): void {
  const { events, source } = recorded;
  for (const line of lines.slice(-MOST_LINES)) {
    events.push({ type: 'lines', source: source.id, lines: [line.slice(0, LONGEST_LINE)] });
    if (recorded.lines < MOST_LINES) recorded.lines++;
    else
      events.splice(
        events.findIndex(({ type }) => type === 'lines'),
        1,
      );
  }
}

export function recordingOf(cluster: Cluster, { namespace, name }: Ref): LogRecording | undefined {
  return RECORDINGS.get(cluster)?.find(
    ({ job: { metadata } }) => metadata.namespace === namespace && metadata.name === name,
  );
}

export function recordedJobs(cluster: Cluster): Job[] {
  return (RECORDINGS.get(cluster) ?? []).map(({ job }) => job);
}

export function recordedEventsOf(
  cluster: Cluster,
  jobUid?: string,
  container?: string,
): LogEvent[] {
  const recording = RECORDINGS.get(cluster)?.find(({ job }) => job.metadata.uid === jobUid);
  return (recording?.containers ?? [])
    .filter(({ source }) => source.container === (container ?? source.container))
    .flatMap(({ source, events }) => [{ type: 'source', source, state: 'ended' }, ...events]);
}
