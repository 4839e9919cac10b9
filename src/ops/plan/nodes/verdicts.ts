import {
  controllerOf,
  count,
  isFinished,
  isServing,
  qualifiedName,
  valueAt,
  type KubeObject,
  type Pod,
  type PodDisruptionBudget,
} from '../../model';
import { pdbsGuarding } from './pdbs';
import { whyUnschedulable } from './destinations';
import { isMirror } from './pods';
import type { DrainSurvey } from './survey';

export interface DrainOptions {
  readonly ignoreDaemonsets: boolean;
  readonly deleteEmptydirData: boolean;
  readonly force: boolean;
  readonly disableEviction: boolean;
  /** Absent or negative: each pod's own. */
  readonly gracePeriodSeconds?: number;
}

export type DrainSwitch = Exclude<keyof DrainOptions, 'gracePeriodSeconds'>;

/** What a drain does with one pod, and why. */
export interface PodVerdict {
  /** `namespace/name` */
  readonly pod: string;
  readonly node: string;
  readonly verdict: 'evict' | 'skip' | 'block';
  /** Each is a clause. */
  readonly reasons: readonly string[];
  /** The same in one line. */
  readonly reason: string;
  /** The options that, together, would stop it from blocking. */
  readonly allowedBy?: readonly DrainSwitch[];
  /** The PodDisruptionBudgets that have no room for it now. */
  readonly heldBy?: readonly string[];
  /** The workload that has no ready replica elsewhere: `Deployment web`. */
  readonly lastReadyOf?: string;
  /** No other node can take the pod that replaces it. */
  readonly unschedulable?: true;
}

type Ruling = Omit<PodVerdict, 'pod' | 'node' | 'reason'>;

/** Something that is lost with the pod, and the option that accepts the loss. */
interface Loss {
  readonly option: DrainSwitch;
  readonly reason: string;
}

/** A pod that stays is ruled on at once. For one that goes, the others that go matter too. */
type Screening = Ruling | Loss[];

/** How many of the pods that go are ready replicas of each workload, or guarded by each PDB. */
type Tally = ReadonlyMap<string | undefined, number>;

export function judgePods(survey: DrainSurvey, options: DrainOptions): PodVerdict[] {
  const screened = survey.pods.map((pod) => ({ pod, found: screen(pod, survey, options) }));
  const leaving = screened.filter(({ found }) => Array.isArray(found)).map(({ pod }) => pod);
  const tally = tallyOf(leaving, survey);
  return screened.map(({ pod, found }) => {
    const ruling = Array.isArray(found) ? ruleOnLeaving(pod, found, survey, options, tally) : found;
    const node = pod.spec?.nodeName ?? '';
    return { pod: qualifiedName(pod.metadata), node, ...ruling, reason: ruling.reasons.join('; ') };
  });
}

/** kubectl's filters, in its order. */
function screen(pod: Pod, survey: DrainSurvey, options: DrainOptions): Screening {
  const controller = controllerOf(pod.metadata);
  const running = !isFinished(pod);
  const losses: Loss[] = [];
  if (running && controller?.kind === 'DaemonSet') {
    const daemonSet = `DaemonSet ${controller.name}`;
    if (survey.workloads.get(controller.uid) !== null) {
      const reasons = [`${daemonSet} would recreate it`];
      return options.ignoreDaemonsets
        ? { verdict: 'skip', reasons }
        : { verdict: 'block', reasons, allowedBy: ['ignoreDaemonsets'] };
    }
    losses.push({ option: 'force', reason: `its ${daemonSet} is gone, so nothing replaces it` });
  }
  if (isMirror(pod))
    return { verdict: 'skip', reasons: ['a mirror pod, run by the kubelet itself'] };

  const volumes = (pod.spec?.volumes ?? []).filter(({ emptyDir }) => emptyDir);
  if (running && volumes.length > 0) {
    const names = volumes.map(({ name }) => name).join(', ');
    losses.push({ option: 'deleteEmptydirData', reason: `the data in emptyDir ${names} is lost` });
  }
  if (running && !controller) {
    losses.push({ option: 'force', reason: 'it has no controller, so nothing replaces it' });
  }
  const refused = losses.filter(({ option }) => !options[option]);
  if (refused.length === 0) return losses;
  return {
    verdict: 'block',
    reasons: refused.map(({ reason }) => reason),
    allowedBy: refused.map(({ option }) => option),
  };
}

