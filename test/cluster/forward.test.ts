import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { get } from 'node:http';
import { connect, createServer } from 'node:net';
import { buffer, text } from 'node:stream/consumers';
import { beforeAll, describe, expect, test } from 'vitest';
import { PortForward, SERVICE } from '../../src/ops';
import { deployment, eventually, limitedUser, pod, service, useNamespace } from '../support';
import { clusterFor, relayedClusterFor, signal } from '../support/ops';
import { podRef, policy } from '../support/streams';

const ns = useNamespace('forward');
const ref = podRef(ns.name, 'server');
const HTTPD = 'mkdir /www; hostname > /www/index.html; exec httpd -f -p 8080 -h /www';
const serving = {
  ports: [{ name: 'http', containerPort: 8080 }],
  readinessProbe: { exec: { command: ['test', '-e', '/www/index.html'] }, periodSeconds: 1 },
};

beforeAll(async () => {
  await ns.kubectl.create([
    pod('server', {
      script: `head -c 20000000 /dev/urandom > /big; nc -ll -p 7000 -e cat & ${HTTPD}`,
      container: serving,
    }),
    deployment('web', { script: HTTPD, container: serving }),
    service('web', { ports: [{ name: 'web', port: 80, targetPort: 'http' }] }),
  ]);
  await Promise.all([ns.kubectl.ready('pod/server'), ns.kubectl.ready('deployment/web')]);
});

async function forwardTo(context, cluster, target, port, localPort = 0) {
  const forward = await PortForward.open(
    await policy.permit(cluster, 'portForward', target, signal),
    port,
    localPort,
    signal,
  );
  context.onTestFinished(() => forward.dispose());
  return forward;
}

async function request({ localPort }, path = '/') {
  const [response] = await once(
    get({ host: '127.0.0.1', port: localPort, path, agent: false }),
    'response',
  );
  return response;
}

const hostname = async (forward) => (await text(await request(forward))).trim();

describe.concurrent('a port-forward', () => {
  test('outlives the pod behind it, and follows a Service to other pods', async (context) => {
    const cluster = await clusterFor(context);
    const [{ metadata: old }] = await ns.kubectl.list('pods', '--selector=app=web');
    const toService = await forwardTo(
      context,
      cluster,
      { ...podRef(ns.name, 'web'), ...SERVICE },
      80,
    );
    const toPod = await forwardTo(context, cluster, podRef(ns.name, old.name), 'http');
    expect([await hostname(toService), await hostname(toPod)]).toEqual([old.name, old.name]);

    await ns.kubectl('scale', 'deployment/web', '--replicas=0');
    await eventually(() =>
      expect(toService.state).toEqual({ type: 'waiting', reason: 'No pod is ready' }),
    );
    await ns.kubectl('scale', 'deployment/web', '--replicas=1');
    const replacement = await eventually(() => hostname(toService));
    expect(replacement).toMatch(/^web-/);
    expect(replacement).not.toBe(old.name);
    expect(await hostname(toPod)).toBe(replacement);

    await ns.kubectl('patch', 'service/web', '--patch={"spec":{"selector":{"app":"server"}}}');
    await eventually(async () => expect(await hostname(toService)).toBe('server'));
  });

  test('works again when the network returns, and releases its sockets', async (context) => {
    const { relay, cluster } = await relayedClusterFor(context);
    const forward = await forwardTo(context, cluster, ref, 8080);
    await relay.refuse();
    await eventually(() => forward.state.type === 'reconnecting');
    await relay.heal();
    expect(await eventually(() => hostname(forward))).toBe('server');

    const idle = connect(forward.localPort, '127.0.0.1').on('error', () => {});
    await eventually(() => relay.requests({ url: 'portforward' }).length > 1);
    forward.dispose();
    await once(idle.resume(), 'close');
    await eventually(() => expect(relay.openRequests()).toEqual([]));
    await expect(hostname(forward)).rejects.toThrow('ECONNREFUSED');
  });

  test('carries a download whole while another client aborts', async (context) => {
    const digest = await ns.kubectl(
      'exec',
      'server',
      '--',
      'sh',
      '-c',
      'ln /big /www/big; sha256sum < /big',
    );
    const forward = await forwardTo(context, await clusterFor(context), ref, 8080);
    const [patient, hasty] = await Promise.all([
      request(forward, '/big'),
      request(forward, '/big'),
    ]);
    hasty.on('error', () => {}).socket.resetAndDestroy();
    expect(
      `${createHash('sha256')
        .update(await buffer(patient))
        .digest('hex')}  -\n`,
    ).toBe(digest);
    await eventually(() => forward.connections === 0);
  });

  test('answers a client that has stopped sending', async (context) => {
    const { localPort } = await forwardTo(context, await clusterFor(context), ref, 7000);
    const sent = randomBytes(2_000_000);
    const client = connect(localPort, '127.0.0.1').end(sent);
    let received = Buffer.alloc(0);
    for await (const chunk of client) {
      received = Buffer.concat([received, chunk]);
      if (received.length === sent.length) break;
    }
    expect(received.equals(sent)).toBe(true);
  });

  test('names a closed port, an unknown one and a local one in use', async (context) => {
    const cluster = await clusterFor(context);
    const closed = await forwardTo(context, cluster, ref, 9);
    await expect(hostname(closed)).rejects.toMatchObject({ code: 'ECONNRESET' });
    await eventually(() => expect(closed.problem).toBe('Nothing listens on port 9 of the pod'));
    await expect(forwardTo(context, cluster, ref, 'grpc')).rejects.toThrow('It has 8080 (http).');

    const error = await forwardTo(context, cluster, ref, 8080, closed.localPort).catch(
      (error) => error,
    );
    expect(error.message).toBe(
      `Local port ${closed.localPort} is in use. Port ${error.result.freePort} is free.`,
    );
    expect(
      await hostname(await forwardTo(context, cluster, ref, 8080, error.result.freePort)),
    ).toBe('server');
  });

  test('does not share localhost with a program that has the port on ::1', async (context) => {
    const other = createServer().listen(0, '::1');
    context.onTestFinished(() => void other.close());
    await once(other, 'listening').catch(() => context.skip('This machine has no ::1.'));
    const { port } = other.address();
    await expect(forwardTo(context, await clusterFor(context), ref, 8080, port)).rejects.toThrow(
      new RegExp(`Local port ${port} is in use. Port (?!${port})\\d+ is free`),
    );
  });

  test('reaches a named pod for a user who may not list pods', async (context) => {
    const { kubeconfig } = await limitedUser(ns.name, [
      { resources: ['pods', 'pods/portforward'], verbs: ['get', 'create'] },
    ]);
    expect(
      await hostname(
        await forwardTo(context, await clusterFor(context, { kubeconfig }), ref, 8080),
      ),
    ).toBe('server');
  });
});
