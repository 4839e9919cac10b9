import { createReadStream, statSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { auditEventsIn, type AuditEvent } from '../../scripts/sandbox/audit';
import { filesOf } from '../../scripts/sandbox/layout';

const PATIENCE_MS = 60_000;

/** The API server's own account of one client's requests, from now on. */
export class Audit {
  readonly #file: string;
  readonly #events: AuditEvent[] = [];
  #offset: number;

  constructor(
    sandbox: string,
    private readonly client: 'kubeops' | 'kubectl' = 'kubeops',
  ) {
    this.#file = filesOf(sandbox).auditLog;
    this.#offset = statSync(this.#file).size;
  }

  async events(): Promise<readonly AuditEvent[]> {
    const added = await buffer(createReadStream(this.#file, { start: this.#offset }));
    const whole = added.subarray(0, added.lastIndexOf('\n') + 1);
    this.#offset += whole.length;
    for (const event of auditEventsIn(whole.toString(), `"userAgent":"${this.client}`))
      this.#events.push(event);
    return this.#events;
  }

  async until(what: string, matches: (event: AuditEvent) => boolean): Promise<AuditEvent> {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline;) {
      const found = (await this.events()).find(matches);
      if (found) return found;
      await sleep(25);
    }
    throw new Error(`The API server never saw ${what}.`);
  }
}

/** The most requests that the server was working on at one moment. */
export function mostAtOnce(events: readonly AuditEvent[]): number {
  const steps = events
    .filter(({ verb }) => verb !== 'watch')
    .flatMap((event) => [
      { at: event.requestReceivedTimestamp, by: 1 },
      { at: event.stageTimestamp, by: -1 },
    ])
    .sort((a, b) => (a.at < b.at ? -1 : 1));
  let open = 0;
  return steps.reduce((most, { by }) => Math.max(most, (open += by)), 0);
}
