import { isIPv6 } from 'node:net';
import { namedAs, type Lookup } from '../../cluster';
import { SERVICE, type Pod, type Service } from '../../model';
import { readNamed } from './data';
import type { Variable } from './variable';

const API_SERVICE = { ...SERVICE, namespace: 'default', name: 'kubernetes' };
const SERVICE_VARIABLE =
  /_(SERVICE_(HOST|PORT(_\w+)?)|PORT_\d+_(TCP|UDP|SCTP)(_(ADDR|PORT|PROTO))?)$/;

/** For a variable whose Service is gone or cannot be read. */
export function looksLikeServiceVariable(name: string, value = 'tcp://'): boolean {
  return (
    SERVICE_VARIABLE.test(name) || (name.endsWith('_PORT') && /^(tcp|udp|sctp):\/\//.test(value))
  );
}

/** Those that the kubelet gives a pod, and why the one of a name that is not among them may exist. */
export function serviceVariablesOf({ metadata: { namespace }, spec }: Pod, lookup: Lookup) {
  const api = readNamed(lookup, API_SERVICE);
  const linked =
    spec?.enableServiceLinks === false ? [] : lookup.listIfKnown(SERVICE, { namespace });
  const services = [...(api.state === 'found' ? [api.object] : []), ...(linked ?? [])];
  const variables = services.flatMap((service) => {
    const host = service.spec?.clusterIP;
    return host && host !== 'None' ? variablesOfService(service, host) : [];
  });
  const whyUnknown = (name: string) => {
    if (!looksLikeServiceVariable(name)) return undefined;
    if (name.startsWith('KUBERNETES_')) return api.state === 'unread' ? api.why : undefined;
    return linked ? undefined : 'The Services of the namespace could not be read.';
  };
  return { variables: new Map(variables.map((each) => [each.name, each])), whyUnknown };
}

/** `reachedAt` gives the number under which each port is reached on `host`, if it is. */
export function variablesOfService(
  service: Service,
  host: string,
  reachedAt: (port: number) => number | undefined = (port) => port,
): Variable[] {
  const upper = (name: string) => name.replaceAll('-', '_').toUpperCase();
  const ofPorts = (service.spec?.ports ?? []).flatMap(({ name, port, protocol = 'TCP' }, index) => {
    const number = reachedAt(port);
    if (number === undefined) return [];
    const scheme = protocol.toLowerCase();
    const url = `${scheme}://${isIPv6(host) ? `[${host}]` : host}:${number}`;
    const link = `PORT_${port}_${protocol}`;
    return Object.entries({
      ...(index === 0 && { SERVICE_PORT: number, PORT: url }),
      ...(name && { [`SERVICE_PORT_${upper(name)}`]: number }),
      [link]: url,
      [`${link}_PROTO`]: scheme,
      [`${link}_PORT`]: number,
      [`${link}_ADDR`]: host,
    });
  });
  const source = { type: 'service', service: namedAs(service) } as const;
  return [['SERVICE_HOST', host] as const, ...ofPorts].map(([ending, value]) => ({
    name: `${upper(service.metadata.name)}_${ending}`,
    value: String(value),
    source,
    inputs: [],
    isSecret: false,
  }));
}
