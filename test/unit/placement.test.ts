import { expect, test } from 'vitest';
import { whyNoNodeFits } from '../../src/ops/health';

const node = (spec = {}) => ({
  metadata: { name: 'a', labels: { zone: 'east', cores: '4' } },
  spec,
  status: { allocatable: { cpu: '2', memory: '1Gi', pods: '10' } },
});
const asking = (requests, more) => ({ resources: { requests }, ...more });
const affinity = (...nodeSelectorTerms) => ({
  affinity: {
    nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } },
  },
});
const term = (key, operator, ...values) => ({ matchExpressions: [{ key, operator, values }] });
const tainted = (effect) => ({ taints: [{ key: 'gpu', value: 'yes', effect }] });
const tolerating = (toleration) => ({ tolerations: [toleration] });
const why = (spec, ...nodes) => whyNoNodeFits({ containers: [{}], ...spec }, nodes);
const [ONE, TWO] = [asking({ cpu: '1' }), asking({ cpu: '2' })];

test.for([
  ['its node selector', { nodeSelector: { zone: 'west' } }],
  ['node affinity', affinity(term('zone', 'NotIn', 'east'), term('cores', 'Gt', '4'), {})],
  ['node affinity', affinity(term('disks', 'Lt', '4'))],
  ['is cordoned', {}, { unschedulable: true }],
  ['gpu=yes:NoSchedule', tolerating({ key: 'gpu', value: 'no' }), tainted('NoSchedule')],
  ['gpu=yes:NoExecute', { nodeName: 'a' }, tainted('NoExecute')],
  ['Node b does not exist', { nodeName: 'b' }],
  ['2Gi memory', { containers: [asking({ memory: '2Gi' })] }],
  ['1 example.com/gpu', { containers: [asking({ 'example.com/gpu': '1' })] }],
  ['3 cpu', { containers: [TWO], initContainers: [{ ...ONE, restartPolicy: 'Always' }] }],
  ['2100m cpu', { containers: [TWO], overhead: { cpu: '100m' } }],
])('no node fits: %s', ([reason, spec, nodeSpec]) => {
  expect(why(spec, node(nodeSpec))).toContain(reason);
});

test.for([
  ['one term of several', affinity(term('zone', 'In', 'west'), term('cores', 'Gt', '3'))],
  ['its name', affinity({ matchFields: term('metadata.name', 'In', 'a').matchExpressions })],
  ['a taint that only prefers', {}, tainted('PreferNoSchedule')],
  ['a toleration', tolerating({ key: 'gpu', value: 'yes' }), tainted('NoSchedule')],
  ['a tolerated cordon', tolerating({ operator: 'Exists' }), { unschedulable: true }],
  ['a named node', { nodeName: 'a' }, { ...tainted('NoSchedule'), unschedulable: true }],
  ['an init container that ends first', { containers: [TWO], initContainers: [TWO] }],
  ['a sum of fractions', { containers: Array(20).fill(asking({ cpu: '100m' })) }],
  ['another scheduler', { schedulerName: 'batch', nodeSelector: { zone: 'west' } }],
  ['a scheduling gate', { schedulingGates: [{ name: 'queue' }] }, tainted('NoSchedule')],
])('a node may fit: %s', ([, spec, nodeSpec]) => {
  expect(why(spec, node(nodeSpec))).toBeUndefined();
});

test('one node is enough, and otherwise each obstacle is counted', () => {
  const others = [node({ unschedulable: true }), node(tainted('NoSchedule'))];
  expect(why({}, ...others, node())).toBeUndefined();
  expect(why({}, ...others, others[0])).toBe(
    '2 nodes are cordoned, 1 node has the taint gpu=yes:NoSchedule',
  );
});
