import type { Lookup } from '../../cluster';
import { probeTarget, reasonIn, statusesOf } from '../../health';
import {
  age,
  CONFIG_MAP,
  formatTaint,
  NODE,
  podSpecOf,
  PRIORITY_CLASS,
  PVC,
  SECRET,
  SERVICE_ACCOUNT,
  type Container,
  type ContainerStatus,
  type KubeObject,
  type Pod,
  type PodSpec,
  type PodTemplateSpec,
  type Toleration,
  type TypeRef,
} from '../../model';
import { environmentSections, type EnvironmentViews } from '../environment';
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

export function podDetails(pod: Pod, lookup: Lookup, views: EnvironmentViews): Section[] {
  const { spec, status } = pod;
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
    ...specSections(pod, lookup, views, { statuses }),
  ];
}

export function templateSections(
  workload: KubeObject,
  template: PodTemplateSpec | undefined,
  lookup: Lookup,
  views: EnvironmentViews,
): Section[] {
  const metadata: ReportField[] = [
    ['Labels', tags(template?.metadata?.labels)],
    ['Annotations', ...pairs(template?.metadata?.annotations)],
  ];
  return specSections(workload, lookup, views, { metadata });
}

function specSections(
  object: KubeObject,
  lookup: Lookup,
  views: EnvironmentViews,
  { statuses = [], metadata = [] }: { statuses?: ContainerStatus[]; metadata?: ReportField[] },
): Section[] {
  const spec = podSpecOf(object);
  if (!spec) return [];
  const { namespace } = object.metadata;
  const { initContainers = [], containers, ephemeralContainers = [], volumes = [], ...rest } = spec;
  const { serviceAccountName, priorityClassName, nodeSelector, tolerations = [], ...others } = rest;
  const linkTo = linker(namespace, lookup);
  const environmentOf = environmentSections(object, lookup, views);
  const describe = (title: string) => (container: Container) => {
    const status = statuses.find(({ name }) => name === container.name);
    return [
      ...section(`${title} ${container.name}`, fields(containerFields(container, status))),
      ...environmentOf(container.name),
    ];
  };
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

function containerFields(container: Container, status: ContainerStatus | undefined): ReportField[] {
  const { name, image, command = [], args = [], ports = [], resources, ...rest } = container;
  const { startupProbe, livenessProbe, readinessProbe, ...more } = rest;
  const { env, envFrom, volumeMounts = [], imagePullPolicy, ...others } = more;
  const commandLine = [...command, ...args]
    // A script keeps its lines.
    .map((word) => (/^[^\s"]+$|\n/.test(word) ? word : JSON.stringify(word)))
    .join(' ');
  const portList = ports.map(({ containerPort, protocol = 'TCP', name, hostPort }) =>
    [`${containerPort}/${protocol}`, name && `(${name})`, hostPort && `on host port ${hostPort}`]
      .filter(Boolean)
      .join(' '),
  );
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
