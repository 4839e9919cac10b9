import { stripVTControlCharacters } from 'node:util';
import { getObject, type Cluster } from '../../cluster';
import {
  awaitOutcomes,
  diagnosisOf,
  needsWait,
  type Finding,
  type WaitOptions,
} from '../../health';
import {
  delay,
  isKind,
  JOB,
  POD,
  refKey,
  sameKind,
  toOpsError,
  type OpsError,
  type Outcome,
  type Ref,
} from '../../model';
import type { LogEvent } from './events';
import { followLogs } from './follow';
import { LogRecording } from './recordings';

const MOST_JOBS = 3;
const EVIDENCE_LINES = 10;
/** The news of a Job's failure can overtake the end of its pod's log. */
const CATCH_UP_MS = 2000;
/** SIGKILL and SIGTERM, which say only that the pod was being deleted. */
const STOPPED = [137, 143];
const EXITS: readonly Finding['cause'][] = ['ContainerFailed', 'CrashLoop', 'OutOfMemory'];

/**
 * `awaitOutcomes`, which also reads the logs of new Jobs meanwhile. Kubernetes deletes the pod of a
 * Job that runs out of restarts or time, and with it the only evidence of why.
 */
export async function awaitRecordingJobs(
  cluster: Cluster,
  outcomes: readonly Outcome[],
  options: WaitOptions,
): Promise<void> {
  const done = new AbortController();
  const recordings = new Map<string, { recording: LogRecording; caughtUp: () => Promise<void> }>();
  for (const { ref, object, action } of outcomes.filter(needsWait)) {
    if (action === 'created' && object && isKind(object, JOB) && recordings.size < MOST_JOBS)
      recordings.set(refKey(ref), record(cluster, new LogRecording(cluster, object), done.signal));
  }
  try {
    await awaitOutcomes(cluster, outcomes, options);
  } catch (thrown) {
    const error = toOpsError(thrown);
    const failed = error.code === 'Failed' && error.ref && recordings.get(refKey(error.ref));
    if (!failed) throw error;
    await failed.caughtUp();
    throw await withLastExit(cluster, error, failed.recording, options.signal);
  } finally {
    // A Job that ends well can also lose its pods at once, to its ttlSecondsAfterFinished.
    void Promise.all([...recordings.values()].map(({ caughtUp }) => caughtUp())).then(() =>
      done.abort(),
    );
  }
}

function record(cluster: Cluster, recording: LogRecording, signal: AbortSignal) {
  let quiet = new AbortController();
  const isQuiet = () => recording.containers.every(({ isOver }) => isOver);
  const sink = (event: LogEvent) => {
    recording.accept(event);
    if (event.type === 'source' && isQuiet()) quiet.abort();
    return Promise.resolve();
  };
  void followLogs(cluster, { podsOf: recording.job }, {}, sink, signal);
  const caughtUp = async () => {
    quiet = new AbortController();
    if (!isQuiet()) await delay(CATCH_UP_MS, quiet.signal).catch(() => undefined);
  };
  return { recording, caughtUp };
}

async function withLastExit(
  cluster: Cluster,
  error: OpsError,
  recording: LogRecording,
  signal: AbortSignal,
): Promise<OpsError> {
  const exit = lastExitIn(cluster, recording);
  if (!exit) return error;
  const { ref, container, code, evidence } = exit;
  // The diagnosis races the deletion of the Job and of its pod, and may have seen both or neither.
  const findings = diagnosisOf(error)?.findings ?? [];
  if (findings.some((it) => it.ref.name === ref.name && EXITS.includes(it.cause))) return error;
  const pod = await getObject(cluster, ref, signal).catch(() => null);
  const isKept = pod && !pod.metadata.deletionTimestamp;
  if (isKept && findings.some((finding) => sameKind(finding.ref, POD))) return error;
  const message = isKept
    ? `Container ${container} of pod ${ref.name} ended with exit code ${code}.`
    : `Container ${container} ended with exit code ${code}, and Kubernetes deleted its pod, ${ref.name}.`;
  const finding: Finding = { cause: 'ContainerFailed', ref, message, evidence };
  const others = findings.filter((other) => other.ref.name !== ref.name);
  const result = { health: 'failed', reason: message, findings: [finding, ...others] };
  return error.with({ result }, `${error.message} ${message}`);
}

function lastExitIn({ alias }: Cluster, { job, containers }: LogRecording) {
  const exits = containers.flatMap(({ source, events }) =>
    events.flatMap((event, index) =>
      event.type === 'mark' && event.exitCode
        ? [{ source, code: event.exitCode, before: events.slice(0, index) }]
        : [],
    ),
  );
  const exit = exits.findLast(({ code }) => !STOPPED.includes(code)) ?? exits.at(-1);
  if (!exit) return undefined;
  const { source, code, before } = exit;
  const ref: Ref = { cluster: alias, ...POD, namespace: job.metadata.namespace, name: source.pod };
  const lines = before
    .slice(before.findLastIndex(({ type }) => type === 'run'))
    .flatMap((event) => (event.type === 'lines' ? event.lines : []));
  return {
    ref,
    container: source.container,
    code,
    evidence: lines
      .slice(-EVIDENCE_LINES)
      .map((line) => `Log: ${stripVTControlCharacters(line.replace(/^\S+ /, ''))}`),
  };
}
