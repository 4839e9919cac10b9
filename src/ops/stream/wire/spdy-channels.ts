import type { Duplex } from 'node:stream';
import { Channels } from './channels';
import { Heartbeat } from './heartbeat';
import type { StreamHeaders } from './spdy-frames';
import { SpdySocket } from './spdy-socket';

/** A channel's number, and the headers by which the server knows its stream. */
export type SpdyStream = readonly [channel: number, headers: StreamHeaders];

/** A SPDY connection with a stream for each channel. */
export class SpdyChannels extends Channels {
  readonly announcesPort = false;
  readonly socket: SpdySocket;
  readonly #heartbeat: Heartbeat;
  readonly #streamOf = new Map<number, number>();

  constructor(wire: Duplex, streams: readonly SpdyStream[]) {
    super();
    this.socket = new SpdySocket(wire);
    this.#heartbeat = new Heartbeat(this.socket);
    for (const [channel, headers] of streams)
      this.#streamOf.set(channel, this.socket.openStream(headers));
  }

  onFrame(listener: (channel: number, data: Buffer) => void): void {
    const channelOf = new Map([...this.#streamOf].map(([channel, stream]) => [stream, channel]));
    this.socket.on('message', (data: Buffer, stream: number) => {
      const channel = channelOf.get(stream);
      if (channel !== undefined) listener(channel, data);
    });
  }

  end(channel: number, sent: () => void): void {
    const stream = this.#streamOf.get(channel);
    if (stream === undefined) sent();
    else this.socket.endStream(stream, sent);
  }

  /** What is sent on a channel that was not asked for is dropped, as it is on a WebSocket. */
  protected sendFrame(
    channel: number,
    frame: Uint8Array,
    sent: (error?: Error | null) => void,
  ): void {
    const stream = this.#streamOf.get(channel);
    if (stream === undefined) {
      sent();
      return;
    }
    this.#heartbeat.sent(frame.length);
    this.socket.write(stream, frame, sent);
  }
}
