import {
  latestOwnedBy,
  objectView,
  requireObject,
  requirePod,
  requireSelector,
  resolveContainer,
  selectionOf,
  WorkloadPods,
  type Cluster,
  type Feed,
  type Selection,
} from '../../cluster';
import { healthOf, sentence } from '../../health';
import {
  CRON_JOB,
  hasCode,
  isKind,
  JOB,
  POD,
  sameKind,
  type Disposable,
  type KubeObject,
  type Pod,
  type Ref,
} from '../../model';
import type { FollowedJob } from './events';
import { recordedJobs, recordingOf } from './recordings';

/** Whose logs: a set of pods, and one or all of their containers. */
export type LogSubject = { readonly container?: string } & (
  | { readonly selection: Selection<Pod> }
  /** A workload or a Service. */
  | { readonly podsOf: KubeObject }
  /** A CronJob. */
  | { readonly latestJobOf: KubeObject }
  | { readonly allOf: readonly LogSubject[] }
);

type PodsListener = (pods: Feed<Pod>, job?: FollowedJob & { readonly uid?: string }) => void;

export async function logSubjectOf(
  cluster: Cluster,
  ref: Ref,
  container: string | undefined,
  signal: AbortSignal,
): Promise<LogSubject> {
  if (sameKind(ref, POD)) {
    resolveContainer(cluster, await requirePod(cluster, ref, signal), container);
    return { selection: selectionOf<Pod>(ref), container };
  }
  const object = await requireObject(cluster, ref, signal).catch((error: unknown) => {
    const recording = sameKind(ref, JOB) && hasCode(error, 'NotFound') && recordingOf(cluster, ref);
    if (recording) return recording.job;
    throw error;
  });
  if (sameKind(ref, CRON_JOB)) return { latestJobOf: object, container };
  requireSelector(cluster, object);
  return { podsOf: object, container };
}

export function subscribeToPods(
  cluster: Cluster,
  subject: LogSubject,
  listener: PodsListener,
): Disposable {
  if ('selection' in subject)
    return cluster.store.subscribe(subject.selection, (pods) => listener(pods));
  if ('allOf' in subject) return subscribeToAll(cluster, subject.allOf, listener);
  if ('latestJobOf' in subject) return subscribeToLatestJob(cluster, subject.latestJobOf, listener);
  const { podsOf } = subject;
  const pods = new WorkloadPods(cluster, podsOf, objectView<Pod>());
  pods.onDidChange(() => {
    const { name, uid } = (pods.subject ?? podsOf).metadata;
    const job = isKind(podsOf, JOB)
      ? { name, uid, ending: endingOf(name, pods.subject) }
      : undefined;
    listener(pods.feed, job);
  });
  return pods;
}

function endingOf(name: string, job: KubeObject | undefined): string | undefined {
  if (!job) return `Job ${name} has been deleted.`;
  const { state, reason, final, mayRecover } = healthOf(job);
  if (state === 'failed' && !mayRecover) return `Job ${name} has failed: ${sentence(reason)}`;
  return final ? `Job ${name} is complete.` : undefined;
}

function subscribeToLatestJob(
  cluster: Cluster,
  cronJob: KubeObject,
  listener: PodsListener,
): Disposable {
  let latest: KubeObject | undefined;
  let followed: string | undefined;
  let pods: Disposable | undefined;
  const selection = { type: JOB, namespace: cronJob.metadata.namespace };
  const jobs = cluster.store.subscribe(selection, ({ state, items, error }) => {
    if (state !== 'live') {
      followed = undefined;
      listener({ state, error, items: new Map() });
      return;
    }
    // When the latest Job is cleaned up, an older one must not take its place.
    const known = [...items.values(), ...recordedJobs(cluster), ...(latest ? [latest] : [])];
    latest = latestOwnedBy(cronJob, known);
    if (!latest) listener({ state, items: new Map() });
    if (!latest || latest.metadata.uid === followed) return;
    followed = latest.metadata.uid;
    const former = pods;
    pods = subscribeToPods(cluster, { podsOf: latest }, listener);
    former?.dispose();
  });
  return { dispose: () => [jobs, pods].forEach((held) => held?.dispose()) };
}

function subscribeToAll(
  cluster: Cluster,
  subjects: readonly LogSubject[],
  listener: PodsListener,
): Disposable {
  const feeds = new Map<LogSubject, Feed<Pod>>();
  const parts = subjects.map((subject) =>
    subscribeToPods(cluster, subject, (feed) => {
      const all = [...feeds.set(subject, feed).values()];
      if (all.length < subjects.length) return;
      const items = new Map(all.flatMap((each) => [...each.items]));
      listener(all.find(({ state }) => state !== 'live') ?? { state: 'live', items });
    }),
  );
  return { dispose: () => parts.forEach((part) => part.dispose()) };
}
