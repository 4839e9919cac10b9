import { setMaxListeners } from 'node:events';
import { containerNames, type Cluster } from '../../cluster';
import { count, onAbort, type Pod } from '../../model';
import type { FollowedJob, LogSink } from './events';
import type { LogWindow } from './read';
import { recordedEventsOf } from './recordings';
import { subscribeToPods, type LogSubject } from './subject';
import { ContainerTail, type TailContext } from './tail';

const MOST_STREAMS = 100;

/** Feeds `sink` with the logs of all that matches, now and later, until `signal` aborts. */
export async function followLogs(
  cluster: Cluster,
  subject: LogSubject,
  window: LogWindow,
  sink: LogSink,
  signal: AbortSignal,
): Promise<void> {
  const stopping = new AbortController();
  const stop = stopping.signal;
  const links = [signal, cluster.connection.closed].map((each) =>
    onAbort(each, () => stopping.abort()),
  );
  setMaxListeners(0, stop);
  const tails = new Tails({ cluster, sink, signal: stop }, subject.container, window);
  let replayed: string | undefined;
  const subscription = subscribeToPods(cluster, subject, ({ state, items, error }, job) => {
    if (job && job.uid !== replayed && !window.previous) {
      replayed = job.uid;
      const events = recordedEventsOf(cluster, job.uid, subject.container);
      if (events.length > 0) void sink({ type: 'recording', events });
    }
    if (state === 'live') tails.update([...items.values()], job);
    else if (error) void sink({ type: 'pods', problem: error.message });
  });
  await new Promise<void>((resolve) => onAbort(stop, resolve));
  for (const held of [subscription, ...links]) held.dispose();
}

interface Followed {
  readonly tail: ContainerTail;
  pod: Pod;
  ended: boolean;
}

/** Keeps one tail for each container of a changing set of pods. */
class Tails {
  /**
   * By pod UID and container. One that has ended stays for as long as its pod does, and one whose
   * pod was relabelled until it ends, so that no log is read twice.
   */
  readonly #followed = new Map<string, Followed>();
  #pods: readonly Pod[] = [];
  #job?: FollowedJob;
  /** The pods that were there at first, whose history is limited by the window. */
  #original?: ReadonlySet<string | undefined>;
  readonly #opened = Date.now();
  #running = 0;
  #nextId = 0;

  constructor(
    private readonly context: TailContext,
    private readonly container: string | undefined,
    private readonly window: LogWindow,
  ) {}

  update(pods: readonly Pod[], job?: FollowedJob): void {
    this.#job = job;
    this.#pods = pods;
    this.#original ??= new Set(pods.map(({ metadata }) => metadata.uid));
    const wanted = new Map<string, { pod: Pod; name: string }>(
      pods.flatMap((pod) =>
        containerNames(pod)
          .filter((name) => name === (this.container ?? name))
          .map((name) => [`${pod.metadata.uid ?? ''}/${name}`, { pod, name }] as const),
      ),
    );
    for (const [key, followed] of this.#followed) {
      const now = wanted.get(key)?.pod;
      if (now?.metadata.resourceVersion !== followed.pod.metadata.resourceVersion)
        followed.tail.wake(now);
      if (now) followed.pod = now;
      else if (followed.ended) this.#followed.delete(key);
    }
    const fresh = [...wanted].filter(([key]) => !this.#followed.has(key));
    const admitted = fresh.splice(0, MOST_STREAMS - this.#running);
    for (const [key, { pod, name }] of admitted) this.#start(key, pod, name);

    const left = `${count(fresh.length, 'more container')} not shown: one view follows ${MOST_STREAMS}.`;
    void this.context.sink({ type: 'pods', problem: fresh.length > 0 ? left : undefined, job });
  }

  #start(key: string, pod: Pod, container: string): void {
    const source = { id: this.#nextId++, pod: pod.metadata.name, container };
    // A pod can also join by being relabelled, with a long history behind it.
    const { uid, creationTimestamp = '' } = pod.metadata;
    const isYoung = pod.status?.phase === 'Pending' || Date.parse(creationTimestamp) > this.#opened;
    const isNew = isYoung && !this.#original?.has(uid);
    const window = isNew && !this.window.previous ? undefined : this.window;
    const tail = new ContainerTail(this.context, source, pod, window);
    const followed = { tail, pod, ended: false };
    this.#followed.set(key, followed);
    this.#running++;
    void this.context.sink({ type: 'source', source, state: 'waiting' });
    void tail.run().then(() => {
      followed.ended = true;
      const wasFull = this.#running-- === MOST_STREAMS;
      if (wasFull && !this.context.signal.aborted) this.update(this.#pods, this.#job);
    });
  }
}
