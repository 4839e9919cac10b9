import { setImmediate as breathe } from 'node:timers/promises';
import { getObject, whyNotRunning, type Cluster } from '../../cluster';
import type { Query } from '../../connection';
import { backoffMs, delay, hasCode, messageOf, OpsError, POD, type Pod } from '../../model';
import { LogCursor, stampOf } from './cursor';
import type { LogSink, LogSource, MarkKind, SourceState } from './events';
import { LineSplitter } from './lines';
import { openLog, type LogWindow } from './read';
import { describeEnd, mayRunAgain, containerRunsOf, type ContainerRun } from './runs';

const LONGEST_PAUSE_MS = 5000;

/** For a user who may not watch pods, and so hears of no change. */
const RECHECK_MS = 30_000;
/** The kubelet answers so, with status 200, for a container that has been cleaned up. */
const LOG_IS_GONE = /^unable to retrieve container logs/;

export interface TailContext {
  readonly cluster: Cluster;
  readonly sink: LogSink;
  readonly signal: AbortSignal;
}

/** Follows one container through its restarts and through lost connections. */
export class ContainerTail {
  readonly #cursor = new LogCursor();
  /** The run that was begun last. */
  #run?: ContainerRun;
  /** The runs that were read to their end, and the one that was over before the log was asked for. */
  readonly #past = new Set<string>();
  /** The pod as its watch last saw it, which is all that is left of it once it is deleted. */
  #watched?: Pod;
  #firstOpened?: number;
  #failures = 0;
  #changed = new AbortController();

  constructor(
    private readonly context: TailContext,
    private readonly source: LogSource,
    private pod: Pod,
    /** Absent for a container that appeared later, all of whose output is new. */
    private window?: LogWindow,
  ) {
    const { latest, previous } = containerRunsOf(pod, source.container);
    if (window && previous && previous.id !== latest?.id) this.#past.add(previous.id);
  }

  /** Says that the pod has changed or gone. */
  wake(pod?: Pod): void {
    this.#watched = pod ?? this.#watched;
    this.#changed.abort();
  }

