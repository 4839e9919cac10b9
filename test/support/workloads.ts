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
