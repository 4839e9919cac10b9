import { IMAGES } from '../../scripts/sandbox/layout';

export const [IMAGE, NEXT_IMAGE] = IMAGES;

interface PodOptions {
  namespace?: string;
  /** In addition to `app: <name>`. */
  labels?: Record<string, string>;
  /** For `sh -c`. By default the container sleeps. */
  script?: string;
  image?: string;
  /** Leaves the pod Pending, which costs no container. */
  unscheduled?: boolean;
  /** Laid over the container, which is named `main`. */
  container?: object;
  /** Laid over the pod's spec. */
  spec?: object;
}

export function container(name: string, script = 'exec sleep 86400', image: string = IMAGE) {
  return { name, image, imagePullPolicy: 'Never', command: ['sh', '-c', script] };
}

export function podTemplate(app: string, options: PodOptions = {}) {
  return {
    metadata: { labels: { app, ...options.labels } },
    spec: {
      // A shell as process 1 ignores SIGTERM, so each deletion would take the whole grace period.
      terminationGracePeriodSeconds: 0,
      automountServiceAccountToken: false,
      containers: [{ ...container('main', options.script, options.image), ...options.container }],
      ...(options.unscheduled && { schedulerName: 'none' }),
      ...options.spec,
    },
  };
}

function metadata(name: string, { namespace, labels }: PodOptions) {
  return { name, ...(namespace && { namespace }), labels: { app: name, ...labels } };
}

export function pod(name: string, options: PodOptions = {}) {
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: metadata(name, options),
    spec: podTemplate(name, options).spec,
  };
}

export function deployment(name: string, options: PodOptions & { replicas?: number } = {}) {
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: metadata(name, options),
    spec: {
      replicas: options.replicas ?? 1,
      selector: { matchLabels: { app: name } },
      template: podTemplate(name, options),
    },
  };
}

export function configMap(name: string, data: Record<string, string> = {}, namespace?: string) {
  return {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name, ...(namespace && { namespace }) },
    data,
  };
}

export function workload(kind, name, options = {}, spec = {}) {
  const selector = { matchLabels: { app: name } };
  return {
    apiVersion: 'apps/v1',
    kind,
    metadata: { name },
    spec: { selector, template: podTemplate(name, options), ...spec },
  };
}

export function job(name, script) {
  const template = podTemplate(name, { script, spec: { restartPolicy: 'Never' } });
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name },
    spec: { backoffLimit: 0, template },
  };
}

export function service(name, spec = {}) {
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name },
    spec: { selector: { app: name }, ports: [{ port: 80 }], ...spec },
  };
}

export function claim(name, spec = {}) {
  const request = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Mi' } } };
  return {
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { name },
    spec: { ...request, ...spec },
  };
}

export function ingress(name, backend) {
  const defaultBackend = { service: { name: backend, port: { number: 80 } } };
  return {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: { name },
    spec: { defaultBackend },
  };
}

export function secret(name: string, stringData: Record<string, string> = {}) {
  return { apiVersion: 'v1', kind: 'Secret', metadata: { name }, stringData };
}

/** A namespaced custom kind that takes any fields, unless `version` has a schema. */
export function definition(group, kind, version = {}) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = {
    openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
  };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: 'v1', served: true, storage: true, schema, ...version }],
    },
  };
}
