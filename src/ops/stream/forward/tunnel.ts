import type { Socket } from 'node:net';
import type { Permit } from '../../cluster';
import { ABNORMAL_CLOSURE, type Channels } from '../wire/channels';
import { openChannels } from '../wire/open';
import type { SpdyStream } from '../wire/spdy-channels';
import { V4 } from '../wire/websocket-channels';

const CHANNEL = { data: 0, error: 1 } as const;
/**
 * A WebSocket cannot pass on that a client has stopped sending, and over SPDY containerd would cut
 * the answer a second later. So the pod is not told, and its answer gets this much silence.
 */
const HALF_CLOSED_MS = 5000;
const SPDY_PROTOCOL = 'portforward.k8s.io';

/** Each TCP connection takes a socket of its own, so a slow client holds up no other. */
export function openTunnel(
  permit: Permit,
  pod: string,
  port: number,
  signal: AbortSignal,
): Promise<Channels> {
  const streams = Object.entries(CHANNEL).map(([streamtype, channel]): SpdyStream => [
    channel,
    { streamtype, port: String(port), requestid: '0' },
  ]);
  return openChannels(
    permit,
    {
      pod,
      subresource: 'portforward',
      query: { ports: port },
      protocols: [V4],
      spdy: { protocol: SPDY_PROTOCOL, streams },
    },
    signal,
  );
}

/** Joins a client to a tunnel until either ends. Gives what the pod's side complained of, if anything. */
export function splice(client: Socket, tunnel: Channels): Promise<string | undefined> {
  const greeted = new Set<number>();
  let complaint: string | undefined;
  tunnel.onFrame((channel, data) => {
    if (tunnel.announcesPort && !greeted.has(channel)) greeted.add(channel);
    else if (channel === CHANNEL.error) complaint = data.toString();
    else if (!client.write(data)) tunnel.socket.pause();
  });
  client.on('drain', () => tunnel.socket.resume());
  client.on('data', (data: Buffer) => {
    client.pause();
    tunnel.send(CHANNEL.data, data, () => client.resume());
  });

  const linger = () => client.setTimeout(HALF_CLOSED_MS);
  if (client.readableEnded) linger();
  else client.once('end', linger);
  client.on('timeout', () => {
    if (!client.writableNeedDrain) client.destroy();
  });

  tunnel.socket.resume();
  client.resume();
  return new Promise((resolve) => {
    tunnel.socket.once('close', (code) => {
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
