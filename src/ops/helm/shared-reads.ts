// Helm asks for the same things several times in a run, and waits for each answer before it asks again.
import { buffer } from 'node:stream/consumers';
import { resourcePath } from '../cluster';
import type { Request, Transport } from '../connection';
import { isSecret, stringifyJson, type ReleaseName, type TypeRef } from '../model';
import type { RelayResponse } from './relay';

export type HelmRead = Pick<Request, 'path' | 'query' | 'headers'>;

export const VERSION_READ: HelmRead = { path: '/version' };

/** What every run of helm starts with, as helm 3 and 4 both spell it. */
export function firstReadsOf({ name, namespace }: ReleaseName, recordType: TypeRef): HelmRead[] {
  const plural = isSecret(recordType) ? 'secrets' : 'configmaps';
  const path = resourcePath({ ...recordType, group: '', namespaced: true, plural }, { namespace });
  return [VERSION_READ, { path, query: { labelSelector: [`name=${name},owner=helm`] } }];
}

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
