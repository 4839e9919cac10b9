import { BlockList, isIP, isIPv6 } from 'node:net';
import { valueAt } from '../../../model';
import {
  ABSOLUTE_PATH,
  CIDR,
  DNS_LABEL,
  dnsLabel,
  HOST,
  IP_ADDRESS,
  PORT_NAME,
  qualifiedNameFormat,
  SUBDOMAIN,
  subdomain,
} from '../formats';
import type { Part, Rules } from './part';

const LONGEST_AFFINITY_SECONDS = 86_400;
const NODE_PORTS = { least: 30_000, most: 32_767 };
const SERVICE_PORT_NAME = dnsLabel('port name');
const APP_PROTOCOL = qualifiedNameFormat('protocol');
const EXTERNAL_NAME = subdomain('domain name');
const ONLY_FOR_BALANCERS = [
  'loadBalancerSourceRanges',
  'loadBalancerClass',
  'allocateLoadBalancerNodePorts',
];

/** Older servers take only names that start with a letter. */
export function serviceName(part: Part, field: string): void {
  if (/^\d/.test(part.text(field) ?? ''))
    part.doubtful.refuse(field, 'The name of a Service must start with a letter.');
}

function fieldsOfType(spec: Part, type: string): void {
  const when = `when type is ${type}${spec.has('type') ? '' : ', which is the default'}`;
  if (type !== 'LoadBalancer') for (const field of ONLY_FOR_BALANCERS) spec.forbids(field, when);
  for (const port of spec.parts('ports[]')) {
    const number = port.number('nodePort');
    if (number && type === 'ClusterIP') port.forbids('nodePort', when);
    if (number && (number < NODE_PORTS.least || number > NODE_PORTS.most)) {
      const message = `nodePort must be between ${NODE_PORTS.least} and ${NODE_PORTS.most}, unless the cluster has another range.`;
      port.refuse('nodePort', message, { severity: 'warning' });
    }
  }
  if (type === 'ExternalName')
    for (const field of ['clusterIP', 'ipFamilies', 'ipFamilyPolicy']) spec.forbids(field, when);
  if (type === 'ExternalName' || (type === 'ClusterIP' && !spec.has('externalIPs')))
    spec.forbids('externalTrafficPolicy', when);
}

function service(spec: Part): void {
  const [type, address] = [
    spec.text('type', 'ClusterIP'),
    spec.text('clusterIP', spec.texts('clusterIPs[]')[0]?.value ?? ''),
  ];
  const ports = spec.parts('ports[]');
  if (ports.length > 1)
    for (const port of ports) port.needs('name', 'when a Service has several ports');
  spec.unique('port', 'ports[].name');
  const taken = new Set<string>();
  for (const port of ports.filter((each) => each.number('nodePort')))
    if (taken.size === taken.add([port.get('nodePort'), port.text('protocol', 'TCP')].join()).size)
      port.refuse('nodePort', 'Another port has the same nodePort.', { code: 'duplicate-item' });
  spec.labels('selector');
  spec.matches('externalIPs[]', IP_ADDRESS);
  spec.matches('loadBalancerSourceRanges[]', CIDR);
  if (address !== 'None') spec.matches('clusterIP', IP_ADDRESS);
  if (spec.text('sessionAffinity') === 'ClientIP')
    spec.within('sessionAffinityConfig.clientIP.timeoutSeconds', 1, LONGEST_AFFINITY_SECONDS);
  if (type === undefined) return;
  // When the type of a stored Service changes, the server drops the fields of the former type.
  const isStored = ['uid', 'resourceVersion'].some((key) =>
    valueAt(spec.object, ['metadata', key]),
  );
  if (!isStored) fieldsOfType(spec, type);
  if (type === 'ExternalName') {
    spec.needs('externalName', 'when type is ExternalName');
    for (const { value, path } of spec.texts('externalName'))
      spec.fits({ value: value.replace(/\.$/, ''), path }, EXTERNAL_NAME);
  } else if (address === 'None') {
    if (type !== 'ClusterIP')
      spec.conflict('clusterIP', `clusterIP cannot be None when type is ${type}.`);
  } else if (address !== undefined) spec.needs('ports', 'in a Service, unless clusterIP is None');
}

