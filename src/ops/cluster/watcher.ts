import { StringDecoder } from 'node:string_decoder';
import { isDeepStrictEqual } from 'node:util';
import { backoffMs, delay, hasCode, hasHttpStatus, OpsError, valueAt, type Status } from '../model';
import { confirmAbsent } from './absence';
import type { Discovery } from './discovery';
import { parseAnswer, requestJson } from './json-request';
import { collectionRequest, listPages, type Page, type ListParams } from './list';
import { resourcePath } from './resource';
import type { Item } from './view';

export interface WatchTiming {
  /** The server ends each watch after about this long, so longer silence means a dead connection. */
  readonly watchSeconds: number;
  /** How often to list for someone who may not watch. */
  readonly pollSeconds: number;
}

export type Update<T> =
  | ({ readonly type: 'page' } & Page<T>)
  /** A request has gone out, and nothing is known to be current until it is answered. */
  | { readonly type: 'asking' }
  /** The watch is open and has given all that it has for now. */
  | { readonly type: 'changes'; readonly changes: readonly { item: T; deleted: boolean }[] };

interface WatchEvent {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK' | 'ERROR';
  object: unknown;
}

const SHORTEST_WATCH_MS = 1000;
const SHORTEST_POLL_MS = 500;

/**
 * List, then watch. Its one piece of state is the version reached: without one it lists, with one
 * it watches from there. A fault ends `updates()`, and calling it again resumes.
 */
export class Watcher<T extends Item> {
  #resourceVersion?: string;

  constructor(
    private readonly params: ListParams<T>,
    private readonly timing: WatchTiming,
    private readonly discovery: Discovery,
  ) {}

  async *updates(signal: AbortSignal): AsyncGenerator<Update<T>> {
    try {
      yield* this.#listThenWatch(signal);
    } catch (error) {
      // Those who wait take `NotFound` to mean that the whole kind is gone.
      await confirmAbsent(this.discovery, this.params.resource, error, signal);
      throw error;
    }
  }

  async *#listThenWatch(signal: AbortSignal): AsyncGenerator<Update<T>> {
    for (;;) {
      const listed = this.#resourceVersion === undefined;
      yield { type: 'asking' };
      if (listed) yield* this.#list(signal);
      const started = Date.now();
      const ending = yield* this.#watchIfAllowed(signal);
      if (ending !== 'closed') this.#resourceVersion = undefined;
      if (ending === 'refused') await delay(this.timing.pollSeconds * 1000, signal);
      // A proxy that ends every watch at once must not cause a busy loop.
      else if (ending === 'closed' || listed) {
        await delay(Math.max(0, started + SHORTEST_WATCH_MS - Date.now()), signal);
      }
    }
  }

  async *#list(signal: AbortSignal): AsyncGenerator<Update<T>> {
    try {
      for await (const page of listPages(this.params, signal)) {
        if (page.last) this.#resourceVersion = page.resourceVersion;
        yield { type: 'page', ...page };
      }
    } catch (error) {
      const { name } = this.params.selection;
      if (name === undefined || !hasHttpStatus(error, 403, 405)) throw error;
      yield* this.#poll(name, signal);
    }
  }

  /** Reads one object again and again, and less often the longer it stays the same. */
  async *#poll(name: string, signal: AbortSignal): AsyncGenerator<Update<T>, never> {
    const { transport, resource, selection, reader } = this.params;
    const path = resourcePath(resource, { namespace: selection.namespace, name });
    const request = { path, headers: { accept: reader.accept }, query: reader.query, signal };
    const absent = (error: unknown) =>
      confirmAbsent(this.discovery, resource, error, signal).then(() => null);
    let last: unknown;
    for (let quiet = 0; ; quiet++) {
      yield { type: 'asking' };
      const object = await requestJson(transport, request).then(({ body }) => body, absent);
      if (!isDeepStrictEqual(object, last)) {
        const items = object ? reader.event(object) : [];
        yield { type: 'page', first: true, last: true, items, resourceVersion: '' };
        quiet = 0;
      } else yield { type: 'changes', changes: [] };
      last = object;
      await delay(backoffMs(quiet, SHORTEST_POLL_MS, this.timing.pollSeconds * 1000), signal);
    }
  }

  async *#watchIfAllowed(
    signal: AbortSignal,
  ): AsyncGenerator<Update<T>, 'closed' | 'expired' | 'refused'> {
    if (!this.params.resource.verbs.includes('watch')) return 'refused';
    let openedAt = Infinity;
    try {
      for await (const update of this.#watch(signal)) {
        openedAt = Math.min(openedAt, Date.now());
        yield update;
      }
      return 'closed';
    } catch (error) {
      // Load balancers cut what they like. It is a fault only if the next watch fails too.
      if (hasCode(error, 'Unreachable') && Date.now() - openedAt > SHORTEST_WATCH_MS)
        return 'closed';
      if (hasHttpStatus(error, 403, 405)) return 'refused';
      if (isExpired(error)) return 'expired';
      throw error;
    }
  }

  async *#watch(signal: AbortSignal): AsyncGenerator<Update<T>> {
    const request = collectionRequest(this.params);
    const timeoutSeconds = Math.ceil(this.timing.watchSeconds * (0.75 + Math.random() / 4));
    const body = await this.params.transport.stream({
      ...request,
      query: {
        ...request.query,
        watch: true,
        allowWatchBookmarks: true,
        resourceVersion: this.#resourceVersion,
        timeoutSeconds,
      },
      idleSeconds: this.timing.watchSeconds * 1.25 + 1,
      signal,
    });
    yield { type: 'changes', changes: [] };
    for await (const lines of completeLines(body)) {
      const events = lines.map((line) => parseAnswer(line, request) as WatchEvent);
      yield* this.#digest(events);
    }
  }

  *#digest(events: readonly WatchEvent[]): Generator<Update<T>> {
    const changes = [];
    let reached = this.#resourceVersion;
    for (const { type, object } of events) {
      if (type === 'ERROR') throw watchError(object as Status);
      // A bookmark's Table holds a dummy row, but may be the one to define the columns.
      const items = this.params.reader.event(object);
      if (type !== 'BOOKMARK')
        changes.push(...items.map((item) => ({ item, deleted: type === 'DELETED' })));
      const version = valueAt(object, ['metadata', 'resourceVersion']);
      if (typeof version === 'string' && version) reached = version;
    }
    this.#resourceVersion = reached;
    yield { type: 'changes', changes };
  }
}

function watchError(status: Status): OpsError {
  return new OpsError('Failed', `The watch ended: ${status.message ?? 'no reason given'}`, {
    status,
  });
}

/** The version is too old, or, after a restore from backup, newer than any that the server has. */
function isExpired(error: unknown): boolean {
  if (hasHttpStatus(error, 410)) return true;
  const causes = error instanceof OpsError ? error.status?.details?.causes : undefined;
  return causes?.some(({ reason }) => reason === 'ResourceVersionTooLarge') ?? false;
}

async function* completeLines(body: AsyncIterable<Buffer>): AsyncGenerator<string[]> {
  const decoder = new StringDecoder();
  let partial = '';
  for await (const chunk of body) {
    const [head = '', ...rest] = decoder.write(chunk).split('\n');
    const lines = [partial + head, ...rest];
    partial = lines.pop() ?? '';
    if (lines.length > 0) yield lines.filter(Boolean);
  }
}
