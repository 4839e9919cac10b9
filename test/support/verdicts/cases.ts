// Faults, and healthy things that look like them. One test makes them on the cluster, and another
// reads them from a recording. The first object of a case is its subject.
import {
  claim,
  configMap,
  container,
  deployment,
  ingress,
  job,
  pod,
  secret,
  service,
  workload,
} from '../manifests';

export const GROUP = 'verdicts.kubeops.test';
export const LATE_CLASS = 'verdicts-late';
export const HOLD = 'kubeops.test/hold';
const ABSENT = { image: 'localhost/absent:1' };

const fromEnv = (valueFrom) => ({ container: { env: [{ name: 'X', valueFrom }] } });
const mounting = (source) => ({
  spec: { volumes: [{ name: 'v', ...source }] },
  container: { volumeMounts: [{ name: 'v', mountPath: '/v' }] },
});
const probe = (failureThreshold) => ({
  exec: { command: ['sh', '-c', 'echo not today; exit 1'] },
  periodSeconds: 3,
  timeoutSeconds: 10,
  failureThreshold,
});
const withSpec = (object, spec) => ({ ...object, spec: { ...object.spec, ...spec } });
const held = (object) => ({ ...object, metadata: { ...object.metadata, finalizers: [HOLD] } });
const toShop = (name, port) => service(name, { selector: { app: 'shop' }, ports: [port] });
const routing = (name, backend, port) =>
  withSpec(ingress(name, ''), { defaultBackend: { service: { name: backend, port } } });
const gizmo = (name, status) => ({
  apiVersion: `${GROUP}/v1`,
  kind: 'Gizmo',
  metadata: { name },
  status,
});
const saying = (type, status, reason) => ({ conditions: [{ type, status, reason }] });
const cronJob = (name, script, spec = {}) => ({
  apiVersion: 'batch/v1',
  kind: 'CronJob',
  metadata: { name },
  spec: { schedule: '0 0 31 2 *', jobTemplate: { spec: job(name, script).spec }, ...spec },
});
const node = (name, pressure, status) => ({
  apiVersion: 'v1',
  kind: 'Node',
  metadata: { name },
  spec: { unschedulable: true, taints: [{ key: 'kubeops.test/reserved', effect: 'NoSchedule' }] },
  status: {
    conditions: [
      { type: 'Ready', status: 'True', reason: 'KubeletReady' },
      { type: pressure, status },
    ],
  },
});

// What happens to a subject once it is created.
const setStatus = (status) => (kubectl, target) =>
  kubectl(
    'patch',
    target,
    '--subresource=status',
    '--type=merge',
    '-p',
    JSON.stringify({ status }),
  );
const addressed = setStatus({ loadBalancer: { ingress: [{ hostname: 'shop.test' }] } });
const deleted = (kubectl, target) => kubectl('delete', target, '--wait=false');
const run = (kubectl, target) =>
  kubectl('create', 'job', `${target.split('/')[1]}-1`, `--from=${target}`);

/** What several cases refer to. */
export const SURROUNDINGS = [configMap('settings', { a: '1' }), secret('keys', { a: '1' })];

const fault = (cause, reason, objects, more = {}) => ({
  state: 'failed',
  ...{ cause, reason, objects: [objects].flat() },
  ...more,
});
const healthy = (reason, objects, more = {}) => ({
  state: 'ready',
  ...{ reason, objects: [objects].flat() },
  ...more,
});
const SLOW = { isSlow: true };
const STUCK = { state: 'terminating', then: deleted };

