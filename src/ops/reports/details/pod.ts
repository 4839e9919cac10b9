import type { Lookup } from '../../cluster';
import { probeTarget, reasonIn, statusesOf } from '../../health';
import {
  age,
  CONFIG_MAP,
  formatTaint,
  NODE,
  PRIORITY_CLASS,
  PVC,
  SECRET,
  SERVICE_ACCOUNT,
  type Container,
  type ContainerStatus,
  type Pod,
  type PodSpec,
  type PodTemplateSpec,
  type Toleration,
  type TypeRef,
} from '../../model';
import {
  cellsOf,
  code,
  dim,
  fields,
  link,
  moment,
  otherFields,
  pairs,
  section,
  tags,
  type ReportCell,
  type ReportField,
} from '../layout';
import type { Section, Text } from '../sections';

/** Links to an object in the pod's namespace. */
type LinkTo = (type: TypeRef, name: string | undefined) => Text;

function linker(namespace: string | undefined, lookup: Lookup): LinkTo {
  return (type, name = '') => link(lookup, { ...type, namespace, name }, `${type.kind} ${name}`);
}

export function podDetails(pod: Pod, lookup: Lookup): Section[] {
  const { metadata, spec, status } = pod;
  const nodeLink = (name: string | undefined) => name && link(lookup, { ...NODE, name });
  const statuses = [...statusesOf(pod), ...(status?.ephemeralContainerStatuses ?? [])];
  const node = nodeLink(spec?.nodeName);
  return [
    ...section(
      'Pod',
      fields([
        ['Phase', status?.phase],
        ['Reason', status && reasonIn(status, '')],
        ['Node', node && [node, dim(status?.hostIP ? ` ${status.hostIP}` : '')]],
        ['Nominated node', nodeLink(status?.nominatedNodeName)],
        ['IP', status?.podIPs?.map(({ ip }) => ip).join(', ') ?? status?.podIP],
        ['Started', moment(status?.startTime)],
        ['QoS class', status?.qosClass],
      ]),
    ),
    ...specSections(spec, metadata.namespace, lookup, { statuses }),
  ];
}

export function templateSections(
  template: PodTemplateSpec | undefined,
  namespace: string | undefined,
  lookup: Lookup,
): Section[] {
  const metadata: ReportField[] = [
    ['Labels', tags(template?.metadata?.labels)],
    ['Annotations', ...pairs(template?.metadata?.annotations)],
  ];
  return specSections(template?.spec, namespace, lookup, { metadata });
}

function specSections(
  spec: PodSpec | undefined,
  namespace: string | undefined,
  lookup: Lookup,
  { statuses = [], metadata = [] }: { statuses?: ContainerStatus[]; metadata?: ReportField[] },
): Section[] {
  if (!spec) return [];
  const { initContainers = [], containers, ephemeralContainers = [], volumes = [], ...rest } = spec;
  const { serviceAccountName, priorityClassName, nodeSelector, tolerations = [], ...others } = rest;
  const linkTo = linker(namespace, lookup);
  const describe = (title: string) => (container: Container) =>
    section(
      `${title} ${container.name}`,
      fields(
        containerFields(
          container,
          statuses.find(({ name }) => name === container.name),
          linkTo,
        ),
      ),
    );
  const settings = fields([
    ...metadata,
    [
      'Service account',
      serviceAccountName &&
        link(lookup, { ...SERVICE_ACCOUNT, namespace, name: serviceAccountName }),
    ],
    [
      'Priority class',
      priorityClassName && link(lookup, { ...PRIORITY_CLASS, name: priorityClassName }),
    ],
    ['Node selector', tags(nodeSelector)],
    ['Tolerations', ...tolerations.map(tolerationOf)],
    ...otherFields(others, 'serviceAccount'),
  ]);
  return [
    ...initContainers.flatMap(describe('Init container')),
    ...containers.flatMap(describe('Container')),
    ...ephemeralContainers.flatMap(describe('Ephemeral container')),
    ...section('Volumes', fields(volumes.map((volume) => volumeField(volume, linkTo)))),
    ...section('Scheduling and pod settings', settings, { isFolded: true }),
  ];
}

function tolerationOf(toleration: Toleration): ReportCell {
  const { key = 'any taint', value, effect, operator, tolerationSeconds: seconds } = toleration;
  return [
    formatTaint({ key, value, effect }),
    dim(operator === 'Exists' ? ' op=Exists' : ''),
    seconds === undefined ? '' : ` for ${seconds}s`,
  ];
}

