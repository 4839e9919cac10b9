// Helm reaches the cluster through here. So it needs no credential, and works with every login.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream/promises';
import type { RawResponse, Request } from '../connection';
import { groupBy, LOOPBACK, stringifyJson, toOpsError } from '../model';

export type Handler = (request: Request) => Promise<RelayResponse>;
export type RelayResponse = Omit<RawResponse, 'body'> & {
  readonly body: RawResponse['body'] | Buffer[];
};

const REQUEST_HEADERS = ['accept', 'content-type', 'user-agent'];
const ANSWER_HEADERS = ['content-type', 'warning'];

/** Serves `handle` on loopback while `work` runs. Only who knows the URL's random path is served. */
export async function withRelay<T>(handle: Handler, work: (url: string) => Promise<T>): Promise<T> {
  const prefix = `/${randomUUID()}`;
  const server = createServer((request, response) => {
    if (request.url?.startsWith(`${prefix}/`))
      serve(handle, request, request.url.slice(prefix.length), response).catch(() =>
        response.destroy(),
      );
    else response.writeHead(404).end();
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  try {
    return await work(`http://${LOOPBACK}:${(server.address() as AddressInfo).port}${prefix}`);
  } finally {
    server.close();
    server.closeAllConnections();
  }
}

async function serve(
  handle: Handler,
  incoming: IncomingMessage,
  target: string,
  response: ServerResponse,
) {
  const left = new AbortController();
  response.on('close', () => response.writableFinished || left.abort());
  const { pathname, searchParams } = new URL(`http://relay${target}`);
  const query = [...groupBy(searchParams, ([name]) => name)].map(
    ([name, pairs]) => [name, pairs.map(([, value]) => value)] as const,
  );
  const body = Buffer.concat(await incoming.toArray());
  const answer = await handle({
    method: incoming.method as Request['method'],
    path: pathname,
    query: Object.fromEntries(query),
    headers: only(REQUEST_HEADERS, incoming.headers),
    body: body.length > 0 ? body : undefined,
    signal: left.signal,
  }).catch(refusalFor);
  response.writeHead(answer.status, only(ANSWER_HEADERS, answer.headers));
  if (Array.isArray(answer.body)) {
    response.end(Buffer.concat(answer.body));
    return;
  }
  // A watch may be silent for long.
  response.flushHeaders();
  await pipeline(answer.body, response);
}

function only(names: readonly string[], headers: RelayResponse['headers']): Record<string, string> {
  return Object.fromEntries(
    names.flatMap((name) => (headers[name] ? [[name, String(headers[name])]] : [])),
  );
}

export function jsonResponse(status: number, value: unknown): RelayResponse {
  const body = [Buffer.from(stringifyJson(value))];
  return { status, headers: { 'content-type': 'application/json' }, body };
}

export const DONE = jsonResponse(200, { apiVersion: 'v1', kind: 'Status', status: 'Success' });

function refusalFor(thrown: unknown): RelayResponse {
  const { status, message } = toOpsError(thrown);
  const refusal = {
    apiVersion: 'v1',
    kind: 'Status',
    status: 'Failure',
    code: 502,
    message,
    ...status,
  };
  return jsonResponse(refusal.code, refusal);
}
