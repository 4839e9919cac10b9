import { once } from 'node:events';
import { createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import { LOOPBACK, messageOf, OpsError, type Disposable } from '../../model';

const FIRST_UNPRIVILEGED_PORT = 1024;

export interface PortListener extends Disposable {
  readonly port: number;
}

type Accept = (client: Socket) => void;

/** Listens on loopback only. Port 0 means any that is free. */
export async function listen(port: number, accept: Accept): Promise<PortListener> {
  try {
    return await bindLoopback(port, accept);
  } catch (error) {
    throw await unavailable(port, error);
  }
}

/** A free port that is easy to remember beside `wanted`: itself, one just above, or 8080 for 80. */
export async function freePortNear(wanted: number): Promise<number> {
  const first = wanted < FIRST_UNPRIVILEGED_PORT ? wanted + 8000 : wanted;
  for (const candidate of [first, first + 1, first + 2, first + 3, 0]) {
    const trial = await bindLoopback(candidate, (client) => client.destroy()).catch(
      () => undefined,
    );
    trial?.dispose();
    if (trial) return trial.port;
  }
  throw new OpsError('Failed', 'No local port is free.');
}

/**
 * `localhost` often means ::1. Not every machine has that address, but if another program has the
 * port there, clients would reach it and take it for the pod.
 */
async function bindLoopback(wanted: number, accept: Accept): Promise<PortListener> {
  const main = await bind(LOOPBACK, wanted, accept);
  const { port } = main.address() as AddressInfo;
  const servers = [main];
  const dispose = () => servers.forEach((server) => server.close());
  try {
    servers.push(await bind('::1', port, accept));
  } catch (error) {
    if (isInUse(error)) {
      dispose();
      if (wanted === 0) return bindLoopback(0, accept);
      throw error;
    }
  }
  return { port, dispose };
}

async function bind(host: string, port: number, accept: Accept): Promise<Server> {
  const server = createServer({ allowHalfOpen: true, pauseOnConnect: true, noDelay: true }, accept);
  await once(server.listen(port, host), 'listening');
  // A failed accept, as when descriptors run out, concerns one client and not the forward.
  return server.on('error', () => undefined);
}

function isInUse(error: unknown): boolean {
  return messageOf(error).includes('EADDRINUSE');
}

async function unavailable(port: number, error: unknown): Promise<OpsError> {
  const freePort = await freePortNear(port);
  const cause = isInUse(error) ? 'is in use' : `cannot be used (${messageOf(error)})`;
  return new OpsError('Conflict', `Local port ${port} ${cause}. Port ${freePort} is free.`, {
    result: { freePort },
  });
}
