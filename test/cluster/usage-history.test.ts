import { once } from 'node:events';
import { createServer } from 'node:http';
import { beforeAll, describe, expect, test } from 'vitest';
import { Clusters, DEPLOYMENT, forwardUnasked, POD, readUsageHistory } from '../../src/ops';
import { SUGGESTION_BASIS, suggestResources } from '../../src/ops/metrics';
import { adminKubeconfig, deployment, limitedUser, onSandbox, useNamespace } from '../support';
import { connect } from '../support/connect';
import { openDescription } from '../support/descriptions';
import { clusterFor, failureOf, relayedClusterFor, signal } from '../support/ops';
import { policyThat } from '../support/policy';
import { DAY, HOUR, MI, startPrometheus } from '../support/prometheus';

const shop = useNamespace('history');
const PAST_POD = 'web-7d9c6b5f48-x7k2p';
const forward = forwardUnasked(policyThat(() => Promise.reject(new Error('It asked.'))));
const web = { cluster: 'default', ...DEPLOYMENT, namespace: shop.name, name: 'web' };
const read = (cluster, options = {}, ref = web) =>
  readUsageHistory({ cluster, forward }, ref, { sinceSeconds: HOUR, ...options }, signal);
const valuesOf = ({ series }, metric, pod) =>
  series.find((each) => each.metric === metric && each.pod === pod).points.map(([, v]) => v);
const mayRead = { resources: ['pods', 'services', 'replicasets'], verbs: ['get', 'list', 'watch'] };

