import { once } from 'node:events';
import { createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import { messageOf, OpsError, type Disposable } from '../../model';

const FIRST_UNPRIVILEGED_PORT = 1024;

export interface Listener extends Disposable {
  readonly port: number;
}

/** Listens on loopback only. Port 0 means any that is free. */
export async function listen(port: number, accept: (client: Socket) => void): Promise<Listener> {
  const main = await bind('127.0.0.1', port, accept).catch(async (error: unknown) => {
    throw await unavailable(port, error);
  });
  const bound = portOf(main);
  // `localhost` often means ::1, but not every machine has it.
  const second = await bind('::1', bound, accept).catch(() => undefined);
  return {
    port: bound,
    dispose: () => {
      main.close();
      second?.close();
    },
  };
}

/** A free port that is easy to remember beside `wanted`: itself, one just above, or 8080 for 80. */
export async function freePortNear(wanted: number): Promise<number> {
  const first = wanted < FIRST_UNPRIVILEGED_PORT ? wanted + 8000 : wanted;
  for (const candidate of [first, first + 1, first + 2, first + 3, 0]) {
    const server = await bind('127.0.0.1', candidate, (client) => client.destroy()).catch(
      () => undefined,
    );
    if (!server) continue;
    const port = portOf(server);
    await once(server.close(), 'close');
    return port;
  }
  throw new OpsError('Failed', 'No local port is free.');
}

async function bind(host: string, port: number, accept: (client: Socket) => void): Promise<Server> {
  const server = createServer({ allowHalfOpen: true, pauseOnConnect: true, noDelay: true }, accept);
  await once(server.listen(port, host), 'listening');
  // A failed accept, as when descriptors run out, concerns one client and not the forward.
  return server.on('error', () => undefined);
}

function portOf(server: Server): number {
  return (server.address() as AddressInfo).port;
}

async function unavailable(port: number, error: unknown): Promise<OpsError> {
  const freePort = await freePortNear(port);
  const cause = messageOf(error).includes('EADDRINUSE')
    ? 'is in use'
    : `cannot be used (${messageOf(error)})`;
  return new OpsError('Conflict', `Local port ${port} ${cause}. Port ${freePort} is free.`, {
    result: { freePort },
  });
}
