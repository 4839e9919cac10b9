// Helm asks for the same things several times in a run, and waits for each answer before it asks again.
import { buffer } from 'node:stream/consumers';
import type { Request, Transport } from '../connection';
import { stringifyJson } from '../model';
import type { RelayResponse } from './relay';

export type HelmRead = Pick<Request, 'path' | 'query' | 'headers'>;

/** Sends each different read once, until helm makes a write that may outdate the answers. */
export class SharedReads {
  readonly asked: HelmRead[] = [];
  #answers: Map<string, Promise<RelayResponse>> | undefined = new Map();

  constructor(
    private readonly transport: Transport,
    private readonly signal: AbortSignal,
  ) {}

  /** Undefined after `end`. */
  answer({ path, query, headers }: HelmRead): Promise<RelayResponse> | undefined {
    const answers = this.#answers;
    if (!answers) return undefined;
    const read = { path, query, headers };
    const key = stringifyJson(read);
    const known = answers.get(key);
    if (known) return known;
    const answer = this.#send(read);
    // Helm may try again after a failure.
    answer.then(
      () => this.asked.push(read),
      () => answers.delete(key),
    );
    answers.set(key, answer);
    return answer;
  }

  end(): void {
    this.#answers = undefined;
  }

  async #send(read: HelmRead): Promise<RelayResponse> {
    const { body, ...head } = await this.transport.raw({ ...read, signal: this.signal });
    return { ...head, body: [await buffer(body)] };
  }
}