describe.runIf(onSandbox)('with a real Prometheus', () => {
  let running: string;
  const source = `${shop.name}/metrics:9090`;

  beforeAll(async () => {
    await shop.kubectl.create(deployment('web'));
    await shop.kubectl.ready('deployment/web');
    running = (await shop.kubectl.list('pods'))[0].metadata.name;
    const steady = (pod, more = {}) => ({
      labels: { namespace: shop.name, pod, container: 'main', ...more },
      from: DAY,
      cores: () => 0.2,
      bytes: () => 100 * MI,
    });
    const huge = { cores: () => 9, bytes: () => 9000 * MI };
    const labels = { 'app.kubernetes.io/name': 'prometheus' };
    await startPrometheus(shop, {
      // It comes first, and watches another cluster.
      costs: { labels, history: [{ ...steady(PAST_POD), from: HOUR }] },
      metrics: {
        labels,
        history: [
          steady(running),
          steady(running, { job: 'scraped-twice' }),
          { ...steady(running, { container: '' }), ...huge },
          { ...steady('web-admin-7d9c6b5f48-x7k2p'), ...huge },
          { ...steady(running, { namespace: 'other' }), ...huge },
          {
            ...steady(PAST_POD),
            from: 3 * DAY,
            until: DAY,
            bytes: (ago) => (ago === 2 * DAY + 60 ? 200 : 80) * MI,
          },
        ],
      },
      prefixed: { prefix: '/prom', history: [{ ...steady(running), from: HOUR }] },
    });
  }, 120_000);

  test('the server that knows a running pod is taken, by GET alone', async (context) => {
    const { relay, cluster } = await relayedClusterFor(context);
    const history = await read(cluster);
    expect(history.source).toBe(source);
    expect(history.series.map(({ metric, pod, container }) => [metric, pod, container])).toEqual([
      ['cpu', running, 'main'],
      ['memory', running, 'main'],
    ]);
    expect(valuesOf(history, 'cpu', running)[10]).toBeCloseTo(0.2);
    expect(valuesOf(history, 'memory', running)[10]).toBe(100 * MI);
    expect(new Set(relay.requests().map(({ method }) => method))).toEqual(new Set(['GET']));
  });

  test('two weeks have the pods that are gone, and a peak of one minute', async (context) => {
    const history = await read(await clusterFor(context), { sinceSeconds: 14 * DAY });
    expect(new Set(history.series.map(({ pod }) => pod))).toEqual(new Set([running, PAST_POD]));
    expect(Math.max(...valuesOf(history, 'memory', PAST_POD))).toBe(200 * MI);
  });

  test('requests and limits are suggested from all of it', async (context) => {
    const { series } = await read(await clusterFor(context), SUGGESTION_BASIS);
    expect(suggestResources({ name: 'main' }, series, { wasOutOfMemory: false })).toEqual({
      requests: { cpu: '200m', memory: '230Mi' },
      limits: { memory: '230Mi' },
      days: expect.closeTo(3, 1),
    });
  });

  test.for(['web.*', 'x"} or {pod=~".+', 'x\\'])(
    'the name %s stays text',
    async (name, context) => {
      const history = await read(await clusterFor(context), {}, { ...web, ...POD, name });
      expect(history.series).toEqual([]);
    },
  );

  test('a port-forward is taken where the proxy is silent', async (context) => {
    const { relay, cluster } = await relayedClusterFor(context);
    relay.inject('silence', { url: /\/proxy\// });
    expect(await read(cluster)).toMatchObject({ source, series: { length: 2 } });
  });

  test('a user with one namespace and no proxy gets a port-forward, unless it is protected', async (context) => {
    const mayForward = { resources: ['pods/portforward'], verbs: ['get', 'create'] };
    const { kubeconfig } = await limitedUser(shop.name, [mayRead, mayForward]);
    expect(await read(await clusterFor(context, { kubeconfig }))).toMatchObject({ source });
    for (const protection of ['confirm', 'readOnly'])
      expect(
        await failureOf(read(await clusterFor(context, { kubeconfig, protection }))),
      ).toMatchObject({
        code: 'NotFound',
        message: expect.stringMatching(
          /metrics:9090 cannot be reached.*forbidden.*protected cluster/,
        ),
      });
  });

  test('the setting names a Service with a prefix, or turns it off', async (context) => {
    const prometheus = `${shop.name}/prefixed:web/prom`;
    expect(
      await read(await clusterFor(context, { prometheus, protection: 'readOnly' })),
    ).toMatchObject({
      source: prometheus,
      series: { length: 2 },
    });
    const off = await clusterFor(context, { prometheus: false });
    expect(await failureOf(read(off))).toMatchObject({ code: 'NotFound' });
  });

  test("a URL gets no credential of the cluster, and a workspace's URL no request", async (context) => {
    const service = { ...web, apiVersion: 'v1', kind: 'Service', name: 'metrics' };
    const open = await forward(await clusterFor(context), service, 9090, signal);
    const seen = [];
    const front = createServer(async ({ url, headers }, response) => {
      seen.push(headers);
      response.end(await (await fetch(`http://127.0.0.1:${open.localPort}${url}`)).text());
    });
    await once(front.listen(0, '127.0.0.1'), 'listening');
    context.onTestFinished(() => (open.dispose(), void front.close()));
    const prometheus = `http://127.0.0.1:${front.address().port}`;

    const user = { kubeconfig: adminKubeconfig() };
    for (const workspace of [{ prometheus }, { clusters: { default: { prometheus } } }]) {
      const connections = connect(user, { settings: () => ({ user, workspace }) });
      context.onTestFinished(() => connections.dispose());
      expect(await failureOf(read(await new Clusters(connections).open('default')))).toMatchObject({
        code: 'InvalidConfig',
        message: expect.stringContaining('a workspace cannot name'),
      });
    }
    expect(seen).toEqual([]);

    const { kubeconfig, token } = await limitedUser(shop.name, [mayRead]);
    const history = await read(await clusterFor(context, { kubeconfig, prometheus }));
    expect(history).toMatchObject({ source: prometheus, series: { length: 2 } });
    expect(seen.map(({ authorization }) => authorization)).toEqual([undefined, undefined]);
    expect(JSON.stringify(seen)).not.toContain(token);
  });

  test('a page that is hidden gives up its queries, and catches up later', async (context) => {
    const { relay, cluster } = await relayedClusterFor(context, undefined, 'HTTP/2');
    await shop.kubectl('autoscale', 'deployment/web', '--max=1');
    const queries = { url: 'query_range' };
    relay.inject('silence', { ...queries, times: 2 });
    const page = openDescription(cluster, web);
    context.onTestFinished(page.dispose);
    await expect.poll(() => relay.openRequests(queries)).toHaveLength(2);
    page.hide();
    await expect.poll(() => relay.openRequests(queries), { timeout: 5000 }).toHaveLength(0);
    page.reveal();
    await expect
      .poll(page.text)
      .toMatch(/History.*From \S+metrics:9090.*main +none → 200m.*Autoscaler web scales it/s);
  });

  test('one that knows no running pod is not taken, even if it is the only one', async (context) => {
    context.onTestFinished(() =>
      shop.kubectl('label', 'service/metrics', 'app.kubernetes.io/name=prometheus'),
    );
    await shop.kubectl('label', 'service/metrics', 'app.kubernetes.io/name-');
    expect(await failureOf(read(await clusterFor(context)))).toMatchObject({
      code: 'NotFound',
      message: expect.stringContaining('costs:9090 has no series for the pods that run now'),
    });
  });
});
