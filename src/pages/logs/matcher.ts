import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Pattern, Span } from '../../../webview/logs/pattern';
import { OpsError } from '../../ops';

const PATIENCE_MS = 3000;

export interface MatchTask {
  readonly task: 'match' | 'highlight';
  readonly pattern: Pattern;
  readonly texts: readonly string[];
}

/** Runs the user's expressions in a thread, where one that never ends can be stopped. */
export class Matcher {
  #worker?: Worker;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly workerFile: string) {}

  match(pattern: Pattern, texts: readonly string[]): Promise<boolean[]> {
    return this.#enqueue({ task: 'match', pattern, texts });
  }

  highlight(pattern: Pattern, texts: readonly string[]): Promise<Span[][]> {
    return this.#enqueue({ task: 'highlight', pattern, texts });
  }

  dispose(): void {
    void this.#queue.then(() => this.#stop());
  }

  #enqueue<T>(job: MatchTask): Promise<T> {
    const result = this.#queue.then(() => this.#run<T>(job));
    this.#queue = result.catch(() => undefined);
    return result;
  }

  async #run<T>(job: MatchTask): Promise<T> {
    const worker = (this.#worker ??= await this.#start());
    const signal = AbortSignal.timeout(PATIENCE_MS);
    worker.postMessage(job);
    try {
      return (await once(worker, 'message', { signal }))[0] as T;
    } catch (error) {
      this.#stop();
      if (!signal.aborted) throw error;
      throw new OpsError('Timeout', 'This expression takes too long, and was stopped.');
    }
  }

  async #start(): Promise<Worker> {
    // A debugger's flags in `execArgv` would make the thread wait for a debugger of its own.
    const worker = new Worker(this.workerFile, { execArgv: [] });
    await once(worker, 'message');
    return worker;
  }

  #stop(): void {
    void this.#worker?.terminate();
    this.#worker = undefined;
  }
}
