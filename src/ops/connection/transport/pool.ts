import type { Duplex } from 'node:stream';
import { TLSSocket } from 'node:tls';
import type { WebSocket } from 'ws';
import { abortable, onAbort, throwIfAborted } from '../../model';
import type { KeyPair } from '../credentials/tls-material';
import type { ServerRoute } from '../profile';
import { dial } from './dial';
import { Http1Sockets } from './http1';
import { Http2Connection } from './http2';
import type { HttpResponse, Message } from './message';
import { TlsOptions } from './tls-options';

/** The connections to one server with one client certificate: HTTP/2 if it is offered, else HTTP/1.1. */
export class Pool {
  readonly #tls: TlsOptions;
  readonly #http1: Http1Sockets;
  readonly #http2 = new Set<Http2Connection>();
  #triesHttp2: boolean;
  #dialling?: Promise<void>;

  constructor(
    private readonly route: ServerRoute,
    readonly keyPair: KeyPair | undefined,
    private readonly closed: AbortSignal,
  ) {
    this.#tls = new TlsOptions(route, keyPair);
    this.#http1 = new Http1Sockets(() => dial(route, this.#tls, ['http/1.1'], closed));
    this.#triesHttp2 = route.server.value.startsWith('https:') && !route.disableHttp2;
    onAbort(closed, () => {
      this.#http1.destroy();
      for (const connection of this.#http2) connection.close();
    });
  }

  async send(message: Message): Promise<HttpResponse> {
    for (;;) {
      throwIfAborted(message.signal);
      for (const connection of this.#http2) if (connection.hasRoom) return connection.send(message);
      if (!this.#triesHttp2) return this.#http1.send(message);
      this.#dialling ??= this.#dial().finally(() => (this.#dialling = undefined));
      await abortable(this.#dialling, message.signal);
    }
  }

  /** An API server takes WebSockets only over HTTP/1.1. */
  upgrade(message: Message, protocols: readonly string[]): Promise<WebSocket | HttpResponse> {
    return this.#http1.upgrade(message, protocols);
  }

  switchProtocols(message: Message): Promise<Duplex | HttpResponse> {
    return this.#http1.switchProtocols(message);
  }

  closeIdle(): void {
    this.#http1.closeIdle();
    for (const connection of this.#http2) connection.closeIfIdle();
  }

  /** Closes each connection once it has nothing left to do. */
  retire(): void {
    this.#http1.closeIdle();
    for (const connection of this.#http2) connection.retire();
  }

  async #dial(): Promise<void> {
    const socket = await dial(this.route, this.#tls, ['h2', 'http/1.1'], this.closed);
    if (!(socket instanceof TLSSocket) || socket.alpnProtocol !== 'h2') {
      this.#triesHttp2 = false;
      this.#http1.offer(socket);
      return;
    }
    const connection = new Http2Connection(socket, this.route.server.value);
    this.#http2.add(connection);
    void connection.closed.then(() => this.#http2.delete(connection));
  }
}
