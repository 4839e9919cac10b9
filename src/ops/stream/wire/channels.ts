/** How a WebSocket reports that it was cut. */
export const ABNORMAL_CLOSURE = 1006;
/** The server hangs up on a message of more than 32 MiB, and masking a long one would hold the host. */
const FRAME_BYTES = 1024 * 1024;

/** The connection below the channels, in a WebSocket's terms. */
export interface ChannelSocket {
  readonly isPaused: boolean;
  pause(): void;
  resume(): void;
  terminate(): void;
  ping(payload: string): void;
  on(event: 'message' | 'pong', listener: (data: Buffer) => void): this;
  once(event: 'close', listener: (code: number) => void): this;
}

/** Numbered streams of bytes to and from a pod, over either protocol. */
export abstract class Channels {
  abstract readonly socket: ChannelSocket;
  /** Whether each channel of a forward starts with the port's number. */
  abstract readonly announcesPort: boolean;

  abstract onFrame(listener: (channel: number, data: Buffer) => void): void;

  /** Tells the pod that nothing more comes on this channel. */
  abstract end(channel: number, sent: () => void): void;

  protected abstract sendFrame(
    channel: number,
    frame: Uint8Array,
    sent: (error?: Error | null) => void,
  ): void;

  /** `sent` is also called when the socket has closed, as the reason for that arrives separately. */
  send(channel: number, data: Uint8Array, sent?: () => void): void {
    const [frame, rest] = [data.subarray(0, FRAME_BYTES), data.subarray(FRAME_BYTES)];
    this.sendFrame(channel, frame, (error) => {
      if (error || rest.length === 0) sent?.();
      else this.send(channel, rest, sent);
    });
  }
}
