import { setTimeout as sleep } from 'node:timers/promises';

/** What comes after a quiet moment waits only for what comes with it. */
const GATHER_MS = 20;

/** Brings a page up to date soon after a change, but no more often than anyone can read. */
export class Pacer {
  #state: 'idle' | 'busy' | 'askedAgain' | 'disposed' = 'idle';

  /** `update` gives the milliseconds that must pass before it runs again. */
  constructor(private readonly update: () => number | Promise<number>) {}

  ask(): void {
    if (this.#state === 'idle') void this.#run();
    else if (this.#state === 'busy') this.#state = 'askedAgain';
  }

  dispose(): void {
    this.#state = 'disposed';
  }

  async #run(): Promise<void> {
    this.#state = 'askedAgain';
    await sleep(GATHER_MS);
    while (this.#takeRequest()) await sleep(await this.update());
  }

  #takeRequest(): boolean {
    if (this.#state === 'disposed') return false;
    this.#state = this.#state === 'askedAgain' ? 'busy' : 'idle';
    return this.#state === 'busy';
  }
}