/** One that `isSlow` has a grace of minutes. It is `progressing` until then, which only a fake clock waits for. */
export const FAULTS = [
  fault('NodePressure', /under disk pressure/, node('verdicts-full', 'DiskPressure', 'True')),
  fault('MissingImage', /image localhost\/absent:1, which is not/, deployment('image', ABSENT)),
  fault('MissingImage', /not a valid image name/, pod('typo', { image: 'UPPER::case' })),
  fault(
    'CrashLoop',
    /main of pod crash-.* crash loop.*exit code 3/,
    deployment('crash', { script: 'echo no database; exit 3' }),
    { evidence: /Log: no database/ },
  ),
  fault(
    'CrashLoop',
    /^Init container migrate .*exit code 4/,
    deployment('init', { spec: { initContainers: [container('migrate', 'exit 4')] } }),
  ),
  fault(
    'Initialising',
    /^Init container await .* has not finished/,
    deployment('slow-init', {
      spec: { initContainers: [container('await', 'echo no db yet; exec sleep 999')] },
    }),
    { ...SLOW, evidence: /Log: no db yet/ },
  ),
  fault(
    'ContainerFailed',
    /cannot start.*\/absent/,
    deployment('binary', { container: { command: ['/absent'] } }),
  ),
  fault(
    'OutOfMemory',
    /ran out of memory.*Its limit is 24Mi/,
    deployment('memory', {
      script: 'sleep 2; exec dd if=/dev/zero of=/dev/null bs=200M',
      container: { resources: { limits: { memory: '24Mi' } } },
    }),
  ),
  fault(
    'Unschedulable',
    /cannot be scheduled: .*Insufficient cpu/,
    deployment('huge', { container: { resources: { requests: { cpu: '4000' } } } }),
  ),
  fault(
    'Unschedulable',
    /scheduling gates example.test\/later/,
    deployment('gated', { spec: { schedulingGates: [{ name: 'example.test/later' }] } }),
  ),
  fault('Unschedulable', /selector/, pod('placeless', { spec: { nodeSelector: { no: 'no' } } })),
  fault(
    'Unschedulable',
    /scheduler, none/,
    deployment('many', { unscheduled: true, replicas: 8 }),
    {
      evidence: /7 other pods/,
    },
  ),
  fault(
    'MissingConfig',
    /needs the ConfigMap absent, which does not exist/,
    deployment('no-map', fromEnv({ configMapKeyRef: { name: 'absent', key: 'a' } })),
  ),
  fault(
    'MissingConfig',
    /needs the key b, which the Secret keys does not have/,
    deployment('no-key', fromEnv({ secretKeyRef: { name: 'keys', key: 'b' } })),
  ),
  fault(
    'MissingConfig',
    /mounts the Secret absent, which does not exist/,
    deployment('no-secret', mounting({ secret: { secretName: 'absent' } })),
  ),
  fault(
    'MissingConfig',
    /mounts the key b, which its ConfigMap does not have/,
    deployment(
      'no-item',
      mounting({ configMap: { name: 'settings', items: [{ key: 'b', path: 'b' }] } }),
    ),
  ),
  fault(
    'FailingProbe',
    /is running but fails its readiness probe/,
    deployment('unready', { container: { readinessProbe: probe(1) } }),
    { ...SLOW, evidence: /not today/ },
  ),
  fault(
    'FailingProbe',
    /is being restarted because it fails its startup probe/,
    deployment('killed', { container: { startupProbe: probe(1) } }),
  ),
  fault(
    'Condition',
    /waits for its readiness gate example.test\/open/,
    pod('gate', { spec: { readinessGates: [{ conditionType: 'example.test/open' }] } }),
    SLOW,
  ),
  fault('Condition', /was stopped: Evicted/, pod('evicted', { unscheduled: true }), {
    then: setStatus({ phase: 'Failed', reason: 'Evicted' }),
  }),
  fault(
    'UnboundClaim',
    /needs the PersistentVolumeClaim absent, which does not exist/,
    deployment('no-claim', mounting({ persistentVolumeClaim: { claimName: 'absent' } })),
  ),
  fault('UnboundClaim', /data is not bound: .*StorageClass absent does not exist/, [
    deployment('unbound', mounting({ persistentVolumeClaim: { claimName: 'data' } })),
    claim('data', { storageClassName: 'absent' }),
  ]),
  fault('UnboundClaim', /its volume absent is missing/, claim('orphan', { volumeName: 'absent' })),
  fault(
    'PodsRefused',
    /cannot create its pods: .*"absent" not found/,
    deployment('no-account', { spec: { serviceAccountName: 'absent' } }),
  ),
  fault('MissingImage', /pod db-0/, workload('StatefulSet', 'db', ABSENT)),
  fault('MissingImage', /pod agent-/, workload('DaemonSet', 'agent', ABSENT)),
  fault('MissingImage', /pod bare-set-/, workload('ReplicaSet', 'bare-set', ABSENT)),
  fault('ContainerFailed', /failed with exit code 1/, job('failed', 'exit 1')),
  fault(
    'CrashLoop',
    /crash loop.*exit code 2.*The Job tries again/,
    withSpec(job('looping', ''), {
      backoffLimit: 100,
      template: deployment('looping', { script: 'exit 2', spec: { restartPolicy: 'OnFailure' } })
        .spec.template,
    }),
  ),
  fault('ContainerFailed', /exit code 5/, cronJob('nightly', 'exit 5'), { then: run }),
  fault('NoMatchingPods', /app=shpo, matches no pod/, service('shpo'), { evidence: /app=/ }),
  fault('MissingImage', /absent/, service('image')),
  fault('Unschedulable', /Insufficient cpu/, service('huge', { clusterIP: 'None' })),
  fault(
    'MissingPort',
    /a port named web, which/,
    toShop('misnamed', { port: 80, targetPort: 'web' }),
  ),
  fault(
    'NoAddress',
    /has no address/,
    withSpec(toShop('balanced', { port: 8080 }), { type: 'LoadBalancer' }),
    SLOW,
  ),
  fault('MissingBackend', /Service absent, which does not exist/, ingress('nowhere', 'absent'), {
    then: addressed,
  }),
  fault('MissingBackend', /Service absent/, ingress('nowhere-yet', 'absent')),
  fault(
    'MissingPort',
    /port 81 of the Service shop/,
    routing('wrong-port', 'shop', { number: 81 }),
    {
      then: addressed,
    },
  ),
  fault('MissingPort', /a port named web/, ingress('to-misnamed', 'misnamed'), { then: addressed }),
  fault('NoMatchingPods', /app=shpo/, ingress('to-nothing', 'shpo'), { then: addressed }),
  fault('NoAddress', /has no address/, ingress('unserved', 'shop'), SLOW),
  fault('Condition', /"absent" not found/, {
    apiVersion: 'autoscaling/v2',
    kind: 'HorizontalPodAutoscaler',
    metadata: { name: 'aimless' },
    spec: {
      maxReplicas: 2,
      scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'absent' },
    },
  }),
  fault('Finalizers', /kubeops.test\/hold/, held(configMap('held')), STUCK),
  fault('Finalizers', /kubeops.test\/hold/, held(secret('held')), STUCK),
  fault('Finalizers', /kubeops.test\/hold/, held(pod('held', { unscheduled: true })), STUCK),
  fault('Condition', /Spent/, gizmo('stalled', saying('Stalled', 'True', 'Spent'))),
  fault('Condition', /NoBrokers/, gizmo('not-ready', saying('NotReady', 'True', 'NoBrokers'))),
  fault('Condition', /InstallFailed/, gizmo('refused', saying('Ready', 'False', 'InstallFailed'))),
  fault('Condition', /Degraded/, gizmo('degraded', { phase: 'Degraded' })),
  fault('Condition', /Creating/, gizmo('endless', saying('Ready', 'False', 'Creating')), {
    ...SLOW,
    state: 'progressing',
  }),
];

