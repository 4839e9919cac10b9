import { describe, expect, test } from 'vitest';
import { OpsError, refOf } from '../../src/ops';
import { plannedBy } from '../../src/ops/plan/advice/pods/effects';
import { noticesIn } from '../../src/ops/plan/advice/pods/notices';
import { podOf } from '../../src/ops/plan/advice/pods/pod-of';
import { podChangeOf } from '../../src/ops/plan/advice/pods/pod-change';
import { podTemplate, workload } from '../support/manifests';

const inShop = (object) => ({ ...object, metadata: { ...object.metadata, namespace: 'shop' } });
const named = (apiVersion, kind, name, spec?) =>
  inShop({ apiVersion, kind, metadata: { name }, spec });
const effect = (before, after) => ({ ref: refOf('default', after ?? before), before, after });
const created = (object) => effect(null, inShop(object));
const running = (object, pods = object.spec.replicas) =>
  inShop({ ...object, status: { replicas: pods, updatedReplicas: pods } });
const cpu = (amount) => ({ container: { resources: { requests: { cpu: amount } } } });
const NEXT = { image: 'next' };

describe('the order in which pods stop and start', () => {
  const rolling = (rollingUpdate) => ({ strategy: { rollingUpdate } });
  test.for([
    ['Deployment', 3, { replicas: 3 }, [3, 3, 0, 1]],
    ['Deployment', 4, { replicas: 4 }, [4, 4, 1, 0]],
    ['Deployment', 3, { replicas: 3, ...rolling({ maxSurge: 0 }) }, [3, 3, 1, 0]],
    ['Deployment', 3, { replicas: 3, strategy: { type: 'Recreate' } }, [3, 3, 3, 0]],
    ['Deployment', 3, { replicas: 1 }, [1, 3, 2, 1]],
    ['Deployment', 3, { replicas: 3, paused: true }, undefined],
    ['StatefulSet', 3, { replicas: 3 }, [3, 3, 1, 0]],
    ['StatefulSet', 3, { replicas: 4 }, [4, 3, 0, 0]],
    [
      'StatefulSet',
      3,
      { replicas: 3, updateStrategy: { rollingUpdate: { partition: 2 } } },
      [1, 1, 1, 0],
    ],
    ['ReplicaSet', 3, { replicas: 3 }, undefined],
    ['ReplicaSet', 3, { replicas: 4 }, [1, 0, 0, 0]],
  ])('a %s of %i gets a new template and %j', ([kind, replicas, spec, expected]) => {
    const before = running(workload(kind, 'web', {}, { replicas }));
    const found = podChangeOf(effect(before, inShop(workload(kind, 'web', NEXT, spec))));
    expect(found && [found.starts, found.stops, found.stopsFirst, found.stopsLast]).toEqual(
      expected,
    );
  });
});

const node = (labels = {}) => ({
  metadata: { name: 'a', labels },
  status: { allocatable: { cpu: '4', pods: '9' } },
});
const admitted = ({ after }) => ({ type: 'admitted', pod: podOf(after, 'shop') });
const refused = (code, message) => () => ({
  type: 'failed',
  error: new OpsError('Rejected', message, { status: { code, message } }),
});

function foresee(
  effects,
  { trial = admitted, quotas = [], nodes = [node()], isComplete = true, referenced = [] } = {},
) {
  const turnovers = effects.flatMap((each) => podChangeOf(each) ?? []);
  const surroundings = {
    trials: new Map(turnovers.filter(({ starts }) => starts).map((each) => [each, trial(each)])),
    nodes: { nodes, isComplete },
    referenced: new Map(referenced),
    namespaces: new Map([
      ['shop', { limits: { quotas, ranges: [] }, routing: { services: [], pods: [] } }],
    ]),
  };
  return noticesIn('shop', turnovers, surroundings, plannedBy(effects)).map(({ code }) => code);
}

const web = (options = {}, kind = 'Deployment') => created(workload(kind, 'web', options));

test.for([
  ['PodsCannotStart', 400, 'admission webhook "x" denied the request: no'],
  ['PodsCannotStart', 422, 'Pod "web-x" is invalid: must be less than or equal to cpu limit'],
  ['PodsUnchecked', 400, 'admission webhook "x" does not support dry run'],
  ['PodsUnchecked', 500, 'failed calling webhook "x"'],
  ['PodsUnchecked', 403, 'unable to validate against any security context constraint'],
  ['PodsUnchecked', 403, 'serviceaccount "default" not found'],
])('it is %s when a pod gets %i, %s', ([expected, code, message]) => {
  expect(foresee([web()], { trial: refused(code, message) })).toEqual([expected]);
});

