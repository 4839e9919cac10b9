import type { OutgoingHttpHeaders } from 'node:http';
import type { Duplex } from 'node:stream';
import type { WebSocket } from 'ws';
import { abortable, delay, throwIfAborted, toOpsError } from '../../model';
import { impersonationHeaders, type Authenticator } from '../credentials/authenticator';
import type { Query, RawResponse, Request, Response, Transport } from '../connection';
import { Exchange, isOverload, LinkedAbort } from './exchange';
import type { Credential } from '../credentials/login';
import type { Profile } from '../profile';
import { redactorFor } from './redact';
import { Pool } from './pool';
import { Throttle } from './throttle';

/** As many as kubectl makes. */
const MOST_RETRIES = 10;

/** What is carried from one try at a request to the next. */
interface Tries {
  path: string;
  retries: number;
  renewed: boolean;
}

const AGAIN = Symbol('again');

/** Adds the credential to each request, and repeats a request where that is safe. */
export class HttpTransport implements Transport {
  readonly #throttle = new Throttle();
  readonly #headers: OutgoingHttpHeaders;
  readonly #basePath: string;
  #pool?: Pool;

  constructor(
    private readonly profile: Profile,
    private readonly authenticator: Authenticator,
    private readonly closed: AbortSignal,
    private readonly log: (line: string) => void,
  ) {
    const url = new URL(profile.server.value);
    this.#basePath = url.pathname.replace(/\/$/, '');
    this.#headers = lowerCased({
      host: url.host,
      'user-agent': 'kubeops',
      accept: 'application/json, */*',
      ...impersonationHeaders(profile.impersonation),
    });
  }

  get roundTripMs(): number {
    return this.#throttle.roundTripMs;
  }

  request(plain: Request): Promise<Response> {
    const request = { ...plain, headers: { 'accept-encoding': 'gzip', ...plain.headers } };
    const lane = (request.method ?? 'GET') === 'GET' ? 'read' : 'write';
    // Each try waits its turn, so that those which a 429 sent back do not all return at once.
    return this.#retrying(request, (tries) =>
      this.#throttle.inTurn(lane, request.signal, () =>
        this.#try(request, tries, (exchange) => exchange.whole()),
      ),
    );
  }

  /** Streams take no turn, so no number of watches holds a request up. */
  async stream(
    request: Request & { readonly idleSeconds?: number },
  ): Promise<AsyncIterable<Buffer>> {
    return (await this.raw(request)).body;
  }

  raw(request: Request & { readonly idleSeconds?: number }): Promise<RawResponse> {
    return this.#retrying(request, (tries) =>
      this.#try(request, tries, (exchange) => exchange.stream(request.idleSeconds)),
    );
  }

  socket(request: Request & { readonly protocols: readonly string[] }): Promise<WebSocket> {
    return this.#retrying(request, (tries) =>
      this.#try(request, tries, (exchange) => exchange.socket(request.protocols)),
    );
  }

  spdy({ protocol, ...plain }: Request & { readonly protocol: string }): Promise<Duplex> {
    const headers = {
      ...plain.headers,
      connection: 'Upgrade',
      upgrade: 'SPDY/3.1',
      'x-stream-protocol-version': protocol,
    };
    const request: Request = { ...plain, method: 'POST', headers };
    return this.#retrying(request, (tries) =>
      this.#try(request, tries, (exchange) => exchange.switchProtocols()),
    );
  }

  async #retrying<T>(
    { path, query }: Request,
    attempt: (tries: Tries) => Promise<T | typeof AGAIN>,
  ): Promise<T> {
    const tries = { path: this.#basePath + path + queryString(query), retries: 0, renewed: false };
    for (;;) {
      const result = await attempt(tries);
      if (result !== AGAIN) return result;
    }
  }

  async #try<T>(
    request: Request,
    tries: Tries,
    send: (exchange: Exchange) => Promise<T>,
  ): Promise<T | typeof AGAIN> {
    const { credential, exchange } = await this.#prepare(request, tries.path);
    const logResult = this.#timed(request);
    try {
      const result = await send(exchange);
      this.authenticator.accepted();
      this.#throttle.answered(exchange.sentAt ?? 0);
      logResult('ok');
      return result;
    } catch (thrown) {
      const error = exchange.fail(thrown);
      logResult(error.status?.code ?? error.code);
      if (isOverload(error)) this.#throttle.turnedAway(exchange.sentAt ?? 0);
      else if (error.status) this.#throttle.answered(exchange.sentAt ?? 0);
      if (error.status?.code === 401) {
        tries.renewed = await this.authenticator.renew(credential, tries.renewed);
        if (tries.renewed) return AGAIN;
        throw this.authenticator.explain(error, credential);
      }
      const isWrite = (request.method ?? 'GET') !== 'GET' && request.query?.dryRun === undefined;
      const seconds = exchange.retryDelay(thrown, isWrite);
      if (seconds === undefined || tries.retries++ >= MOST_RETRIES) {
        throw isWrite && exchange.isInDoubt(error) ? error.with({ answerLost: true }) : error;
      }
      tries.path = exchange.redirect ?? tries.path;
      await delay(seconds * 1000, request.signal);
      return AGAIN;
    }
  }

  /** The query is left out, since an exec's command line is in it. */
  #timed({ method = 'GET', path }: Request): (result: string | number) => void {
    const started = Date.now();
    return (result) =>
      this.log(`${this.profile.alias}: ${method} ${path}: ${result} in ${Date.now() - started} ms`);
  }

  async #prepare(request: Request, path: string) {
    const life = new LinkedAbort([request.signal, this.closed]);
    try {
      throwIfAborted(life.signal);
      const credential = await abortable(this.authenticator.credential(life.signal), life.signal);
      return { credential, exchange: this.#exchange(request, path, credential, life) };
    } catch (error) {
      life.release();
      throw toOpsError(error).with({ cluster: this.profile.alias });
    }
  }

  #exchange(request: Request, path: string, credential: Credential, life: LinkedAbort): Exchange {
    const { method = 'GET', body } = request;
    const { authorization } = credential;
    const headers = {
      ...this.#headers,
      ...(body !== undefined && {
        'content-type': 'application/json',
        'content-length': Buffer.byteLength(body),
      }),
      ...lowerCased(request.headers ?? {}),
      ...(authorization && { authorization }),
    };
    return new Exchange(
      this.#poolFor(credential),
      { method, path, headers, body },
      this.profile,
      redactorFor(request, this.authenticator.secrets(credential)),
      life,
    );
  }

  /** A socket keeps the certificate that it was opened with, so a new one needs a new pool. */
  #poolFor({ keyPair }: Credential): Pool {
    if (!this.#pool || this.#pool.keyPair?.cert !== keyPair?.cert) {
      this.#pool?.retire();
      this.#pool = new Pool(this.profile, keyPair, this.closed);
    }
    return this.#pool;
  }
}

function lowerCased(headers: OutgoingHttpHeaders): OutgoingHttpHeaders {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]),
  );
}

function queryString(query: Query = {}): string {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values ?? []].flat().map((value): [string, string] => [name, String(value)]),
  );
  return pairs.length > 0 ? `?${new URLSearchParams(pairs).toString()}` : '';
}
