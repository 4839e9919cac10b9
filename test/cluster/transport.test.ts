import { once } from 'node:events';
import net from 'node:net';
import { text } from 'node:stream/consumers';
import { inspect } from 'node:util';
import { beforeAll, describe, expect, test } from 'vitest';
import { pingFailure, readClusterInfo } from '../../src/ops';
import { MOST_IN_FLIGHT } from '../../src/ops/connection';
import {
  adminKubeconfig,
  configMap,
  eventually,
  kubectl,
  kubectlWith,
  pod,
  PROTOCOLS,
  startRelay,
  statusBody,
  useNamespace,
} from '../support';
import { connectFor } from '../support/identity';
import { failureOf, signal } from '../support/ops';
import { listen } from '../support/proxies';

describe.concurrent.for(PROTOCOLS)('the transport over %s', (protocol) => {
  const isHttp2 = protocol === 'HTTP/2';
  const ns = useNamespace('transport');
  const base = `/api/v1/namespaces/${ns.name}`;
  const version = { path: '/version', signal };
  const watch = { path: `${base}/endpoints`, query: { watch: true, resourceVersion: 0 }, signal };
  const create = (name, more = {}) => ({
    method: 'POST',
    path: `${base}/configmaps`,
    body: JSON.stringify(configMap(name)),
    signal,
    ...more,
  });

  beforeAll(() => ns.kubectl.create(pod('shell')));

  async function relayed(context) {
    const relay = await startRelay(context, protocol);
    const { connections, host } = connectFor(context, { kubeconfig: relay.kubeconfig });
    return { relay, host, connections, ...(await connections.open('default')) };
  }

  test('reuses sockets and bounds them, and watches do not hold requests up', async (context) => {
    const { relay, transport } = await relayed(context);
    for (let i = 0; i < 10; i++) await transport.request(version);
    expect(relay.connections).toBe(1);
    await Promise.all(Array.from({ length: 100 }, () => transport.request(version)));
    expect(relay.connections).toBeLessThanOrEqual(isHttp2 ? 1 : MOST_IN_FLIGHT);
    await Promise.all(Array.from({ length: isHttp2 ? 120 : 20 }, () => transport.stream(watch)));
    expect((await transport.request(version)).status).toBe(200);
    if (isHttp2) expect(relay.connections).toBe(2);
  });

  test('reads do not queue behind writes that hang', async (context) => {
    const { relay, transport } = await relayed(context);
    relay.inject('silence', { method: 'POST' });
    for (let i = 0; i < 200; i++) transport.request(create('hanging')).catch(() => {});
    await eventually(() => relay.openRequests().length >= 16);
    expect((await transport.request(version)).status).toBe(200);
  });

  test('sends more at once at a distance, and fewer after a 429', async (context) => {
    const { relay, transport } = await relayed(context);
    const busy = { status: 429, delaySeconds: 0.11, body: statusBody(429, 'TooManyRequests') };
    /** With the same request hanging in every place, no more can have come than there are places. */
    const inFlight = async (atLeast) => {
      const caller = new AbortController();
      const hanging = { path: '/hanging', signal: caller.signal };
      const failures = Array.from({ length: 100 }, () => failureOf(transport.request(hanging)));
      await eventually(() => relay.openRequests().length >= atLeast);
      await failureOf(transport.request({ ...version, method: 'POST' }));
      const { length } = relay.openRequests({ url: '/hanging' });
      caller.abort();
      await Promise.all(failures);
      await eventually(() => relay.openRequests().length === 0);
      return length;
    };
    relay.inject('silence', { url: '/hanging' });
    relay.inject(busy, { method: 'POST' });
    relay.inject({ delaySeconds: 0.11 });
    await transport.request(version);
    expect(await inFlight(65)).toBeLessThanOrEqual(MOST_IN_FLIGHT);
    expect(await inFlight(32)).toBeLessThanOrEqual(MOST_IN_FLIGHT / 2);
  });

  test('outlasts as many 429s as kubectl does', async (context) => {
    const { relay, transport } = await relayed(context);
    const busy = { status: 429, headers: { 'retry-after': '0' }, body: statusBody(429, 'Busy') };
    const tries = async (send) => {
      const before = relay.requests({ url: '/busy' }).length;
      await failureOf(send());
      return relay.requests({ url: '/busy' }).length - before;
    };
    relay.inject(busy, { url: '/busy' });
    expect(await tries(() => transport.request(create('busy', { path: '/busy' })))).toBe(
      await tries(() => kubectlWith(`--kubeconfig=${relay.kubeconfig}`)('get', '--raw=/busy')),
    );
  });

  test('a read follows a redirect within the server, as in kubectl, and nothing else does', async (context) => {
    const { relay, transport } = await relayed(context);
    const to = (location) => ({ status: 307, headers: { location } });
    relay.inject(to('/healthz'), { url: '/moved' });
    relay.inject(to('https://127.0.0.1:1/healthz'), { url: '/elsewhere' });
    expect((await transport.request({ path: '/moved', signal })).text).toBe(
      await kubectlWith(`--kubeconfig=${relay.kubeconfig}`)('get', '--raw=/moved'),
    );
    for (const request of [{ path: '/elsewhere', signal }, create('x', { path: '/moved' })])
      expect((await failureOf(transport.request(request))).status.code).toBe(307);
  });

  test.runIf(isHttp2).for(['go-away', 'refuse-stream'])(
    'a write that meets %s was not begun, and is sent again',
    async (fault, context) => {
      const { relay, transport } = await relayed(context);
      await transport.request(version);
      relay.inject(fault, { times: 1 });
      expect((await transport.request(create(fault))).status).toBe(201);
      expect(relay.requests({ method: 'POST' })).toHaveLength(2);
      expect(relay.connections).toBe(fault === 'go-away' ? 2 : 1);
    },
  );

  test.runIf(isHttp2)(
    'after a GOAWAY what is under way goes on, and the rest moves',
    async (context) => {
      const { relay, transport } = await relayed(context);
      const query = { ...watch.query, fieldSelector: 'metadata.name=leaving' };
      const events = await transport.stream({ ...watch, path: `${base}/configmaps`, query });
      relay.goAway();
      await transport.request(create('leaving'));
      for await (const event of events) {
        expect(String(event)).toContain('"ADDED"');
        break;
      }
      expect(relay.connections).toBe(2);
      await eventually(() => relay.openConnections === 1);
    },
  );

  test.runIf(isHttp2)('DISABLE_HTTP2 is heeded, as in kubectl', async (context) => {
    const relay = await startRelay(context, protocol);
    const env = { DISABLE_HTTP2: '1' };
    const { connections } = connectFor(context, { kubeconfig: relay.kubeconfig }, { env });
    await (await connections.open('default')).transport.request(version);
    expect(relay.requests()[0].headers).not.toHaveProperty(':path');
  });

  test('an answer that is broken off is never taken for a whole one', async (context) => {
    const { relay, transport } = await relayed(context);
    relay.inject('reset-mid-response');
    expect((await failureOf(transport.request(version))).code).toBe('Unreachable');
  });

  test('reads gzip and warnings', async (context) => {
    const env = isHttp2 ? {} : { DISABLE_HTTP2: '1' };
    const { connections } = connectFor(context, { kubeconfig: adminKubeconfig() }, { env });
    const { transport } = await connections.open('default');
    const data = { big: 'ü'.repeat(150_000) };
    const body = JSON.stringify({ ...configMap('big', data), größe: 1, other: 2 });
    const answer = await transport.request(create('big', { body }));
    expect(answer.headers['content-encoding']).toBe('gzip');
    expect(JSON.parse(answer.text).data).toEqual(data);
    expect(answer.warnings).toEqual(['unknown field "größe"', 'unknown field "other"']);
  });

  test("gives the server's refusals their codes", async (context) => {
    const { transport } = await relayed(context);
    await transport.request(create('twice'));
    const apply = {
      method: 'PATCH',
      path: `${base}/configmaps/x`,
      query: { fieldManager: 'test' },
      headers: { 'Content-Type': 'application/apply-patch+yaml' },
    };
    const cases = [
      ['NotFound', 404, { path: `${base}/configmaps/absent` }],
      ['NotFound', 404, { path: '/apis/no.such/v1/things' }],
      ['Conflict', 409, create('twice')],
      ['Rejected', 422, create('Not_A_Name')],
      ['Rejected', 400, create('x', { body: '{' })],
      ['Rejected', 415, create('x', { headers: { 'Content-Type': 'text/csv' } })],
      ['Rejected', 500, { ...apply, body: JSON.stringify({ ...configMap('x'), spek: 1 }) }],
      ['Forbidden', 403, { path: `${base}/pods`, headers: { 'Impersonate-User': 'nobody' } }],
    ];
    for (const [code, status, request] of cases) {
      const error = await failureOf(transport.request({ signal, ...request }));
      expect(error).toMatchObject({ code, cluster: 'default', status: { code: status } });
      expect(error.answerLost).toBeUndefined();
    }
  });

  test("keeps a Secret's values out of the server's complaints", async (context) => {
    const { transport } = await relayed(context);
    const secret = (more) => ({
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'db' },
      ...more,
    });
    await ns.kubectl.apply(secret({ stringData: { old: 'stored-value' } }));
    const patch = (type, body, query = {}) => ({
      method: 'PATCH',
      path: `${base}/secrets/db`,
      query,
      headers: { 'Content-Type': `application/${type}` },
      body: JSON.stringify(body),
    });
    const requests = [
      patch('merge-patch+json', { data: { new: 'sent-value!' } }),
      patch('merge-patch+json', { immutable: 'yes' }),
      patch('merge-patch+json', { typo: 1 }, { fieldValidation: 'Strict' }),
      patch('strategic-merge-patch+json', { data: { new: 'sent-value!' } }),
      patch('strategic-merge-patch+json', { typo: 1 }, { fieldValidation: 'Strict' }),
      patch('json-patch+json', [{ op: 'add', path: '/data/new', value: 'sent-value!' }]),
      patch('apply-patch+yaml', secret({ stringData: { new: 73519846 } }), {
        fieldManager: 'test',
      }),
      patch('apply-patch+yaml', secret({ stringData: ['sent-value'] }), { fieldManager: 'test' }),
    ];
    const errors = await Promise.all(
      requests.map((request) => failureOf(transport.request({ ...request, signal }))),
    );
    expect(inspect(errors, { depth: null })).not.toMatch(
      new RegExp(`stored-value|${btoa('stored-value')}|sent-value|73519846`),
    );
    expect(errors.map(({ message }) => message)).toEqual(
      [
        'illegal base64',
        'immutable',
        'unknown field "typo"',
        'illegal base64',
        'unknown field "typo"',
        'illegal base64',
        '.stringData.new: expected string',
        '.stringData: expected map',
      ].map((words) => expect.stringContaining(words)),
    );
  });

  test('honours Retry-After, but repeats a write only if the server turned it away', async (context) => {
    const { relay, transport } = await relayed(context);
    const later = (status) => ({
      status,
      headers: { 'retry-after': '1' },
      body: statusBody(status, 'Busy'),
    });
    relay.inject(later(429), { method: 'POST', times: 1 });
    await transport.request(create('patient'));
    const [first, second] = relay.requests({ method: 'POST' });
    expect(second.time - first.time).toBeGreaterThanOrEqual(990);

    relay.inject(later(504), { method: 'GET', times: 1 });
    await transport.request(version);
    relay.inject(later(504), { method: 'POST', times: 1 });
    expect(await failureOf(transport.request(create('doubtful')))).toMatchObject({
      code: 'Timeout',
      answerLost: true,
    });
    expect(relay.requests({ method: 'POST' })).toHaveLength(3);
  });

  test('on a reset socket a read is repeated, and a write is marked as in doubt', async (context) => {
    const { relay, transport } = await relayed(context);
    await transport.request(version);
    relay.inject('reset', { times: 1 });
    expect((await transport.request(version)).status).toBe(200);

    relay.inject('drop-answer', { times: 1 });
    expect(await failureOf(transport.request(create('made')))).toMatchObject({
      code: 'Unreachable',
      answerLost: true,
    });
    expect(relay.requests({ method: 'POST' })).toHaveLength(1);
    expect(await ns.kubectl.get('configmap', 'made')).not.toBeNull();

    await relay.refuse();
    const refused = await failureOf(transport.request(create('never')));
    expect([refused.code, refused.answerLost]).toEqual(['Unreachable', undefined]);
    await relay.heal();
  });

  test('a write that is cancelled after it was sent is in doubt', async (context) => {
    const { relay, transport } = await relayed(context);
    relay.inject('silence');
    const caller = new AbortController();
    const failure = failureOf(transport.request(create('cancelled', { signal: caller.signal })));
    await eventually(() => relay.requests().length === 1);
    caller.abort();
    expect(await failure).toMatchObject({ code: 'Cancelled', answerLost: true });
    await eventually(() => relay.openRequests().length === 0);
  });

  test("sums up a gateway's error page", async (context) => {
    const { relay, transport } = await relayed(context);
    relay.inject({
      status: 503,
      body: `<html><head><title>Down for\n maintenance</title></head><body>${'<p>x</p>'.repeat(999)}`,
    });
    expect(await failureOf(transport.request(version))).toMatchObject({
      code: 'Unreachable',
      message: 'HTTP 503 Service Unavailable: Down for maintenance',
    });
  });

  test('a stream fails when it falls silent, is cut, or its settings change', async (context) => {
    const { relay, transport, host } = await relayed(context);
    const drain = async (more = {}) => ({
      failure: failureOf(text(await transport.stream({ ...watch, ...more }))),
    });
    expect((await (await drain({ idleSeconds: 3 })).failure).code).toBe('Timeout');
    relay.inject('silence', { times: 1 });
    expect((await failureOf(drain({ idleSeconds: 0.2 }))).code).toBe('Timeout');
    const cut = await drain();
    relay.cut();
    expect((await cut.failure).code).toBe('Unreachable');
    const changed = await drain();
    host.change({});
    expect((await changed.failure).code).toBe('Cancelled');
    await eventually(() => relay.openConnections === 0);
  });

  test("opens WebSockets, and reads a refusal's body", async (context) => {
    const { transport } = await relayed(context);
    await ns.kubectl.ready('pod/shell');
    const exec = (container) =>
      transport.socket({
        path: `${base}/pods/shell/exec`,
        query: { container, command: ['echo', 'a: b&c'], stdout: true },
        protocols: ['v5.channel.k8s.io'],
        signal,
      });
    const socket = await exec('main');
    let stdout = '';
    socket.on('message', (data) => (stdout += data[0] === 1 ? data.subarray(1) : '')).resume();
    await once(socket, 'close');
    expect(stdout).toBe('a: b&c\n');
    expect(await failureOf(exec('nope'))).toMatchObject({
      code: 'Rejected',
      message: expect.stringContaining('nope'),
    });
  });

  test.runIf(isHttp2)(
    'a server that never shakes hands is given up on, and slows no other',
    async (context) => {
      const mute = await listen(net.createServer(), 'https');
      context.onTestFinished(mute.close);
      const { connections, transport } = await relayed(context);
      const dead = await connections.open('default', { host: mute.url });
      let failure;
      const failing = pingFailure(dead.transport, signal).then((error) => (failure = error));
      expect(await pingFailure(transport, signal)).toBeUndefined();
      expect(failure).toBeUndefined();
      expect(await failing).toMatchObject({
        code: 'Unreachable',
        message: expect.stringContaining('no answer in 10 s'),
      });
    },
  );

  test('reads cluster info', async (context) => {
    const { transport } = await relayed(context);
    expect(await readClusterInfo(transport, signal)).toEqual({
      serverVersion: JSON.parse(await kubectl('get', '--raw=/version')),
      healthz: 'ok',
      apiGroups: expect.arrayContaining(['apps', 'batch']),
    });
  });
});
