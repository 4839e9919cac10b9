// Where an address leads from inside a pod, as the cluster's DNS would answer.
import { isIP } from 'node:net';
import { namedAs, type Lookup, type Named } from '../../cluster';
import { POD, podSelectorOf, SERVICE, type Service } from '../../model';
import { tcpPortsOf } from '../../stream';
import { readNamed, type Reading } from '../env/data';
import type { HostAddress } from './addresses';

export type AddressTarget =
  | {
      readonly type: 'forward';
      readonly service: Service;
      /** The Service, or the one pod of it that the address names. */
      readonly to: Named;
      /** All of the Service's if the address has none. */
      readonly ports: readonly number[];
    }
  | { readonly type: 'external'; readonly service: Service; readonly host: string }
  | { readonly type: 'unreachable'; readonly why: string };

interface Found {
  readonly service: Service;
  readonly pod?: string;
}

const LABEL = /^[a-z\d]([-a-z\d]{0,61}[a-z\d])?$/;

/** Gives undefined for an address that is not the cluster's. */
export function destinationFinder(
  namespace: string,
  lookup: Lookup,
): (address: HostAddress) => AddressTarget | undefined {
  let near: Map<string, Service> | undefined | null = null;
  /** By name and by cluster IP. Undefined for someone who may not list them. */
  const nearServices = () => {
    if (near !== null) return near;
    const services = lookup.listIfKnown(SERVICE, { namespace });
    const keysOf = ({ metadata, spec }: Service) => [metadata.name, ...(spec?.clusterIPs ?? [])];
    return (near =
      services && new Map(services.flatMap((each) => keysOf(each).map((key) => [key, each]))));
  };
  const read = (name: string, within: string): Reading<Service> => {
    const listed = within === namespace ? nearServices() : undefined;
    const object = listed?.get(name);
    if (object) return { state: 'found', object };
    return listed || (within === namespace && !lookup.unread.has(SERVICE.kind))
      ? { state: 'missing', why: `Service ${name} does not exist.` }
      : readNamed(lookup, { ...SERVICE, namespace: within, name });
  };

  const find = (host: string): Found | string | undefined => {
    if (isIP(host)) {
      const service = nearServices()?.get(host);
      return service && { service };
    }
    const short = host.replace(/\.svc(\..*)?$/, '');
    const labels = short.split('.');
    if (host === 'localhost' || !labels.every((label) => LABEL.test(label))) return undefined;
    let why: string | undefined;
    for (const [pod, name = '', within = namespace] of meaningsOf(labels, short !== host)) {
      const service = read(name, within);
      if (service.state === 'found') {
        if (!pod || service.object.spec?.clusterIP === 'None')
          return { service: service.object, pod };
      } else if (short !== host || (labels.length === 1 && service.state === 'unread')) {
        // Any other name may well be outside the cluster.
        why = service.why;
      }
    }
    return why;
  };

  return (address) => {
    const found = find(address.host);
    if (typeof found === 'string') return { type: 'unreachable', why: found };
    return found && !isNameAndTag(address, found) ? destinationOf(found, address) : undefined;
  };
}

/** `postgres:16` is an image, although there is a Service of that name. */
function isNameAndTag(
  { host, hostAt, port, portAt, scheme }: HostAddress,
  { service }: Found,
): boolean {
  const { metadata, spec } = service;
  const isBare = !scheme && host === metadata.name && portAt?.variable === hostAt.variable;
  return isBare && !spec?.externalName && !spec?.ports?.some((each) => each.port === port);
}

/** Each is a pod, a Service and a namespace, in the order of the pod's search path. */
function meaningsOf(labels: string[], isQualified: boolean): (string | undefined)[][] {
  if (labels.length === 1) return [[undefined, ...labels]];
  if (labels.length === 2) return [...(isQualified ? [] : [labels]), [undefined, ...labels]];
  return labels.length === 3 ? [labels] : [];
}

function destinationOf({ service, pod }: Found, { port }: HostAddress): AddressTarget {
  const { metadata, spec } = service;
  const unreachable = (what: string) =>
    ({ type: 'unreachable', why: `Service ${metadata.name} ${what}.` }) as const;
  if (spec?.externalName) return { type: 'external', service, host: spec.externalName };
  if (!podSelectorOf(service)) return unreachable('selects no pods, so it cannot be forwarded');
  const offered = tcpPortsOf(service).map((each) => each.port);
  const ports = port === undefined ? offered : [port];
  if (ports.length === 0) return unreachable('has no TCP port');
  if (pod)
    return {
      type: 'forward',
      service,
      ports,
      to: { ...POD, namespace: metadata.namespace, name: pod },
    };
  return port === undefined || offered.includes(port)
    ? { type: 'forward', service, ports, to: namedAs(service) }
    : unreachable(`has no TCP port ${port}`);
}
