import { valueAt } from '../../../model';
import { amountOf } from '../../values';
import { didYouMean } from '../fault';
import { closestTo } from '../../../manifest';
import {
  DATA_KEY,
  DNS_LABEL,
  format,
  LABEL_KEY,
  PORT_NAME,
  RELATIVE_PATH,
  SUBDOMAIN,
} from '../formats';
import type { Part, Rules } from './part';

const PROBES = ['livenessProbe', 'readinessProbe', 'startupProbe'];
const HIGHEST_ID = 2 ** 31 - 1;
const RESOURCES = ['cpu', 'memory', 'ephemeral-storage'];

const VARIABLE = format('variable name', 'printable ASCII characters other than "="', '[ -<>-~]+');
const HEADER = format('header name', 'letters, digits and "-"', '[-A-Za-z\\d]+');
const LABEL_OR_ANNOTATION = /^metadata\.(?:labels|annotations)\['.+'\]$/;
const OWN_NAMES = ['metadata.name', 'metadata.namespace', 'metadata.uid'];
const FIELDS_IN_FILES = [...OWN_NAMES, 'metadata.labels', 'metadata.annotations'];
const FIELDS_IN_VARIABLES = [
  ...OWN_NAMES,
  ...['spec.nodeName', 'spec.serviceAccountName'],
  ...['status.hostIP', 'status.hostIPs', 'status.podIP', 'status.podIPs'],
];

function keySelector(selector: Part): void {
  selector.matches('name', SUBDOMAIN);
  selector.matches('key', DATA_KEY);
}

function environmentSource(source: Part): void {
  // The server checks this name as if it were a prefix.
  if (!source.text('name')?.endsWith('-')) source.matches('name', SUBDOMAIN);
}

function profile(part: Part): void {
  const type = part.text('type');
  if (type === 'Localhost' && part.get('localhostProfile') !== '')
    part.needs('localhostProfile', 'when type is Localhost');
  if (type && type !== 'Localhost') part.forbids('localhostProfile', 'unless type is Localhost');
}

export function userAndGroup(context: Part, ...more: string[]): void {
  for (const field of ['runAsUser', 'runAsGroup', ...more]) context.within(field, 0, HIGHEST_ID);
}

function resources(part: Part): void {
  for (const field of ['limits', 'requests']) {
    part.amountsNotNegative(field);
    for (const key of part.keys(field)) {
      const { value: name, path } = key;
      const amount = amountOf(valueAt(part.object, path));
      if (RESOURCES.includes(name) || name.startsWith('hugepages-')) continue;
      if (!name.includes('/')) {
        const meant = closestTo(name, RESOURCES);
        const hint = didYouMean(meant) || ' A device has a prefix, as in nvidia.com/gpu.';
        const message = `A container has no resource "${name}".${hint}`;
        part.report({ code: 'bad-value', message, path, meant, isInKey: true });
      }
      part.fits(key, LABEL_KEY, { isInKey: true });
      if (name.includes('kubernetes.io/')) continue;
      if (amount % 1 > 0) part.refuse(path, `${name} must be a whole number.`);
      const limit = valueAt(part.get('limits'), [name]) ?? undefined;
      if (field === 'requests' && (limit === undefined || amountOf(limit) > amount))
        part.conflict(path, `${name} needs a limit that equals its request.`);
    }
  }
}

export const CONTAINER_RULES: Rules = {
  'core.v1.Container': (container) => {
    container.matches('name', DNS_LABEL);
    container.unique('port', 'ports[].name');
    container.among('restartPolicy', ['Always', 'OnFailure', 'Never']);
    container.parts('resources').forEach(resources);
    const policy = container.text('restartPolicy', 'none');
    if (container.key !== 'initContainers') {
      container.doubtful.forbids('restartPolicy', 'on a container that is not an init container');
    } else if (policy && policy !== 'Always') {
      for (const field of [...PROBES, 'lifecycle'])
        container.forbids(field, 'on an init container, unless its restartPolicy is Always');
    }
  },
  'core.v1.ContainerPort': (port) => {
    port.matches('name', PORT_NAME);
    port.port('containerPort');
    port.port('hostPort', { isOptional: true });
  },
  'core.v1.EnvVar': (variable) => {
    variable.matches('name', VARIABLE);
    variable.atMostOne('value', 'valueFrom');
  },
  'core.v1.EnvVarSource': (source) =>
    source.exactlyOne(
      'secretKeyRef',
      'configMapKeyRef',
      'fieldRef',
      'resourceFieldRef',
      'fileKeyRef',
    ),
  'core.v1.EnvFromSource': (source) => {
    source.matches('prefix', VARIABLE);
    source.exactlyOne('configMapRef', 'secretRef');
  },
  'core.v1.ConfigMapEnvSource': environmentSource,
  'core.v1.SecretEnvSource': environmentSource,
  'core.v1.ConfigMapKeySelector': keySelector,
  'core.v1.SecretKeySelector': keySelector,
  'core.v1.ObjectFieldSelector': (selector) => {
    const path = selector.text('fieldPath') ?? '';
    selector.among('apiVersion', ['v1']);
    // The second is the old name of spec.nodeName.
    if (LABEL_OR_ANNOTATION.test(path) || path === 'spec.host') return;
    const isVariable = selector.path.at(-2) === 'valueFrom';
    selector.among('fieldPath', isVariable ? FIELDS_IN_VARIABLES : FIELDS_IN_FILES);
  },
  'core.v1.ResourceFieldSelector': (selector) => {
    if (selector.text('resource')?.includes('.hugepages-')) return;
    const allowed = RESOURCES.flatMap((name) => [`limits.${name}`, `requests.${name}`]);
    selector.among('resource', allowed);
  },
  'core.v1.Probe': (probe) => {
    probe.exactlyOne('httpGet', 'tcpSocket', 'exec', 'grpc');
    probe.notNegative('initialDelaySeconds', 'timeoutSeconds', 'periodSeconds');
    probe.notNegative('successThreshold', 'failureThreshold');
    probe.within('terminationGracePeriodSeconds', 1);
    if (probe.key === 'readinessProbe')
      probe.forbids('terminationGracePeriodSeconds', 'on a readinessProbe');
    else if (probe.number('successThreshold') > 1)
      probe.refuse('successThreshold', `successThreshold must be 1 on a ${probe.key}.`);
  },
  'core.v1.LifecycleHandler': (handler) =>
    handler.exactlyOne('exec', 'httpGet', 'sleep', 'tcpSocket'),
  'core.v1.HTTPGetAction': (action) => action.portOrName('port'),
  'core.v1.TCPSocketAction': (action) => action.portOrName('port'),
  'core.v1.GRPCAction': (action) => action.port('port'),
  'core.v1.HTTPHeader': (header) => header.matches('name', HEADER),
  'core.v1.VolumeMount': (mount) => {
    mount.atMostOne('subPath', 'subPathExpr');
    mount.matches('subPath', RELATIVE_PATH);
    mount.matches('subPathExpr', RELATIVE_PATH);
  },
  'core.v1.SecurityContext': (context) => {
    userAndGroup(context);
    if (context.get('allowPrivilegeEscalation') === false && context.get('privileged') === true)
      context.conflict(
        'allowPrivilegeEscalation',
        'allowPrivilegeEscalation cannot be false in a privileged container.',
      );
  },
  'core.v1.SeccompProfile': (part) => {
    profile(part);
    part.matches('localhostProfile', RELATIVE_PATH);
  },
  'core.v1.AppArmorProfile': profile,
};
