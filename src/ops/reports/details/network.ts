import type { Lookup } from '../../cluster';
import {
  ENDPOINT_SLICE,
  INGRESS_CLASS,
  listSome,
  podSelectorOf,
  SECRET,
  SERVICE,
  type Ingress,
  type Service,
} from '../../model';
import { dim, fields, link, otherFields, section, table, type ReportCell } from '../layout';
import type { Section } from '../sections';
import { selectedPods } from './workload';

type IngressBackend = NonNullable<NonNullable<Ingress['spec']>['defaultBackend']>;

const MOST_ENDPOINTS = 5;

export function serviceDetails(service: Service, lookup: Lookup): Section[] {
  const { type, clusterIP, clusterIPs = [], externalName, ports = [] } = service.spec ?? {};
  const shown = ['type', 'clusterIP', 'clusterIPs', 'externalName', 'ports', 'selector'];
  return [
    ...section(
      'Ports',
      table(
        ['Port', 'Target', 'Node port', 'Name', 'Endpoints'],
        ports.map(({ port, protocol = 'TCP', targetPort, nodePort, name }) => [
          `${port}/${protocol}`,
          targetPort,
          nodePort,
          name,
          endpointsOf(service, name, lookup),
        ]),
      ),
    ),
    ...selectedPods(service, lookup),
    ...section(
      'Service',
      fields([
        ['Type', type],
        ['Cluster IP', clusterIPs.join(', ') || clusterIP],
        ['External', externalName, ...addressesOf(service)],
        ['Selector', podSelectorOf(service)],
        ...otherFields(service.spec, ...shown),
      ]),
    ),
  ];
}

export function ingressDetails(ingress: Ingress, lookup: Lookup): Section[] {
  const { ingressClassName: className, defaultBackend, rules = [], tls = [] } = ingress.spec ?? {};
  const { namespace } = ingress.metadata;
  const routes = rules.flatMap(({ host = '*', http }) =>
    (http?.paths ?? []).map(({ path = '/', pathType, backend }) => [
      host,
      path,
      pathType,
      ...backendCells(backend, namespace, lookup),
    ]),
  );
  const certificates = tls.map(({ hosts = ['*'], secretName: name }) => [
    `${hosts.join(', ')} with `,
    name ? link(lookup, { ...SECRET, namespace, name }) : 'the default certificate',
  ]);
  return [
    ...section(
      'Ingress',
      fields([
        ['Class', className && link(lookup, { ...INGRESS_CLASS, name: className })],
        ['Address', ...addressesOf(ingress)],
        [
          'Default backend',
          ...(defaultBackend ? backendCells(defaultBackend, namespace, lookup) : []),
        ],
        ['TLS', ...certificates],
      ]),
    ),
    ...section('Rules', table(['Host', 'Path', 'Match', 'Backend', 'Endpoints'], routes)),
  ];
}

function addressesOf({ status }: Service | Ingress): string[] {
  return (status?.loadBalancer?.ingress ?? []).map(({ hostname, ip }) => hostname ?? ip ?? '');
}

/** Its name, and its endpoints. */
function backendCells(
  { service: wanted, resource }: IngressBackend,
  namespace: string | undefined,
  lookup: Lookup,
): ReportCell[] {
  if (!wanted) return [`${resource?.kind ?? ''} ${resource?.name ?? ''}`, ''];
  const named = { ...SERVICE, namespace, name: wanted.name };
  const port = wanted.port?.name ?? wanted.port?.number ?? '';
  const name = link(lookup, named, `${wanted.name}:${port}`);
  const service: Service | null | undefined = lookup.get(named);
  if (service === undefined) return [name, dim('not read')];
  if (service === null) return [name.text, { text: 'no such Service', tone: 'failed' }];
  if (service.spec?.externalName) return [name, service.spec.externalName];
  const found = service.spec?.ports?.find((each) => each.port === port || each.name === port);
  if (!found) return [name, { text: 'no such port', tone: 'failed' }];
  return [name, endpointsOf(service, found.name, lookup)];
}

/** The addresses that take a port's traffic now. */
function endpointsOf({ metadata, spec }: Service, portName = '', lookup: Lookup): ReportCell {
  if (spec?.externalName) return spec.externalName;
  const slices = lookup.listIfKnown(ENDPOINT_SLICE, {
    namespace: metadata.namespace,
    labelSelector: `kubernetes.io/service-name=${metadata.name}`,
  });
  if (!slices) return dim('not read');
  const addresses = slices.flatMap((slice) => {
    const port = slice.ports?.find(({ name = '' }) => name === portName)?.port;
    // The server writes null for no endpoints.
    if (port === undefined || !Array.isArray(slice.endpoints)) return [];
    return slice.endpoints
      .filter(({ conditions }) => conditions?.ready !== false)
      .map(({ addresses: [ip = ''] }) => `${ip.includes(':') ? `[${ip}]` : ip}:${port}`);
  });
  return addresses.length > 0
    ? listSome(addresses.sort(), MOST_ENDPOINTS)
    : { text: 'none ready', tone: 'warning' };
}
