import {
  CONFIG_MAP,
  CRD,
  INGRESS,
  NAMESPACE,
  PERSISTENT_VOLUME,
  PVC,
  SECRET,
  SERVICE,
  STORAGE_CLASS,
} from '../../model';
import { blank, type Blank } from './snippet';
import type { Starter } from './starter';
import { WORKLOAD_STARTERS } from './workloads';

const RBAC = 'rbac.authorization.k8s.io';
const core = (kind: string) => ({ apiVersion: 'v1', kind });
const rbac = (kind: string) => ({ apiVersion: `${RBAC}/v1`, kind });

const accessModes = () => [
  blank('ReadWriteOnce', 'ReadWriteOncePod', 'ReadOnlyMany', 'ReadWriteMany'),
];
const rules = () => ({
  rules: [{ apiGroups: [blank('')], resources: [blank('pods')], verbs: ['get', 'list', 'watch'] }],
});
const binding = (kind: string) => (name: Blank, namespace: Blank) => ({
  roleRef: { apiGroup: RBAC, kind, name },
  subjects: [{ kind: 'ServiceAccount', name: blank('web'), namespace }],
});

const NETWORK: readonly Starter[] = [
  {
    type: SERVICE,
    name: 'web',
    body: (app) => ({
      spec: {
        type: blank('ClusterIP', 'NodePort', 'LoadBalancer'),
        selector: { app },
        ports: [{ name: 'http', port: blank(80), targetPort: blank('http') }],
      },
    }),
  },
  {
    type: INGRESS,
    name: 'web',
    body: (name) => {
      const path = {
        path: blank('/'),
        pathType: 'Prefix',
        backend: { service: { name, port: { number: blank(80) } } },
      };
      return { spec: { rules: [{ host: blank('web.example.com'), http: { paths: [path] } }] } };
    },
  },
  {
    type: { apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy' },
    name: 'web',
    body: (app) => ({
      spec: {
        podSelector: { matchLabels: { app } },
        policyTypes: ['Ingress'],
        ingress: [
          {
            from: [{ podSelector: { matchLabels: { app: blank('client') } } }],
            ports: [{ port: blank(80) }],
          },
        ],
      },
    }),
  },
];

const DATA: readonly Starter[] = [
  { type: CONFIG_MAP, name: 'settings', body: () => ({ data: { LOG_LEVEL: blank('info') } }) },
  {
    type: SECRET,
    name: 'credentials',
    body: () => ({ type: 'Opaque', stringData: { password: blank('change-me') } }),
  },
  {
    type: PVC,
    name: 'data',
    body: () => ({
      spec: { accessModes: accessModes(), resources: { requests: { storage: blank('1Gi') } } },
    }),
  },
  {
    type: PERSISTENT_VOLUME,
    name: 'data',
    clusterScoped: true,
    body: () => ({
      spec: {
        capacity: { storage: blank('1Gi') },
        accessModes: accessModes(),
        nfs: { server: blank('nfs.example.com'), path: blank('/exports/data') },
      },
    }),
  },
  {
    type: STORAGE_CLASS,
    name: 'local',
    clusterScoped: true,
    body: () => ({
      provisioner: blank('kubernetes.io/no-provisioner'),
      reclaimPolicy: blank('Retain', 'Delete'),
      volumeBindingMode: blank('WaitForFirstConsumer', 'Immediate'),
    }),
  },
];

const ADMINISTRATION: readonly Starter[] = [
  { type: NAMESPACE, name: 'team', clusterScoped: true, body: () => ({}) },
  { type: core('ServiceAccount'), name: 'web', body: () => ({}) },
  { type: rbac('Role'), name: 'pod-reader', body: rules },
  { type: rbac('RoleBinding'), name: 'pod-reader', body: binding('Role') },
  { type: rbac('ClusterRole'), name: 'pod-reader', clusterScoped: true, body: rules },
  {
    type: rbac('ClusterRoleBinding'),
    name: 'pod-reader',
    clusterScoped: true,
    body: binding('ClusterRole'),
  },
  {
    type: core('ResourceQuota'),
    name: 'quota',
    body: () => ({
      spec: {
        hard: { pods: blank(20), 'requests.cpu': blank(4), 'requests.memory': blank('8Gi') },
      },
    }),
  },
  {
    type: core('LimitRange'),
    name: 'defaults',
    body: () => ({
      spec: {
        limits: [
          {
            type: 'Container',
            defaultRequest: { cpu: blank('100m'), memory: blank('128Mi') },
            default: { memory: blank('256Mi') },
          },
        ],
      },
    }),
  },
  {
    type: { apiVersion: 'scheduling.k8s.io/v1', kind: 'PriorityClass' },
    name: 'important',
    clusterScoped: true,
    body: () => ({ value: blank(1000), description: blank('Scheduled before ordinary pods') }),
  },
  {
    type: CRD,
    name: 'widgets.example.com',
    clusterScoped: true,
    body: () => {
      const spec = { type: 'object', properties: { size: { type: 'integer' } } };
      const schema = { openAPIV3Schema: { type: 'object', properties: { spec } } };
      return {
        spec: {
          group: blank('example.com'),
          names: { plural: blank('widgets'), kind: blank('Widget') },
          scope: blank('Namespaced', 'Cluster'),
          versions: [{ name: blank('v1'), served: true, storage: true, schema }],
        },
      };
    },
    comments: ['metadata.name must be <plural>.<group>.'],
  },
];

export const STARTERS: readonly Starter[] = [
  ...WORKLOAD_STARTERS,
  ...NETWORK,
  ...DATA,
  ...ADMINISTRATION,
];
