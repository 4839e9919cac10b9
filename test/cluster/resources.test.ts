import { describe, expect, test } from 'vitest';
import { planSetResources } from '../../src/ops';
import { container, deployment, job, useNamespace } from '../support';
import { journalled } from '../support/journal';
import { commitOne, created, failureOf, signal, useCluster } from '../support/ops';

const ns = useNamespace('resources');
const admin = useCluster();

const resources = {
  requests: { cpu: '100m', memory: '32Mi' },
  limits: { cpu: '1', memory: '64Mi' },
};
const idle = (name, options = {}) =>
  deployment(name, { replicas: 0, container: { resources }, ...options });
const plan = (ref, edit) => planSetResources(admin.cluster, ref, edit, signal);
const podSpecOf = async (name) => (await ns.kubectl.get('deployment', name)).spec.template.spec;

describe.concurrent('set resources', () => {
  test('does what kubectl does, and is undone', async () => {
    const { commit, undo } = journalled(admin.cluster, ns.name);
    const ref = await created(ns.kubectl, idle('ours'), idle('theirs'));
    await commit(
      plan(ref, { requests: { memory: '0.5Gi' }, limits: { memory: '1Gi', cpu: null } }),
    );
    await ns.kubectl(
      'set',
      'resources',
      'deployment/theirs',
      '--requests=memory=0.5Gi',
      '--limits=memory=1Gi',
    );
    const removal = [
      { op: 'remove', path: '/spec/template/spec/containers/0/resources/limits/cpu' },
    ];
    await ns.kubectl('patch', 'deployment/theirs', '--type=json', `-p=${JSON.stringify(removal)}`);
    expect(await podSpecOf('ours')).toEqual(await podSpecOf('theirs'));
    await undo();
    expect((await podSpecOf('ours')).containers[0].resources).toEqual(resources);
  });

  test("reaches an init container, and a CronJob's container", async () => {
    const limits = { memory: '8Mi' };
    const ref = await created(
      ns.kubectl,
      idle('two', { spec: { initContainers: [container('first')] } }),
    );
    await commitOne(plan(ref, { container: 'first', limits }));
    const { containers, initContainers } = await podSpecOf('two');
    expect([containers[0].resources, initContainers[0].resources]).toEqual([resources, { limits }]);

    const spec = { schedule: '0 0 29 2 *', jobTemplate: { spec: job('rare', 'true').spec } };
    await commitOne(
      plan(await created(ns.kubectl, { ...job('rare', ''), kind: 'CronJob', spec }), { limits }),
    );
    const { jobTemplate } = (await ns.kubectl.get('cronjob', 'rare')).spec;
    expect(jobTemplate.spec.template.spec.containers[0].resources).toEqual({ limits });
  });

  test('says what is wrong with a value', async () => {
    const ref = await created(ns.kubectl, idle('bad'));
    const faults = [
      [{}, '"requests" or "limits" must name a resource.'],
      [{ limits: { memory: '512MB' } }, '"512MB" is not a quantity. Write it like 512Mi or 2Gi.'],
      [{ requests: { cpu: '-1' } }, '"-1" is not a quantity. Write it like 250m or 2.'],
      [{ limits: { cpu: '2Gi' } }, '2Gi is not an amount of CPU. Write it like 250m or 2.'],
      [
        { limits: { memory: '512m' } },
        '512m is in thousandths of a byte. Write 512Mi for mebibytes.',
      ],
      [
        { requests: { memory: '1Gi' } },
        'The memory request of container main, 1Gi, would be above its limit, 64Mi.',
      ],
      [
        { limits: { cpu: '50m' } },
        'The CPU request of container main, 100m, would be above its limit, 50m.',
      ],
    ];
    for (const [edit, message] of faults)
      expect(await failureOf(plan(ref, edit))).toMatchObject({ code: 'InvalidArgument', message });
  });
});
