import {
  latestRunOf,
  listObjects,
  objectPath,
  requireObject,
  requireSelector,
  resolveContainer,
  type Cluster,
} from '../../cluster';
import type { Query } from '../../connection';
import { healthOf, statusesOf } from '../../health';
import {
  CRON_JOB,
  describeRef,
  isAmong,
  isFinished,
  JOB,
  OpsError,
  POD,
  readBounded,
  sameKind,
  type Pod,
  type Ref,
} from '../../model';

const MOST_BYTES = 256 * 1024 * 1024;
const SILENT_SECONDS = 60;

/** Which part of a log. */
export interface LogWindow {
  /** That of the container's run before its last restart. */
  readonly previous?: boolean;
  readonly sinceSeconds?: number;
  readonly tailLines?: number;
}

export async function openLog(
  cluster: Cluster,
  { metadata: { namespace, name } }: Pod,
  query: Query,
  signal: AbortSignal,
): Promise<AsyncIterable<Buffer>> {
  const path = await objectPath(cluster, { ...POD, namespace, name }, signal, 'log');
  return cluster.connection.transport.stream({ path, query, signal, idleSeconds: SILENT_SECONDS });
}

/** A pod itself, the one of the latest run of a Job or a CronJob, or the least healthy of any other. */
export async function logPodOf(cluster: Cluster, ref: Ref, signal: AbortSignal): Promise<Pod> {
  let object = await requireObject(cluster, ref, signal);
  while (isAmong(object, [JOB, CRON_JOB])) object = await latestRunOf(cluster, object, signal);
  if (sameKind(object, POD)) return object;
  const selection = { namespace: ref.namespace, labelSelector: requireSelector(cluster, object) };
  const pods = await listObjects(cluster, { type: POD, ...selection }, signal);
  const [pod] = pods.sort((a, b) => interestOf(b) - interestOf(a));
  if (pod) return pod;
  const about = { cluster: cluster.alias, ref };
  throw new OpsError('NotFound', `${describeRef(ref)} has no pod to read from.`, about);
}

/** Only a container that has started has a log. */
function interestOf(pod: Pod): number {
  const statuses = statusesOf(pod);
  if (!statuses.some(({ state, restartCount }) => !state?.waiting || restartCount > 0)) return 0;
  if (pod.metadata.deletionTimestamp || isFinished(pod)) return 1;
  if (healthOf(pod).state !== 'ready') return 4;
  return statuses.some(({ restartCount }) => restartCount > 0) ? 3 : 2;
}

interface LogOptions extends LogWindow {
  readonly container?: string;
  readonly timestamps?: boolean;
}

export async function readLog(
  cluster: Cluster,
  ref: Ref,
  options: LogOptions,
  signal: AbortSignal,
): Promise<string> {
  const { previous, sinceSeconds, tailLines, timestamps } = options;
  const pod = await logPodOf(cluster, ref, signal);
  const container = resolveContainer(cluster, pod, options.container);
  const query = { container, previous, sinceSeconds, tailLines, timestamps };
  const tooLong = () =>
    new OpsError('Failed', `The log of ${ref.name} is longer than 256 MiB.`, {
      cluster: cluster.alias,
      ref,
      hint: 'Ask for a part of it with tailLines or sinceSeconds.',
    });
  const body = await openLog(cluster, pod, query, signal);
  return (await readBounded(body, MOST_BYTES, tooLong)).toString();
}
