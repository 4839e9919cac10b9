import type { Socket } from 'node:net';
import type { WebSocket } from 'ws';
import type { Permit } from '../../commit';
import { onFrame, openChannels, sendFrame, V4 } from '../channels';

const CHANNEL = { data: 0, error: 1 } as const;
/** The protocol cannot pass on that a client has stopped sending. Its answer gets this much silence. */
const HALF_CLOSED_MS = 5000;
const ABNORMAL_CLOSURE = 1006;

/** There is no multiplexing, so each TCP connection takes a WebSocket of its own. */
export function openTunnel(
  permit: Permit,
  pod: string,
  port: number,
  signal: AbortSignal,
): Promise<WebSocket> {
  return openChannels(
    permit,
    { pod, subresource: 'portforward', query: { ports: port }, protocols: [V4] },
    signal,
  );
}

/** Joins a client to a tunnel until either ends. Gives what the pod's side complained of, if anything. */
export function splice(client: Socket, tunnel: WebSocket): Promise<string | undefined> {
  const greeted = new Set<number>();
  let complaint: string | undefined;
  onFrame(tunnel, (channel, data) => {
    // Each channel starts with the port's number.
    if (!greeted.has(channel)) greeted.add(channel);
    else if (channel === CHANNEL.error) complaint = data.toString();
    else if (!client.write(data)) tunnel.pause();
  });
  client.on('drain', () => tunnel.resume());
  client.on('data', (data: Buffer) => {
    client.pause();
    sendFrame(tunnel, CHANNEL.data, data, () => client.resume());
  });

  const linger = () => client.setTimeout(HALF_CLOSED_MS);
  if (client.readableEnded) linger();
  else client.once('end', linger);
  client.on('timeout', () => {
    if (!client.writableNeedDrain) client.destroy();
  });

  tunnel.resume();
  client.resume();
  return new Promise((resolve) => {
    tunnel.once('close', (code) => {
      // A reset tells the client that what it got may not be all.
      if (complaint === undefined && code !== ABNORMAL_CLOSURE) client.destroySoon();
      else reset(client);
      resolve(complaint);
    });
  });
}

export function reset(client: Socket): void {
  if (!client.destroyed) client.resetAndDestroy();
}
