import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { formatQuantity, healthSource } from '../../src/ops';
import { healthOf, podHealthFromRow } from '../../src/ops/health';
import { parseQuantity } from '../../src/ops/model';
import { podAmount } from '../../src/ops/model/allocation';

const object = (apiVersion, kind, spec, status, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name: 'x', generation: 2, ...metadata },
  spec,
  status,
});
const app = (kind, spec, status) =>
  object('apps/v1', kind, spec, { observedGeneration: 2, ...status });
const custom = (status) => object('example.test/v1', 'Widget', {}, status);
const rolledOut = { replicas: 2, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2 };
const overdue = {
  conditions: [{ type: 'Progressing', status: 'False', reason: 'ProgressDeadlineExceeded' }],
};

// These are states that a real cluster passes through too quickly, or too rarely, to be caught in.
describe('healthOf', () => {
  test.for([
    [
      'a status of an earlier generation',
      app('Deployment', { replicas: 2 }, { ...rolledOut, observedGeneration: 1 }),
      'progressing',
    ],
    [
      'a failure of an earlier generation',
      app('Deployment', { replicas: 2 }, { ...overdue, observedGeneration: 1 }),
      'progressing',
    ],
    [
      'zero replicas that no controller has seen',
      object('apps/v1', 'Deployment', { replicas: 0 }, {}),
      'progressing',
    ],
    [
      'old replicas that make up the numbers',
      app('Deployment', { replicas: 2 }, { ...rolledOut, replicas: 3 }),
      'progressing',
    ],
    ['a scale-down under way', app('Deployment', { replicas: 1 }, rolledOut), 'progressing'],
    [
      'a rollout that ended after its deadline',
      app('Deployment', { replicas: 2 }, { ...rolledOut, ...overdue }),
      'ready',
    ],
    [
      'revisions that differ',
      app(
        'StatefulSet',
        { replicas: 2 },
        { ...rolledOut, currentRevision: 'a', updateRevision: 'b' },
      ),
      'progressing',
    ],
    [
      'an OnDelete StatefulSet',
      app(
        'StatefulSet',
        { replicas: 2, updateStrategy: { type: 'OnDelete' } },
        { ...rolledOut, updatedReplicas: 0, currentRevision: 'a', updateRevision: 'b' },
      ),
      'ready',
    ],
    [
      'a DaemonSet with an old pod',
      app(
        'DaemonSet',
        {},
        { desiredNumberScheduled: 2, numberAvailable: 2, updatedNumberScheduled: 1 },
      ),
      'progressing',
    ],
    [
      'a finished pod that was changed',
      object('v1', 'Pod', {}, { phase: 'Succeeded', observedGeneration: 1 }),
      'ready',
    ],
    ['an evicted pod', object('v1', 'Pod', {}, { phase: 'Failed', reason: 'Evicted' }), 'failed'],
    [
      'a silent node',
      object('v1', 'Node', {}, { conditions: [{ type: 'Ready', status: 'Unknown' }] }),
      'failed',
    ],
    ['a lost claim', object('v1', 'PersistentVolumeClaim', {}, { phase: 'Lost' }), 'failed'],
    [
      'a definition whose names are taken',
      object(
        'apiextensions.k8s.io/v1',
        'CustomResourceDefinition',
        {},
        { conditions: [{ type: 'NamesAccepted', status: 'False' }] },
      ),
      'failed',
    ],
    ['a Service by itself', object('v1', 'Service', { selector: { app: 'x' } }, {}), 'unknown'],
    ['a custom resource with no status', custom(undefined), 'unknown'],
    [
      'a custom kind that shares a name with a built-in one',
      object(
        'serving.example.test/v1',
        'Service',
        {},
        { conditions: [{ type: 'Ready', status: 'False' }] },
      ),
      'progressing',
    ],
    ['a ConfigMap', object('v1', 'ConfigMap'), 'ready'],
    [
      'anything being deleted',
      object('v1', 'ConfigMap', {}, {}, { deletionTimestamp: '2026-01-01T00:00:00Z' }),
      'terminating',
    ],
  ])('%s', ([, subject, state]) => {
    expect(healthOf(subject).state).toBe(state);
  });

  test('gives a reason for whatever status a custom resource has', () => {
    const condition = fc.record({
      type: fc.constantFrom('Ready', 'Stalled'),
      status: fc.oneof(fc.constant('True'), fc.jsonValue()),
      reason: fc.jsonValue(),
      message: fc.jsonValue(),
    });
    const status = fc.oneof(
      fc.jsonValue(),
      fc.record({ conditions: fc.oneof(fc.jsonValue(), fc.array(condition)) }),
    );
    fc.assert(
      fc.property(status, (each) => healthOf(custom(each)).reason.length > 0),
      { seed: 1 },
    );
  });
});

test.for([
  ['v1', 'Pod', 'cells'],
  ['v1', 'Secret', 'none'],
  ['v1', 'Service', 'object'],
  ['rbac.authorization.k8s.io/v1', 'Role', 'none'],
  ['apps/v1', 'Deployment', 'object'],
  ['gateway.networking.k8s.io/v1', 'Gateway', 'object'],
])('a list of %s %s needs %s for its icons', ([apiVersion, kind, source]) => {
  expect(healthSource({ apiVersion, kind })).toBe(source);
});

test.for([
  [['1/1', 'Running', '0/1'], 'progressing'],
  [['0/1', 'Init:1/2', '<none>'], 'progressing'],
  [['0/1', 'Init:ImagePullBackOff', '<none>'], 'failed'],
  [['0/1', 'Unknown', '<none>'], 'unknown'],
])('the pod row %j is %s', ([cells, state]) => {
  const columns = ['Ready', 'Status', 'Readiness Gates'].map((name) => ({ name }));
  expect(podHealthFromRow({ columns, cells, object: object('v1', 'Pod') }).state).toBe(state);
});

describe('allocation', () => {
  test.for([
    ['250m', 0.25],
    ['2', 2],
    ['1.5Gi', 1.5 * 2 ** 30],
    ['12e6', 12e6],
    ['1E', 1e18],
    ['3k', 3000],
  ])('%s is %d', ([text, amount]) => {
    expect(parseQuantity(text)).toBe(amount);
  });

  test('a pod needs what its hungriest moment does', () => {
    const cpu = (amount, rest = {}) => ({ resources: { requests: { cpu: amount } }, ...rest });
    const sidecar = cpu('100m', { restartPolicy: 'Always' });
    const needs = (spec) =>
      formatQuantity(
        'cpu',
        podAmount({ spec: { containers: [cpu('200m'), cpu('100m')], ...spec } }, 'requests', 'cpu'),
      );
    expect(needs({ initContainers: [sidecar] })).toBe('400m');
    expect(needs({ initContainers: [sidecar, cpu('1')] })).toBe('1100m');
    expect(needs({ initContainers: [cpu('1'), sidecar] })).toBe('1');
    expect(needs({ resources: { requests: { cpu: '2' } }, overhead: { cpu: '50m' } })).toBe(
      '2050m',
    );
  });
});