  /** Resolves when no more can come, or the signal aborts. It does not throw. */
  async run(): Promise<void> {
    const { signal } = this.context;
    for (let first = true; ; first = false) {
      try {
        const exists = first || (await this.#refresh());
        if (!exists || (await this.#step())) break;
      } catch (error) {
        if (signal.aborted) return;
        if (hasCode(error, 'Forbidden')) {
          await this.#mark('problem', error.message);
          return this.#state('failed', error.message);
        }
        // A first failure is often only a quiet connection that timed out.
        if (this.#failures > 0) await this.#state('reconnecting', messageOf(error));
        await this.#backOff();
      }
    }
    await this.#state('ended');
  }

  /** Reads the pod itself, as the watch may be behind and a log request cannot name its run. */
  async #refresh(): Promise<boolean> {
    const { cluster, signal } = this.context;
    const { namespace, name, uid } = this.pod.metadata;
    this.#changed = new AbortController();
    const pod = await getObject(cluster, { ...POD, namespace, name }, signal);
    if (pod && pod.metadata.uid === uid) {
      this.pod = pod;
      return true;
    }
    const { latest, previous } = containerRunsOf(this.#watched ?? this.pod, this.source.container);
    const last = [latest, previous].find((run) => run?.id === this.#run?.id);
    if (last && !this.#past.has(last.id)) await this.#markExit(last);
    await this.#mark('ended', 'Pod deleted');
    return false;
  }

  /** Does the next thing that the container's state calls for. True if that was the last. */
  async #step(): Promise<boolean> {
    const { container } = this.source;
    const { latest, previous } = containerRunsOf(this.pod, container);
    if (this.window?.previous) {
      if (previous) await this.#readRun(previous, true);
      return true;
    }
    if (!latest || this.#past.has(latest.id)) {
      if (!mayRunAgain(this.pod, container)) return true;
      this.window = undefined;
      await this.#state('waiting', whyNotRunning(this.pod, container));
      await this.#pause(RECHECK_MS);
      return false;
    }
    if (previous && previous.id !== latest.id && !this.#past.has(previous.id))
      await this.#readRun(previous, true);
    await this.#readRun(latest, false);
    if (latest.ended) return !mayRunAgain(this.pod, container);
    await this.#backOff();
    return false;
  }

  async #readRun(run: ContainerRun, previous: boolean): Promise<void> {
    if (run.id !== this.#run?.id) await this.#begin(run);
    const { cluster, signal } = this.context;
    const { container } = this.source;
    const query = { container, previous, follow: !run.ended, timestamps: true, ...this.#range() };
    const body = await openLog(cluster, this.pod, query, signal);
    this.#firstOpened ??= Date.now();
    await this.#state('streaming');
    const opened = Date.now();
    const splitter = new LineSplitter();
    try {
      for await (const chunk of body) {
        await this.#deliver(splitter.push(chunk));
        // The kubelet sends each line by itself. This lets all that have arrived be taken at once.
        await breathe();
      }
    } finally {
      if (Date.now() - opened > LONGEST_PAUSE_MS) this.#failures = 0;
    }
    await this.#conclude(run, splitter.unfinished);
  }

  async #begin(run: ContainerRun): Promise<void> {
    const former = this.#run;
    if (former && run.restarts > former.restarts + 1)
      await this.#mark('gap', 'Restarted more than once meanwhile: lines may be missing');
    else if (former && !this.#past.has(former.id))
      await this.#mark('gap', 'The node no longer has the end of this run: lines may be missing');
    await this.context.sink({ type: 'run', source: this.source.id, run: run.id });
    if (former) this.window = undefined;
    if (!this.window) await this.#mark('started', former ? 'Restarted' : 'Started', run.startedAt);
    this.#cursor.nextRun();
    this.#run = run;
  }

  /** `rest` is what followed the last line feed: an unfinished line, or the kubelet's error message. */
  async #conclude(run: ContainerRun, rest: string): Promise<void> {
    const { ended } = run;
    const complaint = rest && !stampOf(rest) ? rest : undefined;
    if (complaint && !(ended && LOG_IS_GONE.test(complaint)))
      throw new OpsError('Failed', complaint);
    if (!ended) return;
    if (complaint) await this.#markLoss(run);
    else if (rest) await this.#deliver([rest]);
    await this.#markExit(run);
    this.#failures = 0;
  }

  #markLoss({ id }: ContainerRun): Promise<void> {
    const mark = { kind: 'gap', text: 'The node no longer has the log of this run' } as const;
    return this.context.sink({ type: 'mark', source: this.source.id, ...mark, lostRun: id });
  }

  async #markExit({ id, ended }: ContainerRun): Promise<void> {
    if (!ended) return;
    this.#past.add(id);
    const { exitCode, finishedAt: time } = ended;
    const mark = { kind: exitCode === 0 ? 'ended' : 'problem', text: describeEnd(ended) } as const;
    await this.context.sink({ type: 'mark', source: this.source.id, ...mark, time, exitCode });
  }

  #range(): Query {
    const sinceTime = this.#cursor.rewind();
    if (sinceTime) return { sinceTime };
    const { sinceSeconds, tailLines } = this.window ?? {};
    if (this.#firstOpened === undefined) return { sinceSeconds, tailLines };
    // The window held no line, so all that has come since it was first asked for is new.
    const elapsed = Math.ceil((Date.now() - this.#firstOpened) / 1000);
    const reach = tailLines === 0 ? 0 : sinceSeconds;
    return reach === undefined ? {} : { sinceSeconds: Math.max(1, reach + elapsed) };
  }

  async #deliver(lines: readonly string[]): Promise<void> {
    const { fresh, gap } = this.#cursor.advance(lines);
    if (gap) await this.#mark('gap', 'The log was rotated meanwhile: lines may be missing');
    if (fresh.length === 0) return;
    await this.context.sink({ type: 'lines', source: this.source.id, lines: fresh });
  }

  #mark(kind: MarkKind, text: string, time?: string): Promise<void> {
    return this.context.sink({ type: 'mark', source: this.source.id, kind, text, time });
  }

  #state(state: SourceState, reason?: string): Promise<void> {
    return this.context.sink({ type: 'source', source: this.source, state, reason });
  }

  #backOff(): Promise<void> {
    return this.#pause(backoffMs(this.#failures++, 250, LONGEST_PAUSE_MS));
  }

  /** Ends early when the pod changes. After an abort, the next request is what throws. */
  async #pause(ms: number): Promise<void> {
    const signal = AbortSignal.any([this.context.signal, this.#changed.signal]);
    await delay(ms, signal).catch(() => undefined);
    this.#changed = new AbortController();
  }
}
