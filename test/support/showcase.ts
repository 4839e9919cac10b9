// One object of each kind that has a page of its own, linked as in a real application.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from './files';
import { claim, configMap, deployment, job, secret, service } from './manifests';

const RBAC = 'rbac.authorization.k8s.io/v1';

const object = (apiVersion, kind, name, content = {}) => ({
  apiVersion,
  kind,
  metadata: { name },
  ...content,
});

function tlsSecret(name) {
  const folder = tempFolder({});
  const [crt, key] = ['tls.crt', 'tls.key'].map((file) => join(folder, file));
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30';
  const names = 'subjectAltName=DNS:shop.example.test,DNS:www.example.test';
  const args = ['-subj', '/O=Shop/CN=Shop CA', '-addext', names, '-out', crt, '-keyout', key];
  execFileSync('openssl', [...request.split(' '), ...args], { stdio: 'ignore' });
  const files = { 'tls.crt': readFileSync(crt, 'utf8'), 'tls.key': readFileSync(key, 'utf8') };
  return { ...secret(name, files), type: 'kubernetes.io/tls' };
}

export function showcase() {
  const backend = { service: { name: 'web', port: { number: 80 } } };
  const selector = { matchLabels: { app: 'web' } };
  return [
    object('v1', 'ServiceAccount', 'runner'),
    object(RBAC, 'Role', 'reader', {
      rules: [
        { apiGroups: [''], resources: ['configmaps'], resourceNames: ['settings'], verbs: ['get'] },
        { apiGroups: ['apps'], resources: ['deployments'], verbs: ['list', 'watch'] },
      ],
    }),
    object(RBAC, 'RoleBinding', 'runner-reads', {
      roleRef: { kind: 'Role', name: 'reader' },
      subjects: [{ kind: 'ServiceAccount', name: 'runner' }],
    }),
    object('v1', 'ResourceQuota', 'budget', { spec: { hard: { pods: '17', services: '4' } } }),
    object('v1', 'LimitRange', 'bounds', {
      spec: {
        limits: [
          { type: 'Container', default: { memory: '96Mi' }, defaultRequest: { memory: '12Mi' } },
          { type: 'PersistentVolumeClaim', max: { storage: '3Gi' } },
        ],
      },
    }),
    configMap('settings', { mode: '<b>slow</b>', 'app.ini': '[server]\nport = 8080\n' }),
    tlsSecret('shop-tls'),
    claim('uploads'),
    deployment('web', {
      replicas: 2,
      spec: {
        serviceAccountName: 'runner',
        volumes: [{ name: 'config', configMap: { name: 'settings' } }],
      },
      container: {
        ports: [{ name: 'http', containerPort: 8080 }],
        env: [
          { name: 'GREETING', value: 'hello' },
          { name: 'MODE', valueFrom: { configMapKeyRef: { name: 'settings', key: 'mode' } } },
        ],
        resources: { requests: { cpu: '5m', memory: '16Mi' }, limits: { memory: '64Mi' } },
        livenessProbe: { exec: { command: ['true'] }, periodSeconds: 600, timeoutSeconds: 45 },
        volumeMounts: [{ name: 'config', mountPath: '/etc/web', readOnly: true }],
      },
    }),
    service('web', { ports: [{ name: 'http', port: 80, targetPort: 8080 }] }),
    object('networking.k8s.io/v1', 'Ingress', 'shop', {
      spec: {
        tls: [{ hosts: ['shop.example.test'], secretName: 'shop-tls' }],
        rules: [
          {
            host: 'shop.example.test',
            http: { paths: [{ path: '/cart', pathType: 'Prefix', backend }] },
          },
        ],
      },
    }),
    job('migrate', 'true'),
    object('batch/v1', 'CronJob', 'yearly', {
      spec: {
        schedule: '0 0 29 2 *',
        startingDeadlineSeconds: 321,
        jobTemplate: { spec: job('yearly', 'true').spec },
      },
    }),
    object('policy/v1', 'PodDisruptionBudget', 'web', { spec: { minAvailable: 1, selector } }),
    object('networking.k8s.io/v1', 'NetworkPolicy', 'web', {
      spec: { podSelector: selector, ingress: [{ ports: [{ port: 8080 }] }] },
    }),
  ];
}
