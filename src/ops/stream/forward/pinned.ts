import type { Socket } from 'node:net';
import type { Permit } from '../../cluster';
import { messageOf, onAbort } from '../../model';
import { listen, type PortListener } from './listen';
import { openTunnel, reset, splice } from './tunnel';

export interface PinnedForward extends PortListener {
  /** Why the latest client was not served. */
  problem(): string | undefined;
}

/** Any free local port, leading to the permit's pod, ready or not, and never to its replacement. */
export async function forwardToPod(permit: Permit, port: number): Promise<PinnedForward> {
  const clients = new Set<Socket>();
  let problem: string | undefined;
  const serve = async (client: Socket) => {
    const gone = new AbortController();
    clients.add(client);
    // An error is followed by `close`, and concerns only this client.
    client.on('error', () => undefined);
    client.once('close', () => {
      gone.abort();
      clients.delete(client);
    });
    try {
      const tunnel = await openTunnel(permit, permit.ref.name, port, gone.signal);
      onAbort(gone.signal, () => tunnel.socket.terminate());
      problem = await splice(client, tunnel);
    } catch (error) {
      if (!gone.signal.aborted) problem = messageOf(error);
      reset(client);
    }
  };
  const listener = await listen(0, (client) => void serve(client));
  return {
    port: listener.port,
    problem: () => problem,
    dispose() {
      listener.dispose();
      for (const client of clients) client.destroy();
    },
  };
}
