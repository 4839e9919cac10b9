import type { ToPage } from '../../../webview/logs/protocol';
import type { LogEvent } from '../../ops';

/** The page draws all its rows anew for each batch, so a flood must not bring one for every frame. */
const GATHER_MS = 50;
const BATCH_CHARACTERS = 512 * 1024;
const BATCHES_IN_FLIGHT = 3;

let nextBatch = 0;

/** Sends events to the page in batches, and holds the readers back while the page is behind. */
export class LogOutbox {
  #events: LogEvent[] = [];
  #characters = 0;
  #blocked: (() => void)[] = [];
  readonly #inFlight = new Set<number>();
  #timer?: NodeJS.Timeout;
  #disposed = false;

  constructor(private readonly post: (message: ToPage) => void) {}

  readonly sink = async (event: LogEvent): Promise<void> => {
    if (this.#disposed) return;
    this.#events.push(event);
    if (event.type === 'lines') this.#characters += event.text.length;
    if (this.#characters < BATCH_CHARACTERS) {
      this.#timer ??= setTimeout(() => this.#flush(), GATHER_MS);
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

  #flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#events.length === 0 || this.#inFlight.size >= BATCHES_IN_FLIGHT) return;
    const batch = nextBatch++;
    this.#inFlight.add(batch);
    this.post({ type: 'events', batch, events: this.#events });
    this.#empty();
  }

  #empty(): void {
    this.#events = [];
    this.#characters = 0;
    for (const resume of this.#blocked.splice(0)) resume();
  }
}
