import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { sandbox } from './cluster';

/** Listens on loopback. Closing it ends its connections too. */
export async function listen(server: net.Server, scheme = 'http') {
  const sockets = new Set<net.Socket>();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as net.AddressInfo;
  const close = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  return { url: `${scheme}://127.0.0.1:${port}`, sockets, close };
}

/** The sandbox's own server certificate, which is good for 127.0.0.1 too. */
export function serverIdentity() {
  return { cert: readFileSync(sandbox().serverCert), key: readFileSync(sandbox().serverKey) };
}

/**
 * A proxy that tunnels to the sandbox, whatever it is asked for. So a server named `sandbox.test`
 * can only be reached through it. `login` is the `user:password` that it demands.
 */
export async function startProxy(scheme: 'http' | 'https' | 'socks5', login?: string) {
  const tunnels = [];
  const join = (client, asked, accepted) => {
    const { hostname, port } = new URL(sandbox().server);
    const upstream = net.connect(Number(port), hostname);
    tunnels.push(asked);
    client.write(accepted);
    client.on('error', () => {}).on('close', () => upstream.destroy());
    upstream.on('error', () => client.destroy());
    client.pipe(upstream).pipe(client);
  };
  const onConnect = ({ url, headers }, client) => {
    if (login && headers['proxy-authorization'] !== `Basic ${btoa(login)}`) {
      return client.end('HTTP/1.1 407 Who are you\r\n\r\n');
    }
    join(client, { target: url, headers }, 'HTTP/1.1 200 OK\r\n\r\n');
  };
  const onSocks = async (client) => {
    const reply = async (...bytes) => {
      client.write(Buffer.from(bytes));
      return (await once(client, 'data'))[0];
    };
    await once(client, 'data');
    let message = await reply(5, login ? 2 : 0);
    if (login) {
      const end = 2 + message[1];
      const given = `${message.subarray(2, end)}:${message.subarray(end + 1)}`;
      if (given !== login) return client.end(Buffer.from([1, 1]));
      message = await reply(1, 0);
    }
    const host = message[3] === 3 ? message.subarray(5, -2) : message.subarray(4, -2).join('.');
    const target = `${host}:${message.readUInt16BE(message.length - 2)}`;
    join(client, { target }, Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
  };
  const server =
    scheme === 'socks5'
      ? net.createServer((client) => onSocks(client).catch(() => client.destroy()))
      : (scheme === 'https' ? https.createServer(serverIdentity()) : http.createServer()).on(
          'connect',
          onConnect,
        );
  return { ...(await listen(server, scheme)), tunnels };
}

/** A gateway under `prefix` that acts as the administrator for those it `admits`. */
export async function startFront(
  admits: (headers: http.IncomingHttpHeaders) => boolean,
  prefix = '',
  scheme: 'http' | 'https' = 'http',
) {
  const { server, token, caCert } = sandbox();
  const front = scheme === 'https' ? https.createServer(serverIdentity()) : http.createServer();
  return listen(
    front.on('request', (incoming, response) => {
      if (!incoming.url.startsWith(`${prefix}/`)) return response.writeHead(404).end();
      // It repeats the credential, as careless gateways do.
      if (!admits(incoming.headers))
        return response.writeHead(401).end(`Refused ${incoming.headers.authorization}`);
      const { host, ...headers } = incoming.headers;
      const options = {
        method: incoming.method,
        headers: { ...headers, 'x-forwarded-host': host, authorization: `Bearer ${token}` },
        ca: readFileSync(caCert),
        agent: false,
      };
      const outgoing = https.request(
        server + incoming.url.slice(prefix.length),
        options,
        (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
      );
      incoming.pipe(outgoing.on('error', () => response.destroy()));
    }),
    scheme,
  );
}
