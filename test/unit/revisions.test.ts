import { describe, expect, test } from 'vitest';
import { findRevision } from '../../src/ops';
import { historyOf } from '../../src/ops/around';
import { applierOf, handOverTemplate, ROLLBACK_MANAGER } from '../../src/ops/plan';

const ref = {
  cluster: 'dev',
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  namespace: 'shop',
  name: 'web',
};
const template = (image, labels = {}) => ({
  metadata: { labels },
  spec: { containers: [{ image }] },
});

function history(image, observedGeneration) {
  const replicaSet = (revision, uid = 'web') => ({
    apiVersion: 'apps/v1',
    kind: 'ReplicaSet',
    metadata: {
      annotations: { 'deployment.kubernetes.io/revision': String(revision) },
      ownerReferences: [{ uid, controller: true }],
    },
    spec: { template: template(`web:${revision}`, { 'pod-template-hash': 'h' }) },
  });
  const workload = {
    ...ref,
    metadata: { uid: 'web', generation: 5 },
    spec: { template: template(image) },
    status: { observedGeneration },
  };
  return historyOf(ref, workload, [
    replicaSet(10),
    replicaSet(9),
    replicaSet(2),
    replicaSet(11, 'another'),
  ]);
}

describe('the revision to go back to', () => {
  test('is the second highest, by number and among its own', () => {
    expect(history('web:10', 5).revisions.map(({ revision }) => revision)).toEqual([2, 9, 10]);
    expect(findRevision(history('web:10', 5)).revision).toBe(9);
  });

  test('is the highest while the controller has not recorded the latest change', () => {
    expect(findRevision(history('web:new', 4)).revision).toBe(10);
    expect(findRevision(history('web:9', 4)).revision).toBe(10);
  });
});

test('a rollback gives the template to its main applier, and takes nothing else from anyone', () => {
  const owning = (manager, operation, fields, others = {}) => ({
    manager,
    operation,
    fieldsV1: { 'f:spec': { 'f:template': fields, ...others } },
  });
  const injector = owning('injector', 'Apply', { 'f:z': {} });
  const managedFields = [
    injector,
    owning('pipeline', 'Apply', { 'f:a': {}, 'f:b': {} }),
    owning('by-hand', 'Update', { 'f:c': {} }, { 'f:replicas': {} }),
    owning('kubectl-set', 'Update', { 'f:d': {} }),
    owning(ROLLBACK_MANAGER, 'Update', { 'f:a': { 'f:child': {} } }),
  ];
  const workload = { metadata: { managedFields } };
  expect(handOverTemplate(workload, applierOf(workload))).toEqual([
    owning('pipeline', 'Apply', {
      'f:a': { '.': {}, 'f:child': {} },
      'f:b': {},
      'f:c': {},
      'f:d': {},
    }),
    injector,
    { manager: 'by-hand', operation: 'Update', fieldsV1: { 'f:spec': { 'f:replicas': {} } } },
  ]);
  expect(applierOf({ metadata: {} })).toBe('kubeops');
});
