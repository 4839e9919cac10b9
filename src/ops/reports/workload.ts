import type { Watch } from '../cluster';
import { reasonIn, healthOf, probeTarget, statusesOf } from '../health';
import {
  age,
  formatTaint,
  POD,
  podSelectorOf,
  type Container,
  type ContainerStatus,
  type KubeObject,
  type Pod,
  type PodSpec,
} from '../model';
import { fields, pairs, section, someRows, type ReportField } from './layout';
import { whenLoaded } from './loaded';

const MOST_PODS = 100;

export function podDetails(pod: Pod): string[] {
  const { spec, status } = pod;
  return [
    ...section(
      'Pod',
      fields([
        ['Phase', status?.phase],
        ['Node', spec?.nodeName],
        ['IP', status?.podIP],
        ['QoS class', status?.qosClass],
        ['Restart policy', spec?.restartPolicy],
      ]),
    ),
    ...podSpecSections(spec, statusesOf(pod)),
  ];
}

export function podSpecSections(
  spec: PodSpec | undefined,
  statuses: readonly ContainerStatus[] = [],
): string[] {
  const describe = (title: string) => (container: Container) =>
    section(
      `${title} ${container.name}`,
      fields([
        ...stateFields(statuses.find(({ name }) => name === container.name)),
        ...containerFields(container),
      ]),
    );
  return [
    ...(spec?.initContainers ?? []).flatMap(describe('Init container')),
    ...(spec?.containers ?? []).flatMap(describe('Container')),
    ...section(
      'Volumes',
      fields((spec?.volumes ?? []).map((volume) => [volume.name, volumeSource(volume)])),
    ),
    ...section(
      'Placement',
      fields([
        ['Service account', spec?.serviceAccountName],
        ['Priority class', spec?.priorityClassName],
        ['Node selector', pairs(spec?.nodeSelector)],
        [
          'Tolerations',
          spec?.tolerations?.map(({ key = 'any taint', value, effect }) =>
            formatTaint({ key, value, effect }),
          ),
        ],
      ]),
    ),
  ];
}

function stateFields(status: ContainerStatus | undefined): ReportField[] {
  return status
    ? [
        ['State', stateOf(status.state)],
        ['Last state', stateOf(status.lastState)],
        ['Ready', status.ready ? 'yes' : 'no'],
        ['Restarts', status.restartCount],
      ]
    : [];
}

function stateOf({ running, waiting, terminated }: ContainerStatus['state'] = {}):
  string | undefined {
  if (running) return running.startedAt ? `Running for ${age(running.startedAt)}` : 'Running';
  if (waiting) return reasonIn(waiting, 'Waiting');
  return (
    terminated &&
    `${terminated.reason ?? 'Ended'}, exit code ${terminated.exitCode}${terminated.finishedAt ? `, ${age(terminated.finishedAt)} ago` : ''}`
  );
}

function containerFields(container: Container): ReportField[] {
  const { command = [], args = [], env = [], envFrom = [], resources } = container;
  const probe = (each: Container['livenessProbe']) =>
    each && `${probeTarget(each)}, every ${each.periodSeconds ?? 10}s`;
  return [
    ['Image', container.image],
    [
      'Command',
      [...command, ...args]
        .map((word) => (/^[^\s"]+$/.test(word) ? word : JSON.stringify(word)))
        .join(' '),
    ],
    [
      'Ports',
      container.ports
        ?.map(
          ({ containerPort, protocol = 'TCP', name }) =>
            `${containerPort}/${protocol}${name ? ` (${name})` : ''}`,
        )
        .join(', '),
    ],
    ['Requests', pairs(resources?.requests).join(', ')],
    ['Limits', pairs(resources?.limits).join(', ')],
    ['Startup', probe(container.startupProbe)],
    ['Liveness', probe(container.livenessProbe)],
    ['Readiness', probe(container.readinessProbe)],
    [
      'Environment',
      [
        ...envFrom.map(({ secretRef, configMapRef }) =>
          secretRef
            ? `all of Secret ${secretRef.name ?? ''}`
            : `all of ConfigMap ${configMapRef?.name ?? ''}`,
        ),
        ...env.map(variableOf),
      ],
    ],
    [
      'Mounts',
      container.volumeMounts?.map(
        ({ name, mountPath, readOnly }) =>
          `${mountPath} from ${name}${readOnly ? ', read-only' : ''}`,
      ),
    ],
  ];
}

function variableOf({
  name,
  value = '',
  valueFrom,
}: NonNullable<Container['env']>[number]): string {
  if (!valueFrom) return `${name}=${value}`;
  const { secretKeyRef, configMapKeyRef, fieldRef, resourceFieldRef } = valueFrom;
  const key = secretKeyRef ?? configMapKeyRef;
  const source = key
    ? `key ${key.key} of ${secretKeyRef ? 'Secret' : 'ConfigMap'} ${key.name ?? ''}`
    : (fieldRef?.fieldPath ?? resourceFieldRef?.resource);
  return `${name} from ${source ?? 'a file'}`;
}

function volumeSource({ name, ...source }: NonNullable<PodSpec['volumes']>[number]): string {
  const origin =
    source.configMap?.name ??
    source.secret?.secretName ??
    source.persistentVolumeClaim?.claimName ??
    source.hostPath?.path;
  return [...Object.keys(source), origin ?? ''].join(' ');
}

/** The pods of a workload or Service, those in trouble first. */
export function selectedPods(owner: KubeObject, watch: Watch): string[] {
  const labelSelector = podSelectorOf(owner);
  if (!labelSelector) return [];
  const render = (pods: Pod[]) => {
    const judged = pods.map((pod) => ({ pod, health: healthOf(pod) }));
    judged.sort((a, b) => Number(a.health.state === 'ready') - Number(b.health.state === 'ready'));
    return someRows(
      ['Name', 'Restarts', 'Age', 'IP', 'Node', 'Status'],
      judged,
      MOST_PODS,
      ({ pod, health }) => [
        pod.metadata.name,
        statusesOf(pod).reduce((sum, { restartCount }) => sum + restartCount, 0),
        age(pod.metadata.creationTimestamp ?? ''),
        pod.status?.podIP,
        pod.spec?.nodeName,
        health.reason,
      ],
    );
  };
  return section(
    'Pods',
    whenLoaded(watch({ type: POD, namespace: owner.metadata.namespace, labelSelector }), render),
  );
}
