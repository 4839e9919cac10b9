import { parse } from 'yaml';
import { definition } from './manifests';

const POD_SPEC = `
schedulerName: none
restartPolicy: Always
dnsPolicy: ClusterFirst
imagePullSecrets: [{ name: registry }]
hostAliases: [{ ip: 10.0.0.1, hostnames: [db] }]
securityContext:
  { seccompProfile: { type: RuntimeDefault }, fsGroupChangePolicy: Always, supplementalGroupsPolicy: Merge }
tolerations: [{ key: a, operator: Equal, value: b, effect: NoSchedule }]
topologySpreadConstraints:
  - { maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: Honor }
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms: [{ matchExpressions: [{ key: a, operator: In, values: [b] }] }]
    preferredDuringSchedulingIgnoredDuringExecution:
      - { weight: 1, preference: { matchExpressions: [{ key: a, operator: Exists }] } }
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: zone }]
initContainers: [{ name: first, image: 'localhost/busybox:1' }]
containers:
  - name: main
    image: localhost/busybox:1
    imagePullPolicy: Never
    terminationMessagePolicy: File
    args: [a]
    securityContext: { procMount: Default }
    ports: [{ name: http, containerPort: 80, protocol: TCP }]
    envFrom: [{ configMapRef: { name: a } }, { secretRef: { name: a } }]
    env:
      - { name: A, value: b }
      - { name: B, valueFrom: { configMapKeyRef: { name: a, key: b } } }
      - { name: C, valueFrom: { secretKeyRef: { name: a, key: b, optional: true } } }
      - { name: D, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
    resources: { requests: { cpu: 100m, memory: 1Mi }, limits: { cpu: 1, memory: 1Gi } }
    livenessProbe: { tcpSocket: { port: 80 } }
    readinessProbe: { httpGet: { port: http, scheme: HTTP, httpHeaders: [{ name: a, value: b }] } }
    lifecycle: { preStop: { sleep: { seconds: 1 } } }
    volumeMounts: [{ name: one, mountPath: /one, mountPropagation: None }]
volumes:
  - { name: one, configMap: { name: a, items: [{ key: a, path: b }] } }
  - { name: two, secret: { secretName: a } }
  - { name: three, persistentVolumeClaim: { claimName: a } }
  - { name: four, hostPath: { path: /a, type: Directory } }
  - { name: five, nfs: { server: a, path: /a } }
  - { name: six, emptyDir: { sizeLimit: 1Mi } }
`;

/** What the first leaves out. */
const SECOND_POD_SPEC = `
serviceAccountName: default
hostname: web
subdomain: shop
nodeSelector: { disk: ssd }
terminationGracePeriodSeconds: 5
dnsPolicy: None
dnsConfig: { nameservers: [10.0.0.10], searches: [shop.local], options: [{ name: ndots, value: '2' }] }
readinessGates: [{ conditionType: example.com/ready }]
securityContext:
  { runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000, supplementalGroups: [1], sysctls: [{ name: net.core.somaxconn, value: '1' }] }
tolerations: [{ operator: Exists, effect: NoExecute, tolerationSeconds: 5 }]
topologySpreadConstraints:
  - { maxSkew: 1, minDomains: 2, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: { matchLabels: { app: a } } }
affinity:
  podAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 50
        podAffinityTerm:
          { topologyKey: zone, namespaces: [a], labelSelector: { matchExpressions: [{ key: a, operator: In, values: [b] }] } }
initContainers:
  - { name: sidecar, image: b, restartPolicy: Always, startupProbe: { grpc: { port: 90 }, successThreshold: 1 } }
containers:
  - name: main
    image: b
    ports: [{ name: http, containerPort: 80, hostPort: 80 }, { name: admin, containerPort: 81, hostPort: 81 }]
    securityContext:
      allowPrivilegeEscalation: false
      privileged: false
      runAsUser: 1
      capabilities: { drop: [ALL] }
      seccompProfile: { type: Localhost, localhostProfile: a.json }
    envFrom: [{ prefix: A_, configMapRef: { name: a } }]
    env: [{ name: A, valueFrom: { resourceFieldRef: { resource: limits.cpu } } }]
    resources: { requests: { example.com/gpu: 1 }, limits: { example.com/gpu: 1, ephemeral-storage: 1Gi } }
    livenessProbe:
      { exec: { command: [a] }, initialDelaySeconds: 1, periodSeconds: 1, timeoutSeconds: 1, failureThreshold: 1, terminationGracePeriodSeconds: 1 }
    readinessProbe: { httpGet: { path: /, port: 80 }, successThreshold: 2 }
    lifecycle: { postStart: { exec: { command: [a] } } }
    volumeMounts: [{ name: one, mountPath: /one, subPath: a }, { name: two, mountPath: /two, subPathExpr: a }]
volumes:
  - { name: one, secret: { secretName: a, defaultMode: 256, items: [{ key: a, path: b, mode: 256 }] } }
  - name: two
    projected:
      sources:
        - { serviceAccountToken: { path: token, expirationSeconds: 600 } }
        - { configMap: { name: a } }
        - { secret: { name: a } }
  - { name: three, downwardAPI: { items: [{ path: a, fieldRef: { fieldPath: metadata.labels } }] } }
  - { name: four, csi: { driver: a.example.com } }
  - name: five
    ephemeral: { volumeClaimTemplate: { spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } } } }
`;

