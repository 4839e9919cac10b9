import { namedAs, type Lookup } from '../../cluster';
import { healthOf, jobRunsOf, lastRunTime, statusesOf } from '../../health';
import {
  age,
  controllerOf,
  DEPLOYMENT,
  JOB,
  NODE,
  POD,
  podSelectorOf,
  REPLICA_SET,
  REVISION_ANNOTATION,
  sameKind,
  valueAt,
  type CronJob,
  type KubeObject,
  type Pod,
  type PodTemplateSpec,
  type ReplicaSet,
} from '../../model';
import type { EnvironmentViews } from '../environment';
import {
  fields,
  healthPhrase,
  link,
  moment,
  otherFields,
  pairs,
  section,
  someRows,
  table,
  toneOf,
  whenLoaded,
} from '../layout';
import type { Section } from '../sections';
import { templateSections } from './pod';

const MOST_PODS = 100;
/** The controllers' own bookkeeping. */
const INTERNAL_STATUS = ['observedGeneration', 'collisionCount', 'uncountedTerminatedPods'];

export function workloadDetails(
  workload: KubeObject,
  lookup: Lookup,
  views: EnvironmentViews,
): Section[] {
  const { kind, spec, status } = workload;
  const template = valueAt(spec, ['template']) as PodTemplateSpec | undefined;
  return [
    ...selectedPods(workload, lookup),
    ...section(
      kind,
      fields([
        ['Selector', podSelectorOf(workload)],
        ['Strategy', strategyOf(workload)],
        ...otherFields(spec, 'selector', 'template', 'strategy', 'updateStrategy'),
      ]),
    ),
    ...templateSections(workload, template, lookup, views),
    ...(sameKind(workload, DEPLOYMENT) ? replicaSets(workload, lookup) : []),
    ...section('Status', fields(otherFields(status, 'conditions', ...INTERNAL_STATUS)), {
      isFolded: !sameKind(workload, JOB),
    }),
  ];
}

/** `RollingUpdate, maxSurge=25%` */
function strategyOf({ spec }: KubeObject): string {
  const strategy = valueAt(spec, ['strategy']) ?? valueAt(spec, ['updateStrategy']);
  const { type, rollingUpdate } = (strategy ?? {}) as {
    type?: string;
    rollingUpdate?: Record<string, string>;
  };
  return [type, ...pairs(rollingUpdate)].join(', ');
}

export function cronJobDetails(
  cronJob: CronJob,
  lookup: Lookup,
  views: EnvironmentViews,
): Section[] {
  const { metadata, spec, status } = cronJob;
  const { namespace } = metadata;
  const jobs = lookup.watch({ type: JOB, namespace });
  const runs = jobRunsOf(cronJob, jobs.items.values());
  const neverRun = jobs.state === 'live' ? 'never' : 'none scheduled';
  const runRows = runs.map(({ metadata: { name }, created, health }) => [
    link(lookup, { ...JOB, namespace, name }),
    created && age(created),
    healthPhrase(health),
  ]);
  return [
    ...section(
      'CronJob',
      fields([
        ['Schedule', [spec?.schedule, spec?.timeZone].filter(Boolean).join(' in ')],
        ['Suspended', spec?.suspend ? 'yes' : 'no'],
        ['Last run', moment(lastRunTime(status, runs)) ?? neverRun],
        ['Last success', moment(status?.lastSuccessfulTime)],
        ...otherFields(spec, 'schedule', 'timeZone', 'suspend', 'jobTemplate'),
        ...otherFields(spec?.jobTemplate.spec, 'template'),
      ]),
    ),
    ...section(
      'Runs',
      whenLoaded(jobs, () => table(['Job', 'Age', 'Health'], runRows)),
    ),
    ...templateSections(cronJob, spec?.jobTemplate.spec?.template, lookup, views),
  ];
}

function replicaSets(deployment: KubeObject, lookup: Lookup): Section[] {
  const { namespace, uid } = deployment.metadata;
  const labelSelector = podSelectorOf(deployment);
  const revisionOf = (set: ReplicaSet) => Number(set.metadata.annotations?.[REVISION_ANNOTATION]);
  const rowOf = (set: ReplicaSet) => [
    link(lookup, namedAs(set)),
    revisionOf(set) || '',
    `${set.status?.readyReplicas ?? 0}/${set.spec?.replicas ?? 0}`,
    age(set.metadata.creationTimestamp ?? ''),
    set.spec?.template?.spec?.containers.map(({ image }) => image).join(', '),
  ];
  return section(
    'ReplicaSets',
    whenLoaded(lookup.watch({ type: REPLICA_SET, namespace, labelSelector }), (sets) =>
      table(
        ['Name', 'Revision', 'Ready', 'Age', 'Images'],
        sets
          .filter(({ metadata }) => controllerOf(metadata)?.uid === uid)
          .sort((a, b) => revisionOf(b) - revisionOf(a))
          .map(rowOf),
      ),
    ),
  );
}

/** The pods of a workload or Service, those in trouble first. */
export function selectedPods(owner: KubeObject, lookup: Lookup): Section[] {
  const labelSelector = podSelectorOf(owner);
  if (!labelSelector) return [];
  const feed = lookup.watch({ type: POD, namespace: owner.metadata.namespace, labelSelector });
  const render = (pods: Pod[]) => {
    const judged = pods.map((pod) => ({ pod, health: healthOf(pod) }));
    judged.sort((a, b) => Number(a.health.state === 'ready') - Number(b.health.state === 'ready'));
    return someRows(
      ['Name', 'Restarts', 'Age', 'IP', 'Node', 'Status'],
      judged,
      MOST_PODS,
      ({ pod, health }) => [
        link(lookup, namedAs(pod)),
        statusesOf(pod).reduce((sum, { restartCount }) => sum + restartCount, 0),
        age(pod.metadata.creationTimestamp ?? ''),
        pod.status?.podIP,
        pod.spec?.nodeName && link(lookup, { ...NODE, name: pod.spec.nodeName }),
        { text: health.reason, tone: toneOf(health) },
      ],
    );
  };
  const count = feed.state === 'live' ? feed.items.size : undefined;
  return section('Pods', whenLoaded(feed, render), { count });
}
