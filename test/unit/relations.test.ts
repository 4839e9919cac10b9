import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import {
  CRON_JOB,
  DEPLOYMENT,
  groupKind,
  qualifiedName,
  SECRET,
  SERVICE,
  valueAt,
  withValueAt,
  type KubeObject,
} from '../../src/ops';
import { valuesAt } from '../../src/ops/model';
import {
  isOwnedBy,
  kindsOwnedBy,
  kindsReferringTo,
  ownedAmong,
  referencesOf,
  selects,
} from '../../src/ops/relations';

const object = (type: string, rest: string): KubeObject => {
  const [apiVersion, kind] = type.split(' ');
  return { apiVersion, kind, metadata: { name: 'it', namespace: 'shop' }, ...parse(rest) };
};
const named = (from: KubeObject) =>
  referencesOf(from).map(({ via, to }) => `${via} ${groupKind(to)} ${qualifiedName(to)}`);

const POD_SPEC = parse(`
  serviceAccountName: runner
  nodeName: node-a
  priorityClassName: high
  imagePullSecrets: [{ name: registry }]
  initContainers:
    - envFrom: [{ configMapRef: { name: early } }, { secretRef: { name: maybe, optional: true } }]
  containers:
    - env:
        - { name: A, value: b }
        - { name: B, valueFrom: { configMapKeyRef: { name: settings, key: level } } }
        - { name: C, valueFrom: { secretKeyRef: { name: db, key: password } } }
  volumes:
    - configMap: { name: pages, items: [{ key: a }, { key: b }] }
    - secret: { secretName: tls }
    - projected: { sources: [{ configMap: { name: ca } }, { secret: { name: token } }] }
    - persistentVolumeClaim: { claimName: data }
`);
const template = { metadata: { labels: { app: 'web' } }, spec: POD_SPEC };
const pod = { ...object('v1 Pod', '{}'), spec: POD_SPEC };
const deployment = { ...object('apps/v1 Deployment', '{}'), spec: { template } };
const cronJob = {
  ...object('batch/v1 CronJob', '{}'),
  spec: { jobTemplate: { spec: { template } } },
};
const rollout = { ...object('argoproj.io/v1alpha1 Rollout', '{}'), spec: { template } };

describe('references', () => {
  test.for([pod, deployment, cronJob, rollout])('of the pods of a $kind', (workload) => {
    expect(named(workload)).toEqual([
      'env ConfigMap shop/early',
      'env Secret shop/maybe',
      'env ConfigMap shop/settings',
      'env Secret shop/db',
      'volume ConfigMap shop/pages',
      'volume Secret shop/tls',
      'volume ConfigMap shop/ca',
      'volume Secret shop/token',
      'volume PersistentVolumeClaim shop/data',
      'pullSecret Secret shop/registry',
      'serviceAccount ServiceAccount shop/runner',
      'node Node node-a',
      'class PriorityClass.scheduling.k8s.io high',
    ]);
    for (const { path, to, keys } of referencesOf(workload)) {
      expect(valueAt(workload, path)).toBe(to.name);
      for (const key of keys) expect(valueAt(workload, key.path)).toBe(key.value);
    }
  });

  test('say which keys they take, and whether they are optional', () => {
    const references = referencesOf(pod);
    expect(references.flatMap(({ keys }) => keys.map(({ value }) => value))).toEqual([
      'level',
      'password',
      'a',
      'b',
    ]);
    expect(references.filter(({ optional }) => optional).map(({ to }) => to.name)).toEqual([
      'maybe',
    ]);
  });

  const ingress = object(
    'networking.k8s.io/v1 Ingress',
    `spec:
      ingressClassName: nginx
      defaultBackend: { service: { name: fallback, port: { number: 80 } } }
      tls: [{ secretName: tls }]
      rules: [{ http: { paths: [{ backend: { service: { name: web, port: { name: http } } } }] } }]`,
  );

  test.for<[string, KubeObject, string[]]>([
    [
      'an Ingress',
      ingress,
      [
        'backend Service shop/fallback',
        'backend Service shop/web',
        'certificate Secret shop/tls',
        'class IngressClass.networking.k8s.io nginx',
      ],
    ],
    [
      'a route',
      object(
        'gateway.networking.k8s.io/v1beta1 HTTPRoute',
        `spec:
          parentRefs: [{ name: edge, namespace: infra }, { name: mesh, kind: Service, group: '' }]
          rules: [{ backendRefs: [{ name: web }, { name: b, kind: Bucket, group: example.com }] }]`,
      ),
      [
        'gateway Gateway.gateway.networking.k8s.io infra/edge',
        'gateway Service shop/mesh',
        'backend Service shop/web',
        'backend Bucket.example.com shop/b',
      ],
    ],
    [
      'a Gateway',
      object(
        'gateway.networking.k8s.io/v1 Gateway',
        'spec: { listeners: [{ tls: { certificateRefs: [{ name: tls, namespace: certs }] } }] }',
      ),
      ['certificate Secret certs/tls'],
    ],
    [
      'an autoscaler',
      object(
        'autoscaling/v1 HorizontalPodAutoscaler',
        'spec: { scaleTargetRef: { kind: StatefulSet, name: db } }',
      ),
      ['scaleTarget StatefulSet.apps shop/db'],
    ],
    [
      'a claim',
      object('v1 PersistentVolumeClaim', 'spec: { volumeName: disk, storageClassName: fast }'),
      ['volume PersistentVolume disk', 'class StorageClass.storage.k8s.io fast'],
    ],
    [
      'a binding',
      object(
        'rbac.authorization.k8s.io/v1 RoleBinding',
        `{ roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view },
           subjects: [{ kind: User, name: ann }, { kind: ServiceAccount, name: ci, namespace: ops }] }`,
      ),
      ['role ClusterRole.rbac.authorization.k8s.io view', 'subject ServiceAccount ops/ci'],
    ],
    [
      'an owned object',
      object(
        'v1 Secret',
        'metadata: { namespace: shop, ownerReferences: [{ apiVersion: a.io/v2, kind: Key, name: k }] }',
      ),
      ['owner Key.a.io shop/k'],
    ],
    ['a kind of the same name in another group', { ...ingress, apiVersion: 'example.com/v1' }, []],
  ])('of %s', ([, from, expected]) => {
    expect(named(from)).toEqual(expected);
  });

  test('give the port of a backend', () => {
    expect(referencesOf(ingress).flatMap(({ port }) => port?.value ?? [])).toEqual([80, 'http']);
  });

  test('have a kind, a name and a namespace, which a manifest may leave out', () => {
    const [toService] = referencesOf({ ...ingress, metadata: {} } as KubeObject, 'shop');
    expect(toService.to).toEqual({ ...SERVICE, name: 'fallback', namespace: 'shop' });
  });

  test('tell which kinds to list for the users of an object', () => {
    const kinds = (type: typeof SERVICE | typeof SECRET) =>
      kindsReferringTo(type).map(({ kind }) => kind);
    expect(kinds(SECRET)).toEqual(expect.arrayContaining(['CronJob', 'Pod', 'Ingress', 'Gateway']));
    expect(kinds(SERVICE)).toContain('HTTPRoute');
    expect(kinds(SERVICE)).not.toContain('Deployment');
  });
});

