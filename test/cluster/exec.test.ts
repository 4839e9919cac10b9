import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { beforeAll, describe, expect, test } from 'vitest';
import {
  awaitRunning,
  Clusters,
  Committer,
  Connections,
  exec,
  findShell,
  planDebug,
  startDebugShell,
  startShell,
} from '../../src/ops';
import { V5 } from '../../src/ops/stream/wire/websocket-channels';
import { startProcess } from '../../src/ops/stream/exec/process';
import { Heartbeat } from '../../src/ops/stream/wire/heartbeat';
import {
  adminKubeconfig,
  container,
  eventually,
  freshNamespace,
  IMAGE,
  pod,
  useNamespace,
} from '../support';
import { testHost } from '../support/connect';
import { clusterFor, relayedClusterFor, signal } from '../support/ops';
import { entryOf, podRef, policy, screenOf } from '../support/streams';

const ns = useNamespace('exec');
const ref = podRef(ns.name, 'box');

beforeAll(async () => {
  const containers = [container('main'), container('bare', 'rm /bin/sh; exec sleep 86399')];
  await ns.kubectl.create([
    pod('box', { spec: { containers } }),
    pod('pending', { unscheduled: true }),
  ]);
  await ns.kubectl.ready('pod/box');
});

async function run(context, options) {
  return exec(await entryOf(await clusterFor(context), ref), { timeout: 60, ...options }, signal);
}

