import { setMaxListeners, type EventEmitter } from 'node:events';
import type { Duplex } from 'node:stream';
import type { WebSocket } from 'ws';
import { onAbort, OpsError, throwIfAborted, toOpsError } from '../../model';
import type { RawResponse, Response } from '../connection';
import { readBody, readText, Unprocessed, type HttpResponse, type Message } from './message';
import type { Pool } from './pool';
import { isConnectionLost, networkFailure } from './network-failure';
import type { Profile } from '../profile';
import type { Redact } from './redact';
import { refusal, warningHeadersOf } from './refusal';

/** The API server gives up on a request after 60 s, and its own answer is the more useful one. */
const ANSWER_SECONDS = 65;
const MAX_ANSWER_MIB = 256;
const MAX_REFUSAL_MIB = 8;
const LONGEST_RETRY_AFTER_SECONDS = 300;

/** Aborts when any parent does. Unlike `AbortSignal.any`, it can let go of those that outlive it. */
export class LinkedAbort extends AbortController {
  readonly #links;

  constructor(parents: readonly AbortSignal[]) {
    super();
    setMaxListeners(0, ...parents);
    this.#links = parents.map((parent) => onAbort(parent, () => this.abort(parent.reason)));
  }

  release(): void {
    for (const link of this.#links) link.dispose();
  }
}

/** One try at a request. It knows how far it got, and so what may be done about a failure. */
export class Exchange {
  /** By `performance.now()`: when it got a connection, from when the server may have had it. */
  sentAt?: number;
  /** The path and query that a redirect within the server leads to. */
  redirect?: string;
  readonly #life: LinkedAbort;
  readonly #message: Message;
  #answerTimer?: NodeJS.Timeout;
  #connection?: 'new' | 'reused';
  #retryAfter?: number;

  constructor(
    private readonly pool: Pool,
    message: Omit<Message, 'signal' | 'onSent'>,
    private readonly profile: Profile,
    private readonly redact: Redact,
    life: LinkedAbort,
  ) {
    this.#life = life;
    const onSent: Message['onSent'] = (connection) => {
      this.#connection = connection;
      this.sentAt = performance.now();
    };
    this.#message = { ...message, signal: this.#life.signal, onSent };
  }

  async whole(): Promise<Response> {
    const answer = await this.#send(ANSWER_SECONDS);
    const text = await this.#text(answer, MAX_ANSWER_MIB);
    const { status, headers } = answer;
    return { status, headers, warnings: warningHeadersOf(answer, this.redact), text };
  }

  async stream(idleSeconds = 0): Promise<RawResponse> {
    const answer = await this.#send(Math.min(idleSeconds || Infinity, ANSWER_SECONDS));
    return {
      status: answer.status,
      headers: answer.headers,
      body: this.#body(answer, idleSeconds),
    };
  }

  socket(protocols: readonly string[]): Promise<WebSocket> {
    return this.#upgraded(this.pool.upgrade(this.#message, protocols));
  }

  switchProtocols(): Promise<Duplex> {
    return this.#upgraded(this.pool.switchProtocols(this.#message));
  }

  /** Ends the exchange, and puts what was thrown into words. */
  fail(thrown: unknown): OpsError {
    clearTimeout(this.#answerTimer);
    this.#life.release();
    const { signal } = this.#life;
    const error = signal.aborted
      ? toOpsError(signal.reason)
      : networkFailure(thrown, this.profile.server.value);
    if (thrown instanceof Unprocessed) this.sentAt = undefined;
    // After a sleep or a change of network, the pool's other sockets are as dead as this one.
    else if (!error.status && error.code !== 'Cancelled') this.pool.closeIdle();
    return error.with({ cluster: this.profile.alias });
  }

  /** In seconds, or `undefined` when trying again is unsafe or useless. */
  retryDelay(thrown: unknown, isWrite: boolean): number | undefined {
    if (thrown instanceof Unprocessed || this.redirect) return 0;
    if (!(thrown instanceof OpsError)) {
      return this.#connection === 'reused' && isConnectionLost(thrown) && !isWrite ? 0 : undefined;
    }
    const mayPass = isOverload(thrown) || ((thrown.status?.code ?? 0) >= 500 && !isWrite);
    return mayPass ? this.#retryAfter : undefined;
  }

  /** Whether the server may have acted although the request failed. */
  isInDoubt({ status }: OpsError): boolean {
    return status ? status.code === 502 || status.code === 504 : this.sentAt !== undefined;
  }

  #expectAnswerIn(seconds: number): void {
    this.#answerTimer = setTimeout(() => this.#life.abort(this.#silence(seconds)), seconds * 1000);
  }

  async #upgraded<T extends EventEmitter>(upgrading: Promise<T | HttpResponse>): Promise<T> {
    this.#expectAnswerIn(ANSWER_SECONDS);
    const answer = await upgrading;
    if ('status' in answer) throw await this.#refusal(answer);
    clearTimeout(this.#answerTimer);
    return answer.once('close', () => this.#life.release());
  }

  async #send(answerSeconds: number): Promise<HttpResponse> {
    this.#expectAnswerIn(answerSeconds);
    const answer = await this.pool.send(this.#message);
    if (answer.status >= 300 && answer.status !== 304) throw await this.#refusal(answer);
    clearTimeout(this.#answerTimer);
    return answer;
  }

  async #refusal(answer: HttpResponse): Promise<OpsError> {
    const text = await this.#text(answer, MAX_REFUSAL_MIB).catch(() => '');
    const seconds = Number(answer.headers['retry-after']);
    if (seconds <= LONGEST_RETRY_AFTER_SECONDS) this.#retryAfter = seconds;
    this.redirect = redirectOf(answer, this.#message, this.profile.server.value);
    return refusal(answer.status, text, this.redact);
  }

  async #text(answer: HttpResponse, mostMiB: number): Promise<string> {
    try {
      const silence = () => this.#silence(ANSWER_SECONDS);
      const text = await readText(answer, mostMiB, ANSWER_SECONDS, silence);
      throwIfAborted(this.#life.signal);
      return text;
    } catch (error) {
      throw this.fail(error);
    } finally {
      this.#life.release();
    }
  }

  async *#body(answer: HttpResponse, idleSeconds: number): AsyncGenerator<Buffer> {
    try {
      yield* readBody(answer, idleSeconds, () => this.#silence(idleSeconds));
      // Aborting discards what is buffered, which would otherwise look like the end.
      throwIfAborted(this.#life.signal);
    } catch (error) {
      throw this.fail(error);
    } finally {
      this.#life.release();
    }
  }

  #silence(seconds: number): OpsError {
    return new OpsError('Timeout', `${this.profile.server.value} sent nothing for ${seconds} s.`, {
      hint: 'The server, or the network on the way to it, may be down.',
    });
  }
}

/** A PDB's 429 says nothing of load, and a drain paces and reports it itself. */
export function isOverload({ status }: OpsError): boolean {
  const causes = status?.details?.causes ?? [];
  return status?.code === 429 && !causes.some(({ reason }) => reason === 'DisruptionBudget');
}

/** Only reads follow one, so that a write goes nowhere but to where it was aimed, dry run and all. */
function redirectOf({ status, headers }: HttpResponse, { method, path }: Message, server: string) {
  const { origin } = new URL(server);
  const { location } = headers;
  if (status >= 400 || method !== 'GET' || !location || !URL.canParse(location, origin))
    return undefined;
  const url = new URL(location, origin + path);
  return url.origin === origin ? url.pathname + url.search : undefined;
}
