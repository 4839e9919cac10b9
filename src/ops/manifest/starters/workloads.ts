import {
  CRON_JOB,
  DAEMON_SET,
  DEPLOYMENT,
  HPA,
  JOB,
  PDB,
  POD,
  REPLICA_SET,
  REPLICATION_CONTROLLER,
  STATEFUL_SET,
} from '../../model';
import { blank, type Blank } from './snippet';
import type { Starter } from './starter';

const resources = () => ({
  requests: { cpu: blank('100m'), memory: blank('128Mi') },
  limits: { memory: blank('256Mi') },
});

const server = (name: Blank, extra: object = {}) => ({
  containers: [
    {
      name,
      image: blank('nginx:stable'),
      ports: [{ name: 'http', containerPort: blank(80) }],
      resources: resources(),
      ...extra,
    },
  ],
});

const template = (app: Blank, extra?: object) => ({
  metadata: { labels: { app } },
  spec: server(app, extra),
});
const selecting = (app: Blank, extra?: object) => ({
  selector: { matchLabels: { app } },
  template: template(app, extra),
});

const task = (name: Blank) => ({
  backoffLimit: blank(3),
  template: {
    spec: {
      restartPolicy: blank('Never', 'OnFailure'),
      containers: [
        {
          name,
          image: blank('busybox:stable'),
          command: ['sh', '-c', blank('echo done')],
          resources: resources(),
        },
      ],
    },
  },
});

export const WORKLOAD_STARTERS: readonly Starter[] = [
  {
    type: DEPLOYMENT,
    name: 'web',
    body: (app) => ({ spec: { replicas: blank(2), ...selecting(app) } }),
  },
  {
    type: STATEFUL_SET,
    name: 'store',
    body: (app) => ({
      spec: {
        serviceName: app,
        replicas: blank(1),
        ...selecting(app, { volumeMounts: [{ name: 'data', mountPath: blank('/data') }] }),
        volumeClaimTemplates: [
          {
            metadata: { name: 'data' },
            spec: {
              accessModes: ['ReadWriteOnce'],
              resources: { requests: { storage: blank('1Gi') } },
            },
          },
        ],
      },
    }),
  },
  { type: DAEMON_SET, name: 'agent', body: (app) => ({ spec: selecting(app) }) },
  { type: POD, name: 'web', body: (name) => ({ spec: server(name) }) },
  { type: JOB, name: 'task', body: (name) => ({ spec: task(name) }) },
  {
    type: CRON_JOB,
    name: 'nightly',
    body: (name) => ({
      spec: {
        schedule: blank('0 3 * * *'),
        concurrencyPolicy: blank('Forbid', 'Allow', 'Replace'),
        jobTemplate: { spec: task(name) },
      },
    }),
  },
  {
    type: REPLICA_SET,
    name: 'web',
    body: (app) => ({ spec: { replicas: blank(2), ...selecting(app) } }),
  },
  {
    type: REPLICATION_CONTROLLER,
    name: 'web',
    body: (app) => ({ spec: { replicas: blank(2), selector: { app }, template: template(app) } }),
  },
  {
    type: HPA,
    name: 'web',
    body: (name) => ({
      spec: {
        scaleTargetRef: { apiVersion: 'apps/v1', kind: blank('Deployment', 'StatefulSet'), name },
        minReplicas: blank(2),
        maxReplicas: blank(5),
        metrics: [
          {
            type: 'Resource',
            resource: {
              name: 'cpu',
              target: { type: 'Utilization', averageUtilization: blank(70) },
            },
          },
        ],
      },
    }),
  },
  {
    type: PDB,
    name: 'web',
    body: (app) => ({ spec: { maxUnavailable: blank(1), selector: { matchLabels: { app } } } }),
  },
];
