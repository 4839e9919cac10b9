import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import { pipeline, type Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { OpsError, Timer } from '../../model';

/** Each chunk waits for a turn of the event loop, and a page of pods has megabytes. */
const GUNZIP_CHUNK = 2 ** 18;

/** A request as either version of HTTP sends it. */
export interface Message {
  readonly method: string;
  /** With the query. */
  readonly path: string;
  /** Their names are in lower case. */
  readonly headers: OutgoingHttpHeaders;
  readonly body?: string | Buffer;
  readonly signal: AbortSignal;
  /** Called once it has a connection, from when the server may get it. */
  readonly onSent: (connection: 'new' | 'reused') => void;
}

export interface HttpResponse {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: Readable;
  /** Whether a body that has ended was broken off. */
  isTruncated(): boolean;
}

/** The server says that it has not begun on a request, so even a write can be sent again. */
export class Unprocessed extends Error {
  constructor() {
    super('it keeps refusing the request without reading it');
  }
}

export function connectionLost(code = 'ECONNRESET'): Error {
  return Object.assign(new Error('the connection was lost'), { code });
}

function decoded({ headers, body }: HttpResponse): Readable {
  return headers['content-encoding'] === 'gzip'
    ? pipeline(body, createGunzip({ chunkSize: GUNZIP_CHUNK }), () => undefined)
    : body;
}

/** It listens for events, as iterating over a short body costs more than parsing it. */
export async function readText(
  answer: HttpResponse,
  mostMiB: number,
  idleSeconds: number,
  silence: () => Error,
): Promise<string> {
  const [body, chunks] = [decoded(answer), [] as Buffer[]];
  const idle = setTimeout(() => body.destroy(silence()), idleSeconds * 1000);
  let bytes = 0;
  body.on('data', (chunk: Buffer) => {
    idle.refresh();
    bytes += chunk.length;
    if (bytes <= mostMiB * 2 ** 20) chunks.push(chunk);
    else body.destroy(new OpsError('Failed', `The answer is over the limit of ${mostMiB} MiB.`));
  });
  try {
    await finished(body, { writable: false });
  } finally {
    clearTimeout(idle);
    body.destroy();
  }
  if (answer.isTruncated()) throw connectionLost();
  return Buffer.concat(chunks).toString();
}

/** Silence counts only while the reader waits, so a slow reader is not taken for a dead server. */
export async function* readBody(
  answer: HttpResponse,
  idleSeconds: number,
  silence: () => Error,
): AsyncGenerator<Buffer> {
  const body = decoded(answer);
  const idle = new Timer(() => body.destroy(silence()));
  if (idleSeconds) idle.start(idleSeconds * 1000);
  try {
    for await (const chunk of body) {
      idle.cancel();
      yield chunk as Buffer;
      if (idleSeconds) idle.start(idleSeconds * 1000);
    }
    if (answer.isTruncated()) throw connectionLost();
  } finally {
    idle.dispose();
  }
}
