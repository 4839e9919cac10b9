import { setTimeout as sleep } from 'node:timers/promises';
import { LatestQueue, Timer } from '../../ops';

/** What comes after a quiet moment waits only for what comes with it. */
const GATHER_MS = 20;

/** Brings a page up to date soon after a change, but no more often than anyone can read. */
export class Pacer {
  readonly #updates = new LatestQueue();
  readonly #gathering = new Timer(() => this.#updates.run(() => this.#run()));
  #isDisposed = false;

  /** `update` gives the milliseconds that must pass before it runs again. */
  constructor(private readonly update: () => number | Promise<number>) {}

  ask(): void {
    this.#gathering.start(GATHER_MS);
  }

  dispose(): void {
    this.#isDisposed = true;
    this.#gathering.dispose();
  }

  async #run(): Promise<void> {
    if (!this.#isDisposed) await sleep(await this.update());
  }
}
