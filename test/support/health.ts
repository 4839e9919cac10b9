import { setMaxListeners } from 'node:events';
import { OpsError, refOf } from '../../src/ops';
import { podTemplate } from './workloads';

export const never = new AbortController().signal;
setMaxListeners(0, never);

/** Creates objects with kubectl, and gives the ref of the first. */
export async function created(kubectl, ...objects) {
  const answer = await kubectl.create(objects, '--output=json');
  return refOf('default', JSON.parse(answer.split(/(?<=^\})\n/m)[0]));
}

/** A signal that a test aborts, as the committer does when its time is up. */
export function deadline() {
  const controller = new AbortController();
  return {
    signal: controller.signal,
    pass: () => controller.abort(new OpsError('Timeout', 'Timed out after 1 s.')),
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
