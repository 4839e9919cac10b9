import { describe, expect, test } from 'vitest';
import { CONFIG_MAP, LiveLookup } from '../../src/ops';
import { configMap, eventually, startRelay, statusBody, useNamespace } from '../support';
import { clusterFor } from '../support/ops';

const { name: namespace, kubectl } = useNamespace('live-lookup');

/** Like a view, it looks again only when it is told to. */
async function follow(context, name, fault) {
  await kubectl.create(configMap(name));
  const relay = await startRelay(context, 'HTTP/2');
  const cluster = await clusterFor(context, { kubeconfig: relay.kubeconfig });
  await cluster.discovery.resources(context.signal);
  relay.inject(fault);
  const view = { relay, looked: undefined };
  const look = () => {
    view.looked = live.look((lookup) => lookup.get({ ...CONFIG_MAP, namespace, name }));
  };
  const live = new LiveLookup(cluster, () => setImmediate(look));
  context.onTestFinished(() => live.dispose());
  look();
  return view;
}

describe.concurrent('a live lookup', () => {
  test('says that the server is slow, and gives the answer once that comes', async (context) => {
    const view = await follow(context, 'slow', { delaySeconds: 13 });
    expect(view.looked).toBeUndefined();
    await eventually(() =>
      expect(view.looked?.freshness.reason?.message).toMatch(/slow to answer/),
    );
    expect(view.looked.freshness.state).toBe('unknown');
    await eventually(() => expect(view.looked?.found?.metadata.name).toBe('slow'));
    expect(view.looked.freshness).toEqual({ state: 'live' });
  });

  test('starts a watch again that has given up', async (context) => {
    const refused = { status: 401, body: statusBody(401, 'Unauthorized') };
    const view = await follow(context, 'refused', refused);
    await eventually(() => expect(view.looked?.freshness.state).toBe('unknown'));
    await view.relay.heal();
    await eventually(() => expect(view.looked?.found?.metadata.name).toBe('refused'));
  });
});
