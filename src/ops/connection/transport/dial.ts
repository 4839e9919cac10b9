import { once } from 'node:events';
import { ClientRequest, type IncomingMessage } from 'node:http';
import { connect, isIP, isIPv6, type Socket } from 'node:net';
import tls, { type ConnectionOptions, type TLSSocket } from 'node:tls';
import { abortable, messageOf, OpsError, withDeadline } from '../../model';
import { networkFailure } from './network-failure';
import type { Proxy, ServerRoute } from '../profile';
import { hostPortOf, basicAuthorization, userOf, type HostPort } from '../server-url';
import type { TlsOptions } from './tls-options';

const CONNECT_SECONDS = 10;
/** Keeps load balancers from dropping a quiet stream, and finds a peer that is gone. */
const TCP_KEEP_ALIVE_MS = 15_000;
/** Node gives up on each of a name's addresses after 250 ms, which is less than some round trips. */
const ADDRESS_ATTEMPT_MS = 1500;

/** A socket to the server that is ready for HTTP: through any proxy, with TLS where the URL asks. */
export async function dial(
  route: ServerRoute,
  options: TlsOptions,
  protocols: string[],
  signal: AbortSignal,
): Promise<Socket> {
  const socket = await reach(route, options, signal);
  const isPlain = route.server.value.startsWith('http:');
  return isPlain ? socket : secure(socket, route, options, protocols, signal);
}

/** A TCP connection to the server, or a tunnel to it. */
export function reach(
  route: ServerRoute,
  options: TlsOptions,
  signal: AbortSignal,
): Promise<Socket> {
  const address = hostPortOf(new URL(route.server.value));
  const { proxy } = route;
  if (!proxy) return step(route.server.value, signal, (signal) => connectTcp(address, signal));
  const url = new URL(proxy.value.url);
  return step(
    `the proxy ${url.protocol}//${url.host} (from ${proxy.source})`,
    signal,
    async (signal) => {
      const socket = await connectTcp(hostPortOf(url), signal);
      return orDestroy(socket, signal, () =>
        url.protocol.startsWith('socks')
          ? socksTunnel(socket, url, address)
          : httpTunnel(socket, options, proxy.value, address),
      );
    },
  );
}

export function secure(
  socket: Socket,
  route: ServerRoute,
  options: TlsOptions,
  protocols: string[],
  signal: AbortSignal,
): Promise<TLSSocket> {
  const name = route.tlsServerName?.value ?? hostPortOf(new URL(route.server.value)).host;
  return step(route.server.value, signal, (signal) =>
    orDestroy(socket, signal, async () =>
      handshake(socket, name, { ...(await options.forServer()), ALPNProtocols: protocols }),
    ),
  );
}

async function step<T>(
  peer: string,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const silence = () =>
    Object.assign(new Error(`no answer in ${CONNECT_SECONDS} s`), { code: 'ETIMEDOUT' });
  try {
    return await withDeadline(CONNECT_SECONDS, () => networkFailure(silence(), peer), signal, work);
  } catch (error) {
    throw networkFailure(error, peer);
  }
}

async function orDestroy<T>(
  socket: Socket,
  signal: AbortSignal,
  work: () => Promise<T>,
): Promise<T> {
  try {
    return await abortable(work(), signal);
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

/** Between two owners a socket has no listener, and an error then would end the process. */
function tolerant<T extends Socket>(socket: T): T {
  return socket.on('error', () => socket.destroy());
}

async function connectTcp(address: HostPort, signal: AbortSignal): Promise<Socket> {
  const socket = tolerant(
    connect({
      ...address,
      noDelay: true,
      autoSelectFamilyAttemptTimeout: ADDRESS_ATTEMPT_MS,
      keepAlive: true,
      keepAliveInitialDelay: TCP_KEEP_ALIVE_MS,
    }),
  );
  await orDestroy(socket, signal, () => once(socket, 'connect'));
  return socket;
}

async function handshake(
  socket: Socket,
  name: string,
  options: ConnectionOptions,
): Promise<TLSSocket> {
  const secured = tolerant(
    tls.connect({ ...options, socket, host: name, servername: isIP(name) ? undefined : name }),
  );
  await once(secured, 'secureConnect');
  return secured;
}

async function httpTunnel(
  tcp: Socket,
  options: TlsOptions,
  proxy: Proxy,
  { host, port }: HostPort,
): Promise<Socket> {
  const url = new URL(proxy.url);
  const socket =
    url.protocol === 'https:'
      ? await handshake(tcp, hostPortOf(url).host, await options.forProxy(proxy))
      : tcp;
  const authority = `${isIPv6(host) ? `[${host}]` : host}:${port}`;
  const user = userOf(url);
  const login = user && {
    'Proxy-Authorization': basicAuthorization(`${user.username}:${user.password}`),
  };
  const headers = { Host: authority, Connection: 'keep-alive', ...login, ...proxy.headers };
  const request = new ClientRequest({
    method: 'CONNECT',
    path: authority,
    headers,
    createConnection: () => socket,
  });
  const [{ statusCode = 0 }] = (await once(request.end(), 'connect')) as [IncomingMessage];
  if (statusCode >= 200 && statusCode < 300) return socket;
  throw new OpsError(
    'Unreachable',
    `The proxy ${url.origin} refused a tunnel to ${authority} with HTTP ${statusCode}.`,
    {
      hint:
        statusCode === 407
          ? 'Put the user and password in the proxy URL, or a Proxy-Authorization header in proxyHeaders.'
          : 'If this server should be reached directly, add it to noProxy.',
    },
  );
}

async function socksTunnel(socket: Socket, url: URL, destination: HostPort): Promise<Socket> {
  const { SocksClient } = await import('socks');
  const user = userOf(url);
  const proxy = {
    ...hostPortOf(url),
    type: 5,
    userId: user?.username,
    password: user?.password,
  } as const;
  try {
    await SocksClient.createConnection({
      command: 'connect',
      proxy,
      destination,
      existing_socket: socket,
    });
    return socket;
  } catch (error) {
    throw new OpsError(
      'Unreachable',
      `The proxy socks5://${url.host} gave no tunnel: ${messageOf(error)}.`,
      {
        hint: "Check the proxy's user and password, and that it can reach the server.",
      },
    );
  }
}
