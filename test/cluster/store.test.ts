import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { CONFIG_MAP, listObjects, refOf, rowView } from '../../src/ops';
import { getObjects, selectionsFor } from '../../src/ops/cluster';
import {
  configMap,
  eventually,
  freshNamespace,
  limitedUser,
  PROTOCOLS,
  statusBody,
} from '../support';
import { clusterFor, committer, relayedClusterFor, signal } from '../support/ops';

const QUICK = { watchSeconds: 3, pollSeconds: 0.3 };

const open = (context, kubeconfig) => clusterFor(context, { kubeconfig }, QUICK);

/** A feed of a fresh namespace's labelled ConfigMaps, behind a relay. */
async function setUpOver(protocol, context, count = 1) {
  const [namespace, { relay, cluster }] = await Promise.all([
    freshNamespace(context, 'store'),
    relayedClusterFor(context, QUICK, protocol),
  ]);
  const selection = {
    type: CONFIG_MAP,
    namespace: namespace.name,
    fieldSelector: 'metadata.name!=kube-root-ca.crt',
  };
  await namespace.kubectl.create(
    Array.from({ length: count }, (_, index) => configMap(`map-${index}`)),
  );
  const versions = (objects) =>
    Object.fromEntries(objects.map(({ metadata }) => [metadata.name, metadata.resourceVersion]));
  const seen = [];
  const subscribe = () => {
    const summed = new Set();
    const { feed, dispose } = cluster.store.subscribe(selection, ({ state, items }, changes) => {
      seen.push({ state, size: items.size });
      for (const { before, after } of changes) {
        summed.delete(before);
        if (after) summed.add(after);
      }
    });
    const agrees = async () => {
      const truth = versions(
        await namespace.kubectl.list('configmaps', `--field-selector=${selection.fieldSelector}`),
      );
      await eventually(() =>
        expect({ state: feed.state, items: versions([...feed.items.values()]) }).toEqual({
          state: 'live',
          items: truth,
        }),
      );
      expect(summed).toEqual(new Set(feed.items.values()));
    };
    return { feed, dispose, agrees };
  };
  return { ...namespace, relay, cluster, selection, seen, subscribe };
}

const WATCH = { url: 'watch=true' };

