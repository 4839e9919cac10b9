import { createHash, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import {
  awaitRunning,
  Committer,
  deniedAbilities,
  exec,
  findShell,
  planDebug,
  PortForward,
  readAccessRules,
  readRemoteFile,
  startDebugShell,
  startShell,
} from '../../src/ops';
import { copyFrom, copyTo } from '../../src/ops/stream';
import { startProcess } from '../../src/ops/stream/exec/process';
import { eventually, IMAGE, limitedUser, pod, tempFolder, useNamespace } from '../support';
import { clusterFor, relayedClusterFor, signal } from '../support/ops';
import { entryOf, podRef, policy, screenOf } from '../support/streams';

const ns = useNamespace('roles');
const ref = podRef(ns.name, 'box');
const sha256 = (bytes) => `${createHash('sha256').update(bytes).digest('hex')}  -\n`;
const sh = (script) => ns.kubectl('exec', 'box', '--container=main', '--', 'sh', '-c', script);
const ROLES = {
  'create only': ['create'],
  'get and create': ['get', 'create'],
  'get only': ['get'],
  neither: ['list'],
};
const users = {};

beforeAll(async () => {
  const script =
    'mkdir /www; head -c 5000000 /dev/urandom > /www/big; exec httpd -f -p 8080 -h /www';
  await ns.kubectl.create(pod('box', { script }));
  for (const [role, verbs] of Object.entries(ROLES))
    users[role] = await limitedUser(ns.name, [
      { resources: ['pods', 'pods/ephemeralcontainers'], verbs: ['get', 'list', 'watch', 'patch'] },
      { resources: ['pods/exec', 'pods/attach', 'pods/portforward'], verbs },
    ]);
  await ns.kubectl.ready('pod/box');
  await eventually(() => sh('wget -qO /dev/null 127.0.0.1:8080/big'));
});

const clusterAs = (context, role) => clusterFor(context, { kubeconfig: users[role].kubeconfig });

async function forwardTo(context, cluster, port) {
  const permit = await policy.permit(cluster, 'portForward', ref, signal);
  const forward = await PortForward.open(permit, port, 0, signal);
  context.onTestFinished(() => forward.dispose());
  return forward;
}

async function download({ localPort }) {
  const response = await fetch(`http://127.0.0.1:${localPort}/big`);
  return sha256(Buffer.from(await response.arrayBuffer()));
}

describe.concurrent.for(['create only', 'get and create'])('a role with %s', (role) => {
  const enter = async (context) => entryOf(await clusterAs(context, role), ref);

  test('runs a command on its input as kubectl does', async (context) => {
    const [stdin, command] = ['é世界\n', 'cat; echo oops >&2; exit 7'];
    const judged = await ns.kubectl
      .stdin(
        stdin,
        `--kubeconfig=${users[role].kubeconfig}`,
        'exec',
        '-i',
        'box',
        '--',
        'sh',
        '-c',
        command,
      )
      .catch((error) => error);
    expect(judged.stdout).toBe(stdin);
    expect(await exec(await enter(context), { command, stdin, timeout: 60 }, signal)).toEqual({
      stdout: judged.stdout,
      stderr: 'oops\n',
      exitCode: 7,
      timedOut: false,
    });
  });

  test('has a terminal that follows resizes', async (context) => {
    const entry = await enter(context);
    const shell = await startShell(entry, await findShell(entry, signal), signal);
    const screen = screenOf(shell);
    shell.resize(123, 45);
    await eventually(() => {
      shell.stdin.write('stty size\r');
      expect(screen()).toContain('45 123');
    });
    shell.stdin.write('exit 5\r');
    expect(await shell.exitCode).toBe(5);
  });

  test('copies both ways, and reads a file', async (context) => {
    const data = randomBytes(5_000_001);
    const [entry, there, back] = [await enter(context), `/${users[role].name}`, tempFolder()];
    await copyTo(entry, { from: join(tempFolder({ data }), 'data'), toDirectory: there, signal });
    expect(await sh(`sha256sum < ${there}/data`)).toBe(sha256(data));
    await copyFrom(entry, { from: `${there}/data`, toDirectory: back, signal });
    expect(sha256(readFileSync(join(back, 'data')))).toBe(sha256(data));
    expect(String(await readRemoteFile(entry, '/etc/hostname', signal))).toBe('box\n');
  });

  test('holds output back while nothing reads it', async (context) => {
    const process = await startProcess(await enter(context), { command: ['yes'] }, signal);
    context.onTestFinished(() => process.close());
    await eventually(() => process.channels.socket.isPaused);
    expect(process.stdout.readableLength).toBeLessThan(2 ** 21);
  });

  test('forwards a port, and names a closed one', async (context) => {
    const cluster = await clusterAs(context, role);
    expect(await download(await forwardTo(context, cluster, 8080))).toBe(
      await sh('sha256sum < /www/big'),
    );
    const closed = await forwardTo(context, cluster, 9);
    await expect(download(closed)).rejects.toThrow();
    await eventually(() => expect(closed.problem).toBe('Nothing listens on port 9 of the pod'));
  });
});

describe.concurrent('falling back to SPDY', () => {
  test('attaches to a debug container, which ends with its shell', async (context) => {
    const own = podRef(ns.name, 'debugged');
    await ns.kubectl.create(pod('debugged'));
    const cluster = await clusterAs(context, 'create only');
    const { permit } = await eventually(() => entryOf(cluster, own));
    const { plan, name } = await planDebug(cluster, own, { image: IMAGE, target: 'main' }, signal);
    await new Committer(policy).commit(plan, { origin: 'call', signal });
    await awaitRunning({ permit, container: name }, 60, () => {}, signal);
    const shell = await startDebugShell({ permit, container: name }, signal);
    screenOf(shell);
    shell.stdin.write('exit 4\r');
    expect(await shell.exitCode).toBe(4);
    await eventually(async () => {
      const [{ state }] = (await ns.kubectl.get('pod', 'debugged')).status
        .ephemeralContainerStatuses;
      expect(state.terminated).toMatchObject({ exitCode: 0 });
    });
  });

  test('asks for a WebSocket once for a forward, and releases its sockets', async (context) => {
    const { relay, cluster } = await relayedClusterFor(context);
    relay.inject({ status: 403 }, { method: 'GET', url: '/portforward' });
    const forward = await forwardTo(context, cluster, 8080);
    expect(await download(forward)).toBe(await download(forward));
    const methods = relay.requests({ url: '/portforward' }).map(({ method }) => method);
    expect(methods).toEqual(['GET', 'POST', 'POST']);
    await eventually(() => expect(relay.openRequests({ url: '/portforward' })).toEqual([]));
  });

  test('ends input where the WebSocket protocol is refused, hears pings, and takes a cut for an error', async (context) => {
    const { relay, cluster } = await relayedClusterFor(context);
    relay.inject({ status: 400 }, { method: 'GET', url: '/exec?' });
    const entry = await entryOf(cluster, ref);
    expect(await exec(entry, { command: ['cat'], stdin: '', timeout: 60 }, signal)).toMatchObject({
      exitCode: 0,
    });
    const process = await startProcess(entry, { command: ['sleep', '600'] }, signal);
    const { socket } = process.channels;
    const pong = new Promise((resolve) => socket.on('pong', resolve));
    socket.ping('12');
    expect(String(await pong)).toBe('12');
    relay.cut();
    await expect(process.exitCode).rejects.toMatchObject({ code: 'Unreachable' });
  });

  test('offers a terminal to a role with only `get` just where the server lets it in', async (context) => {
    const cluster = await clusterAs(context, 'get only');
    const running = exec(await entryOf(cluster, ref), { command: 'true', timeout: 60 }, signal);
    const isRefused = await running.then(
      () => false,
      () => true,
    );
    const rules = await readAccessRules(cluster, ns.name, signal);
    const denied = deniedAbilities(rules, await cluster.discovery.require(ref, signal), ref.name);
    expect(denied.includes('exec')).toBe(isRefused);
  });

  test('names the right that a role without either lacks', async (context) => {
    const entry = await entryOf(await clusterAs(context, 'neither'), ref);
    await expect(exec(entry, { command: 'true', timeout: 60 }, signal)).rejects.toThrow(
      'cannot create resource "pods/exec"',
    );
  });
});
