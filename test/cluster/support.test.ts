// The other tests trust these helpers, so kubectl checks here that they do what they say.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:https';
import { describe, expect, test } from 'vitest';
import {
  configMap,
  eventually,
  isWrite,
  kubectlWith,
  limitedUser,
  onSandbox,
  pod,
  recordRequests,
  sandbox,
  startRelay,
  statusBody,
  useNamespace,
} from '../support';

const namespace = useNamespace('support');

async function relayed(context) {
  const relay = await startRelay(context);
  return {
    relay,
    through: kubectlWith(`--kubeconfig=${relay.kubeconfig}`, `--namespace=${namespace.name}`),
  };
}

describe.concurrent('the test helpers', () => {
  test('a real container answers exec through the relay', async (context) => {
    const { through } = await relayed(context);
    await through.create(pod('shell'));
    await through.ready('pod/shell');
    expect(await through.stdin('hello', 'exec', '-i', 'shell', '--', 'cat')).toBe('hello');
  });

  test('the relay answers in place of the server, refuses, and heals', async (context) => {
    const { relay, through } = await relayed(context);
    relay.inject(
      { status: 410, body: statusBody(410, 'Gone', 'long gone') },
      { url: '/healthz', times: 1 },
    );
    await expect(through('get', '--raw=/healthz')).rejects.toThrow('long gone');
    await relay.refuse();
    await expect(through('get', '--raw=/healthz')).rejects.toThrow('refused');
    await relay.heal();
    expect(await through('get', '--raw=/healthz')).toBe('ok');
    expect(relay.requests({ url: '/healthz' })).toHaveLength(2);
    await eventually(() => relay.openConnections === 0);
  });

  test('the relay loses the answer to a write that happened', async (context) => {
    const { relay, through } = await relayed(context);
    relay.inject('drop-answer', { method: 'POST' });
    await expect(through.create(configMap('lost'))).rejects.toThrow('connection reset');
    expect(await namespace.kubectl.get('configmap', 'lost')).not.toBeNull();
  });

  test('the relay breaks off an answer, and goes silent', async (context) => {
    const { relay, through } = await relayed(context);
    relay.inject('reset-mid-response', { times: 1 });
    await expect(through('get', '--raw=/version')).rejects.toThrow('connection reset');
    relay.goSilent();
    await expect(through('get', '--raw=/version', '--request-timeout=1s')).rejects.toThrow(
      /Timeout|deadline/,
    );
  });

  test('a limited user has only the rights given', async () => {
    const user = await limitedUser(namespace.name, [{ resources: ['pods'], verbs: ['list'] }]);
    const asUser = kubectlWith(`--kubeconfig=${user.kubeconfig}`);
    await asUser.list('pods');
    await expect(asUser.list('secrets')).rejects.toThrow('Forbidden');
  });

  test.runIf(onSandbox)('the audit log tells who asked for what', async () => {
    const user = await limitedUser(namespace.name, []);
    const requests = recordRequests({ username: user.username });
    const path = `/api/v1/namespaces/${namespace.name}/pods/none`;
    const ca = readFileSync(sandbox().caCert);
    const headers = { authorization: `Bearer ${user.token}` };
    await once(
      request(sandbox().server + path, { method: 'DELETE', ca, headers, agent: false }).end(),
      'response',
    );
    expect((await requests()).filter(isWrite)).toMatchObject([
      { verb: 'delete', requestURI: path, responseStatus: { code: 403 } },
    ]);
  });
});