describe.concurrent.for(PROTOCOLS)('the store over %s', (protocol) => {
  const setUp = (context, count = 1) => setUpOver(protocol, context, count);

  test('shares one watch, and ends it with the last subscriber', async (context) => {
    const { subscribe, relay, kubectl } = await setUp(context);
    const [first, second] = [subscribe(), subscribe()];
    await kubectl.create(configMap('later'));
    await second.agrees();
    expect(relay.requests({ url: /configmaps.*limit=/ })).toHaveLength(1);
    first.dispose();
    await kubectl('delete', 'configmap', 'map-0');
    await second.agrees();
    second.dispose();
    await eventually(() => relay.openRequests(WATCH).length === 0);
  });

  test.for([
    ['a refused connection', (relay) => relay.refuse(), /refused/i],
    ['a connection that goes silent', (relay) => relay.goSilent(), /sent nothing/],
    [
      'a 500',
      (relay) => (
        relay.inject({ status: 500, body: statusBody(500, 'InternalError', 'etcd is away') }),
        relay.cut()
      ),
      /etcd is away/,
    ],
    [
      "a proxy's HTML page",
      (relay) => (
        relay.inject({
          status: 502,
          headers: { 'content-type': 'text/html' },
          body: '<html><title>Bad Gateway</title></html>',
        }),
        relay.cut()
      ),
      /Bad Gateway/,
    ],
    [
      'a 200 that is not JSON',
      (relay) => (relay.inject({ status: 200, body: '<html>Sign in</html>\n' }), relay.cut()),
      /not JSON/,
    ],
  ])('is stale through %s, and then true again', async ([, fault, message], context) => {
    const { subscribe, relay, kubectl } = await setUp(context);
    const { feed, agrees } = subscribe();
    await agrees();
    await fault(relay);
    await eventually(() =>
      expect([feed.state, feed.error?.message]).toEqual(['stale', expect.stringMatching(message)]),
    );
    expect(feed.items.size).toBe(1);
    await kubectl.create(configMap('meanwhile'));
    await relay.heal();
    await agrees();
  });

  test('stays live when a load balancer cuts a watch that was working', async (context) => {
    const { relay, kubectl, selection } = await setUp(context);
    // Only the cut ends a watch of this store.
    const { store } = await clusterFor(context, { kubeconfig: relay.kubeconfig });
    const states = new Set();
    const { feed } = store.subscribe(selection, ({ state }) => states.add(state));
    await eventually(() => relay.openRequests(WATCH).length === 1);
    await kubectl.create(configMap('watched'));
    await eventually(() => feed.items.size === 2);
    const working = Date.now();
    await eventually(() => Date.now() - working > 1100);
    relay.cut();
    await kubectl.create(configMap('after-the-cut'));
    await eventually(() => feed.items.size === 3);
    expect([...states]).toEqual(['live']);
  });

  test('lists again after an expired version, without showing a part of the list', async (context) => {
    const { subscribe, relay, kubectl, seen } = await setUp(context, 520);
    const { agrees } = subscribe();
    await agrees();
    expect(seen[0]).toEqual({ state: 'loading', size: 500 });
    seen.length = 0;
    relay.inject(
      {
        status: 200,
        body: `${JSON.stringify({ type: 'ERROR', object: statusBody(410, 'Expired') })}\n`,
      },
      { ...WATCH, times: 1 },
    );
    relay.inject({ status: 410, body: statusBody(410, 'Expired') }, { url: 'continue=', times: 1 });
    relay.cut();
    await kubectl('delete', 'configmap', 'map-7');
    await eventually(() => relay.requests({ url: 'continue=' }).length === 3);
    await agrees();
    expect(Math.min(...seen.map(({ size }) => size))).toBe(519);
  });

  test('survives a reset in mid-response, and waits as Retry-After says', async (context) => {
    const { subscribe, relay } = await setUp(context);
    const lists = { url: /configmaps.*limit=/ };
    relay.inject('reset-mid-response', { ...lists, times: 1 });
    relay.inject(
      { status: 429, headers: { 'retry-after': '2' }, body: statusBody(429, 'TooManyRequests') },
      { ...lists, times: 1 },
    );
    await subscribe().agrees();
    const [, throttled, next] = relay.requests(lists);
    expect(next.time - throttled.time).toBeGreaterThanOrEqual(1900);
  });

  test('backs off between reconnects', async (context) => {
    const { subscribe, relay } = await setUp(context);
    await subscribe().agrees();
    await eventually(() => relay.openRequests(WATCH).length === 1);
    const before = relay.requests(WATCH).length;
    relay.inject({ status: 503, body: statusBody(503, 'ServiceUnavailable') }, WATCH);
    relay.cut();
    await eventually(() => relay.requests(WATCH).length >= before + 5);
    const times = relay
      .requests(WATCH)
      .slice(before)
      .map(({ time }) => time);
    expect(times[4] - times[3]).toBeGreaterThanOrEqual(950);
  });

  test('keeps listing for someone who may not watch, and names a refusal', async (context) => {
    const { name: namespace, kubectl } = await freshNamespace(context, 'store');
    const user = await limitedUser(namespace, [{ resources: ['configmaps'], verbs: ['list'] }]);
    const { store } = await open(context, user.kubeconfig);
    const allowed = store.subscribeAs(rowView, { type: CONFIG_MAP, namespace }, () => {}).feed;
    const refused = store.subscribe(
      { type: { apiVersion: 'v1', kind: 'Secret' }, namespace },
      () => {},
    ).feed;
    await eventually(() => allowed.state === 'live');
    await kubectl.create(configMap('later'));
    await eventually(() => allowed.items.has(`${namespace}/later`));
    expect([allowed.state, refused.state, refused.error.code]).toEqual([
      'live',
      'failed',
      'Forbidden',
    ]);
  });

  test('equals a fresh list after random changes and faults', async (context) => {
    const { subscribe, relay, kubectl } = await setUp(context);
    const { agrees } = subscribe();
    const steps = {
      put: (n) => kubectl.apply(configMap(`map-${n % 4}`, { n: String(n) })),
      remove: (n) => kubectl('delete', 'configmap', `map-${n % 4}`, '--ignore-not-found'),
      cut: () => relay.cut(),
      goAway: () => relay.goAway(),
      halve: () => relay.inject('reset-mid-response', { times: 1 }),
      expire: () => (
        relay.inject({ status: 410, body: statusBody(410, 'Expired') }, { ...WATCH, times: 1 }),
        relay.cut()
      ),
      fail: () =>
        relay.inject({ status: 500, body: statusBody(500, 'InternalError') }, { times: 1 }),
    };
    const step = fc.tuple(fc.constantFrom('put', 'put', ...Object.keys(steps)), fc.nat(1000));
    for (const run of fc.sample(fc.array(step, { minLength: 10, maxLength: 10 }), {
      seed: 7,
      numRuns: 3,
    })) {
      for (const [name, n] of run) await steps[name](n);
      await relay.heal();
      await agrees();
    }
  });
});

