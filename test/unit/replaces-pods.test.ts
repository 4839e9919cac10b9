import { expect, test } from 'vitest';
import { replacesPods } from '../../src/ops';

const NEW = { template: { spec: { containers: [{ image: 'web:2' }] } } };
const ON_DELETE = { updateStrategy: { type: 'OnDelete' } };
const partition = (at) => ({ updateStrategy: { rollingUpdate: { partition: at } } });
const BEHIND = { replicas: 2, updatedReplicas: 1 };

const version = (kind, spec, status) => ({
  apiVersion: kind.endsWith('Job') ? 'batch/v1' : 'apps/v1',
  kind,
  metadata: { name: 'web' },
  spec: { replicas: 2, template: { spec: { containers: [{ image: 'web:1' }] } }, ...spec },
  status: status ?? { replicas: 2, updatedReplicas: 2, currentNumberScheduled: 2 },
});

test.for([
  [true, 'Deployment', {}, NEW],
  [false, 'Deployment', {}, { replicas: 5 }],
  [false, 'Deployment', {}, { ...NEW, paused: true }],
  [false, 'Deployment', {}, { ...NEW, replicas: 0 }],
  [false, 'Deployment', { replicas: 0 }, NEW],
  [false, 'Deployment', { paused: true }, {}],
  [true, 'Deployment', { paused: true }, {}, BEHIND],
  [false, 'Deployment', {}, {}, BEHIND],
  [true, 'StatefulSet', {}, { ...NEW, ...partition(1) }],
  [false, 'StatefulSet', {}, { ...NEW, ...partition(2) }],
  [true, 'StatefulSet', partition(1), partition(0), BEHIND],
  [false, 'StatefulSet', {}, { ...NEW, ...ON_DELETE }],
  [true, 'StatefulSet', ON_DELETE, {}, BEHIND],
  [true, 'DaemonSet', {}, NEW],
  [false, 'DaemonSet', {}, { ...NEW, ...ON_DELETE }],
  [false, 'DaemonSet', {}, NEW, { currentNumberScheduled: 0 }],
  [false, 'ReplicaSet', {}, NEW],
  [false, 'CronJob', {}, { jobTemplate: { spec: NEW } }],
])('%s for a %s that goes from %j to %j', ([expected, kind, from, to, status]) => {
  expect(replacesPods(version(kind, from, status), version(kind, to, status))).toBe(expected);
});

test('creating or deleting a workload replaces nothing', () => {
  expect(replacesPods(null, version('Deployment'))).toBe(false);
  expect(replacesPods(version('Deployment'), null)).toBe(false);
});