function tallyOf(leaving: readonly Pod[], survey: DrainSurvey): Tally {
  const tally = new Map<string | undefined, number>();
  for (const pod of leaving) {
    const workload = isServing(pod) ? workloadOf(pod, survey) : undefined;
    const counted = [...pdbsGuarding(pod, survey.pdbs), ...(workload ? [workload] : [])];
    for (const { metadata } of counted) tally.set(metadata.uid, (tally.get(metadata.uid) ?? 0) + 1);
  }
  return tally;
}

function ruleOnLeaving(
  pod: Pod,
  losses: readonly Loss[],
  survey: DrainSurvey,
  { disableEviction }: DrainOptions,
  tally: Tally,
): Ruling {
  const workload = workloadOf(pod, survey);
  const hold = holdOn(pdbsGuarding(pod, survey.pdbs), tally, disableEviction);
  const outage = workload && isServing(pod) ? outageOf(workload, tally) : undefined;
  const placementProblem = workload === null ? undefined : placementProblemOf(pod, survey);
  const reasons = [placementProblem, hold, outage, ...losses].flatMap((each) => each?.reason ?? []);
  return {
    verdict: 'evict',
    ...hold,
    ...outage,
    ...placementProblem,
    reasons: reasons.length > 0 ? reasons : [routineReason(pod, workload)],
  };
}

function placementProblemOf(pod: Pod, { destinations }: DrainSurvey) {
  const why = destinations && whyUnschedulable(pod, destinations);
  if (!why) return undefined;
  return { unschedulable: true, reason: `no other node can take it: ${why}` } as const;
}

function holdOn(pdbs: readonly PodDisruptionBudget[], tally: Tally, ignored: boolean) {
  const [pdb] = pdbs;
  if (!pdb) return undefined;
  const allowed = pdb.status?.disruptionsAllowed ?? 0;
  const wanted = tally.get(pdb.metadata.uid) ?? 0;
  if (pdbs.length === 1 && allowed >= wanted) return undefined;

  const heldBy = pdbs.map(({ metadata }) => metadata.name);
  const named = `PodDisruptionBudget ${heldBy.join(' and ')}`;
  if (ignored) return { reason: `deleted despite ${named}` };
  if (pdbs.length > 1) {
    return {
      heldBy,
      reason: `blocked by ${named}: the server cannot evict a pod that has more than one`,
    };
  }
  const room = allowed > 0 ? `${allowed} of these ${count(wanted, 'pod')}` : 'no disruption';
  return { heldBy, reason: `blocked by ${named}, which allows ${room} now` };
}

function outageOf(workload: KubeObject, tally: Tally) {
  const ready = valueAt(workload, ['status', 'readyReplicas']);
  const leaving = tally.get(workload.metadata.uid) ?? 0;
  if (typeof ready !== 'number' || ready > leaving) return undefined;
  const lastReadyOf = `${workload.kind} ${workload.metadata.name}`;
  const reason =
    leaving === 1
      ? `the only ready replica of ${lastReadyOf}`
      : `all ${leaving} ready replicas of ${lastReadyOf} are drained`;
  return { lastReadyOf, reason };
}

function routineReason(pod: Pod, workload: KubeObject | null | undefined): string {
  if (isFinished(pod)) return 'it has finished';
  if (pod.metadata.deletionTimestamp) return 'it is already terminating';
  const controller = controllerOf(pod.metadata);
  const owner = workload ? { kind: workload.kind, name: workload.metadata.name } : controller;
  const named = owner ? `${owner.kind} ${owner.name}` : 'controller';
  return workload === null
    ? `its ${named} is gone, so nothing replaces it`
    : `${named} replaces it`;
}

function workloadOf({ metadata }: Pod, { workloads }: DrainSurvey) {
  const controller = controllerOf(metadata);
  return controller && workloads.get(controller.uid);
}