describe.concurrent('reading and writing', () => {
  const setUp = (context, count = 1) => setUpOver('HTTP/2', context, count);

  test('many objects of one kind are read with one list', async (context) => {
    const { cluster, relay, selection, name } = await setUp(context, 30);
    const refs = (await listObjects(cluster, selection, signal)).map((object) =>
      refOf('default', object),
    );
    const absent = { ...refs[0], name: 'absent' };
    const unserved = {
      cluster: 'default',
      apiVersion: 'example.com/v1',
      kind: 'Nothing',
      namespace: name,
      name: 'x',
    };
    const objects = await getObjects(cluster, [absent, ...refs, unserved], signal);
    expect(objects.map((object) => object?.metadata.name)).toEqual([
      undefined,
      ...refs.map((ref) => ref.name),
      undefined,
    ]);
    expect(relay.requests({ url: '/configmaps' })).toHaveLength(2);
  });

  test('named objects are read and watched at next to no cost from their neighbours', async (context) => {
    const { cluster, relay, name: namespace } = await setUp(context, 120);
    const refs = Array.from({ length: 20 }, (_, index) =>
      refOf('default', configMap(`map-${index * 5}`, {}, namespace)),
    );
    const objects = await getObjects(cluster, refs, signal);
    expect(objects.map(({ metadata }) => metadata.name)).toEqual(refs.map(({ name }) => name));
    expect(relay.requests({ url: /configmaps\?/ }).map(({ url }) => url.split('?')[1])).toEqual([
      'limit=40',
    ]);

    const feeds = refs
      .map(selectionsFor(refs))
      .map((each) => cluster.store.subscribe(each, () => {}).feed);
    await eventually(() => feeds.every(({ state }) => state === 'live'));
    expect(feeds.map(({ items }) => items.size)).toEqual(refs.map(() => 1));
    expect(relay.connections).toBe(1);
  });

  test('later pages grow with the distance', async (context) => {
    const { cluster, relay, selection } = await setUp(context);
    relay.inject({ delaySeconds: 0.11 });
    const page = { metadata: { continue: 'more' }, items: [configMap('first')] };
    await cluster.discovery.resources(signal);
    await relay.heal();
    relay.inject({ status: 200, body: page, delaySeconds: 0.11 }, { times: 1 });
    relay.inject({ status: 200, body: { items: [configMap('last')] } });
    expect(await listObjects(cluster, selection, signal)).toHaveLength(2);
    const limits = relay
      .requests({ url: 'limit=' })
      .map(({ url }) => Number(/limit=(\d+)/.exec(url)[1]));
    expect(limits[0]).toBe(500);
    expect(limits[1]).toBeGreaterThanOrEqual(2000);
  });

  test('discovery also asks for the beta of the aggregated form, which is all that 1.27 to 1.29 have', async (context) => {
    const { cluster, relay } = await setUp(context);
    await cluster.discovery.resources(signal);
    expect(relay.requests().map(({ headers }) => headers.accept)).toEqual(
      Array(2).fill(
        expect.stringMatching(/v=v2;.*v=v2beta1;as=APIGroupDiscoveryList,application\/json$/),
      ),
    );
  });

  test('a write whose answer is lost is unknown, and is not sent again', async (context) => {
    const { cluster, relay, kubectl, name } = await setUp(context);
    const object = configMap('once', {}, name);
    const changes = [{ type: 'create', ref: refOf('default', object), before: null, object }];
    relay.inject('drop-answer', { method: 'POST' });
    const commit = committer.commit(
      { cluster, verb: 'create', title: 'Create', stages: [{ type: 'write', changes }] },
      { origin: 'call', signal },
    );
    await expect(commit).rejects.toMatchObject({
      message: expect.stringContaining('unknown whether'),
      outcomes: [{ action: 'unknown' }],
    });
    expect(relay.requests({ method: 'POST' })).toHaveLength(1);
    expect(await kubectl.get('configmap', 'once')).not.toBeNull();
  });

  test('discovery finds the same kinds on a server without the aggregated form', async (context) => {
    const { cluster, relay, kubectl } = await setUp(context);
    const summary = (resources) =>
      resources
        .filter(({ group }) => ['', 'apps', 'autoscaling'].includes(group))
        .map(({ apiVersion, kind, namespaced, subresources }) =>
          [apiVersion, kind, namespaced, subresources.toSorted()].join(),
        )
        .sort();
    const aggregated = summary(await cluster.discovery.resources(signal));
    for (const path of ['/api', '/apis']) {
      relay.inject(
        { status: 200, body: JSON.parse(await kubectl('get', `--raw=${path}`)) },
        { url: new RegExp(`^${path}$`) },
      );
    }
    relay.inject(
      { status: 503, body: statusBody(503, 'ServiceUnavailable') },
      { url: /^\/apis\/batch\/v1$/ },
    );
    const { discovery } = await open(context, relay.kubeconfig);
    expect(summary(await discovery.resources(signal))).toEqual(aggregated);
    await expect(discovery.resolve('Job', 'batch/v1', signal)).rejects.toMatchObject({
      code: 'Unreachable',
    });
  });
});
