// Changes to a workload named `web`, each with what should be foreseen of its pods.
import fc from 'fast-check';
import { admitOnly } from './admission';
import { claim, configMap, deployment, podTemplate, secret, service, workload } from './manifests';

const object = (kind, name, spec = undefined) => ({
  apiVersion: 'v1',
  kind,
  metadata: { name },
  spec,
});
export const quota = (hard, more = {}) => object('ResourceQuota', 'budget', { hard, ...more });
export const limitRange = (limit) =>
  object('LimitRange', 'bounds', { limits: [{ type: 'Container', ...limit }] });

const NEW = { version: 'new' };
export const NEW_PODS = 'version=new';

const RESTRICTED = {
  allowPrivilegeEscalation: false,
  runAsNonRoot: true,
  runAsUser: 1000,
  capabilities: { drop: ['ALL'] },
  seccompProfile: { type: 'RuntimeDefault' },
};

/** What the seed varies: the kind of a new workload, and the size of a pod in mebibytes. */
export const anyTraits = fc.record({
  kind: fc.constantFrom('Deployment', 'StatefulSet', 'ReplicaSet', 'Job'),
  size: fc.integer({ min: 24, max: 48 }),
});

const sized = (mebibytes) => ({
  container: { resources: { limits: { memory: `${mebibytes}Mi` } } },
});
const memory = (mebibytes, more = {}) => quota({ 'limits.memory': `${mebibytes}Mi` }, more);
const fromKey = (source, name, key, optional = false) => ({
  container: { env: [{ name: 'X', valueFrom: { [source]: { name, key, optional } } }] },
});
const mounting = (source) => ({
  spec: { volumes: [{ name: 'v', ...source }] },
  container: { volumeMounts: [{ name: 'v', mountPath: '/v' }] },
});

function fresh(kind, options = {}) {
  if (kind !== 'Job') return workload(kind, 'web', { ...options, labels: NEW });
  const template = podTemplate('web', { ...options, labels: NEW });
  template.spec.restartPolicy = 'Never';
  return { apiVersion: 'batch/v1', kind, metadata: { name: 'web' }, spec: { template } };
}

function web(replicas, options, version, strategy = undefined) {
  const made = deployment('web', { ...options, replicas, labels: { version } });
  return { ...made, spec: { ...made.spec, strategy } };
}

const restrict = ({ name, kubectl }) =>
  kubectl('label', 'namespace', name, 'pod-security.kubernetes.io/enforce=restricted');

/** It also refuses bare pods, which the pod that is tried must not be taken for. */
const requireTeam = ({ name }, context) =>
  admitOnly(
    context,
    [
      { expression: 'has(object.metadata.ownerReferences)', message: 'no bare pods' },
      { expression: "'team' in object.metadata.labels", message: 'name your team' },
    ],
    { resource: '/pods', operation: 'CREATE', namespace: name },
  );

const none = (says) => ({ starts: 'none', says });
const some = (says) => ({ starts: 'some', says });
const ALL = { starts: 'all' };

/**
 * `given` is applied and ready first. `prepare` sets a rule that refuses a plain pod. `starts` is
 * how many of the new pods do.
 */
