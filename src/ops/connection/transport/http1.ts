import { Agent, ClientRequest, type IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { WebSocket } from 'ws';
import { abortable, onAbort, throwIfAborted, toOpsError } from '../../model';
import type { HttpResponse, Message } from './message';

/** Below the idle limit of load balancers, so that a pooled socket is seldom a dead one. */
const IDLE_SOCKET_MS = 25_000;
/** Node's 16 KiB is less than a gateway's cookies and a server's warnings can come to. */
const MOST_HEADER_BYTES = 2 ** 20;

/** HTTP/1.1 sockets to one server. They are dialled for it, so it serves HTTP and HTTPS alike. */
export class Http1Sockets extends Agent {
  #offered?: Socket;

  constructor(private readonly dial: () => Promise<Socket>) {
    super({ keepAlive: true, keepAliveMsecs: 15_000, timeout: IDLE_SOCKET_MS });
  }

  override createConnection(
    _options: unknown,
    done?: (error: Error | null, socket: Duplex) => void,
  ): undefined {
    const dialling = this.#offered ? Promise.resolve(this.#offered) : this.dial();
    this.#offered = undefined;
    dialling.then((socket) => done?.(null, socket), done as (error: Error) => void);
  }

  /** Takes an open socket, for a request that is about to be sent. */
  offer(socket: Socket): void {
    this.#offered = socket;
    setImmediate(() => {
      this.#offered?.destroy();
      this.#offered = undefined;
    });
  }

  closeIdle(): void {
    for (const socket of Object.values(this.freeSockets).flat()) socket?.destroy();
  }

  send(message: Message): Promise<HttpResponse> {
    return abortable(this.#request(message).answer, message.signal);
  }

  /** Gives the bare connection, paused, if the server agrees to the message's `Upgrade` header. */
  switchProtocols(message: Message): Promise<Duplex | HttpResponse> {
    const { signal } = message;
    const { request, answer } = this.#request(message);
    const switched = new Promise<Duplex>((resolve) => {
      request.once('upgrade', (_response, socket: Socket, head: Buffer) => {
        // An error is followed by `close`, which is what its reader acts on.
        socket.on('error', () => undefined);
        socket.setTimeout(0).setNoDelay().pause().unshift(head);
        const listening = onAbort(signal, () => socket.destroy());
        resolve(socket.once('close', () => listening.dispose()));
      });
    });
    return abortable(Promise.race([switched, answer]), signal);
  }

  /**
   * VS Code replaces `http.request` with one that drops the agent, and with it the client
   * certificate and the proxy. It leaves the class alone.
   */
  #request({ method, path, headers, body, signal, onSent }: Message) {
    const request = new ClientRequest({
      agent: this,
      method,
      path,
      headers,
      maxHeaderSize: MOST_HEADER_BYTES,
    });
    const answer = new Promise<HttpResponse>((resolve, reject) => {
      request.on('response', (response) => resolve(answerOf(response))).on('error', reject);
    });
    const listening = onAbort(signal, () => request.destroy(toOpsError(signal.reason)));
    request
      .once('socket', () => onSent(request.reusedSocket ? 'reused' : 'new'))
      .once('close', () => listening.dispose());
    // With a string for a body, Node would write the headers in its encoding too.
    request.end(body === undefined ? undefined : Buffer.from(body));
    return { request, answer };
  }

  /**
   * ws has to go through `http.request`, but VS Code passes on a request for a local socket
   * untouched. This agent ignores the socket's name, and if it were ever dropped nothing would be sent.
   */
  async upgrade(
    { path, headers, signal, onSent }: Message,
    protocols: readonly string[],
  ): Promise<WebSocket | HttpResponse> {
    const { WebSocket } = await import('ws');
    throwIfAborted(signal);
    const socket = new WebSocket(
      `ws+unix:/dev/null/kubeops:${path.replaceAll(':', '%3A')}`,
      [...protocols],
      {
        agent: this,
        headers,
        perMessageDeflate: false,
        finishRequest: (request) =>
          request.once('socket', () => onSent(request.reusedSocket ? 'reused' : 'new')).end(),
      },
    );
    const answer = new Promise<WebSocket | HttpResponse>((resolve, reject) => {
      socket.on('error', reject).once('open', () => {
        socket.pause();
        resolve(socket);
      });
      socket.once('unexpected-response', (_request, response) => {
        resolve(answerOf(response.once('close', () => socket.terminate())));
      });
    });
    const listening = onAbort(signal, () => socket.terminate());
    socket.once('close', () => listening.dispose());
    return abortable(answer, signal);
  }
}

function answerOf(response: IncomingMessage): HttpResponse {
  const { statusCode: status = 0, headers } = response;
  return { status, headers, body: response, isTruncated: () => !response.complete };
}
