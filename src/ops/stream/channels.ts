import type { WebSocket } from 'ws';
import { objectPath } from '../cluster';
import { refuseIfReadOnly, type Permit } from '../commit';
import type { Query } from '../connection';
import { POD } from '../model';

/** Load balancers drop a connection that stays quiet for a minute. */
const KEEPALIVE_MS = 20_000;

export const V4 = 'v4.channel.k8s.io';
export const V5 = 'v5.channel.k8s.io';

interface ChannelRequest {
  readonly pod: string;
  readonly subresource: 'exec' | 'attach' | 'portforward';
  readonly query: Query;
  readonly protocols: readonly string[];
}

/**
 * The one way into a pod: a paused WebSocket on which each message starts with a channel's number.
 * It lasts until `signal` aborts or the cluster's connection closes.
 */
export async function openChannels(
  { cluster, ref }: Permit,
  { pod, subresource, query, protocols }: ChannelRequest,
  signal: AbortSignal,
): Promise<WebSocket> {
  // A permit can be older than the cluster's present protection.
  await refuseIfReadOnly(cluster, `${subresource} in pod ${pod}`);
  const address = { ...POD, namespace: ref.namespace, name: pod };
  const path = await objectPath(cluster, address, signal, subresource);
  const socket = await cluster.connection.transport.socket({ path, query, protocols, signal });

  const keepalive = setInterval(() => socket.ping(), KEEPALIVE_MS);
  return socket.once('close', () => clearInterval(keepalive));
}

export function onFrame(
  socket: WebSocket,
  listener: (channel: number, data: Buffer) => void,
): void {
  socket.on('message', (message: Buffer) => {
    if (message.length > 1) listener(message.readUInt8(0), message.subarray(1));
  });
}

/** `sent` is also called when the socket has closed, as the reason for that arrives separately. */
export function sendFrame(
  socket: WebSocket,
  channel: number,
  data: Uint8Array,
  sent?: () => void,
): void {
  socket.send(Buffer.concat([Buffer.of(channel), data]), () => sent?.());
}