function isInside(inner: string, outer: string): boolean {
  const [[address = '', bits], [network = '', prefix]] = [inner.split('/'), outer.split('/')];
  if (!isIP(address) || !isIP(network)) return true;
  const [range, family] = [new BlockList(), isIPv6(network) ? 'ipv6' : 'ipv4'] as const;
  range.addSubnet(network, Number(prefix), family);
  return Number(bits) > Number(prefix) && range.check(address, family);
}

export const NETWORK_RULES: Rules = {
  'core.v1.ServiceSpec': service,
  'core.v1.ServicePort': (port) => {
    port.matches('name', SERVICE_PORT_NAME);
    port.matches('appProtocol', APP_PROTOCOL);
    port.port('port');
    if (port.number('nodePort') > 0) port.port('nodePort');
    port.portOrName('targetPort', { isOptional: true });
  },
  'networking.v1.IngressSpec': (spec) => {
    spec.needsAny('rules', 'defaultBackend');
    spec.matches('ingressClassName', SUBDOMAIN);
    spec.matches('tls[].secretName', SUBDOMAIN);
    spec.matches('tls[].hosts[]', HOST);
    spec.matches('rules[].host', HOST);
    for (const { value, path } of spec.texts('rules[].host'))
      if (isIP(value)) spec.refuse(path, 'host must be a domain name, and not an IP address.');
  },
  'networking.v1.HTTPIngressPath': (path) => {
    const type = path.text('pathType');
    path.matches('path', ABSOLUTE_PATH);
    if (type !== 'Exact' && type !== 'Prefix') return;
    path.needs('path', `when pathType is ${type}`);
    if (/\/\/|\/\.\.?(?:\/|$)|%2f/i.test(path.text('path') ?? ''))
      path.conflict(
        'path',
        `path cannot have "//", "/./", "/../" or "%2F" when pathType is ${type}.`,
      );
  },
  'networking.v1.IngressBackend': (backend) => backend.exactlyOne('service', 'resource'),
  'networking.v1.IngressServiceBackend': (backend) => {
    backend.matches('name', DNS_LABEL);
    serviceName(backend, 'name');
  },
  'networking.v1.ServiceBackendPort': (port) => {
    port.matches('name', PORT_NAME);
    port.port('number', { isOptional: port.has('name') });
    if (port.get('number') !== 0) port.exactlyOne('number', 'name');
  },
  'networking.v1.NetworkPolicySpec': (spec) => spec.among('policyTypes[]', ['Ingress', 'Egress']),
  'networking.v1.NetworkPolicyPort': (port) => {
    port.portOrName('port');
    port.port('endPort');
    for (const field of ['port', 'protocol'])
      if (port.get(field) === '') port.refuse(field, `${field} cannot be empty.`);
    if (port.text('port', 'none')) port.forbids('endPort', 'unless port is a number');
    if (port.number('endPort') < port.number('port'))
      port.conflict('endPort', 'endPort must not be below port.');
  },
  'networking.v1.NetworkPolicyPeer': (peer) => {
    peer.needsAny('podSelector', 'namespaceSelector', 'ipBlock');
    peer.atMostOne('ipBlock', 'podSelector');
    peer.atMostOne('ipBlock', 'namespaceSelector');
  },
  'networking.v1.IPBlock': (block) => {
    block.matches('cidr', CIDR);
    block.matches('except[]', CIDR);
    const cidr = block.text('cidr') ?? '';
    for (const { value, path } of block.texts('except[]'))
      if (CIDR.fits(cidr) && CIDR.fits(value) && !isInside(value, cidr))
        block.conflict(path, `This range must be a part of ${cidr}.`);
  },
};
