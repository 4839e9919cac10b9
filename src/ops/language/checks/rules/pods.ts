import { POD, sameKind } from '../../../model';
import {
  ANNOTATION_KEY,
  DNS_LABEL,
  format,
  IP_ADDRESS,
  LABEL_KEY,
  LABEL_VALUE,
  NAMESPACE_NAME,
  qualifiedNameFormat,
  SUBDOMAIN,
  subdomain,
} from '../formats';
import { userAndGroup } from './containers';
import type { Part, Rules } from './part';

const CONTAINERS = ['initContainers[]', 'containers[]'];
const MOST_NAMESERVERS = 3;
const DEFAULT_GRACE_SECONDS = 30;

const HOST_NAME = subdomain('host name');
const CONDITION = qualifiedNameFormat('condition type');
const SEARCH_DOMAIN = format('domain', 'a domain name in lower case', '[-a-z\\d_.]+', 254);
const SYSCTL = format(
  'sysctl',
  'a name such as net.core.somaxconn',
  '[a-z\\d](?:[-_./a-z\\d]*[a-z\\d])?',
  253,
);

function requirement(part: Part): void {
  part.matches('key', LABEL_KEY);
  const operator = part.text('operator') ?? '';
  if (['In', 'NotIn', 'Gt', 'Lt'].includes(operator))
    part.needs('values', `when operator is ${operator}`);
  if (['Exists', 'DoesNotExist'].includes(operator))
    part.forbids('values', `when operator is ${operator}`);
}

function containersInPod(pod: Part): void {
  pod.unique('container', ...CONTAINERS.map((list) => `${list}.name`));
  const grace = pod.number('terminationGracePeriodSeconds', DEFAULT_GRACE_SECONDS);
  const taken = new Set<string>();
  for (const container of pod.parts(...CONTAINERS)) {
    for (const sleep of container.parts('lifecycle.preStop.sleep', 'lifecycle.postStart.sleep')) {
      sleep.notNegative('seconds');
      if (grace >= 0 && sleep.number('seconds') > grace)
        sleep.conflict(
          'seconds',
          `seconds must be at most the pod's terminationGracePeriodSeconds, which is ${grace}.`,
        );
    }
    for (const mount of container.parts('volumeMounts[]'))
      if (
        mount.text('mountPropagation') === 'Bidirectional' &&
        !container.get('securityContext.privileged')
      )
        mount.conflict(
          'mountPropagation',
          'Only a privileged container can have Bidirectional propagation.',
        );
  }
  for (const port of pod.parts('containers[].ports[]')) {
    const number = port.number('hostPort');
    if (!number) continue;
    if (pod.get('hostNetwork') === true && Math.abs(number - port.number('containerPort')) > 0)
      port.conflict('hostPort', 'hostPort must equal containerPort when hostNetwork is true.');
    const address = [port.get('hostIP'), port.text('protocol', 'TCP'), number].join();
    if (taken.size === taken.add(address).size)
      port.refuse('hostPort', 'Another port has the same hostPort.', { code: 'duplicate-item' });
  }
}

export const POD_RULES: Rules = {
  'core.v1.PodTemplateSpec': (template) => {
    template.labels('metadata.labels', { code: 'bad-name' });
    template.keysMatch('metadata.annotations', ANNOTATION_KEY);
  },
  'core.v1.PodSpec': (pod) => {
    containersInPod(pod);
    for (const field of ['serviceAccountName', 'nodeName', 'priorityClassName', 'runtimeClassName'])
      pod.matches(field, SUBDOMAIN);
    for (const field of ['hostname', 'subdomain']) pod.matches(field, DNS_LABEL);
    pod.labels('nodeSelector');
    pod.within('activeDeadlineSeconds', 1);
    if (pod.text('dnsPolicy') === 'None')
      pod.needs('dnsConfig.nameservers', 'when dnsPolicy is None');
    if (pod.get('hostPID') === true && pod.get('shareProcessNamespace') === true)
      pod.forbids('shareProcessNamespace', 'together with hostPID');
    if (!sameKind(pod.object, POD)) pod.forbids('ephemeralContainers', 'in a pod template');
    if (pod.get('hostNetwork') !== true) return;
    for (const { value, path } of pod.texts('securityContext.sysctls[].name'))
      if (/^net[./]/.test(value))
        pod.conflict(path, 'A network sysctl cannot be set when hostNetwork is true.');
  },
  'core.v1.PodSecurityContext': (context) => {
    userAndGroup(context, 'fsGroup', 'supplementalGroups[]');
    context.matches('sysctls[].name', SYSCTL);
    context.unique('sysctl', 'sysctls[].name');
  },
  'core.v1.PodDNSConfig': (config) => {
    config.matches('nameservers[]', IP_ADDRESS);
    config.matches('searches[]', SEARCH_DOMAIN);
    if (config.texts('nameservers[]').length > MOST_NAMESERVERS)
      config.refuse('nameservers', `A pod can have at most ${MOST_NAMESERVERS} nameservers.`);
  },
  'core.v1.HostAlias': (alias) => {
    alias.matches('ip', IP_ADDRESS);
    alias.matches('hostnames[]', HOST_NAME);
  },
  'core.v1.PodReadinessGate': (gate) => gate.matches('conditionType', CONDITION),
  'core.v1.Toleration': (toleration) => {
    const operator = toleration.text('operator', 'Equal');
    toleration.matches('key', LABEL_KEY);
    if (operator === 'Exists') toleration.forbids('value', 'when operator is Exists');
    if (operator === 'Equal') {
      toleration.needs('key', 'unless operator is Exists');
      toleration.matches('value', LABEL_VALUE);
    }
    if ((toleration.text('effect', 'any') ?? 'NoExecute') !== 'NoExecute')
      toleration.forbids('tolerationSeconds', 'unless effect is NoExecute');
  },
  'core.v1.TopologySpreadConstraint': (constraint) => {
    constraint.within('maxSkew', 1);
    constraint.within('minDomains', 1);
    if (constraint.text('whenUnsatisfiable') === 'ScheduleAnyway')
      constraint.forbids('minDomains', 'when whenUnsatisfiable is ScheduleAnyway');
  },
  'core.v1.NodeSelectorRequirement': (part) => {
    requirement(part);
    if (part.path.includes('requiredDuringSchedulingIgnoredDuringExecution'))
      part.doubtful.matches('values[]', LABEL_VALUE);
  },
  'core.v1.PreferredSchedulingTerm': (term) => term.within('weight', 1, 100),
  'core.v1.WeightedPodAffinityTerm': (term) => term.within('weight', 1, 100),
  'core.v1.PodAffinityTerm': (term) => {
    term.matches('topologyKey', LABEL_KEY);
    term.matches('namespaces[]', NAMESPACE_NAME);
  },
  'meta.v1.LabelSelector': (selector) => {
    // The server does not look at the selector of a metric.
    if (selector.path.includes('metric')) return;
    selector.labels('matchLabels');
    for (const each of selector.parts('matchExpressions[]')) {
      each.needs('key');
      each.needs('operator');
      each.among('operator', ['In', 'NotIn', 'Exists', 'DoesNotExist']);
      each.matches('values[]', LABEL_VALUE);
      requirement(each);
    }
  },
};