test('a refusal proves nothing if the same plan changes the rules of that namespace', () => {
  const trial = refused(403, 'violates PodSecurity');
  const namespace = (name) =>
    effect(null, { apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
  expect(foresee([namespace('shop'), web()], { trial })).toEqual(['PodsUnchecked']);
  expect(foresee([namespace('other'), web()], { trial })).toEqual(['PodsCannotStart']);
});

describe('quota', () => {
  const withLeft = (used, spec = {}) => ({
    quotas: [
      {
        ...named('v1', 'ResourceQuota', 'q', { hard: { cpu: '2' }, ...spec }),
        status: { used: { cpu: used } },
      },
    ],
  });

  test('workloads that fit one at a time are all warned of', () => {
    const both = [web(cpu('1')), created(workload('Deployment', 'api', cpu('1')))];
    expect(foresee(both, withLeft('0'))).toEqual([]);
    expect(foresee(both, withLeft('1'))).toEqual(['PodsMayNotStart', 'PodsMayNotStart']);
  });

  test('a sidecar that admission injects counts', () => {
    const trial = (launch) => {
      const made = admitted(launch);
      made.pod.spec.containers.push({ name: 'proxy', ...cpu('100m').container });
      return made;
    };
    const two = [created(workload('Deployment', 'web', cpu('1'), { replicas: 2 }))];
    expect(foresee(two, withLeft('0'))).toEqual([]);
    expect(foresee(two, { ...withLeft('0'), trial })).toEqual(['PodsMayNotStart']);
  });

  test('one for a PriorityClass holds only its pods', () => {
    const scopeSelector = {
      matchExpressions: [{ scopeName: 'PriorityClass', operator: 'In', values: ['high'] }],
    };
    const of = (priorityClassName) =>
      foresee(
        [web({ ...cpu('1'), spec: { priorityClassName } })],
        withLeft('2', { scopeSelector }),
      );
    expect([of('high'), of('low')]).toEqual([['PodsCannotStart'], []]);
  });

  test("a CronJob's pods go by the whole of it, as they come at another time", () => {
    const nightly = (amount) => [
      created(
        named('batch/v1', 'CronJob', 'nightly', {
          jobTemplate: { spec: { template: podTemplate('n', cpu(amount)) } },
        }),
      ),
    ];
    const full = { ...withLeft('2'), trial: refused(403, 'exceeded quota: q') };
    expect([foresee(nightly('1'), full), foresee(nightly('3'), full)]).toEqual([
      [],
      ['PodsCannotStart'],
    ]);
  });
});

test('that no node fits is certain only of all nodes, with no autoscaler, and not of a DaemonSet', () => {
  const picky = { spec: { nodeSelector: { disk: 'tape' } } };
  expect(foresee([web(picky)])).toEqual(['PodsCannotStart']);
  expect(foresee([web(picky)], { nodes: [node({ 'karpenter.sh/nodepool': 'a' })] })).toEqual([
    'PodsMayNotStart',
  ]);
  expect(foresee([web(picky)], { isComplete: false })).toEqual(['PodsUnchecked']);
  expect(foresee([web(picky, 'DaemonSet')])).toEqual([]);
  expect(foresee([web(cpu('5'), 'DaemonSet')])).toEqual(['PodsCannotStart']);
});

test('a missing Secret is no alarm if something in the plan may make it, and one that the plan deletes is', () => {
  const user = web({ container: { envFrom: [{ secretRef: { name: 'tls' } }] } });
  const [missing, present] = [null, {}].map((found) => ({
    referenced: [['Secret/shop/tls', found]],
  }));
  const certificate = created(named('cert-manager.io/v1', 'Certificate', 'web'));
  expect(foresee([user], missing)).toEqual(['PodsCannotStart']);
  expect(foresee([user, certificate], missing)).toEqual(['PodsUnchecked']);
  expect(foresee([user], present)).toEqual([]);
  expect(foresee([user, effect(named('v1', 'Secret', 'tls'), null)], present)).toEqual([
    'PodsCannotStart',
  ]);
});

test('nor is a Secret that an annotation in the plan asks a controller for', () => {
  const user = web({ container: { envFrom: [{ secretRef: { name: 'tls' } }] } });
  const beside = (object, annotations) =>
    foresee([user, created({ ...object, metadata: { ...object.metadata, annotations } })], {
      referenced: [['Secret/shop/tls', null]],
    });
  const ingress = (secretName) =>
    named('networking.k8s.io/v1', 'Ingress', 'web', { tls: [{ secretName }] });
  const service = named('v1', 'Service', 'web');
  const issuer = { 'cert-manager.io/cluster-issuer': 'acme' };
  const serving = 'service.beta.openshift.io/serving-cert-secret-name';

  expect(beside(ingress('tls'), issuer)).toEqual(['PodsUnchecked']);
  expect(beside(ingress('tls'), { 'kubernetes.io/tls-acme': 'true' })).toEqual(['PodsUnchecked']);
  expect(beside(service, { [serving]: 'tls' })).toEqual(['PodsUnchecked']);
  expect(beside(ingress('tls'), {})).toEqual(['PodsCannotStart']);
  expect(beside(ingress('other'), issuer)).toEqual(['PodsCannotStart']);
  expect(beside(service, { [serving]: 'other' })).toEqual(['PodsCannotStart']);
});

test("a StatefulSet's pod gets the volumes of its claim templates, which are not missing", () => {
  const db = created(
    workload('StatefulSet', 'db', {}, { volumeClaimTemplates: [{ metadata: { name: 'data' } }] }),
  );
  expect(podOf(db.after, 'shop').spec.volumes).toEqual([
    { name: 'data', persistentVolumeClaim: { claimName: 'data-db-0' } },
  ]);
  expect(foresee([db])).toEqual([]);
});

test('what Kubernetes itself is about to supply is not missing', () => {
  const token = { ...named('v1', 'Secret', 'robot'), type: 'kubernetes.io/service-account-token' };
  const env = [
    { name: 'A', valueFrom: { secretKeyRef: { name: 'robot', key: 'token' } } },
    { name: 'B', valueFrom: { configMapKeyRef: { name: 'kube-root-ca.crt', key: 'ca.crt' } } },
  ];
  const referenced = [['ConfigMap/shop/kube-root-ca.crt', null]];
  expect(foresee([created(token), web({ container: { env } })], { referenced })).toEqual([]);
});