export const LAUNCHES = {
  'a limit above the quota': ({ kind, size }) => ({
    given: [memory(size)],
    change: [fresh(kind, sized(size + 1))],
    ...none(/allows \d+Mi of limits.memory/),
  }),
  'a limit that fills the quota': ({ kind, size }) => ({
    given: [memory(size)],
    change: [fresh(kind, sized(size))],
    ...ALL,
  }),
  'no limit under a quota': ({ kind, size }) => ({
    given: [memory(size)],
    change: [fresh(kind)],
    ...none(/must specify limits.memory/),
  }),
  'a quota of another scope': ({ kind, size }) => ({
    given: [memory(1, { scopes: ['Terminating'] })],
    change: [fresh(kind, sized(size))],
    ...ALL,
  }),
  'more replicas than the defaults leave room for': ({ size }) => ({
    given: [memory(size * 2 - 1), limitRange({ default: { memory: `${size}Mi` } })],
    change: [web(2, {}, 'new')],
    ...some(/all of them need/),
  }),
  'no room for the surge': ({ size }) => ({
    given: [memory(size * 2 - 1), web(1, sized(size), 'old')],
    change: [web(1, sized(size), 'new')],
    ...none(/before an old one stops/),
  }),
  'room for the surge, but not for the last pod': ({ size }) => ({
    given: [memory(size * 4), web(2, sized(size), 'old')],
    change: [web(2, sized(size * 2), 'new')],
    ...some(/all of them need/),
  }),
  'a full quota and Recreate': ({ size }) => ({
    given: [memory(size), web(1, sized(size), 'old', { type: 'Recreate' })],
    change: [web(1, sized(size), 'new', { type: 'Recreate' })],
    ...ALL,
  }),
  'a full quota and maxUnavailable': ({ size }) => {
    const strategy = { rollingUpdate: { maxUnavailable: 1 } };
    return {
      given: [memory(size), web(1, sized(size), 'old', strategy)],
      change: [web(1, sized(size), 'new', strategy)],
      ...ALL,
    };
  },
  'room that the same change frees': ({ size }) => ({
    given: [memory(size), deployment('other', sized(size))],
    change: [deployment('other', { ...sized(size), replicas: 0 }), web(1, sized(size), 'new')],
    ...ALL,
  }),
  'a quota that the same change raises': ({ size }) => ({
    given: [memory(1)],
    change: [memory(size), web(1, sized(size), 'new')],
    ...ALL,
  }),
  'a limit above the LimitRange': ({ kind, size }) => ({
    given: [limitRange({ max: { memory: `${size}Mi` } })],
    change: [fresh(kind, sized(size + 1))],
    ...none(/maximum memory usage per Container/),
  }),
  'a pod that Pod Security refuses': ({ kind }) => ({
    prepare: restrict,
    change: [fresh(kind)],
    ...none(/violates PodSecurity/),
  }),
  'a pod that Pod Security admits': ({ kind }) => ({
    prepare: restrict,
    change: [fresh(kind, { container: { securityContext: RESTRICTED } })],
    ...ALL,
  }),
  'a pod that a policy refuses': ({ kind }) => ({
    prepare: requireTeam,
    change: [fresh(kind)],
    ...none(/name your team/),
  }),
  'a pod that a policy admits': () => ({
    prepare: requireTeam,
    change: [deployment('web', { labels: { ...NEW, team: 'shop' } })],
    ...ALL,
  }),
  'a missing ServiceAccount': ({ kind }) => ({
    change: [fresh(kind, { spec: { serviceAccountName: 'robot' } })],
    ...none(/serviceaccount "robot" not found/),
  }),
  'what the same change creates': ({ kind }) => ({
    change: [
      object('ServiceAccount', 'robot'),
      secret('login', { user: 'shop' }),
      fresh(kind, {
        ...fromKey('secretKeyRef', 'login', 'user'),
        spec: { serviceAccountName: 'robot' },
      }),
    ],
    ...ALL,
  }),
  'a selector that no node matches': ({ kind }) => ({
    change: [fresh(kind, { spec: { nodeSelector: { disk: 'tape' } } })],
    ...none(/match its node selector/),
    needsNodes: true,
  }),
  'a request that no node can meet': ({ kind }) => ({
    change: [fresh(kind, { container: { resources: { limits: { cpu: '4000' } } } })],
    ...none(/request of 4000 cpu/),
    needsNodes: true,
  }),
  'a missing ConfigMap': ({ kind }) => ({
    change: [fresh(kind, mounting({ configMap: { name: 'settings' } }))],
    ...none(/ConfigMap settings does not exist/),
  }),
  'a missing Secret': ({ kind }) => ({
    change: [fresh(kind, { container: { envFrom: [{ secretRef: { name: 'login' } }] } })],
    ...none(/Secret login does not exist/),
  }),
  'a missing key': ({ kind }) => ({
    given: [configMap('settings', { colour: 'red' })],
    change: [fresh(kind, fromKey('configMapKeyRef', 'settings', 'color'))],
    ...none(/ConfigMap settings has no key color/),
  }),
  'a missing PVC': ({ kind }) => ({
    given: [claim('other')],
    change: [fresh(kind, mounting({ persistentVolumeClaim: { claimName: 'data' } }))],
    ...none(/PersistentVolumeClaim data does not exist/),
  }),
  'what is missing, but optional, unmounted or for pulling': ({ kind }) => ({
    change: [
      fresh(kind, {
        ...fromKey('secretKeyRef', 'login', 'user', true),
        spec: {
          imagePullSecrets: [{ name: 'registry' }],
          volumes: [{ name: 'v', configMap: { name: 'settings' } }],
        },
      }),
    ],
    ...ALL,
  }),
  'a label that a Service needs': () => ({
    given: [service('web', { selector: { version: 'old' } }), web(1, {}, 'old')],
    change: [web(1, {}, 'new')],
    ...ALL,
    losesPods: true,
  }),
  'a label that the Service follows': () => ({
    given: [service('web', { selector: { version: 'old' } }), web(1, {}, 'old')],
    change: [service('web', { selector: NEW }), web(1, {}, 'new')],
    ...ALL,
    losesPods: false,
  }),
  'a label that other pods keep': () => ({
    given: [
      service('web', { selector: { version: 'old' } }),
      web(1, {}, 'old'),
      deployment('other', { labels: { version: 'old' } }),
    ],
    change: [web(1, {}, 'new')],
    ...ALL,
    losesPods: false,
  }),
};
