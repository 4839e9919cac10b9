import type { WebSocket } from 'ws';
import { Channels } from './channels';
import { Heartbeat } from './heartbeat';

export const V4 = 'v4.channel.k8s.io';
export const V5 = 'v5.channel.k8s.io';

const CLOSING_CHANNEL = 255;

/** A WebSocket on which each message starts with a channel's number. */
export class WebSocketChannels extends Channels {
  readonly announcesPort = true;
  readonly #heartbeat: Heartbeat;

  constructor(readonly socket: WebSocket) {
    super();
    this.#heartbeat = new Heartbeat(socket);
  }

  onFrame(listener: (channel: number, data: Buffer) => void): void {
    this.socket.on('message', (message: Buffer) => {
      if (message.length > 1) listener(message.readUInt8(0), message.subarray(1));
    });
  }

  end(channel: number, sent: () => void): void {
    this.send(CLOSING_CHANNEL, Buffer.of(channel), sent);
  }

  protected sendFrame(channel: number, frame: Uint8Array, sent: (error?: Error) => void): void {
    this.#heartbeat.sent(frame.length);
    this.socket.send(Buffer.concat([Buffer.of(channel), frame]), sent);
  }
}
