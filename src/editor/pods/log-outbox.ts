import type { PageEvent, ToPage } from '../../../webview/logs/protocol';
import type { LogEvent } from '../../ops';

/** What comes after a quiet moment waits only for what comes with it. */
const GATHER_MS = 20;
/** The page draws all its rows anew for each batch, and nobody reads them faster than this. */
const BATCH_EVERY_MS = 125;
const BATCH_CHARACTERS = 1024 * 1024;
const BATCHES_IN_FLIGHT = 3;

let nextBatch = 0;

interface Run {
  readonly type: 'run';
  readonly source: number;
  readonly texts: string[];
}

/** Sends events to the page in batches, and holds the readers back while the page is behind. */
export class LogOutbox {
  #events: (Run | Exclude<LogEvent, { type: 'lines' }>)[] = [];
  /** By source: the lines since the batch's last other event, which travel as one. */
  readonly #runs = new Map<number, Run>();
  #characters = 0;
  #blocked: (() => void)[] = [];
  readonly #inFlight = new Set<number>();
  #sentAt = -Infinity;
  #timer?: NodeJS.Timeout;
  #disposed = false;

  constructor(private readonly post: (message: ToPage) => void) {}

  readonly sink = async (event: LogEvent): Promise<void> => {
    if (this.#disposed) return;
    this.#add(event);
    if (this.#characters < BATCH_CHARACTERS) {
      this.#timer ??= setTimeout(
        () => this.#flush(),
        Math.max(GATHER_MS, this.#sentAt + BATCH_EVERY_MS - performance.now()),
      );
      return;
    }
    await new Promise<void>((resolve) => {
      this.#blocked.push(resolve);
      this.#flush();
    });
  };

  taken(batch: number): void {
    if (this.#inFlight.delete(batch) && !this.#timer) this.#flush();
  }

  dispose(): void {
    this.#disposed = true;
    clearTimeout(this.#timer);
    this.#empty();
  }

  #add(event: LogEvent): void {
    if (event.type !== 'lines') {
      this.#events.push(event);
      this.#runs.clear();
      return;
    }
    const { source, text } = event;
    const run = this.#runs.get(source) ?? { type: 'run', source, texts: [] };
    if (run.texts.push(text) === 1) this.#events.push(run);
    this.#runs.set(source, run);
    this.#characters += text.length;
  }

  #flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#events.length === 0 || this.#inFlight.size >= BATCHES_IN_FLIGHT) return;
    const batch = nextBatch++;
    this.#inFlight.add(batch);
    this.#sentAt = performance.now();
    const events = this.#events.map((event) => (event.type === 'run' ? encode(event) : event));
    this.post({ type: 'events', batch, events });
    this.#empty();
  }

  #empty(): void {
    this.#events = [];
    this.#runs.clear();
    this.#characters = 0;
    for (const resume of this.#blocked.splice(0)) resume();
  }
}

/** Not a `Buffer`: the editor would send the whole pool that a small one is a part of. */
function encode({ source, texts }: Run): PageEvent {
  return { type: 'lines', source, utf8: new TextEncoder().encode(texts.join('\n')) };
}
