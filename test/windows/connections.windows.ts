import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { parse } from 'yaml';
import { Clusters, CONFIG_MAP, requireObject } from '../../src/ops';
import { adminKubeconfig, configMap, eventually, tempFile, useNamespace } from '../support';
import { connect, testHost } from '../support/connect';
import { signal } from '../support/ops';
import { beforeAll, putOnPath, shimOf, test } from '../support/windows';

const ns = useNamespace('windows');
const admin = readFileSync(adminKubeconfig(), 'utf8');
const ref = { cluster: 'default', ...CONFIG_MAP, namespace: ns.name, name: 'hello' };
let token: string;

beforeAll(async () => {
  await ns.kubectl.create(configMap('hello', { from: 'the cluster' }));
  await ns.kubectl('create', 'role', 'reader', '--verb=get', '--resource=configmaps');
  const account = `--serviceaccount=${ns.name}:default`;
  await ns.kubectl('create', 'rolebinding', 'reader', '--role=reader', account);
  token = (await ns.kubectl('create', 'token', 'default')).trim();
});

async function assertReads({ onTestFinished }, settings, host = {}) {
  const connections = connect(settings, { env: process.env, ...host });
  onTestFinished(() => connections.dispose());
  const cluster = await new Clusters(connections).open('default');
  assert.deepEqual((await requireObject(cluster, ref, signal)).data, { from: 'the cluster' });
}

test('finds the kubeconfig in the profile, as PowerShell saves it', async (context) => {
  const saved = Buffer.from(`\ufeff${admin.replaceAll('\n', '\r\n')}`, 'utf16le');
  const profile = dirname(dirname(tempFile('Zoë Doe/.kube/config', saved)));
  await assertReads(context, {}, { env: { USERPROFILE: profile } });
});

test('reads a quoted path in a setting, and in KUBECONFIG', async (context) => {
  const quoted = `"${tempFile('my clusters/config', admin)}"`;
  await assertReads(context, { kubeconfig: quoted });
  await assertReads(context, {}, { env: { KUBECONFIG: `C:\\nowhere;${quoted}` } });
});

test('reads %USERPROFILE% in a setting, in any case', async (context) => {
  const env = { USERPROFILE: dirname(tempFile('config', admin)) };
  await assertReads(context, { kubeconfig: '%UserProfile%\\config' }, { env });
});

function withPlugin(command: string, env: Record<string, string>, args: string[] = []) {
  const config = parse(admin);
  config.users[0].user = {
    exec: {
      apiVersion: 'client.authentication.k8s.io/v1',
      interactiveMode: 'Never',
      command,
      args,
      env: Object.entries(env).map(([name, value]) => ({ name, value })),
    },
  };
  return { kubeconfig: tempFile('config', JSON.stringify(config)) };
}

test('logs in through a .cmd plugin, and not through the shell script beside it', async (context) => {
  putOnPath(context, { login: '#!/bin/sh\n', 'login.cmd': shimOf('login') });
  await assertReads(context, withPlugin('login', { LOGIN_TOKEN: token }));
});

test("a plugin's variable replaces one whose name has another case", async (context) => {
  const folder = putOnPath(context, { 'login.cmd': shimOf('login') });
  const settings = withPlugin(join(folder, 'login.cmd'), { login_token: token });
  await assertReads(context, settings, { env: { ...process.env, LOGIN_TOKEN: 'wrong' } });
});

test('a plugin in the working folder is not run', async (context) => {
  const former = process.cwd();
  process.chdir(dirname(tempFile('login.cmd', shimOf('login'))));
  context.onTestFinished(() => process.chdir(former));
  await assert.rejects(assertReads(context, withPlugin('login', { LOGIN_TOKEN: token })), {
    code: 'InvalidConfig',
    message: /plugin login was not found on the PATH C:/,
  });
});

test('cancelling a .cmd login stops its plugin, so the next login works', async (context) => {
  putOnPath(context, { 'login.cmd': shimOf('login') });
  const absent = tempFile('away from the desk', '');
  const free = createServer().listen(0, '127.0.0.1');
  await once(free, 'listening');
  const { port } = free.address() as AddressInfo;
  await once(free.close(), 'close');
  const settings = withPlugin('login', { LOGIN_TOKEN: token, WAIT_IF: absent }, [String(port)]);
  const { logins, showLogin } = testHost();
  const first = assert.rejects(assertReads(context, settings, { showLogin }), {
    code: 'Cancelled',
  });
  await eventually(() => assert.match(logins[0].text, /waiting for the browser/));
  logins[0].cancel();
  await first;
  const plugin = Number(/Process (\d+)/.exec(logins[0].text)![1]);
  assert.throws(() => process.kill(plugin, 0), { code: 'ESRCH' });
  rmSync(absent);
  await assertReads(context, settings);
});
