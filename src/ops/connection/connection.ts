import type { IncomingHttpHeaders } from 'node:http';
import type { Duplex } from 'node:stream';
import type { WebSocket } from 'ws';
import type { Disposable } from '../model';
import type { ConnectionReport } from './check/report';
import type { Profile } from './profile';

export type Protection = 'none' | 'confirm' | 'readOnly';

/** An array repeats the parameter, and `undefined` leaves it out. */
export type Query = Record<string, string | number | boolean | readonly string[] | undefined>;

/** The most reads, and the most writes, that a transport ever sends at once. */
export const MOST_IN_FLIGHT = 80;

export interface Request {
  readonly method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Below the server's URL, with its segments already escaped. */
  readonly path: string;
  readonly query?: Query;
  readonly headers?: Record<string, string>;
  readonly body?: string | Buffer;
  readonly signal: AbortSignal;
}

export interface Response {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  /** The texts of the server's `Warning` headers. */
  readonly warnings: readonly string[];
  readonly text: string;
}

export interface RawResponse extends Pick<Response, 'status' | 'headers'> {
  readonly body: AsyncIterable<Buffer>;
}

/**
 * Authenticated access to one API server. Every failure is an `OpsError`, and so is an answer of
 * 400 or above, which carries the server's `status`.
 */
export interface Transport {
  /** The quickest of the recent answers, or 0 before the first. */
  readonly roundTripMs: number;
  /** Waits its turn. A caller with many may ask for `MOST_IN_FLIGHT` at once. */
  request(request: Request): Promise<Response>;
  /** Resolves once the headers arrive. With `idleSeconds`, that much silence is an error. */
  stream(request: Request & { readonly idleSeconds?: number }): Promise<AsyncIterable<Buffer>>;
  /** A stream with its status and headers, for passing another program's request on. */
  raw(request: Request): Promise<RawResponse>;
  /** Resolves with an open socket that is paused, so that no early message is missed. */
  socket(request: Request & { readonly protocols: readonly string[] }): Promise<WebSocket>;
  /** Resolves with a paused connection that a POST has upgraded to SPDY/3.1. */
  spdy(request: Request & { readonly protocol: string }): Promise<Duplex>;
}

/** What is known of an alias without opening a connection or running a plugin. */
export interface AliasInfo {
  readonly alias: string;
  readonly origin: 'default' | 'settings' | 'context';
  /** The normalised URL. It is absent when the alias does not resolve. */
  readonly server?: string;
  readonly context?: string;
  readonly protection: Protection;
  readonly verifySsl: boolean;
  /** The alias that already stands for this context, and has its row. Both names work. */
  readonly sameAs?: string;
}

/** A profile that holds its credential as it is now, and so needs no login. */
export type StaticProfile = Profile;

export interface Connection {
  readonly alias: string;
  /** The normalised URL, which is what makes two aliases the same server. */
  readonly server: string;
  /** The alias's namespace, else its context's. It changes without the connection closing. */
  readonly namespace?: string;
  /** Absent if settings give the server or the credential, and not a kubeconfig file. */
  readonly context?: Profile['kubeContext'];
  /** The namespaces to show. Empty means all. */
  readonly namespaces: readonly string[];
  /** Absent if it is to be discovered. It changes without the connection closing. */
  readonly prometheus?: Profile['prometheus'];
  /** Rises when the credential is rotated or `namespaces` changes, neither of which closes it. */
  readonly revision: number;
  readonly transport: Transport;
  /** Aborts when the alias comes to mean something else, or the extension stops. */
  readonly closed: AbortSignal;
  /** The strictest level that any alias of this server has now. */
  protection(): Promise<Protection>;
  /** What `transportOf` needs to reach the same server as the same user. It holds the credential. */
  staticProfile(signal: AbortSignal): Promise<StaticProfile>;
}

export interface CheckOptions {
  readonly overlay?: unknown;
  /** Fields to try as the alias's own, before they are saved. */
  readonly draft?: Readonly<Record<string, unknown>>;
  readonly signal: AbortSignal;
  readonly onProgress?: (report: ConnectionReport) => void;
}

export interface ConnectionProvider {
  /** `default` comes first, and is left out when nothing at all configures it. */
  aliases(): Promise<readonly AliasInfo[]>;
  /**
   * Gives the same object for as long as the alias and `overlay` (a call's `connection` argument,
   * which is validated here) resolve to the same thing. Sends nothing.
   */
  open(alias: string, overlay?: unknown): Promise<Connection>;
  /** Says where each field comes from and how far a request gets. It may run a login. */
  check(alias: string, options: CheckOptions): Promise<ConnectionReport>;
  /** Lets a failed login be tried again. Call it only for something that the user just did. */
  allowLogin(alias: string): void;
  /** Fires after settings or a kubeconfig changed. */
  onDidChange(listener: () => void): Disposable;
}