const ONCE = { volumes: [{ name: 'v', emptyDir: {} }] };

/** None of them ever becomes a problem. */
export const LOOK_ALIKES = [
  healthy(/cordoned/, node('verdicts-roomy', 'DiskPressure', 'False')),
  healthy(
    /1 of 1/,
    deployment('shop', { container: { ports: [{ name: 'http', containerPort: 8080 }] } }),
  ),
  healthy(/1 of 1 endpoint/, toShop('shop', { name: 'main', port: 80, targetPort: 'http' })),
  healthy(/1 of 1 endpoint/, toShop('undeclared', { port: 80, targetPort: 9000 })),
  healthy(/shop.test/, ingress('door', 'shop'), { then: addressed }),
  healthy(/shop.test/, routing('by-name', 'shop', { name: 'main' }), { then: addressed }),
  healthy(/shop.test/, routing('action', 'to-https', { name: 'use-annotation' }), {
    then: addressed,
  }),
  healthy(/./, deployment('resting', { replicas: 0 })),
  healthy(/scaled to zero/, service('resting')),
  healthy(/Headless/, service('headless', { clusterIP: 'None' })),
  healthy(/no selector/, service('manual', { selector: undefined })),
  healthy(
    /alias/,
    service('alias', { type: 'ExternalName', externalName: 'db.test', selector: undefined }),
  ),
  healthy(/./, job('finished', 'true')),
  healthy(/Completed/, pod('done', { script: 'true', spec: { restartPolicy: 'Never' } })),
  healthy(/./, cronJob('never-run', 'exit 1')),
  healthy(/./, cronJob('suspended', 'true', { suspend: true })),
  healthy(/binds when a pod first uses it/, claim('patient', { storageClassName: LATE_CLASS })),
  healthy(
    /Running/,
    pod('optional', mounting({ secret: { secretName: 'absent', optional: true } })),
  ),
  healthy(
    /running again|has recovered/,
    pod('recovered', {
      script: '[ -e /v/ran ] && exec sleep 999; touch /v/ran; exit 1',
      container: mounting({}).container,
      spec: ONCE,
    }),
    // A single restart is not worth a diagnosis for each row.
    { rowReason: /Running/ },
  ),
  healthy(/./, deployment('warming', { container: { startupProbe: probe(10_000) } }), {
    state: 'progressing',
  }),
  healthy(/./, withSpec(deployment('paused'), { paused: true }), { state: 'progressing' }),
  healthy(/./, job('at-work', 'exec sleep 999'), { state: 'progressing' }),
  healthy(/./, gizmo('fine', saying('Ready', 'True', 'Done'))),
  healthy(/./, gizmo('no-errors', { phase: 'NoErrors', ...saying('Ready', 'True', 'Done') })),
];

export const CASES = [...FAULTS, ...LOOK_ALIKES].map((each) => {
  const [{ apiVersion, kind, metadata }] = each.objects;
  return { ...each, title: `${kind} ${metadata.name}`, subject: { apiVersion, kind, ...metadata } };
});
