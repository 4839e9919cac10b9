import {
  describeRef,
  OpsError,
  POD,
  podSpecOf,
  REPLICATION_CONTROLLER,
  sameKind,
  SERVICE,
  SERVICE_TYPES,
  valueAt,
  type KubeObject,
  type LabelSelector,
  type Ref,
} from '../../model';

const PORT = /^(\d+)(?::([a-z0-9-]+))?(?:\/(tcp|udp|sctp))?$/i;

interface ServicePort {
  readonly name?: string;
  readonly port: number;
  readonly targetPort: number | string;
  readonly protocol: string;
}

/** Reads `80, 443`, `80:8080`, `80:http` or `53/udp`. Several ports need names, so they get them. */
export function parseServicePorts(text: string): ServicePort[] {
  const ports = text
    .replace(/\s*([:/])\s*/g, '$1')
    .split(/[\s,;]+/)
    .filter(Boolean)
    .map(parsePort);
  if (ports.length === 0)
    throw new OpsError('InvalidArgument', 'Give at least one port, such as 80 or 80:8080.');
  const named = ports.map((port) => ({
    name: `${port.protocol.toLowerCase()}-${port.port}`,
    ...port,
  }));
  const repeated = named.find(
    ({ name }, index) => named.findIndex((other) => other.name === name) !== index,
  );
  if (repeated) throw new OpsError('InvalidArgument', `Port ${repeated.port} is given twice.`);
  return ports.length > 1 ? named : ports;
}

function parsePort(word: string): ServicePort {
  const [, port, target, protocol = 'TCP'] = PORT.exec(word) ?? [];
  if (!port)
    throw new OpsError(
      'InvalidArgument',
      `"${word}" is not a port. Write 80, 80:8080, 80:http or 53/udp.`,
    );
  const targetPort = target && /\D/.test(target) ? target : portNumber(target ?? port);
  return { port: portNumber(port), targetPort, protocol: protocol.toUpperCase() };
}

function portNumber(digits: string): number {
  const port = Number(digits);
  if (port < 1 || port > 65_535)
    throw new OpsError('InvalidArgument', `Port ${digits} is not between 1 and 65535.`);
  return port;
}

/** The ports that a workload's containers declare, as `parseServicePorts` reads them. */
export function declaredPorts(workload: KubeObject): string {
  const ports = podSpecOf(workload)?.containers.flatMap(({ ports = [] }) => ports) ?? [];
  const words = ports.map(
    ({ containerPort, protocol = 'TCP' }) =>
      `${containerPort}${protocol === 'TCP' ? '' : `/${protocol.toLowerCase()}`}`,
  );
  return [...new Set(words)].join(', ');
}

interface ExposeOptions {
  readonly name: string;
  readonly type: (typeof SERVICE_TYPES)[number];
  readonly ports: readonly ServicePort[];
}

export function serviceFor(
  ref: Ref,
  workload: KubeObject,
  { name, type, ports }: ExposeOptions,
): KubeObject {
  const selector = selectorOf(workload) ?? {};
  if (Object.keys(selector).length === 0) {
    throw new OpsError(
      'InvalidArgument',
      `${describeRef(ref)} has no labels by which a Service could select its pods.`,
      { ref },
    );
  }
  const { namespace, labels } = workload.metadata;
  return {
    apiVersion: SERVICE.apiVersion,
    kind: SERVICE.kind,
    metadata: { name, namespace, labels },
    spec: { type, selector, ports },
  };
}

function selectorOf(workload: KubeObject): object | undefined {
  if (sameKind(workload, POD)) return workload.metadata.labels;
  const selector = valueAt(workload, ['spec', 'selector']) as LabelSelector | undefined;
  if (sameKind(workload, REPLICATION_CONTROLLER)) return selector;
  // A Service takes no expressions. The template's labels satisfy them all.
  if (selector?.matchExpressions?.length)
    return valueAt(workload, ['spec', 'template', 'metadata', 'labels']) as object | undefined;
  return selector?.matchLabels;
}
