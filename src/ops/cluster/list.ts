import { setImmediate as breathe } from 'node:timers/promises';
import type { Transport } from '../connection';
import { hasHttpStatus } from '../model';
import { requestJson } from './json-request';
import { resourcePath, type Resource } from './resource';
import type { Item, Reader, Selection } from './view';

/** Small enough that parsing one never holds the extension host for long. */
const PAGE_SIZE = 500;
/** Each page costs a round trip, so later ones grow by a `PAGE_SIZE` for this much distance. */
const MS_PER_PAGE_SIZE = 20;
const LONGEST_GROWN_PAGE = 8 * 2 ** 20;
const MOST_RESTARTS = 3;

/** Everything that a list or a watch of one selection needs. */
export interface ListParams<T extends Item> {
  readonly transport: Transport;
  readonly resource: Resource;
  readonly selection: Selection;
  readonly reader: Reader<T>;
}

export interface Page<T> {
  /** A list whose token expired starts again, so a first page replaces all before it. */
  readonly first: boolean;
  readonly last: boolean;
  readonly items: readonly T[];
  readonly resourceVersion: string;
  /** How many come after these, if the server says. */
  readonly remaining?: number;
}

export function collectionRequest<T extends Item>({ resource, selection, reader }: ListParams<T>) {
  const { namespace, labelSelector, fieldSelector } = selection;
  return {
    path: resourcePath(resource, { namespace }),
    headers: { accept: reader.accept },
    query: { ...reader.query, labelSelector, fieldSelector },
  };
}

/** A list or a Table. */
interface Listed {
  readonly metadata?: {
    readonly continue?: string;
    readonly resourceVersion?: string;
    readonly remainingItemCount?: number;
  };
  readonly items?: readonly unknown[] | null;
  readonly rows?: readonly unknown[] | null;
}

interface Answered {
  readonly first: boolean;
  readonly body: Listed;
  /** Of its text. */
  readonly length: number;
}

/**
 * The server works on the next page while this one is taken in. `expected` is for a caller who may
 * not want the rest: it keeps the first page small, and nothing is asked for ahead.
 */
export async function* listPages<T extends Item>(
  params: ListParams<T>,
  signal: AbortSignal,
  expected = Infinity,
): AsyncGenerator<Page<T>> {
  const { transport, reader } = params;
  const request = collectionRequest(params);
  let restarts = 0;
  const read = async (limit: number, token?: string): Promise<Answered> => {
    const query = { ...request.query, limit, continue: token };
    try {
      const { body, text } = await requestJson(transport, { ...request, query, signal });
      return { first: !token, body: body ?? {}, length: text.length };
    } catch (error) {
      if (!token || !hasHttpStatus(error, 410) || ++restarts > MOST_RESTARTS) throw error;
      return read(limit);
    }
  };
  let answer = await read(Math.min(expected, params.selection.pageSize ?? PAGE_SIZE));
  for (;;) {
    const { first, body, length } = answer;
    const { continue: token, resourceVersion = '', remainingItemCount } = body.metadata ?? {};
    const itemLength = length / Math.max(1, (body.items ?? body.rows ?? []).length);
    const readNext = () => read(pageSize(transport.roundTripMs, itemLength), token);
    const ahead = token && expected === Infinity ? readNext() : undefined;
    // Its failure is met below, unless the caller leaves first.
    ahead?.catch(() => undefined);
    if (ahead) await breathe();
    const items = reader.page(body);
    yield { first, last: !token, items, resourceVersion, remaining: remainingItemCount };
    if (!token) return;
    answer = await (ahead ?? readNext());
  }
}

function pageSize(roundTripMs: number, itemLength: number): number {
  const wanted = PAGE_SIZE * Math.floor(roundTripMs / MS_PER_PAGE_SIZE);
  return Math.max(PAGE_SIZE, Math.min(wanted, Math.floor(LONGEST_GROWN_PAGE / itemLength)));
}
