import {
  connect,
  constants,
  type ClientHttp2Session,
  type ClientHttp2Stream,
  type Settings,
} from 'node:http2';
import type { Socket } from 'node:net';
import { onAbort, toOpsError } from '../../model';
import { connectionLost, Unprocessed, type HttpResponse, type Message } from './message';

/** Silence is counted in beats, which a busy or sleeping machine does not miss. */
const BEAT_MS = 5000;
/** Soon enough for a load balancer that drops what has been idle for 30 s. */
const SILENT_BEATS_TO_PING = 3;
const SILENT_BEATS_TO_CLOSE = 6;
const UNUSED_BEATS_TO_CLOSE = 360;
const BEATS_OF_A_SLEEP = 6;

/** client-go's sizes. Node's 64 KiB would allow 650 kB/s at a round trip of 100 ms. */
const STREAM_WINDOW = 4 * 2 ** 20;
const CONNECTION_WINDOW = 2 ** 30;

/** One HTTP/2 connection, which carries many requests at once and pings to learn if it is dead. */
export class Http2Connection {
  /** Settles when it has closed, for whatever reason. */
  readonly closed: Promise<void>;
  readonly #session: ClientHttp2Session;
  #streams = 0;
  /** What every API server allows, until this one has said. */
  #mostStreams = 100;
  /** From a GOAWAY: the last stream that the server may have acted on. */
  #lastProcessed = Infinity;
  #hasAnswered = false;
  #retired = false;
  #lastBeat = Date.now();
  #bytesRead = 0;
  #silentBeats = 0;
  #unusedBeats = 0;

  constructor(
    private readonly socket: Socket,
    server: string,
    private readonly beatMs = BEAT_MS,
  ) {
    const session = (this.#session = connect(server, {
      createConnection: () => socket,
      settings: { enablePush: false, initialWindowSize: STREAM_WINDOW },
      // Node's limits are a server's defences. They would refuse a batch of large objects, or many warnings.
      maxSessionMemory: 4096,
      maxHeaderListPairs: 4096,
    }));
    session.setLocalWindowSize(CONNECTION_WINDOW);
    const beat = setInterval(() => this.#beat(), beatMs).unref();
    session
      // Each of its streams gets the error too.
      .on('error', () => undefined)
      .on('remoteSettings', ({ maxConcurrentStreams = Infinity }: Settings) => {
        this.#mostStreams = maxConcurrentStreams;
      })
      .on('goaway', (_code, lastStream: number) => {
        this.#lastProcessed = lastStream;
        this.#retired = true;
      });
    this.closed = new Promise((resolve) =>
      socket.once('close', () => {
        clearInterval(beat);
        resolve();
      }),
    );
  }

  get hasRoom(): boolean {
    this.#retireAfterSleep();
    const isOpen = !this.#retired && !this.#session.destroyed && !this.socket.destroyed;
    return isOpen && this.#streams < this.#mostStreams;
  }

  send({
    method,
    path,
    headers: { host, ...headers },
    body,
    signal,
    onSent,
  }: Message): Promise<HttpResponse> {
    const stream = this.#session.request(
      { ':method': method, ':path': path, ':authority': host, ...headers },
      { endStream: body === undefined },
    );
    if (this.#streams++ === 0) this.socket.ref();
    this.#unusedBeats = 0;
    onSent(this.#hasAnswered ? 'reused' : 'new');
    const listening = onAbort(signal, () => {
      stream.close(constants.NGHTTP2_CANCEL);
      stream.destroy(toOpsError(signal.reason));
    });
    stream.once('close', () => {
      listening.dispose();
      if (--this.#streams === 0) this.socket.unref();
      if (this.#retired) this.closeIfIdle();
    });
    if (body !== undefined) stream.end(body);
    return this.#answer(stream);
  }

  /** It takes no more requests, and closes after the last of those that it has. */
  retire(): void {
    this.#retired = true;
    this.closeIfIdle();
  }

  closeIfIdle(): void {
    if (this.#streams === 0) this.close();
  }

  close(error?: Error): void {
    this.#session.destroy(error);
    // Node would wait for the peer to close its side, which a dead one never does.
    this.socket.destroy();
  }

  #answer(stream: ClientHttp2Stream): Promise<HttpResponse> {
    return new Promise((resolve, reject) => {
      const fail = (error = connectionLost()) => {
        const isUnprocessed =
          stream.rstCode === constants.NGHTTP2_REFUSED_STREAM ||
          (stream.id ?? Infinity) > this.#lastProcessed;
        reject(isUnprocessed ? new Unprocessed() : error);
      };
      stream.on('error', fail).once('close', fail);
      stream.once('response', ({ ':status': status = 0, ...headers }) => {
        this.#hasAnswered = true;
        stream.off('close', fail);
        resolve({ status, headers, body: stream, isTruncated: () => Boolean(stream.rstCode) });
      });
    });
  }

  /** A machine that wakes has likely lost its connections, and no request should wait to find out. */
  #retireAfterSleep(): void {
    if (Date.now() - this.#lastBeat > BEATS_OF_A_SLEEP * this.beatMs) this.retire();
  }

  #beat(): void {
    this.#retireAfterSleep();
    this.#lastBeat = Date.now();
    if (this.#session.destroyed) {
      this.close();
      return;
    }
    const { bytesRead } = this.socket;
    this.#silentBeats = bytesRead === this.#bytesRead ? this.#silentBeats + 1 : 0;
    this.#bytesRead = bytesRead;
    if (this.#silentBeats >= SILENT_BEATS_TO_CLOSE) this.close(connectionLost('NO_PING_ANSWER'));
    else if (this.#streams === 0 && ++this.#unusedBeats >= UNUSED_BEATS_TO_CLOSE) this.close();
    else if (this.#silentBeats === SILENT_BEATS_TO_PING) this.#session.ping(() => undefined);
  }
}
