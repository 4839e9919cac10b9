import { expect, test } from 'vitest';
import { CONFIG_MAP, rowView } from '../../src/ops';
import { configMap, eventually, onSandbox, restartApiServer, useNamespace } from '../support';
import { clusterFor } from '../support/ops';

const { name: namespace, kubectl } = useNamespace('restart');

test.runIf(onSandbox)(
  'rows are stale while the API server restarts, and then follow it again',
  async (context) => {
    const { store } = await clusterFor(context);
    await kubectl.create(configMap('before'));
    const { feed } = store.subscribeAs(rowView, { type: CONFIG_MAP, namespace }, () => {});
    await eventually(() => feed.state === 'live');

    await restartApiServer(async () => {
      await eventually(() => feed.state === 'stale');
      expect(feed.items.has(`${namespace}/before`)).toBe(true);
    });
    await kubectl('delete', 'configmap', 'before');
    await kubectl.create(configMap('after'));
    const names = (await kubectl.list('configmaps')).map(
      ({ metadata }) => `${namespace}/${metadata.name}`,
    );
    await eventually(() =>
      expect([feed.state, [...feed.items.keys()].sort()]).toEqual(['live', names]),
    );
  },
);
