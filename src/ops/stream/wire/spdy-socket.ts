import { EventEmitter } from 'node:events';
import type { Duplex } from 'node:stream';
import { ABNORMAL_CLOSURE, type ChannelSocket } from './channels';
import {
  CONTROL,
  dataFrame,
  FIN,
  FrameReader,
  pingFrame,
  synStreamFrame,
  type StreamHeaders,
} from './spdy-frames';

const NORMAL_CLOSURE = 1000;

/**
 * A SPDY/3.1 client that closes once the server has ended all its streams. Kubernetes ignores SPDY's
 * windows, so the only backpressure is that of TCP. A `message` has the data and the stream's id.
 */
export class SpdySocket extends EventEmitter implements ChannelSocket {
  readonly #open = new Set<number>();
  /** A client's ids are odd, for streams and pings alike. */
  #nextStream = 1;
  #ping = { id: 1, payload: '0' };
  #wasReset = false;

  constructor(private readonly wire: Duplex) {
    super();
    const reader = new FrameReader({
      data: (stream, piece, endsStream) => {
        if (piece.length > 0) this.emit('message', piece, stream);
        if (endsStream) this.#ended(stream);
      },
      control: (type, flags, id) => this.#control(type, flags, id),
    });
    wire
      .pause()
      .on('data', (chunk: Buffer) => {
        if (!wire.destroyed && !reader.read(chunk)) this.terminate();
      })
      .once('end', () => this.terminate())
      .once('close', () => {
        const isWhole = this.#open.size === 0 && !this.#wasReset;
        this.emit('close', isWhole ? NORMAL_CLOSURE : ABNORMAL_CLOSURE);
      });
  }

  get isPaused(): boolean {
    return this.wire.isPaused();
  }

  pause(): void {
    this.wire.pause();
  }

  resume(): void {
    this.wire.resume();
  }

  terminate(): void {
    this.wire.destroy();
  }

  /** SPDY's ping has only an id, so the payload waits here for the answer. */
  ping(payload: string): void {
    this.#ping = { id: this.#ping.id + 2, payload };
    this.wire.write(pingFrame(this.#ping.id));
  }

  /** Gives the stream's id. The server takes a stream's frames in order, so data may follow at once. */
  openStream(headers: StreamHeaders): number {
    const stream = this.#nextStream;
    this.#nextStream += 2;
    this.#open.add(stream);
    this.wire.write(synStreamFrame(stream, headers, stream === 1));
    return stream;
  }

  write(stream: number, data: Uint8Array, sent: (error?: Error | null) => void): void {
    this.wire.write(dataFrame(stream, data), sent);
  }

  endStream(stream: number, sent: () => void): void {
    this.wire.write(dataFrame(stream, Buffer.alloc(0), FIN), () => sent());
  }

  #control(type: number, flags: number, id: number): void {
    if (type === CONTROL.synReply && flags & FIN) this.#ended(id);
    else if (type === CONTROL.reset) {
      this.#wasReset ||= this.#open.has(id);
      this.#ended(id);
    } else if (type === CONTROL.ping) {
      if (id % 2 === 0) this.wire.write(pingFrame(id));
      else if (id === this.#ping.id) this.emit('pong', Buffer.from(this.#ping.payload));
    }
  }

  #ended(stream: number): void {
    if (this.#open.delete(stream) && this.#open.size === 0) this.terminate();
  }
}