const GADGET = `
type: object
properties:
  spec:
    type: object
    required: [size, mode, note]
    properties:
      size: { type: integer, minimum: 1, maximum: 10 }
      count: { type: integer, format: int32, multipleOf: 2 }
      share: { type: number, minimum: 0, exclusiveMinimum: true, maximum: 1, exclusiveMaximum: true }
      host: { type: string, minLength: 2, maxLength: 20, pattern: '^(?i)[[:alpha:].]+$' }
      since: { type: string, format: date-time }
      address: { type: string, format: ipv4 }
      key: { type: string, format: byte }
      empty: { type: object }
      cpu:
        x-kubernetes-int-or-string: true
        anyOf: [{ type: integer }, { type: string }]
        pattern: ^(\\+|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))(([KMGTPE]i)|[numkMGTPE])?$
      zones: { type: array, minItems: 1, maxItems: 2, x-kubernetes-list-type: set, items: { type: string } }
      match:
        type: object
        properties: { exact: { type: string }, prefix: { type: string } }
        oneOf: [{ required: [exact] }, { required: [prefix] }]
      mode: { type: string, enum: [fast, slow], default: fast }
      note: { type: string, nullable: true }
      ratio: { type: number }
      port: { x-kubernetes-int-or-string: true }
      free: { type: object, x-kubernetes-preserve-unknown-fields: true, properties: { a: { type: string } } }
      tags: { type: object, minProperties: 1, maxProperties: 1, additionalProperties: { type: string } }
      inner: { type: object, x-kubernetes-embedded-resource: true, properties: { data: { type: string } } }
      parts:
        type: array
        x-kubernetes-list-type: map
        x-kubernetes-list-map-keys: [id]
        items: { type: object, required: [id], properties: { id: { type: string } } }
`;

export function richDefinition(group: string) {
  return definition(group, 'Gadget', { schema: { openAPIV3Schema: parse(GADGET) } });
}

