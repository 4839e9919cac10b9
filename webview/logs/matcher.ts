import type { Pattern, Span } from './pattern';

const PATIENCE_MS = 3000;

export interface Job {
  readonly task: 'keep' | 'highlight';
  readonly pattern: Pattern;
  readonly texts: readonly string[];
}

/** Runs the user's expressions in a worker, where one that never ends can be stopped. */
export class Matcher {
  #script?: Promise<string>;
  #worker?: Worker;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly scriptUrl: string) {}

  keep(pattern: Pattern, texts: readonly string[]): Promise<boolean[]> {
    return this.#enqueue({ task: 'keep', pattern, texts });
  }

  highlight(pattern: Pattern, texts: readonly string[]): Promise<Span[][]> {
    return this.#enqueue({ task: 'highlight', pattern, texts });
  }

  #enqueue<T>(job: Job): Promise<T> {
    const result = this.#queue.then(() => this.#run<T>(job));
    this.#queue = result.catch(() => undefined);
    return result;
  }

  async #run<T>(job: Job): Promise<T> {
    const worker = (this.#worker ??= await this.#start());
    worker.postMessage(job);
    try {
      return await answerOf<T>(worker, AbortSignal.timeout(PATIENCE_MS));
    } catch (error) {
      worker.terminate();
      this.#worker = undefined;
      throw error;
    }
  }

  /** A webview can start a worker only from a blob. */
  async #start(): Promise<Worker> {
    this.#script ??= fetch(this.scriptUrl).then(async (response) =>
      URL.createObjectURL(await response.blob()),
    );
    const worker = new Worker(await this.#script);
    await answerOf(worker);
    return worker;
  }
}

function answerOf<T>(worker: Worker, late?: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    worker.onmessage = ({ data }: MessageEvent<T>) => resolve(data);
    worker.onerror = ({ message }) => reject(new Error(message));
    late?.addEventListener('abort', () =>
      reject(new Error('This expression takes too long, and was stopped.')),
    );
  });
}
