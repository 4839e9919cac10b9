import { expect, test } from 'vitest';
import { CONFIG_MAP, ObjectCounts, SECRET, SERVICE } from '../../src/ops';
import { configMap, limitedUser, service, startRelay, useNamespace } from '../support';
import { useClusters } from '../support/ops';

const { name: namespace, kubectl } = useNamespace('counts');
const open = useClusters();
const maps = { type: CONFIG_MAP, namespace };
const exactly = (amount) => ({ amount, isPartial: false });
const listed = async () => exactly((await kubectl.list('configmaps')).length);

test('a count costs one request for one object, and is live while it is none or its rows are followed', async (context) => {
  await expect.poll(listed).toEqual(exactly(1));
  await kubectl.create(Array.from({ length: 30 }, (_, index) => configMap(`map-${index}`)));
  const relay = await startRelay(context);
  const cluster = await open({ host: relay.server, caCert: relay.caCert, apiKey: relay.token });
  const counts = new ObjectCounts(cluster, () => undefined);
  context.onTestFinished(() => counts.dispose());
  await expect.poll(() => counts.of(maps)).toEqual(await listed());
  await expect.poll(() => counts.of({ type: SERVICE, namespace })).toEqual(exactly(0));
  expect(relay.requests({ url: '/configmaps' }).map(({ url }) => url)).toEqual([
    expect.stringMatching(/limit=1(&|$)/),
  ]);

  await kubectl.create(service('first'));
  await expect
    .poll(() => counts.of({ type: SERVICE, namespace }), { timeout: 20_000 })
    .toEqual(exactly(1));
  await expect.poll(() => relay.openRequests({ url: '/services' })).toEqual([]);

  await kubectl('delete', 'configmap/map-0');
  counts.recountSoon();
  await expect.poll(() => counts.of(maps)).toEqual(await listed());

  const following = counts.follow(maps);
  context.onTestFinished(() => following.dispose());
  await kubectl('delete', 'configmap/map-1');
  await expect.poll(() => counts.of(maps), { timeout: 20_000 }).toEqual(await listed());
});

test('what may not be listed has no count, and is asked for once', async (context) => {
  const { token } = await limitedUser(namespace, [{ resources: ['configmaps'], verbs: ['list'] }]);
  const relay = await startRelay(context);
  const cluster = await open({ host: relay.server, caCert: relay.caCert, apiKey: token });
  let answers = 0;
  const counts = new ObjectCounts(cluster, () => answers++);
  context.onTestFinished(() => counts.dispose());
  const both = () => [counts.of({ type: SECRET, namespace }), counts.of(maps)];
  both();
  await expect.poll(() => answers).toBe(2);
  await kubectl.create(configMap('another'));
  context.onTestFinished(() => kubectl('delete', 'configmap/another'));
  counts.recountSoon();
  await expect.poll(both).toEqual([undefined, await listed()]);
  expect(relay.requests({ url: '/secrets' })).toHaveLength(1);
});