describe.concurrent('exec', () => {
  test('gives both outputs and the exit code', async (context) => {
    expect(await run(context, { command: 'echo é世界; echo oops >&2; exit 7' })).toEqual({
      stdout: 'é世界\n',
      stderr: 'oops\n',
      exitCode: 7,
      timedOut: false,
    });
  });

  test('passes arguments as they are', async (context) => {
    const args = ['a b', '$(id)', '', 'x&y=z:1+%20', '\'"\n'];
    const { stdout } = await run(context, { command: ['printf', '<%s>', ...args] });
    expect(stdout).toBe(args.map((arg) => `<${arg}>`).join(''));
  });

  test.for(['', 'é世界\n'])('ends the input %j, so that cat ends', async (stdin, context) => {
    expect(await run(context, { command: ['cat'], stdin })).toMatchObject({
      stdout: stdin,
      exitCode: 0,
    });
  });

  // Not through cat, as Kubernetes may drop the end of a long output.
  test('passes a long input whole', async (context) => {
    const stdin = 'ü'.repeat(3_000_000);
    expect((await run(context, { command: ['sha256sum'], stdin })).stdout).toBe(
      `${createHash('sha256').update(stdin).digest('hex')}  -\n`,
    );
  });

  test('ends the input of a terminal too', async (context) => {
    const { stdout, exitCode } = await run(context, { command: 'wc -c', stdin: 'abc', tty: true });
    expect([stdout.trim().at(-1), exitCode]).toEqual(['3', 0]);
  });

  test('gives what it has after a time-out', async (context) => {
    expect(await run(context, { command: 'echo so far; sleep 600', timeout: 8 })).toEqual({
      stdout: 'so far\n',
      stderr: '',
      exitCode: -1,
      timedOut: true,
    });
  });

  test('times out in the same way while it waits for the server', async (context) => {
    const { relay, cluster } = await relayedClusterFor(context);
    relay.inject('silence', { url: '/exec?' });
    expect(
      await exec(await entryOf(cluster, ref), { command: 'true', timeout: 0.2 }, signal),
    ).toEqual({ stdout: '', stderr: '', exitCode: -1, timedOut: true });
  });

  test('names a missing program, and a container that does not run', async (context) => {
    await expect(run(context, { command: ['nonesuch'] })).rejects.toThrow(
      /"nonesuch": executable file not found/,
    );
    await expect(entryOf(await clusterFor(context), podRef(ns.name, 'pending'))).rejects.toThrow(
      /not running: the pod is Pending/,
    );
  });

  test('takes a cut for an error and not for an exit', async (context) => {
    const { relay, cluster } = await relayedClusterFor(context);
    const process = await startProcess(
      await entryOf(cluster, ref),
      { command: ['sleep', '600'] },
      signal,
    );
    relay.cut();
    await expect(process.exitCode).rejects.toMatchObject({ code: 'Unreachable' });
  });

  test('keeps a quiet connection, and cuts one that has gone silent', async (context) => {
    const { relay, cluster } = await relayedClusterFor(context);
    const socket = await cluster.connection.transport.socket({
      path: `/api/v1/namespaces/${ns.name}/pods/box/exec`,
      query: { container: 'main', command: ['sleep', '600'], stdout: true },
      protocols: [V5],
      signal,
    });
    const heartbeat = new Heartbeat(socket, 1500);
    socket.resume();
    heartbeat.sent(1_000_000);
    for (let beat = 0; beat < 3; beat++) expect(String(await once(socket, 'pong'))).toBe('1000000');
    relay.goSilent();
    await eventually(() => socket.readyState === socket.CLOSED, 15);
  });

  test('refuses an old permit once the cluster is read-only', async ({ onTestFinished }) => {
    const host = testHost({ kubeconfig: adminKubeconfig() });
    const connections = new Connections(host);
    onTestFinished(() => connections.dispose());
    const entry = await entryOf(await new Clusters(connections).open('default'), ref);
    host.change({ ...host.user, protection: 'readOnly' });
    await expect(exec(entry, { command: 'true', timeout: 60 }, signal)).rejects.toMatchObject({
      code: 'Protected',
    });
  });

  test('a shell follows resizes and takes Ctrl-C', async (context) => {
    const entry = await entryOf(await clusterFor(context), ref);
    const shell = await startShell(entry, await findShell(entry, signal), signal);
    const screen = screenOf(shell);
    shell.resize(123, 45);
    await eventually(() => {
      shell.stdin.write('stty size\r');
      expect(screen()).toContain('45 123');
    });
    shell.stdin.write("sh -c 'echo $((6 * 7))zzz; exec sleep 600'\r");
    await eventually(() => expect(screen()).toContain('42zzz'));
    shell.stdin.write('\x03');
    await eventually(() => expect(screen()).toMatch(/\^C[^]*[#$] /));
    shell.stdin.write('exit 5\r');
    expect(await shell.exitCode).toBe(5);
  });

  test('closing a shell ends it and its program, and releases its socket', async (context) => {
    const { relay, cluster } = await relayedClusterFor(context);
    const entry = await entryOf(cluster, ref);
    const closing = new AbortController();
    const shell = await startShell(entry, await findShell(entry, signal), closing.signal);
    screenOf(shell);
    shell.stdin.write('sleep 54321\r');
    const processes = () => ns.kubectl('exec', 'box', '--container=main', '--', 'ps');
    await eventually(async () => expect(await processes()).toContain('sleep 54321'));
    closing.abort();
    await eventually(async () => expect(await processes()).not.toContain('sleep 54321'));
    await eventually(() => expect(relay.openRequests()).toEqual([]));
  });

  test('a container without a shell can be debugged from an ephemeral one', async (context) => {
    const cluster = await clusterFor(context);
    const bare = await entryOf(cluster, ref, 'bare');
    await eventually(async () => expect(await findShell(bare, signal)).toBeUndefined());

    const { plan, name } = await planDebug(cluster, ref, { image: IMAGE, target: 'bare' }, signal);
    await new Committer(policy).commit(plan, { origin: 'call', signal });
    const entry = { permit: bare.permit, container: name };
    await awaitRunning(entry, 60, () => {}, signal);
    expect((await ns.kubectl.get('pod', 'box')).spec.ephemeralContainers).toMatchObject([
      { name, image: IMAGE, targetContainerName: 'bare' },
    ]);

    const shell = await startDebugShell(entry, signal);
    const screen = screenOf(shell);
    shell.stdin.write('ps\r');
    await eventually(() => expect(screen()).toContain('sleep 86399'));
    shell.stdin.write('exit 4\r');
    expect(await shell.exitCode).toBe(4);
    await eventually(async () => {
      const [{ state }] = (await ns.kubectl.get('pod', 'box')).status.ephemeralContainerStatuses;
      expect(state.terminated).toMatchObject({ exitCode: 0 });
    });
  });

  test('a pod that must not run as root can be debugged under the restricted level', async (context) => {
    const strict = await freshNamespace(context);
    await strict.kubectl(
      'label',
      'namespace',
      strict.name,
      'pod-security.kubernetes.io/enforce=restricted',
    );
    const limits = { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };
    const spec = {
      securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
      containers: [
        { ...container('named'), securityContext: { ...limits, runAsUser: 1234 } },
        { ...container('unnamed'), securityContext: limits },
      ],
    };
    await strict.kubectl.create(pod('locked', { spec }));
    const cluster = await clusterFor(context);
    const locked = podRef(strict.name, 'locked');
    const { permit } = await eventually(() => entryOf(cluster, locked, 'named'));
    for (const [target, user] of [
      ['named', '1234'],
      ['unnamed', '65534'],
    ]) {
      const { plan, name } = await planDebug(cluster, locked, { image: IMAGE, target }, signal);
      await new Committer(policy).commit(plan, { origin: 'call', signal });
      await awaitRunning({ permit, container: name }, 60, () => {}, signal);
      expect(await strict.kubectl('exec', 'locked', '-c', name, '--', 'id', '-u')).toBe(
        `${user}\n`,
      );
    }
  });
});
