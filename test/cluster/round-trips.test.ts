import { expect, test } from 'vitest';
import { readInput, inlineSourcesOf } from '../../src/ops';
import { resolveManifests } from '../../src/ops/manifest';
import { planApply } from '../../src/ops/plan';
import { configMap, definition, freshNamespace, kubectl, uniqueName } from '../support';
import { committer, relayedClusterFor, signal } from '../support/ops';

test('an apply waits between kinds only after those that it changes', async (context) => {
  const [{ name: namespace }, { relay, cluster }] = await Promise.all([
    freshNamespace(context, 'trips'),
    relayedClusterFor(context, undefined, 'HTTP/2'),
  ]);
  const group = `${uniqueName('trips')}.example.com`;
  context.onTestFinished(async () => {
    await kubectl('delete', 'crd', `widgets.${group}`, '--wait=false', '--ignore-not-found');
  });
  const plan = async (data) => {
    const texts = inlineSourcesOf([
      definition(group, 'Widget'),
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'web' } },
      configMap('settings', data),
      { apiVersion: `${group}/v1`, kind: 'Widget', metadata: { name: 'web' } },
    ]);
    const manifests = await readInput({ texts }, signal);
    const resolved = await resolveManifests(cluster, manifests, { namespace }, signal);
    return planApply(cluster, resolved, {}, signal);
  };
  const kinds = ({ stages }) =>
    stages
      .filter(({ type }) => type === 'write')
      .map(({ changes }) => changes.map(({ ref }) => ref.kind));
  const commit = (planned) => committer.commit(planned, { origin: 'call', signal });
  const data = { level: 'info', colour: 'red' };

  const first = await plan(data);
  expect(kinds(first)).toHaveLength(4);
  await commit(first);
  for (const changed of [{ ...data, level: 'debug' }, { ...data, more: '' }, { level: 'info' }]) {
    expect(kinds(await plan(changed))).toEqual([
      ['CustomResourceDefinition', 'ServiceAccount', 'ConfigMap'],
      ['Widget'],
    ]);
  }

  const { length: earlier } = relay.requests();
  const again = await plan(data);
  expect(kinds(again)).toHaveLength(1);
  await commit(again);
  const sent = relay
    .requests()
    .slice(earlier)
    .map(({ method }) => method);
  expect(sent).toEqual([...Array(4).fill('GET'), ...Array(4).fill('PATCH')]);
});
