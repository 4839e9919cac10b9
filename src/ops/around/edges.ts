// What an edge of the map carries, and whether it leads anywhere.
import type { LookupResult } from '../cluster';
import { isKind, SERVICE, type Pod, type Service } from '../model';
import { declaresTarget, hasPort, servicePortsOf, type Reference } from '../relations';

export interface MapEdge {
  readonly from: string;
  readonly to: string;
  /** `80` on the way to a Service, and `80 → http` from it to its pods. */
  readonly ports: readonly string[];
  /** Why it is broken. */
  readonly fault?: { readonly headline: string; readonly reason: string };
}

export type EdgeFacts = Pick<MapEdge, 'ports' | 'fault'>;

export function referenceFacts({ to, port, optional }: Reference, target: LookupResult): EdgeFacts {
  const ports = port ? [String(port.value)] : [];
  const who = `${to.kind} ${to.name}`;
  if (target === null && !optional)
    return { ports, fault: { headline: 'missing', reason: `${who} does not exist` } };
  if (!port || !target || !isKind(target, SERVICE) || hasPort(servicePortsOf(target), port.value))
    return { ports };
  const headline = `no port ${port.value}`;
  return { ports, fault: { headline, reason: `${who} has ${headline}` } };
}

export function forwardedPorts({ spec }: Service): string[] {
  return (spec?.ports ?? []).map(({ port, targetPort = port, protocol = 'TCP' }) => {
    const own = protocol === 'TCP' ? String(port) : `${port}/${protocol}`;
    return targetPort === port ? own : `${own} → ${targetPort}`;
  });
}

/** Only a name can be wrong for certain, as a container may listen on a number that it does not declare. */
export function targetFault(service: Service, pods: readonly Pod[]): MapEdge['fault'] {
  const lacking = service.spec?.ports?.find(
    (port) => typeof port.targetPort === 'string' && !declaresTarget(pods, port),
  );
  if (!lacking || pods.length === 0) return undefined;
  const name = String(lacking.targetPort);
  return {
    headline: `no port ${name}`,
    reason: `No pod of Service ${service.metadata.name} has a port named ${name}`,
  };
}

/** One edge for each pair of different ends, with the ports of all and the first fault. */
export function mergeEdges(edges: Iterable<MapEdge>): MapEdge[] {
  const byEnds = new Map<string, MapEdge>();
  for (const edge of edges) {
    if (edge.from === edge.to) continue;
    const key = `${edge.from}\n${edge.to}`;
    const { ports = [], fault = edge.fault } = byEnds.get(key) ?? {};
    byEnds.set(key, { ...edge, ports: [...new Set([...ports, ...edge.ports])], fault });
  }
  return [...byEnds.values()];
}
