import { objectPath, refuseIfReadOnly, type Permit } from '../../cluster';
import type { Query, Transport } from '../../connection';
import { hasHttpStatus, POD } from '../../model';
import type { Channels } from './channels';
import { SpdyChannels, type SpdyStream } from './spdy-channels';
import { WebSocketChannels } from './websocket-channels';

/** How RBAC, an older server or a gateway turns down one protocol, before anything has run. */
const REFUSALS = [400, 403, 405, 426, 501];

/** For each connection, the kinds of request for which SPDY worked where a WebSocket did not. */
const needingSpdy = new WeakMap<Transport, Set<string>>();

interface ChannelRequest {
  readonly pod: string;
  readonly subresource: 'exec' | 'attach' | 'portforward';
  readonly query: Query;
  /** Those of a WebSocket that will do. */
  readonly protocols: readonly string[];
  readonly spdy: { readonly protocol: string; readonly streams: readonly SpdyStream[] };
  /** It only ends what was started earlier, which a cluster that has become read-only wants too. */
  readonly isHangUp?: boolean;
}

/**
 * The one way into a pod. Its socket starts paused, and lasts until `signal` aborts, the cluster's
 * connection closes or the server goes silent. A WebSocket opens with GET and SPDY with POST, so a
 * role may allow only one of them.
 */
export async function openChannels(
  { cluster, ref }: Permit,
  { pod, subresource, query, protocols, spdy, isHangUp }: ChannelRequest,
  signal: AbortSignal,
): Promise<Channels> {
  // A permit can be older than the cluster's present protection.
  if (!isHangUp) await refuseIfReadOnly(cluster, `${subresource} in pod ${pod}`);
  const address = { ...POD, namespace: ref.namespace, name: pod };
  const path = await objectPath(cluster, address, signal, subresource);
  const { transport } = cluster.connection;
  const known = needingSpdy.get(transport) ?? new Set();
  needingSpdy.set(transport, known);
  const kind = [ref.namespace, subresource, ...protocols].join(' ');

  const overWebSocket = async () => {
    const socket = await transport.socket({ path, query, protocols, signal });
    known.delete(kind);
    return new WebSocketChannels(socket);
  };
  const overSpdy = async () => {
    const wire = await transport.spdy({ path, query, protocol: spdy.protocol, signal });
    known.add(kind);
    return new SpdyChannels(wire, spdy.streams);
  };
  // When both are refused, SPDY's refusal names `create`, which is the right to ask for.
  if (!known.has(kind))
    return overWebSocket().catch((error: unknown) => {
      if (!isRefusal(error)) throw error;
      return overSpdy();
    });
  return overSpdy().catch((error: unknown) => {
    if (!isRefusal(error)) throw error;
    return overWebSocket().catch((second: unknown) => {
      throw isRefusal(second) ? error : second;
    });
  });
}

function isRefusal(error: unknown): boolean {
  return hasHttpStatus(error, ...REFUSALS);
}
