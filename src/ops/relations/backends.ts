// Where an Ingress or a route sends its traffic.
import type { Pod, Service, TypeRef } from '../model';
import { referencesOf } from './references';

/** By number or by name. */
export type BackendPort = string | number;

export interface Backend {
  /** A Service's. */
  readonly name: string;
  readonly port?: BackendPort;
}

export function backendsOf(object: TypeRef): Backend[] {
  return referencesOf(object)
    .filter(({ via }) => via === 'backend')
    .map(({ to, port }) => ({ name: to.name, port: port?.value }));
}

/** The numbers and names by which it can be reached. Undefined for an alias, which takes any. */
export function servicePortsOf({ spec }: Service): BackendPort[] | undefined {
  if (spec?.type === 'ExternalName') return undefined;
  return (spec?.ports ?? []).flatMap(({ port, name }) => (name ? [port, name] : [port]));
}

export function hasPort(
  ports: readonly BackendPort[] | undefined,
  port: BackendPort | undefined,
): boolean {
  return ports === undefined || port === undefined || ports.includes(port);
}

type ServicePort = NonNullable<NonNullable<Service['spec']>['ports']>[number];

export function containerPortsOf({ spec }: Pod) {
  return [...(spec?.containers ?? []), ...(spec?.initContainers ?? [])].flatMap(
    ({ ports = [] }) => ports,
  );
}

/** Whether any of the pods declares the port to which a Service forwards this one. */
export function declaresTarget(
  pods: readonly Pod[],
  { port, targetPort = port, protocol = 'TCP' }: ServicePort,
): boolean {
  return pods.some((pod) =>
    containerPortsOf(pod).some(
      (each) =>
        [each.name, each.containerPort].includes(targetPort) &&
        (each.protocol ?? 'TCP') === protocol,
    ),
  );
}
