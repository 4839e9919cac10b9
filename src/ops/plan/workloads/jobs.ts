import { requireObject, type Cluster } from '../../cluster';
import {
  count,
  CRON_JOB,
  describeRef,
  JOB,
  JOB_LABELS,
  LAST_APPLIED,
  refOf,
  type Job,
  type KubeObject,
  type Notice,
  type Ref,
} from '../../model';
import type { CreateChange } from '../change';
import type { Plan } from '../plan';
import { planOne } from '../single';
import { requireKind } from './kinds';

/** What the server adds to tie a Job and its pods together, and what tells of one particular run. */
const OF_ONE_RUN = new Set([
  ...JOB_LABELS,
  'batch.kubernetes.io/cronjob-scheduled-timestamp',
  LAST_APPLIED,
]);

/** The server adds five characters, and a Job's name must fit in a label's 63. */
const LONGEST_PREFIX = 58;

/** Makes the Job that `kubectl create job --from=cronjob/...` would. */
export async function planRunNow(cluster: Cluster, ref: Ref, signal: AbortSignal): Promise<Plan> {
  requireKind(ref, [CRON_JOB], 'can be run now');
  const { metadata, spec, status } = await requireObject(cluster, { ...ref, ...CRON_JOB }, signal);
  const template = spec?.jobTemplate;
  const job = {
    ...JOB,
    metadata: {
      ...namedAfter(ref, 'manual'),
      labels: template?.metadata?.labels,
      annotations: {
        'cronjob.kubernetes.io/instantiate': 'manual',
        ...template?.metadata?.annotations,
      },
      ownerReferences: [{ ...CRON_JOB, name: ref.name, uid: metadata.uid ?? '', controller: true }],
    },
    spec: template?.spec,
  };
  const active = spec?.concurrencyPolicy === 'Allow' ? 0 : (status?.active?.length ?? 0);
  const overlap = `It has ${count(active, 'Job')} running, and its concurrency policy does not apply to a manual run.`;
  return planOne(
    cluster,
    'runNow',
    `Run ${describeRef(ref)} now`,
    creation(cluster, job, active ? [{ code: 'StillRunning', ref, message: overlap }] : []),
  );
}

/** A Job runs once, so this makes a copy under a new name and leaves the first, with its logs. */
export async function planRunAgain(cluster: Cluster, ref: Ref, signal: AbortSignal): Promise<Plan> {
  requireKind(ref, [JOB], 'can be run again');
  const first = await requireObject(cluster, { ...ref, ...JOB }, signal);
  const notices: Notice[] = first.status?.active
    ? [{ code: 'StillRunning', ref, message: `${describeRef(ref)} is still running.` }]
    : [];
  return planOne(
    cluster,
    'runAgain',
    `Run ${describeRef(ref)} again`,
    creation(cluster, copyOf(first, ref), notices),
  );
}

function copyOf({ metadata, spec }: Job, ref: Ref): KubeObject {
  const { selector, manualSelector, suspend, template, ...rest } = spec ?? {};
  return {
    ...JOB,
    metadata: {
      ...namedAfter(ref, 'rerun'),
      labels: forAnyRun(metadata.labels),
      annotations: forAnyRun(metadata.annotations),
    },
    spec: {
      ...rest,
      template: {
        ...template,
        metadata: { ...template?.metadata, labels: forAnyRun(template?.metadata?.labels) },
      },
    },
  };
}

function forAnyRun(entries: Record<string, string> = {}): Record<string, string> {
  return Object.fromEntries(Object.entries(entries).filter(([key]) => !OF_ONE_RUN.has(key)));
}

function namedAfter({ name, namespace }: Ref, word: string) {
  const suffix = `-${word}-`;
  const stem = name
    .replace(/-(manual|rerun)-[a-z0-9]{5}$/, '')
    .slice(0, LONGEST_PREFIX - suffix.length)
    .replace(/\.$/, '');
  return { name: '', generateName: stem + suffix, namespace };
}

function creation(cluster: Cluster, object: KubeObject, notices: Notice[]): CreateChange {
  return { type: 'create', ref: refOf(cluster.alias, object), before: null, object, notices };
}