describe('selectors', () => {
  test.for<[string, string, boolean]>([
    ['v1 Service', 'spec: { selector: { app: web } }', true],
    ['v1 Service', 'spec: { selector: { app: web, tier: db } }', false],
    ['v1 Service', 'spec: { selector: {} }', false],
    ['v1 Service', 'spec: { type: ExternalName, selector: { app: web } }', false],
    ['v1 Service', '{ metadata: { namespace: other }, spec: { selector: { app: web } } }', false],
    ['policy/v1 PodDisruptionBudget', 'spec: { selector: {} }', true],
    ['policy/v1 PodDisruptionBudget', 'spec: {}', false],
    ['networking.k8s.io/v1 NetworkPolicy', 'spec: {}', true],
    [
      'networking.k8s.io/v1 NetworkPolicy',
      'spec: { podSelector: { matchExpressions: [{ key: app, operator: NotIn, values: [web] }] } }',
      false,
    ],
    ['apps/v1 Deployment', 'spec: { selector: { matchLabels: { app: web } } }', false],
  ])('%s with %s', ([type, rest, expected]) => {
    expect(selects(object(type, rest), cronJob)).toBe(expected);
  });

  test('an object without pods is never selected', () => {
    const everything = object('policy/v1 PodDisruptionBudget', 'spec: { selector: {} }');
    expect(selects(everything, object('v1 ConfigMap', '{}'))).toBe(false);
  });
});

describe('owners', () => {
  const owned = (uid: string, ...owners: string[]) => ({
    metadata: { uid, ownerReferences: owners.map((uid) => ({ ...DEPLOYMENT, name: 'web', uid })) },
  });

  test("a workload's pods are those that it owns, through what it owns", () => {
    const [web, set, itsPod] = [owned('web'), owned('set', 'web'), owned('pod', 'set')];
    const others = [owned('canary-set', 'canary'), owned('canary-pod', 'canary-set')];
    expect(ownedAmong(web, [itsPod, ...others, set])).toEqual([set, itsPod]);
    expect([set, itsPod].map((each) => isOwnedBy(each, web))).toEqual([true, false]);
    expect(kindsOwnedBy(CRON_JOB).map(({ kind }) => kind)).toEqual(['Job', 'Pod']);
  });

  test('a circle of owners ends', () => {
    const [a, b] = [owned('a', 'b'), owned('b', 'a')];
    expect(ownedAmong(a, [a, b])).toEqual([b]);
  });
});

test('a manifest with any value in any place is read without a throw', () => {
  const budget = object(
    'policy/v1 PodDisruptionBudget',
    'spec: { selector: { matchLabels: { a: b }, matchExpressions: [{ key: a, operator: In, values: [b] }] } }',
  );
  const paths = [
    ...referencesOf(deployment).map(({ path }) => path),
    ...valuesAt(budget, 'spec.selector.matchExpressions[].values').map(({ path }) => path),
  ].flatMap((path) => path.map((_, index) => path.slice(0, index + 1)));
  fc.assert(
    fc.property(fc.constantFrom(...paths), fc.jsonValue({ maxDepth: 2 }), (path, value) => {
      const [workload, selecting] = [deployment, budget].map(
        (each) => withValueAt(each, path, value) as KubeObject,
      );
      selects(selecting, workload);
      for (const { to } of referencesOf(workload)) expect(to.name).toBeTypeOf('string');
    }),
    { seed: 19, numRuns: 500 },
  );
});
