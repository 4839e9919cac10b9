import {
  controllerOf,
  DEPLOYMENT,
  isFinished,
  isKind,
  isServing,
  JOB,
  POD,
  podSelectorOf,
  REPLICA_SET,
  REVISION_ANNOTATION,
  STATEFUL_SET,
  valueAt,
  type CronJob,
  type Job,
  type KubeObject,
  type Pod,
  type StatefulSet,
} from '../../model';
import { lastSeenAt } from '../events';
import { conditionOf, reasonIn, isTrue, type HealthState } from '../health';
import { healthOf } from '../rules';
import { jobRunsOf } from '../rules/cron-job';
import { tentative, type Cause, type Finding, type DiagnosisContext } from './finding';
import { findingsAmong } from './pods';

const EXITS: readonly Cause[] = ['CrashLoop', 'OutOfMemory'];

export function workloadFindings(context: DiagnosisContext, workload: KubeObject): Finding[] {
  if (isKind(workload, JOB) && healthOf(workload).state === 'ready') return [];
  const selection = {
    namespace: workload.metadata.namespace,
    labelSelector: podSelectorOf(workload),
  };
  const selected = context.list({ type: POD, ...selection }) ?? [];
  const sets =
    (isKind(workload, DEPLOYMENT) && context.list({ type: REPLICA_SET, ...selection })) || [];
  if (context.lookup.isLoading) return [];
  // The pods of earlier revisions are on their way out, so their troubles are not the rollout's.
  // Those of a paused one stay.
  const revision = ({ metadata }: KubeObject) =>
    Number(metadata.annotations?.[REVISION_ANNOTATION] ?? 0);
  const owned = sets.filter(ownedBy(workload)).sort((a, b) => revision(b) - revision(a));
  const [newest] = owned;
  const owners = newest && valueAt(workload, ['spec', 'paused']) ? owned : [newest ?? workload];
  const pods =
    isKind(workload, DEPLOYMENT) && !newest
      ? selected
      : owners.flatMap((owner) => selected.filter(ownedBy(owner)));
  const ofPods = isKind(workload, JOB)
    ? jobPodFindings(context, workload, pods)
    : findingsAmong(
        context,
        pods.filter((pod) => !isFinished(pod)),
      );
  if (healthOf(workload).state === 'ready') return ofPods;
  return [
    ...pauseFindings(context, workload),
    ...(isKind(workload, STATEFUL_SET) ? stuckFindings(context, workload, pods, ofPods) : []),
    ...refusalFindings(context, workload, newest ?? workload),
    ...ofPods,
    ...selected
      .filter((pod) => isOverdue(pod, context.now))
      .slice(0, 1)
      .map((pod) =>
        context.podFinding('StuckRollout', pod, `should be gone by now. ${healthOf(pod).reason}`),
      ),
  ];
}

/** A pod that ends badly is one of a Job's tries, and the Job itself says when those are used up. */
function jobPodFindings(context: DiagnosisContext, job: Job, pods: readonly Pod[]) {
  const findings = findingsAmong(context, pods);
  if (healthOf(job).state === 'failed') return findings;
  const ended = new Set(pods.filter(isFinished).map(({ metadata }) => metadata.name));
  const isFailedTry = ({ ref }: Finding) => ended.has(ref.name);
  const retried = (finding: Finding) => ({
    ...finding,
    message: `${finding.message} The Job tries again.`,
  });
  return [
    ...findings
      .filter((finding) => !isFailedTry(finding))
      .map((each): Finding =>
        EXITS.includes(each.cause) ? { ...retried(each), isRetried: true } : each,
      ),
    ...findings.filter(isFailedTry).map((finding) => tentative(retried(finding))),
  ];
}

/** The run whose failure it still stands at, and the one that has been under way longest. */
export function cronJobFindings(
  context: DiagnosisContext,
  cronJob: CronJob,
  state: HealthState,
): Finding[] {
  const jobs = context.list({ type: JOB, namespace: cronJob.metadata.namespace });
  const runs = jobRunsOf(cronJob, jobs ?? []);
  const failure = state === 'failed' && runs.find(({ health }) => health.state === 'failed');
  const running = runs.findLast(({ health }) => health.state === 'progressing');
  const findings = [failure, running].flatMap((run) =>
    run ? workloadFindings(context, run.job) : [],
  );
  if (failure) {
    const message = `Its latest Job, ${failure.metadata.name}, failed: ${failure.health.reason}`;
    findings.push(context.finding('Condition', failure.job, message));
  }
  return [...findings, ...pauseFindings(context, cronJob)];
}

const ownedBy = (owner: KubeObject) => (object: KubeObject) =>
  controllerOf(object.metadata)?.uid === owner.metadata.uid;

/** A pod's deletion time is the end of its grace period. The margin is for a slow kubelet. */
const isOverdue = ({ metadata }: Pod, now: number) =>
  now - Date.parse(metadata.deletionTimestamp ?? '') > 30_000;

/** Also a pod that cannot be scheduled, fails its probe, or is between two crashes. */
function isFailing(pod: Pod, findings: readonly Finding[]): boolean {
  const hasFault = findings.some(
    ({ ref, tentative }) => ref.name === pod.metadata.name && !tentative,
  );
  return (
    !isServing(pod) &&
    !pod.metadata.deletionTimestamp &&
    (hasFault || healthOf(pod).state === 'failed')
  );
}

function pauseFindings(context: DiagnosisContext, workload: KubeObject): Finding[] {
  const who = `${workload.kind} ${workload.metadata.name}`;
  if (valueAt(workload, ['spec', 'paused']))
    return [
      context.finding(
        'Paused',
        workload,
        `${who} is paused, and rolls out nothing until it is resumed`,
      ),
    ];
  if (valueAt(workload, ['spec', 'suspend']))
    return [context.finding('Paused', workload, `${who} is suspended, and starts no pods`)];
  return [];
}

/** `creator` is what makes the pods: the workload itself, or a Deployment's newest ReplicaSet. */
function refusalFindings(
  context: DiagnosisContext,
  workload: KubeObject,
  creator: KubeObject,
): Finding[] {
  const events = context.events(creator);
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
    context.finding(
      /(exceeded|failed) quota/.test(why) ? 'Quota' : 'PodsRefused',
      workload,
      message,
      [refused ? context.quote(refused) : complaint],
      condition?.lastTransitionTime ?? refused?.firstTimestamp ?? undefined,
    ),
  ];
}

/** An ordered StatefulSet replaces no pod while one is unready, even if the new template is the fix. */
function stuckFindings(
  context: DiagnosisContext,
  set: StatefulSet,
  pods: readonly Pod[],
  ofPods: readonly Finding[],
): Finding[] {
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
        isFailing(pod, ofPods),
    )
    .slice(0, 1)
    .map((pod) => ({
      ...context.podFinding(
        'StuckRollout',
        pod,
        `is failing on an earlier revision, and the StatefulSet waits for it to be ready. Delete the pod to let the rollout go on`,
        [`Ready: ${reasonIn(conditionOf(pod, 'Ready') ?? {}, 'False')}`],
      ),
      cure: 'delete',
    }));
}
