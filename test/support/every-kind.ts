import { configMap, definition, deployment, pod, podTemplate } from './manifests';

const RBAC = 'rbac.authorization.k8s.io';
const template = podTemplate('sample', { unscheduled: true });
const selector = { matchLabels: { app: 'sample' } };
const task = { suspend: true, template: { spec: { ...template.spec, restartPolicy: 'Never' } } };
const rules = [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }];
const storage = { storage: '1Mi' };

/** A small object of each kind. None starts a container. `name` must be unique in the cluster. */
export function samplesOf(name: string, namespace: string, customGroup: string) {
  const of = (apiVersion: string, kind: string, body = {}) => ({
    apiVersion,
    kind,
    metadata: { name },
    ...body,
  });
  const binding = (kind: string) => ({
    roleRef: { apiGroup: RBAC, kind, name },
    subjects: [{ kind: 'ServiceAccount', name, namespace }],
  });
  const backend = { service: { name, port: { number: 80 } } };
  return [
    of('v1', 'Namespace'),
    // The taint keeps the DaemonSets of other tests off it.
    of('v1', 'Node', {
      spec: { unschedulable: true, taints: [{ key: 'kubeops.test/sample', effect: 'NoSchedule' }] },
    }),
    pod(name, { unscheduled: true, spec: { serviceAccountName: 'default' } }),
    of('v1', 'PodTemplate', { template }),
    of('v1', 'ReplicationController', {
      spec: { replicas: 0, selector: selector.matchLabels, template },
    }),
    of('v1', 'Service', { spec: { ports: [{ port: 80 }] } }),
    of('v1', 'Endpoints', {
      metadata: { name: `${name}-own` },
      subsets: [{ addresses: [{ ip: '10.244.99.1' }], ports: [{ port: 80 }] }],
    }),
    of('v1', 'Event', {
      involvedObject: { kind: 'Pod', name, namespace },
      reason: 'Sampled',
      message: 'A sample',
    }),
    configMap(name, { a: '1' }),
    of('v1', 'Secret', { data: { a: 'MQ==' } }),
    of('v1', 'ServiceAccount'),
    of('v1', 'PersistentVolume', {
      spec: {
        storageClassName: name,
        capacity: storage,
        accessModes: ['ReadWriteOnce'],
        hostPath: { path: '/nowhere' },
      },
    }),
    of('v1', 'PersistentVolumeClaim', {
      spec: {
        storageClassName: `${name}-none`,
        accessModes: ['ReadWriteOnce'],
        resources: { requests: storage },
      },
    }),
    of('v1', 'ResourceQuota', { spec: { hard: { 'count/leases.coordination.k8s.io': '10' } } }),
    // `default` and `from` are fields that typed clients drop.
    of('v1', 'LimitRange', {
      spec: {
        limits: [{ type: 'PersistentVolumeClaim', max: { storage: '1Gi' }, default: storage }],
      },
    }),
    of('networking.k8s.io/v1', 'NetworkPolicy', {
      spec: { podSelector: selector, ingress: [{ from: [{ podSelector: selector }] }] },
    }),
    deployment(name, { replicas: 0 }),
    of('apps/v1', 'StatefulSet', { spec: { replicas: 0, serviceName: name, selector, template } }),
    of('apps/v1', 'DaemonSet', {
      spec: {
        selector,
        template: { ...template, spec: { ...template.spec, nodeSelector: { none: 'none' } } },
      },
    }),
    of('apps/v1', 'ReplicaSet', { spec: { replicas: 0, selector, template } }),
    of('apps/v1', 'ControllerRevision', { revision: 1, data: { sample: true } }),
    of('batch/v1', 'Job', { spec: task }),
    of('batch/v1', 'CronJob', {
      spec: { schedule: '0 0 1 1 *', suspend: true, jobTemplate: { spec: task } },
    }),
    of('networking.k8s.io/v1', 'Ingress', { spec: { defaultBackend: backend } }),
    of('autoscaling/v2', 'HorizontalPodAutoscaler', {
      spec: {
        maxReplicas: 2,
        scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'none' },
      },
    }),
    of('policy/v1', 'PodDisruptionBudget', { spec: { maxUnavailable: 1, selector } }),
    of('scheduling.k8s.io/v1', 'PriorityClass', { value: 1 }),
    of('storage.k8s.io/v1', 'StorageClass', { provisioner: 'kubernetes.io/no-provisioner' }),
    of(`${RBAC}/v1`, 'Role', { rules }),
    of(`${RBAC}/v1`, 'RoleBinding', binding('Role')),
    of(`${RBAC}/v1`, 'ClusterRole', { rules }),
    of(`${RBAC}/v1`, 'ClusterRoleBinding', binding('ClusterRole')),
    definition(`${name}.example.com`, 'Gadget'),
    of(`${customGroup}/v1`, 'Gadget', { spec: { size: 1 } }),
  ];
}