function containerFields(
  container: Container,
  status: ContainerStatus | undefined,
  linkTo: LinkTo,
): ReportField[] {
  const { name, image, command = [], args = [], ports = [], resources, ...rest } = container;
  const { startupProbe, livenessProbe, readinessProbe, ...more } = rest;
  const { env = [], envFrom = [], volumeMounts = [], imagePullPolicy, ...others } = more;
  const commandLine = [...command, ...args]
    .map((word) => (/^[^\s"]+$/.test(word) ? word : JSON.stringify(word)))
    .join(' ');
  const portList = ports.map(({ containerPort, protocol = 'TCP', name, hostPort }) =>
    [`${containerPort}/${protocol}`, name && `(${name})`, hostPort && `on host port ${hostPort}`]
      .filter(Boolean)
      .join(' '),
  );
  const sources = envFrom.map(({ secretRef, configMapRef, prefix }) => [
    dim('all of '),
    secretRef ? linkTo(SECRET, secretRef.name) : linkTo(CONFIG_MAP, configMapRef?.name),
    dim(prefix ? ` with the prefix ${prefix}` : ''),
  ]);
  const mounts = volumeMounts.map(({ name, mountPath, subPath, readOnly }) => [
    code(mountPath),
    dim(` from ${name}${subPath ? `, path ${subPath}` : ''}${readOnly ? ', read-only' : ''}`),
  ]);
  return [
    ...(status ? stateFields(status) : []),
    ['Image', [image ?? '', dim(imagePullPolicy ? `, pull policy ${imagePullPolicy}` : '')]],
    ['Command', commandLine && code(commandLine)],
    ['Ports', portList.join(', ')],
    ['Requests', pairs(resources?.requests).join(', ')],
    ['Limits', pairs(resources?.limits).join(', ')],
    ['Startup', probeOf(startupProbe)],
    ['Liveness', probeOf(livenessProbe)],
    ['Readiness', probeOf(readinessProbe)],
    ['Environment', ...sources, ...env.map((variable) => variableOf(variable, linkTo))],
    ['Mounts', ...mounts],
    ...otherFields(others, 'terminationMessagePath', 'terminationMessagePolicy'),
    ['Image ID', status?.imageID && dim(status.imageID)],
    ['Container ID', status?.containerID && dim(status.containerID)],
  ];
}

function probeOf(probe: Container['livenessProbe']): ReportCell {
  if (!probe) return undefined;
  const { exec, initialDelaySeconds = 0, timeoutSeconds = 1, periodSeconds = 10 } = probe;
  const { successThreshold = 1, failureThreshold = 3 } = probe;
  return [
    exec?.command ? code(exec.command.join(' ')) : probeTarget(probe),
    `, every ${periodSeconds}s`,
    dim(
      ` (delay ${initialDelaySeconds}s, timeout ${timeoutSeconds}s, passes after ${successThreshold}, fails after ${failureThreshold})`,
    ),
  ];
}

function stateFields({ state, lastState, ready, restartCount }: ContainerStatus): ReportField[] {
  return [
    ['State', ...stateOf(state)],
    ['Last state', ...stateOf(lastState)],
    ['Ready', ready ? 'yes' : 'no'],
    ['Restarts', restartCount],
  ];
}

function stateOf({ running, waiting, terminated }: ContainerStatus['state'] = {}): ReportCell[] {
  if (running) return [running.startedAt ? `Running for ${age(running.startedAt)}` : 'Running'];
  if (waiting) return [{ text: reasonIn(waiting, 'Waiting'), tone: 'warning' }];
  if (!terminated) return [];
  const { reason = 'Ended', exitCode, finishedAt, message } = terminated;
  const text = `${reason}, exit code ${exitCode}${finishedAt ? `, ${age(finishedAt)} ago` : ''}`;
  return [{ text, tone: exitCode === 0 ? undefined : 'failed' }, message];
}

function variableOf(
  { name, value = '', valueFrom }: NonNullable<Container['env']>[number],
  linkTo: LinkTo,
): ReportCell {
  if (!valueFrom) return code(`${name}=${value}`);
  const { secretKeyRef, configMapKeyRef, fieldRef, resourceFieldRef } = valueFrom;
  const key = secretKeyRef ?? configMapKeyRef;
  const field = fieldRef?.fieldPath ?? resourceFieldRef?.resource ?? 'a file';
  if (!key) return [code(name), dim(` from ${field}`)];
  const source = linkTo(secretKeyRef ? SECRET : CONFIG_MAP, key.name);
  return [code(name), dim(` from key ${key.key} of `), source];
}

function volumeField(
  { name, ...source }: NonNullable<PodSpec['volumes']>[number],
  linkTo: LinkTo,
): ReportField {
  const { configMap, secret, persistentVolumeClaim: claim, projected } = source;
  if (configMap) return [name, linkTo(CONFIG_MAP, configMap.name)];
  if (secret) return [name, linkTo(SECRET, secret.secretName)];
  if (claim)
    return [name, [linkTo(PVC, claim.claimName), dim(claim.readOnly ? ', read-only' : '')]];
  if (projected) {
    const parts = (projected.sources ?? []).map((part) => {
      if (part.configMap) return linkTo(CONFIG_MAP, part.configMap.name);
      if (part.secret) return linkTo(SECRET, part.secret.name);
      const seconds = part.serviceAccountToken?.expirationSeconds;
      return seconds ? `a ServiceAccount token for ${seconds}s` : Object.keys(part).join();
    });
    return [name, [dim('projected from '), ...parts.flatMap((part) => [', ', part]).slice(1)]];
  }
  const [[type, settings] = []] = Object.entries(source);
  return [name, type, ...cellsOf(settings)];
}
