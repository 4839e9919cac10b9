import { getObject, requireSelector, type Cluster } from '../../cluster';
import {
  controllerOf,
  DEPLOYMENT,
  describeRef,
  hasCode,
  isAmong,
  isKind,
  listSome,
  OpsError,
  POD,
  podSpecOf,
  refOf,
  REPLICA_SET,
  sameKind,
  SERVICE,
  type KubeObject,
  type Service,
} from '../../model';

/** A number, or the name of a container's or a Service's port. */
export type Port = number | string;

interface DeclaredPort {
  readonly port: number;
  readonly name?: string;
  /** The container that listens there, or the port that a Service leads to. */
  readonly detail: string;
}

/** Which pods can answer, and on which of their ports. */
export interface ForwardRoute {
  /** A workload or a Service. Absent for a pod that nothing would replace. */
  readonly podsOf?: KubeObject;
  readonly targetPort: Port;
  /** The number that the user knows the port by. */
  readonly port: number;
}

const isTcp = ({ protocol = 'TCP' }: { protocol?: string }) => protocol === 'TCP';

function servicePorts({ spec }: Service) {
  return spec?.ports?.filter(isTcp) ?? [];
}

/** The TCP ports that a pod, a workload or a Service declares. */
export function tcpPortsOf(object: KubeObject): DeclaredPort[] {
  if (isKind(object, SERVICE)) {
    return servicePorts(object).map(({ port, name, targetPort = port }) => ({
      port,
      name,
      detail: `to ${targetPort}`,
    }));
  }
  const spec = podSpecOf(object);
  const sidecars =
    spec?.initContainers?.filter(({ restartPolicy }) => restartPolicy === 'Always') ?? [];
  return [...(spec?.containers ?? []), ...sidecars].flatMap(({ name: container, ports = [] }) =>
    ports
      .filter(isTcp)
      .map(({ containerPort, name }) => ({ port: containerPort, name, detail: container })),
  );
}

/** A container may listen on a port that it does not declare. */
export function portOn(pod: KubeObject, port: Port): number | undefined {
  return typeof port === 'number' ? port : tcpPortsOf(pod).find(({ name }) => name === port)?.port;
}

export async function routeTo(
  cluster: Cluster,
  target: KubeObject,
  port: Port,
  signal: AbortSignal,
): Promise<ForwardRoute> {
  if (isKind(target, SERVICE)) return routeOfService(cluster, target, port);
  const number = portOn(target, port);
  if (number === undefined) throw noSuchPort(cluster, target, port);
  const podsOf = sameKind(target, POD) ? await replacerOf(cluster, target, signal) : target;
  return { podsOf, targetPort: port, port: number };
}

export function routeOfService(cluster: Cluster, service: Service, port: Port): ForwardRoute {
  requireSelector(cluster, service);
  const found = servicePorts(service).find((each) => each.port === port || each.name === port);
  if (!found) throw noSuchPort(cluster, service, port);
  return { podsOf: service, targetPort: found.targetPort ?? found.port, port: found.port };
}

/** The Deployment or ReplicaSet that would replace a pod under another name, if it can be read. */
async function replacerOf(
  cluster: Cluster,
  object: KubeObject,
  signal: AbortSignal,
): Promise<KubeObject | undefined> {
  const owner = controllerOf(object.metadata);
  if (!owner || !isAmong(owner, [REPLICA_SET, DEPLOYMENT])) return undefined;
  try {
    const found = await getObject(
      cluster,
      { ...owner, namespace: object.metadata.namespace },
      signal,
    );
    return found ? ((await replacerOf(cluster, found, signal)) ?? found) : undefined;
  } catch (error) {
    if (hasCode(error, 'Forbidden')) return undefined;
    throw error;
  }
}

function noSuchPort(cluster: Cluster, object: KubeObject, port: Port): OpsError {
  const ref = refOf(cluster.alias, object);
  const known = tcpPortsOf(object).map(({ port, name }) =>
    name ? `${port} (${name})` : String(port),
  );
  return new OpsError(
    'InvalidArgument',
    `${describeRef(ref)} has no TCP port ${port}. It has ${listSome(known) || 'none'}.`,
    {
      cluster: cluster.alias,
      ref,
    },
  );
}
