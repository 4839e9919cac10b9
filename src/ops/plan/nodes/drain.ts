import type { Cluster } from '../../cluster';
import {
  backoffMs,
  blocker,
  delay,
  hasCode,
  listSome,
  OpsError,
  qualifiedName,
  refOf,
  type Pod,
} from '../../model';
import type { EvictChange } from '../change';
import type { Plan } from '../plan';
import type { NodeDrain, Stage } from '../stage';
import { cordonChange } from './cordon';
import { surveyPods, type DrainSurvey } from './survey';
import { judgePods, type DrainOptions, type PodVerdict } from './verdicts';

export const EVICTIONS_ARE_FINAL = 'Evictions cannot be undone.';

/** Cordons every node, so that no pod moves to one that comes later, and then empties each in turn. */
export function planDrain(survey: DrainSurvey, options: DrainOptions): Plan {
  const { cluster, nodes } = survey;
  const names = nodes.map(({ metadata }) => metadata.name);
  const judged = judgedPods(survey, options);
  const emptying = (node: string): Stage[] => {
    const pods = judged.filter((each) => each.node === node);
    return [
      { type: 'evictPods', node, options, changes: evictions(survey, pods, options) },
      { type: 'checkNodeEmpty', node, options },
    ];
  };
  return {
    cluster,
    verb: 'drain',
    title: `Drain ${describeNodes(survey)}`,
    notices: [
      { code: 'Irreversible', message: EVICTIONS_ARE_FINAL },
      ...survey.warnings.map((message) => ({ code: 'DrainWarning' as const, message })),
      ...judged
        .filter(({ verdict }) => verdict === 'block')
        .map((each) =>
          blocker('BlocksDrain', refOf(cluster.alias, each.object), explainBlock(each)),
        ),
    ],
    stages: [
      {
        type: 'write',
        changes: nodes.map((node) => cordonChange(cluster, node, true)),
        required: true,
      },
      ...names.flatMap(emptying),
    ],
  };
}

/** Told of each node's turn, which begins when its pods are listed again. */
export interface DrainListener {
  onBegun(node: string, verdicts: readonly PodVerdict[]): void;
  /** `left` are the pods that should not be there. */
  onChecked(node: string, left: readonly PodVerdict[]): void;
}

/** The evictions of the pods that the node has now. */
export async function currentEvictions(
  cluster: Cluster,
  { node, options }: NodeDrain,
  listener: DrainListener | undefined,
  signal: AbortSignal,
): Promise<EvictChange[]> {
  const now = await surveyPods(cluster, [node], signal);
  requireCordon(now);
  listener?.onBegun(node, judgePods(now, options));
  const judged = judgedPods(now, options);
  refuseLateBlockers(node, judged);
  return evictions(now, judged, options);
}

export async function checkNodeEmpty(
  cluster: Cluster,
  { node, options }: NodeDrain,
  listener: DrainListener | undefined,
  signal: AbortSignal,
): Promise<void> {
  const now = await surveyAgain(cluster, node, signal);
  const left = now ? judgePods(now, options).filter(({ verdict }) => verdict !== 'skip') : [];
  if (now) requireCordon(now);
  listener?.onChecked(node, left);
  if (left.length === 0) return;
  const pods = listSome(left.map(({ pod }) => pod));
  throw new OpsError(
    'Blocked',
    `Node ${node} is not empty. Although it is cordoned, it now has ${pods}.`,
  );
}

/** `Node a`, or `Nodes a, b` */
export function describeNodes({ nodes }: DrainSurvey): string {
  const names = nodes.map(({ metadata }) => metadata.name);
  return `${names.length === 1 ? 'Node' : 'Nodes'} ${listSome(names)}`;
}

export function explainBlock({ reason, allowedBy = [] }: PodVerdict): string {
  return `${reason}; allow it with ${allowedBy.join(' and ')}`;
}

/** Undefined if the node is gone, as an autoscaler removes one as soon as it is empty. */
async function surveyAgain(cluster: Cluster, node: string, signal: AbortSignal) {
  for (let attempt = 0; ; attempt++) {
    try {
      return await surveyPods(cluster, [node], signal);
    } catch (error) {
      if (hasCode(error, 'NotFound')) return undefined;
      if (!hasCode(error, 'Unreachable')) throw error;
      await delay(backoffMs(attempt), signal);
    }
  }
}

export function cordonLifted(node: string): OpsError {
  return new OpsError('Blocked', `Node ${node} was uncordoned meanwhile, so it takes pods again.`);
}

function requireCordon({ nodes }: DrainSurvey): void {
  const open = nodes.find(({ spec }) => !spec?.unschedulable);
  if (open) throw cordonLifted(open.metadata.name);
}

function refuseLateBlockers(node: string, verdicts: readonly PodVerdict[]): void {
  const blocking = verdicts.filter(({ verdict }) => verdict === 'block');
  if (blocking.length === 0) return;
  const reasons = listSome(blocking.map((each) => `Pod ${each.pod} (${explainBlock(each)})`));
  throw new OpsError(
    'Blocked',
    `Nothing was evicted from Node ${node}, because of what arrived after the preview: ${reasons}.`,
  );
}

type JudgedPod = PodVerdict & { readonly object: Pod };

function judgedPods(survey: DrainSurvey, options: DrainOptions): JudgedPod[] {
  const pods = new Map(survey.pods.map((pod) => [qualifiedName(pod.metadata), pod]));
  return judgePods(survey, options).flatMap((verdict) => {
    const object = pods.get(verdict.pod);
    return object ? { ...verdict, object } : [];
  });
}

function evictions(
  { cluster }: DrainSurvey,
  judged: readonly JudgedPod[],
  { disableEviction, gracePeriodSeconds = -1 }: DrainOptions,
): EvictChange[] {
  return judged
    .filter(({ verdict }) => verdict === 'evict')
    .map(({ object, reason }) => ({
      type: 'evict',
      ref: refOf(cluster.alias, object),
      before: object,
      summary: `${disableEviction ? 'delete' : 'evict'} (${reason})`,
      disableEviction,
      gracePeriodSeconds: gracePeriodSeconds < 0 ? undefined : gracePeriodSeconds,
    }));
}
