import {
  controllerOf,
  DEPLOYMENT,
  isKind,
  JOB,
  POD,
  podSelectorOf,
  REPLICA_SET,
  REVISION_ANNOTATION,
  STATEFUL_SET,
  valueAt,
  type KubeObject,
  type Pod,
  type StatefulSet,
} from '../../model';
import { lastSeenAt } from '../events';
import { conditionOf, explain, isTrue } from '../health';
import { healthOf } from '../rules';
import { quoteEvent, type Finding, type Inquiry } from './finding';
import { findingsAmong } from './pods';

export async function workloadFindings(inquiry: Inquiry, workload: KubeObject): Promise<Finding[]> {
  if (isKind(workload, JOB) && healthOf(workload).state === 'ready') return [];
  const selection = {
    namespace: workload.metadata.namespace,
    labelSelector: podSelectorOf(workload),
  };
  const [selected = [], sets = []] = await Promise.all([
    inquiry.list({ type: POD, ...selection }),
    isKind(workload, DEPLOYMENT) ? inquiry.list({ type: REPLICA_SET, ...selection }) : [],
  ]);
  // The pods of earlier revisions are on their way out, so their troubles are not the rollout's.
  const revision = ({ metadata }: KubeObject) =>
    Number(metadata.annotations?.[REVISION_ANNOTATION] ?? 0);
  const [newest] = sets.filter(ownedBy(workload)).sort((a, b) => revision(b) - revision(a));
  const pods =
    isKind(workload, DEPLOYMENT) && !newest
      ? selected
      : selected.filter(ownedBy(newest ?? workload));
  const [ofPods, refusals] = await Promise.all([
    findingsAmong(inquiry, pods),
    refusalFindings(inquiry, workload, newest ?? workload),
  ]);
  if (healthOf(workload).state === 'ready') return ofPods;
  return [
    ...pauseFindings(inquiry, workload),
    ...(isKind(workload, STATEFUL_SET) ? stuckFindings(inquiry, workload, pods) : []),
    ...refusals,
    ...ofPods,
    ...selected
      .filter(isOverdue)
      .slice(0, 1)
      .map((pod) =>
        inquiry.finding(
          'StuckRollout',
          pod,
          `Pod ${pod.metadata.name} should be gone by now. ${healthOf(pod).reason}`,
        ),
      ),
  ];
}

/** A CronJob is ready by existing, but whoever asks wants to know about its latest run. */
export async function cronJobFindings(inquiry: Inquiry, cronJob: KubeObject): Promise<Finding[]> {
  const jobs = (await inquiry.list({ type: JOB, namespace: cronJob.metadata.namespace })) ?? [];
  const created = ({ metadata }: KubeObject) => Date.parse(metadata.creationTimestamp ?? '');
  const [latest] = jobs.filter(ownedBy(cronJob)).sort((a, b) => created(b) - created(a));
  const paused = pauseFindings(inquiry, cronJob);
  if (!latest) return paused;
  const { state, reason } = healthOf(latest);
  const failure = `Its latest Job, ${latest.metadata.name}, failed: ${reason}`;
  return [
    ...paused,
    ...(await workloadFindings(inquiry, latest)),
    ...(state === 'failed' ? [inquiry.finding('Condition', latest, failure)] : []),
  ];
}

const ownedBy = (owner: KubeObject) => (object: KubeObject) =>
  controllerOf(object.metadata)?.uid === owner.metadata.uid;

/** A pod's deletion time is the end of its grace period. The margin is for a slow kubelet. */
const isOverdue = ({ metadata }: Pod) =>
  Date.now() - Date.parse(metadata.deletionTimestamp ?? '') > 30_000;

function pauseFindings(inquiry: Inquiry, workload: KubeObject): Finding[] {
  const who = `${workload.kind} ${workload.metadata.name}`;
  if (valueAt(workload, ['spec', 'paused']))
    return [
      inquiry.finding(
        'Paused',
        workload,
        `${who} is paused, and rolls out nothing until it is resumed`,
      ),
    ];
  if (valueAt(workload, ['spec', 'suspend']))
    return [inquiry.finding('Paused', workload, `${who} is suspended, and starts no pods`)];
  return [];
}

/** `creator` is what makes the pods: the workload itself, or a Deployment's newest ReplicaSet. */
async function refusalFindings(
  inquiry: Inquiry,
  workload: KubeObject,
  creator: KubeObject,
): Promise<Finding[]> {
  const events = await inquiry.events(creator);
  const [refused, created] = ['FailedCreate', 'SuccessfulCreate'].map((wanted) =>
    events.find(({ reason }) => reason === wanted),
  );
  const isCurrent =
    refused && (!created || Date.parse(lastSeenAt(refused)) >= Date.parse(lastSeenAt(created)));
  const condition = conditionOf(creator, 'ReplicaFailure');
  const complaint = isTrue(condition) ? condition.message : isCurrent ? refused.message : undefined;
  if (!complaint) return [];
  const why = complaint.replace(/^.*? is forbidden: /s, '');
  const message = `${workload.kind} ${workload.metadata.name} cannot create its pods: ${why}`;
  return [
    inquiry.finding(
      /(exceeded|failed) quota/.test(why) ? 'Quota' : 'PodsRefused',
      workload,
      message,
      [refused ? quoteEvent(refused) : complaint],
    ),
  ];
}

/** An ordered StatefulSet replaces no pod while one is unready, even if the new template is the cure. */
function stuckFindings(inquiry: Inquiry, set: StatefulSet, pods: readonly Pod[]): Finding[] {
  const { podManagementPolicy, updateStrategy } = set.spec ?? {};
  if (
    podManagementPolicy === 'Parallel' ||
    updateStrategy?.type === 'OnDelete' ||
    updateStrategy?.rollingUpdate?.partition
  )
    return [];
  return pods
    .filter(
      (pod) =>
        pod.metadata.labels?.['controller-revision-hash'] !== set.status?.updateRevision &&
        healthOf(pod).state === 'failed',
    )
    .slice(0, 1)
    .map((pod) =>
      inquiry.finding(
        'StuckRollout',
        pod,
        `Pod ${pod.metadata.name} is failing on an earlier revision, and the StatefulSet waits for it to be ready. Delete the pod to let the rollout go on`,
        [`Ready: ${explain(conditionOf(pod, 'Ready') ?? {}, 'False')}`],
      ),
    );
}
