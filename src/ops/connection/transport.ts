import { IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import pLimit from 'p-limit';
import type { WebSocket } from 'ws';
import {
  abortable,
  delay,
  hasHttpStatus,
  onAbort,
  OpsError,
  throwIfAborted,
  toOpsError,
} from '../model';
import { impersonationHeaders, type Authenticator } from './authenticator';
import type { Query, Request, Response, Transport } from './connection';
import { systemCode } from './content';
import type { Credential } from './login';
import { networkFailure } from './network-failure';
import type { Profile } from './profile';
import { redactorFor, type Redact } from './redact';
import { refusal, warningsOf } from './refusal';
import { expiryOf } from './tls-material';
import { openSocket, Pool, readBody, readText, sendRequest, type Attempt } from './wire';

/** The API server gives up on a request after 60 s, and its own answer is the more useful one. */
const ANSWER_SECONDS = 65;
/** Streams are not counted, so no number of watches holds a request up. */
const CONCURRENT_REQUESTS = 16;
const MAX_ANSWER_MIB = 256;
const MAX_RETRIES = 5;
const LONGEST_RETRY_AFTER_SECONDS = 30;

/** One try at a request, with what is needed to read its answer. */
interface Exchange extends Attempt {
  readonly redact: Redact;
  /** Stops the clock on the answer. */
  readonly answered: () => void;
  /** Stops listening for aborts. */
  readonly release: () => void;
  readonly seen: { sent?: boolean; reusedSocket?: boolean; retryAfter?: number };
}

export class HttpTransport implements Transport {
  readonly #limit = pLimit(CONCURRENT_REQUESTS);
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
    this.#headers = {
      Host: url.host,
      'User-Agent': 'kubeops',
      Accept: 'application/json, */*',
      ...impersonationHeaders(profile.impersonation),
    };
    onAbort(closed, () => this.#pool?.destroy());
  }

  request(request: Request): Promise<Response> {
    const headers = { 'Accept-Encoding': 'gzip', ...request.headers };
    const send = () =>
      this.#retrying({ ...request, headers }, async (exchange) => {
        const response = await this.#accept(await sendRequest(exchange), exchange);
        const text = await readText(this.#body(response, exchange, ANSWER_SECONDS), MAX_ANSWER_MIB);
        const warnings = warningsOf(response, exchange.redact);
        return { status: response.statusCode ?? 0, headers: response.headers, warnings, text };
      });
    // A request that has started says for itself whether its answer was lost.
    return new Promise((resolve, reject) => {
      const queued = onAbort(request.signal, () => reject(toOpsError(request.signal.reason)));
      this.#limit(() => (queued.dispose(), send())).then(resolve, reject);
    });
  }

  stream(request: Request & { readonly idleSeconds?: number }): Promise<AsyncIterable<Buffer>> {
    return this.#retrying(request, async (exchange) =>
      this.#body(
        await this.#accept(await sendRequest(exchange), exchange),
        exchange,
        request.idleSeconds,
      ),
    );
  }

  socket(request: Request & { readonly protocols: readonly string[] }): Promise<WebSocket> {
    return this.#retrying(request, async (exchange) => {
      const answer = await openSocket(exchange, request.protocols);
      if (answer instanceof IncomingMessage) throw await this.#refusal(answer, exchange);
      return answer.once('close', exchange.release);
    });
  }

  async #retrying<T>(request: Request, send: (exchange: Exchange) => Promise<T>): Promise<T> {
    const changes = (request.method ?? 'GET') !== 'GET' && request.query?.dryRun === undefined;
    let renewed = false;
    for (let retries = 0; ; retries++) {
      const credential = await this.#credential(request.signal);
      const exchange = this.#prepare(request, credential);
      const started = Date.now();
      const log = (result: string) =>
        this.log(
          `${this.profile.alias}: ${exchange.method} ${request.path}: ${result} in ${Date.now() - started} ms`,
        );
      try {
        const result = await send(exchange);
        this.authenticator.accepted();
        log('ok');
        return result;
      } catch (thrown) {
        const error = this.#failure(thrown, exchange);
        exchange.release();
        log(String(error.status?.code ?? error.code));
        if (hasHttpStatus(error as unknown, 401)) {
          if (!(await this.authenticator.renew(credential, renewed)))
            throw this.#unauthorized(error, credential);
          renewed = true;
          continue;
        }
        const seconds = retries < MAX_RETRIES ? retryDelay(thrown, exchange, changes) : undefined;
        if (seconds === undefined)
          throw changes && isAnswerLost(error, exchange) ? error.with({ answerLost: true }) : error;
        if (exchange.seen.reusedSocket && !error.status) exchange.pool.closeIdle();
        await delay(seconds * 1000, request.signal);
      } finally {
        exchange.answered();
      }
    }
  }

  async #credential(caller: AbortSignal): Promise<Credential> {
    const { signal, release } = linkSignals(caller, this.closed);
    try {
      throwIfAborted(signal);
      return await abortable(this.authenticator.credential(signal), signal);
    } catch (error) {
      throw toOpsError(error).with({ cluster: this.profile.alias });
    } finally {
      release();
    }
  }

  #prepare(request: Request, credential: Credential): Exchange {
    const { signal, abort, release } = linkSignals(request.signal, this.closed);
    const timer = setTimeout(() => abort(this.#silence(ANSWER_SECONDS)), ANSWER_SECONDS * 1000);
    const seen: Exchange['seen'] = {};
    const { authorization } = credential;
    return {
      pool: this.#poolFor(credential),
      method: request.method ?? 'GET',
      path: this.#basePath + request.path + queryString(request.query),
      headers: {
        ...this.#headers,
        ...(request.body !== undefined && {
          'Content-Type': 'application/json',
          'Content-Length': Buffer.byteLength(request.body),
        }),
        ...request.headers,
        ...(authorization && { Authorization: authorization }),
      },
      body: request.body,
      signal,
      seen,
      release,
      onSent: (reusedSocket) => Object.assign(seen, { sent: true, reusedSocket }),
      answered: () => clearTimeout(timer),
      redact: redactorFor(request, this.authenticator.secrets(credential)),
    };
  }

  /** A socket keeps the certificate that it was opened with, so a new one needs a new pool. */
  #poolFor({ keyPair }: Credential): Pool {
    if (!this.#pool || this.#pool.keyPair?.cert !== keyPair?.cert) {
      this.#pool?.closeIdle();
      this.#pool = new Pool(this.profile, keyPair, this.closed);
    }
    return this.#pool;
  }

  async #accept(response: IncomingMessage, exchange: Exchange): Promise<IncomingMessage> {
    const status = response.statusCode ?? 0;
    if (status >= 300 && status !== 304) throw await this.#refusal(response, exchange);
    exchange.answered();
    return response;
  }

  async #refusal(response: IncomingMessage, exchange: Exchange): Promise<OpsError> {
    const text = await readText(this.#body(response, exchange, ANSWER_SECONDS), 8).catch(() => '');
    exchange.seen.retryAfter = Number(response.headers['retry-after'] ?? NaN);
    return refusal(response, text, exchange.redact);
  }

  async *#body(
    response: IncomingMessage,
    exchange: Exchange,
    idleSeconds?: number,
  ): AsyncGenerator<Buffer> {
    try {
      yield* readBody(response, idleSeconds, () => this.#silence(idleSeconds ?? 0));
    } catch (error) {
      throw this.#failure(error, exchange);
    } finally {
      exchange.release();
    }
  }

  #silence(seconds: number): OpsError {
    return new OpsError('Timeout', `${this.profile.server.value} sent nothing for ${seconds} s.`, {
      hint: 'Run "Kube Ops: Check Connection".',
    });
  }

  #failure(thrown: unknown, { signal }: Exchange): OpsError {
    const error = signal.aborted
      ? toOpsError(signal.reason)
      : networkFailure(thrown, this.profile.server.value);
    return error.with({ cluster: this.profile.alias });
  }

  #unauthorized(error: OpsError, { keyPair }: Credential): OpsError {
    const { source } = this.authenticator;
    const server = this.profile.server.value;
    if (!source)
      return error.with(
        { hint: 'Give the cluster a credential.' },
        `${server} needs a credential, and none is set.`,
      );
    const expiry = keyPair && expiryOf(keyPair.cert);
    const why =
      expiry && expiry < new Date()
        ? `: the client certificate expired on ${expiry.toISOString().slice(0, 10)}`
        : ' (Unauthorized)';
    return error.with(
      { hint: 'Log in again, or replace the credential.' },
      `${server} did not accept the credential from ${source}${why}.`,
    );
  }
}

