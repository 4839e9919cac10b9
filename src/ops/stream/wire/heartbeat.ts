import type { ChannelSocket } from './channels';

/** Load balancers drop a connection that stays quiet for a minute. */
const BEAT_MS = 20_000;
/** How many beats may pass in silence. */
const PATIENCE = { usual: 2, behindInput: 15 };
/** Any pipe takes this much, whether or not its process reads. */
const PIPE_BYTES = 32 * 1024;

/**
 * Pings, and cuts a socket that has gone silent, as after a sleep or a change of network. The server
 * answers a ping only once the pod has taken all input before it, so that case gets more patience.
 */
export class Heartbeat {
  #silentBeats = 0;
  #sentBytes = 0;
  /** Each ping carries the count so far, and its answer brings that back. */
  #takenBytes = 0;

  constructor(socket: ChannelSocket, beatMs = BEAT_MS) {
    const timer = setInterval(() => this.#beat(socket), beatMs);
    socket
      .on('message', () => (this.#silentBeats = 0))
      .on('pong', (echo) => {
        this.#silentBeats = 0;
        this.#takenBytes = Number(echo.toString());
      })
      .once('close', () => clearInterval(timer));
  }

  sent(bytes: number): void {
    this.#sentBytes += bytes;
  }

  #beat(socket: ChannelSocket): void {
    // While our own reader is behind, no answer could be heard.
    if (socket.isPaused) this.#silentBeats = 0;
    const mayBeBlocked = this.#sentBytes - this.#takenBytes > PIPE_BYTES;
    const patience = mayBeBlocked ? PATIENCE.behindInput : PATIENCE.usual;
    if (this.#silentBeats++ >= patience) socket.terminate();
    else socket.ping(String(this.#sentBytes));
  }
}
