// Mistakes that people often make, and right manifests that look like them.
const object = (apiVersion: string, kind: string, body: string, metadata = 'name: common') =>
  `{ apiVersion: ${apiVersion}, kind: ${kind}, metadata: { ${metadata} }, ${body} }`;
const template = (pod = '', container = '') =>
  `template: { metadata: { labels: { a: b } }, spec: { containers: [{ name: a, image: b, ${container} }], ${pod} } }`;
const deployment = (pod = '', container = '') =>
  object(
    'apps/v1',
    'Deployment',
    `spec: { selector: { matchLabels: { a: b } }, ${template(pod, container)} }`,
  );
const container = (fields: string) => deployment('', fields);
const service = (spec: string) => object('v1', 'Service', `spec: { ${spec} }`);
const cronJob = (schedule: string, metadata?: string) =>
  object(
    'batch/v1',
    'CronJob',
    `spec: { schedule: '${schedule}', jobTemplate: { spec: { ${template('restartPolicy: Never')} } } }`,
    metadata,
  );
const ingress = (host: string) =>
  object('networking.k8s.io/v1', 'Ingress', `spec: { rules: [{ host: '${host}' }] }`);
const volume = (source: string) => deployment(`volumes: [{ name: a, ${source} }]`);

const RIGHT_SCHEDULES = ['*/5 1-3,22 ? JAN-mar sun', '5/10 0 31 12 6', '@every 1h30m', '@daily'];
const WRONG_SCHEDULES = [
  '0 0 * * * *',
  '0 24 * * *',
  '0 0 * * 7',
  '0 0 L * *',
  '0 22-2 * * *',
  '*/0 * * * *',
  '@reboot',
];

/** The last is the text that gets an error, if the server refuses the manifest. */
export const COMMON_MISTAKES: [name: string, manifest: string, marked?: string | string[]][] = [
  ['two unnamed ports', service('ports: [{ port: 80 }, { port: 81 }]'), ['port', 'port']],
  ['a nodePort on a ClusterIP Service', service('ports: [{ port: 80, nodePort: 30080 }]'), '30080'],
  ['a nodePort of 0', service('ports: [{ port: 80, nodePort: 0, targetPort: 0 }]')],
  ['a port number in quotes', service('ports: [{ port: 80, targetPort: "8080" }]'), '"8080"'],
  [
    'a long name for the port of a Service',
    service('ports: [{ port: 80, name: prometheus-metrics }]'),
  ],
  [
    'a long name for the port of a container',
    container('ports: [{ containerPort: 80, name: prometheus-metrics }]'),
    'prometheus-metrics',
  ],
  ['a Deployment that never restarts', deployment('restartPolicy: Never'), 'Never'],
  ['a Job without a restartPolicy', object('batch/v1', 'Job', `spec: { ${template()} }`), 'spec'],
  ['a probe with no handler', container('livenessProbe: { periodSeconds: 5 }'), 'livenessProbe'],
  [
    'value with valueFrom',
    container(
      'env: [{ name: A, value: b, valueFrom: { fieldRef: { fieldPath: spec.nodeName } } }]',
    ),
    'valueFrom',
  ],
  [
    'an empty value with valueFrom',
    container(
      `env: [{ name: A, value: '', valueFrom: { fieldRef: { fieldPath: "metadata.labels['a']" } } }]`,
    ),
  ],
  ['a namespace in capitals', object('v1', 'ConfigMap', '', 'name: a, namespace: My_NS'), 'My_NS'],
  [
    'the same on a kind that has none',
    object('v1', 'Namespace', '', 'name: common, namespace: My_NS'),
  ],
  ['a file mode in decimal', volume('secret: { secretName: a, defaultMode: 644 }'), '644'],
  ['a volume with no source', volume('')],
  ['a resource that does not exist', container('resources: { limits: { gpu: 1 } }'), 'gpu'],
  ['a device with only a limit', container('resources: { limits: { nvidia.com/gpu: 1 } }')],
  ['a long name for a CronJob', cronJob('@daily', `name: ${'a'.repeat(53)}`), 'a'.repeat(53)],
  ['a URL as a host', ingress('https://example.com'), 'https://example.com'],
  ['an IP address as a host', ingress('10.0.0.1'), '10.0.0.1'],
  ['a key with a slash', object('v1', 'ConfigMap', 'data: { conf/a.ini: b }'), 'conf/a.ini'],
  [
    'a role with a colon in its name',
    object('rbac.authorization.k8s.io/v1', 'ClusterRole', '', "name: 'shop:Reader'"),
  ],
  ...RIGHT_SCHEDULES.map((each): [string, string] => [each, cronJob(each)]),
  ...WRONG_SCHEDULES.map((each): [string, string, string] => [
    each,
    cronJob(each),
    each.match(/^[*@]/) ? `"${each}"` : each,
  ]),
];