/** Unlike `AbortSignal.any`, this can let go of signals that outlive the request. */
function linkSignals(...parents: AbortSignal[]) {
  const controller = new AbortController();
  const abort = (reason: unknown) => controller.abort(reason);
  const links = parents.map((parent) => onAbort(parent, () => abort(parent.reason)));
  return {
    signal: controller.signal,
    abort,
    release: () => links.forEach((link) => link.dispose()),
  };
}

/** In seconds, or `undefined` when trying again is unsafe or useless. */
function retryDelay(thrown: unknown, { seen }: Exchange, changes: boolean): number | undefined {
  if (!(thrown instanceof OpsError)) {
    // The server closed a pooled socket just as it was taken.
    return !changes && seen.reusedSocket && ['ECONNRESET', 'EPIPE'].includes(systemCode(thrown))
      ? 0
      : undefined;
  }
  const { code = 0, details } = thrown.status ?? {};
  // A drain paces and reports these itself.
  if (details?.causes?.some(({ reason }) => reason === 'DisruptionBudget')) return undefined;
  const { retryAfter = NaN } = seen;
  return (code === 429 || (code >= 500 && !changes)) && retryAfter <= LONGEST_RETRY_AFTER_SECONDS
    ? retryAfter
    : undefined;
}

function isAnswerLost(error: OpsError, { seen }: Exchange): boolean {
  return error.status ? [502, 504].includes(error.status.code ?? 0) : seen.sent === true;
}

function queryString(query: Query = {}): string {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values ?? []].flat().map((value): [string, string] => [name, String(value)]),
  );
  return pairs.length > 0 ? `?${new URLSearchParams(pairs).toString()}` : '';
}