/** Objects that the server accepts, with many of the fields that people write. For dry runs. */
export function richSamples(group: string, namespace: string) {
  const of = (apiVersion: string, kind: string, body: string | object) => ({
    apiVersion,
    kind,
    metadata: { name: 'rich-sample', labels: { app: 'a' } },
    ...(typeof body === 'string' ? parse(body) : body),
  });
  const rich = parse(POD_SPEC);
  const spec = parse('containers: [{ name: a, image: b, resources: { limits: { cpu: 1 } } }]');
  const template = { metadata: { labels: { app: 'a' } }, spec };
  const workload = { selector: { matchLabels: { app: 'a' } }, template };
  const job = {
    completionMode: 'NonIndexed',
    template: { ...template, spec: { ...spec, restartPolicy: 'Never' } },
  };
  const claim = parse(
    '{ accessModes: [ReadWriteOnce], volumeMode: Filesystem, resources: { requests: { storage: 1Gi } } }',
  );
  const scaled =
    'maxReplicas: 2, scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: a }';
  const rbac = 'rbac.authorization.k8s.io';
  const binding = `{ roleRef: { apiGroup: ${rbac}, kind: ClusterRole, name: view },
    subjects: [{ kind: ServiceAccount, name: a, namespace: b }] }`;
  return [
    of('v1', 'Pod', { spec: rich }),
    of('v1', 'ReplicationController', { spec: { selector: { app: 'a' }, template } }),
    of('apps/v1', 'Deployment', { spec: { ...workload, strategy: { type: 'Recreate' } } }),
    of('apps/v1', 'Deployment', {
      spec: {
        ...workload,
        ...parse(`{ replicas: 2, minReadySeconds: 5, progressDeadlineSeconds: 60, revisionHistoryLimit: 1,
          strategy: { type: RollingUpdate, rollingUpdate: { maxSurge: 25%, maxUnavailable: 0 } } }`),
        template: {
          metadata: { ...template.metadata, annotations: { 'example.com/a': 'b' } },
          spec: parse(SECOND_POD_SPEC),
        },
      },
    }),
    of('apps/v1', 'DaemonSet', {
      spec: {
        ...workload,
        updateStrategy: { rollingUpdate: { maxUnavailable: 1, maxSurge: 0 } },
        template: {
          ...template,
          spec: parse(`{ hostNetwork: true, hostPID: true,
            containers: [{ name: a, image: b, ports: [{ containerPort: 80, hostPort: 80 }] }] }`),
        },
      },
    }),
    of('apps/v1', 'ReplicaSet', { spec: { ...workload, replicas: 1 } }),
    of('apps/v1', 'DaemonSet', { spec: { ...workload, updateStrategy: { type: 'OnDelete' } } }),
    of('apps/v1', 'StatefulSet', {
      spec: {
        ...workload,
        serviceName: 'a',
        updateStrategy: { type: 'RollingUpdate', rollingUpdate: { partition: 1 } },
        persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Delete', whenScaled: 'Retain' },
        podManagementPolicy: 'Parallel',
        volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim }],
      },
    }),
    of('batch/v1', 'Job', { spec: job }),
    of('batch/v1', 'Job', {
      spec: {
        ...job,
        ...parse(`{ completionMode: Indexed, completions: 2, parallelism: 2, backoffLimit: 1, backoffLimitPerIndex: 1,
          activeDeadlineSeconds: 9, ttlSecondsAfterFinished: 9,
          podFailurePolicy: { rules: [{ action: FailJob, onExitCodes: { operator: In, values: [1] } }] } }`),
      },
    }),
    of('batch/v1', 'CronJob', {
      spec: {
        ...parse(`{ schedule: 0 0 1 1 *, timeZone: Europe/Paris, concurrencyPolicy: Forbid,
          startingDeadlineSeconds: 1, successfulJobsHistoryLimit: 1, failedJobsHistoryLimit: 1 }`),
        jobTemplate: { spec: job },
      },
    }),
    of(
      'v1',
      'PersistentVolume',
      `spec: { capacity: { storage: 1Gi }, accessModes: [ReadWriteOnce], storageClassName: a,
        persistentVolumeReclaimPolicy: Retain, local: { path: /a },
        nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [{ key: a, operator: Exists }] }] } } }`,
    ),
    of(
      'v1',
      'PersistentVolume',
      'spec: { capacity: { storage: 1Gi }, accessModes: [ReadWriteOnce, ReadOnlyMany], hostPath: { path: /a } }',
    ),
    of(
      'v1',
      'Secret',
      '{ type: kubernetes.io/tls, data: { tls.crt: YQ== }, stringData: { tls.key: a } }',
    ),
    of(
      'v1',
      'Secret',
      "{ type: kubernetes.io/dockerconfigjson, stringData: { .dockerconfigjson: '{}' } }",
    ),
    of('v1', 'Secret', '{ type: kubernetes.io/basic-auth, stringData: { username: a } }'),
    of('v1', 'ConfigMap', {
      metadata:
        parse(`{ generateName: rich-, namespace: ${namespace}, annotations: { example.com/Note: a },
        finalizers: [example.com/a] }`),
    }),
    of(
      'v1',
      'Service',
      `spec: { type: LoadBalancer, externalTrafficPolicy: Local, loadBalancerSourceRanges: [10.0.0.0/8],
        externalIPs: [192.0.2.1], sessionAffinity: ClientIP, sessionAffinityConfig: { clientIP: { timeoutSeconds: 9 } },
        ports: [{ name: a, port: 80, nodePort: 30007, appProtocol: http }, { name: b, port: 81, targetPort: 81 }] }`,
    ),
    of('v1', 'Service', 'spec: { clusterIP: None }'),
    of('v1', 'Service', 'spec: { type: ExternalName, externalName: db.example.com }'),
    of(
      'networking.k8s.io/v1',
      'Ingress',
      `spec: { ingressClassName: a, defaultBackend: { service: { name: a, port: { name: http } } },
        tls: [{ hosts: [a.example.com], secretName: a }], rules: [{ host: '*.example.com' }] }`,
    ),
    of(
      'networking.k8s.io/v1',
      'NetworkPolicy',
      `spec: { podSelector: { matchLabels: { app: a } }, egress: [{ ports: [{ port: 80, endPort: 90 }, { port: http }],
        to: [{ namespaceSelector: {}, podSelector: {} }, { ipBlock: { cidr: 10.0.0.0/8, except: [10.1.0.0/16] } }] }] }`,
    ),
    of(
      'autoscaling/v2',
      'HorizontalPodAutoscaler',
      `spec: { ${scaled}, minReplicas: 2,
        metrics: [{ type: Pods, pods: { metric: { name: a }, target: { type: AverageValue, averageValue: 1k } } },
          { type: External, external: { metric: { name: a }, target: { type: Value, value: 1k } } }],
        behavior: { scaleDown: { stabilizationWindowSeconds: 9, selectPolicy: Max,
          policies: [{ type: Pods, value: 1, periodSeconds: 9 }] } } }`,
    ),
    of(
      'policy/v1',
      'PodDisruptionBudget',
      'spec: { maxUnavailable: 10%, selector: { matchLabels: { app: a } } }',
    ),
    of(`${rbac}/v1`, 'ClusterRole', 'rules: [{ nonResourceURLs: [/healthz], verbs: [get] }]'),
    of(
      `${rbac}/v1`,
      'RoleBinding',
      `{ roleRef: { kind: Role, name: a }, subjects: [{ kind: User, name: a, apiGroup: ${rbac} }] }`,
    ),
    of('scheduling.k8s.io/v1', 'PriorityClass', 'value: 1000'),
    definition(`other.${group}`, 'Widget', {
      schema: parse(`openAPIV3Schema: { type: object, properties: {
        spec: { type: object, properties: { list: { type: array, items: { type: string } } } } } }`),
    }),
    of('v1', 'PersistentVolumeClaim', { spec: claim }),
    of('v1', 'ConfigMap', '{ data: { a: b }, binaryData: { c: YQ== }, immutable: true }'),
    of('v1', 'Secret', '{ data: { a: YQ== }, stringData: { b: c } }'),
    of('v1', 'ServiceAccount', 'secrets: [{ name: a }]'),
    of('v1', 'Namespace', {}),
    of('v1', 'ResourceQuota', 'spec: { hard: { pods: 1 }, scopes: [BestEffort] }'),
    of('v1', 'LimitRange', 'spec: { limits: [{ type: Container, max: { cpu: 1 } }] }'),
    of(
      'v1',
      'Service',
      `spec: { type: ClusterIP, sessionAffinity: None, ipFamilyPolicy: SingleStack, selector: { app: a },
        internalTrafficPolicy: Cluster, ports: [{ name: a, port: 80, targetPort: http, protocol: TCP }] }`,
    ),
    of(
      'networking.k8s.io/v1',
      'Ingress',
      `spec: { rules: [{ http: { paths: [
        { path: /, pathType: Prefix, backend: { service: { name: a, port: { number: 80 } } } }] } }] }`,
    ),
    of(
      'networking.k8s.io/v1',
      'NetworkPolicy',
      `spec: { podSelector: {}, policyTypes: [Ingress],
        ingress: [{ from: [{ ipBlock: { cidr: 10.0.0.0/8 } }], ports: [{ protocol: TCP }] }] }`,
    ),
    of('autoscaling/v1', 'HorizontalPodAutoscaler', `spec: { ${scaled} }`),
    of(
      'autoscaling/v2',
      'HorizontalPodAutoscaler',
      `spec: { ${scaled}, metrics: [
        { type: Resource, resource: { name: cpu, target: { type: Utilization, averageUtilization: 1 } } }] }`,
    ),
    of(
      'policy/v1',
      'PodDisruptionBudget',
      'spec: { minAvailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow }',
    ),
    of(`${rbac}/v1`, 'Role', "rules: [{ apiGroups: [''], resources: [pods], verbs: [get] }]"),
    of(`${rbac}/v1`, 'RoleBinding', binding),
    of(`${rbac}/v1`, 'ClusterRoleBinding', binding),
    of('storage.k8s.io/v1', 'StorageClass', '{ provisioner: a.io/b, reclaimPolicy: Retain }'),
    of(
      `${group}/v1`,
      'Gadget',
      `spec: { size: 1, mode: slow, note: a, ratio: 0.5, port: 80, free: { a: b, c: 1 }, tags: { a: b },
        inner: { apiVersion: v1, kind: Thing, metadata: { name: a }, data: a }, parts: [{ id: a }],
        count: 2, share: 0.5, host: a.b, since: '2020-01-01T00:00:00Z', address: 10.0.0.1, key: YQ==,
        empty: {}, cpu: 100m, zones: [a, b], match: { exact: a } }`,
    ),
  ];
}
